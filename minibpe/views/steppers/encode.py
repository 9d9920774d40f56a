"""Watch BPE encode one text: of the merges that fit, always the one that was learned first."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.models.bpe import BPE
from minibpe.models.bpe_heap import NO_MERGE
from minibpe.pipeline.pretokenizer import checked_text
from minibpe.steps import Pair, Symbol
from minibpe.support.language import _
from minibpe.text.unicode import spell_bytes
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.pictures.tokens import checked_tokenizer, show_tokens
from minibpe.views.reading_order import as_text
from minibpe.views.steppers.merge import draw_word
from minibpe.views.steppers.stepper import Frame, Stepper

MAX_BYTES = 400
CANDIDATES_SHOWN = 6


class EncodeStepper(Stepper):
    """Step through the merges that a BPE tokenizer, trained or loaded, applies to a text.

    >>> from minibpe import train
    >>> EncodeStepper(train("old older oldest", 258), "bold")
    <EncodeStepper: 4 steps>
    """

    def __init__(self, tokenizer: Tokenizer, text: str, **options: Any) -> None:
        tokenizer = checked_tokenizer(tokenizer)
        if not isinstance(tokenizer.model, BPE):
            raise MinibpeError("Only BPE encodes by merging. For this tokenizer, use show_stages.")
        if len(checked_text(text).encode()) > MAX_BYTES:
            raise MinibpeError(f"The text is over {MAX_BYTES} bytes long. Give a sentence or two.")
        name = _("Encoding {text}").format(text=text[:40])
        super().__init__(
            frames(tokenizer, tokenizer.model, text), title="EncodeStepper", name=name, **options
        )


def frames(tokenizer: Tokenizer, model: BPE, text: str) -> Iterator[Frame]:
    """The merges are those that `explain` recorded. Words take turns, in order of rank."""
    explained = tokenizer.explain(text).words
    words = [list(word.symbols) for word in explained]
    waiting = [list(word.merges) for word in explained]
    tones = [["plain"] * len(word) for word in words]
    opening = draw.headline(_("Start from the smallest symbols"))
    rule = draw.note(_("A merge's rank is its place in the list that training made, from 0."))
    yield Frame(join([opening, row(words, tones), rule]))
    while any(waiting):
        rank, _position, left, right = min(merges[0] for merges in waiting if merges)
        ranks = ranks_of(model, {pair for word in words for pair in pairwise(word)})
        best = sorted(ranks, key=ranks.__getitem__)[:CANDIDATES_SHOWN]
        tones = [[tone.replace("new", "blue") for tone in word] for word in tones]
        unranked = candidates(sorted(best), None, len(ranks))
        question = join([draw.headline(_("Which merge comes next?")), row(words, tones), unranked])
        for word, word_tones, merges in zip(words, tones, waiting, strict=True):
            while merges and merges[0].rank == rank:
                at = merges.pop(0).position
                word[at : at + 2], word_tones[at : at + 2] = [left + right], ["new"]
        made = [draw.pair(left, right), " → ", draw.chip(left + right, "new")]
        headline = draw.headline(draw.step_name(_("Rank {rank}").format(rank=f"{rank:,}")), *made)
        ranked = candidates(best, ranks, len(ranks))
        yield Frame(join([headline, row(words, tones), ranked]), question)
    done = draw.headline(_("Done: no merge fits any more, so each token gets its ID"))
    yield Frame(join([done, draw.sized(1.2, show_tokens(tokenizer, text))]))


def ranks_of(model: BPE, pairs: set[Pair]) -> dict[Pair, int]:
    """Those of the pairs that are merges."""

    def as_token(symbol: Symbol) -> str:
        return spell_bytes(symbol) if isinstance(symbol, bytes) else symbol

    places = {(left, right): model.place(as_token(left), as_token(right)) for left, right in pairs}
    return {pair: place for pair, place in places.items() if place != NO_MERGE}


def row(words: list[list[Symbol]], tones: list[list[str]]) -> Html:
    drawn = draw.in_reading_order([as_text(*word) for word in words], map(draw_word, words, tones))
    return draw.section(counted(sum(map(len, words)), "token"), draw.sized(1.4, drawn))


def candidates(pairs: list[Pair], ranks: dict[Pair, int] | None, total: int) -> Html:
    """The merges that fitted. Without `ranks`, as a question."""
    cards = []
    for pair in pairs:
        tone = "orange" if ranks and pair == pairs[0] else "plain"
        rank = draw.note(_("rank {rank}").format(rank=f"{ranks[pair]:,}" if ranks else "?"))
        cards.append(tag("div", draw.pair(*pair, (tone, tone)), rank, style="text-align:center"))
    if total > len(pairs):
        cards.append(draw.note(_("and {count} more").format(count=total - len(pairs))))
    title = _("Merges that fitted: the lowest rank wins") if ranks else _("Merges that fit")
    return draw.section(title, draw.flex(*cards, style="flex-wrap:wrap;gap:0 1.6em"))
