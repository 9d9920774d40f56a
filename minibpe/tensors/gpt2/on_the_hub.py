"""Rows of a .safetensors file on the hub, without downloading the rest of it.

The file is 8 bytes that give the length of a JSON header, the header, which says where each
tensor's bytes are, and then those bytes. So any rows can be asked for as ranges of bytes.
safetensors and the hub client's cache work only with whole files, so the rows are kept here.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import chain, pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minibpe.errors import MinibpeError
from minibpe.formats.hub import by_hand
from minibpe.support.downloads import cache_folder
from minibpe.support.language import N_
from minibpe.support.progress import progress_bar

FLOAT = np.dtype("<f4")
REQUEST_BYTES = 2**23  # what an interrupted download loses at most, on each connection
CONNECTIONS = 8
MAX_GAPS = 35  # a classroom shares one rate limit, which counts requests and not bytes


@dataclass(frozen=True)
class HubWeights:
    """Each row is downloaded once. SQLite guards it from interruptions and other kernels."""

    repository: str
    file: str

    def tensor(self, name: str) -> NDArray[np.float32]:
        shape = self._header[name]["shape"]
        return self.rows(name, range(prod(shape[:-1]))).reshape(shape)

    def rows(self, name: str, numbers: Sequence[int]) -> NDArray[np.float32]:
        width = self._header[name]["shape"][-1]
        first = 8 + self._header_size + self._header[name]["data_offsets"][0]
        size = width * FLOAT.itemsize
        pieces = self._read([first + number * size for number in numbers], size)
        return np.frombuffer(bytearray().join(pieces), FLOAT).reshape(len(numbers), width)

    @cached_property
    def _header_size(self) -> int:
        return int.from_bytes(self._read([0], 8)[0], "little")

    @cached_property
    def _header(self) -> Any:
        return json.loads(self._read([8], self._header_size)[0])

    def _read(self, starts: Sequence[int], size: int) -> list[bytes]:
        """The `size` bytes at each of the starts, which must be in rising order."""
        path = cache_folder() / f"{self.repository.replace('/', '--')}--{self.file}.sqlite"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=60)) as cache:
                cache.execute("PRAGMA page_size = 32768")
                cache.execute("CREATE TABLE IF NOT EXISTS pieces (start INTEGER PRIMARY KEY, data)")
                found = {start: _look_up(cache, start) for start in starts}
                missing = [start for start in starts if len(found[start]) != size]
                for pieces in self._download(missing, size) if missing else []:
                    with cache:
                        cache.executemany("REPLACE INTO pieces VALUES (?, ?)", pieces.items())
                    found |= pieces
        except (OSError, sqlite3.Error) as error:
            raise MinibpeError(
                f"Cannot use the cache {path}: {error}. Delete it, or set MINIBPE_CACHE to "
                "another folder."
            ) from error
        return [found[start] for start in starts]

    def _download(self, starts: list[int], size: int) -> Iterator[dict[int, bytes]]:
        from minibpe.formats.hub_download import explaining, range_reader

        read = range_reader(self.repository, self.file)

        def download(run: range) -> dict[int, bytes]:
            with explaining(self.repository, by_hand(self.repository, [self.file])):
                data = read(run.start, len(run) * size)
            return {start: data[n * size : (n + 1) * size] for n, start in enumerate(run)}

        runs = _runs(starts, size)
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            with progress_bar(N_("Downloading weights"), sum(map(len, runs)), N_(" rows")) as bar:
                for pieces in pool.map(download, runs):
                    yield pieces
                    bar.update(len(pieces))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _look_up(cache: sqlite3.Connection, start: int) -> bytes:
    row = cache.execute("SELECT data FROM pieces WHERE start = ?", (start,)).fetchone()
    return bytes(row[0]) if row else b""


def _runs(starts: list[int], size: int, max_gaps: int = MAX_GAPS) -> list[range]:
    """The starts that each request covers. Only the widest gaps are left out.

    >>> [list(run) for run in _runs([0, 10, 30, 90], size=10, max_gaps=1)]
    [[0, 10, 20, 30], [90]]
    """
    gaps = [(left + size, right) for left, right in pairwise(starts) if left + size < right]
    widest = sorted(nlargest(max_gaps, gaps, key=lambda gap: gap[1] - gap[0]))
    edges = [starts[0], *chain.from_iterable(widest), starts[-1] + size]
    step = max(REQUEST_BYTES // size, 1) * size
    return [
        range(start, min(start + step, end), size)
        for first, end in zip(edges[::2], edges[1::2], strict=True)
        for start in range(first, end, step)
    ]
