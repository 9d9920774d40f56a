"""Fast BPE training: the most frequent pair wins, and a heap finds it.

An entry holds the count that its pair had when the entry was made. Counts only ever fall, so an
entry may say more than the truth, but never less. If the entry on top is still true, it has won:

    heap   l+d 9   o+l 8   h+o 3       l+d has since fallen to 2. It goes back in as 2, and o+l wins

Pairs rarer than `floor` stay out of the heap until it runs empty: most never get near the top.
"""

from heapq import heappop, heappush
from typing import Any

from minibpe.fast.merge_training import MergeTrainer
from minibpe.fast.rows import Ints


class BpeTrainer(MergeTrainer):
    def start(self) -> None:
        self.heap: list[tuple[int, Any, int]] = []
        self.floor = 0

    def scores(self, pairs: Ints) -> Ints:
        return self.index.counts[pairs]

    def entry(self, pair: int) -> tuple[int, Any, int]:
        return -self.index.counts.item(pair), self.tie_key(pair), pair

    def best_pair(self) -> int | None:
        """Put stale entries right until the one on top is true. It stays in the heap."""
        while self.heap:
            negative_count, _, pair = self.heap[0]
            count = self.index.counts.item(pair)
            if count == -negative_count and not self.refuses(pair):
                return pair
            heappop(self.heap)
            if self.index.counts.item(pair) >= self.floor:
                heappush(self.heap, self.entry(pair))
        return None

    def next_pairs(self, at_most: int) -> list[int]:
        """The leading pairs, up to the first that could share a symbol with an earlier one.

        Merging a+b turns some of the pairs x+a into x+ab, and some of b+y into ab+y. It changes no
        others, and a new pair is never more frequent than the one that it came from. So until a
        pair like x+a or b+y is on top of the heap, the next merges are known already.
        """
        while self.best_pair() is None:
            if not self.refill():
                return []
        pairs: list[int] = []
        lefts, rights = set(), set()
        while len(pairs) < at_most and (pair := self.best_pair()) is not None:
            left, right = self.index.symbols_of(pair)
            # A new pair could still win a tie by its spelling, or come from a refused pair.
            new_pairs_may_win = self.tie_break == "greatest" or self.refused
            if left in rights or right in lefts or (pairs and new_pairs_may_win):
                break
            pairs.append(heappop(self.heap)[2])
            lefts.add(left)
            rights.add(right)
            if left == right:  # merging a+a makes aa+a, which may be the next winner
                break
        return pairs

    def refill(self) -> bool:
        greatest = int(self.index.counts[: self.index.pairs].max())
        self.floor = max(greatest * 3 // 4, self.min_frequency)
        self.heap = sorted(map(self.entry, self.frequent_pairs(self.floor).tolist()))
        return bool(self.heap)

    def after_merging(self, pairs: list[int], saved: list[int], first_new_pair: int) -> None:
        new_counts = self.index.counts[first_new_pair : self.index.pairs]
        for offset in (new_counts >= self.floor).nonzero()[0].tolist():
            heappush(self.heap, self.entry(first_new_pair + offset))

    def best_pairs(self, top: int) -> list[int]:
        pairs = self.frequent_pairs(max(self.floor // 2, 1))
        return self.leaders(pairs if len(pairs) >= top else self.frequent_pairs(1), top)
