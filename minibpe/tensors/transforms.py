"""From lists of tokens to a rectangle of IDs, with the names and behaviour of torchtext's.

Each transform takes one sequence or a batch of them, and leaves its input as it was.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minibpe.errors import MinibpeError, require_count
from minibpe.tensors.vocabulary import Vocab


class TransformError(MinibpeError, TypeError, ValueError):
    """Also the errors that code written for torchtext catches."""


class Transform:
    def __call__(self, input: Any) -> Any:
        return self.forward(input)

    def forward(self, input: Any) -> Any:
        raise NotImplementedError


@dataclass(eq=False)
class VocabTransform(Transform):
    """Tokens to IDs.

    >>> VocabTransform(Vocab(["a", "b"]))([["b", "a"], ["a"]])
    [[1, 0], [0]]
    """

    vocab: Vocab

    def forward(self, input: Any) -> Any:
        return _each(input, self.vocab.lookup_indices)


@dataclass(eq=False)
class Truncate(Transform):
    """Keep the start of each sequence.

    >>> Truncate(2)([[5, 6, 7], [8]])
    [[5, 6], [8]]
    """

    max_seq_len: int

    def forward(self, input: Any) -> Any:
        if not hasattr(self.max_seq_len, "__index__"):
            raise TransformError(f"Truncate takes a whole number, not {self.max_seq_len!r}.")
        return _each(input, lambda row: row[: self.max_seq_len])


@dataclass(eq=False)
class AddToken(Transform):
    """Put a token or an ID at the beginning, or at the end, of each sequence.

    >>> AddToken(2, begin=False)([[5, 6], [8]])
    [[5, 6, 2], [8, 2]]
    """

    token: Any
    begin: bool = True

    def forward(self, input: Any) -> Any:
        return _each(input, lambda row: [self.token, *row] if self.begin else [*row, self.token])


@dataclass(eq=False)
class ToTensor(Transform):
    """Lists of IDs to one array, padded to the longest. See `to_tensor` for which kind of array.

    >>> ToTensor(padding_value=0, dtype=np.int64)([[5, 6], [8]])
    array([[5, 6],
           [8, 0]])
    """

    padding_value: int | None = None
    dtype: Any = None

    def forward(self, input: Any) -> Any:
        return to_tensor(input, self.padding_value, self.dtype)


@dataclass(eq=False)
class PadTransform(Transform):
    """Pad on the right up to `max_length`. What is longer already stays longer.

    >>> PadTransform(4, pad_value=0)(np.array([[5, 6]]))
    array([[5, 6, 0, 0]])
    """

    max_length: int
    pad_value: int

    def forward(self, x: Any) -> Any:
        require_count("max_length", self.max_length, at_least=0)
        if not getattr(x, "ndim", 0):
            return _each(x, lambda row: _padded(row, self.max_length, self.pad_value))
        missing = max(0, self.max_length - x.shape[-1])
        if _is_torch(x):
            return require_torch().nn.functional.pad(x, (0, missing), value=self.pad_value)
        return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, missing)], constant_values=self.pad_value)


class Sequential(Transform):
    """Several transforms, or any functions, one after another.

    >>> Sequential(Truncate(2), AddToken(1), AddToken(2, begin=False))([5, 6, 7])
    [1, 5, 6, 2]
    """

    def __init__(self, *transforms: Any) -> None:
        is_named = len(transforms) == 1 and isinstance(transforms[0], Mapping)
        self.transforms = list(transforms[0].values() if is_named else transforms)
        if not all(map(callable, self.transforms)):
            raise TransformError("Give each transform as an argument: Sequential(first, second).")

    def forward(self, input: Any) -> Any:
        for transform in self.transforms:
            input = transform(input)
        return input

    def append(self, transform: Callable[[Any], Any]) -> "Sequential":
        self.transforms.append(transform)
        return self

    def __getitem__(self, index: int | slice) -> Any:
        chosen = self.transforms[index]
        return Sequential(*chosen) if isinstance(index, slice) else chosen

    def __iter__(self) -> Iterator[Any]:
        return iter(self.transforms)

    def __len__(self) -> int:
        return len(self.transforms)

    def __repr__(self) -> str:
        return f"Sequential({', '.join(map(repr, self.transforms))})"


def to_tensor(input: Any, padding_value: int | None = None, dtype: Any = None) -> Any:
    """A torch dtype gives a torch tensor, and a NumPy dtype a NumPy array.

    With no dtype it is 64-bit integers: in torch if that is installed, and otherwise in NumPy.
    """
    rows = _each(input, list)
    if _is_batch(rows) and len(set(map(len, rows))) > 1:
        if padding_value is None:
            raise TransformError("The sequences differ in length. Give a padding_value.")
        longest = max(map(len, rows))
        rows = [_padded(row, longest, padding_value) for row in rows]
    ids = as_array(rows)
    if ids.size and ids.dtype.kind not in "iub":
        raise TransformError("Only IDs make a tensor. Look tokens up first, with VocabTransform.")
    if dtype is None:
        dtype = require_torch().long if find_spec("torch") else np.int64
    if _is_torch(dtype):
        return require_torch().tensor(ids, dtype=dtype)
    return np.array(rows, dtype=dtype)


def attention_mask(
    padded: Any, pad_value: int | None = None, *, lengths: Sequence[int] | None = None
) -> Any:
    """1 for each real token and 0 for the padding on its right, in the same kind of array.

    Where a sequence may itself end in `pad_value`, as CLIP's do, give its `lengths` instead.

    >>> attention_mask([[5, 0, 6], [8, 0, 0]], pad_value=0)
    [[1, 1, 1], [1, 0, 0]]
    """
    if (pad_value is None) == (lengths is None):
        raise TransformError("attention_mask needs either pad_value or lengths.")
    ids = as_array(padded)
    if ids.ndim == 0:
        raise TransformError("attention_mask takes a sequence of IDs, or a batch of them.")
    if lengths is None:
        # From the right, everything is real once one ID has not been padding.
        from_the_right = np.flip(ids != pad_value, axis=-1)
        is_real = np.flip(np.logical_or.accumulate(from_the_right, axis=-1), axis=-1)
    elif np.shape(lengths) == ids.shape[:-1]:
        is_real = np.arange(ids.shape[-1], dtype=np.int64) < np.asarray(lengths)[..., None]
    else:
        raise TransformError("lengths must hold one length for each sequence.")
    mask = is_real.astype(np.int64)
    if _is_torch(padded):
        return require_torch().tensor(mask, device=padded.device)
    return mask if isinstance(padded, np.ndarray) else mask.tolist()


def as_array(values: Any) -> NDArray[Any]:
    """A NumPy array from lists, or from a torch tensor on any device."""
    try:
        return np.asarray(values.detach().cpu() if _is_torch(values) else values)
    except (ValueError, TypeError, RuntimeError):
        raise TransformError("The sequences differ in length. Pad them first.") from None


def require_torch() -> Any:
    try:
        return import_module("torch")
    except ImportError:
        raise MinibpeError('PyTorch is not installed. Run: pip install "torch>=2.4"') from None


def _is_torch(value: object) -> bool:
    return any(kind.__module__ == "torch" for kind in type(value).__mro__)


def _is_batch(input: Sequence[Any]) -> bool:
    first = input[0] if len(input) else None
    return isinstance(first, list | tuple) or getattr(first, "ndim", 0) > 0


def _each(input: Any, change: Callable[[list[Any]], list[Any]]) -> list[Any]:
    """Change the one sequence, or every sequence of the batch."""
    if getattr(input, "ndim", 0):  # an array or a tensor
        input = input.tolist()
    if not isinstance(input, list | tuple):
        raise TransformError(
            f"Expected a list, or a list of lists, not {type(input).__name__}. "
            "Split a text into tokens first."
        )
    if _is_batch(input):
        return [_each(row, change) for row in input]
    return change(list(input))


def _padded(row: list[Any], length: int, value: int) -> list[Any]:
    return row + [value] * (length - len(row))
