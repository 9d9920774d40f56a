"""A race: we and a peer do the same job in turn, and the medians are compared."""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks.measuring import (
    Job,
    Measurement,
    is_picked,
    judged,
    measure,
    print_header,
    print_row,
)

JOURNEY, PRIDE, SHAKESPEARE = "journey-to-the-west", "pride-and-prejudice", "tiny-shakespeare"
Limits = dict[str, float | None]  # for each book to race on, the most that the ratio may be


class Race(NamedTuple):
    work: str
    ours: Callable[[str], Job]
    peer_name: str
    peer: Callable[[str], Job]
    limits: Limits
    must_agree: bool = True
    measure: Callable[[Callable[[], Job]], Measurement] = measure


class Result(NamedTuple):
    our_seconds: float
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.our_seconds / self.peer_seconds


def on_every_book(limit: float | None) -> Limits:
    return dict.fromkeys((JOURNEY, PRIDE, SHAKESPEARE), limit)


def run_race(race: Race, book: str, repeats: int) -> Result:
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(race.measure(partial(race.ours, book)))
        theirs.append(race.measure(partial(race.peer, book)))
    if race.must_agree and len({run.digest for run in ours + theirs}) > 1:
        raise SystemExit(f"Outputs differ: {race.work} on {book}, against {race.peer_name}")
    return Result(median(run.seconds for run in ours), median(run.seconds for run in theirs))


def report_races(races: Iterable[Race], repeats: int, only: str) -> None:
    print_header("Work", "Book", "Peer", "Our s", "Peer's s", "Ratio", "At most", "Outputs")
    for race in races:
        for book, limit in race.limits.items():
            if is_picked(only, race.work, book, race.peer_name):
                result = run_race(race, book, repeats)
                seconds = [f"{each:.3f}" for each in result]
                outputs = "same" if race.must_agree else ""
                print_row(
                    race.work, book, race.peer_name, *seconds, *judged(result.ratio, limit), outputs
                )
