"""A stretch of training as MergeStepper shows it, with the sample of text to watch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from minibpe import steps
from minibpe.errors import MinibpeError
from minibpe.replay.moments import FastTraining, Moment, replay
from minibpe.replay.own_functions import STEPS, Functions, PlainTraining, length
from minibpe.steps import Symbol, Word
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Merge, Trace

SAMPLE_SYMBOLS = 90
MAX_SAMPLE_SYMBOLS = 600
SENTENCE_START = re.compile(r"(?:\A|\n\n|[。！？][”」』]?|[.!?।؟]\s)\s*(?=[\w“「])")
BETWEEN_WORDS = b"\xff"  # never part of UTF-8


@dataclass
class History:
    moments: list[Moment]
    sample: list[Word]  # before the first moment
    tie_break: str  # a tie rule, or the name of the student's function that settles ties
    alphabet_size: int
    corpus_tokens: int  # before any merge
    corpus: bytes  # its words, in which to look up the character that some bytes come from
    drops_spaces: bool
    earlier: tuple[Merge, ...] = ()  # this training's merges before the first moment
    inherited_merges: int = 0  # those of the tokenizer that this training extends
    by_score: bool = False  # the likelihood score, rather than the count


def of_tokenizer(
    tokenizer: Tokenizer, trace: Trace, start: int, stop: int, sample: str | None
) -> History:
    training, shown = FastTraining(tokenizer, start), trace.merges[start:stop]
    if sample is None:
        tokens = [merge.token for merge in shown]
        sample = lively_passage(trace.sample, tokens, training.mark, tokenizer.byte_level)
    words = checked_sample(training.spell(tokenizer.words(sample)))
    by_count = sorted(trace.word_counts, key=trace.word_counts.__getitem__, reverse=True)
    return History(
        list(replay(training, len(shown), words)),
        words,
        trace.tie_break,
        len(trace.alphabet),
        trace.corpus_tokens,
        BETWEEN_WORDS.join([(word + training.mark).encode() for word in by_count]),
        drops_spaces=training.outset.algorithm.knows_word_edges,
        earlier=trace.merges[:start],
        inherited_merges=trace.earlier_merges,
        by_score=trace.algorithm == "wordpiece-score",
    )


def of_functions(
    text: str, functions: Functions, stop: int, sample: str | None, mark: str, as_bytes: bool
) -> History:
    vocab = steps.build_vocab(steps.count_words(text), mark, as_bytes)
    if not vocab:
        raise MinibpeError("The text is empty. Give some words to learn from.")
    if sample is None:
        sample = lively_passage(text, [], mark, as_bytes)
    words = checked_sample([steps.spell(word, mark, as_bytes) for word in sample.split()])
    if words:  # on a small input, an endless loop is soon found out
        PlainTraining(dict.fromkeys(words, 1), functions, min_frequency=1).next_contest(top=1)
    own = [name for name in ("find_max", "count_pairs") if functions[name] is not STEPS[name]]
    return History(
        list(replay(PlainTraining(vocab, functions), stop, words)),
        words,
        own[0] if own else "first",
        len({symbol for word in vocab for symbol in word}),
        length(vocab),
        text.encode(),
        drops_spaces=not as_bytes,  # bytes have lines of their own, under each character
    )


def checked_sample(words: list[Word]) -> list[Word]:
    if sum(map(len, words)) > MAX_SAMPLE_SYMBOLS:
        raise MinibpeError(
            f"The sample is over {MAX_SAMPLE_SYMBOLS} symbols long. Give a sentence or two."
        )
    return words


def letters(token: Symbol) -> bytes:
    """What to search a text for, to find a token."""
    return token if isinstance(token, bytes) else token.removeprefix("##").encode()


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
