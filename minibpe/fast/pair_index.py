"""Why the fast trainer is fast: it remembers where each pair is, and never counts twice.

The distinct words lie end to end in one array, with a GAP around each. A merge visits only the
places where its pair occurs, and corrects the counts of the pairs just left and right of them. The
words "old", twice, and "hold", once, start out as

    position   0  1  2  3  4  5  6  7  8  9         pair   count   places
    symbols    -  o  l  d  -  h  o  l  d  -         o+l      3      1 6
    weight        2  2  2     1  1  1  1            l+d      3      2 7
                                                    h+o      1      5

Nothing ever shifts along. A merged symbol covers the positions of both its halves, and the second
and the last of those hold minus its width, which says how far to jump. After o+l and ol+d:

    symbols    - old -3 -3 -  h old -3 -3 -
"""

import numpy as np

from minibpe.fast.rows import Ints, batches

GAP = -1
NO_PAIR = 0
SYMBOL_BITS = 22  # a pair's key is its two symbols side by side in one number
SORTED_AT_ONCE = 2**20  # a sort needs several times the memory of what it sorts


class PairIndex:
    def __init__(self, symbols: Ints, lengths: Ints, word_counts: Ints) -> None:
        some_symbols = batches(np.bincount(symbols), max(SORTED_AT_ONCE, len(symbols) // 32))

        # By position. These take most of training's memory, so their numbers are narrow.
        self.symbols = np.insert(symbols.astype(np.int32), np.append(0, lengths.cumsum()), GAP)
        size = len(self.symbols)
        weights = np.append(0, word_counts).astype(np.min_scalar_type(word_counts.max()))
        self.weight = np.repeat(weights, np.append(1, lengths + 1))  # how often its word occurs
        self.pair_at = np.full(size, NO_PAIR, np.int32)  # the pair that starts here
        self.last_merged: Ints = np.empty(0, np.int64)

        # By pair. A merge removes one symbol and makes two pairs at most, which bounds the room.
        room = 3 * size + 1
        self.pairs = NO_PAIR + 1  # how many there have been
        self.counts, self.keys = np.zeros(room, np.int64), np.zeros(room, np.int64)
        self.offsets = np.zeros(room + 1, np.int64)  # where its stretch of `places` starts
        self.places = np.zeros(room, np.int32)

        for some in some_symbols:
            at = np.flatnonzero((self.symbols >= some.start) & (self.symbols < some.stop))
            self._add_pairs(at)

    def after(self, at: Ints) -> Ints:
        return at - np.minimum(self.symbols.take(at + 1), -1)

    def before(self, at: Ints) -> Ints:
        return at + np.minimum(self.symbols.take(at - 1), -1)

    def symbols_of(self, pair: int) -> tuple[int, int]:
        return divmod(self.keys.item(pair), 1 << SYMBOL_BITS)

    def symbols_of_all(self, pairs: Ints) -> tuple[Ints, Ints]:
        keys = self.keys[pairs]
        return keys >> SYMBOL_BITS, keys & (2**SYMBOL_BITS - 1)

    def positions(self, pair: int) -> Ints:
        """Where the pair still is, in order."""
        places = self._places_of(pair)
        return places.compress(self.pair_at.take(places) == pair)

    def first_position(self, pair: int) -> int:
        earliest: int = self.places.item(self.offsets.item(pair))
        return earliest if self.pair_at.item(earliest) == pair else self.positions(pair).item(0)

    def merge(self, pairs: list[int], first_new_symbol: int) -> list[int]:
        """Merge pairs that cannot touch each other. Gives how many tokens each one saved."""
        at, which = self._mergeable(pairs)
        absorbed = self.after(at)
        end = self.after(absorbed)
        self.symbols[at] = first_new_symbol + which
        self.symbols[at + 1] = self.symbols[absorbed] = self.symbols[end - 1] = at - end
        self.last_merged = at

        preceding = self.before(at)
        changed = np.concatenate([preceding[self.symbols[preceding] < first_new_symbol], at])
        self._remove_pairs(np.concatenate([changed, absorbed]))
        self._add_pairs(changed)
        return list(np.bincount(which, self.weight[at]).astype(np.int64).tolist())

    def _places_of(self, pair: int) -> Ints:
        """Where the pair has ever been."""
        return self.places[self.offsets.item(pair) : self.offsets.item(pair + 1)]

    def _mergeable(self, pairs: list[int]) -> tuple[Ints, Ints]:
        """The positions at which to merge, and which of the pairs is at each."""
        places = list(map(self._places_of, pairs))
        at = np.concatenate(places, dtype=np.int64)
        which = np.arange(len(pairs), dtype=np.int64).repeat(list(map(len, places)))
        still_there = self.pair_at.take(at) == np.array(pairs, np.int32).take(which)
        at, which = at.compress(still_there), which.compress(still_there)

        overlaps_previous = self.after(at[:-1]) == at[1:]
        if not overlaps_previous.any():
            return at, which
        # aaaa holds aa three times, but only the first and third can be merged.
        order = np.arange(len(at), dtype=np.int64)
        run_start = np.maximum.accumulate(np.where(np.append(False, overlaps_previous), 0, order))
        every_other = (order - run_start) % 2 == 0
        return at.compress(every_other), which.compress(every_other)

    def _remove_pairs(self, at: Ints) -> None:
        np.subtract.at(self.counts, self.pair_at[at], self.weight[at].astype(np.int64))
        self.pair_at[at] = NO_PAIR
        self.counts[NO_PAIR] = 0  # some of the positions ended a word, and began no pair

    def _add_pairs(self, at: Ints) -> None:
        """Number and count the pairs that start at these positions. One sort groups them."""
        keys = (self.symbols[at].astype(np.int64) << SYMBOL_BITS) | self.symbols[self.after(at)]
        keys, at = sort_together(keys, at)
        inside_words = keys.searchsorted(0)  # a key is negative beside a GAP
        keys, at = keys[inside_words:], at[inside_words:]
        if not len(at):
            return
        is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
        firsts = is_first.nonzero()[0]

        start, stop = self.pairs, self.pairs + len(firsts)
        used = self.offsets.item(start)
        self.pair_at[at] = is_first.cumsum() + (start - 1)
        self.counts[start:stop] = np.add.reduceat(self.weight[at].astype(np.int64), firsts)
        self.keys[start:stop] = keys[firsts]
        self.places[used : used + len(at)] = at
        self.offsets[start:stop], self.offsets[stop] = used + firsts, used + len(at)
        self.pairs = stop


def sort_together(keys: Ints, positions: Ints) -> tuple[Ints, Ints]:
    """By key, then by position. Sorting is several times faster if the two fit in one number."""
    bits = int(positions.max()).bit_length()
    if int(max(keys.max(), -keys.min())).bit_length() + bits > 62:
        order = np.lexsort((positions, keys))
        return keys[order], positions[order]
    both = (keys << bits) | positions
    both.sort()
    return both >> bits, both & (2**bits - 1)
