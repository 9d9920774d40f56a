"""Splitters: each cuts pieces of text into smaller ones. No token crosses a cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from minibpe import simple
from minibpe.text.pattern import Pattern
from minibpe.text.quirks.character_tables import PUNCTUATION, PUNCTUATION_MARKS, WHITESPACE
from minibpe.text.stage import NoOptions
from minibpe.trace import Span

GPT2_PATTERN = simple.PATTERN
GPT4_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+(?![\s\S])|\s*[\r\n]|\s+(?!\S)|\s"
)
CAPITAL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"  # letters without case, and marks, count as both
SMALL = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
GPT4O_PATTERN = (
    rf"[^\r\n\p{{L}}\p{{N}}]?{CAPITAL}*{SMALL}+{CONTRACTION}?"
    rf"|[^\r\n\p{{L}}\p{{N}}]?{CAPITAL}+{SMALL}*{CONTRACTION}?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
METASPACE = "▁"  # U+2581, SentencePiece's visible space

# The insides of character classes. BERT counts all of ASCII's symbols as punctuation.
BERT_PUNCTUATION = r"\p{P}$+<=>^`|~"
BERT_HAN = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002b81f\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f"
)

# What train(split=...) counts as a word.
WORD_PATTERNS = {
    "gpt2": GPT2_PATTERN,
    "gpt4": GPT4_PATTERN,
    "gpt4o": GPT4O_PATTERN,
    "whitespace": r"\S+",
    "punctuation": r"[^\s\p{P}\p{S}]+|\S",
    "bert": rf"[^\s{BERT_PUNCTUATION}{BERT_HAN}]+|\S",
    "metaspace": rf"{METASPACE}[^{METASPACE}\n]*|[^{METASPACE}\n]+|\n",
    "none": r"[\s\S]+",
}
SPLITS_THAT_DROP_WHITESPACE = ("whitespace", "punctuation", "bert")

# What becomes of a delimiter. "a--b" cut at "-" gives, in this order:
# [a, b]    [a, -, -, b]    [a-, -, b]    [a, -, -b]    [a, --, b]
Behavior = Literal["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]


class Splitter(Protocol):
    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        """`at_start` says that the first piece opens the whole text."""


def split_in_turn(splitters: Sequence[Splitter], text: str, at_start: bool) -> list[str]:
    pieces = [text] if text else []
    for splitter in splitters:
        pieces = splitter(pieces, at_start)
        at_start = at_start and bool(pieces) and text.startswith(pieces[0])
    return pieces


@dataclass(frozen=True)
class FindAll:
    """Keep each match as a piece, and drop whatever lies between matches.

    >>> FindAll(Pattern(GPT2_PATTERN))(["It's 42!"], at_start=True)
    ['It', "'s", ' 42', '!']
    """

    pattern: Pattern
    name: str = field(default="", repr=False, compare=False)  # if it is one of WORD_PATTERNS

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        found: list[str] = []
        for piece in pieces:
            found += filter(None, self.pattern.matches(piece))
        return found


GPT2_SPLIT = FindAll(Pattern(GPT2_PATTERN), "gpt2")


@dataclass(frozen=True)
class Split:
    """Cut at each match, or with `invert` at whatever lies between matches.

    >>> Split(Pattern("-"), "MergedWithNext")(["a--b"], at_start=True)
    ['a', '-', '-b']
    """

    pattern: Pattern
    behavior: Behavior
    invert: bool = False

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        found: list[str] = []
        for piece in pieces:
            if self.behavior == "Isolated":
                matches = self.pattern.matches(piece)
                if sum(map(len, matches)) == len(piece):  # as with most: nothing lies between them
                    found += filter(None, matches)
                    continue
            found += cut(piece, self.pattern.spans(piece), self.behavior, self.invert)
        return found


@dataclass(frozen=True)
class Metaspace:
    """Write each space as ▁, put one before the text, and begin a new piece at each.

    >>> Metaspace()(["Hello world"], at_start=True)
    ['▁Hello', '▁world']
    """

    replacement: str = METASPACE
    prepend_scheme: Literal["always", "first", "never"] = "always"
    split: bool = True

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        mark, whole = self.replacement, "".join(pieces)
        if self.prepend_scheme == "always" and " " not in whole and mark not in whole:
            return [mark + piece for piece in pieces if piece]  # words that are split already
        found = []
        for index, piece in enumerate(pieces):
            marked = piece.replace(" ", mark)
            is_first = self.prepend_scheme == "first" and at_start and index == 0
            if (self.prepend_scheme == "always" or is_first) and not marked.startswith(mark):
                marked = mark + marked
            if self.split and mark in marked[1:]:
                head, *rest = marked.split(mark)
                if head:
                    found.append(head)
                found += [mark + word for word in rest]
            elif piece:
                found.append(marked)
        return found


PREFIX_SPACE = Metaspace(" ", "always", split=False)  # the add_prefix_space of byte-level BPE


class WhitespaceSplit(NoOptions):
    """Runs of anything but whitespace."""

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        text = " ".join(pieces)
        if any(separator in text for separator in "\x1c\x1d\x1e\x1f"):  # spaces only to Python
            return re.findall(f"[^{WHITESPACE}]+", text)
        return text.split()


class Whitespace(NoOptions):
    """Runs of word characters and runs of symbols. The name is the one tokenizer.json gives it."""

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        return WORDS_OR_SYMBOLS.matches(" ".join(pieces))


class BertPreTokenizer(NoOptions):
    """Cut at whitespace, and around each punctuation mark.

    >>> BertPreTokenizer()(["It's $5 or €5"], at_start=True)
    ['It', "'", 's', '$', '5', 'or', '€5']
    """

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        text = " ".join(pieces)
        for mark in PUNCTUATION_MARKS.intersection(text):
            text = text.replace(mark, f" {mark} ")
        return WhitespaceSplit()([text], at_start)


@dataclass(frozen=True)
class Punctuation:
    behavior: Behavior = "Isolated"

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        return Split(ONE_MARK, self.behavior)(pieces, at_start)


@dataclass(frozen=True)
class Digits:
    individual_digits: bool = False

    def __call__(self, pieces: list[str], at_start: bool) -> list[str]:
        behavior: Behavior = "Isolated" if self.individual_digits else "Contiguous"
        return Split(DIGIT, behavior)(pieces, at_start)


WORDS_OR_SYMBOLS = Pattern(r"\w+|[^\w\s]+")
ONE_MARK = Pattern(f"[{PUNCTUATION}]")
DIGIT = Pattern(r"\p{N}")


def cut(text: str, matches: list[Span], behavior: Behavior, invert: bool) -> list[str]:
    parts, position = [], 0  # (some text, whether it is a delimiter)
    for start, end in matches:
        if start > position:
            parts.append((text[position:start], invert))
        parts.append((text[start:end], not invert))
        position = end
    if position < len(text):
        parts.append((text[position:], invert))

    groups: list[list[str]] = []
    previous = False
    for part, is_delimiter in parts:
        joins_previous = (
            (behavior == "MergedWithPrevious" and is_delimiter and not previous)
            or (behavior == "MergedWithNext" and previous and not is_delimiter)
            or (behavior == "Contiguous" and is_delimiter == previous)
        )
        if groups and joins_previous:
            groups[-1].append(part)
        elif not (behavior == "Removed" and is_delimiter):
            groups.append([part])
        previous = is_delimiter
    return list(filter(None, map("".join, groups)))
