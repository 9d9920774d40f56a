"""A cell's saved outputs as HTML that needs no kernel."""

import re

from markupsafe import escape

from minibpe.course.notebooks import WIDGET_VIEW, Notebook
from minibpe.course.publishing.addresses import saved_image_url
from minibpe.course.publishing.markdown import markdown_html
from minibpe.support.language import _
from minibpe.views.draw import Html, join, tag

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
SHOWN_TYPES = {*IMAGE_TYPES, "text/html", "text/markdown", "text/latex", WIDGET_VIEW}


def outputs_html(cell: Notebook) -> Html:
    return join(tag("div", output_html(output), class_="output") for output in cell.outputs)


def folded_answer(cell: Notebook) -> Html:
    """A cell's outputs, behind a click. In a student's copy, they are so already."""
    if cell.outputs[0].get("metadata", {}).get("folded_answer"):
        return output_html(cell.outputs[0])
    return fold(_("Answer"), outputs_html(cell), "folded answer")


def fold(label: str, html: Html, kind: str = "folded") -> Html:
    return tag("details", tag("summary", label), html, class_=kind)


def output_html(output: Notebook) -> Html:
    if output.output_type == "stream":
        return text_html(output.text)
    if output.output_type == "error":
        return text_html(f"{output.ename}: {output.evalue}")
    data = output.data
    if "text/html" in data:
        return Html(data["text/html"])
    for kind in IMAGE_TYPES:
        if kind in data:
            return figure_html(saved_image_url(kind, data[kind]), output.metadata.get(kind, {}))
    if source := data.get("text/markdown") or data.get("text/latex"):
        return tag("div", markdown_html(source), class_="prose")
    if WIDGET_VIEW in data or output.metadata.get("needs_kernel"):
        notice = _("This control needs Python. Open the notebook to use it.")
        return tag("p", notice, class_="aside")
    return text_html(data.get("text/plain", ""))


def figure_html(url: str, metadata: Notebook) -> Html:
    description = metadata.get("alt") or _("A figure made by the code above")
    width, height = metadata.get("width"), metadata.get("height")
    return tag("img", class_="figure", alt=description, width=width, height=height, src=url)


def text_html(text: str) -> Html:
    without_colours = re.sub(r"\x1b\[[\d;]*m", "", text)
    # HTML drops the first line break of a <pre>, so the text's own must not be the first.
    return tag("pre", "\n", escape(without_colours.rstrip()), class_="text")
