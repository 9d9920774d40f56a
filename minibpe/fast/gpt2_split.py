"""A faster way to the words of GPT-2's split pattern, for a long text.

The pattern knows four kinds of character. Nearly all it says is that a word begins wherever the
kind changes, and NumPy can see that for the whole text at once.

    text    t o ␣ 4 2 !
    kinds   L L W N N O        letter, whitespace, number, other
    edges   1 0 1 0 0 1        a space goes with the word after it
"""

import numpy as np
import regex
from numpy.typing import NDArray

from minibpe.fast.flat import codes_of, text_of
from minibpe.fast.rows import Ints, distinct_values
from minibpe.text.split import GPT2_SPLIT

CONTRACTIONS = ("'s", "'d", "'m", "'t", "'ll", "'ve", "'re")

UNSEEN, LETTER, NUMBER, OTHER, WHITESPACE, END = range(6)
CLASSES = {LETTER: r"\p{L}+", NUMBER: r"\p{N}+", WHITESPACE: r"\s+", OTHER: r"[^\s\p{L}\p{N}]+"}
KIND_BY_CODE = np.zeros(0x110000, np.uint8)  # filled in as characters turn up

LONG_TEXT = 5_000  # below this, NumPy's overhead outweighs its speed
SEPARATOR = "\0"


def gpt2_split(pieces: list[str], at_start: bool) -> list[str]:
    """What GPT2_SPLIT gives."""
    together = gpt2_split_each(pieces)
    return together[0] if together else GPT2_SPLIT(pieces, at_start)


def gpt2_split_each(texts: list[str]) -> tuple[list[str], list[int]] | None:
    """The words of many texts in one list, and where each text's end. None if that is no faster."""
    joined = SEPARATOR.join([*texts, ""])
    if len(joined) - len(texts) < LONG_TEXT or joined.count(SEPARATOR) > len(texts):
        return None
    codes = codes_of(joined)
    text_ends = np.flatnonzero(codes == ord(SEPARATOR))
    kinds = kinds_of(codes)
    kinds[text_ends] = END
    begins_word = word_edges(codes, kinds)[:-1]
    begins_word[text_ends] = False
    word_starts = np.flatnonzero(begins_word)
    # str.split makes the words several times faster than slicing them out would.
    separated = text_of(np.insert(codes, word_starts, ord(SEPARATOR)))
    words = list(filter(None, separated.split(SEPARATOR)))
    return words, word_starts.searchsorted(text_ends).tolist()


def word_edges(codes: Ints, kinds: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """True where a word begins, and once more at the end.

    >>> codes = codes_of("It's  42!")
    >>> np.flatnonzero(word_edges(codes, kinds_of(codes)))
    array([0, 2, 4, 5, 8, 9])
    """
    edges = np.ones(len(codes) + 1, bool)
    edges[1:-1] = kinds[1:] != kinds[:-1]

    # A run of whitespace gives up its last character. If that is a space, it opens the next word.
    last_of_run = (kinds[:-1] == WHITESPACE) & (kinds[1:] < WHITESPACE)
    edges[:-2] |= last_of_run
    edges[1:-1] &= ~(last_of_run & (codes[:-1] == ord(" ")))

    # An apostrophe that begins a word may be a contraction, which is then the whole word.
    apostrophes = np.flatnonzero(edges[:-1] & (codes == ord("'")))
    for contraction in CONTRACTIONS:
        at = apostrophes[apostrophes + len(contraction) <= len(codes)]
        for offset, character in enumerate(contraction):
            at = at[codes[at + offset] == ord(character)]
        edges[at + 1], edges[at + len(contraction)] = False, True
    return edges


def kinds_of(codes: Ints) -> NDArray[np.uint8]:
    kinds = KIND_BY_CODE.take(codes)
    unseen = np.flatnonzero(kinds == UNSEEN)
    if len(unseen):
        new = text_of(distinct_values(codes[unseen]))
        for kind, pattern in CLASSES.items():
            KIND_BY_CODE[codes_of("".join(regex.findall(pattern, new)))] = kind
        kinds[unseen] = KIND_BY_CODE.take(codes[unseen])
    return kinds
