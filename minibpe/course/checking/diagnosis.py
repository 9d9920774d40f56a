"""Name the known mistake that a student's function behaves like. Silence beats a wrong guess."""

from collections.abc import Sequence
from statistics import mean

from minibpe.course.checking.attempts import Attempt, attempt, is_accepted
from minibpe.course.checking.compare import same
from minibpe.course.exercises import Exercise, Mistake, all_exercises
from minibpe.support.language import _

MIN_LIKENESS = 0.8  # a slip of another kind was seen to reach 0.6 by chance


def diagnose(
    exercise: Exercise, shown: Attempt, target: object, cases: Sequence[tuple[Attempt, object]]
) -> str:
    """`cases` has each attempt and its target. The student sees the one that is `shown`."""
    if is_right(exercise, shown, target):  # only its type is wrong, and the verdict says so
        return ""
    scores = {
        mistake: likeness(exercise, mistake, cases)
        for mistake in exercise.mistakes
        if alike(shown, attempt(exercise, mistake.function, shown.arguments))
    }
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] < MIN_LIKENESS:
        return ""
    is_the_courses = all_exercises().get(exercise.name) is exercise
    return _(best.diagnosis) if is_the_courses else best.diagnosis


def likeness(
    exercise: Exercise, mistake: Mistake, cases: Sequence[tuple[Attempt, object]]
) -> float:
    """Of the inputs on which the student or the mistake goes wrong, the share where they agree."""
    agreements = []
    for students, target in cases:
        mistaken = attempt(exercise, mistake.function, students.arguments)
        if not (is_right(exercise, students, target) and is_right(exercise, mistaken, target)):
            agreements.append(alike(students, mistaken))
    return mean(agreements)


def is_right(exercise: Exercise, got: Attempt, target: object) -> bool:
    if got.error or not same(got.arguments_after, got.arguments):
        return False
    return same(got.answer, target) or is_accepted(exercise, got)


def alike(first: Attempt, second: Attempt) -> bool:
    return (
        type(first.error) is type(second.error)
        and str(first.error) == str(second.error)
        and same(first.answer, second.answer)
        and same(first.arguments_after, second.arguments_after)
    )
