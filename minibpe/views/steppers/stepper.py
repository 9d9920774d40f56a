"""A stepper: frames drawn in Python, and one small script that turns them over.

It is shown twice from one bundle: as a widget while there is a kernel, and as plain HTML, which
steps just as well in a saved notebook, an exported page or a slide.
"""

import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import anywidget
import traitlets

from minibpe.errors import MinibpeError, require_count
from minibpe.support.files import PathLike
from minibpe.support.language import _, current_language
from minibpe.views.draw import Html, join, tag
from minibpe.views.picture import (
    NOT_MATHS,
    Picture,
    save_page,
    script_tag,
    static_file,
    surface,
    wake_hint,
)
from minibpe.views.steppers.packing import pack

SCRIPT = static_file("hover.js") + "\n" + static_file("stepper.js")
STYLE = static_file("stepper.css")


class Frame(NamedTuple):
    """One step. In predict mode `question` is shown first, and must not give the answer away."""

    html: object
    question: object = None


class Stepper(anywidget.AnyWidget):
    """Step through frames, each a `Frame` or just its HTML.

    A screen reader calls it by `name`, or else by `title`, and reads out each frame's first part.

    >>> Stepper(["ready", Frame("4", question="2 + 2?")], title="Sums")
    <Sums: 2 steps>
    """

    _esm = SCRIPT + "\nexport default { render: renderWidget };"
    _css = STYLE
    _packed = traitlets.Unicode().tag(sync=True)
    _labels = traitlets.Dict().tag(sync=True)
    step = traitlets.Int(0).tag(sync=True)
    projector = traitlets.Bool(False).tag(sync=True)
    predict = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        frames: Iterable[object],
        *,
        title: str = "",
        name: str = "",
        step: int = 0,
        projector: bool = False,
        predict: bool = False,
    ) -> None:
        given = [frame if isinstance(frame, Frame) else Frame(frame) for frame in frames]
        self.frames = [Frame(join([html]), asked and join([asked])) for html, asked in given]
        if not self.frames:
            raise MinibpeError("There is nothing to step through. Give at least one frame.")
        require_count("step", step, at_least=-len(self.frames))
        packed = pack(str(html or "") for frame in self.frames for html in reversed(frame))
        self._title, self._name = title or "Stepper", name or title or _("Stepper")
        super().__init__(
            _packed=packed,
            _labels=labels(self._name),
            step=int(step + len(self.frames) if step < 0 else step),
            projector=bool(projector),
            predict=bool(predict),
        )

    @traitlets.validate("step")
    def _keep_in_range(self, proposal: Any) -> int:
        return min(max(int(proposal["value"]), 0), len(self.frames) - 1)

    def picture(self) -> Picture:
        """What is on show now, as a still picture."""
        html, question = self.frames[self.step]
        return Picture(self.predict and question or html, summary=self._title)

    def save(self, path: PathLike) -> None:
        """Write one HTML file that steps with no kernel and no network."""
        save_page(path, self._name, self._standalone())

    def _standalone(self) -> Html:
        still = self.picture()
        hint = wake_hint(_("This is one step of many."))
        data = tag(
            "script",
            Html(self._packed),
            type="application/json",
            data_labels=json.dumps(self._labels, ensure_ascii=False),
            data_step=self.step,
            data_projector=int(self.projector),
            data_predict=int(self.predict),
        )
        root = tag("div", surface(still, hint), data, class_=f"minibpe {NOT_MATHS}")
        return root + tag("style", Html(STYLE)) + script_tag(SCRIPT, "wakeSaved();")

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        if os.environ.get("MINIBPE_STEPPERS") == "html":  # the page has no anywidget loaded yet
            data, metadata = {}, {}
        return {**data, "text/plain": repr(self), "text/html": str(self._standalone())}, metadata

    def __repr__(self) -> str:
        count = len(self.frames)
        return f"<{self._title}: {count:,} step{'s' * (count != 1)}>"


def labels(name: str) -> dict[str, object]:
    """Every word that stepper.js shows."""
    return {
        "name": name,
        "language": current_language(),
        "previous": _("‹ Back"),
        "next": _("Next ›"),
        "reveal": _("Reveal"),
        "play": _("Play"),
        "pause": _("Pause"),
        "step": _("Step"),
        "predict": _("Predict"),
        "projector": _("Projector"),
        "screen": _("Full screen"),
        "tips": {
            "previous": _("Left arrow or Page Up"),
            "next": _("Right arrow or Page Down"),
            "play": _("Space bar"),
            "predict": _("Hide each answer until you reveal it"),
            "projector": _("Large type, full screen"),
        },
    }
