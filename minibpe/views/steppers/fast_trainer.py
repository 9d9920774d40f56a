"""Look inside the fast trainer: which places each merge touches, and how few they are."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from minibpe.errors import MinibpeError
from minibpe.fast.pair_index import GAP, NO_PAIR
from minibpe.fast.rows import Ints
from minibpe.replay.moments import FastTraining, replay
from minibpe.steps import Symbol
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.pictures.tokens import checked_tokenizer
from minibpe.views.steppers.stepper import Stepper

MAX_POSITIONS = 200
APART = "display:inline-block;margin-right:1.5em"


class Work(NamedTuple):
    """What one merge costs, in pairs of neighbours within the distinct words."""

    recounted: int  # all that there are, since steps.count_pairs visits every one
    corrected: int  # those that the fast trainer removes or replaces


def training_work(tokenizer: Tokenizer) -> list[Work]:
    """The work of each merge of a BPE training.

    >>> from minibpe import train
    >>> training_work(train("old older oldest", 258))
    [Work(recounted=13, corrected=8), Work(recounted=10, corrected=7)]
    """
    training = FastTraining(checked_tokenizer(tokenizer))
    pair_at = training.trainer.index.pair_at
    work, before = [], pair_at.copy()
    for _moment in replay(training, len(training.trace.merges), top=1):
        work.append(Work(int((before != NO_PAIR).sum()), int((before != pair_at).sum())))
        before = pair_at.copy()
    return work


def show_pair_index(tokenizer: Tokenizer, **options: Any) -> Stepper:
    """Step through the fast trainer's own array, for a BPE tokenizer trained on a sentence.

    `options` are those of any `Stepper`.

    >>> from minibpe import train
    >>> show_pair_index(train("old older oldest", 258))
    <Pair index: 3 steps>
    """
    training = FastTraining(checked_tokenizer(tokenizer))
    if len(training.trainer.index.symbols) > MAX_POSITIONS:
        raise MinibpeError("That corpus is too long to draw. Train on one sentence.")
    options.setdefault("name", _("The fast trainer's array"))
    return Stepper(frames(training), title="Pair index", **options)


def frames(training: FastTraining) -> Iterator[Html]:
    trainer, index = training.trainer, training.trainer.index

    def drawn(pair: int) -> Html:
        left, right = index.symbols_of(pair)
        return draw.pair(trainer.symbols[left], trainer.symbols[right])

    opening = draw.headline(_("Count once, and note the positions of every pair"))
    places = [[drawn(p), index.counts[p], listed(index.positions(p))] for p in training.leaders(4)]
    yield join(
        [opening, array(training), draw.table([_("pair"), _("count"), _("positions")], places)]
    )

    pairs, counts = index.pair_at.copy(), index.counts.copy()
    for number, moment in enumerate(replay(training, len(training.trace.merges), top=1), 1):
        winner = pairs[index.last_merged[0]]
        title = draw.step_name(_("Merge {number}").format(number=number))
        where = draw.fill(
            _("{pair} is at {positions}: go straight there"),
            pair=drawn(winner),
            positions=listed(np.flatnonzero(pairs == winner)),
        )
        changes = [
            tag("span", drawn(pair), f" {counts[pair]} → {index.counts[pair]} ", style=APART)
            for pair in np.flatnonzero(counts != index.counts).tolist()
        ]
        touched = np.flatnonzero(pairs != index.pair_at).tolist()
        work = _("{touched} of {pairs} touched. The rest lie still.").format(
            touched=len(touched), pairs=counted(int((pairs != NO_PAIR).sum()), "pair")
        )
        words = array(training, moment.contest[0].token, touched)
        changed = draw.section(_("The only counts that change"), *changes)
        yield join([draw.headline(title, where), words, changed, draw.note(work)])
        pairs, counts = index.pair_at.copy(), index.counts.copy()


def listed(positions: Ints) -> str:
    return ", ".join(map(str, positions))


def array(training: FastTraining, new: Symbol = None, touched: Collection[int] = ()) -> Html:
    """Each symbol above its position."""
    index, words = training.trainer.index, []
    for gap, next_gap in pairwise(np.flatnonzero(index.symbols == GAP).tolist()):
        chips = []
        for at in range(gap + 1, next_gap):
            if index.symbols[at] >= 0:
                symbol = training.trainer.symbols[index.symbols[at]]
                tone = "new" if symbol == new else "blue" if at in touched else "plain"
                chips.append(draw.captioned(draw.chip(symbol, tone), at))
        count = index.weight[next_gap]
        times = draw.bold(f"×{count} ", style=draw.SMALL) if count > 1 else ""
        style = "display:inline-block;margin-right:0.9em"
        words.append(tag("span", draw.parted(chips), times, style=style))
    title = _("The distinct words, end to end, with each symbol's position.")
    key = [" ", _("Orange: just merged. Blue: has a new right-hand neighbour.")] if new else []
    return draw.section(join([title, *key]), draw.sized(1.15, *words))
