"""A stretch of training as MergeStepper shows it: each merge, its rivals, and a sample of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from typing import NamedTuple

from minibpe.steps import Pair, Word
from minibpe.text.unicode import unspell_bytes
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Merge, Symbol
from minibpe.training.replay import merge_trace, rivals

BETWEEN_WORDS = b"\xff"  # never part of UTF-8


class Moment(NamedTuple):
    contest: list[Merge]  # the winner, then the pairs that came closest
    sample: list[Word]  # after the merge
    example: Word  # a word of the corpus that holds the new token


@dataclass
class History:
    tie_break: str  # a tie rule, or the name of the student's function that settles ties
    alphabet_size: int
    corpus_tokens: int  # before any merge
    corpus: bytes  # its words, in which to look up the character that some bytes come from
    sample: list[Word]  # before the first moment
    earlier: tuple[Merge, ...] = ()  # this training's merges before the first moment
    inherited_merges: int = 0  # those of the tokenizer that this training extends
    by_score: bool = False  # WordPiece's rule, rather than the count
    drops_spaces: bool = False
    moments: list[Moment] = field(default_factory=list)


def merge_history(tokenizer: Tokenizer, start: int, stop: int, sample: list[Word]) -> History:
    """Merges `start` to `stop`. The words of `sample` are spelled as before any merge."""
    trace, mark = merge_trace(tokenizer), end_of_word(tokenizer)
    ranks = {(m.left, m.right): rank for rank, m in reversed(list(enumerate(trace.merges)))}
    sample = [merged_up_to(word, trace.merges, ranks, start - 1) for word in sample]
    by_count = sorted(trace.word_counts, key=trace.word_counts.__getitem__, reverse=True)
    corpus = BETWEEN_WORDS.join([(word + mark).encode() for word in by_count])
    history = History(
        trace.tie_break,
        len(trace.alphabet),
        trace.corpus_tokens,
        corpus,
        sample,
        earlier=trace.merges[:start],
        inherited_merges=trace.earlier_merges,
        by_score=bool(trace.recipe.algorithm.prefix),
        drops_spaces=trace.recipe.algorithm.knows_word_edges,
    )
    for rank, contest in enumerate(rivals(tokenizer, start, stop), start):
        token = contest[0].token
        sample = [join_pair(word, contest[0]) for word in sample]
        found = map(trace.recipe.spell, islice(words_holding(token, corpus, mark), 200))
        merged = (merged_up_to(word, trace.merges, ranks, rank) for word in found)
        example = next((word for word in chain(sample, merged) if token in word), (token,))
        history.moments.append(Moment(contest, sample, example))
    return history


def end_of_word(tokenizer: Tokenizer) -> str:
    mark = tokenizer.model.end_of_word
    return unspell_bytes(mark).decode() if tokenizer.byte_level else mark


def join_pair(word: Word, merge: Merge) -> Word:
    """As steps.merge_word, for WordPiece too, whose new token is not simply left + right."""
    joined: list[Symbol] = []
    for symbol in word:
        if joined and symbol == merge.right and joined[-1] == merge.left:
            joined[-1] = merge.token
        else:
            joined.append(symbol)
    return tuple(joined)


def merged_up_to(word: Word, merges: tuple[Merge, ...], ranks: dict[Pair, int], last: int) -> Word:
    """The word as it stood after the merge of rank `last`."""
    while (rank := min((ranks.get(p, last + 1) for p in pairwise(word)), default=last + 1)) <= last:
        word = join_pair(word, merges[rank])
    return word


def letters(token: Symbol) -> bytes:
    """What to search a text for, to find a token."""
    return token if isinstance(token, bytes) else token.removeprefix("##").encode()


def words_holding(token: Symbol, corpus: bytes, mark: str) -> Iterator[str]:
    """The words that hold a token's letters. Of a very long word, only the part round them."""
    for match in re.finditer(re.escape(letters(token)), corpus):
        before = corpus[max(match.start() - 60, 0) : match.start()].rpartition(BETWEEN_WORDS)[2]
        after = corpus[match.end() : match.end() + 60].partition(BETWEEN_WORDS)[0]
        if word := (before + match[0] + after).decode(errors="ignore").removesuffix(mark):
            yield word
