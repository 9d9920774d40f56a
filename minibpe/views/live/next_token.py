"""What GPT-2 expects after a prompt: its likeliest next tokens, as bars."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import cycle
from typing import Any

import ipywidgets
import numpy as np

from minibpe.errors import MinibpeError, require_count
from minibpe.formats.loading import load
from minibpe.support.language import _
from minibpe.tensors import next_token_probabilities
from minibpe.tensors.gpt2.transformer import checked_prompt
from minibpe.tensors.gpt2.weights import all_weights
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted, tag
from minibpe.views.live.view import LiveView, text_box
from minibpe.views.picture import Picture

Ids = tuple[int, ...]

TOP, MOST_SHOWN = 8, 50
MAX_TYPED_TOKENS = 150  # more would keep the reader waiting at each key


def show_next_tokens(prompts: Mapping[str, str | Sequence[int]], top: int = 5) -> Picture:
    """Each named prompt, a text or its IDs, above the `top` tokens that GPT-2 finds likeliest."""
    if not isinstance(prompts, Mapping) or not prompts:
        raise MinibpeError('Give a dict of prompts, as in {"plain": "Once upon a"}.')
    require_count("top", top, at_least=1)
    if top > MOST_SHOWN:
        raise MinibpeError(f"That is too much to draw. Use a top of up to {MOST_SHOWN}.")
    gpt2, panels, summaries = load("gpt2"), [], []
    for name, prompt in prompts.items():
        given = gpt2.encode(prompt, allowed_special="all") if isinstance(prompt, str) else prompt
        ids = tuple(checked_prompt(given).tolist())
        panels.append(draw.bold(name) + panel(gpt2, ids, top))
        best, probability = likeliest(ids)[0]
        token = draw.label(gpt2.token_bytes(best)).striptags()
        summaries.append(f"{name}: {token} {percent(probability)}")
    return Picture(draw.columns(*panels), summary="; ".join(summaries))


class NextToken(LiveView):
    """Type a prompt, or two, and see what GPT-2 expects next. Click a token to go on with it.

    `ids` holds each prompt's IDs. A click adds that very ID to them. Typing encodes afresh.
    """

    def __init__(self, prompt: str, other_prompt: str | None = None) -> None:
        self._gpt2 = load("gpt2")
        all_weights()  # any download happens now, under this cell
        self._prompts: dict[str, tuple[str, Ids]] = {}  # for each box, its text and its IDs
        others = {} if other_prompt is None else {"other_text": text_box(other_prompt)}
        super().__init__(self._picture, prompt, title=_("Next token"), **others)
        boxes = ipywidgets.HBox(list(self.controls.values())).add_class("minibpe-columns")
        self.widget.children = [boxes, self._screen]
        self._screen.on_msg(self._go_on)
        # Keys come faster than the model can answer, so a thread draws, and only the latest text.
        self._worker = ThreadPoolExecutor(1)
        self._drawn = self._worker.submit(self._show, self.ids)

    @property
    def ids(self) -> list[Ids]:
        for name, box in self.controls.items():
            if name not in self._prompts or self._prompts[name][0] != box.value:
                encoded = self._gpt2.encode(box.value, allowed_special="all")
                self._prompts[name] = box.value, tuple(encoded)
        return [ids for _text, ids in self._prompts.values()]

    def _go_on(self, screen: object, clicked: dict[str, Any], buffers: object) -> None:
        name, text = clicked["box"], self._gpt2.decode(clicked["ids"])
        self._prompts[name] = text, tuple(clicked["ids"])
        self.controls[name].value = text
        self._redraw(None)  # one more byte of a character may leave the text as it was

    def _redraw(self, change: object) -> None:
        self._drawn.cancel()
        self._drawn = self._worker.submit(self._show, self.ids)

    def _show(self, prompts: list[Ids]) -> None:
        panels = map(self._panel, prompts, self.controls)
        self._screen.show(draw.columns(*panels), draw.note(_("Click a token to go on with it.")))

    def _picture(self, text: str, other_text: str = "") -> Html:
        return draw.columns(*map(self._panel, self.ids))

    def _panel(self, ids: Ids, box: str = "") -> Html:
        if not ids:
            return draw.note(_("Type a few words."))
        if len(ids) > MAX_TYPED_TOKENS:
            advice = _("That is {tokens}. Give a prompt of {most} at most.")
            size = counted(len(ids), "token")
            return draw.problem(advice.format(tokens=size, most=MAX_TYPED_TOKENS))
        return panel(self._gpt2, ids, TOP, box)

    def _standalone(self) -> Html:
        return self._still(self.picture())


@lru_cache(maxsize=256)
def likeliest(ids: Ids) -> list[tuple[int, float]]:
    probabilities = next_token_probabilities(ids)
    best = np.argsort(-probabilities, kind="stable")[:MOST_SHOWN]
    return list(zip(best.tolist(), probabilities[best].tolist(), strict=True))


def panel(gpt2: Tokenizer, ids: Ids, top: int, box: str = "") -> Html:
    """A prompt's tokens, and a bar for each likely one. Those are buttons if a `box` is named."""
    tokens = list(map(gpt2.token_bytes, ids))
    chips = map(draw.chip, tokens, cycle(draw.CYCLE))
    prompt = draw.tied(tokens, list(map(draw.captioned, chips, ids)))
    rows = []
    for token_id, probability in likeliest(ids)[:top]:
        name = draw.chip(gpt2.token_bytes(token_id), title=_("ID {id}").format(id=token_id))
        if box:
            message = json.dumps({"box": box, "ids": [*ids, token_id]})
            name = tag("button", name, data_send=message)
        name = tag("div", name, style="width:7.5em;white-space:normal")
        rows.append((name, probability, percent(probability)))
    bars = draw.section(_("What comes next, says GPT-2"), draw.bars(rows, best=0, full=1))
    return tag("div", prompt, style="margin:0.2em 0 0.4em") + bars


def percent(probability: float) -> str:
    """Few figures, since the last ones differ from one computer to another.

    >>> [percent(p) for p in (0.9999, 0.997, 0.966, 0.0247, 1e-9)]
    ['>99.9%', '99.7%', '97%', '2.5%', '<0.1%']
    """
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.999:
        return ">99.9%"
    return f"{probability:.0%}" if 0.1 <= probability <= 0.99 else f"{probability:.1%}"
