"""A split pattern at work: which of its parts cut each piece of a text."""

import re
from collections import Counter
from typing import Any, NamedTuple

import ipywidgets
import regex

from minibpe.errors import MinibpeError
from minibpe.formats.well_known import QWEN_PATTERN
from minibpe.support.language import N_, _
from minibpe.text.quirks.foreign_pattern import PART, RefusedPattern, translate, within_time
from minibpe.text.split import GPT2_PATTERN, GPT4_PATTERN, GPT4O_PATTERN
from minibpe.training.splits import SplitChoice
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.live.view import LiveView, text_box
from minibpe.views.pictures.tokens import shortened

MAX_CHARACTERS = 500
VIOLET = "#8a63e0"
COLOURS = (
    *(draw.BLUE, draw.ORANGE, draw.GREEN, draw.PINK),
    *(draw.YELLOW, draw.RED, VIOLET, draw.GREY),
)
CHIP = "display:inline-block;padding:0 0.25em;margin:2px;border-radius:0.25em;word-break:break-all"
FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
OPENING_FLAGS = re.compile(r"\A\(\?[imsx]+\)")
UNCLOSED_PROPERTY = re.compile(r"\\[pP]\{[\w =]*+(?!\})")  # regex would take it for plain letters


class RealPattern(NamedTuple):
    model: str
    source: str
    meanings: list[str]  # of its parts, in order


ENDING = N_("an English ending")
LETTERS = N_("letters, with one space or sign before them")
THREE_DIGITS = N_("up to three digits")
SIGNS = N_("signs, with the line ends after them")
LINE_ENDS = N_("whitespace up to a line end")
LEFTOVERS = [N_("whitespace, less its last character"), N_("any other whitespace")]
REAL_PATTERNS = {
    "gpt2": RealPattern(
        "GPT-2", GPT2_PATTERN, [ENDING, N_("letters"), N_("digits"), N_("signs"), *LEFTOVERS]
    ),
    "gpt4": RealPattern(
        "GPT-4",
        GPT4_PATTERN,
        [ENDING, LETTERS, THREE_DIGITS, SIGNS, N_("whitespace at the end"), LINE_ENDS, *LEFTOVERS],
    ),
    "gpt4o": RealPattern(
        "GPT-4o",
        GPT4O_PATTERN,
        [N_("a word"), N_("a word in capitals"), THREE_DIGITS, SIGNS, LINE_ENDS, *LEFTOVERS],
    ),
    "qwen": RealPattern(
        "Qwen", QWEN_PATTERN, [ENDING, LETTERS, N_("one digit"), SIGNS, LINE_ENDS, *LEFTOVERS]
    ),
}


class Piece(NamedTuple):
    text: str
    part: int | None  # counted from 1. None for the text between two matches


def show_split(text: str, split: SplitChoice = "gpt2") -> LiveView:
    """A text, a pattern to choose or edit, and each piece in the colour of the part that cut it.

    `split` is "gpt2", "gpt4", "gpt4o", "qwen" or a compiled pattern. It is read as `regex` does.

    >>> show_split("It's 2024", "gpt4")
    <Split: "It's 2024">
    """
    if isinstance(split, re.Pattern | regex.Pattern) and isinstance(split.pattern, str):
        flags = "".join(letter for letter, flag in FLAGS.items() if split.flags & flag)
        source = (f"(?{flags})" if flags else "") + OPENING_FLAGS.sub("", split.pattern)
    elif isinstance(split, str) and split in REAL_PATTERNS:
        source = REAL_PATTERNS[split].source
    else:
        raise MinibpeError(
            f"Unknown split {split!r}. Choose one of: {', '.join(REAL_PATTERNS)}. "
            "A pattern of your own goes through regex.compile first."
        )
    options = {real.model: real.source for real in REAL_PATTERNS.values()} | {_("Your own"): ""}
    menu = ipywidgets.Dropdown(options=options, description=_("Split"))
    editor = text_box(source, description=_("Pattern"))

    def name_the_pattern(change: object = None) -> None:
        menu.value = editor.value if editor.value in options.values() else ""

    def fill_the_editor(change: object) -> None:
        editor.value = menu.value or editor.value

    name_the_pattern()
    editor.observe(name_the_pattern, "value")
    menu.observe(fill_the_editor, "value")
    return LiveView(split_picture, text, title=_("Split"), menu=menu, pattern=editor)


def parts_of(source: str) -> list[str]:
    r"""Cut a pattern at each | that is not in a group, in a class or after a backslash.

    >>> parts_of("(a|b)+|[|]|c")
    ['(a|b)+', '[|]', 'c']
    """
    parts, depth = [""], 0
    for item in (match[0] for match in PART.finditer(source)):
        if item == "|" and depth == 0:
            parts.append("")
            continue
        parts[-1] += item
        if item.startswith("("):
            depth += 1
        elif item == ")":
            depth -= 1
    return parts


def with_named_parts(source: str) -> "regex.Pattern[str]":
    """The same pattern with a group round each part, so that a match tells which part made it."""
    body = OPENING_FLAGS.sub("", source)
    named = (f"(?<part_{number}>{part})" for number, part in enumerate(parts_of(body), 1))
    return regex.compile(source.removesuffix(body) + "|".join(named))


