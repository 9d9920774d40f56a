"""IDs on their way to a model: padded batches, and token files."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from minibpe.errors import MinibpeError
from minibpe.support.language import _
from minibpe.tensors import Vocab
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, cell, tag
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer

MAX_ROWS, MAX_COLUMNS = 16, 32


def show_batch(batch: ArrayLike, vocabulary: Vocab, mask: ArrayLike | None = None) -> Picture:
    """Rows of IDs under their tokens, and beside them the mask, which greys out the padding.

    >>> show_batch([[1, 1], [1, 0]], Vocab(["<PAD>", "ha"]), mask=[[1, 1], [1, 0]])
    <Picture: ha ha / ha <PAD>>
    """
    ids = rectangle(batch)
    real = np.ones_like(ids) if mask is None else rectangle(mask)
    if real.shape != ids.shape:
        raise MinibpeError(f"The mask must have the batch's shape, {ids.shape}, not {real.shape}.")
    lines = [vocabulary.lookup_tokens(row) for row in ids.tolist()]
    rows = [
        [cell(batch_chip(*each)) for each in zip(tokens, row, flags, strict=True)]
        for tokens, row, flags in zip(lines, ids.tolist(), real.tolist(), strict=True)
    ]
    words = [token for line in lines for token in line]
    parts = [draw.section(_("tokens and IDs"), draw.facing(words, wrapped(rows, 4)))]
    if mask is not None:
        bits = [list(map(mask_cell, flags)) for flags in real.tolist()]
        parts.append(draw.section(_("mask"), draw.facing(words, wrapped(bits, 8))))
    return Picture(draw.wrapping(*parts, gap="2em"), summary=" / ".join(map(" ".join, lines)))


def wrapped(rows: list[list[Html]], wraps_after: int) -> Html:
    names = [("", "3.2em")] * len(rows)  # one height, so that the mask is level with the tokens
    return draw.wrapping_table(names, draw.in_blocks(list(zip(*rows, strict=True)), wraps_after))


def rectangle(rows: ArrayLike) -> Any:
    try:
        array = np.asarray(rows)
    except (ValueError, TypeError):
        raise MinibpeError("The rows differ in length. Pad them first.") from None
    if array.ndim != 2 or array.dtype.kind not in "iub":
        raise MinibpeError("Give rows of whole numbers, as in [[5, 6], [8, 0]].")
    if len(array) > MAX_ROWS or array.shape[1] > MAX_COLUMNS:
        raise MinibpeError(f"That is too much to draw. Give batch[:{MAX_ROWS}, :{MAX_COLUMNS}].")
    return array.astype(np.int64)


def batch_chip(token: str, token_id: int, is_real: int) -> Html:
    looks_special = token[:1] + token[-1:] in ("<>", "[]")
    tone = "special" if looks_special else "blue"
    drawn = draw.captioned(draw.chip(token, tone if is_real else "plain"), token_id)
    return drawn if is_real else tag("span", drawn, style="opacity:0.7")


def mask_cell(flag: int) -> Html:
    return cell(draw.chip(draw.code(flag), "green" if flag else "plain"))


def show_token_file(tokenizer: Tokenizer, data: bytes) -> Picture:
    """The first bytes of a uint16 token file, two by two, with the ID and token of each pair.

    >>> from minibpe import train
    >>> show_token_file(train("old older oldest", 258), bytes([98, 0, 1, 1]))
    <Picture: 4 bytes, which are the IDs [98, 257]>
    """
    if not isinstance(data, bytes) or not 0 < len(data) <= 2 * MAX_COLUMNS or len(data) % 2:
        raise MinibpeError(f"Give an even number of bytes, 2 to {2 * MAX_COLUMNS}, as data[:12].")
    tokenizer = checked_tokenizer(tokenizer)
    ids, rows = [], []
    for low, high in zip(data[::2], data[1::2], strict=True):
        ids.append(low + 256 * high)
        written = draw.chip(draw.code(f"{low:02X}"), "blue") + " "
        written += draw.chip(draw.code(f"{high:02X}"), "orange")
        token = draw.chip(tokenizer.token_bytes(ids[-1]))
        rows.append([written, f"{low} + 256×{high}", ids[-1], token])
    header = [_("bytes"), _("low + 256×high"), _("ID"), _("token")]
    summary = _("{count} bytes, which are the IDs {ids}").format(count=len(data), ids=ids)
    return Picture(draw.table(header, rows), summary=summary)
