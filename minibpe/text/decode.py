"""Decoders: each rewrites a list of tokens, and the last list is joined into text.

A byte that is not yet part of a whole character travels as a lone surrogate (Python's
"surrogateescape"), so that `decode_bytes` can give it back exactly.
"""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Protocol

from minibpe.text.pattern import Pattern
from minibpe.text.split import METASPACE
from minibpe.text.stage import NoOptions
from minibpe.text.unicode import BYTE_SPELLING, unspell_bytes

BYTE_CHARACTERS = frozenset(BYTE_SPELLING)
BYTE_TOKEN = re.compile(r"<0x[0-9A-Fa-f]{2}>")
CLEANUP = {
    **{f" {ending}": ending for ending in ".?!,"},
    **{" ' ": "'", " n't": "n't", " 'm": "'m", " do not": " don't"},
    **{f" {ending}": ending for ending in ("'s", "'ve", "'re")},
}


class Decoder(Protocol):
    def __call__(self, tokens: list[str]) -> list[str]: ...


class ByteLevel(NoOptions):
    """["Hello", "Ġworld"] becomes ["Hello world"]."""

    def __call__(self, tokens: list[str]) -> list[str]:
        joined = "".join(tokens)
        parts = [joined] if BYTE_CHARACTERS.issuperset(joined) else tokens  # one call is quicker
        return [b"".join(map(unspell_bytes, parts)).decode(errors="surrogateescape")]


class ByteFallback(NoOptions):
    """["<0xE6>", "<0x9E>", "<0x9C>"] becomes ["果"]."""

    def __call__(self, tokens: list[str]) -> list[str]:
        decoded: list[str] = []
        for is_byte, run in groupby(tokens, key=lambda token: bool(BYTE_TOKEN.fullmatch(token))):
            if is_byte:
                data = bytes(int(token[3:5], 16) for token in run)
                decoded.append(data.decode(errors="surrogateescape"))
            else:
                decoded += run
        return decoded


@dataclass(frozen=True)
class WordPiece:
    """["a", "pine", "##apple"] becomes ["a", " pine", "apple"]."""

    prefix: str = "##"
    cleanup: bool = False  # no space before a full stop, and the like

    def __call__(self, tokens: list[str]) -> list[str]:
        spaced = tokens[:1] + [
            token.removeprefix(self.prefix) if token.startswith(self.prefix) else " " + token
            for token in tokens[1:]
        ]
        if not self.cleanup:
            return spaced
        tidy = {token: clean_up(token) for token in set(spaced)}
        return [tidy[token] for token in spaced]


def clean_up(token: str) -> str:
    for untidy, tidy in CLEANUP.items():
        token = token.replace(untidy, tidy)
    return token


@dataclass(frozen=True)
class Metaspace:
    """["▁Hello", "▁world"] becomes ["Hello", " world"]."""

    replacement: str = METASPACE
    prepend_scheme: Literal["always", "first", "never"] = "always"

    def __call__(self, tokens: list[str]) -> list[str]:
        opening = " " if self.prepend_scheme == "never" else ""
        return [
            token.replace(self.replacement, " " if index else opening)
            for index, token in enumerate(tokens)
        ]


@dataclass(frozen=True)
class BPEDecoder:
    """["a</w>", "ca", "t</w>"] becomes ["a ", "ca", "t"]."""

    suffix: str = "</w>"

    def __call__(self, tokens: list[str]) -> list[str]:
        return [
            token.replace(self.suffix, " " if count < len(tokens) else "")
            for count, token in enumerate(tokens, start=1)
        ]


@dataclass(frozen=True)
class Strip:
    """Take a character off each token: up to `start` times in front, and `stop` times behind."""

    content: str = " "
    start: int = 0
    stop: int = 0

    def __call__(self, tokens: list[str]) -> list[str]:
        stripped = []
        for token in tokens:
            first = min(self.start, len(token) - len(token.lstrip(self.content)))
            last = max(len(token) - self.stop, len(token.rstrip(self.content)))
            stripped.append(token[first:last])
        return stripped


@dataclass(frozen=True)
class Replace:
    pattern: Pattern
    content: str

    def __call__(self, tokens: list[str]) -> list[str]:
        return [self.pattern.replace(token, self.content) for token in tokens]


class Fuse(NoOptions):
    def __call__(self, tokens: list[str]) -> list[str]:
        return ["".join(tokens)]
