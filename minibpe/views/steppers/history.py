"""Choose the sample of text that MergeStepper shows, and ask for its history."""

import re
from collections.abc import Iterable
from itertools import islice

from minibpe import steps
from minibpe.errors import MinibpeError
from minibpe.steps import Word
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Symbol, Trace
from minibpe.training.history import History, end_of_word, letters, merge_history
from minibpe.training.own_functions import Functions, own_history

SAMPLE_SYMBOLS = 90
MAX_SAMPLE_SYMBOLS = 600
SENTENCE_START = re.compile(r"(?:\A|\n\n|[。！？][”」』]?|[.!?]\s)\s*(?=[\w“「])")


def of_tokenizer(
    tokenizer: Tokenizer, trace: Trace, start: int, stop: int, sample: str | None
) -> History:
    if sample is None:
        tokens = [merge.token for merge in trace.merges[start:stop]]
        sample = lively_passage(trace.sample, tokens, end_of_word(tokenizer), tokenizer.byte_level)
    words = checked_sample([trace.recipe.spell(word) for word in tokenizer.words(sample)])
    return merge_history(tokenizer, start, stop, words)


def of_functions(
    text: str, functions: Functions, stop: int, sample: str | None, mark: str, as_bytes: bool
) -> History:
    vocab = steps.build_vocab(steps.count_words(text), mark, as_bytes)
    if not vocab:
        raise MinibpeError("The text is empty. Give some words to learn from.")
    if sample is None:
        sample = lively_passage(text, [], mark, as_bytes)
    words = checked_sample([steps.spell(word, mark, as_bytes) for word in sample.split()])
    history = own_history(functions, vocab, stop, words, text.encode())
    history.drops_spaces = not as_bytes  # bytes have lines of their own, under each character
    return history


def checked_sample(words: list[Word]) -> list[Word]:
    if sum(map(len, words)) > MAX_SAMPLE_SYMBOLS:
        raise MinibpeError(
            f"The sample is over {MAX_SAMPLE_SYMBOLS} symbols long. Give a sentence or two."
        )
    return words


def lively_passage(text: str, tokens: Iterable[Symbol], mark: str, as_bytes: bool) -> str:
    """The few lines of a text in which most of these tokens will appear."""
    wanted = [letters(token).removesuffix(mark.encode()) for token in tokens]

    def passage(start: int) -> str:
        part = text[start : start + SAMPLE_SYMBOLS]
        if as_bytes:
            part = part.encode()[:SAMPLE_SYMBOLS].decode(errors="ignore")
        ends_the_text = start + len(part) >= len(text)
        return part if ends_the_text else re.sub(r"(?<=\S)\s+[!-~]{0,15}\Z", "", part)

    def liveliness(part: str) -> float:
        data = part.encode().replace(b" ", b" " if as_bytes else " ▁".encode())
        # Most people watch the first steps, so an early merge counts for more.
        return sum(1 / (20 + rank) for rank, token in enumerate(wanted) if token in data)

    if passage(0) == text:
        return text
    starts = [match.end() for match in islice(SENTENCE_START.finditer(text), 400)]
    passages = [passage(start) for start in starts or [0]]
    prose = [part for part in passages if not re.search(r"\s{3}", part)]  # and not a title page
    return max(prose or passages, key=liveliness)
