"""BPE encoding: spell a word, then keep applying whichever merge was learned earliest.

This is the loop of simple.py, with what real tokenizers add: a mark at the end of a word, and ways
to spell a character that the vocabulary lacks.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

from minibpe.models.base import Model
from minibpe.models.bpe_heap import NO_MERGE, Log, RankOf, apply_merges_by_heap
from minibpe.trace import AppliedMerge, Piece

LONG_WORD = 100  # symbols. Beyond that, a heap finds the lowest rank faster than min does


def apply_merges(symbols: list[str], rank_of: RankOf, log: Log | None = None) -> list[str]:
    """Join the pair of lowest rank, the leftmost of equals, until no pair has a rank.

    A merge changes only the pairs on either side of it, so the other ranks are kept:

        symbols   h   o   l   d        →        h   ol   d
        ranks       9   2   5                     7    3

    >>> apply_merges(list("hold"), {("o", "l"): 2, ("l", "d"): 5, ("ol", "d"): 3}.get)
    ['h', 'old']
    """
    if len(symbols) > LONG_WORD:
        return apply_merges_by_heap(symbols, rank_of, log)

    ranks = list(map(rank_of, pairwise(symbols), repeat(NO_MERGE)))  # each pair's rank, or NO_MERGE
    while ranks:
        lowest = min(ranks)
        if lowest == NO_MERGE:
            break
        at = ranks.index(lowest)
        left, right = symbols[at], symbols.pop(at + 1)
        symbols[at] = merged = left + right
        del ranks[at]
        if at > 0:
            ranks[at - 1] = rank_of((symbols[at - 1], merged), NO_MERGE)
        if at < len(ranks):
            ranks[at] = rank_of((merged, symbols[at + 1]), NO_MERGE)
        if log is not None:
            log.append((at, left, right))
    return symbols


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

    def encode_word(self, word: str) -> list[int]:
        vocab = self.vocab
        if self.whole_words_first and word in vocab:
            return [vocab[word]]
        return [vocab[token] for token in apply_merges(self.spell(word), self.rank_of)]

    def spell(self, word: str) -> list[str]:
        """The word's symbols before any merge. Mostly they are just its characters."""
        if not self.end_of_word and self.characters.issuperset(word):
            return list(word)
        return [part.symbol for part in self.parts_of(word)]

    def parts_of(self, word: str) -> list[Part]:
        """The same symbols, each with its place in the word."""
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

    def segment(self, word: str) -> list[Piece]:
        if self.whole_words_first and word in self.vocab:
            return [Piece(self.vocab[word], 0, len(word))]
        parts = self.parts_of(word)
        pieces, unused = [], iter(parts)
        for token in apply_merges([part.symbol for part in parts], self.rank_of):
            joined, start, end = next(unused)
            while len(joined) < len(token):  # a token covers the parts that it was made from
                symbol, _, end = next(unused)
                joined += symbol
            pieces.append(Piece(self.vocab[token], start, end))
        return pieces

    def merges_for(self, word: str) -> list[AppliedMerge]:
        """The merges that the word goes through, in order."""
        log: Log = []
        apply_merges(self.spell(word), self.rank_of, log)
        return [AppliedMerge(self.place(left, right), at, left, right) for at, left, right in log]

    def place(self, left: str, right: str) -> int:
        """Where this pair stands in `merges`, or NO_MERGE."""
        return self.ranks.get((left, right), NO_MERGE)

    @property
    def merge_count(self) -> int:
        return len(self.merges)

    @cached_property
    def ranks(self) -> dict[tuple[str, str], int]:
        return {pair: rank for rank, pair in enumerate(self.merges)}

    @cached_property
    def rank_of(self) -> RankOf:
        """ranked_bpe.py and scored_bpe.py rank the pairs in other ways."""
        return self.ranks.get

    @cached_property
    def characters(self) -> set[str]:
        return {token for token in self.vocab if len(token) == 1}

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
