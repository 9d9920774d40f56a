"""IDs to vectors: a row of one table for the token, plus a row of another for its position."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minibpe.errors import MinibpeError, require_choice, require_count
from minibpe.tensors.gpt2.weights import real_table
from minibpe.tensors.lazy_table import LazyTable
from minibpe.tensors.new_tokens import parts_of_new_tokens
from minibpe.tensors.transforms import as_array
from minibpe.tokenizer import Tokenizer

Seed = int | np.random.Generator | None
Vectors = NDArray[np.float32]


class Embedding:
    """`wte` has a row for each token, and `wpe` a row for each position. These start out random.

    >>> embedding = Embedding(vocab_size=100, dim=8, seed=0)
    >>> np.array_equal(embedding([42, 7]), embedding.wte[[42, 7]] + embedding.wpe[:2])
    True
    """

    wte: Vectors | LazyTable
    wpe: Vectors | LazyTable

    def __init__(
        self, vocab_size: int, dim: int = 768, max_positions: int = 1024, *, seed: Seed = None
    ) -> None:
        require_count("vocab_size", vocab_size, at_least=1)
        require_count("dim", dim, at_least=1)
        require_count("max_positions", max_positions, at_least=1)
        normal = random_generator(seed).standard_normal
        self.wte = normal((vocab_size, dim), dtype=np.float32) * np.float32(0.02)  # as GPT-2 starts
        self.wpe = normal((max_positions, dim), dtype=np.float32) * np.float32(0.01)

    @classmethod
    def pretrained(cls, name: str = "gpt2") -> "Embedding":
        """GPT-2's real tables. A row, 3 kB, is downloaded when it is first used, and kept."""
        require_choice("model", name, ("gpt2", "openai-community/gpt2"))
        embedding = cls.__new__(cls)
        embedding.wte, embedding.wpe = real_table("wte"), real_table("wpe")
        return embedding

    def extended(self, old_tokenizer: Tokenizer, new_tokenizer: Tokenizer) -> "Embedding":
        """A copy with a row for each new token: the mean of the old tokens that it is made of.

        With GPT-2's real table, a new row is worked out when it is used, from its parts alone.
        """
        parts = parts_of_new_tokens(old_tokenizer, new_tokenizer)
        if len(self.wte) != old_tokenizer.vocab_size:
            raise MinibpeError(
                f"This embedding has {len(self.wte):,} rows, but the old tokenizer has "
                f"{old_tokenizer.vocab_size:,} tokens. Give the tokenizer that it was made for."
            )
        shape = (new_tokenizer.vocab_size, self.wte.shape[1])
        table = LazyTable("extended wte", shape, partial(_rows_or_means, self.wte, parts))
        grown = copy(self)
        grown.wte = table if isinstance(self.wte, LazyTable) else table[:]
        grown.wpe = self.wpe if isinstance(self.wpe, LazyTable) else self.wpe.copy()
        return grown

    def __call__(self, ids: ArrayLike, *, dropout: float = 0.0, seed: Seed = None) -> Vectors:
        """One vector for an ID, or for each ID of a sequence or of a batch of sequences."""
        ids = checked_ids(ids, len(self.wte), len(self.wpe))
        positions = self.wpe[: ids.shape[-1]] if ids.ndim else self.wpe[0]
        vectors = self.wte[ids] + positions
        return _dropout(vectors, dropout, seed=seed)

    def __repr__(self) -> str:
        return f"<Embedding: wte {self.wte.shape}, wpe {self.wpe.shape}>"


def checked_ids(given: ArrayLike, tokens: int, positions: int) -> NDArray[np.int64]:
    ids = as_array(given)
    if ids.size and ids.dtype.kind not in "iu":
        raise MinibpeError("An embedding takes a list of whole-number IDs: encode text first.")
    # NumPy would read -1 as the last row, and say nothing.
    outside = ids[(ids < 0) | (ids >= tokens)]
    if outside.size:
        raise MinibpeError(f"ID {outside[0]} is out of range: use 0 to {tokens - 1:,}.")
    if ids.ndim and ids.shape[-1] > positions:
        raise MinibpeError(
            f"There are {ids.shape[-1]:,} tokens, but only {positions:,} positions. "
            "Truncate the text, or cut it into blocks."
        )
    return ids.astype(np.int64)


def _rows_or_means(
    wte: Vectors | LazyTable, parts: dict[int, list[int]], ids: Sequence[int]
) -> Vectors:
    """An old token's own row, or the mean of a new token's parts. All are read in one go."""
    groups = [parts.get(token_id, [token_id]) for token_id in ids]
    needed = sorted(set(chain.from_iterable(groups)))
    row_of = dict(zip(needed, wte[needed], strict=True))
    rows = np.empty((len(ids), wte.shape[1]), dtype=np.float32)
    for number, group in enumerate(groups):
        rows[number] = sum(row_of[part] for part in group) / len(group)
    return rows


def dropout(x: ArrayLike, p: float = 0.1, *, seed: Seed = None) -> NDArray[Any]:
    """Zero each number with probability p, and scale the rest so that the mean stays as it was.

    >>> dropout([1.0, 1.0, 1.0, 1.0], p=0.5, seed=0)
    array([2., 0., 0., 0.])
    """
    if not isinstance(p, Real) or not 0 <= float(p) <= 1:
        raise MinibpeError(f"Dropout is a probability, from 0 to 1, not {p!r}.")
    x = as_array(x)
    if x.dtype.kind not in "biufc":
        raise MinibpeError("dropout takes numbers, such as the vectors that an Embedding gives.")
    kept = random_generator(seed).random(x.shape) >= p
    scale = 1 / (1 - float(p)) if p < 1 else 0.0
    return np.where(kept, x * scale, 0)


_dropout = dropout  # in Embedding.__call__, the argument hides the function's name


def random_generator(seed: Seed) -> np.random.Generator:
    """A number gives the same draws on every call; a Generator goes on from where it was."""
    if seed is not None and not isinstance(seed, np.random.Generator):
        require_count("seed", seed, at_least=0)
    return np.random.default_rng(seed)
