"""The text of each row of a table: CSV, TSV or JSON, read a few rows at a time.

`csv.Sniffer` is no help with prose: it gives up on a single column, and takes 'tis for a quote.
"""

import csv
import json
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, islice, zip_longest
from typing import Any

from minibpe.corpora.records import SAMPLE_ROWS, Records, columns_called, flattened, texts
from minibpe.errors import MinibpeError, warn

MAX_ROW_CHARACTERS = 2**28
TITLE_ROWS = 10  # how far down a spreadsheet's header may be
decode_json = json.JSONDecoder(parse_constant=lambda _: None).decode  # NaN is null


def lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    r"""Cut at "\n" alone: `str.splitlines` would also cut a JSON string at U+2028.

    >>> list(lines(["a\nb", "c\nd"], "letters.txt"))
    ['a\n', 'bc\n', 'd']
    """
    unfinished = ""
    for chunk in chunks:
        *finished, rest = chunk.split("\n")
        for line in finished:
            yield unfinished + line + "\n"
            unfinished = ""
        unfinished += rest
        if len(unfinished) > MAX_ROW_CHARACTERS:
            raise MinibpeError(
                f"{name} has a row of over {MAX_ROW_CHARACTERS:,} characters. "
                "Save so long a text as a .txt file."
            )
    if unfinished:
        yield unfinished


def csv_cells(rows: Iterator[str], name: str, column: str, delimiter: str) -> Iterator[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    head = list(islice(rows, SAMPLE_ROWS))
    if head and head[0].startswith("sep=") and len(head[0]) == len("sep=;\n"):  # Excel's hint
        delimiter, head[0] = head[0][4], "\n"
    else:
        delimiter = _find_delimiter(head, column or "text", delimiter)
    records = _csv_records(head, rows, name, delimiter)
    top = list(islice(records, TITLE_ROWS))
    if not top:
        return
    start = _find_header([cells for _, cells in top], column or "text")
    header_line, header = top[start]
    named = columns_called(column or "text", header)
    if len(named) > 1:
        raise MinibpeError(f"{name} has {len(named)} columns called {named[0]!r}. Rename one.")
    if start:
        warn(f"The header of {name} is on line {header_line}. What is above it was passed over.")
    # Columns that share a name, or have none, must stay apart.
    keys = [h if header.count(h) == 1 else f"{h} ({at + 1})" for at, h in enumerate(header)]
    needed = header.index(named[0]) + 1 if named else 0

    def rows_below() -> Records:
        for line, cells in chain(top[start + 1 :], records):
            if len(cells) < needed or any(cells[len(header) :]):
                raise MinibpeError(
                    f"Line {line:,} of {name} has {len(cells)} cells, but the header has "
                    f"{len(header)}. Put double quotes round text that holds {delimiter!r} or a "
                    "line break, or rename the file to .txt to read all of it."
                )
            yield (
                f"line {line:,}",
                {key: cell or None for key, cell in zip_longest(keys, cells[: len(keys)])},
            )

    yield from texts(rows_below(), name, column)
    if not named:
        warn(
            f"The first row of {name}, {delimiter.join(header)[:40]!r}, was taken as its header, "
            "not as text. If it has none, add one."
        )


def _find_delimiter(head: list[str], column: str, usual: str) -> str:
    """The one that sets the column's name apart, else the one that the first line has most of."""
    delimiters = (usual, ",", ";", "\t", "|")
    top = [line for line in head if line.strip()][:TITLE_ROWS]
    for line in top:
        for delimiter in delimiters:
            if columns_called(column, [cell.strip().strip('"') for cell in line.split(delimiter)]):
                return delimiter
    if not top or usual in top[0] or usual == "\t":
        return usual
    return max(delimiters, key=top[0].count)


def _find_header(top: list[list[str]], column: str) -> int:
    """The first row, unless it is a lone title above a wider row that names the column."""
    for at, cells in enumerate(top):
        is_wide = sum(map(bool, cells)) > 1
        if columns_called(column, cells) and (is_wide or at == 0):
            return at
        if is_wide:
            break
    return 0


def _uses_quotes(head: list[str], delimiter: str) -> bool:
    """Spreadsheets and pandas quote TSV as they do CSV. Other tools leave a quote as it is."""
    if delimiter != "\t":
        return True
    reader, raw = csv.reader(head, delimiter=delimiter, strict=True), "".join(head)
    try:
        with_quotes = (cell for cells in reader for cell in cells if '"' in cell)
        return all(cell.replace('"', '""') in raw for cell in with_quotes)  # CSV doubles them
    except csv.Error:
        return reader.line_num == SAMPLE_ROWS  # the sample merely ends inside a cell


def _csv_records(
    head: list[str], rest: Iterator[str], name: str, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number."""
    top = next((line for line in head if line.strip()), "")
    has_spaces = delimiter in top and top.count(f"{delimiter} ") == top.count(delimiter)
    reader = csv.reader(
        chain(head, rest),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if _uses_quotes(head, delimiter) else csv.QUOTE_NONE,
        skipinitialspace=has_spaces,  # as in "id, text"
        strict=True,
    )
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield reader.line_num, cells
    except csv.Error as error:
        raise MinibpeError(
            f"Line {reader.line_num:,} of {name} is cut off or wrongly quoted ({error}). "
            "Mend it, or rename the file to .txt to read all of it."
        ) from None


def json_cells(rows: Iterator[str], name: str, column: str) -> Iterator[str]:
    """JSON Lines, or one JSON array or object. A bare string or list counts as {"text": ...}."""
    records = (
        (place, flattened(value) if isinstance(value, dict) else {"text": value})
        for place, value in _json_values(rows, name)
    )
    try:
        yield from texts(records, name, column)
    except RecursionError:
        raise MinibpeError(f"{name} is nested too deeply. Save its text as JSON Lines.") from None


def _json_values(rows: Iterator[str], name: str) -> Iterator[tuple[str, Any]]:
    numbered = ((number, row) for number, row in enumerate(rows, start=1) if row.strip())
    head = list(islice(numbered, 2))
    if len(head) == 2 and _is_whole_value(head[0][1]):
        for number, row in chain(head, numbered):
            yield f"line {number:,}", _parse_json(row.rstrip("\n"), name, number)
    elif head:
        document, lines_read = StringIO(), 0
        for number, row in chain(head, numbered):
            document.write("\n" * (number - lines_read - 1) + row)  # blank lines keep their place
            lines_read = number
            if document.tell() > MAX_ROW_CHARACTERS:
                raise MinibpeError(f"{name} is too large for one JSON value. Use JSON Lines.")
        value = _parse_json(document.getvalue(), name, 1)
        for number, item in enumerate(value if isinstance(value, list) else [value], start=1):
            yield f"record {number:,}", item


def _is_whole_value(row: str) -> bool:
    try:
        json.loads(row)
    except ValueError:
        return False
    return True


def _parse_json(text: str, name: str, first_line: int) -> Any:
    try:
        return decode_json(text.lstrip("\ufeff"))
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise MinibpeError(
            f"Line {line:,} of {name} is cut off or is not JSON. "
            "Mend it, or rename the file to .txt to read all of it."
        ) from None
