"""The course's visual language, as small functions that return HTML.

A plain `str` given to any of them is escaped, and what they return (`Html`) is not escaped again.
Styles are inline, because an untrusted notebook keeps no others. Colours are translucent and text
takes the page's colour, so one picture suits both themes. Sizes are in em, so that they scale,
and none is under SMALL. A repository's preview drops even inline styles, so whatever must line up
is a table, and `unstyled` text parts what colours would have parted.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import groupby

import regex
from markupsafe import Markup, escape

from minibpe.support.language import _, ngettext
from minibpe.views.reading_order import as_text, is_right_to_left, levels_of

Html = Markup

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK = "#56b4e9", "#e69f00", "#009e73", "#cc79a7"
YELLOW, RED, GREY = "#f0e442", "#d55e00", "#8a8f98"
CYCLE = ("blue", "orange", "green", "pink", "yellow")
TONES = {  # the tones that carry a meaning differ in their border too, not in colour alone
    "plain": f"background:{GREY}2b",
    "blue": f"background:{BLUE}4d",
    "orange": f"background:{ORANGE}4d",
    "green": f"background:{GREEN}47",
    "pink": f"background:{PINK}52",
    "yellow": f"background:{YELLOW}4d",
    "new": f"background:{ORANGE}80;outline:2px solid {ORANGE};font-weight:700",
    "bad": f"background:{RED}33;outline:1px dashed {RED}",
    "special": f"background:{PINK}33;outline:1px dotted {PINK}",
}
MONO = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace"
SANS = "font-family:system-ui,'Segoe UI',sans-serif"
SMALL = "font-size:0.85em"  # the least that can be read from the back of a hall
WRAPPING = "display:flex;flex-wrap:wrap;align-items:flex-start"
FROM_THE_RIGHT = "display:inline-block;max-width:100%;text-align:right"
MAX_COLUMNS, PART_COLUMNS = 6, 4  # of a table, and of each part of a wider one
LONG_TOKEN = 20  # in characters. A longer one may need more than a line
CHINESE = regex.compile(r"\p{Han}[\p{Han}\u3001-\u3011！，：；？]*")
UNSEEN = regex.compile(r"([\p{Cc}\p{Cf}\p{Cs}\p{Z}\ufe00-\ufe0f])")
# Python's "surrogateescape" turns a stray byte 80 to FF into U+DC80 to U+DCFF.
STRAY_BYTES = regex.compile(r"([\udc80-\udcff][\udc80-\udcbf]*)")
TEXT_ONLY = ("title", "textarea", "option")  # elements that can hold no others
EMPTY = ("img", "input", "link", "meta")  # elements that hold nothing, and so are never closed
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"  # keeps a line's height when it has nothing to say
SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}


def tag(name: str, /, *children: object, style: str = "", **attributes: object) -> Html:
    """One element. `class_` and `data_link` become `class` and `data-link`.

    >>> print(tag("b", "<i>", title="1 < 2"))
    <b title="1 &lt; 2">&lt;i&gt;</b>
    """
    written = _attribute("style", style) if style else ""
    for key, value in attributes.items():
        written += "" if value in ("", None) else _attribute(key, str(value))
    if name in EMPTY:
        return Html(f"<{name}{written}>")
    content = "".join(map(escape if name in TEXT_ONLY else _text, children))
    return Html(f"<{name}{written}>{content}</{name}>")


@lru_cache(maxsize=1000)  # the same few styles come up again and again
def _attribute(key: str, value: str) -> str:
    return f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'


def join(children: Iterable[object], between: object = "") -> Html:
    return Html(_text(between).join(map(_text, children)))


def _text(child: object) -> str:
    """Chinese is marked as such, so that browsers and screen readers pick its font and voice."""
    if hasattr(child, "__html__"):
        return str(child.__html__())
    text = str(escape(child))
    return text if text.isascii() else CHINESE.sub(r'<span lang="zh">\g<0></span>', text)


def bold(*children: object, style: str = "") -> Html:
    return tag("b", *children, style=style)


def sized(em: float, *children: object) -> Html:
    """A block in larger or smaller type."""
    return tag("div", *children, style=f"font-size:{em}em")


def flex(*children: object, style: str = "") -> Html:
    """Side by side, on one line."""
    return tag("div", *children, style=f"display:flex;{style}".rstrip(";"))


def fill(sentence: str, **blanks: object) -> Html:
    """`sentence.format`, for blanks that may be drawings.

    >>> print(fill("{token} < {count}", token=bold("a"), count=2))
    <b>a</b> &lt; 2
    """
    return join([sentence]).format(**{name: join([value]) for name, value in blanks.items()})


def sentences(*parts: str) -> str:
    """One after another, with a space only in a language that puts one there."""
    return reduce(lambda a, b: _("{first} {second}").format(first=a, second=b), parts or [""])


def unstyled(*children: object) -> Html:
    """What is seen only where styles are stripped."""
    return tag("span", *children, style="display:none")


def parted(drawn: Iterable[Html], tokens: Sequence[str] = ()) -> Html:
    """Chips in a row, in reading order if their `tokens` are given.

    Without styles they read `pine | apple`, and a gap follows the last.
    """
    row = in_reading_order(tokens, drawn, between=unstyled(" | "))
    return row + unstyled("\N{EM SPACE}") if row else row


def in_reading_order(
    texts: Sequence[str], drawn: Iterable[Html], between: object = "", style: str = ""
) -> Html:
    """Join the drawings of some texts, so that Arabic and Hebrew run from right to left.

    A stretch that runs the other way is put in an element of its own, which has this `style`.
    """
    levels = levels_of(texts)
    if not any(levels):
        return join(drawn, between)
    parts = []
    for level, group in groupby(zip(levels, drawn, strict=True), key=lambda part: part[0]):
        html = join((html for _level, html in group), between)
        parts.append((level, tag("span", html, dir="ltr", style=style) if level > 1 else html))
    if all(levels):
        style = style or FROM_THE_RIGHT
    stretches = []
    for is_turned, group in groupby(parts, key=lambda part: part[0] > 0):
        html = join((html for _level, html in group), between)
        stretches.append(tag("span", html, dir="rtl", style=style) if is_turned else html)
    return join(stretches, between)


def facing(tokens: Sequence[str | bytes], *children: object) -> Html:
    """A drawing of these tokens, which is mirrored if they begin in Arabic or Hebrew."""
    if is_right_to_left(*tokens):
        return tag("span", *children, dir="rtl", style=FROM_THE_RIGHT)
    return join(children)


def visible(text: str) -> Html:
    r"""Text in which spaces, newlines and characters that draw nothing can be seen.

    >>> visible("a b\n\x00").striptags()
    'a␣b↵U+0000'
    """
    return label(text)


def _with_signs(text: str) -> Html:
    parts = UNSEEN.split(text)  # every second part is a character that draws nothing
    return join(_sign(part) if index % 2 else part for index, part in enumerate(parts))


def _sign(character: str) -> Html:
    if character in SIGNS:
        return tag("span", SIGNS[character], style="opacity:0.6")
    return tag("span", f"U+{ord(character):04X}", style=f"opacity:0.7;{SMALL}")


def label(token: str | bytes) -> Html:
    r"""A token's text. Bytes that are only part of a character are written in hex.

    >>> label("蘋果".encode()[:5]).striptags()
    '蘋E6 9E'
    """
    drawn = _with_signs(token) if isinstance(token, str) else _with_hex(token)
    return tag("span", drawn, dir="rtl") if is_right_to_left(token) else drawn


def _with_hex(token: bytes) -> Html:
    text = token.decode(errors="surrogateescape")
    parts = STRAY_BYTES.split(text)  # every second part is bytes that make no character
    return join(
        code(part.encode(errors="surrogateescape").hex(" ").upper(), "0.85em")
        if index % 2
        else _with_signs(part)
        for index, part in enumerate(parts)
    )


def is_continuation(byte: int) -> bool:
    return byte & 0b11000000 == 0b10000000


def begins_inside_a_character(token: str | bytes) -> bool:
    return isinstance(token, bytes) and token != b"" and is_continuation(token[0])


def code(text: object, size: str = "0.9em") -> Html:
    return tag("span", text, style=f"{MONO};font-size:{size}", dir="ltr")


def chip(token: str | bytes, tone: str = "plain", title: str = "", link: object = None) -> Html:
    """One token. In a live view, hovering over a chip lights all that share its `link`."""
    content = token if isinstance(token, Html) else label(token)
    style = f"display:inline-block;padding:0 0.25em;margin:2px;border-radius:0.25em;{TONES[tone]}"
    if not isinstance(token, Html) and len(token) > LONG_TOKEN:
        style += ";word-break:break-all"
    return tag("b" if tone == "new" else "span", content, style=style, title=title, data_link=link)


def captioned(drawn: Html, caption: object) -> Html:
    """A chip above its ID, or some other small print."""
    small = f"display:block;{SMALL};line-height:1.2;opacity:0.8;padding:0 0.3em"
    under = tag("sub", " ", caption, style=small)
    style = "display:inline-block;text-align:center;vertical-align:top;margin:0 1px"
    return tag("span", drawn, under, style=style)


def chips(tokens: Sequence[str | bytes], tones: str | Sequence[str] = CYCLE) -> Html:
    """Tokens in a row. `tones` is one tone, or several that repeat."""
    tones = [tones] if isinstance(tones, str) else tones
    return tied(tokens, [chip(token, tones[i % len(tones)]) for i, token in enumerate(tokens)])


def tied(tokens: Sequence[str | bytes], drawn: Sequence[Html]) -> Html:
    """Join drawn tokens. Those that share a character get a bracket, with it underneath."""
    groups: list[slice] = []
    for at, token in enumerate(tokens):
        if at and begins_inside_a_character(token) and isinstance(tokens[at - 1], bytes):
            groups[-1] = slice(groups[-1].start, at + 1)
        else:
            groups.append(slice(at, at + 1))
    texts = [as_text(*tokens[group]) for group in groups]
    return parted(map(_bracket, texts, (drawn[group] for group in groups)), texts)


def _bracket(text: str, drawn: Sequence[Html]) -> Html:
    if len(drawn) == 1:
        return drawn[0]
    line = f"display:block;margin:0 3px;border-top:2px solid {GREY};line-height:1.3"
    under = tag("span", visible(text), style=line)
    box = "display:inline-block;text-align:center;vertical-align:top"
    inside = join(drawn, unstyled(" | "))
    return tag("span", unstyled("("), inside, unstyled(" = "), under, unstyled(")"), style=box)


def pair(left: str | bytes, right: str | bytes, tones: Sequence[str] = ("plain", "plain")) -> Html:
    """Two neighbours that a merge joins."""
    return facing([left, right], chip(left, tones[0]), "+", chip(right, tones[1]))


def open_at(side: str) -> str:
    """More style for a box that runs on past its "left" or "right" side, into the next block."""
    corners = f"border-top-{side}-radius:0;border-bottom-{side}-radius:0"
    return f";margin-{side}:0;border-{side}:0;{corners}"


def bar(fraction: float, colour: str = BLUE) -> Html:
    """A bar that fills `fraction` of the width that it is given."""
    fill = tag("div", style=f"height:0.9em;min-width:2px;border-radius:0.2em;background:{colour}")
    return tag("div", fill, style=f"width:{min(max(fraction, 0), 1):.0%}")


def gauge(
    title: str, size: str, change: int | None, share: float, colour: str, *more: Html
) -> Html:
    """A size in words, by how much it has just changed, and a bar for its share of the whole."""
    changed = "" if change is None else f" ({change:+,})".replace("-", "−")
    track = f"background:{GREY}2b;border-radius:0.2em;margin:2px"
    level = tag("div", bar(share, colour), style=track)
    return section(title, bold(size), changed, " ", *more, level)


def bars(
    rows: Iterable[tuple[object, float, object]], best: int | None = None, full: float = 0
) -> Html:
    """A bar chart from rows of (label, value, the value in words). Row `best` stands out.

    The value `full` fills the width. By default that is the greatest.
    """
    rows = list(rows)
    full = full or max((row[1] for row in rows), default=0) or 1
    lines = []
    for index, (name, value, words) in enumerate(rows):
        length = bar(value / full, ORANGE if index == best else BLUE)
        middle = cell(length, style="width:100%;min-width:2em;padding:0 0.6em")
        figure = cell(bold(words) if index == best else words, style="text-align:right")
        lines.append([cell(name, style="text-align:left"), middle, figure])
    return bare_table(lines, "width:100%;max-width:44em")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    """A quiet table, with rules between its rows. An empty `header` is left out.

    A wide one is drawn in parts, which wrap on a narrow page. Each repeats the first column.
    """
    if len(header) > MAX_COLUMNS:
        parts, whole = [], [list(header), *map(list, rows)]
        for start in range(1, len(header), PART_COLUMNS):
            names, *values = ([row[0], *row[start : start + PART_COLUMNS]] for row in whole)
            parts.append(table(names, values))
        return wrapping(*parts, gap="1.5em")
    rule = f"text-align:left;padding:0.2em 0.8em 0.2em 0;border:0;border-bottom:1px solid {GREY}40"
    lines = [[tag("th", heading(name), style=rule) for name in header]] if header else []
    lines += [[tag("td", value, style=rule) for value in values] for values in rows]
    return bare_table(lines)


def bare_table(rows: Iterable[Iterable[Html]], style: str = "") -> Html:
    """A table of `cell`s, without the stripes and small type that JupyterLab adds.

    Its borders and padding are for where styles are stripped.
    """
    lines = (tag("tr", *cells, style="background:transparent") for cells in rows)
    style = f"border:0;border-collapse:collapse;table-layout:auto;margin:0;font-size:1em;{style}"
    drawn = tag("table", *lines, style=style.rstrip(";"), border=1, cellpadding=4)
    return tag("div", drawn, style="overflow-x:auto")


def wrapping_table(
    names: Sequence[tuple[object, str]], blocks: Iterable[Sequence[Sequence[Html]]]
) -> Html:
    """A wide table, given as blocks of columns, which wrap as words do on a narrow page."""
    return wrapping(*level_tables(names, blocks))


def level_tables(
    names: Sequence[tuple[object, str]], blocks: Iterable[Sequence[Sequence[Html]]]
) -> list[Html]:
    """`names` holds each row's name and its height, which keeps the blocks level."""
    tables: list[Html] = []
    for block in blocks:
        rows = []
        for (name, height), cells in zip(names, block, strict=True):
            shown = unstyled(name) if tables else tag("div", name, style="margin-right:0.5em")
            rows.append([cell(shown, style=f"text-align:left;height:{height}"), *cells])
        tables.append(bare_table(rows))
    return tables


