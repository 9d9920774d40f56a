"""The exercises, one file a topic. Every `Exercise` declared in this folder is found by itself."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any

from minibpe.errors import MinibpeError

Arguments = tuple[Any, ...]
Function = Callable[..., Any]

SIZES = range(1, 9)
INPUTS_PER_SIZE = 25


@dataclass(frozen=True)
class Mistake:
    """A wrong solution that students do write, and what to tell them."""

    function: Function
    diagnosis: str


@dataclass(frozen=True, repr=False)
class Exercise:
    """A function for a student to write, and `reference`, which gives the right answers.

    It is tried on the `examples`, and on what `generate(random, size)` gives for sizes from 1 to 8.
    Each input is a tuple of arguments or, if it is no tuple, the only argument. Where several
    answers are right, `accepts(answer, *arguments)` says whether one that differs from the
    reference's will do. `forbidden` names the functions, methods and modules that an answer
    may not use.

    >>> Exercise("shout", str.upper, examples=["a", "hen"]).inputs()
    [('a',), ('hen',)]
    """

    name: str
    reference: Function
    generate: Callable[[Random, int], Any] | None = None
    examples: Sequence[Any] = ()
    accepts: Callable[..., bool] | None = None
    mistakes: list[Mistake] = field(default_factory=list)
    forbidden: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.reference):
            raise MinibpeError("An Exercise takes a name, then a function that answers it rightly.")
        if not (self.generate is None or callable(self.generate)) or isinstance(self.examples, str):
            raise MinibpeError(
                "Give inputs as examples=[...], or generate=lambda random, size: ..."
            )
        if isinstance(self.forbidden, str) or not all(isinstance(n, str) for n in self.forbidden):
            raise MinibpeError('Give forbidden a list of names, as in forbidden=["sorted"].')

    def __repr__(self) -> str:
        return f"<Exercise: {self.name}>"

    def mistake(self, diagnosis: str) -> Callable[[Function], Function]:
        """Decorate a wrong solution: a student whose answers match it is told `diagnosis`."""
        if not isinstance(diagnosis, str):
            raise MinibpeError('Say what to tell the student: @exercise.mistake("...").')

        def register(function: Function) -> Function:
            self.mistakes.append(Mistake(function, diagnosis))
            return function

        return register

    def inputs(self) -> list[Arguments]:
        """The same distinct inputs on every run, smallest first."""
        given = list(self.examples)
        if self.generate:
            random = Random(self.name)
            given += [self.generate(random, size) for size in SIZES for _ in range(INPUTS_PER_SIZE)]
        inputs = [each if isinstance(each, tuple) else (each,) for each in given]
        distinct = {repr(arguments): arguments for arguments in inputs}
        return [distinct[written] for written in sorted(distinct, key=len)]

    # The last stages of the capstone override these three.

    def answer(self, function: Function, arguments: Arguments) -> Any:
        return function(*arguments)

    def input_size(self, arguments: Arguments) -> int:
        """The larger an input, the more lines a function may run before it is stopped."""
        return len(repr(arguments))

    def review(self, function: Function) -> tuple[bool, str]:
        """A last test for a function whose answers are right: whether it passes, and a remark."""
        return True, ""


@cache
def all_exercises() -> dict[str, Exercise]:
    found: dict[str, Exercise] = {}
    for topic in pkgutil.iter_modules(__path__):
        for value in vars(importlib.import_module(f"{__name__}.{topic.name}")).values():
            if isinstance(value, Exercise) and found.setdefault(value.name, value) is not value:
                raise MinibpeError(f"Two exercises are named {value.name!r}. Rename one.")
    return found
