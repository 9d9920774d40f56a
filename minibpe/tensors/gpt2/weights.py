"""GPT-2's real weights: a few rows of its 548 MB file, or the whole of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from minibpe.errors import MinibpeError, require_count
from minibpe.formats import hub
from minibpe.support.language import N_
from minibpe.support.progress import progress_bar
from minibpe.tensors.gpt2.on_the_hub import FLOAT, HubWeights
from minibpe.tensors.lazy_table import LazyTable

Weights = dict[str, NDArray[np.float32]]  # by GPT-2's own names, such as "attn.c_attn.weight"

REPOSITORY, FILE = hub.MODELS["gpt2"], "model.safetensors"
FIRST_BLOCK_FILE = "first-block.safetensors"  # wte, wpe and h.0, in folders that were fetched early
TOKENS, POSITIONS, WIDTH, BLOCKS = 50257, 1024, 768, 12
LAYERS = {
    "ln_1": (WIDTH,),
    "attn.c_attn": (WIDTH, 3 * WIDTH),
    "attn.c_proj": (WIDTH, WIDTH),
    "ln_2": (WIDTH,),
    "mlp.c_fc": (WIDTH, 4 * WIDTH),
    "mlp.c_proj": (4 * WIDTH, WIDTH),
}
BLOCK = {f"{layer}.weight": shape for layer, shape in LAYERS.items()}
BLOCK |= {f"{layer}.bias": shape[-1:] for layer, shape in LAYERS.items()}
SHAPES = {
    "wte.weight": (TOKENS, WIDTH),
    "wpe.weight": (POSITIONS, WIDTH),
    **{f"h.{number}.{name}": shape for number in range(BLOCKS) for name, shape in BLOCK.items()},
    "ln_f.weight": (WIDTH,),
    "ln_f.bias": (WIDTH,),
}


def download_size(tokens: int = 0, positions: int = 0, *, first_block: bool = False) -> int:
    """The bytes of so many rows of wte and of wpe, and of the block. Less if some are cached.

    More if over 36 rows are scattered, since then the rows between near ones come too.

    >>> download_size(tokens=4, positions=4)
    24576
    """
    require_count("tokens", tokens, at_least=0)
    require_count("positions", positions, at_least=0)
    numbers = (min(tokens, TOKENS) + min(positions, POSITIONS)) * WIDTH
    if first_block:
        numbers += sum(map(prod, BLOCK.values()))
    return numbers * FLOAT.itemsize


@dataclass(frozen=True)
class LocalWeights:
    path: Path

    def tensor(self, name: str) -> NDArray[np.float32]:
        with self._opened(name) as tensor:
            return np.asarray(tensor[:])

    def rows(self, name: str, numbers: Sequence[int]) -> NDArray[np.float32]:
        if len(numbers) == SHAPES[name][0]:
            return self.tensor(name)
        with self._opened(name) as tensor:
            rows = [tensor[number] for number in numbers]
        return np.array(rows, np.float32).reshape(len(numbers), SHAPES[name][1])

    @contextmanager
    def _opened(self, name: str) -> Iterator[Any]:
        """The file is opened anew for each tensor: while it is open, all that was read of it
        stays in memory beside our copy."""
        remedy = "Delete it, and fetch it again."
        try:
            with safe_open(self.path, "numpy") as file:
                is_prefixed = "transformer.wte.weight" in file.keys()  # noqa: SIM118
                tensor = file.get_slice(f"transformer.{name}" if is_prefixed else name)
                if (tuple(tensor.get_shape()), tensor.get_dtype()) != (SHAPES[name], "F32"):
                    raise MinibpeError(f"{self.path} holds another model than GPT-2. {remedy}")
                yield tensor
        except (SafetensorError, OSError) as error:
            raise MinibpeError(f"Cannot read {self.path}: {error}. {remedy}") from error


def find_weights(file: str = FILE) -> Path | None:
    """The file in MINIBPE_DATA or in the hub client's cache, if it is there. Uses no network."""
    folder = hub.find_model(REPOSITORY, [(file,)])
    return folder / file if folder else None


def open_gpt2() -> LocalWeights | HubWeights:
    """For wte, wpe and the first block. With no file here, only the rows in use are downloaded."""
    path = find_weights(FIRST_BLOCK_FILE) or find_weights()
    return LocalWeights(path) if path else HubWeights(REPOSITORY, FILE)


def real_table(name: str) -> LazyTable:
    read_rows = partial(open_gpt2().rows, f"{name}.weight")
    return LazyTable(f"GPT-2's {name}", SHAPES[f"{name}.weight"], read_rows)


def block_weights() -> Weights:
    source = open_gpt2()
    return {name: source.tensor(f"h.0.{name}") for name in BLOCK}


def whole_file() -> Path:
    """The file of all the weights, which is downloaded if need be."""
    if path := find_weights():
        return path
    notice = N_("Downloading GPT-2's weights: 548 MB, this once.")
    with progress_bar(notice, bar_format="{desc}", delay=0):
        return hub.download(REPOSITORY, [(FILE,)]) / FILE


@cache
def all_weights() -> Weights:
    """Every tensor, read-only. They are downloaded if need be, and then stay in memory: 500 MB."""
    source = LocalWeights(whole_file())
    weights = {name: source.tensor(name) for name in SHAPES}
    for tensor in weights.values():
        tensor.flags.writeable = False
    return weights
