"""The algorithms of lattice.py, for thousands of words at once.

The words lie end to end, so their lattices make one list of edges. Step 1 takes every edge that
ends one character into its word, step 2 every edge that ends two in, and so on. So Python loops
over the length of the longest word, and NumPy does the rest.

A piece is its index in a list here. With the pieces a, b and ab, the words "ab" and "b" give

    points   0 a 1 b 2   3 b 4         start   0  3 | 1  0
    first    0 3                       end     1  4 | 2  2        step 1 | step 2
    last     2 4                       piece   0  1 | 1  2
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from minibpe.fast.array_trie import ArrayTrie
from minibpe.fast.flat import code_points
from minibpe.fast.rows import BLOCK_SIZE, Ints, Rows

Floats = NDArray[np.float64]
Mask = NDArray[np.bool]

LONGEST_WORD = 256  # each character costs a step, and 2 ** length must fit in a float
BATCH_CHARACTERS = BLOCK_SIZE


@dataclass(frozen=True)
class Batch:
    """The lattices of some words. Points are numbered straight through, word after word."""

    first: Ints  # for each word, the point before its first character
    last: Ints  # and the point after its last
    weight: Floats  # and how often it occurs
    start: Ints  # for each edge, the point that it leaves
    end: Ints  # and the point that it reaches
    piece: Ints
    step_bounds: Ints  # the edges are sorted by step

    @cached_property
    def steps(self) -> list[slice]:
        return [slice(*bounds) for bounds in pairwise(self.step_bounds.tolist())]

    def word_at(self, points: Ints) -> Ints:
        words = np.arange(len(self.first), dtype=np.int64)
        return np.repeat(words, self.last - self.first + 1).take(points)

    def keep_edges(self, keep: Mask) -> "Batch":
        kept = np.flatnonzero(keep)
        start, end, piece = self.start[kept], self.end[kept], self.piece[kept]
        bounds = np.searchsorted(kept, self.step_bounds)
        return replace(self, start=start, end=end, piece=piece, step_bounds=bounds)

    def best_so_far(self, scores: Floats) -> tuple[Floats, Floats]:
        """The best score at each point, and how far short of it each edge that ends there falls."""
        best = np.full(self.last[-1] + 1, -np.inf)
        best[self.first] = 0.0
        ways = scores.take(self.piece)
        for step in self.steps:
            ways[step] += best.take(self.start[step])
            np.maximum.at(best, self.end[step], ways[step])
        return best, ways - best.take(self.end)

    def best_edges(self, scores: Floats) -> Ints:
        """The edges of every word's best split."""
        best, shortfall = self.best_so_far(scores)
        winners = np.flatnonzero(shortfall == 0)
        came_by = np.full(len(best), -1, np.int64)
        np.maximum.at(came_by, self.end[winners], winners)  # of equals, the longest is listed last
        paths = []
        edges = came_by[self.last]
        while len(edges := edges[edges >= 0]):
            paths.append(edges)
            edges = came_by[self.start[edges]]
        return np.concatenate(paths)

    def best_paths(self, scores: Floats) -> tuple[Ints, Ints]:
        """Every token of every word's best split: which word it is in, and which piece it is."""
        path = self.best_edges(scores)
        return self.word_at(self.end[path]), self.piece[path]

    def expected_counts(self, scores: Floats) -> tuple[Floats, float]:
        """Each piece's expected count, and the log likelihood of the words.

        Adding probabilities as logs is slow, and as they are they would round to zero. So each
        path is measured against the best one, which puts a word's total between 1 and 2 ** length.

        >>> [batch] = build_batches({"ab": 4}, ["a", "b", "ab"])
        >>> batch.expected_counts(np.log([0.5, 0.2, 0.3]))[0]
        array([1., 1., 3.])
        """
        best, shortfall = self.best_so_far(scores)
        odds = np.exp(shortfall)
        before, after = np.zeros((2, len(best)))
        before[self.first] = 1.0
        for step in self.steps:
            np.add.at(before, self.end[step], before.take(self.start[step]) * odds[step])
        after[self.last] = self.weight / before[self.last]
        for step in reversed(self.steps):
            odds[step] *= after.take(self.end[step])
            np.add.at(after, self.start[step], odds[step])
        counts = np.bincount(self.piece, before.take(self.start) * odds, len(scores))
        log_likelihoods = best[self.last] + np.log(before[self.last])
        return counts.astype(float, copy=False), float((log_likelihoods * self.weight).sum())


def build_batch(words: Rows, weight: Floats, trie: ArrayTrie) -> Batch:
    """A character that is no piece gets an edge all the same, whose piece is MISSING."""
    numbers = np.arange(len(words.lengths), dtype=np.int64)
    word_of = np.repeat(numbers, words.lengths)
    edges = trie.find_all(words.values, ends_word=np.diff(word_of, append=-1) != 0)
    # A word has one point more than it has characters, so word n's points are n further on.
    first = words.starts + numbers
    word = word_of.take(edges.firsts)
    start, end = edges.firsts + word, edges.lasts + word + 1
    step = end - first.take(word)
    order = np.argsort(step.astype(np.int16), kind="stable")
    start, end, piece = start.take(order), end.take(order), edges.pieces.take(order)
    bounds = np.bincount(step).cumsum()
    return Batch(first, first + words.lengths, weight, start, end, piece, bounds)


def build_batches(word_counts: dict[str, int], pieces: list[str]) -> list[Batch]:
    """The lattices of these words, in their order. Each has 1 to LONGEST_WORD characters."""
    trie, batches = ArrayTrie(code_points(pieces)), []
    for words in in_groups(list(word_counts)):
        weight = np.array([word_counts[word] for word in words], np.float64)
        batch = build_batch(code_points(words), weight, trie)
        # Training keeps the edges of the whole corpus, so they get half the bytes.
        start, end, piece = (a.astype(np.int32) for a in (batch.start, batch.end, batch.piece))
        batches.append(replace(batch, start=start, end=end, piece=piece))
    return batches


def in_groups(words: list[str]) -> Iterator[list[str]]:
    start = characters = 0
    for end, word in enumerate(words, 1):
        characters += len(word)
        if characters >= BATCH_CHARACTERS or end == len(words):
            yield words[start:end]
            start, characters = end, 0
