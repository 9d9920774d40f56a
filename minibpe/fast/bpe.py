"""The fast twin of models/bpe.py: the same tokens, for one word or for many at once."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from minibpe.fast.bpe_batch import BpeBatch, MergeTable
from minibpe.fast.cache import Cache
from minibpe.fast.merging import RankOf, merge_all, merge_by_heap
from minibpe.fast.rows import MISSING
from minibpe.models.bpe import BPE
from minibpe.text.unicode import BYTE_SPELLING
from minibpe.trace import AppliedMerge

# Over bytes, a character's later bytes go with its first: fewer cuts are quicker to check.
WHOLE_CHARACTER = re.compile(f"(?s).[{re.escape(BYTE_SPELLING[0x80:0xC0])}]*")
SHORT_WORD = 14  # such a word seldom has a place to cut


class FastBPE(BPE):
    @cached_property
    def rank_of(self) -> RankOf:
        return self.ranks.get

    def encode_word(self, word: str) -> list[int]:
        if self.whole_words_first and word in self.vocab:
            return [self.vocab[word]]
        if not self.end_of_word:
            try:
                return self.encode_known(word)
            except KeyError:
                pass  # some character is not in the vocabulary
        return self.merged_ids(part.symbol for part in self.spell(word))

    def encode_known(self, word: str) -> list[int]:
        """Cut a long word wherever no merge could join the two sides. Its parts recur more often.

        GPT-2 can hardly ever join two Han characters, so in Chinese it works on each only once.
        """
        if len(word) <= SHORT_WORD:
            return self.merged_ids(word)
        can_follow, parts = self.can_follow, self.parts
        ids: list[int] = []
        part, joinable = "", {word[0]}
        for character in WHOLE_CHARACTER.findall(word):
            if character[0] in joinable:
                part += character
            else:
                ids += parts[part]
                part = character
            joinable = can_follow[character[-1]]
        return ids + parts[part]

    def merged_ids(self, symbols: Iterable[str]) -> list[int]:
        return list(map(self.vocab.__getitem__, merge_all(list(symbols), self.rank_of)))

    @cached_property
    def can_follow(self) -> dict[str, set[str]]:
        """For each character, those that some merge puts straight after it."""
        followers: dict[str, set[str]] = {token: set() for token in self.vocab if len(token) == 1}
        for left, right in self.merges:
            followers.get(left[-1], set()).add(right[0])
        return followers

    @cached_property
    def parts(self) -> Cache:
        return Cache(self.merged_ids)

    def merges_for(self, symbols: list[str]) -> list[AppliedMerge]:
        applied = []
        absorbed: list[int] = []  # the heap never closes its gaps, but a position counts none
        for rank, left, right in merge_by_heap(list(symbols), self.ranks.get):
            applied.append(
                AppliedMerge(rank, left - bisect_left(absorbed, left), *self.merges[rank])
            )
            insort(absorbed, right)
        return applied

    def merge_table(self) -> MergeTable:
        lefts, rights, merged_ids = np.asarray(self.merge_ids, np.int64).reshape(-1, 3).T.copy()
        return MergeTable(lefts, rights, np.arange(len(lefts), dtype=np.int64), merged_ids)

    @cached_property
    def batch(self) -> BpeBatch:
        one_for_one = not self.byte_fallback and not self.fuse_unknown
        unknown = self.vocab.get(self.unk_token or "", MISSING) if one_for_one else MISSING
        return BpeBatch(self.vocab, self.merge_table(), self.end_of_word, unknown, self.merged_ids)
