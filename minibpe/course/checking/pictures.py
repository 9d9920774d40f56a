"""A result of `check` as a picture: the student's answer beside the target."""

from difflib import SequenceMatcher
from typing import Any

from minibpe.course.checking.compare import plain
from minibpe.course.checking.findings import Findings, short_repr, shorten
from minibpe.support.language import _
from minibpe.views import Picture, draw
from minibpe.views.draw import Html, join, tag

LOOKS = {"passed": ("✓", draw.BLUE), "failed": ("✗", draw.RED), "not attempted": ("○", draw.GREY)}
MAX_PARTS = 40


def draw_result(result: Findings) -> Picture:
    mark, colour = LOOKS[result.status]
    children = [tag("div", tag("b", f"{mark} {result.heading} "), prose(shorten(result.message)))]
    if result.shows_an_input:
        given = "\n".join(f"{name} = {short_repr(value)}" for name, value in result.inputs.items())
        yours = marked(result.yours, result.target, "bad") if result.finished else _("no answer")
        target = marked(result.target, result.yours, "new" if result.finished else "plain")
        answers = draw.columns(panel(_("Yours"), yours), panel(_("Target"), target))
        children += [panel(_("Input"), given), answers]
    if result.printed:
        children.append(panel(_("It printed"), shorten(result.printed)))
    if result.diagnosis:
        children.append(draw.section(_("Why"), prose(result.diagnosis)))
    style = f"border-left:4px solid {colour};background:{colour}14;padding:0.5em 0.9em"
    return Picture(tag("div", *children, style=f"{style};font-size:0.9em"))


def panel(title: str, content: object) -> Html:
    return draw.section(title, tag("div", draw.code(content), style="white-space:pre-wrap"))


def prose(text: str) -> Html:
    """What stands between backticks is code."""
    return join(tag("code", part) if at % 2 else part for at, part in enumerate(text.split("`")))


def marked(value: Any, other: Any, tone: str) -> Html:
    """The parts of `value`, with those that `other` lacks in this tone."""
    opening, mine, closing = parts(value)
    theirs = parts(other)[1]
    start = 0
    if len(mine) > MAX_PARTS:  # begin just before the first difference
        agree = [a == b for a, b in zip(mine, theirs, strict=False)] + [False]
        start = max(agree.index(False) - 3, 0)
    shown = mine[start : start + MAX_PARTS]
    if opening == "{":
        shared = {at for at, part in enumerate(shown) if part in theirs}
    else:
        matcher = SequenceMatcher(None, shown, theirs[start : start + 2 * MAX_PARTS], False)
        shared = {at + n for at, _, size in matcher.get_matching_blocks() for n in range(size)}
    drawn = [
        draw.chip(join([part]), "plain" if at in shared else tone) for at, part in enumerate(shown)
    ]
    before = "… " if start else ""
    after = " …" if start + MAX_PARTS < len(mine) else ""
    return join([opening, before, join(drawn, ","), after, closing])


def parts(value: Any) -> tuple[str, list[str], str]:
    value = plain(value)
    if isinstance(value, dict):
        return "{", [f"{short_repr(key)}: {short_repr(item)}" for key, item in value.items()], "}"
    if isinstance(value, bytes | bytearray):
        return f"{type(value).__name__} ", [f"{byte:02X}" for byte in value], ""
    if isinstance(value, list):
        return "[", [short_repr(item) for item in value], "]"
    if isinstance(value, tuple):
        return "(", [short_repr(item) for item in value], ",)" if len(value) == 1 else ")"
    return "", [short_repr(value)], ""
