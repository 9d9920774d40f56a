"""Long input to IDs: number the distinct words, encode those together, and copy out their IDs.

words   to ␣be ␣or ␣be    distinct   to ␣be ␣or    rows   0 1 2 1
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count, pairwise, repeat
from typing import cast

import numpy as np

from minibpe.fast.bpe_batch import BpeBatch
from minibpe.fast.flat import code_points
from minibpe.fast.rows import MISSING, Ints, Rows, batches, distinct_values
from minibpe.fast.token_filter import tokens_within
from minibpe.fast.unigram_batch import UnigramBatch
from minibpe.models.base import Model
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.models.scored_bpe import ScoredBPE
from minibpe.models.unigram import Unigram
from minibpe.models.wordpiece import WordPiece
from minibpe.text.unicode import spell_bytes

FEW_SYMBOLS = 2000  # these do not repay a batch, even once its tables are built
# Putting one token in those tables takes as long as encoding this many symbols plainly.
TOKEN_COST, RANKED_TOKEN_COST = 0.25, 0.2


class BulkEncoder:
    """In place of any word there can be an added token's ID."""

    def __init__(
        self, model: Model, byte_level: bool, encode_plainly: Callable[[list[str]], list[int]]
    ) -> None:
        self.model, self.byte_level, self.encode_plainly = model, byte_level, encode_plainly
        self.batch: BpeBatch | UnigramBatch | None = None
        self.is_first_batch = True
        self.symbols_without_tables = 0

    def encode(self, words: Iterable[str | int]) -> list[int]:
        return copied_out(*self.table_for(words))

    def encode_each(self, words: Sequence[str | int], ends: list[int]) -> list[list[int]]:
        """The IDs of several texts, whose words end at these places in one list."""
        table, rows = self.table_for(words)
        ids = copied_out(table, rows)
        cuts = np.append(0, table.lengths.take(rows).cumsum())[[0, *ends]].tolist()
        return [ids[start:end] for start, end in pairwise(cuts)]

    def table_for(self, words: Iterable[str | int]) -> tuple[Rows, Ints]:
        """A row of IDs for each distinct word, and which row each of the words has."""
        row_of: dict[str | int, int] = defaultdict(count().__next__)  # a new word gets the next row
        rows = np.fromiter(map(row_of.__getitem__, words), np.int64)
        if int not in set(map(type, row_of)):
            return self.encode_distinct(cast(list[str], list(row_of))), rows
        added = Rows.single(word if isinstance(word, int) else MISSING for word in row_of)
        return added.filled(self.encode_distinct([w for w in row_of if isinstance(w, str)])), rows

    def encode_distinct(self, words: list[str]) -> Rows:
        """A row of IDs for each word."""
        spelled = spell_bytes_of_each(words) if self.byte_level else words
        if (ids := whole_word_ids(self.model, spelled)) is None:
            return self.encode_in_batches(words, spelled)
        whole = Rows.single(ids)
        is_left = (whole.lengths == 0).tolist()
        words, spelled = list(compress(words, is_left)), list(compress(spelled, is_left))
        return whole.filled(self.encode_in_batches(words, spelled))

    def encode_in_batches(self, words: list[str], spelled: list[str]) -> Rows:
        rows = Rows(np.empty(0, np.int32), np.zeros(len(words), np.int64))
        if batch := self.batch_for("".join(spelled)):
            runs = batches(np.fromiter(map(len, spelled), np.int64, len(words)), batch.SIZE)
            rows = Rows.stack([batch.encode(code_points(spelled[some])) for some in runs])
        left_out = np.flatnonzero(rows.lengths == 0).tolist()
        return rows.filled(Rows.of([self.encode_plainly([words[index]]) for index in left_out]))

    def batch_for(self, symbols: str) -> BpeBatch | UnigramBatch | None:
        """None if the model has no batch, or if so few symbols would not repay it."""
        model = self.model
        if len(symbols) <= FEW_SYMBOLS:
            return None
        cost = RANKED_TOKEN_COST if isinstance(model, RankedBPE) else TOKEN_COST
        self.symbols_without_tables += len(symbols)  # several small batches repay them too
        if self.batch or self.symbols_without_tables <= cost * len(model.vocab):
            return self.batch
        self.symbols_without_tables = 0
        # These two have costly tables. There may never be a second batch, so build only enough.
        is_first, self.is_first_batch = self.is_first_batch, False
        if is_first and isinstance(model, RankedBPE):
            within = tokens_within(symbols, model.vocab)
            return BpeBatch(RankedBPE(within)) if within else None
        if is_first and isinstance(model, Unigram):
            return UnigramBatch(model, tokens_within(symbols, model.pieces))
        if isinstance(model, Unigram):
            self.batch = UnigramBatch(model, model.pieces)
        elif isinstance(model, BPE) and not isinstance(model, ScoredBPE):
            self.batch = BpeBatch(model)
        return self.batch


def whole_word_ids(model: Model, words: list[str]) -> Iterable[int] | None:
    """Each word's own ID, or MISSING. None if the model may cut a word that it has as a token."""
    id_of = model.vocab.get
    if isinstance(model, WordPiece):
        longest, reserved = model.max_word_length, model.reserved
        return (MISSING if len(w) > longest or w in reserved else id_of(w, MISSING) for w in words)
    if isinstance(model, BPE) and model.whole_words_first:
        return map(id_of, words, repeat(MISSING))
    return None


def spell_bytes_of_each(words: list[str]) -> list[str]:
    """All in one go, with a byte between them that UTF-8 never uses."""
    joined = spell_bytes(b"\xff".join(map(str.encode, words)))
    return joined.split(spell_bytes(b"\xff")) if words else []


def copied_out(table: Rows, rows: Ints) -> list[int]:
    """Python makes each ID once, rather than once for each time that it occurs."""
    used = distinct_values(table.values)
    python_ints = np.empty(used.max(initial=0) + 1, object)
    python_ints[used] = used
    ids: list[int] = []
    for some_ids in table.take(rows):
        ids += python_ints.take(some_ids).tolist()
    return ids
