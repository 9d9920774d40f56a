"""A progress bar that appears only when the work turns out to be long, and then leaves no mark."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from minibpe.support.language import _

Show = Callable[[str], object]  # shows a line of text in place of the last

QUIET_SECONDS = 2.0
_show: ContextVar[Show | None] = ContextVar("show", default=None)


def progress_bar(desc: str, total: int | None = None, unit: str = "it", **options: Any) -> Any:
    """A tqdm: use it in a `with` block, and call `update(n)`. TQDM_DISABLE=1 turns it off."""
    options = {"delay": QUIET_SECONDS, **options, "leave": False, "miniters": 1}
    if show := _show.get() or notebook_line():
        options |= {"file": Line(show), "position": 0}
    return bar_class()(desc=_(desc), total=total, unit=_(unit), mininterval=0.5, **options)


@cache
def bar_class() -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # a leftover thread would make a later fork unsafe
        _lock = threading.RLock()  # tqdm's own can start a process

        def refresh(self, *args: Any, **options: Any) -> None:
            """The hub client asks for this at the end. A bar still unseen would never be wiped."""
            if not self.disable and (not self.delay or time.time() >= self.start_t + self.delay):
                super().refresh(*args, **options)

    return Bar


@contextmanager
def progress_shown_by(show: Show) -> Iterator[None]:
    """For a form that has a place of its own for the bar."""
    before = _show.set(show)
    try:
        yield
    finally:
        _show.reset(before)


def notebook_line() -> Show | None:
    """A notebook paints stderr red and cannot unprint it, but it can empty a displayed output."""
    ipython = sys.modules.get("IPython")
    if not ipython or not hasattr(ipython.get_ipython(), "kernel"):
        return None
    from IPython.display import DisplayHandle

    handle: Any = DisplayHandle()  # type: ignore[no-untyped-call]
    send = handle.display

    def show(line: str) -> None:
        nonlocal send
        send({"text/plain": line} if line else {"text/html": ""}, raw=True)
        send = handle.update

    return show


class Line:
    """The file that tqdm writes to, where there is no terminal."""

    encoding = "utf-8"

    def __init__(self, show: Show) -> None:
        self.show = show

    def write(self, text: str) -> None:
        if text:
            self.show(text.strip())
