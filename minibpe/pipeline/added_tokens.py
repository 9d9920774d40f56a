"""Added and special tokens, which are cut out of the text before the model sees it."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import regex

from minibpe.text.quirks.character_tables import WHITESPACE
from minibpe.trace import Span

SINGLE_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
ROLES = (*SINGLE_ROLES, "additional")
Roles = dict[str, str | list[str]]  # "additional" has a list; every other role has one token

ROLE_OF_NAME = {
    **{role: role for role in SINGLE_ROLES},
    **{"s": "bos", "startoftext": "bos", "/s": "eos", "endoftext": "eos"},
}


@dataclass(frozen=True)
class AddedToken:
    content: str
    id: int
    special: bool = False
    normalized: bool = False  # looked for in the normalised text instead of the original
    single_word: bool = False  # never matched inside a word
    lstrip: bool = False  # swallows the whitespace on its left
    rstrip: bool = False


def guess_roles(tokens: list[str]) -> Roles:
    """Give each special token the role that its spelling suggests.

    >>> guess_roles(["[UNK]", "</s>", "<user>"])
    {'unk': '[UNK]', 'eos': '</s>', 'additional': ['<user>']}
    """
    roles: Roles = {}
    for token in tokens:
        if role := ROLE_OF_NAME.get(token.strip("<>[]|").lower()):
            roles.setdefault(role, token)
    return with_additional(roles, tokens)


def with_additional(named: Roles, specials: list[str]) -> Roles:
    """Every special token without a role of its own is "additional"."""
    rest = [token for token in dict.fromkeys(specials) if token not in named.values()]
    return {**named, "additional": rest} if rest else named


class TokenFinder:
    """Finds the leftmost, then longest, of some tokens. `places` confines the special ones."""

    def __init__(
        self, by_spelling: Mapping[str, AddedToken], places: Container[Span] | None = None
    ) -> None:
        self.places = places
        self.by_spelling = {text: token for text, token in by_spelling.items() if text}
        self.lengths: dict[str, list[int]] = {}  # by first character, longest first
        for length, first in sorted({(len(t), t[0]) for t in self.by_spelling}, reverse=True):
            self.lengths.setdefault(first, []).append(length)
        # One pattern of all the tokens would take seconds to compile, given a few thousand.
        self.openings = (
            re.compile(f"[{re.escape(''.join(self.lengths))}]") if self.lengths else None
        )

    def __len__(self) -> int:
        return len(self.by_spelling)

    def find(self, text: str) -> Iterator[tuple[int, int, AddedToken]]:
        end = 0
        for opening in self.openings.finditer(text) if self.openings else ():
            start = opening.start()
            for length in self.lengths[opening[0]] if start >= end else ():
                if token := self.by_spelling.get(spelling := text[start : start + length]):
                    span = start, start + len(spelling)
                    if self.places is not None and token.special and span not in self.places:
                        continue
                    end = span[1]
                    yield start, end, token
                    break

    def cut(self, text: str) -> Iterator[tuple[int, int, AddedToken | None]]:
        """Cover the text with (start, end, token). The token is None for ordinary text."""
        position = 0
        for start, end, token in self.find(text):
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if token.single_word and regex.search(r"\w", neighbours):
                continue
            while token.lstrip and start > position and text[start - 1] in WHITESPACE:
                start -= 1
            while token.rstrip and end < len(text) and text[end] in WHITESPACE:
                end += 1
            if start > position:
                yield position, start, None
            yield start, end, token
            position = end
        if position < len(text):
            yield position, len(text), None
