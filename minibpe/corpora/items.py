"""Whatever is given as a corpus, taken apart into texts, paths and open files."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.pipeline.pretokenizer import is_keyed

SUFFIXES = "txt|text|md|gz|bz2|xz|zst|zip|csv|tsv|tab|json|jsonl|ndjson|parquet|pq|arrow|pdf|docx"
PLAINLY_A_PATH = re.compile(
    rf"""(?ix)
    (\S+[ ]){{0,2}} \S*\.({SUFFIXES})             # my novel.txt
    | (?=.*[^\W\d]{{2}}) [\w.-]+ [/\\] [\w./\\-]*  # data/books, but not 1/2
    | ([~.]/ | \.\.[/\\] | \.\\ | [a-z]:[/\\] | /\w\w+/) .*  # ~/My Books, C:\books
    """
)
ITEMS_CHECKED = 100  # far down a long corpus, a file's name is surely a line of its text


def corpus_items(corpus: Any, column: str) -> Iterator[Any]:
    """Each str, Path or open file.

    >>> list(corpus_items(["one", ["two", "three"], {"text": ["four"]}], ""))
    ['one', 'two', 'three', 'four']
    """
    if hasattr(corpus, "column_names") and hasattr(corpus, "iter"):  # a datasets.Dataset
        from minibpe.corpora.arrow_tables import dataset_cells

        yield from dataset_cells(corpus, column)
        return
    for number, item in enumerate(corpus if _is_several(corpus) else [corpus]):
        if isinstance(item, str) and number < ITEMS_CHECKED:
            _refuse_a_path(item, is_first=number == 0)
        if isinstance(item, Mapping) and item is not corpus:  # a data set's row, or batch of rows
            item = item.get(column or "text", item)
        yield from map(_checked, item if _is_several(item) else [item])


def _is_several(item: object) -> bool:
    """Looping over a file would give its lines; over a dict or a DataFrame, its keys."""
    is_whole = isinstance(item, str | bytes) or is_keyed(item)
    return not is_whole and isinstance(item, Iterable) and not hasattr(item, "read")


def _checked(item: object) -> object:
    if not isinstance(item, str | os.PathLike) and not hasattr(item, "read"):
        raise MinibpeError(
            "A corpus is a str, a Path, an open file, a list of them, or one split of a data set, "
            f"not {type(item).__name__}. From a table, pass its column without empty cells: "
            'table["text"].dropna().'
        )
    return item


def _refuse_a_path(text: str, is_first: bool) -> None:
    """After the first item, which was text, it takes both signs to show a path."""
    if len(text) > 1000 or "\n" in text or not text.strip("/\\ "):
        return
    looks_like_one = bool(PLAINLY_A_PATH.fullmatch(text))
    exists = os.path.exists(text)  # noqa: PTH110 (Path's raises on a long name)
    signs_needed = 1 if is_first else 2
    if looks_like_one + exists >= signs_needed:
        raise MinibpeError(
            f"A str is the text itself, but {text!r} is a path. To read that, pass Path({text!r}). "
            f"If these {len(text)} characters are the text, pass io.StringIO({text!r})."
        )
