"""Texts by name: the small ones that come with the course, and three books to download."""

import json
from dataclasses import dataclass
from pathlib import Path

from minibpe.corpora.reading import read_text
from minibpe.errors import require_choice
from minibpe.support.downloads import download
from minibpe.support.files import bundled, data_folder

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Book:
    title: str
    url: str
    sha256: str


BOOKS = {
    "journey-to-the-west": Book(
        "西遊記, by Wu Cheng'en",
        f"{GITHUB}/gutenbergbooks/23962/a36b0b10ed4eb7218574f08edfd3e01b07cbb07e/23962-0.txt",
        "f1ceb5fcb13feec8d51b5beb96a2a6247cdb4bc57bf9caad3581b4a5af6c241d",
    ),
    "pride-and-prejudice": Book(
        "Pride and Prejudice, by Jane Austen",
        f"{GITHUB}/gutenbergbooks/1342/041e520899f9a02af517d6cb253bc1fdfbf923e2/1342-0.txt",
        "86dab871eec9c0cef97f4cb6313f86c6cc48f6f7809534e65cd3f1c1d486d247",
    ),
    "tiny-shakespeare": Book(
        "Shakespeare, compiled by Andrej Karpathy",
        f"{GITHUB}/karpathy/char-rnn/6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e"
        "/data/tinyshakespeare/input.txt",
        "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed",
    ),
}


def corpus(name: str) -> str:
    """One of the course's texts, or a book, which is downloaded once.

    >>> len(corpus("story-zh-hans")) > 10_000
    True
    """
    texts = {path.stem: path for path in sorted(bundled("data").glob("*.txt"))}
    name = _stem(name)
    require_choice("corpus", name, [*texts, *BOOKS])
    return read_text(texts[name] if name in texts else book_path(name), encoding="utf-8")


def translations() -> dict[str, str]:
    """One paragraph in many languages, by the name of the language."""
    return dict(json.loads((bundled("data") / "translations.json").read_text(encoding="utf-8")))


def book_path(name: str) -> Path:
    """Where a book is: in the MINIBPE_DATA folder, else in the cache, downloaded if need be."""
    name = _stem(name)
    require_choice("book", name, BOOKS)
    book, file_name, folder = BOOKS[name], f"{name}.txt", data_folder()
    if folder and (folder / file_name).is_file():
        return folder / file_name
    place = folder or "a folder, and set the environment variable MINIBPE_DATA to that folder"
    return download(name, book.url, book.sha256, file_name, f"{file_name} in {place}")


def _stem(name: str) -> str:
    return name.removesuffix(".txt") if isinstance(name, str) else name
