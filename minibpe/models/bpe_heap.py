"""The loop of bpe.py for a long word, on which that one would take quadratic time.

A heap holds the ranks. No gap is ever closed: each symbol knows where its neighbours are.
"""

from bisect import bisect_left, insort
from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import pairwise

RankOf = Callable[[tuple[str, str], int], int]  # as a dict's get: (pair, default) → rank
Log = list[tuple[int, str, str]]  # for each merge: its position then, and the two symbols
NO_MERGE = 2**30 - 1  # a rank worse than any real one


def apply_merges_by_heap(symbols: list[str], rank_of: RankOf, log: Log | None) -> list[str]:
    end = len(symbols)
    after, before = list(range(1, end + 1)), list(range(-1, end))
    ranks = [rank_of(pair, NO_MERGE) for pair in pairwise(symbols)] + [NO_MERGE]
    heap = [(rank, left) for left, rank in enumerate(ranks) if rank != NO_MERGE]
    heapify(heap)
    gaps: list[int] = []
    while heap:
        rank, left = heappop(heap)
        if ranks[left] != rank:
            continue  # an earlier merge took one of the two symbols
        right = after[left]
        if log is not None:
            log.append((left - bisect_left(gaps, left), symbols[left], symbols[right]))
            insort(gaps, right)
        symbols[left], symbols[right] = symbols[left] + symbols[right], ""
        after[left], before[after[right]] = after[right], left
        ranks[left] = ranks[right] = NO_MERGE
        for first, second in ((before[left], left), (left, after[left])):
            if first >= 0 and second < end:
                ranks[first] = rank_of((symbols[first], symbols[second]), NO_MERGE)
                if ranks[first] != NO_MERGE:
                    heappush(heap, (ranks[first], first))
    return [symbol for symbol in symbols if symbol]
