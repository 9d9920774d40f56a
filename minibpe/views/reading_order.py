"""Which way each token runs, where Arabic or Hebrew meets other scripts and numbers.

A browser orders letters by itself, but not boxes. So this is the heart of Unicode's bidirectional
algorithm (https://www.unicode.org/reports/tr9/), for tokens. Each gets a level: 0 runs from left
to right, and 1 from right to left. Inside that, each number or foreign phrase runs from left to
right again, and has a level of its own, from 2 up.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import regex

Sides = tuple[str, str]  # where a text begins, and where it ends: "left" or "right"

ALPHABETS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # Hebrew, Arabic and their neighbours
KINDS = {  # any other character is of the kind "-"
    "9": r"\p{Nd}",
    "R": rf"(?=\p{{L}})[{ALPHABETS}]",
    "L": r"\p{L}",
    "m": r"\p{M}",
    " ": "[ ▁]",
    ".": "[.,:/٫٬]",
}
# These two search the kinds of a text's characters. A run takes the space before it, as tokens do.
RIGHT_TO_LEFT_RUN = " ?R[^L]*(?<=[R9m])"
LEFT_TO_RIGHT_RUN = r" ?(L[^R]*(?<=[L9m])|9+(\.9+)*)"

BEGINS_RIGHT_TO_LEFT = regex.compile("[^L]*R").match
HAS_RIGHT_TO_LEFT = regex.compile(f"[{ALPHABETS}]").search
NOT_TEXT = regex.compile(r"^##|<[/|_A-Za-z0-9]+>|\[[A-Z]+\]")  # as in ##ing, </w>, <unk> and [CLS]


def as_text(*tokens: str | bytes) -> str:
    """What tokens spell together. Bytes that make no whole character are left out."""
    data = (t if isinstance(t, bytes) else t.encode(errors="replace") for t in tokens)
    return b"".join(data).decode(errors="ignore")


def kinds_of(token: str) -> str:
    """
    >>> kinds_of("##a ب 2.5!")
    'L R 9.9-'
    """
    return "".join(map(kind_of, NOT_TEXT.sub("", token))) or "-"


@lru_cache(maxsize=1000)
def kind_of(character: str) -> str:
    return next((kind for kind, pattern in KINDS.items() if regex.match(pattern, character)), "-")


def is_right_to_left(*tokens: str | bytes) -> bool:
    """The first letter decides."""
    text = as_text(*tokens)
    return bool(HAS_RIGHT_TO_LEFT(text) and BEGINS_RIGHT_TO_LEFT(kinds_of(text)))


def sides_of(*tokens: str | bytes) -> Sides:
    return ("right", "left") if is_right_to_left(*tokens) else ("left", "right")


def levels_of(tokens: Sequence[str]) -> list[int]:
    """
    >>> levels_of(["in", " عام", " 20", "24", " 7", "!"])
    [0, 1, 2, 2, 3, 0]
    """
    if not HAS_RIGHT_TO_LEFT("".join(tokens)):
        return [0] * len(tokens)
    kinds_by_token = [kinds_of(token) for token in tokens]
    kinds = "".join(kinds_by_token)
    runs = [run.span() for run in regex.finditer(RIGHT_TO_LEFT_RUN, kinds)]
    if BEGINS_RIGHT_TO_LEFT(kinds):
        runs = [(0, len(kinds))]
    levels = [0] * len(kinds)
    for start, end in runs:
        levels[start:end] = [1] * (end - start)
        inner_runs = regex.finditer(LEFT_TO_RIGHT_RUN, kinds, pos=start, endpos=end)
        for level, inner in enumerate(inner_runs, 2):
            levels[inner.start() : inner.end()] = [level] * len(inner[0])
    remaining = iter(levels)
    return [max(islice(remaining, len(each))) for each in kinds_by_token]
