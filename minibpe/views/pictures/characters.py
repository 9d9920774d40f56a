"""Text at its lowest levels: graphemes, code points and bytes."""

import codecs
from collections.abc import Sequence
from itertools import cycle, islice

import regex

from minibpe.errors import MinibpeError
from minibpe.support.language import _
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import shortened

MAX_CHARACTERS = 12
MAX_BYTES = 24
BOXES = f"{draw.WRAPPING};gap:0.6em 0.3em"

Box = tuple[object, int]  # what to write in it, and how many bytes wide it is


def code_point(character: str) -> Html:
    return draw.code(f"U+{ord(character):04X}")


def show_graphemes(text: str) -> Picture:
    r"""What a reader sees, above the code points that make it, above their bytes.

    >>> show_graphemes("e\u0301")
    <Picture: 1 grapheme, 2 code points, 3 bytes>
    """
    text, warning = shortened(text, MAX_CHARACTERS)
    graphemes = regex.findall(r"\X", text)
    counts = [
        counted(len(graphemes), "grapheme"),
        counted(len(text), "code point"),
        counted(len(text.encode()), "byte"),
    ]
    key = draw.parted(map(draw.chip, (join([count]) for count in counts), draw.CYCLE))
    boxes = draw.in_reading_order(graphemes, map(grapheme_box, graphemes), style=BOXES)
    drawn = tag("div", boxes, style=f"{BOXES};margin-top:0.3em")
    return Picture(key, drawn, warning, summary=", ".join(counts))


def grapheme_box(grapheme: str) -> Html:
    """Its code points wrap under it where the page is narrow."""
    points = []
    for character in grapheme:
        data = character.encode()
        name = tag("div", alone(character), style="height:1.5em") + code_point(character)
        top = draw.cell(box(name, "orange"), span=len(data))
        under = [draw.cell(box(digits, "green")) for digits, _width in byte_boxes(data)]
        points.append(draw.bare_table([[top], under]))
    return tag("div", box(large(grapheme), "blue"), draw.wrapping(*points), dir="ltr")


def show_readings(data: bytes, encodings: Sequence[str]) -> Picture:
    """The same bytes, above the characters that each encoding takes them for.

    >>> show_readings("é".encode(), ["utf-8", "cp1252"])
    <Picture: é, Ã©>
    """
    if not isinstance(data, bytes) or len(data) > MAX_BYTES:
        raise MinibpeError(f'Give up to {MAX_BYTES} bytes, as in "蘋果".encode().')
    rows = [layer(_("the bytes"), byte_boxes(data), draw.CYCLE[0])]
    for encoding, tone in zip(encodings, islice(cycle(draw.CYCLE), 1, None), strict=False):
        name = _("read as {encoding}").format(encoding=encoding)
        rows.append(layer(name, reading(data, encoding), tone))
    summary = ", ".join(data.decode(encoding, errors="replace") for encoding in encodings)
    return Picture(draw.bare_table(rows), summary=summary)


def reading(data: bytes, encoding: str) -> list[Box]:
    try:
        b"a".decode(encoding, errors="replace")  # refuses codecs that are not for text
    except LookupError:
        raise MinibpeError(f'{encoding!r} is not a text encoding. Try "big5" or "gbk".') from None
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    boxes: list[Box] = []
    start = 0
    for end in range(1, len(data) + 1):
        if characters := decoder.decode(data[end - 1 : end], final=end == len(data)):
            boxes.append((large(characters), end - start))
            start = end
    return boxes


def large(text: str) -> Html:
    """Drawn whole, so that the font can join the code points into one sign."""
    return tag("span", text if len(text) > 1 else draw.visible(text), style="font-size:1.7em")


def alone(character: str) -> object:
    """One code point by itself. An accent gets a dotted circle to sit on."""
    if regex.match(r"[\p{Cf}\p{Cc}\ufe00-\ufe0f]", character):
        return draw.code(_("unseen"))
    return "◌" + character if regex.match(r"\p{M}", character) else draw.visible(character)


def byte_boxes(data: bytes) -> list[Box]:
    return [(draw.code(f"{byte:02X}"), 1) for byte in data]


def box(content: object, tone: str) -> Html:
    shape = "margin:2px;padding:0.1em 0.3em;border-radius:0.25em;text-align:center"
    return tag("div", content, style=f"{shape};{draw.TONES[tone]}")


def layer(name: str, boxes: Sequence[Box], tone: str) -> list[Html]:
    """A row of boxes, each as wide as the bytes that it covers."""
    cells = (draw.cell(box(content, tone), span=width) for content, width in boxes)
    return [draw.name_cell(name), *cells]
