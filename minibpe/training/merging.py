"""Set the fast trainer going: for train(), for extend(), and for the views that replay them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from minibpe.fast.flat import code_points, spelled_bytes, symbol_ids
from minibpe.fast.merge_training import MergeTrainer
from minibpe.fast.rows import Rows
from minibpe.models.bpe import BPE
from minibpe.pipeline.encoder import Encoder
from minibpe.support.language import N_
from minibpe.support.progress import progress_bar
from minibpe.text.unicode import unspell_bytes
from minibpe.trace import Merge, Trace
from minibpe.training.recipe import Algorithm

MayMerge = Callable[[str, str, str], bool]  # given the left token, the right, and the two joined


@dataclass(frozen=True)
class Outset:
    """How the words are spelled before the first merge."""

    algorithm: Algorithm
    alphabet: list[str]  # as the model spells it
    byte_level: bool
    end_of_word: str
    earlier: BPE | None = None  # the model that is being extended. Its tokens are the alphabet

    @cached_property
    def encoder(self) -> Encoder | None:
        return Encoder(self.earlier, self.byte_level) if self.earlier else None

    def spell(self, words: list[str]) -> Rows:
        """Each word as indexes of the alphabet."""
        if self.encoder:
            return self.encoder.bulk.encode_distinct(words)
        letters = (spelled_bytes if self.byte_level else code_points)(words)
        index_of = {symbol: index for index, symbol in enumerate(self.alphabet)}
        indexes = symbol_ids(letters, index_of, self.algorithm.prefix, self.end_of_word)
        narrowest = np.min_scalar_type(-len(self.alphabet))  # a signed type that holds each index
        return Rows(indexes.astype(narrowest), letters.lengths)

    def trainer(self, trace: Trace, may_merge: MayMerge) -> MergeTrainer:
        assert self.algorithm.trainer, "only an algorithm that merges has one"
        return self.algorithm.trainer(
            self.spell(list(trace.word_counts)),
            np.fromiter(trace.word_counts.values(), np.int64),
            self.alphabet,
            min_frequency=trace.min_frequency,
            tie_break=trace.tie_break,
            prefix=self.algorithm.prefix,
            as_symbol=unspell_bytes if self.byte_level else str,
            allowed=may_merge,
        )


def learn_merges(
    outset: Outset, trace: Trace, room: int, may_merge: MayMerge
) -> tuple[list[str], Trace]:
    """The new tokens, as the model spells them, and the trace with the merges that made them."""
    trainer = outset.trainer(trace, may_merge)
    trace = replace(trace, corpus_tokens=trainer.corpus_tokens)
    merges: list[Merge] = []
    with progress_bar(N_("Merging"), total=room, unit=N_(" merges")) as bar:
        while len(merges) < room and (made := trainer.step(at_most=room - len(merges))):
            merges += made
            bar.update(len(made))
    tokens = trainer.tokens[len(outset.alphabet) :]
    return tokens, replace(trace, merges=tuple(merges), refused=frozenset(trainer.refused))


def spelled_pairs(tokens: list[str], trace: Trace) -> list[tuple[str, str]]:
    """A trace's merges may be bytes. The model spells each byte with one character."""
    cuts = (len(merge.left) for merge in trace.merges)
    return [(token[:cut], token[cut:]) for token, cut in zip(tokens, cuts, strict=True)]
