"""The text in one file: unpacked, decoded, and taken out of its rows if it is a table."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from minibpe.corpora import tables
from minibpe.corpora.charsets import decode_blocks
from minibpe.corpora.folders import TOKENIZER_JSON, unreadable
from minibpe.errors import MinibpeError, warn
from minibpe.support.files import PathLike
from minibpe.text.unicode import replace_surrogates

Parts = Iterator[Iterable[str]]  # each in one piece or several

DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_SUFFIXES = (".parquet", ".pq")
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
OPENERS |= {b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)}
SAVE_AS_TEXT = "Save it as plain text (.txt), or a table as CSV"
NOT_TEXT = {  # by a file's first bytes
    b"%PDF-": f"a PDF. {SAVE_AS_TEXT}",
    b"PK\x03\x04": f"a Word, Excel, EPUB or zip file. Unpack a zip. Otherwise: {SAVE_AS_TEXT}",
    b"\xd0\xcf\x11\xe0\xa1\xb1": f"a Word or Excel file. {SAVE_AS_TEXT}",
    b"{\\rtf": f"a Word (RTF) file. {SAVE_AS_TEXT}",
    b"\x89PNG": "an image. Give a text file",
    b"\xff\xd8\xff": "an image. Give a text file",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Unpack it first",
}


def read_parts(path: PathLike, encoding: str | None, column: str, block_size: int) -> Parts:
    """Each row of a table, or the whole of a plain text."""
    name = Path(Path(path).name.lower())
    suffix = Path(name.stem).suffix if name.suffix in COMPRESSED_SUFFIXES else name.suffix
    blocks = _blocks(path, block_size)
    first = next(blocks, b"")
    if first.startswith(b"PAR1\x15") or suffix in PARQUET_SUFFIXES:
        with _open(path) as file:
            yield from _rows(tables.parquet_cells(file, str(path), column))
        return
    _require_text(path, first)
    text = decode_blocks(chain([first], blocks), str(path), encoding)
    lines = tables.lines(text, str(path))
    if suffix in DELIMITERS:
        yield from _rows(tables.csv_cells(lines, str(path), column, DELIMITERS[suffix]))
    elif suffix in JSON_SUFFIXES:
        yield from _rows(tables.json_cells(lines, str(path), column))
    else:
        if column:
            warn(
                f"{path} is read as plain text, which has no column {column!r}. "
                "A table's name ends in .csv, .tsv, .json, .jsonl or .parquet."
            )
        yield text


def _rows(cells: Iterator[str]) -> Parts:
    for cell in cells:
        yield [replace_surrogates(cell).replace("\r\n", "\n").replace("\r", "\n")]


def _require_text(path: PathLike, start: bytes) -> None:
    for signature, verdict in NOT_TEXT.items():
        if start.startswith(signature):
            raise MinibpeError(f"{path} is {verdict}.")
    if TOKENIZER_JSON.match(start):
        raise MinibpeError(f"{path} is a tokenizer, not a corpus. Leave it out.")
    if start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]:
        raise MinibpeError(f"{path} is a tar archive. Unpack it first.")


@contextmanager
def _open(path: PathLike) -> Iterator[Any]:
    """The first bytes say whether a file is compressed, whatever its name."""
    with Path(path).open("rb") as file:
        opener = next((OPENERS[start] for start in OPENERS if file.peek().startswith(start)), None)
        yield opener(file) if opener else file


def _blocks(path: PathLike, size: int) -> Iterator[bytes]:
    try:
        with _open(path) as file:
            while block := file.read(size):
                yield block
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.errno:  # from the system, and not from unpacking
            raise unreadable(path, error) from None
        raise MinibpeError(f"{path} is cut off or damaged. Download it again.") from None
