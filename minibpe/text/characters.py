"""Rewrite a text by deciding about each distinct character only once."""

import re
from collections.abc import Callable

MAX_REMEMBERED = 50_000
FEW_CHANGES = 30
WORTH_SAMPLING = 100_000  # characters


def distinct(text: str) -> set[str]:
    """set(text), but faster on a Chinese book, where that makes a string of every character."""
    if len(text) < WORTH_SAMPLING or text.isascii():
        return set(text)
    common = set(text[::30])
    rare = re.sub(f"[{re.escape(''.join(common))}]+", "", text)
    return common | set(rare)


class CharacterMap(dict[int, str]):
    """Puts `rule(character)` in place of each character, and remembers what the rule said.

    >>> CharacterMap(lambda character: {"-": "", "b": " b "}.get(character, character))("a-b")
    'a b '
    """

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule
        # Most rules leave most of ASCII alone, and a pattern passes over that much faster.
        unchanged = "".join(c for c in map(chr, range(128)) if rule(c) == c)
        self.other_runs = re.compile(f"[^{re.escape(unchanged)}]+" if unchanged else "(?s).+")

    def __call__(self, text: str) -> str:
        return self.other_runs.sub(lambda run: run[0].translate(self), text)

    def given(self, characters: str, text: str) -> str:
        """The same, knowing that no other characters can change. Then a few passes may do."""
        changes = {old: new for old in characters if (new := self[ord(old)]) != old}
        would_change_again = not changes.keys().isdisjoint("".join(changes.values()))
        if len(changes) > FEW_CHANGES or would_change_again:
            return self(text)
        for old, new in changes.items():
            text = text.replace(old, new)
        return text

    def __missing__(self, code: int) -> str:
        replacement = self.rule(chr(code))
        if len(self) < MAX_REMEMBERED:
            self[code] = replacement
        return replacement
