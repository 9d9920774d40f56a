"""Training, and encoding a whole book. Each run is in a new process."""

from collections.abc import Iterator
from functools import partial

from benchmarks import contestants as c
from benchmarks.races import JOURNEY, SHAKESPEARE, Race, on_every_book, report_races


def training_races() -> Iterator[Race]:
    work, ours = "train BPE, 5,000", partial(c.our_training, size=5000)
    # tokenizers numbers its alphabet in another order, and so breaks ties differently.
    peer = partial(c.tokenizers_training, size=5000)
    yield Race(work, ours, "tokenizers", peer, {JOURNEY: 0.5, SHAKESPEARE: 1}, must_agree=False)
    lowest_ids, rustbpe = (
        partial(ours, tie_break="lowest_ids"),
        partial(c.rustbpe_training, size=5000),
    )
    yield Race(work, lowest_ids, "rustbpe", rustbpe, {JOURNEY: 1, SHAKESPEARE: 1})

    work = f"train BPE, {c.NAIVE_MERGES} merges"
    yield Race(work, c.our_first_merges, "steps.py", c.steps_first_merges, {SHAKESPEARE: None})

    work = "train WordPiece, 5,000"
    ours, peer = partial(ours, algorithm="wordpiece"), partial(peer, algorithm="wordpiece")
    yield Race(work, ours, "tokenizers", peer, {SHAKESPEARE: 1}, must_agree=False)

    ours = partial(c.our_training, size=8000, algorithm="unigram")
    peer = partial(c.sentencepiece_training, size=8000)
    yield Race("train Unigram, 8,000", ours, "sentencepiece", peer, {JOURNEY: 3}, must_agree=False)


def encoding_races() -> Iterator[Race]:
    ours, threaded = (
        partial(c.our_encoding, model="gpt2"),
        partial(c.tiktoken_encoding, threads=True),
    )
    yield Race("encode GPT-2", ours, "tiktoken", c.tiktoken_encoding, on_every_book(2))
    yield Race("encode GPT-2", ours, "tiktoken, pre-cut batch", threaded, on_every_book(2))
    yield Race("encode GPT-4o", c.our_gpt4o, "tiktoken", c.tiktoken_gpt4o, on_every_book(3))
    for model in ("t5", "bert"):
        work, ours = f"encode {model.upper()}", partial(c.our_encoding, model=model)
        peer = partial(c.tokenizers_encoding, model=model)
        yield Race(work, ours, "tokenizers", peer, on_every_book(1))
        threaded = partial(peer, threads=True)
        yield Race(work, ours, "tokenizers, pre-cut batch", threaded, on_every_book(1))
    work, no_limit = "encode T5's .model", on_every_book(None)
    yield Race(work, c.our_spiece_model, "sentencepiece", c.sentencepiece_encoding, no_limit)


def races() -> list[Race]:
    return [*training_races(), *encoding_races()]


def report(repeats: int, only: str) -> None:
    report_races(races(), repeats, only)
