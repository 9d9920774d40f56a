"""Follow each character back to where it came from, after the text was rewritten or split."""

from collections.abc import Callable
from functools import cache
from itertools import groupby

import regex

from minibpe.text.quirks.character_tables import WHITESPACE
from minibpe.trace import Span

LOOKAHEAD = 64


def cover(spans: list[Span]) -> Span:
    """The span from the first of these to the last."""
    return min(start for start, _ in spans), max(end for _, end in spans)


def align_rewritten(before: str, after: str, rewrite: Callable[[str], str]) -> list[Span]:
    """For each character of `after`, the span of `before` that it came from.

    >>> align_rewritten("aß", "ASS", str.upper)
    [(0, 1), (1, 2), (1, 2)]
    """
    if after.endswith(before):
        return [(0, 0)] * (len(after) - len(before)) + [(i, i + 1) for i in range(len(before))]
    rewrite = cache(rewrite)
    # Most rewrites treat each character, or each grapheme, or each run of spaces, by itself.
    for unit in (r"(?s).", r"\X", r"\s+|\X"):
        parts = [(match, rewrite(match[0])) for match in regex.finditer(unit, before)]
        if "".join(part for _, part in parts) == after:
            return [
                (index, index + 1) if part == match[0] else match.span()
                for match, part in parts
                for index in range(match.start(), match.start() + len(part))
            ]
    return align_by_difference(before, after)


def align_by_difference(before: str, after: str) -> list[Span]:
    """The same, knowing nothing of the rewrite. A window at a time keeps it linear."""
    from difflib import SequenceMatcher

    spans: list[Span] = []
    start = 0
    while len(spans) < len(after):
        if start < len(before) and before[start] == after[len(spans)]:
            spans.append((start, start + 1))
            start += 1
            continue
        old, new = before[start : start + LOOKAHEAD], after[len(spans) : len(spans) + LOOKAHEAD]
        _, _, used, _, made = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()[0]
        spans += [(start, start + used)] * made
        start += used
    return spans


def one_character_each(spans: list[Span]) -> list[Span]:
    """tokenizers says that an é made of e and an accent came from the e alone.

    >>> one_character_each([(0, 2), (2, 4), (2, 4), (2, 4)])
    [(0, 1), (2, 3), (3, 4), (3, 4)]
    """
    narrowed = []
    for (start, end), run in groupby(spans):
        for index, _ in enumerate(run, start):
            last = min(index + 1, end)
            narrowed.append((max(last - 1, start), last))
    return narrowed


def align_words(
    text: str, words: list[str], marks: str = "▁ ", skip_spaces: bool = False
) -> list[list[Span]]:
    """For each character of each word, its span in the text.

    A splitter may drop characters, put a mark in place of a space, or put one before a word.
    With `skip_spaces`, no mark stands for a space.

    >>> align_words("a b", ["▁a", "▁b"])
    [[(0, 0), (0, 1)], [(1, 2), (2, 3)]]
    """
    aligned, position = [], 0
    for word in words:
        spans = []
        while skip_spaces and position < len(text) and text[position] in WHITESPACE:
            position += 1
        for index, character in enumerate(word):
            if text.startswith(character, position):
                start, position = position, position + 1
            elif index == 0 and character in marks and not text.startswith(" ", position):
                start = position
            elif character in marks.strip() or (found := text.find(character, position)) < 0:
                start = position
                if text.startswith(" ", position):  # the mark stands for this space
                    position += 1
            else:
                start, position = found, found + 1
            spans.append((start, position))
        if len(spans) > 1 and spans[0][0] == spans[0][1]:
            spans[0] = (spans[1][0], spans[1][0])
        aligned.append(spans)
    return aligned
