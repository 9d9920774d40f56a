"""The bits of each code point, being dealt into UTF-8's bytes."""

from collections.abc import Iterable

from minibpe.support.language import _
from minibpe.views import draw
from minibpe.views.draw import Html, tag
from minibpe.views.live.portable import redrawn
from minibpe.views.live.view import LiveView
from minibpe.views.pictures.characters import MAX_CHARACTERS, code_point, large
from minibpe.views.pictures.tokens import shortened

BYTE_TONES = ("blue", "orange", "green", "pink")


def show_utf8(text: str = "Aé蘋𠮷") -> LiveView:
    """A text box, and under it the bits of each code point being dealt into UTF-8's bytes.

    >>> "11101000 E8" in show_utf8("蘋").picture().html.striptags()
    True
    """
    view = LiveView(utf8_table, text, title="UTF-8")
    view.description = {"kind": "utf8"}
    return view


def utf8_table(text: str) -> Html:
    text, warning = shortened(text, MAX_CHARACTERS)
    return utf8_layout(map(utf8_row, text), warning)


def utf8_layout(rows: Iterable[list[Html]], warning: Html) -> Html:
    titles = _("its bits"), _("UTF-8: marker bits in grey, then the same bits")
    header = ["", bits_then_bytes(*map(draw.heading, titles))]
    return redrawn(draw.table((), [header, *rows]), warning)


def utf8_row(character: str) -> list[Html]:
    own_bits: list[Html] = []
    encoded: list[Html] = []
    for byte, tone in zip(character.encode(), BYTE_TONES, strict=False):
        bits = f"{byte:08b}"
        cut = bits.index("0") + 1  # every marker is some ones and then a zero
        own_bits.append(payload_bits(bits[cut:], tone))
        encoded.append(whole_byte(bits[:cut], own_bits[-1], f"{byte:02X}"))
    before, after = draw.join(own_bits, " "), draw.join(encoded, " ")
    return row_layout(character, code_point(character), before, after)


def payload_bits(bits: str, tone: str) -> Html:
    return draw.bold(bits, style=draw.TONES[tone])


def whole_byte(marker: str, payload: Html, in_hex: str) -> Html:
    grey = tag("span", marker, style="opacity:0.7")
    under = tag("sub", " ", in_hex, style="display:block;text-align:center;font-size:1em")
    return tag("span", grey, payload, under, style="display:inline-block")


def row_layout(character: str, point: Html, own_bits: Html, encoded: Html) -> list[Html]:
    name = tag("div", large(character), tag("div", point), style="line-height:1.15")
    return [name, bits_then_bytes(draw.code(own_bits), draw.code(encoded))]


def bits_then_bytes(bits: Html, encoded: Html) -> Html:
    """On a narrow page, the bytes go under the bits."""
    parts = tag("div", bits, style="width:14.5em"), tag("div", encoded, style="flex:1 1 12em")
    return draw.flex(*parts, style="flex-wrap:wrap;align-items:center")
