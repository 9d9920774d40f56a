"""The text in one file: unpacked, decoded, and taken out of its rows if it is a table."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedReader, BytesIO
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from minibpe.corpora import tables
from minibpe.corpora.charsets import decode_blocks
from minibpe.corpora.folders import TOKENIZER_JSON
from minibpe.errors import MinibpeError, warn
from minibpe.text.unicode import replace_surrogates

DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd")
ARROW_STARTS = (b"PAR1\x15", b"ARROW1\0", b"\xff\xff\xff\xff")  # Parquet, a file, a stream
JSON_RECORD = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
WIKI_ARTICLE = re.compile(r'<doc id="[^"]*" .*title=".*">\n')  # as WikiExtractor starts one
SAVE_AS_TEXT = "Save it as plain text (.txt), or a table as CSV"
NOT_TEXT = {  # by a file's first bytes
    b"%PDF-": f"a PDF. {SAVE_AS_TEXT}",
    b"PK\x03\x04": f"a Word, Excel, EPUB or zip file. Unpack a zip. Otherwise: {SAVE_AS_TEXT}",
    b"\xd0\xcf\x11\xe0\xa1\xb1": f"a Word or Excel file. {SAVE_AS_TEXT}",
    b"{\\rtf": f"a Word (RTF) file. {SAVE_AS_TEXT}",
    b"\x89PNG": "an image. Give a text file",
    b"\xff\xd8\xff": "an image. Give a text file",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Unpack it first",
    b"version https://git-lfs": "only a Git LFS pointer. Run `git lfs pull` to get the file",
}


def read_pieces(
    file: Any, name: str, encoding: str | None, column: str, block_size: int
) -> Iterator[tuple[int, str]]:
    """The text of an open binary file, each piece with its row. Plain text is all row 0."""
    path = Path(Path(name).name.lower())
    suffix = Path(path.stem).suffix if path.suffix in COMPRESSED_SUFFIXES else path.suffix
    if not hasattr(file, "peek"):
        file = BufferedReader(BytesIO(file.read()))
    unpacked = _unpacked(file)
    blocks = _blocks(unpacked, name, block_size)
    first = next(blocks, b"")
    _require_text(name, first)
    blocks = chain([first], blocks)
    if first.startswith(ARROW_STARTS) or suffix in (".parquet", ".pq"):
        from minibpe.corpora.arrow_tables import file_cells  # pyarrow is slow to import

        table = file if unpacked is file and file.seekable() else BytesIO(b"".join(blocks))
        yield from _rows(file_cells(table, name, column))
        return

    text = decode_blocks(blocks, name, encoding)
    start = next(text)
    text = chain([start], text)
    lines = tables.lines(text, name)
    if suffix in DELIMITERS:
        yield from _rows(tables.csv_cells(lines, name, column, DELIMITERS[suffix]))
    elif suffix in JSON_SUFFIXES or (JSON_RECORD.match(start) and suffix != ".txt"):
        yield from _rows(tables.json_cells(lines, name, column))
    elif WIKI_ARTICLE.match(start) and suffix != ".txt":
        yield from _rows(_wiki_articles(lines))
    else:
        if column or JSON_RECORD.match(start):
            lacking = f"which has no column {column!r}" if column else "though it starts as JSON"
            warn(
                f"{name} is read as plain text, {lacking}. "
                "A table's name ends in .csv, .tsv, .json, .jsonl or .parquet."
            )
        yield from ((0, piece) for piece in text)


def _rows(cells: Iterator[str]) -> Iterator[tuple[int, str]]:
    for row, cell in enumerate(cells):
        yield row, replace_surrogates(cell).replace("\r\n", "\n").replace("\r", "\n")


def _wiki_articles(lines: Iterator[str]) -> Iterator[str]:
    for _opening_tag in filter(WIKI_ARTICLE.match, lines):
        yield "".join(takewhile(lambda line: line.rstrip() != "</doc>", lines)).strip("\n")


def _require_text(name: str, start: bytes) -> None:
    for signature, verdict in NOT_TEXT.items():
        if start.startswith(signature):
            raise MinibpeError(f"{name} is {verdict}.")
    if TOKENIZER_JSON.match(start):
        raise MinibpeError(f"{name} is a tokenizer, not a corpus. Leave it out.")
    if start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]:
        raise MinibpeError(f"{name} is a tar archive. Unpack it first.")


def _unpacked(file: Any) -> Any:
    """The first bytes say whether a file is compressed, whatever its name."""
    start = file.peek()
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.open(file)
    if re.match(rb"BZh\d1AY&SY", start):
        return bz2.open(file)
    if start.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        import pyarrow as pa

        return pa.CompressedInputStream(file, "zstd")
    return file


def _blocks(file: Any, name: str, size: int) -> Iterator[bytes]:
    try:
        yield from iter(partial(file.read, size), b"")
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.errno:  # from the system, and not from unpacking
            raise
        raise MinibpeError(
            f"{name} is cut off or damaged ({error}). Download it again, or unpack it first."
        ) from None
