"""Rows of unequal length as one flat array, which is the shape that NumPy is fast on."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
MISSING = -1
CACHEFUL = 2**16  # arrays of about this many numbers stay in the processor's cache


class Rows(NamedTuple):
    """Rows laid end to end: the code points of words, or their IDs."""

    values: Ints
    lengths: Ints

    @property
    def starts(self) -> Ints:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def take(self, rows: Ints) -> Iterator[Ints]:
        """The values of these rows, end to end, a cacheful at a time.

        >>> list(Rows(np.array([7, 8, 9]), np.array([2, 1])).take(np.array([1, 0, 1])))
        [array([9, 7, 8, 9])]
        """
        starts = self.starts
        for some in batches(self.lengths.take(rows)):
            places = places_of(starts.take(rows[some]), self.lengths.take(rows[some]))
            for done in range(0, len(places), 2 * CACHEFUL):  # one row may be huge
                yield self.values.take(places[done : done + 2 * CACHEFUL])

    def without_missing(self, skipped: NDArray[np.bool_]) -> "Rows":
        """The same rows without their MISSING values. Skipped rows become empty."""
        kept = (self.values != MISSING) & ~np.repeat(skipped, self.lengths)
        return Rows(self.values.compress(kept), np.add.reduceat(kept, self.starts, dtype=np.int64))


def places_of(starts: Ints, lengths: Ints) -> Ints:
    """Many ranges, end to end.

    >>> places_of(np.array([7, 0]), np.array([2, 3]))
    array([7, 8, 0, 1, 2])
    """
    places = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    places += np.arange(len(places))
    return places


def batches(lengths: Ints, size: int = CACHEFUL) -> list[slice]:
    """Runs of rows that hold about `size` values each.

    >>> batches(np.array([2, 2, 9, 1]), size=4)
    [slice(0, 2, None), slice(2, 3, None), slice(3, 4, None)]
    """
    ends = lengths.cumsum()
    cuts = ends.searchsorted(np.arange(size, lengths.sum(), size)) + 1
    return [slice(*edges) for edges in pairwise(sorted({0, *cuts.tolist(), len(lengths)}))]
