"""Run a training one merge at a time, and note what it had no time to: the rivals, and a sample.

Widgets and the worksheet all read this one replay. It drives either the fast trainer, which is set
up again from a trace, or three functions like those of steps.py (own_functions.py).
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from minibpe import steps
from minibpe.errors import MinibpeError
from minibpe.fast.pair_index import GAP
from minibpe.models.bpe import BPE
from minibpe.replay.own_functions import PlainTraining
from minibpe.steps import Symbol, Word
from minibpe.text.unicode import spell_bytes, unspell_bytes
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Merge, Trace
from minibpe.training.algorithms import ALGORITHMS
from minibpe.training.merging import Outset

RIVALS = 5
REACH = 60  # of a very long word, an example holds only so many positions on each side


class Moment(NamedTuple):
    contest: list[Merge]  # the winner, then the pairs that came closest
    sample: list[Word]  # after the merge
    example: Word  # a word of the corpus that holds the new token


def replay(
    training: "FastTraining | PlainTraining",
    merges: int,
    sample: Sequence[Word] = (),
    top: int = RIVALS,
) -> Iterator[Moment]:
    """Each merge is made only when it is asked for, so `training` can be looked at in between."""
    for _ in range(merges):
        contest = training.next_contest(top)
        if not contest:
            return
        token = contest[0].token
        sample = training.merged(sample, contest[0])
        examples = [word for word in sample if token in word]
        yield Moment(contest, sample, examples[0] if examples else training.word_with(token))


def merge_trace(tokenizer: Tokenizer) -> Trace:
    trace = tokenizer.trace
    if trace is None or ALGORITHMS[trace.algorithm].trainer is None:
        raise MinibpeError(
            "This replays training: give it a BPE or WordPiece tokenizer from minibpe.train() or "
            "minibpe.extend(). To watch a loaded one, use EncodeStepper."
        )
    return trace


class FastTraining:
    """The training that made a tokenizer, as it stood after its first `start` merges."""

    def __init__(self, tokenizer: Tokenizer, start: int = 0) -> None:
        self.trace = trace = merge_trace(tokenizer)
        self.mark = end_of_word(tokenizer)
        self.outset = outset_of(tokenizer, trace)
        self.trainer = self.outset.trainer(trace, lambda a, b, _: (a, b) not in trace.refused)
        self.done = 0
        while self.done < start and (made := self.trainer.step(at_most=start - self.done)):
            self.done += len(made)

    def spell(self, words: list[str]) -> list[Word]:
        """Other words, after the merges that have been made so far."""
        if self.outset.encoder:
            spelled = [self.as_word(self.outset.encoder.encode_words([word])) for word in words]
        else:  # a sample may hold characters that the alphabet lacks
            spelled = [steps.spell(word, self.mark, self.outset.byte_level) for word in words]
        if prefix := self.trainer.prefix:
            spelled = [(first, *(prefix + each for each in rest)) for first, *rest in spelled]
        for merge in self.trace.merges[: self.done]:
            spelled = self.merged(spelled, merge)
        return spelled

    def as_word(self, indexes: list[int]) -> Word:
        return tuple(self.trainer.symbols[index] for index in indexes if index >= 0)

    def leaders(self, top: int) -> list[int]:
        trainer = self.trainer
        return [
            pair for pair in trainer.best_pairs(top) if trainer.allowed(*trainer.spelling(pair))
        ]

    def next_contest(self, top: int) -> list[Merge]:
        """Make one merge. Gives the best few pairs, the winner first; or none, if training ends."""
        leaders = self.trainer.describe(self.leaders(top)) if top > 1 else []
        made = self.trainer.step(at_most=1)
        if not made:
            return []
        self.done += 1
        losers = [Merge(*pair) for pair in leaders if pair[:2] != made[0][:2]]
        return [*made, *losers][:top]

    def merged(self, words: Sequence[Word], merge: Merge) -> list[Word]:
        return [join_pair(word, merge) if merge.left in word else word for word in words]

    def word_with(self, token: Symbol) -> Word:
        """The commonest word that holds the token just made."""
        index = self.trainer.index
        at = index.last_merged.item(index.weight[index.last_merged].argmax())
        before = index.symbols[max(at - REACH, 0) : at].tolist()
        onward = index.symbols[at : at + REACH].tolist()
        head = list(takewhile(lambda symbol: symbol != GAP, reversed(before)))
        tail = list(takewhile(lambda symbol: symbol != GAP, onward))
        return self.as_word(head[::-1] + tail)


def outset_of(tokenizer: Tokenizer, trace: Trace) -> Outset:
    model, byte_level = tokenizer.model, tokenizer.byte_level
    alphabet = list(map(spell_bytes, trace.alphabet) if byte_level else trace.alphabet)
    earlier = None
    if trace.extends and isinstance(model, BPE):
        old_vocab = {token: index for token, index in model.vocab.items() if index < len(alphabet)}
        earlier = model.with_tables(old_vocab, model.merges[: trace.earlier_merges])
    return Outset(ALGORITHMS[trace.algorithm], alphabet, byte_level, model.end_of_word, earlier)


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
