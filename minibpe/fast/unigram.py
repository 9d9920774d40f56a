"""The fast twin of models/unigram.py: the same tokens, for one word or for many at once.

For one word, a trie finds the pieces that start at each position, and no lattice is built.
The pieces a, ab and b, each with its score under the key "", make the trie

    {"a": {"": -1.0, "b": {"": -2.5}}, "b": {"": -2.0}}
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from minibpe.fast.array_trie import ArrayTrie
from minibpe.fast.flat import code_points
from minibpe.fast.lattice_batch import build_batch
from minibpe.fast.pair_table import NeighbourFilter
from minibpe.fast.rows import MISSING, Ints, Rows
from minibpe.models.unigram import Unigram

LONGEST_WORD = 512  # in a batch each position costs a round, so longer words are encoded alone


class FastUnigram(Unigram):
    def encode_word(self, word: str) -> list[int]:
        split, pieces = self.best_split(word), self.pieces
        if all(map(pieces.__contains__, split)) and self.unk_token not in split:
            return list(map(self.vocab.__getitem__, split))
        tokens = []
        for text in self.fuse_unknowns(split):
            if text in pieces:
                tokens.append(text)
            else:
                tokens += self.fallback(text) or [self.unknown(text)]
        return list(map(self.vocab.__getitem__, tokens))

    def best_split(self, word: str) -> list[str]:
        trie, alphabet, unknown, size = self.trie, self.alphabet, self.unknown_score, len(word)
        best = [0.0] + [-math.inf] * size
        came_from = list(range(-1, size))
        for start, character in enumerate(word):
            here, end = best[start], start + 1
            if character not in alphabet:  # no choice to make, and a run of these is one token
                best[end] = here + unknown
                if start and word[start - 1] not in alphabet:
                    came_from[end] = came_from[start]
                continue
            branch = trie.get(character, {})
            score = branch.get("", unknown)
            while True:
                if score is not None and here + score > best[end]:
                    best[end], came_from[end] = here + score, start
                if end == size or (branch := branch.get(word[end])) is None:
                    break
                score = branch.get("")
                end += 1
        split, end = [], size
        while end > 0:
            split.append(word[came_from[end] : end])
            end = came_from[end]
        return split[::-1]

    @cached_property
    def alphabet(self) -> set[str]:
        return set("".join(self.pieces))

    @cached_property
    def trie(self) -> dict[str, Any]:
        root: dict[str, Any] = {}
        for piece, score in self.pieces.items():
            branch = root
            for character in piece:
                branch = branch.setdefault(character, {})
            branch[""] = score
        return root

    @cached_property
    def batch(self) -> "UnigramBatch":
        return UnigramBatch(self)


class UnigramBatch:
    """Many words at once, by the same Viterbi that training uses."""

    def __init__(self, model: Unigram) -> None:
        vocab, scores = model.vocab, model.pieces
        self.unknown_id = vocab.get(model.unk_token or "", max(vocab.values()) + 1)
        # In any other case, a word with unknown text in it is left to be encoded alone.
        self.keeps_unknown = model.unk_token in vocab and not (
            model.byte_fallback or model.unk_token in scores
        )

        pieces = code_points(list(scores))
        starts, self.trie = pieces.starts, ArrayTrie(pieces)
        # By piece. The unknown token comes last, where MISSING, which is -1, finds it.
        self.scores = np.array([*scores.values(), model.unknown_score], np.float64)
        self.ids = np.array([*map(vocab.__getitem__, scores), self.unknown_id], np.int64)

        alone = np.flatnonzero(pieces.lengths == 1)
        self.id_by_code = np.full(pieces.values.max(initial=0) + 2, self.unknown_id, np.int64)
        self.id_by_code[pieces.values[starts[alone]]] = self.ids[alone]
        inner = np.delete(np.arange(len(pieces.values), dtype=np.int64), starts)
        self.joinable = NeighbourFilter(pieces.values[inner - 1], pieces.values[inner])

    def encode(self, words: Rows) -> Rows:
        """Each word's IDs. Nothing for a word that is left to be encoded alone."""
        ids = self.id_by_code.take(words.values, mode="clip")  # right for a word with no choice
        has_choice = np.logical_or.reduceat(self.joinable.joins_next(words), words.starts)
        skipped = has_choice & (words.lengths > LONGEST_WORD)
        if (chosen := has_choice & ~skipped).any():
            inside = np.repeat(chosen, words.lengths)
            ids[inside] = self.best_splits(Rows(words.values[inside], words.lengths[chosen]))
        if not self.keeps_unknown:
            skipped |= np.logical_or.reduceat(ids == self.unknown_id, words.starts)

        tokens = np.flatnonzero(ids != MISSING)
        unknown = ids[tokens] == self.unknown_id
        follows_unknown = np.append(False, unknown[:-1])
        follows_unknown[tokens.searchsorted(words.starts)] = False
        ids[tokens[unknown & follows_unknown]] = MISSING  # a run of unknowns is one token
        return Rows(ids, words.lengths).without_missing(skipped)

    def best_splits(self, words: Rows) -> Ints:
        """Each token's ID at its first character, and MISSING at its others."""
        batch = build_batch(words, np.ones(len(words.lengths)), self.trie)
        path = batch.best_edges(self.scores)
        ids = np.full(batch.last[-1] + 1, MISSING, np.int64)  # by point
        ids[batch.start[path]] = self.ids[batch.piece[path]]
        return np.delete(ids, batch.last)
