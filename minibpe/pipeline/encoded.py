"""Texts to IDs, remembering which word each token belongs to and, if asked, where it stands."""

from functools import cached_property
from itertools import chain, count, pairwise, repeat
from typing import NamedTuple

import numpy as np

from minibpe.pipeline.encoder import Encoder
from minibpe.pipeline.located import LocatedWords
from minibpe.pipeline.offsets import Offsets, Tokens, reported, within_words
from minibpe.pipeline.pretokenizer import LONG_TEXT, Allowed, PreTokenizer
from minibpe.pipeline.split_texts import SplitTexts, split_texts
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
        if with_offsets or sum(map(len, texts)) >= LONG_TEXT:
            return self.encode(split_texts(texts, self.pretokenizer, self.allowed), with_offsets)
        return list(map(self.encode_plainly, texts))

    def encode_plainly(self, text: str) -> Encoded:
        words = self.pretokenizer(text, self.allowed)
        ids, counts = self.encoder.encode_and_count(words, is_long=False)
        return Encoded(ids, Words(counts))

    def encode(self, split: SplitTexts, with_offsets: bool) -> list[Encoded]:
        ids, counts = self.encoder.encode_and_count(split.words.with_ids(), split.is_long)
        offsets = self.offsets(split, ids, counts) if with_offsets and ids else None
        encoded, start = [], 0
        for first_word, stop_word in pairwise(split.words.bounds):
            words = Words(counts[first_word:stop_word])
            stop = start + sum(words.counts)
            encoded.append(Encoded(ids[start:stop], words, offsets and offsets.part(start, stop)))
            start = stop
        return encoded

    def offsets(self, split: SplitTexts, ids: list[int], listed: list[int]) -> Offsets:
        located = LocatedWords(split, narrow=True)
        tokens, counts = Tokens(ids, self.vocabulary.token_of), np.array(listed, np.int64)
        spans = within_words(located, tokens, counts, self.encoder.model, self.encoder.byte_level)
        return reported(located.in_the_texts(spans, counts), tokens, counts, split, self.template)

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