def in_blocks(columns: Sequence[Sequence[Html]], size: int) -> Iterator[Sequence[Sequence[Html]]]:
    """For `wrapping_table`: `size` columns of cells at a time, turned into rows."""
    for start in range(0, len(columns), size):
        yield list(zip(*columns[start : start + size], strict=True))


def wrapping(*children: object, gap: str = "0", kind: str = "") -> Html:
    """Side by side, as many as fit on a line."""
    return tag("div", *children, style=f"{WRAPPING};gap:0.6em {gap}", class_=kind)


def cell(*children: object, span: int = 1, style: str = "", title: str = "") -> Html:
    """A cell for `bare_table`, `span` columns wide."""
    style = f"border:0;padding:0;text-align:center;white-space:nowrap;{style}".rstrip(";")
    return tag("td", *children, style=style, colspan=span if span > 1 else None, title=title)


def name_cell(name: object) -> Html:
    """The cell that names its row."""
    return cell(heading(name), style="text-align:left;padding-right:0.8em")


def heading(text: object) -> Html:
    """The small label above a part of a picture."""
    return tag("div", text, style=f"{SMALL};font-weight:600;opacity:0.75;margin:0 2px")


def headline(*children: object) -> Html:
    """The one sentence that says what a picture or a step shows."""
    return tag("div", *children, style="font-size:1.25em;margin:0 2px 0.4em")


