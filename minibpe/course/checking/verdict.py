"""`check`: run a student's function against a reference, and say what went wrong."""

import inspect
import io
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress

from minibpe.course.checking.attempts import Attempt, attempt, is_accepted, is_stub
from minibpe.course.checking.compare import allows_floats, same, wrong_type
from minibpe.course.checking.diagnosis import diagnose
from minibpe.course.checking.result import Result
from minibpe.course.checking.usage import Usage, borrowed
from minibpe.course.exercises import Arguments, Exercise, Function, all_exercises
from minibpe.errors import MinibpeError, require_choice
from minibpe.support.guard import FAILURES, EndlessLoop, describe_failure, failing_line
from minibpe.support.language import _, ngettext


def check(function: Function, name: str | Exercise | None = None) -> Result:
    """Try `function` on the exercise of the same name, on the one named, or on one of your own.

    >>> def find_max(pair_counts):
    ...     return max(pair_counts, key=pair_counts.get)
    >>> check(find_max).status
    'passed'
    >>> check(len, Exercise("size", lambda text: len(text.encode()), examples=["a", "果"])).status
    'failed'
    """
    require_function(function)
    exercise = find_exercise(name or getattr(function, "__name__", ""))
    is_authors_test = name is not None and function is exercise.reference
    return judge(Usage(function), exercise, may_borrow=is_authors_test)


def require_function(function: object) -> None:
    if not callable(function):
        raise MinibpeError("Give check the function itself, uncalled, as in check(count_pairs).")


def find_exercise(name: str | Exercise) -> Exercise:
    if isinstance(name, Exercise):
        return name
    require_choice("exercise", name, sorted(all_exercises()))
    return all_exercises()[name]


def judge(usage: Usage, exercise: Exercise, may_borrow: bool = False) -> Result:
    function = usage.function
    if is_stub(function):
        return not_attempted(exercise)
    inputs = exercise.inputs()
    targets = targets_of(exercise, inputs)

    tried: list[Attempt] = []
    for arguments in inputs:
        tried.append(attempt(exercise, function, arguments, usage))
        if isinstance(tried[-1].error, EndlessLoop):
            break
    if all(isinstance(got.error, NotImplementedError) or got.answer is ... for got in tried):
        return not_attempted(exercise)

    whole_numbers = not allows_floats(targets)
    cases = list(zip(tried, targets, strict=False))
    for got, target in cases:
        if fault := fault_of(exercise, function, got, target, whole_numbers):
            return Result(
                exercise.name,
                "failed",
                message=fault,
                diagnosis=diagnose(exercise, got, target, cases),
                inputs=dict(zip(parameters(exercise, got.arguments), got.arguments, strict=True)),
                yours=got.answer,
                target=target,
                finished=got.error is None,
                printed=got.printed,
            )
    if not may_borrow and (used := borrowed(usage, exercise)):
        refusal = _("The answers are right, but it uses `{name}`. Do this exercise without that.")
        return Result(exercise.name, "failed", refusal.format(name=used))
    return reviewed(exercise, function, len(inputs))


def not_attempted(exercise: Exercise) -> Result:
    advice = _("Write the function's body, then run this cell again.")
    return Result(exercise.name, "not attempted", advice)


def targets_of(exercise: Exercise, inputs: Sequence[Arguments]) -> list[object]:
    if not inputs:
        raise MinibpeError(f"The exercise {exercise.name!r} has no inputs. Give it examples=[...].")
    targets = []
    for arguments in inputs:
        got = attempt(exercise, exercise.reference, arguments)
        if got.error:
            raise MinibpeError(
                f"The exercise {exercise.name!r} needs mending: its own reference raises "
                f"{got.error!r} on the arguments {arguments!r:.200}."
            ) from got.error
        targets.append(got.answer)
    return targets


def fault_of(
    exercise: Exercise, function: Function, got: Attempt, target: object, whole_numbers: bool
) -> str:
    """What is wrong with this attempt. Empty if nothing is."""
    if got.error:
        if not failing_line(function, got.error) and not takes(function, got.arguments):
            call = f"{exercise.name}({', '.join(parameters(exercise, got.arguments))})"
            return _("It must take these arguments: `{call}`.").format(call=call)
        return describe_failure(function, got.error)
    if not same(got.arguments_after, got.arguments):
        return _("It changes its input, which the caller still needs. Build a new value instead.")
    if is_accepted(exercise, got):
        return ""
    if same(got.answer, target):
        return wrong_type(got.answer, target, whole_numbers)
    if got.answer is None:
        return _("It returns None on this input. Is a `return` missing?")
    return _("This is the smallest input on which it goes wrong.")


def parameters(exercise: Exercise, arguments: Arguments) -> list[str]:
    """The reference's name for each argument, or else its number."""
    names: list[str] = []
    with suppress(ValueError):  # some built-in functions have no signature
        names += inspect.signature(exercise.reference).parameters
    return [names[at] if at < len(names) else f"argument_{at + 1}" for at in range(len(arguments))]


def takes(function: Function, arguments: Arguments) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except (TypeError, ValueError):
        return False
    return True


def reviewed(exercise: Exercise, function: Function, count: int) -> Result:
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            passes, remark = exercise.review(function)
    except FAILURES as error:
        failure = _("It is right on small inputs, so a whole story was tried. {what_happened}")
        passes, remark = False, failure.format(what_happened=describe_failure(function, error))
    right = ngettext("Right on {count} input.", "Right on all {count} inputs.", count)
    message = remark or right.format(count=count)
    return Result(exercise.name, "passed" if passes else "failed", message)
