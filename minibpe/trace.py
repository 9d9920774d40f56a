"""Plain records of what an algorithm did. Algorithms fill them in, and views draw them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from minibpe.steps import Symbol

Span = tuple[int, int]  # start and end, as in text[start:end]


class Merge(NamedTuple):
    """A pair that training joined, or a rival that it could have joined."""

    left: Symbol
    right: Symbol
    token: Symbol  # the two joined. WordPiece drops the ## of the right one
    count: int  # type: ignore[assignment]  # how often the pair occurred at that moment
    score: float  # what was maximised: the count, or in "wordpiece-score" the likelihood score
    corpus_tokens: int | None = None  # the corpus's length after the merge. None for a rival


class PruningRound(NamedTuple):
    """One round of Unigram training: estimate the probabilities, then drop the least missed."""

    size_before: int
    size_after: int
    log_likelihood: float  # of the whole corpus, before pruning
    corpus_tokens: int  # the corpus's length under the best splits, before pruning
    removed: tuple[tuple[str, float], ...]  # a few dropped pieces, each with its loss
    kept: tuple[tuple[str, float], ...]  # the few pieces whose loss would be greatest


@dataclass(frozen=True)
class Trace:
    """How a tokenizer was trained."""

    algorithm: str
    tie_break: str
    sample: str = field(repr=False)  # the start of the corpus
    word_counts: dict[str, int] = field(repr=False)  # in order of first appearance
    alphabet: tuple[Symbol, ...] = field(repr=False)
    corpus_tokens: int = 0  # the corpus's length when spelled in that alphabet
    min_frequency: int = 2
    split: str | None = None  # its name, if train() was given one or chose it
    merges: tuple[Merge, ...] = field(default=(), repr=False)  # BPE and WordPiece
    # Pairs that were passed over, such as one that would have spelled a special token.
    refused: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)
    rounds: tuple[PruningRound, ...] = field(default=(), repr=False)  # Unigram
    stopped_short: str | None = None  # why vocab_size was not reached
    extends: bool = False  # training went on from another tokenizer, whose tokens are the alphabet
    earlier_merges: int = 0  # how many that one had
    tokens_after_pruning: int = 0  # Unigram: the corpus's length after the last round


class Piece(NamedTuple):
    """A token that a model found in a word, covering word[start:end]."""

    id: int
    start: int
    end: int


class AppliedMerge(NamedTuple):
    """While a word was being encoded, the symbols at `position` and after it were joined."""

    rank: int
    position: int
    left: Symbol
    right: Symbol


class EncodedWord(NamedTuple):
    """One piece of the split text, which the model encodes by itself."""

    text: str  # after normalising and splitting, and never in the byte spelling
    span: Span  # in the original text
    symbols: tuple[Symbol, ...]  # BPE: how it is spelled before any merge
    merges: tuple[AppliedMerge, ...]  # BPE: every merge, in the order applied


class Token(NamedTuple):
    id: int
    token: str  # as the vocabulary spells it: "Ġworld", "##apple", "▁Hello", "<0xE8>"
    data: bytes  # the part of its word that it covers, in UTF-8. Perhaps part of a character
    span: Span  # in the original text. Parts of one character share it. Empty for the template's
    kind: str  # "ordinary", "unknown", "special" or "added"
    word: int | None  # an index into Explanation.words. None for added and template tokens


class Stage(NamedTuple):
    name: str  # "added tokens", "normalise", "split", "model" or "template"
    output: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """Everything that happened while one text was encoded."""

    text: str
    stages: tuple[Stage, ...]
    words: tuple[EncodedWord, ...]
    tokens: tuple[Token, ...]

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]

    @property
    def spans(self) -> list[Span]:
        return [token.span for token in self.tokens]

    @property
    def merges(self) -> list[AppliedMerge]:
        return [merge for word in self.words for merge in word.merges]

    def __str__(self) -> str:
        rows = [(stage.name, list(stage.output)) for stage in self.stages]
        return "\n".join(f"{name:<13}{output}" for name, output in [*rows, ("IDs", self.ids)])