def step_name(name: str) -> Html:
    """What opens a headline, such as "Merge 3"."""
    return bold(name, " ", style="margin-right:0.6em")


def note(*children: object) -> Html:
    return tag("div", *children, style="font-size:0.9em;opacity:0.8;margin:0.2em 2px")


def problem(*children: object) -> Html:
    return note(chip("!", "bad"), " ", *children)


def section(title: object, *children: object) -> Html:
    return tag("div", heading(title), *children, style="margin-bottom:0.6em")


def columns(*children: object) -> Html:
    """Side by side, or one above the other where the page is narrow."""
    cells = (tag("div", child, style="flex-grow:1;width:19em;min-width:0") for child in children)
    return flex(*cells, style="flex-wrap:wrap;gap:0 2em")


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "token"), counted(1200, "token")
    ('1 token', '1,200 tokens')
    """
    phrases = {
        "byte": ngettext("{count} byte", "{count} bytes", number),
        "character": ngettext("{count} character", "{count} characters", number),
        "code point": ngettext("{count} code point", "{count} code points", number),
        "edge": ngettext("{count} edge", "{count} edges", number),
        "grapheme": ngettext("{count} grapheme", "{count} graphemes", number),
        "merge": ngettext("{count} merge", "{count} merges", number),
        "pair": ngettext("{count} pair", "{count} pairs", number),
        "path": ngettext("{count} path", "{count} paths", number),
        "piece": ngettext("{count} piece", "{count} pieces", number),
        "token": ngettext("{count} token", "{count} tokens", number),
        "word": ngettext("{count} word", "{count} words", number),
    }
    if noun in phrases:
        return phrases[noun].format(count=f"{number:,}")
    return f"{number:,} {noun}{'s' if number != 1 and noun.isascii() else ''}"
