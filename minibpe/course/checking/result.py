"""What `check` returns: its findings, which a notebook shows as a picture."""

from importlib.util import find_spec

from minibpe.course.checking.findings import Findings


class Result(Findings):
    def _repr_html_(self) -> str | None:
        if not find_spec("anywidget"):  # the views need the course extra, and `check` does not
            return None
        from minibpe.course.checking.pictures import draw_result

        return draw_result(self)._repr_html_()


class MarkedResult(Result):
    """Shown, but not as the cell's value, which nbgrader would try to read as a mark."""

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(Result(**vars(self)))  # type: ignore[no-untyped-call]
