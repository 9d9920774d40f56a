"""The calls that people make most, and the peers that are faster than we are."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import minibpe
from benchmarks import contestants as c
from benchmarks.measuring import Job
from benchmarks.races import JOURNEY, PRIDE, Limits, Race, report_races
from minibpe.formats import hub
from tools.peers import peer_folder

NEW_MERGES = 2000


def lines(book: str) -> list[str]:
    return minibpe.corpus(book).splitlines(keepends=True)


def our_decoding(book: str) -> Job:
    ids, tokenizer = minibpe.load("gpt2").encode(minibpe.corpus(book)), minibpe.load("gpt2")
    return Job(lambda: tokenizer.decode(ids), str)


def tiktoken_decoding(book: str) -> Job:
    ids, encoding = minibpe.load("gpt2").encode(minibpe.corpus(book)), c.tiktoken_gpt2()
    return Job(lambda: encoding.decode(ids), str)


def our_loop(book: str) -> Job:
    texts, tokenizer = lines(book), minibpe.load("gpt2")
    return Job(lambda: [tokenizer.encode(text) for text in texts], list)


def our_batch(book: str) -> Job:
    texts, tokenizer = lines(book), minibpe.load("gpt2")
    return Job(lambda: tokenizer.encode_batch(texts), list)


def tiktoken_loop(book: str) -> Job:
    texts, encoding = lines(book), c.tiktoken_gpt2()
    return Job(lambda: [encoding.encode_ordinary(text) for text in texts], list)


def our_load(book: str) -> Job:
    text = minibpe.corpus(book) if book else c.LINE
    return Job(lambda: minibpe.load("gpt-4o").encode(text), list)


def tiktoken_load(book: str) -> Job:
    import tiktoken.load  # noqa: F401  so that importing it is not timed

    text = minibpe.corpus(book) if book else c.LINE
    return Job(lambda: c.tiktoken_o200k().encode_ordinary(text), list)


def our_extension(book: str) -> Job:
    corpus, gpt2 = c.parts(book), minibpe.load("gpt2")
    return Job(lambda: minibpe.extend(gpt2, corpus, NEW_MERGES))


def bpe_continue_extension(book: str) -> Job:
    sys.path.insert(0, str(peer_folder("bpe-continue")))
    from bpe_continue import continue_training
    from tokenizers import Tokenizer

    corpus = c.parts(book)
    gpt2 = Tokenizer.from_file(str(hub.model_folder("gpt2") / "tokenizer.json"))
    size = gpt2.get_vocab_size() + NEW_MERGES
    return Job(lambda: continue_training(gpt2, texts=corpus, vocab_size=size, show_progress=False))


def from_our_file(book: str, peer: str) -> Job:
    """The peer opens the tokenizer.json that we save."""
    sys.path.insert(0, str(peer_folder(peer)))
    text = minibpe.corpus(book)
    with TemporaryDirectory() as folder:
        path = Path(folder, "tokenizer.json")
        minibpe.save(minibpe.load("gpt2"), path)
        if peer == "gigatoken":
            import gigatoken

            tokenizer = gigatoken.Tokenizer.from_json(path.read_bytes())
            return Job(lambda: tokenizer.encode(text), lambda ids: ids.tolist())
        import tokenizers

        compiled = tokenizers.Tokenizer.from_file(path).compile()
        return Job(lambda: compiled.encode(text).ids, list)


def csv_reading(book: str, with_pandas: bool) -> Job:
    import pandas as pd

    folder = TemporaryDirectory()
    path = Path(folder.name, "lines.csv")
    pd.DataFrame({"text": [line for line in lines(book) if line.strip()]}).to_csv(path)

    def run() -> str:
        with folder:
            if with_pandas:
                return "\n".join(pd.read_csv(path)["text"].tolist())
            return minibpe.read_text(path)

    return Job(run, str)


def on_both(limit: float | None) -> Limits:
    return {JOURNEY: limit, PRIDE: limit}


def races() -> Iterator[Race]:
    yield Race("decode GPT-2", our_decoding, "tiktoken", tiktoken_decoding, on_both(3))
    yield Race("encode line by line", our_loop, "tiktoken", tiktoken_loop, {JOURNEY: 6, PRIDE: 5})
    yield Race("encode_batch of the lines", our_batch, "tiktoken's loop", tiktoken_loop, on_both(2))
    yield Race("load GPT-4o, encode a book", our_load, "tiktoken", tiktoken_load, on_both(3))
    yield Race("load GPT-4o, encode a line", our_load, "tiktoken", tiktoken_load, {"": 2})
    ours, peer = partial(csv_reading, with_pandas=False), partial(csv_reading, with_pandas=True)
    yield Race("read a CSV of the lines", ours, "pandas", peer, on_both(None))
    work, peer = f"extend GPT-2 by {NEW_MERGES:,}", bpe_continue_extension
    yield Race(work, our_extension, "bpe-continue", peer, {JOURNEY: 1}, must_agree=False)
    ours = partial(c.our_encoding, model="gpt2")
    for name in ("gigatoken", "tokenizers 1.0"):
        yield Race("encode GPT-2", ours, name, partial(from_our_file, peer=name), on_both(None))


def report(repeats: int, only: str) -> None:
    report_races(races(), repeats, only)
