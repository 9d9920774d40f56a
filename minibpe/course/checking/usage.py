"""Find out what a student's function uses, under whatever name and through whatever helper."""

import dis
import inspect
import sys
from collections.abc import Iterator, Sequence
from types import CodeType, FrameType, ModuleType
from typing import Any

from minibpe.course.exercises import Arguments, Exercise, Function
from minibpe.support.guard import namespace_of


class Usage:
    """Runs a function, and notes all the code that runs with it."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.namespace = namespace_of(function)
        self.ran: dict[int, tuple[CodeType, dict[str, Any]]] = {}
        self.built_ins: set[tuple[str | None, str]] = set()

    def __call__(self, *arguments: Arguments) -> Any:
        profiler = sys.getprofile()
        sys.setprofile(self.note)
        try:
            return self.function(*arguments)
        finally:
            sys.setprofile(profiler)

    def note(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "call":
            self.ran[id(frame.f_code)] = frame.f_code, frame.f_globals
        elif event == "c_call" and frame.f_globals is self.namespace:
            self.built_ins.add((called.__module__, called.__name__))

    def called(self, function: Function) -> bool:
        return id(getattr(inspect.unwrap(function), "__code__", None)) in self.ran

    def first_of(self, forbidden: Sequence[str]) -> str | None:
        """The first name used that is in this list, or inside a module that is."""
        prefixes = tuple(f"{name}." for name in forbidden)
        return next((name for name in self.names() if f"{name}.".startswith(prefixes)), None)

    def names(self) -> Iterator[str]:
        """Every function that ran, in full, then whatever the student's own code mentions."""
        for code, namespace in self.ran.values():
            yield f"{namespace.get('__name__')}.{code.co_qualname}"
        for module, name in sorted(self.built_ins, key=str):
            yield from (name, f"{module}.{name}")
        for code, namespace in self.ran.values():
            if namespace is self.namespace:
                yield from mentioned(code, namespace)

    def own_names(self) -> set[str]:
        """The global names that the student's own code reads: helpers, constants and modules."""
        return {
            step.argval
            for code, namespace in self.ran.values()
            if namespace is self.namespace
            for step in dis.get_instructions(code)
            if step.opname == "LOAD_GLOBAL"
        }


def mentioned(code: CodeType, namespace: dict[str, Any]) -> Iterator[str]:
    """Some uses leave no trace when they run: `bytes(text, "utf-8")`, `map(str.encode, words)`."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_CONST"):
            value = step.argval
        elif step.opname == "LOAD_GLOBAL":
            value = namespace.get(step.argval, step.argval)
        else:
            continue
        if isinstance(value, str):
            yield value
        elif isinstance(value, ModuleType):
            yield value.__name__
        elif callable(value) and getattr(value, "__module__", None) != namespace.get("__name__"):
            name = getattr(value, "__name__", "")
            yield from (name, f"{getattr(value, '__module__', None)}.{name}")


def borrowed(usage: Usage, exercise: Exercise) -> str | None:
    """What the function uses in place of doing the exercise, if anything."""
    if name := usage.first_of([*exercise.forbidden, "minibpe.course.exercises"]):
        return name.removeprefix("__main__.")
    return exercise.reference.__name__ if usage.called(exercise.reference) else None
