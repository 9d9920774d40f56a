"""The pre-tokenizer's steps, each for many texts at once, keeping what every step made.

parts        Hi <s> You   Go␣on        the texts "Hi<s>You" and "Go on", cut at added tokens
normalized   hi <s> you   go␣on
pieces       hi <s> you   go␣on        cut again, at the added tokens of normalised text
words        hi <s> you   go on
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, TypeVar

from minibpe.fast.gpt2_split import gpt2_split_each
from minibpe.fast.narrow_pattern import with_narrow_pattern
from minibpe.fast.stretches import name_of, split_in_stretches
from minibpe.pipeline.added_tokens import AddedToken, TokenFinder
from minibpe.pipeline.pretokenizer import (
    LONG_TEXT,
    Allowed,
    Finders,
    PreTokenizer,
    checked_text,
    require_modest_growth,
)
from minibpe.text.normalize import Normalizer
from minibpe.text.quirks.precompiled import Precompiled
from minibpe.text.split import Splitter, split_in_turn

Item = TypeVar("Item")


class Parts(NamedTuple):
    """The parts of many texts, in one list."""

    strings: list[str]
    bounds: list[int]  # text n has strings[bounds[n] : bounds[n + 1]]
    added: dict[int, AddedToken]  # by their index among the strings

    def replacing_added(self, new: Callable[[int], Item]) -> list[str | Item]:
        """The strings, with `new(index)` in place of each added token."""
        strings: list[str | Item] = list(self.strings)
        for index in self.added:
            strings[index] = new(index)
        return strings

    def with_ids(self) -> list[str | int]:
        return self.replacing_added(lambda index: self.added[index].id)


class SplitTexts:
    def __init__(self, texts: list[str], stages: PreTokenizer, finders: list[Finders]) -> None:
        """Each text has its own finders, as a chat allows special tokens only in some places."""
        self.texts, self.stages = texts, stages
        self.is_long = sum(map(len, texts)) >= LONG_TEXT
        whole = Parts(list(filter(None, texts)), [0, *accumulate(map(bool, texts))], {})
        self.parts = cut(whole, [first for first, _ in finders])

        # Before the normalisers, and after each. They must not see an added token.
        self.versions = [self.parts.replacing_added(lambda _: "")]
        for normalizer in stages.normalizers:
            self.versions.append(normalize_each(normalizer, self.versions[-1]))
            for part, rewritten in zip(self.parts.strings, self.versions[-1], strict=True):
                require_modest_growth(len(part), len(rewritten), "normalisers")
        last = self.parts._replace(strings=self.versions[-1])
        restored = last.replacing_added(lambda index: self.parts.strings[index])
        self.normalized = last._replace(strings=restored)

        self.pieces = cut(self.normalized, [second for _, second in finders])
        words, ends = split_each(self.pieces, stages.splitters, self.is_long)
        self.first_words = first = [0, *ends]  # of each piece. An added token is one word
        added = {first[piece]: token for piece, token in self.pieces.added.items()}
        self.words = Parts(words, [first[piece] for piece in self.pieces.bounds], added)


def split_texts(texts: list[str], stages: PreTokenizer, allowed: Allowed = ()) -> SplitTexts:
    finders = [stages.finders(allowed)] * len(texts)
    return SplitTexts(list(map(checked_text, texts)), stages, finders)


def cut(parts: Parts, finders: list[TokenFinder]) -> Parts:
    if not any(finders):
        return parts
    found = Parts([], [0], {})
    for finder, (first, stop) in zip(finders, pairwise(parts.bounds), strict=True):
        for index in range(first, stop):
            part, added = parts.strings[index], parts.added.get(index)
            for start, end, token in [(0, len(part), added)] if added else finder.cut(part):
                if token:
                    found.added[len(found.strings)] = token
                found.strings.append(part[start:end])
        found.bounds.append(len(found.strings))
    return found


def normalize_each(normalizer: Normalizer, texts: list[str]) -> list[str]:
    if isinstance(normalizer, Precompiled):
        return normalizer.each(texts)
    return [normalizer(text) if text else text for text in texts]


def split_each(
    pieces: Parts, splitters: Sequence[Splitter], is_long: bool
) -> tuple[list[str], list[int]]:
    """The words, and where each piece's end."""
    is_only_gpt2 = is_long and not pieces.added and list(map(name_of, splitters)) == ["gpt2"]
    if is_only_gpt2 and (found := gpt2_split_each(pieces.strings)):
        return found
    short = [piece for piece in pieces.strings if len(piece) < LONG_TEXT]
    for_short = with_narrow_pattern(splitters, short) if is_long else splitters
    words: list[str] = []
    ends, opening = [], set(pieces.bounds)
    for index, piece in enumerate(pieces.strings):
        if index in pieces.added:
            words.append(piece)
        elif len(piece) >= LONG_TEXT:
            words += chain.from_iterable(split_in_stretches(splitters, piece, index in opening))
        else:
            words += split_in_turn(for_short, piece, index in opening)
        ends.append(len(words))
    return words, ends
