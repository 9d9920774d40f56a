"""train(): count the words, choose the alphabet, learn the rest of the vocabulary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import cast

from minibpe.corpora.reading import Corpus, documents
from minibpe.errors import MinibpeError, require_choice, require_count, warn
from minibpe.fast.merge_training import TIE_BREAKS
from minibpe.pipeline.added_tokens import AddedToken
from minibpe.pipeline.adding import SpecialTokens
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.pipeline.stream import stream_words
from minibpe.support import limits
from minibpe.support.language import N_
from minibpe.support.progress import progress_bar
from minibpe.text.unicode import unspell_bytes
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Trace
from minibpe.training.algorithms import make_recipe
from minibpe.training.recipe import Algorithm, Recipe
from minibpe.training.splits import SplitChoice

SAMPLE_LENGTH = 20_000


def train(
    corpus: Corpus,
    vocab_size: int,
    *,
    algorithm: str = "bpe",
    alphabet: str | None = None,
    split: SplitChoice | None = None,
    end_of_word: str | None = None,
    special_tokens: SpecialTokens = (),
    byte_fallback: bool = False,
    min_frequency: int = 2,
    tie_break: str = "first",
    encoding: str | None = None,
    column: str | None = None,
) -> Tokenizer:
    """Learn a tokenizer. A str is text, a Path is a file or folder; or give an iterable of either.

    IDs go to the base symbols first, then to the learned tokens, then to the special tokens.

    >>> train("old older oldest", 258).merges
    [(b'o', b'l'), (b'ol', b'd')]
    """
    recipe = make_recipe(algorithm, alphabet, split, end_of_word, special_tokens, byte_fallback)
    require_count("vocab_size", vocab_size, at_least=1)
    require_count("min_frequency", min_frequency, at_least=0)
    require_choice("tie_break", tie_break, TIE_BREAKS)
    if vocab_size > limits.MAX_VOCAB_SIZE:
        raise MinibpeError(f"vocab_size can be {limits.MAX_VOCAB_SIZE:,} at most. Ask for fewer.")
    choose_alphabet = recipe.algorithm.choose_alphabet
    if recipe.byte_level:  # this alphabet is known already, so refuse before any reading
        room_to_learn(recipe, choose_alphabet(recipe, {}, vocab_size), vocab_size)

    specials = tuple(AddedToken(token, id=0, special=True) for token in recipe.specials)
    pretokenizer = PreTokenizer(specials, recipe.normalizers(), recipe.splitters())
    texts = documents(corpus, encoding=encoding, column=column)
    word_counts, sample = count_corpus(texts, pretokenizer)
    base = choose_alphabet(recipe, word_counts, vocab_size)
    room = room_to_learn(recipe, base, vocab_size)
    words = map(str.encode, word_counts) if recipe.byte_level else word_counts
    length = sum(len(word) * count for word, count in zip(words, word_counts.values(), strict=True))
    trace = Trace(
        algorithm,
        tie_break,
        sample,
        word_counts,
        alphabet=tuple(map(unspell_bytes, base) if recipe.byte_level else base),
        corpus_tokens=length,
        min_frequency=max(min_frequency, 1),
        split=recipe.split if isinstance(recipe.split, str) else None,
    )
    model, trace = recipe.algorithm.learn(recipe, trace, base, room)
    trace = note_shortfall(trace, len(model.vocab), vocab_size, "tokens", recipe.algorithm)
    return Tokenizer(
        model,
        byte_level=recipe.byte_level,
        added_tokens=tuple(AddedToken(t, model.vocab[t], special=True) for t in recipe.specials),
        normalizers=recipe.normalizers(),
        splitters=recipe.splitters(),
        decoders=recipe.decoders(),
        special_tokens=dict(recipe.roles),
        trace=trace,
    )


def count_corpus(
    texts: Iterator[Iterator[str]], pretokenizer: PreTokenizer
) -> tuple[dict[str, int], str]:
    """Count the words while reading, leaving out added tokens. Also gives the corpus's start."""
    words_of = partial(pretokenizer.pieces, allowed_special="all")
    counts: Counter[str | int] = Counter()
    sample = ""

    def watched(chunks: Iterator[str]) -> Iterator[str]:
        nonlocal sample
        if 0 < len(sample) < SAMPLE_LENGTH:
            sample += "\n"  # between documents
        for chunk in chunks:
            sample += chunk[: max(SAMPLE_LENGTH - len(sample), 0)]
            bar.update(len(chunk))
            yield chunk

    with progress_bar(N_("Counting words"), unit=N_(" characters")) as bar:
        for chunks in texts:
            for words in stream_words(watched(chunks), words_of):
                counts.update(words)
    for token in pretokenizer.added_tokens:
        del counts[token.id]
    word_counts = cast(dict[str, int], dict(counts))
    if not word_counts:
        raise MinibpeError(
            "The corpus is empty. Give some text, or a Path to a file that has some."
        )
    return word_counts, sample


def room_to_learn(recipe: Recipe, base: list[str], vocab_size: int) -> int:
    """How many tokens are left to learn."""
    fallback = recipe.fallback_tokens
    if clashes := set(recipe.specials) & {*base, *fallback}:
        raise MinibpeError(
            f"The special token {min(clashes)!r} is also a symbol of the alphabet. "
            'Give it a longer spelling, such as "<sep>".'
        )
    needed = len(fallback) + len(base) + len(recipe.specials)
    if vocab_size < needed:
        raise MinibpeError(
            f"A vocabulary of {vocab_size} is too small: the alphabet and special tokens alone "
            f"need {needed}. Ask for {needed} or more."
        )
    return vocab_size - needed


def note_shortfall(trace: Trace, made: int, wanted: int, what: str, algorithm: Algorithm) -> Trace:
    if made >= wanted:
        return trace
    reason = algorithm.runs_out.format(trace.min_frequency)
    note = f"Training stopped at {made:,} of {wanted:,} {what}: {reason}."
    warn(note)
    return replace(trace, stopped_short=note)
