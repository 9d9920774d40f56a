"""Gather every file that the lessons download into one folder, for use as MINIBPE_DATA."""

import hashlib
import shutil
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from minibpe.corpora.named import BOOKS, book_path
from minibpe.errors import MinibpeError, require_choice
from minibpe.formats import hub, well_known
from minibpe.formats.loading import load
from minibpe.formats.settings.files import SETTINGS_FILES
from minibpe.support.files import PathLike, as_path, replacing
from minibpe.tensors.gpt2 import weights


@dataclass(frozen=True)
class Model:
    source: str

    @property
    def name(self) -> str:
        return self.source.rpartition("/")[2]

    def files(self, folder: Path) -> list[Path]:
        """Its files in the folder. Empty unless all that it needs are there."""
        place = folder / hub.folder_name(self.source)
        pair = hub.tokenizer_files(place, hub.PAIR_LAYOUTS)
        if not hub.tokenizer_files(place) or (self.source == "gpt2" and not pair):
            return []
        settings = [place / name for name in SETTINGS_FILES if (place / name).is_file()]
        return list(dict.fromkeys([*hub.tokenizer_files(place), *pair, *settings]))

    def check(self, folder: Path) -> str:
        """Open those files, and say in a few words what they hold."""
        place = folder / hub.folder_name(self.source)
        if self.source == "gpt2":  # a lesson opens the pair as well
            load(hub.tokenizer_files(place, hub.PAIR_LAYOUTS)[0])
        return f"{load(place).vocab_size:,} tokens"

    def fetch(self, folder: Path) -> None:
        hub.fetch_model(self.source, folder)


@dataclass(frozen=True)
class OneFile:
    name: str
    place: str  # in the folder
    obtain: Callable[[str], Path]  # by its name, from a cache or else by downloading
    examine: Callable[[Path, str], str]

    def files(self, folder: Path) -> list[Path]:
        path = folder / self.place
        return [path] if path.is_file() else []

    def check(self, folder: Path) -> str:
        return self.examine(folder / self.place, self.name)

    def fetch(self, folder: Path) -> None:
        source = self.obtain(self.name)
        with replacing(folder / self.place) as scratch:
            shutil.copyfile(source, scratch)


def examine_tokenizer(path: Path, name: str) -> str:
    well_known.require_intact(path, name)
    return f"{load(path).vocab_size:,} tokens"


def examine_book(path: Path, name: str) -> str:
    if hashlib.sha256(path.read_bytes()).hexdigest() != BOOKS[name].sha256:
        raise MinibpeError(f"{path} is cut off or changed: it has the wrong checksum.")
    return BOOKS[name].title


def examine_weights(path: Path, name: str) -> str:
    weights.LocalWeights(path).tensor("ln_f.bias")  # opening checks the length
    return "all of GPT-2"


Item = Model | OneFile
ITEMS: tuple[Item, ...] = (
    *map(Model, [*hub.MODELS, "google-bert/bert-base-chinese", "FacebookAI/xlm-roberta-base"]),
    Model("HuggingFaceTB/SmolLM2-135M-Instruct"),
    *(
        OneFile(name, file.place, well_known.rank_file_path, examine_tokenizer)
        for name, file in well_known.MODELS.items()
    ),
    *(OneFile(name, f"{name}.txt", book_path, examine_book) for name in BOOKS),
    OneFile(
        "gpt2-weights", f"gpt2/{weights.FILE}", lambda _: weights.whole_file(), examine_weights
    ),
)


class Outcome(NamedTuple):
    name: str
    status: str  # "present", "fetched", "replaced" or "failed"
    detail: str


def fetch_all(folder: PathLike, only: Collection[str] = ()) -> Iterator[Outcome]:
    """Bring each item that the folder lacks, going on past any that fails."""
    for name in only:
        require_choice("item", name, [item.name for item in ITEMS])
    target = as_path(folder)
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MinibpeError(f"Cannot make {folder}: {error.strerror}. Choose another.") from error
    for item in ITEMS:
        if not only or item.name in only:
            try:
                yield _fetch_one(item, target)
            except (MinibpeError, OSError) as error:
                yield Outcome(item.name, "failed", str(error))


def _fetch_one(item: Item, folder: Path) -> Outcome:
    if not item.files(folder):
        item.fetch(folder)
        return Outcome(item.name, "fetched", item.check(folder))
    try:
        return Outcome(item.name, "present", item.check(folder))
    except MinibpeError:
        return _replace(item, folder)


def _replace(item: Item, folder: Path) -> Outcome:
    """The old files are renamed, never deleted, and get their names back if the download fails."""
    aside = {path: _free_name(path) for path in item.files(folder)}
    try:
        for path, backup in aside.items():
            path.rename(backup)
        item.fetch(folder)
    except BaseException:
        for path, backup in aside.items():
            if backup.exists():
                backup.replace(path)
        raise
    old = ", ".join(backup.name for backup in aside.values())
    return Outcome(item.name, "replaced", f"{item.check(folder)}; kept the old as {old}")


def _free_name(path: Path) -> Path:
    while path.exists():
        path = path.with_name(f"{path.name}.old")
    return path
