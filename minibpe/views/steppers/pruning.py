"""Watch Unigram learn its vocabulary: each round drops the pieces that would be missed least."""

from collections.abc import Iterator, Sequence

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

    def __init__(
        self, tokenizer: Tokenizer, *, step: int = 0, projector: bool = False, predict: bool = False
    ) -> None:
        trace = checked_tokenizer(tokenizer).trace
        if trace is None or not trace.rounds:
            raise MinibpeError(
                'Give a tokenizer from minibpe.train(..., algorithm="unigram"). '
                "If this is one, every piece fitted, so none was pruned: ask for fewer tokens."
            )
        super().__init__(
            frames(trace, tokenizer.vocab_size),
            title="PruningStepper",
            name=_("Pruning to {tokens}").format(tokens=counted(tokenizer.vocab_size, "token")),
            step=step,
            projector=projector,
            predict=predict,
        )


def frames(trace: Trace, vocab_size: int) -> Iterator[Frame]:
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
    opening = draw.headline(Html(_("<b>Start</b> with far too many pieces")))
    yield Frame(join([opening, gauges(0), draw.section(_("What happens"), rule)]))
    for at, each in enumerate(trace.rounds, 1):
        name = tag("b", _("Round {number}").format(number=at), " ", style="margin-right:0.6em")
        kept, dropped = each.kept[:PIECES_SHOWN], each.removed[:PIECES_SHOWN]
        mixed = draw.chips(sorted(piece for piece, _loss in [*kept, *dropped]), "plain")
        ask = draw.headline(name, _("Which {count} of these will go?").format(count=len(dropped)))
        question = join([ask, gauges(at - 1), tag("div", mixed, style="font-size:1.3em")])
        gone = counted(sizes[at - 1] - sizes[at], "piece")
        told = draw.headline(Html(_("{round}drops {pieces}")).format(round=name, pieces=gone))
        greatest = max(loss for _piece, loss in [*kept, *dropped])
        lists = draw.columns(
            draw.section(_("Kept: the greatest losses"), losses(kept, "blue", greatest)),
            draw.section(_("Dropped: the smallest losses"), losses(dropped, "bad", greatest)),
        )
        total = the_rest(trace, vocab_size) if at == len(trace.rounds) else ""
        yield Frame(join([told, gauges(at), lists, total]), question)


def the_rest(trace: Trace, vocab_size: int) -> Html:
    """Why the rounds end short of the size that was asked for."""
    pieces, fallback = trace.rounds[-1].size_after, len(trace.recipe.fallback_tokens)
    sentence = _("{pieces} + {special} special = {total}.")
    if fallback:
        sentence = _(
            "{pieces} + {bytes} bytes for unseen characters + {special} special = {total}."
        )
    return draw.note(
        sentence.format(
            pieces=counted(pieces, "piece"),
            bytes=fallback,
            special=vocab_size - pieces - fallback,
            total=counted(vocab_size, "token"),
        )
    )


def gauge(title: str, values: list[int], at: int, noun: str, colour: str) -> Html:
    change = f" ({values[at] - values[at - 1]:+,})".replace("-", "−") if at else ""
    track = f"background:{draw.GREY}2b;border-radius:0.2em;margin:2px"
    level = tag("div", draw.bar(values[at] / (max(values) or 1), colour), style=track)
    return draw.section(title, tag("b", counted(values[at], noun)), change, level)


def losses(pieces: Sequence[tuple[str, float]], tone: str, greatest: float) -> Html:
    """Both lists share one scale, so that a small loss looks small."""
    rows = (
        tag(
            "div",
            tag("div", draw.chip(piece, tone), style="min-width:7em;white-space:nowrap"),
            tag("div", draw.bar(loss / (greatest or 1), draw.ORANGE), style="flex-grow:1"),
            tag("div", number(loss), style="min-width:4.5em;text-align:right"),
            style="display:flex;align-items:center",
        )
        for piece, loss in pieces
    )
    return join(rows)
