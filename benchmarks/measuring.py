"""Time a job in a process of its own, so that nothing is cached and its memory is its own."""

import gc
import hashlib
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple


class Job(NamedTuple):
    run: Callable[[], Any]  # only this is timed
    outcome: Callable[[Any], object] = lambda result: None  # what should agree with a peer's


class Measurement(NamedTuple):
    seconds: float
    peak_mb: float
    digest: str


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(prepare: Callable[[], Job]) -> Measurement:
    measurement: Measurement = in_new_process(measure_here, prepare)
    return measurement


def measure_here(prepare: Callable[[], Job]) -> Measurement:
    job = prepare()
    gc.collect()
    start = time.perf_counter()
    result = job.run()
    seconds, peak = time.perf_counter() - start, peak_mb()
    return Measurement(
        seconds, peak, hashlib.sha256(repr(job.outcome(result)).encode()).hexdigest()
    )


def peak_mb() -> float:
    """The most memory that this process has held. NaN on Windows."""
    if sys.platform == "linux":  # ru_maxrss would include the parent's peak
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return float("nan")


def is_picked(only: str, *names: str) -> bool:
    return all(word in " ".join(names).lower() for word in only.lower().split())


def judged(figure: float, limit: float | None, digits: int = 2) -> tuple[str, str]:
    """A figure and its limit, as two cells."""
    shown = f"{figure:.{digits}f}"
    if limit is None:
        return shown, ""
    at_most = f"{round(limit, digits):g}"
    return shown, at_most if figure <= limit else f"**{at_most}: over**"


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
