"""Batches for a language model, cut from a token file or from any row of IDs."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minibpe.errors import MinibpeError, require_count
from minibpe.support.files import PathLike, as_path
from minibpe.tensors.embedding import Seed, random_generator
from minibpe.tensors.transforms import as_array, require_torch

FORMAT_VERSION = 1
DTYPES = {"uint16": "<u2", "uint32": "<u4"}  # the low byte first, on any machine
SMALL = 2**16  # a file of so few IDs is simply read


def get_batch(
    path: PathLike | ArrayLike,
    batch_size: int,
    block_size: int,
    *,
    seed: Seed = None,
    device: Any = None,
) -> tuple[Any, Any]:
    """Windows of IDs from random places, as x; and as y, the ID that follows each one.

    `path` is a token file, or the IDs themselves. x and y have the shape (batch_size, block_size).
    They are NumPy arrays, or torch tensors if a device is named.

    From a file that holds 10 11 12 13, a block of 3 gives x = 10 11 12 and y = 11 12 13.
    """
    require_count("batch_size", batch_size, at_least=1)
    require_count("block_size", block_size, at_least=1)
    random = random_generator(seed)
    ids = open_bin(path) if isinstance(path, str | os.PathLike) else _flat_ids(path)
    if len(ids) <= block_size:
        raise MinibpeError(
            f"There are only {len(ids):,} tokens to cut from, but a block of {block_size:,} needs "
            f"{block_size + 1:,}. Use a smaller block_size, or more text."
        )

    starts = random.integers(len(ids) - block_size, size=batch_size, dtype=np.int64)
    places = np.add.outer(starts, np.arange(block_size))  # a row for each: start, start + 1, ...
    x = np.array(ids[places], dtype=np.int64)
    y = np.array(ids[places + 1], dtype=np.int64)
    del ids  # or an error below would keep the file mapped, and Windows could not replace it
    return (x, y) if device is None else (_to_device(x, device), _to_device(y, device))


def _flat_ids(given: ArrayLike) -> NDArray[Any]:
    ids = as_array(given)
    if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
        raise MinibpeError("get_batch takes a token file's path, or one flat sequence of IDs.")
    return ids


def open_bin(path: PathLike) -> NDArray[Any]:
    """A token file's IDs, mapped into memory, so that only those looked at are read."""
    file = as_path(path)
    if not file.is_file():
        raise MinibpeError(f"{path} is not a file. Name a train.bin or val.bin; see write_bin.")
    meta = _read_meta(file.with_name("meta.json"))
    dtype = np.dtype(DTYPES[meta.get("dtype", "uint16")])
    count, spare = divmod(file.stat().st_size, dtype.itemsize)
    if spare or count != meta.get(f"{file.stem}_tokens", count):
        raise MinibpeError(
            f"{path} is cut off, or is not the file that meta.json describes. Write it again."
        )
    try:
        return np.memmap(file, dtype, mode="r") if count > SMALL else np.fromfile(file, dtype)
    except OSError as error:
        raise MinibpeError(f"Cannot read {path}: {error.strerror}.") from error


def _read_meta(path: Path) -> dict[str, Any]:
    """Nothing if there is no such file: nanoGPT writes none, and always uses uint16."""
    try:
        meta: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
        version = meta.get("format_version", FORMAT_VERSION)
        is_known = version == FORMAT_VERSION and meta.get("dtype", "uint16") in DTYPES
    except (OSError, ValueError, AttributeError, TypeError, RecursionError):
        raise MinibpeError(f"{path} is damaged. Write the token files again.") from None
    if not is_known:
        raise MinibpeError(
            f"{path} has format version {version} and dtype {meta.get('dtype')}, which this "
            "minibpe cannot read. Upgrade minibpe, or write the token files again."
        )
    return meta


def _to_device(ids: NDArray[np.int64], device: Any) -> Any:
    tensor = require_torch().from_numpy(ids)
    try:
        return tensor.to(device)
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise MinibpeError(f'PyTorch has no device {device!r} here. Try device="cpu".') from error
