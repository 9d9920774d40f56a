"""Read a corpus, a piece at a time: texts, files, folders, open files and data sets."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from minibpe.corpora.charsets import require_encoding
from minibpe.corpora.folders import corpus_files, require_outside
from minibpe.corpora.items import corpus_items
from minibpe.errors import MinibpeError, warn
from minibpe.support import limits
from minibpe.support.files import PathLike
from minibpe.text.unicode import replace_surrogates

Corpus = PathLike | IO[Any] | Iterable[Any]  # a str is text; a Path is a file or a folder
Chunks = Iterator[str]
Place = tuple[int, int]  # the number of a file, and of a row in it

CHUNK_SIZE = 2**20


def read_text(path: PathLike, *, encoding: str | None = None, column: str | None = None) -> str:
    r"""The text of a file or folder, with "\n" for every line ending.

    The rows of a table, and the files of a folder, are joined by "\n". `column` names a table's
    text column. Without `encoding`, a file that is not UTF-8 is guessed at, with a warning, or
    refused.

    >>> path = getfixture("tmp_path") / "fruit.csv"
    >>> _ = path.write_text("id,text\n1,apple\n2,蘋果\n", encoding="utf-16")
    >>> read_text(path)
    'apple\n蘋果'
    """
    return "".join(read_chunks(path, encoding=encoding, column=column))


def read_chunks(
    path: PathLike, *, encoding: str | None = None, column: str | None = None
) -> Chunks:
    """What `read_text` gives, in pieces of about a megabyte, so that any size fits in memory."""
    _require_options(encoding, column)
    if not isinstance(path, str | os.PathLike) or path == "":
        raise MinibpeError(f"Expected the path of a file or folder, not {path!r:.40}.")
    return _joined(_pieces(path, encoding, column or ""))


def documents(
    corpus: Corpus,
    *,
    encoding: str | None = None,
    column: str | None = None,
    apart: bool = False,
    outputs: Iterable[Path] = (),
) -> Iterator[Chunks]:
    """Each document of a corpus, as chunks. A str is text, and a Path is a file or a folder.

    A Path is one document, unless `apart` makes one of each file, and of each row of a table.
    `outputs` are about to be written, and so are refused as part of the corpus.

    >>> [list(chunks) for chunks in documents(["one", "two"])]
    [['one'], ['two']]
    """
    _require_options(encoding, column)
    for item in corpus_items(corpus, column or ""):
        if isinstance(item, os.PathLike):
            require_outside([item], outputs)
        if isinstance(item, str):
            yield _sliced([replace_surrogates(item)])
        elif hasattr(item, "encoding"):  # a file that is open as text
            if column:
                warn(f"A file that is open as text has no column {column!r}. Give its Path.")
            yield _own_text(item)
        elif apart:
            for _, row in groupby(_pieces(item, encoding, column or ""), key=itemgetter(0)):
                yield _sliced(text for _, text in row)
        else:
            yield _joined(_pieces(item, encoding, column or ""))


def _require_options(encoding: str | None, column: str | None) -> None:
    require_encoding(encoding)
    if not isinstance(column, str | None):
        raise MinibpeError(f"column must be a column's name, not {column!r}.")


def _own_text(file: IO[str]) -> Chunks:
    try:
        while chunk := file.read(CHUNK_SIZE):
            yield replace_surrogates(chunk)
    except (OSError, ValueError) as error:
        raise MinibpeError(f"Cannot read the open file: {error}. Give its Path instead.") from None


def _pieces(source: Any, encoding: str | None, column: str) -> Iterator[tuple[Place, str]]:
    """The text of a path or of an open binary file. Each piece comes with its place."""
    from minibpe.corpora.one_file import read_pieces  # here, so that `import minibpe` stays quick

    size = 0
    try:
        for number, (name, opening) in enumerate(_files(source)):
            yield (number, 0), ""  # an empty file still gets its line
            with opening() as file:
                for row, text in read_pieces(file, name, encoding, column, CHUNK_SIZE):
                    size += len(text) if text.isascii() else len(text.encode())
                    _require_within_limit(source, size)
                    yield (number, row), text
    except OSError as error:
        raise MinibpeError(
            f"Cannot read {str(error.filename or source)[:300]!r}: {error.strerror or error}. "
            f"Check the path; the current folder is {Path.cwd()}."
        ) from None


def _files(source: Any) -> list[tuple[str, Callable[[], Any]]]:
    """Each file's name, and how to open it. One that the caller opened is the caller's to close."""
    if hasattr(source, "read"):
        is_piped = source is getattr(sys.stdin, "buffer", None)
        name = "standard input" if is_piped else str(getattr(source, "name", "the open file"))
        if source.closed:
            raise MinibpeError(f"{name} is closed. Give its Path instead.")
        return [(name, partial(nullcontext, source))]
    files, passed_over = corpus_files(source)
    if passed_over:
        names = ", ".join(file.name for file in passed_over)
        warn(f"In {source}, what is no part of the corpus was passed over: {names}.")
    _require_within_limit(source, sum(file.stat().st_size for file in files))
    return [(str(file), partial(file.open, "rb")) for file in files]


def _require_within_limit(source: object, size: int) -> None:
    if size > limits.MAX_CORPUS_BYTES:
        raise MinibpeError(
            f"{source} is over the limit of {limits.MAX_CORPUS_BYTES / 2**30:g} GiB of text. "
            "Use a part of it."
        )


def _sliced(texts: Iterable[str]) -> Chunks:
    for text in texts:
        for start in range(0, len(text), CHUNK_SIZE):
            yield text[start : start + CHUNK_SIZE]


def _joined(pieces: Iterator[tuple[Place, str]]) -> Chunks:
    """Put a line break wherever the place changes, and gather small pieces into chunks."""
    gathered: list[str] = []
    size, last_place = 0, (0, 0)
    for place, text in pieces:
        gathered.append(text if place == last_place else "\n" + text)
        size += len(gathered[-1])
        last_place = place
        if size >= CHUNK_SIZE // 4:
            yield from _sliced(["".join(gathered)])
            gathered, size = [], 0
    yield from _sliced(["".join(gathered)])
