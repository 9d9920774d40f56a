"""Where each token stands in the text, as transformers reports it.

A word's tokens spell it, so their lengths tell where they are within it:

    tokens   Pine apple Ġpie     lengths   4 5 4     starts   0 4 0     ends   4 9 4
"""

from collections.abc import Callable
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from minibpe.fast.rows import Ints
from minibpe.models.base import BYTE_TOKENS, Model
from minibpe.models.wordpiece import WordPiece
from minibpe.pipeline.align import Spans
from minibpe.pipeline.located import LocatedWords
from minibpe.pipeline.split_texts import SplitTexts
from minibpe.pipeline.template import Template
from minibpe.text.decode import BYTE_TOKEN
from minibpe.text.unicode import BYTE_SPELLING, spell_bytes
from minibpe.trace import Span

CONTINUING = dict.fromkeys(map(ord, BYTE_SPELLING[0x80:0xC0]))  # bytes that begin no character


class Offsets(NamedTuple):
    spans: Spans
    if_first: Spans  # a token that opens a row may keep its space

    def part(self, start: int, stop: int) -> "Offsets":
        return Offsets(self.spans[:, start:stop], self.if_first[:, start:stop])

    def between(self, start: int, stop: int) -> list[Span]:
        starts, ends = self.spans[:, start:stop].tolist()
        if starts:
            starts[0], ends[0] = self.if_first[:, start].tolist()
        return list(zip(starts, ends, strict=True))


class Tokens:
    """Many tokens, about which a question is asked once for each distinct one."""

    def __init__(self, ids: list[int], token_of: dict[int, str]) -> None:
        self.ids, self.token_of = np.fromiter(ids, np.int64, len(ids)), token_of
        # As distinct_values does, which a short text may not call: that is in fast/.
        is_used = np.zeros(self.ids.max() + 1, bool)
        is_used[self.ids] = True
        self.distinct: list[int] = np.flatnonzero(is_used).tolist()

    def each(self, question: Callable[[str], int]) -> Ints:
        answers = np.empty(self.distinct[-1] + 1, np.int32)
        answers[self.distinct] = [question(self.token_of[each]) for each in self.distinct]
        return answers[self.ids]


def within_words(
    located: LocatedWords, tokens: Tokens, counts: Ints, model: Model, byte_level: bool
) -> Spans:
    """Each token's span in its word. `counts` says how many tokens each word has."""
    words, sizes = located.split.words.strings, located.lengths
    lasts = counts.cumsum() - 1
    firsts = lasts - counts + 1
    # Over bytes, a token's length is the number of characters that begin in it.
    lengths = tokens.each(lambda token: len(token.translate(CONTINUING) if byte_level else token))
    if isinstance(model, WordPiece):
        lengths -= len(model.prefix)
        lengths[firsts] += len(model.prefix)
    lengths[lasts] -= len(model.end_of_word)
    lengths[firsts[counts == 1]] = sizes[counts == 1]
    ends = lengths.cumsum()
    ends -= (ends[firsts] - lengths[firsts]).repeat(counts)
    spans = np.array([ends - lengths, ends])
    if byte_level:  # one that begins inside a character covers that too
        spans[0] -= tokens.each(lambda token: ord(token[:1] or " ") in CONTINUING)
        spans[0, firsts] = 0

    is_odd = ends[lasts] != sizes
    if stand_ins := {model.unk_token, *(BYTE_TOKENS if model.byte_fallback else ())} - {None}:
        has_stand_in = np.logical_or.reduceat(tokens.each(stand_ins.__contains__), firsts)
        is_odd |= has_stand_in & (counts > 1)
    is_in_odd, start = is_odd.repeat(counts), 0
    odd_tokens = list(map(tokens.token_of.__getitem__, tokens.ids[is_in_odd].tolist()))
    odd_spans: list[int] = []
    for index, stop in zip(np.flatnonzero(is_odd), counts[is_odd].cumsum().tolist(), strict=True):
        word = words[index]
        spelled = spell_bytes(word.encode()) if byte_level else word
        found = around_stand_ins(spelled, odd_tokens[start:stop], model)
        found = found or [(left, right) for _, left, right in model.segment(spelled)]
        odd_spans += chain.from_iterable(in_characters(found, word) if byte_level else found)
        start = stop
    spans[:, is_in_odd] = odd_spans[::2], odd_spans[1::2]
    return spans


def around_stand_ins(word: str, tokens: list[str], model: Model) -> list[Span] | None:
    """<unk> and <0xE6> do not spell their text. None if only encoding it again can tell."""
    spans, start, end = [], 0, 0
    for token, following in zip_longest(tokens, tokens[1:], fillvalue=""):
        if token == model.unk_token:  # it lasts until the next token begins
            if following and following[0] not in model.vocab:
                return None
            start, end = end, word.find(following, end + 1) if following else len(word)
        elif model.byte_fallback and BYTE_TOKEN.fullmatch(token):
            if token[3] not in "89AB":  # a byte from 80 to BF continues a character
                start, end = end, end + 1
        elif word.startswith(token, end):
            start, end = end, end + len(token)
        else:
            return None
        if start >= end:
            return None
        spans.append((start, end))
    return spans if end == len(word) else None


def in_characters(spans: list[Span], word: str) -> list[Span]:
    """Spans of a word's bytes, as spans of the characters that they touch.

    >>> in_characters([(0, 2), (2, 4)], "a果")
    [(0, 2), (1, 2)]
    """
    owner = [index for index, character in enumerate(word) for _ in character.encode()]
    return [(owner[start], owner[end - 1] + 1) for start, end in spans]


def reported(
    spans: Spans, tokens: Tokens, counts: Ints, split: SplitTexts, template: Template
) -> Offsets:
    """transformers has two habits of its own."""
    starts, ends = spans
    if not (starts < ends).all():  # a ▁ that was put before a word gets its first character
        limits = np.repeat(list(map(len, split.texts)), np.diff(split.words.bounds)).repeat(counts)
        ends[:] = np.where(starts < ends, ends, np.minimum(ends + 1, limits))
    if not template.trim_offsets:
        return Offsets(spans, spans)

    # RoBERTa gives Ġworld the span of "world".
    leading = tokens.each(lambda token: len(token) - len(token.replace("Ġ", " ").lstrip()))
    trailing = tokens.each(lambda token: len(token) - len(token.replace("Ġ", " ").rstrip()))
    last_tokens = counts.cumsum() - 1
    for index in split.words.added:  # this is plain text, with any spaces that it swallowed
        word, place = split.words.strings[index], last_tokens[index]
        leading[place] = len(word) - len(word.lstrip())
        trailing[place] = len(word) - len(word.rstrip())

    def trimmed(on_the_left: Ints) -> Spans:
        left = np.minimum(starts + on_the_left, ends)
        return np.array([left, np.maximum(ends - trailing, left)])

    if not template.keep_first_space:
        usual = trimmed(leading)
        return Offsets(usual, usual)
    but_one = np.where(leading == 1, 0, leading)
    return Offsets(trimmed(np.where(starts == 0, but_one, leading)), trimmed(but_one))
