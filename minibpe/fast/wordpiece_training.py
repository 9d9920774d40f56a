"""WordPiece by its score: the pair with the greatest count(ab) / (count(a) · count(b)) wins.

Google never published its trainer; this is the score that is usually taught. Scores rise as well
as fall, so no heap will do, and all of them are worked out afresh for each merge.

    pair       count   left   right   score
    q+##u        4       4      10    4 / (4 · 10) = 0.1        wins, though it is rarer
    t+##h       30      50      40    30 / (50 · 40) = 0.015
"""

import numpy as np
from numpy.typing import NDArray

from minibpe.fast.merge_training import MergeTrainer
from minibpe.fast.pair_index import GAP
from minibpe.fast.rows import Ints


class ScoreTrainer(MergeTrainer):
    def start(self) -> None:
        in_words = self.index.symbols != GAP
        room = len(self.tokens) + len(self.index.symbols)
        self.symbol_counts = np.bincount(
            self.index.symbols[in_words], self.index.weight[in_words], minlength=room
        )
        self.candidates = self.frequent_pairs(self.min_frequency)

    def scores(self, pairs: Ints) -> NDArray[np.float64]:
        left, right = (self.symbol_counts[side] for side in self.index.symbols_of_all(pairs))
        return np.asarray(self.index.counts[pairs] / (left * right))

    def best_pairs(self, top: int) -> list[int]:
        self.candidates = self.candidates[self.index.counts[self.candidates] >= self.min_frequency]
        return self.leaders(self.candidates, top)

    def next_pairs(self, at_most: int) -> list[int]:
        best = self.best_pairs(top=1)
        while best and self.refuses(best[0]):
            best = self.best_pairs(top=1)
        return best

    def after_merging(self, pairs: list[int], saved: list[int], first_new_pair: int) -> None:
        (pair,), (times,) = pairs, saved
        for symbol in self.index.symbols_of(pair):
            self.symbol_counts[symbol] -= times
        self.symbol_counts[len(self.tokens) - 1] = times
        new_pairs = np.arange(first_new_pair, self.index.pairs, dtype=np.int64)
        self.candidates = np.append(self.candidates, new_pairs)
