"""Unigram encoding of many words at once, by the same Viterbi that training uses.

With the pieces a (ID 5) and ab (ID 6), each token's ID goes to its first character:

    words   a b a   a x        ids   6 - 5   5 unknown
"""

import math
from collections.abc import Iterator

import numpy as np

from minibpe.fast.array_trie import ArrayTrie
from minibpe.fast.flat import code_points
from minibpe.fast.lattice_batch import build_batch
from minibpe.fast.pair_table import NeighbourFilter
from minibpe.fast.rows import BLOCK_SIZE, MISSING, Ints, Rows, blocks
from minibpe.models.lattice import Scores
from minibpe.models.unigram import Unigram

LONGEST_WORD = 512  # in a batch each position costs a round, so longer words are encoded alone


class UnigramBatch:
    SIZE = BLOCK_SIZE  # characters at a time

    def __init__(self, model: Unigram, scores: Scores) -> None:
        """`scores` are those of the model's pieces that the words can hold."""
        vocab = model.vocab
        self.unknown_id = vocab.get(model.unk_token or "", max(vocab.values()) + 1)
        # In any other case, a word with unknown text in it is left to be encoded alone.
        self.keeps_unknown = model.unk_token in vocab and not (
            model.byte_fallback or model.unk_token in model.pieces
        )

        pieces = code_points(list(scores))
        starts, self.trie = pieces.starts, ArrayTrie(pieces)
        self.longest = int(pieces.lengths.max(initial=0))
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
        is_long = words.lengths > LONGEST_WORD
        if (chosen := has_choice & ~is_long).any():
            inside = np.repeat(chosen, words.lengths)
            ids[inside] = self.best_splits(Rows(words.values[inside], words.lengths[chosen]))
        alone = has_choice & is_long
        for start, length in zip(words.starts[alone], words.lengths[alone], strict=True):
            ids[start : start + length] = self.best_long_split(words.values[start : start + length])
        has_unknown = np.logical_or.reduceat(ids == self.unknown_id, words.starts)
        skipped = has_unknown & (not self.keeps_unknown)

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

    def best_long_split(self, codes: Ints) -> Ints:
        """The same for one long word. On bare numbers, over ten times as fast as lattice.py."""
        best = [0.0] + [-math.inf] * len(codes)
        came_from, came_by = [0] * len(best), [0] * len(best)  # each point's best start and piece
        for block in blocks(len(codes)):
            for start, end, piece, score in self.edges_from(block, codes):
                if best[start] + score > best[end]:  # of equals, the longest came first
                    best[end], came_from[end], came_by[end] = best[start] + score, start, piece
        starts, pieces, end = [], [], len(codes)
        while end > 0:
            starts.append(came_from[end])
            pieces.append(came_by[end])
            end = came_from[end]
        ids = np.full(len(codes), MISSING, np.int64)
        ids[starts] = self.ids[pieces]
        return ids

    def edges_from(self, block: slice, codes: Ints) -> Iterator[tuple[int, int, int, float]]:
        """The start, end, piece and score of each edge that starts in the block, left to right."""
        within = codes[block.start : block.stop + self.longest]
        edges = self.trie.find_all(within, ends_word=np.arange(len(within)) == len(within) - 1)
        starts, ends = edges.firsts + block.start, edges.lasts + block.start + 1
        order = np.argsort(starts, kind="stable")[: np.count_nonzero(starts < block.stop)]
        columns = starts, ends, edges.pieces, self.scores[edges.pieces]
        return zip(*(column[order].tolist() for column in columns), strict=True)
