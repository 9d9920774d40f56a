"""Texts to IDs, remembering which word each token belongs to and, if asked, where it stands."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain, count, pairwise, repeat
from typing import NamedTuple

import numpy as np

from minibpe.pipeline.encoder import LONG_TEXT, Encoder
from minibpe.pipeline.located import LocatedWords, in_the_texts
from minibpe.pipeline.offsets import Offsets, Tokens, reported, within_words
from minibpe.pipeline.pretokenizer import Allowed, PreTokenizer, checked_text
from minibpe.pipeline.template import Template
from minibpe.pipeline.vocabulary import Vocabulary


class Words:
    def __init__(self, counts: list[int]) -> None:
        self.counts = counts  # how many tokens each word has

    @cached_property
    def of_each_token(self) -> list[int]:
        """
        >>> Words([2, 0, 1]).of_each_token
        [0, 0, 2]
        """
        return list(chain.from_iterable(map(repeat, count(), self.counts)))


class Encoded(NamedTuple):
    ids: list[int]
    words: Words
    offsets: Offsets | None = None


class Reader(NamedTuple):
    """A tokenizer's stages, as one call uses them."""

    pretokenizer: PreTokenizer
    allowed: Allowed
    encoder: Encoder
    template: Template
    vocabulary: Vocabulary

    def texts(self, texts: list[str], with_offsets: bool) -> list[Encoded]:
        if with_offsets:
            return self.located(list(map(self.locate, texts)))
        is_long = sum(map(len, texts)) >= LONG_TEXT
        if is_long:
            words, ends = self.pretokenizer.pieces_of_each(texts, self.allowed)
        else:
            words, ends = joined([self.pretokenizer(text, self.allowed) for text in texts])
        ids, counts = self.encoder.encode_and_count(words, is_long)
        return by_text(ids, counts, ends)

    def lists_of_words(self, lists: list[list[str]], with_offsets: bool) -> list[Encoded]:
        """Each word that the caller cut out is encoded as a text of its own."""
        distinct = list(dict.fromkeys(chain.from_iterable(lists)))
        encoded = dict(zip(distinct, self.texts(distinct, with_offsets), strict=True))
        ids_of = {word: each.ids for word, each in encoded.items()}
        spans_of = {word: each.offsets.spans for word, each in encoded.items() if each.offsets}

        def as_one(words: list[str]) -> Encoded:
            rows = [ids_of[word] for word in words]
            whole = Encoded(list(chain.from_iterable(rows)), Words(list(map(len, rows))))
            if not with_offsets or not whole.ids:
                return whole
            spans = np.hstack([spans_of[word] for word in words])
            return whole._replace(offsets=Offsets(spans, spans))

        return list(map(as_one, lists))

    def locate(self, text: str) -> LocatedWords:
        return LocatedWords(checked_text(text), self.pretokenizer, self.allowed, narrow=True)

    def located(self, texts: list[LocatedWords]) -> list[Encoded]:
        pieces, ends = joined([text.words_and_ids() for text in texts])
        is_long = sum(len(text.text) for text in texts) >= LONG_TEXT
        ids, listed = self.encoder.encode_and_count(pieces, is_long)
        encoded = by_text(ids, listed, ends)
        if not ids:
            return encoded
        words = list(chain.from_iterable(text.words for text in texts))
        tokens = Tokens(ids, self.vocabulary.token_of)
        counts = np.array(listed, np.int64)
        spans = within_words(words, tokens, counts, self.encoder.model, self.encoder.byte_level)
        offsets = reported(in_the_texts(spans, counts, texts), tokens, counts, texts, self.template)
        cuts = pairwise([0, *accumulate(len(each.ids) for each in encoded)])
        return [
            Encoded(each.ids, each.words, offsets.part(start, stop))
            for each, (start, stop) in zip(encoded, cuts, strict=True)
        ]


def by_text(ids: list[int], counts: list[int], ends: Sequence[int]) -> list[Encoded]:
    """Each word has its count of IDs, and each text's words end at one of these places."""
    words = [Words(counts[start:end]) for start, end in pairwise([0, *ends])]
    cuts = pairwise([0, *accumulate(sum(each.counts) for each in words)])
    return [Encoded(ids[start:end], each) for (start, end), each in zip(cuts, words, strict=True)]


def joined(lists: list[list[str | int]]) -> tuple[list[str | int], list[int]]:
    return list(chain.from_iterable(lists)), list(accumulate(map(len, lists)))
