"""Peak memory on large corpora."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import minibpe
from benchmarks import texts
from benchmarks.measuring import Job, is_picked, judged, measure, print_header, print_row
from minibpe.tensors import write_bin
from minibpe.text.split import GPT2_PATTERN


def write_corpus(path: Path, make: Callable[[int, int], str], megabytes: int) -> None:
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            file.write(make(500_000, file.tell()).encode())


def training(path: Path, algorithm: str) -> Job:
    return Job(lambda: minibpe.train(path, 8000, algorithm=algorithm))


def writing(path: Path) -> Job:
    return Job(lambda: write_bin(minibpe.load("gpt2"), path, path.parent / "tokens"))


def rustbpe_training(path: Path) -> Job:
    import rustbpe

    def run() -> None:
        with path.open(encoding="utf-8") as lines:
            rustbpe.Tokenizer().train_from_iterator(lines, 8000, pattern=GPT2_PATTERN)

    return Job(run)


def report(repeats: int, only: str) -> None:
    print_header("Work", "Seconds", "Peak MB", "At most")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")

        def show(work: str, job: Callable[[Path], Job], limit: float | None) -> float:
            result = measure(partial(job, path))
            print_row(work, f"{result.seconds:.0f}", *judged(result.peak_mb, limit, digits=0))
            return result.peak_mb

        for name in ("bpe", "wordpiece", "unigram"):
            if is_picked(only, work := f"train {name}, 8,000 tokens, 20 MB of Chinese"):
                write_corpus(path, texts.chinese, 20)
                limit = show("rustbpe: " + work, rustbpe_training, None) if name == "bpe" else 2000
                show(work, partial(training, algorithm=name), limit)
        if is_picked(only, work := "write_bin with GPT-2, 200 MB of English"):
            write_corpus(path, texts.english, 200)
            show(work, writing, 500)
