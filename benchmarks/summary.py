"""The table of docs/performance.md: some of the races, on an English and a Chinese book."""

from benchmarks import calls, everyday, speed
from benchmarks.measuring import is_picked, print_header, print_row
from benchmarks.races import JOURNEY, PRIDE, run_race

SHOWN = [
    ("train BPE, 5,000", "rustbpe"),
    ("train Unigram, 8,000", "sentencepiece"),
    ("encode BERT", "tokenizers, pre-cut batch"),
    ("encode T5", "tokenizers, pre-cut batch"),
    ("encode GPT-2", "tiktoken"),
    ("encode GPT-4o", "tiktoken"),
    ("encode GPT-2", "tokenizers 1.0"),
    ("encode_batch of the lines", "tiktoken's loop"),
    ("encode line by line", "tiktoken"),
    ("decode GPT-2", "tiktoken"),
    ("decode_stream, 30,000 IDs", "tokenizers"),
    ("paragraphs, BERT", "transformers"),
    ("paragraphs with offsets, BERT", "transformers"),
    ("paragraphs with offsets, XLM-R", "transformers"),
    ("line by line with offsets, BERT", "transformers"),
    ("chats with the assistant's mask", "transformers"),
    ("read a CSV of the lines", "pandas"),
]


def report(repeats: int, only: str) -> None:
    races = {(r.work, r.peer_name): r for r in [*speed.races(), *everyday.races(), *calls.races()]}
    print_header("Work", "Peer", "English, s", "÷ peer", "Chinese, s", "÷ peer")
    for name in (name for name in SHOWN if is_picked(only, *name)):
        cells = []
        for book in (PRIDE, JOURNEY):
            result = run_race(races[name], book, repeats)
            cells += [f"{result.our_seconds:.2f}", f"{result.ratio:.1f}"]
        print_row(*name, *cells)
