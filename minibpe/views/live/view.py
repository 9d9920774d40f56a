"""A view that is drawn again in Python whenever its controls change."""

import json
from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets
import traitlets

from minibpe.errors import MinibpeError
from minibpe.support.files import PathLike
from minibpe.support.language import _
from minibpe.views import draw
from minibpe.views.draw import Html, tag
from minibpe.views.guarded import guarded
from minibpe.views.picture import Picture, save_page, script_tag, static_file, surface, wake_hint

HOVER = static_file("hover.js")
UNSEEN_INPUT = 50_000  # a drawing function may work through a corpus as well as the typed text


class Screen(anywidget.AnyWidget):
    """Shows HTML. Unlike ipywidgets.HTML, it links chips on hover and never looks for maths."""

    _esm = f"{HOVER}\n{static_file('screen.js')}"
    _css = static_file("screen.css")
    html = traitlets.Unicode().tag(sync=True)

    def show(self, *children: object) -> "Screen":
        self.html = str(surface(*children))
        return self


def text_box(text: str, **options: Any) -> Any:
    """A Screen in the same view makes it grow with its text."""
    if not isinstance(text, str):
        raise MinibpeError(f"The text must be a str, not {type(text).__name__}.")
    sendable = text.encode(errors="replace").decode()
    return ipywidgets.Textarea(sendable, rows=1, layout={"width": "auto"}, **options)


class LiveView:
    """A text box above `picture(text, **values)`, with any further ipywidgets as `controls`.

    Without a kernel, in a saved notebook or an export, it is a picture of its first state. If you
    set `description` to a small dict, such as {"kind": "utf8"}, that picture carries it as JSON in
    `data-view`, with the controls' values as "inputs", so that a page's script can redraw it.

    >>> view = LiveView(lambda text: draw.chips(text.split()), "to be")
    >>> view.text = "or not"
    >>> view.picture().html.striptags()
    'or | not'
    """

    description: dict[str, Any] | None = None

    def __init__(
        self, picture: Callable[..., object], text: str, *, title: str = "", **controls: Any
    ) -> None:
        self._draw, self._title = picture, title or _("Live view")
        box = text_box(text, placeholder=_("Type any text"))
        self.controls = {"text": box, **controls}
        self._screen = Screen().show(self.picture())
        self.widget = ipywidgets.VBox([*self.controls.values(), self._screen])
        self.widget.add_class("minibpe-live")
        for control in self.controls.values():
            control.observe(self._redraw, "value")

    @property
    def text(self) -> str:
        return str(self.controls["text"].value)

    @text.setter
    def text(self, text: str) -> None:
        self.controls["text"].value = text

    def picture(self) -> Picture:
        """What is on show now, as a still picture."""
        values = {name: control.value for name, control in self.controls.items()}
        try:
            return Picture(self._call(values.pop("text"), **values), summary=self._title)
        except MinibpeError as error:  # raised in a callback, it would go to a log that nobody sees
            return Picture(draw.problem(error), summary=self._title)

    def _call(self, text: str, **values: object) -> object:
        function = getattr(self._draw, "func", self._draw)  # inside a functools.partial
        if str(getattr(function, "__module__", "")).startswith("minibpe."):
            return self._draw(text, **values)  # watching each line would only slow ours down
        with guarded(function, UNSEEN_INPUT + len(text), _("Your function failed.")):
            return self._draw(text, **values)

    def save(self, path: PathLike) -> None:
        """Write what is on show now as one HTML file."""
        save_page(path, self._title, self._standalone())

    def _redraw(self, change: object) -> None:
        self._screen.show(self.picture())

    def _standalone(self) -> Html:
        quoted = tag("span", self.text, style="white-space:pre-wrap", dir="auto")
        text = draw.section(_("The text"), quoted)
        return self._still(tag("div", text, class_="minibpe-text"), self.picture())

    def _still(self, *children: object, script: str = "") -> Html:
        """What stands for this view where there is no kernel."""
        hint = wake_hint(_("This is a still picture."))
        inputs = {name: control.value for name, control in self.controls.items()}
        data = self.description and json.dumps({**self.description, "inputs": inputs})
        wake = 'document.querySelectorAll(".minibpe-still").forEach(linkOnHover);'
        still = surface(*children, hint, kind="minibpe-still", data_view=data)
        return still + script_tag(HOVER, wake, script)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        bundle = self.widget._repr_mimebundle_(**kwargs)
        return {**bundle, "text/plain": repr(self), "text/html": str(self._standalone())}

    def __repr__(self) -> str:
        return f"<{self._title}: {self.text[:60]!r}>"
