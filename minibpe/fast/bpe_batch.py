"""BPE encoding of many words at once, which on a book is several times faster than one by one.

Words are first cut wherever no merge could ever join the two sides. Parts of one length then stand
in one table, a part to a column. Each makes its best merge, which leaves it one symbol shorter, so
it moves on to the next table. With the merges o+l (rank 0) and a+t (rank 1), and - for no merge:

    ids   o  c  x     ranks   0  -  -     ids   ol  c        "xyz" had no merge, and is done
          l  a  y             -  1  -   →       d   at
          d  t  z
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minibpe.fast.array_trie import ArrayTrie
from minibpe.fast.bpe_long import replay_merges
from minibpe.fast.flat import code_points, symbol_ids
from minibpe.fast.pair_table import NeighbourFilter, PairTable
from minibpe.fast.rows import BLOCK_SIZE, MISSING, Ints, Rows, batches
from minibpe.models.bpe import BPE, apply_merges
from minibpe.models.ranked_bpe import RankedBPE

ROW_BITS = 8
LONGEST_PART = 2**ROW_BITS  # a part costs its length squared here, so longer ones go another way
WORTH_REPLAYING = 20_000  # symbols in such parts. Fewer are left to the model's own loop


class MergeTable(NamedTuple):
    """lefts[i] and rights[i] merge with ranks[i], into the token merged_ids[ranks[i]]."""

    lefts: Ints
    rights: Ints
    ranks: Ints
    merged_ids: Ints


def listed_merges(model: BPE) -> MergeTable:
    lefts, rights, merged_ids = np.asarray(model.merge_ids, np.int64).reshape(-1, 3).T.copy()
    return MergeTable(lefts, rights, np.arange(len(lefts), dtype=np.int64), merged_ids)


def every_cut(tokens: Rows, ids: Ints) -> MergeTable:
    """For ranked tokens: every way to cut a token into two tokens, each with that token's rank."""
    backwards = Rows(tokens.values[::-1], tokens.lengths[::-1])
    # For the cut after each character: which token lies before it, and which after it.
    befores = ArrayTrie(tokens).prefixes()[:-1]
    afters = ArrayTrie(backwards).prefixes()[::-1][1:]
    wholes = np.repeat(ids, tokens.lengths)
    is_cut = (befores != MISSING) & (afters != MISSING) & (wholes[:-1] == wholes[1:])
    every_id = np.arange(ids.max() + 1, dtype=np.int64)
    lefts, rights = ids[befores[is_cut]], ids[::-1][afters[is_cut]]
    return MergeTable(lefts, rights, ranks=wholes[1:][is_cut], merged_ids=every_id)


