"""A dict and a set of pairs in NumPy, for looking up merges and the branches of a trie.

The dict is a hash table. A pair's key is its two numbers side by side, and decides its slot:

    keys     -   (2, 5)   -   (1, 5)        a slot without a key holds the default
    values  -1     20    -1     10
"""

import numpy as np
from numpy.typing import NDArray

from minibpe.fast.rows import MISSING, Ints, Rows, blocks


def pair_keys(lefts: Ints, rights: Ints) -> Ints:
    return (lefts.astype(np.int64, copy=False) << 32) | rights


class PairTable:
    """A dict from pairs of numbers to numbers that answers a whole array of questions at once.

    >>> table = PairTable(np.array([1, 2]), np.array([5, 5]), np.array([10, 20]), default=-1)
    >>> table.get(np.array([2, 3]), np.array([5, 5]))
    array([20, -1], dtype=int32)
    """

    def __init__(self, lefts: Ints, rights: Ints, values: Ints, default: int) -> None:
        self.bits = (5 * len(values) + 1).bit_length()  # mostly empty, so collisions are few
        self.keys = np.full(2**self.bits, MISSING, np.int64)
        self.values = np.full(2**self.bits, default, np.int32)
        keys = pair_keys(lefts, rights)
        slots = self.home(keys)
        while len(keys):  # a key whose slot is taken tries the next one
            free = self.keys[slots] == MISSING
            self.keys[slots[free]] = keys[free]
            placed = self.keys[slots] == keys
            self.values[slots[placed]] = values[placed]
            keys, values, slots = keys[~placed], values[~placed], self.following(slots[~placed])

    def home(self, keys: Ints) -> Ints:
        """Multiplying by a large odd number scatters the keys. The top bits are the slot."""
        scattered = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        return (scattered >> np.uint64(64 - self.bits)).view(np.int64)

    def following(self, slots: Ints) -> Ints:
        return (slots + 1) & (len(self.keys) - 1)

    def get(self, lefts: Ints, rights: Ints) -> Ints:
        keys = pair_keys(lefts, rights)
        slots = self.home(keys)
        searching = np.flatnonzero(self.holds_another(slots, keys))
        while len(searching):
            slots[searching] = self.following(slots[searching])
            searching = searching[self.holds_another(slots[searching], keys[searching])]
        return self.values.take(slots)

    def holds_another(self, slots: Ints, keys: Ints) -> NDArray[np.bool_]:
        found = self.keys.take(slots)
        return np.asarray((found != keys) & (found != MISSING))


class NeighbourFilter:
    """Which two characters stand side by side in some token. A word can be cut between any others.

    Two pairs may share a slot, so it sometimes says yes wrongly, which only costs time.

    >>> words = Rows(np.array([1, 2, 1, 2]), lengths=np.array([3, 1]))
    >>> NeighbourFilter(np.array([1]), np.array([2])).joins_next(words)
    array([ True, False, False, False])
    """

    SLOTS = 2**18

    def __init__(self, lefts: Ints, rights: Ints) -> None:
        self.is_known = np.zeros(self.SLOTS, bool)
        for part in blocks(len(lefts)):
            self.is_known[self.slots(lefts[part], rights[part])] = True

    def slots(self, lefts: Ints, rights: Ints) -> Ints:
        return (lefts * 509 + rights) & (self.SLOTS - 1)

    def joins_next(self, words: Rows) -> NDArray[np.bool_]:
        lefts, rights, joins = words.values, words.values[1:], np.empty(len(words.values), bool)
        for part in blocks(len(rights)):
            joins[part] = self.is_known.take(self.slots(lefts[part], rights[part]))
        joins[words.starts - 1] = False
        return joins
