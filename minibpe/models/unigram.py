"""The Unigram model: a word's tokens are its most probable split into known pieces.

lattice.py holds the algorithms. This file adds IDs and unknown text.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from minibpe.models.base import BYTE_TOKENS, Model
from minibpe.models.lattice import (
    Lattice,
    Scores,
    best_so_far,
    build_lattice,
    longest_pieces,
    unknown_score,
    walk_back,
)
from minibpe.trace import Piece


@dataclass
class Unigram(Model):
    """Pieces with log probabilities. `reserved` tokens have IDs, but no text ever matches them.

    >>> model = Unigram({"?": 0, "a": 1, "b": 2, "ab": 3}, {"a": -1, "b": -2, "ab": -2.5}, "?")
    >>> model.encode_word("aba"), model.encode_word("axyb")
    ([3, 1], [1, 0, 2])
    """

    name = "Unigram"
    vocab: dict[str, int] = field(repr=False)
    scores: Scores = field(repr=False)
    unk_token: str | None = None
    byte_fallback: bool = False
    reserved: frozenset[str] = field(default=frozenset(), repr=False)

    @cached_property
    def pieces(self) -> Scores:
        """The scores of the tokens that text can match."""
        pieces = dict(self.scores)
        for hidden in ["", *self.reserved, *(BYTE_TOKENS if self.byte_fallback else ())]:
            pieces.pop(hidden, None)
        return pieces

    @cached_property
    def longest(self) -> dict[str, int]:
        return longest_pieces(self.pieces)

    @cached_property
    def unknown_score(self) -> float:
        return unknown_score(self.scores)

    def lattice(self, word: str) -> Lattice:
        return build_lattice(word, self.pieces, self.longest, self.unknown_score)

    def best_split(self, word: str) -> list[str]:
        return [edge.piece for edge in walk_back(best_so_far(self.lattice(word)))]

    def segment(self, word: str) -> list[Piece]:
        found, start = [], 0
        for text in self.fuse_unknowns(self.best_split(word)):
            end = start + len(text)
            if text not in self.pieces and self.fallback(text):
                for at in range(start, end):  # each byte token covers its own character
                    for token in self.fallback(word[at]):
                        found.append(Piece(self.vocab[token], at, at + 1))
            else:
                token = text if text in self.pieces else self.unknown(text)
                found.append(Piece(self.vocab[token], start, end))
            start = end
        return found

    def fuse_unknowns(self, split: list[str]) -> list[str]:
        """A run of unknown characters is one unknown token, however long it is."""
        pieces, unknown = self.pieces, self.unk_token
        fused: list[str] = []
        for is_known, run in groupby(split, lambda text: text in pieces and text != unknown):
            if is_known:
                fused += run
            else:
                fused.append("".join(run))
        return fused
