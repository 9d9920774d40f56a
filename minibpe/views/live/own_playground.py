"""A playground for a tokenizer that a student wrote: two functions, and their tables."""

from collections.abc import Callable, Mapping
from itertools import cycle
from numbers import Integral
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.support.language import _, ngettext
from minibpe.views import draw
from minibpe.views.draw import Html, join
from minibpe.views.guarded import guarded
from minibpe.views.live.view import UNSEEN_INPUT, LiveView
from minibpe.views.pictures.tokens import shortened

MAX_CHARACTERS = 500

Tables = tuple[dict[bytes, int], dict[tuple[bytes, bytes], int]]


class OwnPlayground(LiveView):
    """Runs `encode(text, vocab, ranks)` and `decode(ids, vocab)` with each named pair of tables.

    >>> OwnPlayground(lambda *_: [7], lambda *_: "a", {"Mine": ({b"a": 7}, {})}, "a")
    <Playground: 'a'>
    """

    def __init__(
        self,
        encode: Callable[..., Any],
        decode: Callable[..., Any],
        tables: Mapping[str, Tables],
        text: str = "I have an apple. 我有一顆蘋果。",
    ) -> None:
        self._encode, self._decode, self._tables = encode, decode, dict(tables)
        self._tokens = {
            name: {token_id: token for token, token_id in vocab.items()}
            for name, (vocab, _ranks) in tables.items()
        }
        super().__init__(self._picture, text, title=_("Playground"))

    def _picture(self, text: str) -> Html:
        text, warning = shortened(text, MAX_CHARACTERS)
        return join([*(self._row(name, text) for name in self._tables), warning])

    def _row(self, name: str, text: str) -> Html:
        vocab, ranks = self._tables[name]
        ids = run(self._encode, text, vocab, ranks)
        known = self._tokens[name]
        if not isinstance(ids, list | tuple) or not all(
            isinstance(each, Integral) and each in known for each in ids
        ):
            advice = _("encode must return a list of IDs of the vocab, not {answer}.")
            raise MinibpeError(advice.format(answer=f"{ids!r:.60}"))
        tokens = [known[token_id] for token_id in ids]
        chips = map(draw.chip, tokens, cycle(draw.CYCLE))
        row = draw.tied(tokens, list(map(draw.captioned, chips, ids)))
        decoded = run(self._decode, ids, vocab)
        if decoded == text:
            verdict = draw.note(_("✓ Decoding gives the text back."))
        else:
            verdict = draw.problem(_("Decoding gives another text: {text}").format(text=decoded))
        title = ngettext(
            "{name}: {count:,} token, from a vocabulary of {size:,}",
            "{name}: {count:,} tokens, from a vocabulary of {size:,}",
            len(ids),
        ).format(name=name, count=len(ids), size=len(vocab))
        return draw.section(title, draw.sized(1.15, row), verdict)


def run(function: Callable[..., Any], *arguments: Any) -> Any:
    """A loop that never ends would freeze the kernel, with no cell to interrupt."""
    with guarded(function, UNSEEN_INPUT, f"{getattr(function, '__name__', '')}:"):
        return function(*arguments)
