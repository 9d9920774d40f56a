"""One text through several tokenizers, lined up on the text's own characters."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle, takewhile
from typing import NamedTuple

from minibpe.errors import MinibpeError
from minibpe.pipeline.pretokenizer import Allowed, checked_allowed
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.live.view import LiveView
from minibpe.views.pictures.tokens import (
    TONE_OF_KIND,
    checked_tokenizer,
    shortened,
    symbol_of,
    title,
)
from minibpe.views.reading_order import levels_of, sides_of

MAX_CHARACTERS = 500
LINE_WIDTH = 21  # of a block, in em, roughly. One fits a phone, and two fit a slide
COLOURS = ("blue", "green", "yellow", "plain", "orange")  # unlike the special and the unknown
CHIP = "margin:2px 1px;padding:0 0.15em;border-radius:0.25em;line-height:1.3"
BLOCKS = f"{draw.WRAPPING};gap:0.6em 0"
ID = f"display:block;{draw.SMALL};line-height:1.1;opacity:0.8"


class Chip(NamedTuple):
    label: Html
    tone: str
    share: int  # of its cell's spare width
    tip: str


class Cell(NamedTuple):
    """Tokens that cover columns start to end. Character i is column i + 1.

    The first and last columns are for the tokens that a template puts round the text.
    """

    start: int
    end: int
    chips: list[Chip]
    width: float


def compare(
    text: str,
    tokenizers: Mapping[str, Tokenizer] | Iterable[Tokenizer],
    *,
    ids: bool = True,
    allowed_special: Allowed = (),
) -> LiveView:
    """A text box, and under it the text as each tokenizer cuts it. Give a dict to name them.

    >>> from minibpe import train
    >>> compare("bold", {"small": train("old old", 256), "large": train("old old", 258)})
    <Comparison: 'bold'>
    """
    if isinstance(tokenizers, Iterable) and not isinstance(tokenizers, Mapping):
        tokenizers = {
            f"{number}. {type(tokenizer.model).__name__}": tokenizer
            for number, tokenizer in enumerate(map(checked_tokenizer, tokenizers), 1)
        }
    if not isinstance(tokenizers, Mapping) or not tokenizers:
        raise MinibpeError('Give the tokenizers to compare, as in {"GPT-2": gpt2, "T5": t5}.')
    named = {name: checked_tokenizer(tokenizer) for name, tokenizer in tokenizers.items()}
    picture = partial(comparison, named, ids=ids, allowed_special=allowed_special)
    return LiveView(picture, text, title=_("Comparison"))


def comparison(
    tokenizers: dict[str, Tokenizer], text: str, ids: bool, allowed_special: Allowed
) -> Html:
    """Each tokenizer has a colour, by which its row is known after the table has wrapped."""
    text, warning = shortened(text, MAX_CHARACTERS)
    names, rows = [], []
    for (name, tokenizer), tone in zip(tokenizers.items(), cycle(COLOURS)):
        names.append(draw.chip(join([name]), tone))
        allowed = allowed_by(tokenizer, tokenizers.values(), allowed_special)
        rows.append(cells(tokenizer, text, tone, ids, allowed))
    counts = [sum(len(cell.chips) for cell in row) for row in rows]
    chart = draw.bars((name, n, counted(n, "token")) for name, n in zip(names, counts, strict=True))

    height = "2.7em" if ids else "1.9em"
    titles = [(draw.heading(_("text")), "1.7em"), *((name, height) for name in names)]
    indent = 1 + max(em(str(name)) for name in tokenizers)
    bounds = list(lines(text, rows, indent))
    tables = draw.level_tables(titles, (block(text, rows, *each, ids) for each in bounds))
    texts, groups = zip(*kept_together(text, tables, bounds, rows), strict=True)
    ordered = draw.in_reading_order(texts, groups, style=BLOCKS)
    table = tag("div", ordered, style=f"{BLOCKS};margin-top:0.5em")
    return join([chart, draw.unstyled(draw.visible(text)), table, warning])


def allowed_by(tokenizer: Tokenizer, compared: Iterable[Tokenizer], allowed: Allowed) -> Allowed:
    """A token that is special only to the other tokenizers is plain text to this one."""
    allowed = checked_allowed(allowed)
    if isinstance(allowed, str):
        return allowed
    of_any = {token for other in compared for token in specials(other)}
    return [token for token in allowed if token in specials(tokenizer) or token not in of_any]


def specials(tokenizer: Tokenizer) -> set[str]:
    return {token.content for token in tokenizer.added_tokens if token.special}


def cells(
    tokenizer: Tokenizer, text: str, colour: str = "plain", ids: bool = True, allowed: Allowed = ()
) -> list[Cell]:
    """Tokens that share a character share a cell."""
    row: list[Cell] = []
    begun = False
    for token in tokenizer.explain(text, allowed_special=allowed).tokens:
        start, end = token.span[0] + 1, max(token.span[1], token.span[0] + 1) + 1
        share = token.span[1] - token.span[0]  # a ▁ that stands for no character does not stretch
        if token.word is None and not token.data:
            start = len(text) + 1 if begun else 0
            end, share = start + 1, 1
        else:
            begun = True
        label = draw.label(symbol_of(tokenizer, token))
        number = str(token.id) if ids else ""
        width = 0.5 + max(em(label.striptags()), 0.9 * em(number))
        if ids:
            label += tag("sub", " ", number, style=ID)
        tone = TONE_OF_KIND.get(token.kind, colour)
        cell = Cell(start, end, [Chip(label, tone, share, title(token))], width)
        if row and start < row[-1].end:
            last = row.pop()
            chips, width = last.chips + cell.chips, last.width + cell.width
            cell = Cell(last.start, max(end, last.end), chips, width)
        row.append(cell)
    return row


def drawn(chip: Chip, open_sides: Sequence[str] = (), ids: bool = False) -> Html:
    """A token that runs over two blocks is open where they meet, so that its parts are one box."""
    style = f"flex-grow:{chip.share};{CHIP};{draw.TONES[chip.tone]}"
    if open_sides:
        style = style.replace("outline", "border") + f";height:{2.25 if ids else 1.3}em"
    style += "".join(map(draw.open_at, open_sides))
    return tag("span", chip.label, style=style, title=chip.tip)


def em(text: str) -> float:
    """Roughly how wide a text is drawn."""
    return sum(1 if ord(character) >= 0x2E80 else 0.6 for character in text)  # CJK starts there


def lines(text: str, rows: list[list[Cell]], indent: float = 0) -> Iterator[tuple[int, int]]:
    """Cut the columns into blocks. Of the cuts that fit, take the last through fewest tokens."""
    widths = [{cell.start: cell.width for cell in row} for row in rows]
    widths.append(dict(enumerate(map(em, text), 1)))
    crossed = Counter(at for row in rows for cell in row for at in range(cell.start + 1, cell.end))
    last = len(text) + 2
    cuts = [*range(2, len(text) + 1), last]  # a template's tokens stay with the text
    levels = levels_of(text)  # a block runs one way only
    turns = [at + 1 for at in range(1, len(text)) if levels[at] != levels[at - 1]] + [last]
    start, room = 0, LINE_WIDTH - indent

    def fits(end: int) -> bool:
        return max(sum(row.get(at, 0) for at in range(start, end)) for row in widths) <= room

    while start < last:
        turn = next(cut for cut in turns if cut > start)
        later = [cut for cut in cuts if start < cut <= turn]
        fitting = list(takewhile(fits, later)) or later[:1]
        end = turn if turn in fitting else min(reversed(fitting), key=lambda cut: crossed[cut])
        yield start, end
        start, room = end, LINE_WIDTH


def kept_together(
    text: str, tables: list[Html], bounds: list[tuple[int, int]], rows: list[list[Cell]]
) -> Iterator[tuple[str, Html]]:
    """Blocks that share a token stay on one line where they fit. A slide makes a pair fit."""
    columns, levels = ["", *text, ""], [0, *levels_of(text), 0]
    group, first = [], 0
    for table, (_start, end) in zip(tables, bounds, strict=True):
        group.append(table)
        is_shared = any(cell.start < end < cell.end for row in rows for cell in row)
        if not is_shared or levels[end] != levels[end - 1]:
            kind = "minibpe-pair" if len(group) == 2 else ""
            joined = draw.wrapping(*group, kind=kind) if len(group) > 1 else table
            yield "".join(columns[first:end]), joined
            group, first = [], end


def block(text: str, rows: list[list[Cell]], start: int, end: int, ids: bool) -> list[list[Html]]:
    rule = f"border-bottom:1px solid {draw.GREY}80"
    characters = ["", *text, ""][start:end]
    behind, ahead = sides_of(*characters)
    table = [[draw.cell(draw.visible(character), style=rule) for character in characters]]
    for row in rows:
        line, column = [], start
        for cell in (cell for cell in row if start < cell.end and cell.start < end):
            left, right = max(cell.start, start), min(cell.end, end)
            *whole, last = cell.chips
            open_sides = [ahead] if cell.end > end else []
            if cell.start < start:
                whole, last = [], Chip(draw.unstyled("←"), last.tone, 1, "")
                open_sides.append(behind)
            chips = [*map(drawn, whole), drawn(last, open_sides, ids)]
            line += [draw.cell()] * (left - column)
            line.append(draw.cell(draw.flex(draw.parted(chips)), span=right - left))
            column = right
        table.append(line)
    return table
