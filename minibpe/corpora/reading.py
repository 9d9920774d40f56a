"""Read a corpus, a piece at a time: text files, tables, either compressed, and folders of them."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from minibpe.corpora.charsets import require_encoding
from minibpe.corpora.folders import corpus_files, unreadable
from minibpe.errors import MinibpeError, warn
from minibpe.pipeline.pretokenizer import is_keyed
from minibpe.support import limits
from minibpe.support.files import PathLike
from minibpe.text.unicode import replace_surrogates

__all__ = ["Corpus", "documents", "read_chunks", "read_text"]

Corpus = PathLike | Iterable[PathLike]  # a str is text; a Path is a file or a folder

CHUNK_SIZE = 2**20
FILE_NAME = r"(?i)[^ ]*\.(txt|gz|bz2|xz|csv|tsv|tab|jsonl?|ndjson|parquet|pq)"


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
) -> Iterator[str]:
    """What `read_text` gives, in pieces of about a megabyte, so that any size fits in memory."""
    return _joined(_read_documents(path, encoding, column, rows_apart=False))


def _read_documents(
    path: PathLike, encoding: str | None, column: str | None, rows_apart: bool
) -> Iterator[Iterator[str]]:
    """Each file as chunks; or with `rows_apart`, each row of those that are tables."""
    from minibpe.corpora.one_file import read_parts  # here, so that `import minibpe` stays quick

    require_encoding(encoding)
    if not isinstance(column, str | None):
        raise MinibpeError(f"column must be a column's name, not {column!r}.")
    if not isinstance(path, str | os.PathLike) or path == "":
        raise MinibpeError(f"Expected the path of a file or folder, not {path!r:.40}.")
    size = 0

    def counted(chunks: Iterator[str]) -> Iterator[str]:
        nonlocal size
        for chunk in chunks:
            size += len(chunk) if chunk.isascii() else len(chunk.encode())
            _require_within_limit(path, size)
            yield chunk

    try:
        files, outputs = corpus_files(path)
        if outputs:
            names = ", ".join(output.name for output in outputs)
            warn(f"In {path}, tokenizers and token files were passed over: {names}.")
        _require_within_limit(path, sum(Path(file).stat().st_size for file in files))
        for file in files:
            parts = map(_sliced, read_parts(file, encoding, column or "", CHUNK_SIZE))
            yield from map(counted, parts if rows_apart else [_joined(parts)])
    except OSError as error:
        raise unreadable(error.filename or path, error) from None


def documents(
    corpus: Corpus,
    *,
    encoding: str | None = None,
    column: str | None = None,
    apart: bool = False,
) -> Iterator[Iterator[str]]:
    """Each document of a corpus, as chunks. A str is text, and a Path is a file or a folder.

    A Path is one document, unless `apart` makes one of each file, and of each row of a table.

    >>> [list(chunks) for chunks in documents(["one", "two"])]
    [['one'], ['two']]
    """
    require_encoding(encoding)
    for number, item in enumerate(corpus_items(corpus)):
        if isinstance(item, os.PathLike) and apart:
            yield from _read_documents(item, encoding, column, rows_apart=True)
        elif isinstance(item, os.PathLike):
            yield read_chunks(item, encoding=encoding, column=column)
        elif isinstance(item, str):
            if number == 0:
                _warn_if_file_name(item)
            yield _sliced([replace_surrogates(item)])
        else:
            raise MinibpeError(
                f"A corpus is a str, a Path, or a list of them, not {type(item).__name__}. "
                'From a table, pass its column without empty cells: table["text"].dropna().'
            )


def corpus_items(corpus: Any) -> Iterable[Any]:
    """The texts and paths that make up a corpus, not yet checked."""
    is_one = is_keyed(corpus) or isinstance(corpus, str | bytes) or not isinstance(corpus, Iterable)
    return [corpus] if is_one else iter(corpus)


def _warn_if_file_name(text: str) -> None:
    if len(text) > 1000 or "\n" in text or not text.strip("./\\ "):
        return
    looks_like_one = re.fullmatch(FILE_NAME, text)
    if looks_like_one or os.path.exists(text):  # noqa: PTH110 (Path's raises on a long name)
        warn(
            f"The corpus is the {len(text)} characters {text!r}, and not the file of that name. "
            f"To read the file, pass Path({text!r})."
        )


def _sliced(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for start in range(0, len(text), CHUNK_SIZE):
            yield text[start : start + CHUNK_SIZE]


def _require_within_limit(path: PathLike, size: int) -> None:
    if size > limits.MAX_CORPUS_BYTES:
        raise MinibpeError(
            f"{path} is over the limit of {limits.MAX_CORPUS_BYTES / 2**30:g} GiB of text. "
            "Use a part of it."
        )


def _joined(parts: Iterable[Iterable[str]]) -> Iterator[str]:
    """Put a line break between the parts, and gather small pieces into chunks."""
    pieces: list[str] = []
    size = 0
    for number, part in enumerate(parts):
        for piece in chain(["\n"] if number else [], part):
            pieces.append(piece)
            size += len(piece)
            if size >= CHUNK_SIZE // 4:
                yield "".join(pieces)
                pieces, size = [], 0
    if size:
        yield "".join(pieces)
