"""A notebook's cell as HTML: as its page shows it, and as a slide does."""

import re
from dataclasses import dataclass
from functools import cached_property

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from markupsafe import Markup

from minibpe.course.notebooks import Notebook
from minibpe.course.publishing.addresses import Place, embed_images, relink
from minibpe.course.publishing.assets import Assets, assets_for
from minibpe.course.publishing.chinese import RUN, mark_chinese
from minibpe.course.publishing.downloads import warn_of_files
from minibpe.course.publishing.markdown import MATHS_IN_HTML, mark_maths, markdown_html, python_html
from minibpe.course.publishing.outputs import (
    SHOWN_TYPES,
    fold,
    folded_answer,
    outputs_html,
    text_html,
)
from minibpe.course.publishing.student_version import folded_markdown
from minibpe.support.language import _
from minibpe.views.draw import tag

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
NO_SPANS_INSIDE = ["script", "style", "textarea", "select", "svg", "math"]
NO_MATHS_INSIDE = "script, style, textarea, pre, code, .maths, .prose, .mathjax_ignore"
DEFINES_A_COMMAND = re.compile(r"\\((re)?newcommand|DeclareMathOperator|def|let)\b")
FAILED_EMPHASIS = re.compile(r"\*\*[“‘（《「【]|[，。、：；！？”’）》」】]\*\*")


@dataclass(frozen=True)
class Cell:
    place: Place
    slide_type: str
    tags: list[str]
    html: Tag  # as on the page
    assets: Assets

    @cached_property
    def on_page(self) -> Markup:
        return Markup(self.html.decode_contents())

    @property
    def on_slide(self) -> Markup:
        """An answer comes with a click, as a fragment or a slide, and so needs no fold."""
        if "answer" not in self.tags:
            return self.on_page
        html = parse(self.on_page)
        for details in html.select("details.answer"):
            details["open"] = ""
        return Markup(html.decode_contents())

    @property
    def definitions(self) -> list[str]:
        """Formulas that define commands. A deck needs them even from a cell that it skips."""
        formulas = (maths.get_text() for maths in self.html.find_all(class_="maths"))
        return [formula for formula in formulas if DEFINES_A_COMMAND.search(formula)]


def read_cell(cell: Notebook, place: Place, anchors: set[str]) -> Cell:
    """`anchors` holds the names that the lesson's headings have taken so far."""
    tags = cell.metadata.get("tags", [])
    if cell.cell_type == "markdown":
        html = prose(cell, tags)
        name_headings(html, anchors)
        warn_of_failed_emphasis(html, place)
        if html.select("code.language-mermaid"):
            place.warn("its Mermaid diagram shows as text. Attach a picture of it instead.")
    elif cell.cell_type == "code":
        html = parse(code_html(cell, tags))
        mark_maths_in_outputs(html, place)
        warn_of_lost_outputs(cell, place)
        if "lecture-only" not in tags:
            warn_of_files(cell.source, place)
    else:
        html = parse(raw_html(cell, tags))
    embed_images(html, place, cell.get("attachments", {}))
    relink(html, place)
    mark_chinese_in(html)
    return Cell(place, slide_type(cell, tags), tags, html, assets_for(html, place))


def slide_type(cell: Notebook, tags: list[str]) -> str:
    """A cell that was given no slide type continues the slide, unless it opens with a heading."""
    given: str = cell.metadata.get("slideshow", {}).get("slide_type") or ""
    if "answer" in tags and given in ("", "-"):
        return "fragment"
    return given or ("slide" if cell.cell_type == "markdown" and cell.source[:1] == "#" else "-")


def parse(html: str) -> Tag:
    """The parser closes what a cell leaves open, which would swallow the rest of the page."""
    return BeautifulSoup(html, "html.parser", preserve_whitespace_tags={"[document]"})


def prose(cell: Notebook, tags: list[str]) -> Tag:
    html = markdown_html(folded_markdown(cell.source, tags))
    parsed = parse(tag("div", html, class_="prose") if html else "")
    if "answer" in tags:
        for details in parsed.select("details:not(details details)"):
            details["class"] = "answer"
    return parsed


def code_html(cell: Notebook, tags: list[str]) -> str:
    if not cell.source.strip():
        return ""
    hidden = cell.metadata.get("jupyter", {})
    source = tag("pre", tag("code", Markup(python_html(cell.source))), class_="source")
    outputs = outputs_html(cell)
    if "solution" in tags:
        return fold(_("Solution"), source + outputs)
    if hidden.get("source_hidden"):
        source = fold(_("Code"), source)
    if outputs and "answer" in tags:
        outputs = folded_answer(cell)
    elif outputs and hidden.get("outputs_hidden"):
        outputs = fold(_("Output"), outputs)
    return source + outputs


def raw_html(cell: Notebook, tags: list[str]) -> str:
    """JupyterLab shows a raw cell as it was typed."""
    if not cell.source.strip():
        return ""
    html = tag("div", text_html(cell.source), class_="output")
    if "solution" in tags:
        return fold(_("Solution"), html)
    return fold(_("Answer"), html, "folded answer") if "answer" in tags else html


def mark_maths_in_outputs(cell: Tag, place: Place) -> None:
    """JupyterLab typesets any HTML. Outside a table, a $ is too likely to be someone's text."""
    for text in cell.find_all(string=MATHS_IN_HTML):
        if type(text) is not NavigableString or (text.parent or cell).css.closest(NO_MATHS_INSIDE):
            continue
        if text.find_parent("table"):
            text.replace_with(parse(mark_maths(text)))
        else:
            place.warn("its HTML output's maths stays as TeX. Show it with Markdown or Latex.")


def warn_of_lost_outputs(cell: Notebook, place: Place) -> None:
    for output in cell.outputs:
        kinds = set(output.get("data", {})) - {"text/plain"}
        if kinds and not kinds & SHOWN_TYPES:
            place.warn(f"its {min(kinds)} output is left out. Show it as HTML or as an image.")


def name_headings(cell: Tag, anchors: set[str]) -> None:
    """As in JupyterLab, `## Two words` can be linked to as #Two-words."""
    for heading in cell.find_all(HEADINGS):
        anchor = str(heading.get("id") or heading.get_text().strip().replace(" ", "-"))
        while anchor in anchors:
            anchor += "-again"
        anchors.add(anchor)
        heading["id"] = anchor


def mark_chinese_in(cell: Tag) -> None:
    for text in cell.find_all(string=True):
        has_chinese = type(text) is NavigableString and RUN.search(text)
        if has_chinese and not any(map(takes_no_mark, text.parents)):
            text.replace_with(parse(mark_chinese(text)))


def takes_no_mark(element: Tag) -> bool:
    is_maths = "maths" in element.get_attribute_list("class")
    return is_maths or element.has_attr("lang") or element.name in NO_SPANS_INSIDE


def warn_of_failed_emphasis(cell: Tag, place: Place) -> None:
    if any(not text.find_parent("code") for text in cell.find_all(string=FAILED_EMPHASIS)):
        place.warn(
            "** shows as stars, here as in JupyterLab. "
            "Put the Chinese punctuation outside it: **预测**：, not **预测：**"
        )