def require_sound(source: str) -> None:
    """Raise regex.error, with the place, for what `regex` refuses or this picture cannot draw."""
    skeleton = ""
    for item in PART.finditer(source):
        if unclosed := UNCLOSED_PROPERTY.match(source, item.start()):
            raise regex.error(_("a } is missing"), source, unclosed.end())
        if re.fullmatch(r"\\[1-9]", item[0]):  # our own groups would change what it refers to
            raise regex.error(_("here, a group must be referred to by name"), source, item.start())
        if item[0].startswith("("):
            skeleton += "("
        else:
            skeleton += item[0] if item[0][0] in "){*+?" else "x"
    translate(skeleton)  # refuses repeats that would fill the memory, as (a{9999}){9999} would
    regex.compile(source)


def fault(source: str, error: Any) -> Html:
    """A regex.error's reason, and the pattern as typed, with a mark where reading stopped."""
    at = len(source) if error.pos is None else error.pos
    marked = [draw.visible(source[:at]), draw.chip("▲", "bad"), draw.visible(source[at:])]
    where = tag("div", draw.code(join(marked)), style="word-break:break-all")
    told = draw.problem(_("This pattern cannot be used as it is: {why}").format(why=error.msg))
    return told + where


def pieces_of(text: str, pattern: "regex.Pattern[str]") -> list[Piece]:
    """The whole text in pieces, by a pattern from `with_named_parts`.

    >>> pieces_of("in 42", with_named_parts("[a-z]+|[0-9]+"))
    [Piece(text='in', part=1), Piece(text=' ', part=None), Piece(text='42', part=2)]
    """

    def search(text: str, **options: Any) -> list["regex.Match[str]"]:
        return list(pattern.finditer(text, **options))

    pieces, position = [], 0
    for match in within_time(pattern, text, search):
        number = int(str(match.lastgroup).removeprefix("part_"))
        pieces += [Piece(text[position : match.start()], None), Piece(match[0], number)]
        position = match.end()
    pieces.append(Piece(text[position:], None))
    return [piece for piece in pieces if piece.text]


def split_picture(text: str, pattern: str, menu: str = "") -> Html:
    """The menu only fills the editor. What is drawn is always the editor's `pattern`."""
    text, warning = shortened(text, MAX_CHARACTERS)
    if not pattern:
        return draw.note(_("Type a pattern, or choose one from the menu."))
    try:
        require_sound(pattern)
        compiled = with_named_parts(pattern)
    except regex.error as error:
        return fault(pattern, error)
    except (RefusedPattern, OverflowError, ValueError):
        return draw.problem(_("This pattern is too large. Use smaller repeats, or fewer."))
    try:
        pieces = pieces_of(text, compiled)
    except RefusedPattern:
        slow = _("This pattern is too slow on this text. Look for a repeat inside a repeat.")
        return draw.problem(slow)

    parts = parts_of(pattern)
    chips = [piece_chip(piece, parts) for piece in pieces]
    row = draw.parted(chips, [piece.text for piece in pieces])
    drawn = draw.section(counted(len(pieces), "piece"), row)
    return join([drawn, legend(parts, pieces), warning])


def piece_chip(piece: Piece, parts: list[str]) -> Html:
    if piece.part is None:
        tip = _("No part matches this text.")
    else:
        tip = _("Part {number}: {part}").format(number=piece.part, part=parts[piece.part - 1])
    return draw.captioned(chip(piece.text, piece.part, tip), mark(piece.part))


def mark(part: int | None) -> str:
    return "–" if part is None else str(part)


def chip(text: str, part: int | None, tip: str = "") -> Html:
    if part is None:
        look = f"outline:1px dashed {draw.GREY}"
    else:
        colour = COLOURS[(part - 1) % len(COLOURS)]
        look = f"background:{colour}4d;border-bottom:2px solid {colour}"
    return tag("span", draw.visible(text), style=f"{CHIP};{look}", title=tip, data_link=mark(part))


def legend(parts: list[str], pieces: list[Piece]) -> Html:
    """A row for each part. One that is still a part of a real pattern is put into words too."""
    meaning_of = {
        part: _(meaning)
        for real in REAL_PATTERNS.values()
        for part, meaning in zip(parts_of(real.source), real.meanings, strict=True)
    }
    rows: dict[int | None, Html] = {}
    for number, part in enumerate(parts, 1):
        written = tag("span", draw.code(draw.visible(part)), style="word-break:break-all")
        rows[number] = join([meaning_of.get(part, ""), "\N{EN SPACE}", written])
    counts = Counter(piece.part for piece in pieces)
    if counts[None]:
        rows[None] = join([_("text between matches, which no part takes")])
    return draw.bare_table(legend_row(part, words, counts[part]) for part, words in rows.items())


def legend_row(part: int | None, words: Html, count: int) -> list[Html]:
    return [
        draw.cell(chip(mark(part), part)),
        draw.cell(words, style="text-align:left;white-space:normal;padding:0 0.6em"),
        draw.cell(counted(count, "piece") if count else "", style="text-align:right"),
    ]
