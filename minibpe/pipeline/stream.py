"""Split a text that arrives in chunks into the very words that splitting it whole would give."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

import regex

Item = TypeVar("Item")

CONTEXT = 256  # how far a cut's effect is checked, each way
ATTEMPTS = 20
BATCH = 2**17  # a cut costs several splits, so small chunks are gathered: up to this, by doubling
LIKELY_CUTS = (r"(?<=\S)\s", r"(?<=\p{L})[^\p{L}\p{M}]", r"(?<=\P{N})\p{N}", r"\p{Han}")


def stream_words(
    chunks: Iterable[str], words_of: Callable[[str], Iterable[Item]]
) -> Iterator[Iterator[Item]]:
    """Yield the words of the joined chunks, a batch at a time.

    After a cut, the rest keeps one character from before it, whose words are skipped: a
    splitter may treat the start of a text specially.
    """

    def split(text: str) -> list[Item]:
        return list(words_of(text))

    pending, skip, next_search = "", 0, 0
    for chunk in chunks:
        if len(pending) > max(next_search, 2 * CONTEXT):
            cut = find_safe_cut(pending, split, since=len(pending) - 2**20)
            # With nowhere to cut, searching again after every chunk would take quadratic time.
            next_search = min(2 * len(pending), BATCH) if cut else 2 * len(pending)
            if cut:
                yield islice(words_of(pending[:cut]), skip, None)
                pending, skip = pending[cut - 1 :], len(split(pending[cut - 1]))
        pending += chunk
    yield islice(words_of(pending), skip, None)


def find_safe_cut(text: str, split: Callable[[str], list[Item]], since: int) -> int | None:
    """A place near the end of the text where cutting is seen to change nothing."""
    for likely in LIKELY_CUTS:
        from_the_right = regex.compile(likely, regex.REVERSE)
        matches = from_the_right.finditer(text, max(since, CONTEXT), len(text) - CONTEXT)
        for cut in (match.start() for match in islice(matches, ATTEMPTS)):
            left, right = text[cut - CONTEXT : cut], text[cut : cut + CONTEXT]
            rest = split(left[-1] + right)[len(split(left[-1])) :]
            if rest and split(left) + rest == split(left + right):
                return cut
    return None
