"""Where each word, and so each token, stands in the text that it came from."""

from itertools import accumulate, pairwise

import numpy as np

from minibpe.fast.aligning import find_between_whitespace, sources_by_character
from minibpe.fast.rows import Ints
from minibpe.pipeline.align import (
    Spans,
    align_rewritten,
    find_marked_words,
    find_words,
    in_place,
    trace_back,
)
from minibpe.pipeline.split_texts import Parts, SplitTexts
from minibpe.text.normalize import Normalizer
from minibpe.text.quirks.character_tables import WHITESPACE
from minibpe.text.split import BertPreTokenizer, Metaspace, Splitter, Whitespace, WhitespaceSplit

DROP_SPACES = BertPreTokenizer, Whitespace, WhitespaceSplit
BLANK = "\ud800"  # no text holds it, and no splitter drops it or takes it for a mark


class LocatedWords:
    """`narrow` gives the spans of tokenizers, which leave out whatever a stage has dropped."""

    def __init__(self, split: SplitTexts, *, narrow: bool) -> None:
        self.split, self.narrow = split, narrow
        splitters = split.stages.splitters
        self.marks = "".join({s.replacement for s in splitters if isinstance(s, Metaspace)})
        self.dropped = dropped_whitespace(splitters) if narrow else ""
        self.lengths = np.fromiter(map(len, split.words.strings), np.int64)

        # In all the normalised texts, end to end. find_marked_words says what openings are.
        self.starts, self.openings = self.find()
        piece_starts = np.array([0, *accumulate(map(len, split.pieces.strings))], np.int64)
        self.text_starts = piece_starts[split.pieces.bounds[:-1]]
        self.origins = self.origins_by_text()

    def in_the_texts(self, spans: Spans, counts: Ints) -> Spans:
        """Turn spans within words, of which each word has its count, into spans in their texts."""
        placed = spans + self.starts.repeat(counts)
        if self.openings is not None:
            marks, left, right = self.openings.repeat(counts, axis=1)
            placed = np.where([spans[0] < marks, spans[1] <= marks], [left, right], placed)
        bounds = np.append(0, counts.cumsum())[self.split.words.bounds]
        placed -= self.text_starts.repeat(np.diff(bounds))
        for text, origins in self.origins.items():
            own = slice(bounds[text], bounds[text + 1])
            placed[:, own] = trace_back(placed[:, own], origins)
        return placed

    def find(self) -> tuple[Ints, Ints | None]:
        split, marks = self.split, self.marks
        pieces, words = blanked(split.pieces), blanked(split.words)
        if not marks and self.lengths.sum() == sum(map(len, pieces)):  # nothing was dropped
            return self.lengths.cumsum() - self.lengths, None
        no_mark_is_a_space = not marks or (len(marks) == 1 and self.dropped == WHITESPACE)
        may_be_usual = split.is_long and no_mark_is_a_space
        if may_be_usual and (found := find_between_whitespace(pieces, words, self.lengths, marks)):
            letters, opening = found
            return letters - opening, np.array([opening, letters, letters]) if marks else None

        starts: list[int] = []
        openings: list[int] = []
        at = 0
        for piece, (first, stop) in zip(pieces, pairwise(split.first_words), strict=True):
            if marks:
                marked = find_marked_words(piece, words[first:stop], at, marks, self.dropped)
                starts += marked[0]
                openings += marked[1]
            else:
                starts += find_words(piece, words[first:stop], at)
            at += len(piece)
        by_word = np.array(openings, np.int64).reshape(-1, 3).T
        return np.array(starts, np.int64), by_word if marks else None

    def origins_by_text(self) -> dict[int, Spans]:
        """Each normalised character's span in its text. A text where none has moved is left out."""
        parts, by_part = self.split.parts, self.origins_by_part()
        by_text = {}
        for text, (first, stop) in enumerate(pairwise(parts.bounds)):
            if by_part.keys().isdisjoint(range(first, stop)):
                continue
            placed, at = [], 0
            for part in range(first, stop):
                length = len(parts.strings[part])
                placed.append(at + (by_part[part] if part in by_part else in_place(length)))
                at += length
            by_text[text] = np.concatenate(placed, axis=1)
        return by_text

    def origins_by_part(self) -> dict[int, Spans]:
        """The same within each part, traced back through one normaliser after another."""
        origins: dict[int, Spans] = {}
        normalizers, versions = self.split.stages.normalizers, self.split.versions
        for normalizer, (befores, afters) in zip(normalizers, pairwise(versions), strict=True):
            for part, sources in self.align_each(normalizer, befores, afters).items():
                origins[part] = trace_back(sources, origins[part]) if part in origins else sources
        return origins

    def align_each(
        self, normalizer: Normalizer, befores: list[str], afters: list[str]
    ) -> dict[int, Spans]:
        """What `align_rewritten` gives for each part in which some character has moved."""
        is_bulk = self.split.is_long and self.narrow
        usual = sources_by_character(befores, afters, normalizer) if is_bulk else {}
        found = {}
        for part, (before, after) in enumerate(zip(befores, afters, strict=True)):
            if part in usual:
                spans = usual[part]
            else:
                spans = align_rewritten(before, after, normalizer, self.narrow)
            if spans is not None:
                found[part] = spans
        return found


def blanked(parts: Parts) -> list[str]:
    """With blanks for each added token, which may hold spaces that no splitter has seen."""
    return parts.replacing_added(lambda index: BLANK * len(parts.strings[index]))


def dropped_whitespace(splitters: tuple[Splitter, ...]) -> str:
    """A space that has become ▁ is no longer there to be dropped."""
    whitespace = WHITESPACE
    for splitter in splitters:
        if isinstance(splitter, DROP_SPACES):
            return whitespace
        if isinstance(splitter, Metaspace) and splitter.replacement != " ":
            whitespace = WHITESPACE.replace(" ", "")
    return ""
