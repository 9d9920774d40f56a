"""Which tokens may occur in a text. For one book, that is few of GPT-4o's, so its tables are small.

A token is ruled out if the text lacks its first character, then its first two, and so on:

    text   a b c        tokens   bc  ac  xy        after one   bc  ac        after two   bc
"""

from itertools import count
from typing import TypeVar

import numpy as np

from minibpe.fast.flat import code_points, codes_of
from minibpe.fast.rows import Ints

Value = TypeVar("Value")

HASHES = 2**20
FILTER_GAIN = 20  # ruling out one token saves as much as it costs to hash this many characters


def tokens_within(text: str, vocab: dict[str, Value]) -> dict[str, Value]:
    """Runs of characters are known by their hashes, so some tokens stay that need not.

    >>> tokens_within("abc", {"a": 0, "bc": 1, "ac": 2, "": 3})
    {'a': 0, 'bc': 1}
    """
    spellings = list(vocab)
    codes, tokens = codes_of(text), code_points(spellings)
    starts, is_kept = tokens.starts, tokens.lengths > 0
    unsure = np.flatnonzero(is_kept)  # the tokens that have characters left to check
    runs, openings = np.zeros(len(codes), np.int64), np.zeros(len(unsure), np.int64)
    for at in count():
        runs = runs[: len(codes[at:])]
        add_to_hashes(runs, codes[at:])
        add_to_hashes(openings, tokens.values.take(starts.take(unsure) + at))
        is_in_text = np.zeros(HASHES, bool)
        is_in_text[runs] = True
        is_kept[unsure] = is_found = is_in_text.take(openings)
        goes_on = is_found & (tokens.lengths.take(unsure) > at + 1)
        unsure, openings = unsure[goes_on], openings[goes_on]
        if at > 0 and len(unsure) * FILTER_GAIN <= len(codes):
            break
    kept = map(spellings.__getitem__, np.flatnonzero(is_kept).tolist())
    return {token: vocab[token] for token in kept}


def add_to_hashes(hashes: Ints, codes: Ints) -> None:
    hashes *= 1021
    hashes += codes
    hashes &= HASHES - 1
