"""sentencepiece's BPE to the letter, for a .model whose pieces no merge table can stand for.

People append pieces by hand, mostly with the score 0. Of pairs that tie, sentencepiece merges the
leftmost. It also merges a character that is no piece itself, and falls back only on what is left.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from minibpe.models.bpe import BPE, apply_merges
from minibpe.models.bpe_heap import RankOf
from minibpe.trace import Piece


def order_of(score: float) -> tuple[float, float]:
    """Lower merges first. sentencepiece puts an appended 0.0 before its own first merge's -0.0."""
    return -score, -math.copysign(1, score)


def every_cut(ranked: list[str]) -> list[tuple[str, str]]:
    """Each way to make each piece from two pieces or characters.

    >>> every_cut(["ab", "bc", "abc"])
    [('a', 'b'), ('b', 'c'), ('a', 'bc'), ('ab', 'c')]
    """
    parts = {*ranked, *"".join(ranked)}
    cuts = ((piece[:at], piece[at:]) for piece in ranked for at in range(1, len(piece)))
    return [pair for pair in cuts if parts.issuperset(pair)]


@dataclass
class ScoredBPE(BPE):
    """Merges that make pieces of one score share a rank."""

    scores: dict[str, float] = field(default_factory=dict, repr=False)

    @cached_property
    def rank_of(self) -> RankOf:
        first_rank: dict[tuple[float, float], int] = {}  # by score
        shared_ranks = {}
        for (left, right), rank in self.ranks.items():
            order = order_of(self.scores[left + right])
            shared_ranks[left, right] = first_rank.setdefault(order, rank)
        return shared_ranks.get

    def with_tables(self, vocab: dict[str, int], merges: list[tuple[str, str]]) -> BPE:
        """New pieces score below the old ones."""
        lowest = min(self.scores.values())
        new = [token for token in vocab if token not in self.vocab]
        scores = {token: lowest - count for count, token in enumerate(new, start=1)}
        return replace(self, vocab=vocab, merges=merges, scores=self.scores | scores)

    def spell(self, word: str) -> list[str]:
        return list(word)

    def encode_word(self, word: str) -> list[int]:
        return [piece.id for piece in self.segment(word)]

    def segment(self, word: str) -> list[Piece]:
        if self.whole_words_first and word in self.vocab:
            return [Piece(self.vocab[word], 0, len(word))]
        pieces: list[Piece] = []
        end = 0
        for symbol in apply_merges(self.spell(word), self.rank_of):
            start, end = end, end + len(symbol)
            tokens = [symbol] if symbol in self.vocab else self.fallback(symbol)
            if not tokens:
                tokens = [self.unknown(symbol)]
                if pieces and pieces[-1].id == self.vocab[tokens[0]]:  # unknown characters fuse
                    start = pieces.pop().start
            pieces += [Piece(self.vocab[token], start, end) for token in tokens]
        return pieces