class BpeBatch:
    SIZE = 4 * BLOCK_SIZE  # symbols at a time

    def __init__(self, model: BPE) -> None:
        self.model, self.vocab = model, model.vocab
        ids, tokens = np.fromiter(self.vocab.values(), np.int64), code_points(list(self.vocab))
        table = every_cut(tokens, ids) if isinstance(model, RankedBPE) else listed_merges(model)
        self.table = table
        self.merged_ids = table.merged_ids
        self.no_merge = len(table.merged_ids)  # a rank worse than any real one
        self.ranks = PairTable(table.lefts, table.rights, table.ranks, self.no_merge)

        # Unless an unknown character is simply one token, its word is left out.
        unknown = self.vocab.get(model.unk_token or "", MISSING)
        is_merged = unknown in table.lefts or unknown in table.rights
        is_simple = not (model.byte_fallback or model.fuse_unknown or is_merged)
        self.unknown = unknown if is_simple else MISSING

        # The characters that meet in the middle of some merge.
        self.id_count = int(ids.max(initial=0)) + 1
        start_of, end_of = np.zeros((2, self.id_count), np.int64)
        start_of[ids], end_of[ids] = tokens.starts, tokens.starts + tokens.lengths - 1
        self.joinable = NeighbourFilter(
            tokens.values[end_of[table.lefts]], tokens.values[start_of[table.rights]]
        )

    def encode(self, words: Rows) -> Rows:
        """Each word's IDs. Nothing for a word that is left to be encoded alone."""
        symbols = symbol_ids(words, self.vocab, suffix=self.model.end_of_word)
        symbols[symbols == MISSING] = self.unknown
        awkward = symbols == MISSING
        symbols[awkward] = next(iter(self.vocab.values()), 0)  # any will do: its word is left out

        # A part runs from where the joins begin to where they stop. Lone symbols need no work.
        edges = np.flatnonzero(np.diff(self.joinable.joins_next(words), prepend=False))
        starts, lengths = edges[::2], edges[1::2] - edges[::2] + 1
        is_long = lengths > LONGEST_PART
        if is_long.any():
            at = np.concatenate(list(map(np.arange, starts[is_long], (starts + lengths)[is_long])))
            symbols[at] = self.merge_long_parts(Rows(symbols[at], lengths[is_long]))
        for some in batches(lengths, self.SIZE):
            self.merge_pairs(symbols, starts[some].compress(lengths[some] == 2))
            usual = (lengths[some] > 2) & ~is_long[some]
            self.merge_parts(symbols, starts[some].compress(usual), lengths[some].compress(usual))
        skipped = np.logical_or.reduceat(awkward, words.starts)
        return Rows(symbols, words.lengths).without_missing(skipped)

    def merge_long_parts(self, parts: Rows) -> Ints:
        """The symbols after merging, with MISSING in place of those that were absorbed."""
        if len(parts.values) >= WORTH_REPLAYING and self.can_replay(parts.values):
            return replay_merges(parts, self.ranks, self.merged_ids)
        ids: list[int] = []
        for part in np.split(parts.values, parts.starts[1:]):
            merged = apply_merges([self.token_of[i] for i in part.tolist()], self.model.rank_of)
            ids += [self.vocab[token] for token in merged] + [MISSING] * (len(part) - len(merged))
        return np.array(ids, np.int32)

    @cached_property
    def token_of(self) -> dict[int, str]:
        return {token_id: token for token, token_id in self.vocab.items()}

    def can_replay(self, symbols: Ints) -> bool:
        """As in a trained table: each token is made by one merge, before any merge uses it."""
        lefts, rights, ranks, merged_ids = self.table
        made_at = np.full(self.id_count, -1, np.int64)
        made_at[merged_ids[ranks]] = ranks
        made_once = np.count_nonzero(made_at >= 0) == len(ranks)
        made_in_time = np.all((made_at[lefts] < ranks) & (made_at[rights] < ranks))
        return bool(made_once and made_in_time and made_at[symbols].max() < 0)

    def merge_pairs(self, symbols: Ints, starts: Ints) -> None:
        """A part of two symbols needs no table. In Chinese, GPT-2 has mostly these."""
        ranks = self.ranks.get(symbols[starts], symbols[starts + 1])
        found = np.flatnonzero(ranks < self.no_merge)
        symbols[starts[found]], symbols[starts[found] + 1] = self.merged_ids[ranks[found]], MISSING

    def merge_parts(self, symbols: Ints, starts: Ints, lengths: Ints) -> None:
        """Merge in place: a part's tokens go at its start, and MISSING fills the rest."""
        longest = int(lengths.max(initial=1))
        order = np.argsort(lengths.astype(np.uint16), kind="stable")
        by_length = np.split(starts[order], np.bincount(lengths, minlength=2).cumsum())
        places = np.empty(0, np.int64)  # where each column's part starts in `symbols`
        rank_type = np.int32 if self.no_merge << ROW_BITS < 2**31 else np.int64
        ids, ranks = np.empty((longest, 0), np.int32), np.empty((longest - 1, 0), rank_type)
        for length in range(longest, 1, -1):
            # The parts of this length join those that have been merged down to it.
            rows = np.arange(length, dtype=np.int64)[:, None]
            cells = by_length[length] + rows
            new, symbols[cells] = symbols[cells], MISSING
            new_ranks = self.ranks.get(new[:-1].ravel(), new[1:].ravel()).reshape(length - 1, -1)
            places = np.concatenate([places, by_length[length]])
            ids, ranks = np.hstack([ids, new]), np.hstack([ranks, new_ranks])

            rank, row = lowest_in_each_column(ranks)
            is_done = rank == self.no_merge
            done, going = np.flatnonzero(is_done), np.flatnonzero(~is_done)
            symbols[places[done] + rows] = ids.take(done, axis=1)
            places, ids, ranks = places[going], ids.take(going, axis=1), ranks.take(going, axis=1)
            ids, ranks = self.merge_at(row[going], self.merged_ids[rank[going]], ids, ranks)
        symbols[places] = ids[0]

    def merge_at(self, row: Ints, merged: Ints, ids: Ints, ranks: Ints) -> tuple[Ints, Ints]:
        """In each column, put the merged symbol in place of the one at `row` and the next."""
        stays = np.arange(len(ranks), dtype=np.int64)[:, None] < row
        ids = where(stays, ids[:-1], ids[1:])
        ranks = where(stays[:-1], ranks[:-1], ranks[1:])
        width = len(row)
        cells = row * width + np.arange(width, dtype=np.int64)  # as take and put count them
        ids.put(cells, merged)
        for changed in (cells - width, cells):  # only the merged symbol's two pairs are new
            at = changed.compress((changed >= 0) & (changed < ranks.size))
            ranks.put(at, self.ranks.get(ids.take(at), ids.take(at + width)))
        return ids, ranks


def where(condition: NDArray[np.bool_], if_true: Ints, if_false: Ints) -> Ints:
    """np.where, but several times as fast when the condition follows no pattern."""
    return if_false + condition * (if_true - if_false)


def lowest_in_each_column(ranks: Ints) -> tuple[Ints, Ints]:
    """The lowest rank, and the first row that holds it.

    NumPy's argmin is slow down a column. So each rank gets its row's number as its last bits, as 7
    in row 2 might be written 702, and one minimum finds both.

    >>> lowest_in_each_column(np.array([[9, 4], [7, 4], [7, 8]], np.int64))
    (array([7, 4]), array([1, 0]))
    """
    rows = np.arange(len(ranks), dtype=ranks.dtype)[:, None]
    ranks_with_rows = (ranks << ROW_BITS) | rows
    lowest = ranks_with_rows.min(axis=0)
    return lowest >> ROW_BITS, lowest & (LONGEST_PART - 1)
