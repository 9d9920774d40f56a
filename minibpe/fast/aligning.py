"""The two usual cases of pipeline/align.py, for all of a long input at once.

A normaliser rewrites each character by itself:

    before   a ß        lengths   1 2        after   A S S        sources   0 1 1

A splitter drops only whitespace, so that the words are made of all the other characters:

    text   t o ␣ b e        kept   0 1 3 4        words   to be        starts   0 3
"""

from collections.abc import Callable
from itertools import compress

import numpy as np

from minibpe.fast.flat import code_points, codes_of, text_of
from minibpe.fast.rows import Ints, Rows, distinct_values
from minibpe.text.quirks.character_tables import WHITESPACE


def sources_by_character(
    befores: list[str], afters: list[str], rewrite: Callable[[str], str]
) -> dict[int, Ints | None]:
    """By text, the span that each rewritten character came from. None if each is where it was.

    A text is left out if it has only gained a prefix, or was rewritten in any other way.

    >>> found = sources_by_character(["a", "ß", "aß"], ["A", "ss", "ASS"], str.upper)
    >>> found[0], 1 in found, found[2].T.tolist()
    (None, False, [[0, 1], [1, 2], [1, 2]])
    """
    changed = [text for text, after in enumerate(afters) if not after.endswith(befores[text])]
    if not changed:
        return {}
    old = code_points([befores[text] for text in changed])
    present = distinct_values(old.values)
    table = code_points([rewrite(character) for character in text_of(present)])
    row_by_code = np.zeros(present[-1] + 1, np.int32)
    row_by_code[present] = np.arange(len(present))
    rows = row_by_code.take(old.values)
    lengths = table.lengths.take(rows)

    # Lengths are compared first, since rewriting each character alone may make far more text.
    fits = np.add.reduceat(lengths, old.starts) == [len(afters[text]) for text in changed]
    has_moved = np.logical_or.reduceat(lengths != 1, old.starts)
    found: dict[int, Ints | None] = dict.fromkeys(compress(changed, fits & ~has_moved))

    to_check = fits & has_moved
    expected = "".join(map(text_of, table.take(rows[to_check.repeat(old.lengths)])))
    position, own_spans = 0, np.arange(old.lengths.max()) + [[0], [1]]
    for text, start in zip(compress(changed, to_check), old.starts[to_check], strict=True):
        before, after = befores[text], afters[text]
        if expected.startswith(after, position):
            made = lengths[start : start + len(before)]
            found[text] = own_spans[:, : len(before)].repeat(made, axis=1)
        position += len(after)
    return found


def find_between_whitespace(
    pieces: list[str], words: list[str], lengths: Ints, mark: str
) -> tuple[Ints, Ints] | None:
    """Where each word's letters start in the joined pieces, and how many marks come before them.

    None unless the letters are all that the pieces hold but for whitespace.

    >>> find_between_whitespace(["to be", " or"], ["▁to", "be", "▁or"], np.array([3, 2, 3]), "▁")
    (array([0, 3, 6]), array([1, 0, 1]))
    """
    marked = Rows(codes_of("".join(words)), lengths)
    is_marked = np.isin(marked.values.take(marked.starts), codes_of(mark))
    letters = Rows(np.delete(marked.values, marked.starts[is_marked]), lengths - is_marked)
    codes = codes_of("".join(pieces))
    kept = np.flatnonzero(~np.isin(codes, codes_of(WHITESPACE), kind="table"))
    if not (letters.lengths.all() and np.array_equal(codes.take(kept), letters.values)):
        return None
    starts, lasts = kept.take(letters.starts), kept.take(letters.lengths.cumsum() - 1)
    are_unbroken = np.array_equal(lasts - starts + 1, letters.lengths)
    return (starts, is_marked.astype(np.int64)) if are_unbroken else None
