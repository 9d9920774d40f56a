"""Follow each character back to where it came from, after the text was rewritten or split."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from minibpe.errors import MinibpeError

Rewrite = Callable[[str], str]
Spans = NDArray[np.int64]  # two rows: the starts, and the ends

LOOKAHEAD = 64
MAX_CACHED_REWRITES = 20_000


class Changes(NamedTuple):
    """A text in parts, and what each part became."""

    old: list[str]
    new: list[str]


def align_rewritten(before: str, after: str, rewrite: Rewrite, narrow: bool) -> Spans | None:
    """For each character of `after`, its span in `before`. None if each is where it was.

    If e and an accent became é, that came from both, or with `narrow` from the e alone.

    >>> align_rewritten("aß", "ASS", str.upper, narrow=False).T.tolist()
    [[0, 1], [1, 2], [1, 2]]
    """
    if before == after:
        return None
    rewrite = remembering(rewrite)
    if narrow and len(before) == len(after) and {*map(len, map(rewrite, set(before)))} == {1}:
        return None
    old, new = changes(before, after, rewrite)
    old_lengths, new_lengths = (np.fromiter(map(len, parts), np.int64) for parts in (old, new))
    source = np.repeat(np.arange(len(old)), new_lengths)  # each new character's part
    ends = old_lengths.cumsum()[source]
    starts = ends - old_lengths[source]
    # The nth new character of a part is paired with its nth old one, or else with its last.
    nth = np.arange(len(after)) - (new_lengths.cumsum() - new_lengths)[source]
    paired_ends = np.minimum(starts + nth + 1, ends)
    paired = np.array([np.maximum(paired_ends - 1, starts), paired_ends])
    if narrow:
        return paired
    is_unchanged = np.fromiter(map(str.__eq__, old, new), bool)[source]
    return np.where(is_unchanged, paired, [starts, ends])


def changes(before: str, after: str, rewrite: Rewrite) -> Changes:
    if after.endswith(before):
        return Changes(["", before], [after.removesuffix(before), before])
    # Most rewrites treat each character, or each grapheme, or each run of spaces, by itself.
    for unit in (None, r"\X", r"\s+|\X"):
        old = regex.findall(unit, before) if unit else list(before)
        new = list(map(rewrite, old))
        if "".join(new) == after:
            return Changes(old, new)
    return changes_by_difference(before, after)


@lru_cache(maxsize=16)
def remembering(rewrite: Rewrite) -> Rewrite:
    return lru_cache(MAX_CACHED_REWRITES)(rewrite)


def changes_by_difference(before: str, after: str) -> Changes:
    """Knowing nothing of the rewrite. A window at a time keeps it linear."""
    from difflib import SequenceMatcher

    found = Changes([], [])
    read = written = 0
    while written < len(after):
        old, new = before[read : read + LOOKAHEAD], after[written : written + LOOKAHEAD]
        if old[:1] == new[:1]:
            used = made = 1
        else:
            _, _, used, _, made = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()[0]
        found.old.append(old[:used])
        found.new.append(new[:made])
        read, written = read + used, written + made
    return found


def trace_back(spans: Spans, origins: Spans) -> Spans:
    """Turn spans in a rewritten text into spans in the original. An empty one stays empty."""
    starts, ends = spans
    first = origins[0].take(starts, mode="clip")
    return np.array([first, np.where(starts < ends, origins[1][ends - 1], first)])


def in_place(length: int) -> Spans:
    return np.array([np.arange(length), np.arange(1, length + 1)])


def find_words(text: str, words: list[str], at: int) -> list[int]:
    """Where each word starts. The text itself starts `at` some place, and may have lost parts.

    >>> find_words("a b", ["a", "b"], 10)
    [10, 12]
    """
    starts, position = [], 0
    for word in words:
        position = text.find(word, position)
        if position < 0:
            raise not_found(word)
        starts.append(at + position)
        position += len(word)
    return starts


def find_marked_words(
    text: str, words: list[str], at: int, marks: str, dropped: str
) -> tuple[list[int], list[int]]:
    """The same, where a splitter may put a mark such as ▁ for a space, or for nothing at all.

    A start is then where the word would be if it were in the text letter for letter. Three more
    numbers for each word say how many marks open it, and the span that these stand for.
    No mark stands for a character that is `dropped`.

    >>> find_marked_words("a b", ["▁a", "▁b"], 0, "▁", dropped="")
    ([-1, 1], [1, 0, 0, 1, 1, 2])
    """
    unmarked, plain_words = text, words
    for mark in marks:
        unmarked = unmarked.replace(mark, " ")
        plain_words = [word.replace(mark, " ") for word in plain_words]
    two_marks = (marks, marks[::-1]) if len(marks) == 2 else ()  # from two splitters in a row
    starts: list[int] = []
    openings: list[int] = []
    position, length = 0, len(text)
    for word, plain in zip(words, plain_words, strict=True):
        count = 0
        if word[0] in marks:
            count = 2 if two_marks and word[:2] in two_marks else 1
            while position < length and text[position] in dropped:
                position += 1
        takes_space = count and position < length and unmarked[position] == " "
        found = unmarked.find(plain[count:], position + 1 if takes_space else position)
        if found < 0:
            raise not_found(word)
        starts.append(at + found - count)
        if takes_space:
            openings += count, at + position, at + position + 1
        else:
            openings += count, at + found, at + found
        position = found + len(word) - count
    return starts, openings


def not_found(word: str) -> MinibpeError:
    return MinibpeError(f"A splitter made {word!r:.40}, which is not in the text. Use encode.")
