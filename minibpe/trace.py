"""Plain records of what an algorithm did. Algorithms fill them in, and views draw them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from minibpe.steps import Symbol as Symbol

Span = tuple[int, int]  # start and end, as in text[start:end]


class Merge(NamedTuple):
    """A pair that training joined, or a rival that it could have joined."""

    left: Symbol
    right: Symbol
    token: Symbol  # the two joined. WordPiece drops the ## of the right one
    count: int  # type: ignore[assignment]  # how often the pair occurred at that moment
    score: float  # what was maximised: the count in BPE, the likelihood score in WordPiece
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
    corpus_tokens: int  # the corpus's length when spelled in that alphabet
    min_frequency: int = 2
    recipe: Any = field(default=None, repr=False)  # can spell a word, and set training up again
    merges: tuple[Merge, ...] = field(default=(), repr=False)  # BPE and WordPiece
    rounds: tuple[PruningRound, ...] = field(default=(), repr=False)  # Unigram
    stopped_short: str | None = None  # why vocab_size was not reached
    earlier_merges: int = 0  # how many the tokenizer had already, if this extended it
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
