"""Type a text, drag the vocabulary size, and see the tokens, IDs and bytes change."""

from functools import lru_cache

import ipywidgets

from minibpe.models.bpe import BPE
from minibpe.pipeline.pretokenizer import Allowed
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted
from minibpe.views.live.portable import redrawn, saved_vocabulary
from minibpe.views.live.view import LiveView
from minibpe.views.pictures.tokens import (
    byte_chips,
    checked_tokenizer,
    id_chips,
    shortened,
    token_row,
)

MAX_CHARACTERS = 1000


class Playground(LiveView):
    """A tokenizer to play with. For BPE, a slider takes the later merges away.

    >>> from minibpe import train
    >>> Playground(train("old older oldest", 258), "bold")
    <Playground: 'bold'>
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        text: str = "I have an apple. 我有一顆蘋果。",
        *,
        allowed_special: Allowed = (),
    ) -> None:
        self._tokenizer = tokenizer = checked_tokenizer(tokenizer)
        self._allowed_special = allowed_special
        self._with_merges = lru_cache(maxsize=1)(tokenizer.with_merges)
        self._merges = tokenizer.model.merge_count if isinstance(tokenizer.model, BPE) else 0
        slider = ipywidgets.IntSlider(
            value=tokenizer.vocab_size,
            min=max(tokenizer.vocab_size - self._merges, 0),
            max=tokenizer.vocab_size,
            description=_("Vocabulary size"),
            readout_format=",d",
            style={"description_width": "initial"},
            layout={"width": "auto"},
        )
        controls = {"vocab_size": slider} if self._merges else {}
        super().__init__(self._picture, text, title=_("Playground"), **controls)
        if not allowed_special and (vocabulary := saved_vocabulary(tokenizer)):
            sizes = [slider.min, slider.max]
            self.description = {"kind": "playground", "vocabulary": vocabulary, "sizes": sizes}

    def _picture(self, text: str, vocab_size: int | None = None) -> Html:
        tokenizer = self._tokenizer
        size = tokenizer.vocab_size if vocab_size is None else vocab_size
        if dropped := tokenizer.vocab_size - size:
            tokenizer = self._with_merges(self._merges - dropped)
        text, warning = shortened(text, MAX_CHARACTERS)
        tokens = tokenizer.explain(text, allowed_special=self._allowed_special).tokens
        counts = [(len(tokens), "token"), (len(text), "character"), (len(text.encode()), "byte")]
        return playground_layout(
            counts=[counted(number, noun) for number, noun in counts],
            title=_("Tokens, from a vocabulary of {size:,}").format(size=size),
            tokens=token_row(tokenizer, tokens, linked=True),
            ids=id_chips(tokens, linked=True),
            data=byte_chips(tokens, [token.data for token in tokens]),
            warning=warning,
        )


def playground_layout(
    counts: list[str], title: str, tokens: Html, ids: Html, data: Html, warning: Html
) -> Html:
    sentence = _("{tokens} for {characters}, {bytes}")
    sizes = draw.fill(sentence, tokens=draw.bold(counts[0]), characters=counts[1], bytes=counts[2])
    row = draw.section(title, draw.sized(1.2, tokens))
    numbers = draw.columns(draw.section(_("IDs"), ids), draw.section(_("Bytes"), data))
    return redrawn(draw.headline(sizes), row, numbers, warning)
