"""Call a student's own function from a view. It may raise, or never end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.support.guard import FAILURES, describe_failure, line_limit
from minibpe.views.draw import sentences


@contextmanager
def guarded(function: Callable[..., Any], input_size: int, opening: str) -> Iterator[None]:
    """Turn a failure into a MinibpeError that begins with the sentence `opening`."""
    function = getattr(function, "func", function)  # inside a functools.partial
    try:
        with line_limit(function, input_size):
            yield
    except MinibpeError:
        raise
    except FAILURES as error:
        raise MinibpeError(sentences(opening, describe_failure(function, error))) from error
