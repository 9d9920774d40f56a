"""BPE encoding: spell a word, then keep applying whichever merge was learned earliest.

This is the loop of simple.py, with what real tokenizers add: a mark at the end of a word, and ways
to spell a character that the vocabulary lacks.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from minibpe.models.base import Model
from minibpe.trace import AppliedMerge, Piece


class Part(NamedTuple):
    """A symbol that stands for word[start:end]."""

    symbol: str
    start: int
    end: int


@dataclass
class BPE(Model):
    """A vocabulary, and the merges that lead to its tokens.

    >>> BPE({"a": 0, "b": 1, "c": 2, "bc": 3, "ab": 4}, [("b", "c"), ("a", "b")]).encode_word("abc")
    [0, 3]
    """

    name = "BPE"
    vocab: dict[str, int] = field(repr=False)
    merges: list[tuple[str, str]] = field(repr=False)  # a merge's rank is its index
    unk_token: str | None = None
    end_of_word: str = ""
    byte_fallback: bool = False
    fuse_unknown: bool = False  # neighbouring unknown characters make one unknown token
    whole_words_first: bool = False  # a word that is in the vocabulary needs no merging

    @cached_property
    def ranks(self) -> dict[tuple[str, str], int]:
        return {pair: rank for rank, pair in enumerate(self.merges)}

    @cached_property
    def merge_ids(self) -> Sequence[int]:
        """Three IDs for each merge: its left half's, its right half's, and its token's."""
        vocab = self.vocab
        ids: list[int] = []
        for left, right in self.merges:
            ids += vocab[left], vocab[right], vocab[left + right]
        return array("L", ids)

    def with_tables(self, vocab: dict[str, int], merges: list[tuple[str, str]]) -> "BPE":
        """A model with the same options."""
        options = self.unk_token, self.end_of_word, self.byte_fallback, self.fuse_unknown
        return BPE(vocab, merges, *options, self.whole_words_first)

    def spell(self, word: str) -> list[Part]:
        """The word before any merge."""
        parts: list[Part] = []
        for index, character in enumerate(word):
            symbol = character + self.end_of_word if index == len(word) - 1 else character
            if symbol in self.vocab:
                parts.append(Part(symbol, index, index + 1))
            elif byte_tokens := self.fallback(symbol):
                parts += [Part(token, index, index + 1) for token in byte_tokens]
            elif self.fuse_unknown and parts and parts[-1].symbol == self.unk_token:
                parts[-1] = parts[-1]._replace(end=index + 1)
            else:
                parts.append(Part(self.unknown(character), index, index + 1))
        return parts

    def merges_for(self, symbols: list[str]) -> list[AppliedMerge]:
        """The merges that these symbols go through: lowest rank first, then leftmost first."""
        symbols = list(symbols)
        applied: list[AppliedMerge] = []
        while True:
            pairs = enumerate(pairwise(symbols))
            known = [(self.ranks[pair], position) for position, pair in pairs if pair in self.ranks]
            if not known:
                return applied
            rank, position = min(known)
            left, right = self.merges[rank]
            symbols[position : position + 2] = [left + right]
            applied.append(AppliedMerge(rank, position, left, right))

    def segment(self, word: str) -> list[Piece]:
        if self.whole_words_first and word in self.vocab:
            return [Piece(self.vocab[word], 0, len(word))]
        parts = self.spell(word)
        for merge in self.merges_for([part.symbol for part in parts]):
            left, right = parts[merge.position], parts.pop(merge.position + 1)
            parts[merge.position] = Part(left.symbol + right.symbol, left.start, right.end)
        return [Piece(self.vocab[symbol], start, end) for symbol, start, end in parts]
