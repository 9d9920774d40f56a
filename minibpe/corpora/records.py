"""The text of a table's rows: which column holds it, and how it is taken out of a nested cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from minibpe.errors import MinibpeError, warn

Record = dict[str, Any]  # one row: column → cell
Records = Iterator[tuple[str, Record]]  # each with its place, such as "line 3"

SAMPLE_ROWS = 1000  # how many rows are looked at to choose the column
MESSAGE_KEYS = ("content", "value", "text")  # where a turn of a chat keeps its words
NUMBER_OR_TIME = re.compile(r"[-+]?\d[-+\d.:, eETZ]*")  # with letters: 1e-5, 2020-01-01T00:00Z


class NestedName(str):
    """The name of a column inside another, such as "meta.source"."""


def texts(records: Records, name: str, column: str) -> Iterator[str]:
    """The text of each row. The turns of a chat, or the items of a list, get a line each.

    >>> chat = {"id": 7, "turns": [{"role": "user", "content": "Hi"}, {"content": "Hello"}]}
    >>> list(texts(iter([("line 1", chat)]), "chat.jsonl", "turns"))
    ['Hi\\nHello']
    """
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        return
    chosen = choose_column(name, [record for _, record in sample], column)
    empty_rows = 0
    for place, record in chain(sample, records):
        cell = record.get(chosen)
        try:
            lines = [cell] if isinstance(cell, str) else list(_lines(cell))
        except ValueError as error:
            raise MinibpeError(
                f"On {place} of {name}, {chosen!r} is not text but {error!s:.60}. "
                "Mend it, or name another column."
            ) from None
        if lines:
            yield "\n".join(lines)
        else:
            empty_rows += 1
    if empty_rows:
        warn(f"Rows of {name} with nothing under {chosen!r} were passed over: {empty_rows:,}.")


def flattened(record: Record, prefix: str = "") -> Record:
    """
    >>> flattened({"id": 1, "translation": {"en": "pear", "zh": "梨"}})
    {'id': 1, 'translation.en': 'pear', 'translation.zh': '梨'}
    """
    flat: Record = {}
    for key, cell in record.items():
        if isinstance(cell, dict):
            flat |= flattened(cell, f"{prefix}{key}.")
        else:
            flat[NestedName(prefix + key) if prefix else key] = cell
    return flat


def _lines(cell: object) -> Iterator[str]:
    if isinstance(cell, str):
        yield cell
    elif isinstance(cell, list):
        for item in cell:
            yield from _lines(item)
    elif isinstance(cell, dict) and _is_message(cell):
        yield from _lines(next((cell[key] for key in MESSAGE_KEYS if cell.get(key)), None))
    elif cell is not None:
        raise ValueError(cell)


def _is_message(item: object) -> bool:
    """A turn, or a part of one. A tool call or a picture is one that has no words."""
    if not isinstance(item, dict):
        return False
    is_media = str(item.get("type")).startswith(("image", "audio", "video", "input_", "tool_"))
    return is_media or any(key in item for key in (*MESSAGE_KEYS, "tool_calls"))


def choose_column(name: str, sample: Sequence[Record], wanted: str) -> str:
    """The column asked for; if none was, the one called "text", or else the only one that fits."""
    columns = list(dict.fromkeys(chain.from_iterable(sample)))
    matches = columns_called(wanted or "text", columns)
    if not matches and not wanted:
        matches = columns if len(columns) == 1 else _columns_of_text(sample)
        if len(matches) == 1:
            warn(
                f"{name} has no column called 'text', so {matches[0][:40]!r} was read. "
                "Name the column to be sure."
            )
    if len(matches) == 1:
        return matches[0]
    problem = f"has no single column {wanted!r}" if wanted else "has no one column of text"
    listed = ", ".join(repr(column[:40]) for column in columns[:50]) or "none"
    raise MinibpeError(f"{name} {problem}. Its columns are: {listed}. Name the column to read.")


def columns_called(wanted: str, columns: Sequence[str]) -> list[str]:
    """Capitals and spaces round a name matter only where they tell two columns apart."""
    exact = [column for column in columns if column == wanted]
    return exact or [c for c in columns if c.strip().casefold() == wanted.strip().casefold()]


def _columns_of_text(sample: Sequence[Record]) -> list[str]:
    """A chat, if there is one. Else those with words, but for short nested ones such as tags."""
    sizes: Counter[str] = Counter()
    chats, nested = set(), set()
    for record in sample:
        for column, cell in record.items():
            sizes[column] += _prose_length(cell)
            if isinstance(cell, list) or isinstance(column, NestedName):
                nested.add(column)
            if isinstance(cell, list) and any(map(_has_speaker, cell)):
                chats.add(column)
    if chats:
        return list(chats)
    longest_plain = max((sizes[column] for column in sizes if column not in nested), default=0)
    tags = {column for column in nested if sizes[column] < longest_plain}
    return [column for column in sizes if sizes[column] and column not in tags]


def _has_speaker(item: Any) -> bool:
    return _is_message(item) and any(key in item for key in ("role", "from", "speaker"))


def _prose_length(cell: object) -> int:
    """Numbers, dates and truth values do not make a column a column of text."""
    if isinstance(cell, list | dict):
        return sum(map(_prose_length, cell.values() if isinstance(cell, dict) else cell))
    if not isinstance(cell, str) or cell.casefold() in ("true", "false", "na", "nan", "null"):
        return 0
    has_word = any(map(str.isalpha, cell)) and not NUMBER_OR_TIME.fullmatch(cell)
    return len(cell) if has_word else 0
