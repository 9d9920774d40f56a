"""Stop a student's function that never ends, and put into words how one failed."""

import dis
import inspect
import signal
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from types import CodeType, FrameType
from typing import Any

from minibpe.support.language import _

# Lines, not seconds, so that a slow computer gives the same verdict as a fast one.
MAX_LINES = 300_000
LINES_PER_ITEM = 200  # more for a large input. A plain answer runs about five for each symbol


class EndlessLoop(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


FAILURES = (Exception, EndlessLoop, SystemExit)  # all but the student's own interrupt


@contextmanager
def line_limit(function: Callable[..., Any], input_size: int = 0) -> Iterator[None]:
    """Raise EndlessLoop once the function's notebook or module has run too many lines."""
    guard = Guard(namespace_of(function), MAX_LINES + LINES_PER_ITEM * input_size)
    debugger = sys.gettrace()
    # Only the main thread gets signals, and a program's own handler is left alone.
    takes_interrupts = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    try:
        if takes_interrupts:
            signal.signal(signal.SIGINT, guard.interrupt)
        sys.settrace(guard.enter)
        yield
    finally:
        sys.settrace(debugger)
        if takes_interrupts:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if guard.reason is KeyboardInterrupt:
            raise KeyboardInterrupt


@dataclass
class Guard:
    """Once time is up, every line of the student's raises: that gets past a bare `except:`."""

    namespace: dict[str, Any]
    lines_left: int
    reason: type[BaseException] = EndlessLoop

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not self.namespace:
            return None
        frame.f_trace_opcodes = jumps_on_the_spot(frame.f_code)
        return self.count

    def count(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines_left -= 1
        if self.lines_left < 0 and event in ("line", "opcode"):
            # When a trace function raises, Python turns tracing off and then drops
            # frame.f_trace. We take that moment to turn it on again.
            frame.f_trace = partial(self.count)
            weakref.finalize(frame.f_trace, self.resume, frame)
            raise self.reason
        return self.count

    def resume(self, frame: FrameType) -> None:
        frame.f_trace = self.count
        sys.settrace(self.enter)

    def interrupt(self, signal_number: int, frame: FrameType | None) -> None:
        self.lines_left, self.reason = 0, KeyboardInterrupt
        is_tracing = any(each.f_globals is globals() for each, _ in traceback.walk_stack(frame))
        if not is_tracing:  # raising there would turn tracing off for good
            raise KeyboardInterrupt


@lru_cache(maxsize=256)
def jumps_on_the_spot(code: CodeType) -> bool:
    """As `while True: pass` does. Python 3.11 reports no new line for that, only an opcode."""
    steps = dis.get_instructions(code)
    return any(step.opname == "JUMP_BACKWARD" and step.argval == step.offset for step in steps)


def namespace_of(function: Callable[..., Any]) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", {})


def failing_line(function: Callable[..., Any], error: BaseException) -> str:
    """The last line of the student's own code that ran before the error."""
    namespace = namespace_of(function)
    calls = [c for c in traceback.walk_tb(error.__traceback__) if c[0].f_globals is namespace]
    return (traceback.StackSummary.extract(iter(calls))[-1].line or "") if calls else ""


def describe_failure(function: Callable[..., Any], error: BaseException) -> str:
    """
    >>> describe_failure(len, IndexError("too far"))
    'On this input it raises IndexError: too far'
    """
    if isinstance(error, EndlessLoop):
        return _("It never finishes on this input. Does every turn of your loop move forward?")
    if line := failing_line(function, error):
        sentence = _("On this input it raises {kind} at `{line}`: {error}")
    else:
        sentence = _("On this input it raises {kind}: {error}")
    return sentence.format(kind=type(error).__name__, line=line, error=error)
