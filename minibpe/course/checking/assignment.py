"""Several exercises that build on each other, for self-study or for marks with nbgrader."""

import os
from collections.abc import Iterable
from types import FunctionType

from minibpe.course.checking.compare import same
from minibpe.course.checking.result import MarkedResult, Result
from minibpe.course.checking.usage import Usage
from minibpe.course.checking.verdict import find_exercise, judge, require_function
from minibpe.course.exercises import Exercise, Function
from minibpe.errors import require_choice
from minibpe.support.language import _


class Assignment:
    """Checks each of its exercises, and remembers which have passed, until their code changes.

    >>> homework = Assignment("find_max", "merge")
    >>> homework.check(lambda counts: max(counts, key=counts.get), "find_max").status
    'passed'
    >>> homework
    1 of 2 stages passed. Still to do: merge.
    """

    def __init__(self, *exercises: str | Exercise) -> None:
        self._exercises = {each.name: each for each in map(find_exercise, exercises)}
        self._passed: dict[str, Snapshot] = {}

    def check(self, function: Function, name: str) -> Result:
        """As `check`. While nbgrader runs the notebook, a result that is no pass also raises."""
        require_function(function)
        require_choice("exercise", name, self._exercises)
        self._passed.pop(name, None)
        usage = Usage(function)
        result = judge(usage, self._exercises[name])
        if result:
            self._passed[name] = Snapshot(usage)
        if not os.environ.get("NBGRADER_EXECUTION"):
            return result
        if not result:  # nbgrader gives full marks to any cell that does not raise
            raise AssertionError(result)
        return MarkedResult(**vars(result))

    def ready(self, *names: str) -> bool:
        """Whether these exercises have passed. If not, it prints which are missing."""
        for name in names:
            require_choice("exercise", name, self._exercises)
        if missing := self._missing(names):
            advice = _("Nothing to show yet. Run this cell again once these have passed: {names}.")
            print(advice.format(names=", ".join(missing)) + self._note_on_changes(missing))
        return not missing

    def __repr__(self) -> str:
        missing, count = self._missing(self._exercises), len(self._exercises)
        if not missing:
            return _("Every stage has passed. Well done!")
        progress = _("{passed} of {count} stages passed. Still to do: {names}.")
        progress = progress.format(
            passed=count - len(missing), count=count, names=", ".join(missing)
        )
        return progress + self._note_on_changes(missing)

    def _missing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self._passed or self._passed[name].is_stale()]

    def _note_on_changes(self, missing: list[str]) -> str:
        changed = ", ".join(name for name in missing if name in self._passed)
        note = _("Check these again, because their code has changed since they passed: {names}.")
        return "\n" + note.format(names=changed) if changed else ""


class Snapshot:
    """A function that has just run, and the helpers and constants that it used."""

    def __init__(self, usage: Usage) -> None:
        self.namespace = usage.namespace
        names = {getattr(usage.function, "__name__", ""), *usage.own_names()}
        self.values = {name: self.namespace[name] for name in names & self.namespace.keys()}

    def is_stale(self) -> bool:
        now = self.namespace
        return any(has_changed(value, now.get(name)) for name, value in self.values.items())


def has_changed(old: object, new: object) -> bool:
    """Running a cell again makes a new function, but with the same code."""
    if isinstance(old, FunctionType) and isinstance(new, FunctionType):
        return old.__code__ != new.__code__ or not same(old.__defaults__, new.__defaults__)
    return old is not new and not same(old, new)
