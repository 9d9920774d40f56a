"""Added and special tokens, which are cut out of the text before the model sees it."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass

import regex

from minibpe.errors import warn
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


def harmless(roles: Roles, added: Container[str]) -> list[str]:
    """The mask can forge nothing, unless it has another role too."""
    mask = str(roles.get("mask", ""))
    return [mask] if mask in added and list(roles.values()).count(mask) == 1 else []


class TokenFinder:
    """Finds the leftmost, then longest, of some tokens."""

    def __init__(self, by_spelling: Mapping[str, AddedToken]) -> None:
        self.places: Container[Span] | None = None  # a chat confines special tokens to these
        self.by_spelling = {text: token for text, token in by_spelling.items() if text}
        self.lengths: dict[str, list[int]] = {}  # by first character, longest first
        for length, first in sorted({(len(t), t[0]) for t in self.by_spelling}, reverse=True):
            self.lengths.setdefault(first, []).append(length)
        # One pattern of all the tokens would take seconds to compile, given a few thousand.
        opening = f"[{re.escape(''.join(self.lengths))}]"
        # ModernBERT has runs of spaces as tokens. A second character saves stopping at each space.
        if all(len(text) > 1 for text in self.by_spelling):
            opening += f"(?=[{re.escape(''.join({text[1] for text in self.by_spelling}))}])"
        self.openings = re.compile(opening) if self.lengths else None

    def __len__(self) -> int:
        return len(self.by_spelling)

    def find(self, text: str) -> Iterator[tuple[int, int, AddedToken]]:
        position = 0
        while self.openings and (opening := self.openings.search(text, position)):
            start = opening.start()
            position = start + 1
            for length in self.lengths[opening[0]]:
                end = min(start + length, len(text))
                token = self.by_spelling.get(text[start:end])
                if token and self.may_stand_at(token, (start, end)):
                    yield start, end, token
                    position = end
                    break

    def may_stand_at(self, token: AddedToken, span: Span) -> bool:
        return self.places is None or not token.special or span in self.places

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


class Lookout:
    """Says, once, that a special token's spelling was read as text. It may have been meant."""

    def __init__(self, added_tokens: Iterable[AddedToken]) -> None:
        self.finder = TokenFinder({token.content: token for token in added_tokens if token.special})
        self.has_warned = False

    def check(self, text: object, allowed: Container[str] = ()) -> None:
        openings = self.finder.openings
        if self.has_warned or not (openings and isinstance(text, str) and openings.search(text)):
            return
        for _, _, token in self.finder.find(text):
            if token.content not in allowed:
                self.has_warned = True
                warn(
                    f"{token.content!r:.60} is read as ordinary text, not as the special token. If "
                    'the token is meant, add allowed_special="all" (in a command, '
                    "--allow-special). If not, allowed_special=() says so, and ends this warning."
                )
                return
