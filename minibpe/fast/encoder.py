"""Words to IDs, encoding each distinct word only once.

A short text looks its words up in a cache. A long one numbers its distinct words, encodes those
together in NumPy, and then copies out their IDs:

    words   to ␣be ␣or ␣be    distinct   to ␣be ␣or    rows   0 1 2 1
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice, pairwise, repeat
from typing import cast

import numpy as np

from minibpe.errors import MinibpeError
from minibpe.fast.bpe import FastBPE
from minibpe.fast.cache import Cache
from minibpe.fast.flat import code_points, spelled_bytes
from minibpe.fast.rows import MISSING, Ints, Rows, batches, distinct_values
from minibpe.fast.unigram import FastUnigram
from minibpe.models.base import Model, UnknownText
from minibpe.models.bpe import BPE
from minibpe.models.unigram import Unigram
from minibpe.text.unicode import spell_bytes, unspell_bytes

TWINS: dict[type[Model], type[Model]] = {BPE: FastBPE, Unigram: FastUnigram}
MANY_WORDS, LONG_WORD = 2000, 10_000  # below these, NumPy's overhead outweighs its speed
CHARACTERS_PER_TOKEN_OF_VOCABULARY = 0.25  # fewer do not repay building a batch's tables


class Encoder:
    """In place of any word there can be an added token's ID."""

    def __init__(self, model: Model, byte_level: bool) -> None:
        twin = TWINS.get(type(model))
        self.model = twin(**model.__getstate__()) if twin else model
        vars(self.model).update(vars(model))  # so that no table is worked out twice
        self.byte_level = byte_level
        self.cache = Cache(self.encode_new_word)

    def encode_new_word(self, word: str) -> list[int]:
        return self.encode_word(word) if len(word) < LONG_WORD else self.encode_many([word])

    def encode_word(self, word: str) -> list[int]:
        if not self.byte_level:
            return self.model.encode_word(word)
        try:
            return self.model.encode_word(spell_bytes(word.encode()))
        except UnknownText as error:
            raise missing_byte(word, error) from None

    def encode(self, words: Iterable[str | int]) -> list[int]:
        rest = iter(words)
        first = list(islice(rest, MANY_WORDS))
        is_one_long_word = len(first) == 1 and len(str(first[0])) >= LONG_WORD
        if len(first) == MANY_WORDS or is_one_long_word:
            return self.encode_many(chain(first, rest))
        ids: list[int] = []
        cache = self.cache
        for word in first:
            ids += cache[word]
        return ids

    def encode_each(self, words: Sequence[str | int], ends: list[int]) -> list[list[int]]:
        """The IDs of several texts, whose words end at these places in one list."""
        edges = [0, *ends]
        if len(words) < MANY_WORDS:
            return [self.encode(words[start:end]) for start, end in pairwise(edges)]
        table, rows = self.table_for(words)
        ids = copied_out(table, rows)
        cuts = np.append(0, table.lengths.take(rows).cumsum())[edges].tolist()
        return [ids[start:end] for start, end in pairwise(cuts)]

    def encode_many(self, words: Iterable[str | int]) -> list[int]:
        return copied_out(*self.table_for(words))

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
        model = self.model
        if not (isinstance(model, BPE) and model.whole_words_first):
            return self.encode_in_batches(words)
        spelled = map(spell_bytes, map(str.encode, words)) if self.byte_level else words
        whole = Rows.single(map(model.vocab.get, spelled, repeat(MISSING)))
        rest = [words[index] for index in np.flatnonzero(whole.lengths == 0).tolist()]
        return whole.filled(self.encode_in_batches(rest))

    def encode_in_batches(self, words: list[str]) -> Rows:
        model, lengths = self.model, np.fromiter(map(len, words), np.int64, len(words))
        rows = Rows(np.empty(0, np.int32), np.zeros(len(words), np.int64))
        repays_tables = lengths.sum() > CHARACTERS_PER_TOKEN_OF_VOCABULARY * len(model.vocab)
        has_tables = "batch" in vars(model)
        if words and isinstance(model, FastBPE | FastUnigram) and (repays_tables or has_tables):
            as_rows = spelled_bytes if self.byte_level else code_points
            rows = Rows.stack(
                [model.batch.encode(as_rows(words[some])) for some in batches(lengths)]
            )
        left_out = np.flatnonzero(rows.lengths == 0).tolist()
        return rows.filled(Rows.of([self.encode_word(words[index]) for index in left_out]))


def copied_out(table: Rows, rows: Ints) -> list[int]:
    """Python makes each ID once, rather than once for each time that it occurs."""
    used = distinct_values(table.values)
    python_ints = np.empty(used.max(initial=0) + 1, object)
    python_ints[used] = used
    ids: list[int] = []
    for some_ids in table.take(rows):
        ids += python_ints.take(some_ids).tolist()
    return ids


def missing_byte(word: str, error: UnknownText) -> MinibpeError:
    """The model knows only the byte's spelling, such as Ą. The user typed a character."""
    byte = unspell_bytes(error.text)[0]
    character = next(character for character in word if byte in character.encode())
    return MinibpeError(
        f"This tokenizer cannot encode {character!r} (U+{ord(character):04X}): its vocabulary has "
        f"no token for the byte {byte:02X}. Take that character out, or use another tokenizer."
    )
