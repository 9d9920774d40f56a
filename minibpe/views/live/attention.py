"""What each token takes from those before it, in GPT-2's first block."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from minibpe.errors import MinibpeError, require_count
from minibpe.support.language import _
from minibpe.tensors import Embedding
from minibpe.tensors.gpt2.transformer import HEADS, attend, layer_norm
from minibpe.tensors.gpt2.weights import TOKENS, block_weights
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, cell
from minibpe.views.live.view import LiveView
from minibpe.views.pictures.tokens import checked_tokenizer
from minibpe.views.reading_order import sides_of

MAX_TOKENS = 24
SHADE = "#2b87c4"  # a mid tone, on which both black and white figures can be read
DEEPEST = 200  # the opacity of 100%, out of 255


def show_attention(gpt2: Tokenizer, text: str, head: int = 0) -> LiveView:
    """One head of GPT-2's first block, on a text that the reader types. It downloads 28 MB."""
    gpt2 = checked_tokenizer(gpt2)
    if gpt2.vocab_size != TOKENS:
        raise MinibpeError('These weights need GPT-2\'s own tokenizer: minibpe.load("gpt2").')
    require_count("head", head, at_least=0)
    if head >= HEADS:
        raise MinibpeError(f"There is no head {head}: use 0 to {HEADS - 1}.")
    embedding, weights = Embedding.pretrained("gpt2"), block_weights()

    def picture(text: str, head: int) -> Html:
        ids = gpt2.encode(text, allowed_special=())
        if not ids:
            return draw.note(_("Type a few words."))
        shown = ids[:MAX_TOKENS]
        _output, attention = attend(layer_norm(embedding(shown), weights, "ln_1"), weights)
        grid = attention_grid(list(map(gpt2.token_bytes, shown)), attention[head])
        notes = [_("Head {head}: what each row takes from each column, in %.").format(head=head)]
        if len(ids) > MAX_TOKENS:
            notes.append(_("Only the first {count} tokens are drawn.").format(count=MAX_TOKENS))
        return draw.note(draw.sentences(*notes)) + grid

    slider = ipywidgets.IntSlider(head, 0, HEADS - 1, description=_("head"))
    return LiveView(picture, text, title=_("Attention"), head=slider)


def attention_grid(tokens: Sequence[bytes], attention: Any) -> Html:
    """A triangle. Each column's token stands on top of it, in the room that the triangle leaves."""
    behind, ahead = sides_of(*tokens)

    def share(value: float) -> Html:
        percent = round(100 * float(value))
        colour = f"background:{SHADE}{percent * DEEPEST // 100:02x};border:1px solid {draw.GREY}40"
        return cell(percent, style=f"width:2.2em;padding:0 0.1em;line-height:1.4;{colour}")

    def column_name(column: int) -> Html:
        style = f"text-align:{behind};padding:0 0.4em"
        return cell("↓", draw.label(tokens[column]), span=len(tokens) - column + 1, style=style)

    rows = [[cell(), column_name(0)]]
    for row, token in enumerate(tokens):
        style = f"text-align:{ahead};padding:0 0.4em;width:1em"
        name = cell(draw.bold(draw.label(token)), style=style)
        after = column_name(row + 1) if row + 1 < len(tokens) else cell()
        rows.append([name, *map(share, attention[row, : row + 1]), after])
    return draw.facing(tokens, draw.bare_table(rows))
