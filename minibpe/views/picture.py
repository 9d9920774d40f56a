"""A still picture, and what every view shares: its outer element, and saving as a page."""

from importlib.resources import files

from minibpe.support.files import PathLike, write_atomically
from minibpe.support.language import ENGLISH, _, current_language
from minibpe.views.draw import SANS, Html, join, note, sentences, tag

NOT_MATHS = "mathjax_ignore tex2jax_ignore"  # so that $x$ in a text stays as it was typed


class Picture:
    """HTML from `minibpe.views.draw`, which a notebook shows even when it is not trusted.

    >>> Picture("1 < 2", summary="a fact")
    <Picture: a fact>
    """

    def __init__(self, *children: object, summary: str = "") -> None:
        self.html = join(children)
        self.summary = summary

    def _repr_html_(self) -> str:
        return str(surface(self.html))

    def __html__(self) -> str:
        """A picture can be a part of another."""
        return self.html

    def __repr__(self) -> str:
        return f"<Picture: {self.summary}>" if self.summary else "<Picture>"

    def save(self, path: PathLike) -> None:
        """Write one HTML file that needs nothing else."""
        save_page(path, self.summary or "minibpe", surface(self.html))


def surface(*children: object, kind: str = "minibpe-picture", **attributes: object) -> Html:
    style = f"{SANS};font-size:16px;line-height:1.5;text-align:left;overflow-wrap:break-word"
    if current_language() != ENGLISH:  # JupyterLab's page is English, which picks font and voice
        attributes["lang"] = current_language()
    return tag("div", *children, style=style, class_=f"{kind} {NOT_MATHS}", **attributes)


def wake_hint(sentence: str) -> Html:
    """How to bring a still view to life in a notebook. Pages and decks hide it by its class."""
    how = _(
        "To use it, click its cell, choose Run ▸ Run All Above Selected Cell, "
        "and then press Shift+Enter."
    )
    return tag("div", note(sentences(sentence, how)), class_="minibpe-wake")


def static_file(name: str) -> str:
    """A script or style sheet, without its comments and indents: each output carries a copy."""
    text = (files("minibpe.views") / "static" / name).read_text(encoding="utf-8")
    lines = (line.strip() for line in text.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "/*")))


def script_tag(*lines: str) -> Html:
    """Our own JavaScript, never a user's text. Its names stay inside it."""
    return tag("script", Html("\n".join(["(() => {", *lines, "})();"])))


def save_page(path: PathLike, title: str, body: Html) -> None:
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="color-scheme", content="light dark"),
        tag("meta", name="viewport", content="width=device-width"),
        tag("link", rel="icon", href="data:,"),
        tag("title", title),
    ]
    column = tag("body", body, style="max-width:1200px;margin:2em auto;padding:0 1em")
    page = tag("html", tag("head", *head), column, lang=current_language())
    write_atomically(path, f"<!doctype html>\n{page}")
