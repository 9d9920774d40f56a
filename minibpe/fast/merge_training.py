"""What BPE and WordPiece training share. They differ only in which pair they pick next."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minibpe.fast.pair_index import PairIndex
from minibpe.fast.rows import Ints, Rows
from minibpe.steps import Symbol
from minibpe.trace import Merge

TIE_BREAKS = ("first", "lowest_ids", "greatest")


class MergeTrainer(ABC):
    """Call `step` until it gives nothing. `as_symbol` says what a token's spelling stands for."""

    def __init__(
        self,
        words: Rows,  # each spelled in indexes of the alphabet
        counts: Ints,
        alphabet: list[str],
        *,
        min_frequency: int,
        tie_break: str,
        prefix: str,  # on each token but a word's first
        as_symbol: Callable[[str], Symbol],
        allowed: Callable[[str, str, str], bool],
    ) -> None:
        self.tokens = list(alphabet)  # as the model spells them
        self.symbols = list(map(as_symbol, alphabet))  # as a trace does
        self.min_frequency, self.tie_break = min_frequency, tie_break
        self.prefix, self.allowed = prefix, allowed
        self.refused: set[tuple[str, str]] = set()
        self.index = PairIndex(words.values, words.lengths, counts)
        self.corpus_tokens = int(words.lengths @ counts)
        self.start()

    @abstractmethod
    def start(self) -> None:
        """Set up whatever `next_pairs` needs."""

    @abstractmethod
    def next_pairs(self, at_most: int) -> list[int]:
        """The next pair to merge, and perhaps some that are sure to follow it."""

    @abstractmethod
    def after_merging(self, pairs: list[int], saved: list[int], first_new_pair: int) -> None:
        """Bring up to date whatever `next_pairs` needs."""

    @abstractmethod
    def scores(self, pairs: Ints) -> NDArray[Any]: ...

    @abstractmethod
    def best_pairs(self, top: int) -> list[int]:
        """The pairs with the best claim to the next merge, the best first."""

    def step(self, at_most: int) -> list[Merge]:
        """Make the next merges. None are left once no pair occurs `min_frequency` times."""
        pairs = self.next_pairs(at_most)
        if not pairs:
            return []
        first_new_pair = self.index.pairs
        described = self.describe(pairs)
        saved = self.index.merge(pairs, first_new_symbol=len(self.tokens))
        merges = []
        for pair, (left, right, token, count, score), tokens in zip(
            pairs, described, saved, strict=True
        ):
            self.tokens.append(self.spelling(pair)[2])
            self.symbols.append(token)
            self.corpus_tokens -= tokens
            merges.append(Merge(left, right, token, count, score, self.corpus_tokens))
        self.after_merging(pairs, saved, first_new_pair)
        return merges

    def spelling(self, pair: int) -> tuple[str, str, str]:
        """The left token, the right one, and the two joined."""
        left, right = self.index.symbols_of(pair)
        a, b = self.tokens[left], self.tokens[right]
        return a, b, a + b[len(self.prefix) :]

    def refuses(self, pair: int) -> bool:
        """Strike a pair off for good if it may not be merged."""
        left, right, token = self.spelling(pair)
        if self.allowed(left, right, token):
            return False
        self.index.counts[pair] = 0
        self.refused.add((left, right))
        return True

    def describe(self, pairs: list[int]) -> list[tuple[Symbol, Symbol, Symbol, int, float]]:
        """Each pair's halves, its token, its count and its score: the makings of a Merge."""
        numbers = np.array(pairs, np.int64)
        counts, scores = self.index.counts[numbers].tolist(), self.scores(numbers).tolist()
        lefts, rights = (
            [self.symbols[half] for half in side.tolist()]
            for side in self.index.symbols_of_all(numbers)
        )
        skipped = len(self.prefix)
        tokens = [left + right[skipped:] for left, right in zip(lefts, rights, strict=True)]
        return list(zip(lefts, rights, tokens, counts, scores, strict=True))

    def tie_key(self, pair: int) -> Any:
        """Of pairs that tie, the one with the smallest key wins."""
        if self.tie_break == "first":
            return self.index.first_position(pair)
        if self.tie_break == "lowest_ids":
            return self.index.keys.item(pair)  # the left ID, then the right
        return [descending(self.symbols[half]) for half in self.index.symbols_of(pair)]

    def frequent_pairs(self, at_least: int) -> Ints:
        return np.flatnonzero(self.index.counts[: self.index.pairs] >= at_least)

    def leaders(self, pairs: Ints, top: int) -> list[int]:
        """The best few of these pairs, the best first."""
        scores = self.scores(pairs)
        if len(pairs) > top:
            in_reach = scores >= (scores.max() if top == 1 else np.partition(scores, -top)[-top])
            pairs, scores = pairs[in_reach], scores[in_reach]
        score_of = dict(zip(pairs.tolist(), scores.tolist(), strict=True))
        return sorted(score_of, key=lambda pair: (-score_of[pair], self.tie_key(pair)))[:top]


def descending(symbol: Symbol) -> list[int]:
    """A key that sorts symbols from the greatest to the smallest: b, ab, a."""
    return [-byte for byte in (symbol.encode() if isinstance(symbol, str) else symbol)] + [1]
