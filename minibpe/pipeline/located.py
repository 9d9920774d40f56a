"""The pre-tokenizer's steps once more, keeping track of where each word is in the text."""

from itertools import chain, pairwise

import numpy as np

from minibpe.fast.rows import Ints
from minibpe.fast.stretches import split_in_stretches
from minibpe.pipeline.added_tokens import AddedToken
from minibpe.pipeline.align import (
    Spans,
    align_rewritten,
    find_marked_words,
    find_words,
    in_place,
    trace_back,
)
from minibpe.pipeline.encoder import LONG_TEXT
from minibpe.pipeline.pretokenizer import Allowed, PreTokenizer, require_modest_growth
from minibpe.text.quirks.character_tables import WHITESPACE
from minibpe.text.split import BertPreTokenizer, Metaspace, Splitter, Whitespace, WhitespaceSplit

DROP_SPACES = BertPreTokenizer, Whitespace, WhitespaceSplit


class LocatedWords:
    """`narrow` gives the spans of tokenizers, which leave out whatever a stage has dropped."""

    def __init__(
        self, text: str, pretokenizer: PreTokenizer, allowed: Allowed, *, narrow: bool
    ) -> None:
        self.text, self.pretokenizer, self.narrow = text, pretokenizer, narrow
        self.parts: list[str] = []  # the text, cut at added tokens
        self.normalized: list[str] = []  # each of those
        self.words: list[str] = []  # an added token counts as one
        self.added: dict[int, AddedToken] = {}  # by their index among the words
        self.starts: list[int] = []  # in the normalised text
        self.openings: list[int] = []  # if a splitter puts marks: see find_marked_words
        splitters = pretokenizer.splitters
        self.marks = "".join({s.replacement for s in splitters if isinstance(s, Metaspace)})

        before_normalizing, after_normalizing = pretokenizer.finders(allowed)
        origins, position = [], 0
        for start, end, token in before_normalizing.cut(text):
            part = text[start:end]
            normalized, sources = (part, None) if token else self.normalize(part)
            self.parts.append(part)
            self.normalized.append(normalized)
            origins.append((start, len(normalized), sources))
            cuts = [(0, len(part), token)] if token else after_normalizing.cut(normalized)
            for left, right, found in cuts:
                self.add(normalized[left:right], position + left, found, start == left == 0)
            position += len(normalized)
        # Each normalised character's span in the text. None if it is simply its own.
        self.origins: Spans | None = None
        if position != len(text) or any(sources is not None for _, _, sources in origins):
            placed = [
                start + (in_place(length) if sources is None else sources)
                for start, length, sources in origins
            ]
            self.origins = np.hstack(placed)

    def normalize(self, part: str) -> tuple[str, Spans | None]:
        length, origins = len(part), None
        for normalizer in self.pretokenizer.normalizers:
            rewritten = normalizer(part)
            require_modest_growth(length, len(rewritten), "normalisers")
            sources = align_rewritten(part, rewritten, normalizer, self.narrow)
            if sources is not None:
                origins = sources if origins is None else trace_back(sources, origins)
            part = rewritten
        return part, origins

    def add(self, piece: str, at: int, token: AddedToken | None, at_start: bool) -> None:
        if token:
            self.added[len(self.words)] = token
            self.words.append(piece)
            self.starts.append(at)
            self.openings += [0, at, at] if self.marks else []
            return
        splitters = self.pretokenizer.splitters
        if len(piece) >= LONG_TEXT:
            words = list(chain.from_iterable(split_in_stretches(splitters, piece, at_start)))
        else:
            words = self.pretokenizer.split(piece, at_start)
        self.words += words
        if not self.marks:
            self.starts += find_words(piece, words, at)
            return
        dropped = dropped_whitespace(splitters) if self.narrow else ""
        starts, openings = find_marked_words(piece, words, at, self.marks, dropped)
        self.starts += starts
        self.openings += openings

    def words_and_ids(self) -> list[str | int]:
        """As the pre-tokenizer gives them."""
        words: list[str | int] = list(self.words)
        for index, token in self.added.items():
            words[index] = token.id
        return words


def dropped_whitespace(splitters: tuple[Splitter, ...]) -> str:
    """A space that has become ▁ is no longer there to be dropped."""
    whitespace = WHITESPACE
    for splitter in splitters:
        if isinstance(splitter, DROP_SPACES):
            return whitespace
        if isinstance(splitter, Metaspace) and splitter.replacement != " ":
            whitespace = WHITESPACE.replace(" ", "")
    return ""


def in_the_texts(spans: Spans, counts: Ints, texts: list[LocatedWords]) -> Spans:
    """Turn spans within words, of which each word has its count, into spans in their texts."""
    starts = np.fromiter(chain.from_iterable(text.starts for text in texts), np.int64)
    placed = spans + starts.repeat(counts)
    openings = np.fromiter(chain.from_iterable(text.openings for text in texts), np.int64)
    if len(openings):
        marks, left, right = openings.reshape(-1, 3).repeat(counts, axis=0).T
        placed = np.where([spans[0] < marks, spans[1] <= marks], [left, right], placed)
    last_words = np.cumsum([0, *(len(text.words) for text in texts)])
    cuts = np.append(0, counts.cumsum())[last_words].tolist()
    for text, (start, end) in zip(texts, pairwise(cuts), strict=True):
        if text.origins is not None:
            placed[:, start:end] = trace_back(placed[:, start:end], text.origins)
    return placed
