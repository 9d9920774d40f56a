"""Watch x and y being cut from a stream of IDs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minibpe.errors import MinibpeError, require_count
from minibpe.support.language import _, ngettext
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html
from minibpe.views.pictures.tokens import checked_tokenizer
from minibpe.views.reading_order import as_text
from minibpe.views.steppers.stepper import Frame, Stepper

MAX_BLOCK, IN_SIGHT, MAX_STEPS = 8, 12, 100


class WindowStepper(Stepper):
    """Slide x and y along a stream of IDs, a token at a time.

    >>> from minibpe import train
    >>> WindowStepper(train("old older oldest", 258), [97, 98, 99, 100], block_size=2)
    <x and y along “abcd”: 2 steps>
    """

    def __init__(
        self, tokenizer: Tokenizer, ids: Sequence[int], block_size: int = 4, **options: Any
    ) -> None:
        require_count("block_size", block_size, at_least=1)
        if block_size > MAX_BLOCK:
            raise MinibpeError(f"That is too much to draw. Use a block_size up to {MAX_BLOCK}.")
        if np.ndim(ids) != 1 or len(ids) <= block_size:
            raise MinibpeError(f"Give a list of more than {block_size} IDs: encode a text first.")
        ids = np.asarray(ids[: MAX_STEPS + block_size]).tolist()
        tokens = list(map(checked_tokenizer(tokenizer).token_bytes, ids))
        frames = [
            Frame(*(window(tokens, ids, start, block_size, asking) for asking in (False, True)))
            for start in range(len(ids) - block_size)
        ]
        opening = as_text(*tokens[:IN_SIGHT]).strip()
        super().__init__(frames, title=_("x and y along “{text}”").format(text=opening), **options)


def window(tokens: list[bytes], ids: Sequence[int], start: int, size: int, asking: bool) -> Html:
    stop = start + size
    first = max(0, stop + 1 - IN_SIGHT)
    places = range(first, min(first + IN_SIGHT, len(ids)))

    def column(at: int) -> list[Html]:
        number = draw.code(ids[at])
        x = draw.chip(number, "blue") if start <= at < stop else ""
        y = draw.chip(number, "orange") if start < at <= stop and not asking else ""
        return [draw.cell(each) for each in (draw.captioned(draw.chip(tokens[at]), ids[at]), x, y)]

    blocks = draw.in_blocks([column(at) for at in places], 3)
    names = [(draw.bold(_("stream")), "3em"), (draw.bold("x"), "1.9em"), (draw.bold("y"), "1.9em")]
    questions = []
    for at in range(start + 1, stop + 1):
        seen = draw.chips(tokens[start:at], "blue")
        follows = draw.chip("?") if asking else draw.chip(tokens[at], "orange")
        questions.append([left(seen), draw.cell("→", style="padding:0 0.6em"), left(follows)])
    title = ngettext(
        "{count} question in one window: what comes next?",
        "{count} questions in one window: what comes next?",
        size,
    )
    answer = _("What is y?") if asking else f"y = ids[{start + 1}:{stop + 1}]"
    headline = draw.headline(draw.code(f"x = ids[{start}:{stop}]"), " · ", draw.code(answer))
    stream = draw.facing(tokens, draw.wrapping_table(names, blocks))
    return headline + stream + draw.section(title.format(count=size), draw.bare_table(questions))


def left(content: Html) -> Html:
    return draw.cell(content, style="text-align:left;white-space:normal")
