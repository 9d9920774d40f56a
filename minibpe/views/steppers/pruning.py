"""Watch Unigram learn its vocabulary: each round drops the pieces that would be missed least."""

from collections.abc import Iterator, Sequence
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Trace
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.pictures.lattice import number
from minibpe.views.pictures.tokens import checked_tokenizer
from minibpe.views.steppers.stepper import Frame, Stepper

PIECES_SHOWN = 4


class PruningStepper(Stepper):
    """Step through the rounds of a Unigram tokenizer from `train`.

    >>> from minibpe import train
    >>> PruningStepper(train("sea sea seal seal", 9, algorithm="unigram"))
    <PruningStepper: 5 steps>
    """

    def __init__(self, tokenizer: Tokenizer, **options: Any) -> None:
        trace = checked_tokenizer(tokenizer).trace
        if trace is None or trace.algorithm != "unigram":
            raise MinibpeError('Give a tokenizer from minibpe.train(..., algorithm="unigram").')
        if not trace.rounds:
            raise MinibpeError("Nothing was pruned. Train on more text, or ask for fewer tokens.")
        name = _("Pruning to {tokens}").format(tokens=counted(tokenizer.vocab_size, "token"))
        drawn = frames(trace, tokenizer)
        super().__init__(drawn, title="PruningStepper", name=name, **options)


def frames(trace: Trace, tokenizer: Tokenizer) -> Iterator[Frame]:
    sizes = [trace.rounds[0].size_before, *(each.size_after for each in trace.rounds)]
    lengths = [*(each.corpus_tokens for each in trace.rounds), trace.tokens_after_pruning]

    def gauges(at: int) -> Html:
        return draw.columns(
            gauge(_("The vocabulary"), sizes, at, "piece", draw.BLUE),
            gauge(_("The whole text"), lengths, at, "token", draw.GREEN),
        )

    rule = _(
        "Each round estimates the probabilities by EM, then drops up to a quarter of the longer "
        "pieces: those whose loss would hurt least. Single characters always stay."
    )
    opening = draw.headline(_("Start with far too many pieces"))
    yield Frame(join([opening, gauges(0), draw.section(_("What happens"), rule)]))
    for at, each in enumerate(trace.rounds, 1):
        name = draw.step_name(_("Round {number}").format(number=at))
        kept, dropped = each.kept[:PIECES_SHOWN], each.removed[:PIECES_SHOWN]
        mixed = draw.chips(sorted(piece for piece, _loss in [*kept, *dropped]), "plain")
        ask = draw.headline(name, _("Which {count} of these will go?").format(count=len(dropped)))
        question = join([ask, gauges(at - 1), draw.sized(1.3, mixed)])
        gone = counted(sizes[at - 1] - sizes[at], "piece")
        told = draw.headline(draw.fill(_("{round}drops {pieces}"), round=name, pieces=gone))
        greatest = max(loss for _piece, loss in [*kept, *dropped])
        lists = draw.columns(
            draw.section(_("Kept: the greatest losses"), losses(kept, "blue", greatest)),
            draw.section(_("Dropped: the smallest losses"), losses(dropped, "bad", greatest)),
        )
        total = the_rest(trace, tokenizer) if at == len(trace.rounds) else ""
        yield Frame(join([told, gauges(at), lists, total]), question)


def the_rest(trace: Trace, tokenizer: Tokenizer) -> Html:
    """Why the rounds end short of the size that was asked for."""
    pieces, vocab_size = trace.rounds[-1].size_after, tokenizer.vocab_size
    fallback = 256 if tokenizer.model.byte_fallback else 0
    sentence = _("{pieces} + {special} special = {total}.")
    if fallback:
        sentence = _(
            "{pieces} + {bytes} bytes for unseen characters + {special} special = {total}."
        )
    special, total = vocab_size - pieces - fallback, counted(vocab_size, "token")
    left = counted(pieces, "piece")
    return draw.note(sentence.format(pieces=left, bytes=fallback, special=special, total=total))


def gauge(title: str, values: list[int], at: int, noun: str, colour: str) -> Html:
    change = values[at] - values[at - 1] if at else None
    share = values[at] / (max(values) or 1)
    return draw.gauge(title, counted(values[at], noun), change, share, colour)


def losses(pieces: Sequence[tuple[str, float]], tone: str, greatest: float) -> Html:
    """Both lists share one scale, so that a small loss looks small."""
    rows = []
    for piece, loss in pieces:
        name = tag("div", draw.chip(piece, tone), style="min-width:7em;white-space:nowrap")
        bar = tag("div", draw.bar(loss / (greatest or 1), draw.ORANGE), style="flex-grow:1")
        figure = tag("div", number(loss), style="min-width:4.5em;text-align:right")
        rows.append(draw.flex(name, bar, figure, style="align-items:center"))
    return join(rows)
