"""Each contestant's way of doing each job. Reading the book and loading a model are not timed."""

import io
import os
from itertools import chain
from typing import Any

import minibpe
from benchmarks.measuring import Job
from minibpe import steps
from minibpe.formats import hub
from minibpe.formats.well_known import rank_file_path
from minibpe.text.split import GPT2_PATTERN, GPT4O_PATTERN
from minibpe.text.unicode import unspell_bytes

THREADS = os.cpu_count() or 1
NAIVE_MERGES = 100
LINE = "It's ripe, 苹果熟了。"


def parts(book: str) -> list[str]:
    """The book in 64 parts of whole lines, since the peers give each part to one thread."""
    lines = minibpe.corpus(book).splitlines(keepends=True)
    size = len(lines) // 64 + 1
    return ["".join(lines[start : start + size]) for start in range(0, len(lines), size)]


def joined(rows: Any) -> list[int]:
    return list(chain.from_iterable(rows))


def our_training(book: str, size: int, **options: Any) -> Job:
    corpus = parts(book)
    return Job(
        lambda: minibpe.train(corpus, size, **options),
        lambda tokenizer: [tokenizer.token_bytes(index) for index in range(len(tokenizer))],
    )


def our_first_merges(book: str) -> Job:
    text = minibpe.corpus(book)
    return Job(lambda: minibpe.train(text, 256 + NAIVE_MERGES, split="whitespace").merges, list)


def steps_first_merges(book: str) -> Job:
    text = minibpe.corpus(book)

    def run() -> list[steps.Pair]:
        vocab = steps.build_vocab(steps.count_words(text), as_bytes=True)
        return steps.learn_merges(vocab, NAIVE_MERGES)

    return Job(run, list)


def rustbpe_training(book: str, size: int) -> Job:
    import rustbpe

    corpus, tokenizer = parts(book), rustbpe.Tokenizer()
    return Job(
        lambda: tokenizer.train_from_iterator(iter(corpus), size, pattern=GPT2_PATTERN),
        lambda _: [bytes(token) for token, _ in tokenizer.get_mergeable_ranks()],
    )


def tokenizers_training(book: str, size: int, algorithm: str = "bpe") -> Job:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    corpus, options = parts(book), {"vocab_size": size, "min_frequency": 2, "show_progress": False}
    if algorithm == "bpe":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(initial_alphabet=alphabet, **options)
    else:
        tokenizer = Tokenizer(models.WordPiece())
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(**options)
    return Job(lambda: tokenizer.train_from_iterator(corpus, trainer))


def sentencepiece_training(book: str, size: int) -> Job:
    """With our normalisation and splitting: none, and at spaces and line ends only."""
    from sentencepiece import SentencePieceTrainer

    lines = minibpe.corpus(book).splitlines()
    return Job(
        lambda: SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=io.BytesIO(),
            model_type="unigram",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            add_dummy_prefix=False,
            split_by_unicode_script=False,
            split_by_number=False,
            num_threads=THREADS,
            minloglevel=2,
        )
    )


def our_encoding(book: str, model: str) -> Job:
    text, tokenizer = minibpe.corpus(book), minibpe.load(model)
    return Job(lambda: tokenizer.encode(text, add_special_tokens=False), list)


def our_spiece_model(book: str) -> Job:
    return our_encoding(book, spiece_model())


def warmed_up(model: str) -> minibpe.Tokenizer:
    tokenizer = minibpe.load(model)
    tokenizer.encode(LINE)
    return tokenizer


def our_gpt4o(book: str) -> Job:
    text, tokenizer = minibpe.corpus(book), warmed_up("gpt-4o")
    return Job(lambda: tokenizer.encode(text), list)


def tiktoken_gpt4o(book: str) -> Job:
    text, encoding = minibpe.corpus(book), tiktoken_o200k()
    encoding.encode_ordinary(LINE)
    return Job(lambda: encoding.encode_ordinary(text), list)


def tiktoken_o200k() -> Any:
    import tiktoken
    from tiktoken.load import load_tiktoken_bpe

    os.environ["TIKTOKEN_CACHE_DIR"] = ""  # or it would first copy the file
    ranks = load_tiktoken_bpe(str(rank_file_path("gpt-4o")))
    return tiktoken.Encoding(
        "o200k", pat_str=GPT4O_PATTERN, mergeable_ranks=ranks, special_tokens={}
    )


def tiktoken_gpt2() -> Any:
    import tiktoken

    vocab = minibpe.load("gpt2").model.vocab
    ranks = {unspell_bytes(token): rank for token, rank in vocab.items() if rank < 50256}
    return tiktoken.Encoding("gpt2", pat_str=GPT2_PATTERN, mergeable_ranks=ranks, special_tokens={})


def tiktoken_encoding(book: str, threads: bool = False) -> Job:
    """One text gets one thread. For more, it is cut where no piece can straddle the cut."""
    import regex

    text, encoding = minibpe.corpus(book), tiktoken_gpt2()
    if not threads:
        return Job(lambda: encoding.encode_ordinary(text), list)
    batch = regex.findall(r"(?s).{20000,}?\S(?=\s)|.+", text)
    return Job(lambda: joined(encoding.encode_ordinary_batch(batch, num_threads=THREADS)), list)


def tokenizers_encoding(book: str, model: str, threads: bool = False) -> Job:
    from tokenizers import Tokenizer

    batch = parts(book) if threads else [minibpe.corpus(book)]
    tokenizer = Tokenizer.from_file(str(hub.model_folder(model) / "tokenizer.json"))

    def run() -> list[int]:
        return joined(e.ids for e in tokenizer.encode_batch_fast(batch, add_special_tokens=False))

    return Job(run, list)


def sentencepiece_encoding(book: str) -> Job:
    from sentencepiece import SentencePieceProcessor

    batch = minibpe.corpus(book).split("\n")  # its 32-bit scores drift over longer texts
    processor = SentencePieceProcessor(model_file=spiece_model())
    return Job(lambda: joined(processor.encode(batch, num_threads=THREADS)), list)


def spiece_model() -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download(hub.MODELS["t5"], "spiece.model")
