"""Encode a text, keeping a record of every stage."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from minibpe.models.base import Model, UnknownText
from minibpe.models.bpe import BPE
from minibpe.pipeline.encoder import missing_byte
from minibpe.pipeline.located import LocatedWords
from minibpe.pipeline.offsets import in_characters
from minibpe.pipeline.template import Template
from minibpe.steps import Symbol
from minibpe.text.decode import BYTE_TOKEN
from minibpe.text.unicode import spell_bytes, unspell_bytes
from minibpe.trace import AppliedMerge, EncodedWord, Explanation, Span, Stage, Token


def explain_text(
    located: LocatedWords,
    model: Model,
    byte_level: bool,
    token_of: dict[int, str],
    template: Template,
    max_length: int | None,
    truncation_side: str,
) -> Explanation:
    split, [text] = located.split, located.split.texts
    tokens = tokens_of(located, model, byte_level, token_of)
    spans = in_the_text([[(0, len(word))] for word in split.words.strings], located)
    words = [
        EncodedWord(word, spans[index], *replay(word, model, byte_level))
        for index, word in enumerate(split.words.strings)
        if index not in split.words.added
    ]

    def from_template(ids: tuple[int, ...], at: int) -> list[Token]:
        return [Token(i, token_of[i], b"", (at, at), "special", None) for i in ids]

    final = [
        *from_template(template.before, 0),
        *template.fit(tokens, max_length, truncation_side),
        *from_template(template.after, len(text)),
    ]
    stages = (
        Stage("added tokens", tuple(split.parts.strings)),
        Stage("normalise", tuple(split.normalized.strings)),
        Stage("split", tuple(split.words.strings)),
        Stage("model", tuple(token.token for token in tokens)),
        Stage("template", tuple(token.token for token in final)),
    )
    return Explanation(text, stages, tuple(words), tuple(final))


def tokens_of(
    located: LocatedWords, model: Model, byte_level: bool, token_of: dict[int, str]
) -> list[Token]:
    words = located.split.words
    by_word, number = [], 0
    for index, word in enumerate(words.strings):
        if added := words.added.get(index):
            kind = "special" if added.special else "added"
            token = Token(added.id, added.content, word.encode(), (0, len(word)), kind, None)
            by_word.append([token])
        else:
            by_word.append(list(word_tokens(word, number, model, byte_level, token_of)))
            number += 1
    spans = in_the_text([[token.span for token in each] for each in by_word], located)
    tokens = chain.from_iterable(by_word)
    return [token._replace(span=span) for token, span in zip(tokens, spans, strict=True)]


def in_the_text(by_word: list[list[Span]], located: LocatedWords) -> list[Span]:
    counts = np.array(list(map(len, by_word)), np.int64)
    spans = np.array(list(chain.from_iterable(by_word)), np.int64).reshape(-1, 2).T
    starts, ends = located.in_the_texts(spans, counts).tolist()
    return list(zip(starts, ends, strict=True))


def word_tokens(
    word: str, number: int, model: Model, byte_level: bool, token_of: dict[int, str]
) -> Iterator[Token]:
    """With their spans in the word."""
    spelled = spell_bytes(word.encode()) if byte_level else word
    try:
        pieces = model.segment(spelled)
    except UnknownText as error:
        raise (missing_byte(word, error) if byte_level else error) from None
    spans = [(start, end) for _, start, end in pieces]
    if byte_level:
        spans = in_characters(spans, word)
    previous, unspent = None, b""
    for (token_id, start, end), span in zip(pieces, spans, strict=True):
        token, covered = token_of[token_id], spelled[start:end]
        data = unspell_bytes(covered) if byte_level else covered.encode()
        if BYTE_TOKEN.fullmatch(token) and token != covered:  # byte fallback
            unspent = unspent if previous == (start, end) else data
            data, unspent = unspent[:1], unspent[1:]
        previous = start, end
        kind = "unknown" if token == model.unk_token else "ordinary"
        yield Token(token_id, token, data, span, kind, number)


def replay(
    word: str, model: Model, byte_level: bool
) -> tuple[tuple[Symbol, ...], tuple[AppliedMerge, ...]]:
    """How BPE spells the word, and the merges that it then applies. Nothing for other models."""
    if not isinstance(model, BPE):
        return (), ()

    def symbol(token: str) -> Symbol:
        return unspell_bytes(token) if byte_level else token

    spelled = spell_bytes(word.encode()) if byte_level else word
    symbols = tuple(map(symbol, model.spell(spelled)))
    merges = [
        AppliedMerge(rank, position, symbol(left), symbol(right))
        for rank, position, left, right in model.merges_for(spelled)
    ]
    if model.whole_words_first and spelled in model.vocab and len(merges) < len(symbols) - 1:
        return (symbol(spelled),), ()  # found whole, where merging would not have reached it
    return symbols, tuple(merges)
