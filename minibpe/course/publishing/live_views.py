"""The scripts that let a reader type into a saved Playground, UTF-8 table or Pipeline.

static/typing.js tokenizes. What it draws comes from here: the views' own HTML, with {blanks}.
"""

import json
from functools import cache
from typing import Any

import numpy as np
from bs4 import Tag

from minibpe.course.publishing.addresses import Place
from minibpe.course.publishing.pages import static
from minibpe.errors import MinibpeError
from minibpe.formats.loading import load
from minibpe.support.language import _, current_language
from minibpe.views import draw, reading_order
from minibpe.views.draw import Html, join, tag
from minibpe.views.live import pipeline, playground, utf8
from minibpe.views.live.portable import PUBLISHED, published_name, tables_of
from minibpe.views.pictures import characters

KINDS = ("playground", "utf8", "pipeline")


def typing_scripts(cell: Tag, place: Place) -> dict[str, bytes]:
    """What this cell's views need, by file name."""
    scripts = {}
    for view in cell.select(".minibpe-still[data-view]"):
        description = json.loads(str(view["data-view"]))
        if description.get("kind") not in KINDS:
            continue
        name = description.get("vocabulary")
        if isinstance(name, str):
            try:
                scripts[f"vocabulary-{name}.js"] = vocabulary_script(name)
            except MinibpeError as error:
                place.warn(f"its picture stays still, for want of the vocabulary {name}. {error}")
                del view["data-view"]
                continue
        scripts[f"typing-{current_language()}.js"] = typing_script()
    return scripts


@cache
def vocabulary_script(name: str) -> bytes:
    """A script, because a page on file:// can fetch no other kind of file."""
    if name not in PUBLISHED:
        raise MinibpeError("This minibpe does not know it. Run the cell again, and save.")
    tokenizer = load(name)
    if published_name(tokenizer) != name:
        raise MinibpeError(f'Here, load("{name}") gives another one. Check MINIBPE_DATA.')
    tables = tables_of(tokenizer)
    return f"(window.vocabularies ??= {{}})[{json.dumps(name)}] = {json.dumps(tables)};\n".encode()


def typing_script() -> bytes:
    parts = {
        **token_parts(),
        "order": order_parts(),
        "controls": controls(),
        "style": str(tag("style", Html(static("typing.css")))),
        "playground": playground_parts(),
        "utf8": utf8_parts(),
        "pipeline": pipeline_parts(),
    }
    return f"(() => {{\nconst parts = {json.dumps(parts)};\n{static('typing.js')}}})();\n".encode()


def blank(name: str) -> Html:
    return join([f"{{{name}}}"])


def controls() -> dict[str, Html]:
    label = _("Type any text")
    box = tag(
        "textarea", rows=2, placeholder=label, aria_label=label, spellcheck="false", dir="auto"
    )
    slider = tag("input", type="range", autocomplete="off") + tag("output")
    return {
        "box": box,
        "labelledBox": tag("label", draw.heading(label), box),
        "slider": tag("label", draw.heading(_("Vocabulary size")), slider),
    }


def token_parts() -> dict[str, Any]:
    def in_any_tone(content: str, title: str = "") -> str:
        chip = draw.chip(content, "plain", title, link="{link}")
        return str(chip).replace(draw.TONES["plain"], "{tone}")

    title, long_text = _("ID {id}, bytes {bytes}"), "x" * (draw.LONG_TOKEN + 1)
    two_halves = [b"{whole}", b"\x80"]
    cut_short = _("Only the first {limit:,} of {length:,} characters are used.")
    return {
        "tones": [draw.TONES[tone] for tone in draw.CYCLE],
        "token": in_any_tone("{label}", title),
        "longToken": in_any_tone(long_text, title).replace(long_text, "{label}"),
        "longerThan": draw.LONG_TOKEN,
        "number": in_any_tone(draw.code("{number}")),
        "bracket": draw.tied(two_halves, [blank("chips"), Html()]),
        "partOfCharacter": str(draw.label(b"\xff")).replace("FF", "{bytes}"),
        "signs": {character: draw.visible(character) for character in draw.SIGNS},
        "unseen": str(draw.visible("\0")).replace("0000", "{point}"),
        "cutShort": draw.note(cut_short),
    }


def order_parts() -> dict[str, Any]:
    return {
        "kinds": list(reading_order.KINDS.items()),
        "notText": reading_order.NOT_TEXT.pattern,
        "rightToLeftRun": reading_order.RIGHT_TO_LEFT_RUN,
        "leftToRightRun": reading_order.LEFT_TO_RIGHT_RUN,
        "stretch": tag("span", blank("inside"), dir="{way}"),
        "fromTheRight": draw.facing(["\N{ARABIC LETTER BEH}"], blank("inside")),
    }


def playground_parts() -> dict[str, Any]:
    def singular_and_plural(noun: str) -> list[Html]:
        return [join([draw.counted(n, noun).replace(str(n), "{count:,}")]) for n in (1, 2)]

    picture = playground.playground_layout(
        counts=["{tokenCount}", "{characterCount}", "{byteCount}"],
        title=_("Tokens, from a vocabulary of {size:,}"),
        tokens=blank("tokens"),
        ids=blank("ids"),
        data=blank("data"),
        warning=blank("warning"),
    )
    nouns = {noun: singular_and_plural(noun) for noun in ("token", "character", "byte")}
    return {"limit": playground.MAX_CHARACTERS, "picture": picture, "nouns": nouns}


def utf8_parts() -> dict[str, Any]:
    cells = utf8.row_layout("{character}", draw.code("U+{point}"), blank("bits"), blank("bytes"))
    picture = str(utf8.utf8_layout([cells], blank("warning")))
    row = picture[picture.rindex("<tr") : picture.rindex("</table>")]
    return {
        "limit": characters.MAX_CHARACTERS,
        "picture": picture.replace(row, "{rows}"),
        "row": row,
        "payloads": [utf8.payload_bits("{bits}", tone) for tone in utf8.BYTE_TONES],
        "byte": utf8.whole_byte("{marker}", blank("payload"), "{hex}"),
    }


def pipeline_parts() -> dict[str, Any]:
    places = [blank(str(place)) for place in range(pipeline.BLOCK_SIZE + 1)]
    later = _("The later stages need Python. Open the notebook to take this text further.")
    return {
        "limit": pipeline.MAX_CHARACTERS,
        "encoded": pipeline.token_stages(blank("warning"), blank("tokens"), blank("ids")),
        "batched": pipeline.batch_stages(blank("data"), blank("batch"), "{x}", "{shape}", "cpu"),
        "batches": {n: pipeline.x_and_y(places[: n + 1]) for n in range(1, len(places))},
        "blockSize": pipeline.BLOCK_SIZE,
        # get_batch's seeded start lies this share of the way through the starts that are possible.
        "startShare": np.random.default_rng(pipeline.BATCH_SEED).integers(2**32) / 2**32,
        "tooShort": pipeline.too_short(),
        "later": draw.note(later),
    }
