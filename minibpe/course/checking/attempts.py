"""Call a student's function once, and survive whatever it does."""

import copy
import dis
import io
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

from minibpe.course.checking.usage import Usage
from minibpe.course.exercises import Arguments, Exercise, Function
from minibpe.support.guard import FAILURES, line_limit


@dataclass(frozen=True)
class Attempt:
    arguments: Arguments
    answer: Any
    error: BaseException | None
    arguments_after: Arguments
    printed: str


def attempt(
    exercise: Exercise, function: Function, arguments: Arguments, usage: Usage | None = None
) -> Attempt:
    answer, error, copied = None, None, copy.deepcopy(arguments)
    # nbgrader gives no marks to a cell that writes to stderr, as a mere warning does.
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        try:
            with line_limit(function, exercise.input_size(arguments)):
                answer = exercise.answer(usage or function, copied)
        except FAILURES as raised:
            error = raised
    return Attempt(arguments, answer, error, copied, printed.getvalue())


def is_accepted(exercise: Exercise, got: Attempt) -> bool:
    """Whether the exercise has several right answers, and this is one of them."""
    try:
        return bool(exercise.accepts and exercise.accepts(got.answer, *got.arguments_after))
    except Exception:  # the answer may be of any type at all
        return False


def is_stub(function: Function) -> bool:
    """Whether the body is nothing but a docstring, `...` or `pass`."""
    if not hasattr(function, "__code__"):
        return False
    does_nothing = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}
    return all(
        step.opname in does_nothing and ("CONST" not in step.opname or step.argval in (None, ...))
        for step in dis.get_instructions(function)
    )
