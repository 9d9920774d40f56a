"""Processor time for a million characters, beside that for a tenth of them. The limit is ×12."""

import time
from statistics import mean, median

import minibpe
from benchmarks import texts
from benchmarks.measuring import in_new_process, is_picked, print_header, print_row

SMALL, LARGE = 100_000, 1_000_000
ENOUGH_SECONDS = 1.0  # quick work is repeated more often
TEXTS = {
    "English": texts.english,
    "Chinese": texts.chinese,
    "letters, no space": texts.letters,
    "one letter": texts.one_letter,
    "unpunctuated Chinese": texts.unpunctuated_chinese,
}
ALGORITHMS = ("bpe", "wordpiece", "unigram", "word", "char", "byte")
REAL = ("gpt2", "clip", "t5", "bert")


def growth_and_seconds(work: str, model: str, text_name: str, repeats: int) -> tuple[float, float]:
    whole = TEXTS[text_name](LARGE)
    tenths = [whole[start : start + SMALL] for start in range(0, LARGE, SMALL)]
    size = 6000 if "Chinese" in text_name and model != "bpe" else 2000
    if work == "train":
        tokenizer = None
    elif model in REAL:
        tokenizer = minibpe.load(model)
    else:
        tokenizer = minibpe.train(tenths[0], size, algorithm=model)

    def once(text: str) -> float:
        if tokenizer:
            tokenizer._encoder.cache.clear()  # but keep the lookup tables
        start = time.process_time()
        if tokenizer and work == "chunk":
            tokenizer.chunk(text, 512)
        elif tokenizer:
            tokenizer.encode(text)
        else:
            minibpe.train(text, size, algorithm=model)
        return time.process_time() - start

    once(tenths[0])  # one-off set-up would flatter the ratio
    rounds: list[tuple[float, float]] = []
    while len(rounds) < repeats or sum(large for _, large in rounds) < ENOUGH_SECONDS:
        rounds.append((mean(map(once, tenths)), once(whole)))
    return median(large / small for small, large in rounds), median(large for _, large in rounds)


def report(repeats: int, only: str) -> None:
    print_header("Work", *TEXTS)
    rows = [("train", m) for m in ALGORITHMS] + [("encode", m) for m in ALGORITHMS + REAL]
    rows.append(("chunk", "gpt2"))
    for work, model in (row for row in rows if is_picked(only, *row)):
        cells = [in_new_process(growth_and_seconds, work, model, name, repeats) for name in TEXTS]
        print_row(f"{work} {model}", *(f"×{times:.1f} ({took:.2f} s)" for times, took in cells))
