"""BPE encoding of very long words: go through the merges in order, as training did.

On one letter repeated 200,000 times, that is over ten times as fast as models/bpe_heap.py.
The index of pair_index.py knows where each pair is, so one merge is made everywhere at once:

    a b a b c   →   ab ab c   →   ab abc        which is given back as   ab - abc - -
"""

from heapq import heappop, heappush

import numpy as np

from minibpe.fast.pair_index import GAP, PairIndex
from minibpe.fast.pair_table import PairTable
from minibpe.fast.rows import MISSING, Ints, Rows


def replay_merges(words: Rows, ranks: PairTable, merged_ids: Ints) -> Ints:
    """The symbols after merging, with MISSING in place of each that was absorbed.

    Each merge is made everywhere at once, which is right only if no merge needs a later one.
    """
    index = PairIndex(words.values, words.lengths, np.ones_like(words.lengths))
    # The index wants each new symbol to be greater than all before it, so it has its own numbers.
    symbols = int(words.values.max()) + 1
    id_of = np.arange(symbols + len(merged_ids), dtype=np.int64)
    heap: list[tuple[int, int]] = []
    ranked = 1
    while True:
        lefts, rights = index.symbols_of_all(np.arange(ranked, index.pairs, dtype=np.int64))
        new_ranks = ranks.get(id_of[lefts], id_of[rights])
        for offset in np.flatnonzero(new_ranks < len(merged_ids)).tolist():
            heappush(heap, (new_ranks.item(offset), ranked + offset))
        ranked = index.pairs
        while heap and not index.counts[heap[0][1]]:
            heappop(heap)
        if not heap:
            break
        rank, pair = heappop(heap)
        id_of[symbols] = merged_ids[rank]
        index.merge([pair], symbols)
        symbols += 1

    in_words = index.symbols[index.symbols != GAP]
    return np.where(in_words >= 0, id_of[np.maximum(in_words, 0)], MISSING)
