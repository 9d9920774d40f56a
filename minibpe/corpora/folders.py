"""Which files make up a corpus, so that what minibpe writes is never among them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from minibpe.errors import MinibpeError
from minibpe.support.files import PathLike, as_path

CLUTTER = (".", "~$", "__MACOSX", "__pycache__", "_SUCCESS", "Thumbs.db", "desktop.ini")
TOKENIZER_JSON = re.compile(rb'\{\s*"version":.{0,1000}"added_tokens":', re.DOTALL)
BESIDE_SAVED_ROWS = re.compile(r"dataset_info\.json|state\.json|cache-\w+\.arrow")
DESCRIPTION = re.compile(
    r"(?i)(README|LICEN[CS]E|CITATION)([._-]\w\w(-\w+)?)?(\.(md|txt|rst|cff))?"
)
OUTPUT_SUFFIXES = (".tiktoken", ".model")
OUTPUT_NAMES = ("train.bin", "val.bin", "tokenizer_config.json", "chat_template.jinja")


def corpus_files(path: PathLike) -> tuple[list[Path], list[Path]]:
    """The file itself; or those in a folder and below it, in order of name, bar hidden ones.

    A folder's tokenizers, token files and README are no part of the corpus, and are given second.
    """
    path = as_path(path)
    if not path.is_dir():
        return [path], []

    def fail(error: OSError) -> None:
        raise error

    found = []
    for folder, subfolders, names in os.walk(path, onerror=fail, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(CLUTTER)]
        found += [Path(folder, name) for name in names if not is_clutter(name, names)]
    found.sort(key=lambda file: file.parts)
    others = {file for file in found if is_output(file) or DESCRIPTION.fullmatch(file.name)}
    if len(others) == len(found):
        raise MinibpeError(f"The folder {path} holds no files of text. Put the corpus in it.")
    return [file for file in found if file not in others], sorted(others)


def is_clutter(name: str, neighbours: list[str]) -> bool:
    """What a system keeps for itself, or the datasets library beside a data set's rows."""
    if name.startswith(CLUTTER) or name in ("dataset_dict.json", "dataset_infos.json"):
        return True
    return bool(BESIDE_SAVED_ROWS.fullmatch(name)) and "dataset_info.json" in neighbours


def is_output(file: Path) -> bool:
    """Whether the file is of a kind that `save` or `write_bin` writes."""
    if file.name in OUTPUT_NAMES or file.suffix.lower() in OUTPUT_SUFFIXES:
        return True
    if file.suffix.lower() != ".json":
        return False
    with file.open("rb") as opened:
        start = opened.read(2000)
    is_meta = file.name == "meta.json" and b'"train_tokens":' in start
    return is_meta or bool(TOKENIZER_JSON.match(start))


def require_outside(corpus: Iterable[object], outputs: Iterable[Path]) -> None:
    """Refuse to write over a file of the corpus, under any of its names."""
    paths = [path for path in corpus if isinstance(path, os.PathLike)]
    for output in filter(Path.is_file, outputs):
        for path in paths:
            if any(file.exists() and output.samefile(file) for file in corpus_files(path)[0]):
                raise MinibpeError(
                    f"{output} is the corpus, or a part of it. Choose another place for the output."
                )
