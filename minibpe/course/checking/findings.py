"""What `check` found, and how to say it in text. pictures.py draws it."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from minibpe.course.checking.compare import plain
from minibpe.support.language import N_, _

HEADINGS = {
    "passed": N_("{name}: passed."),
    "failed": N_("{name}: failed."),
    "not attempted": N_("{name}: not attempted."),
}
MAX_CHARACTERS = 600


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    name: str
    status: Literal["passed", "failed", "not attempted"]
    message: str
    diagnosis: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)
    yours: Any = None
    target: Any = None
    finished: bool = True
    printed: str = ""

    def __bool__(self) -> bool:
        return self.status == "passed"

    @property
    def heading(self) -> str:
        return _(HEADINGS[self.status]).format(name=self.name)

    @property
    def shows_an_input(self) -> bool:
        return bool(self.inputs) or self.target is not None

    def __repr__(self) -> str:
        lines = [_("{first} {second}").format(first=self.heading, second=self.message)]
        if self.shows_an_input:
            yours = short_repr(self.yours) if self.finished else _("no answer")
            lines += [f"  {name} = {short_repr(value)}" for name, value in self.inputs.items()]
            lines.append("  " + _("yours:  {answer}").format(answer=yours))
            lines.append("  " + _("target: {answer}").format(answer=short_repr(self.target)))
        if self.printed:
            lines.append("  " + _("printed: {text}").format(text=shorten(self.printed)))
        if self.diagnosis:
            lines.append(self.diagnosis)
        return "\n".join(lines)


def short_repr(value: Any) -> str:
    """A short repr that is the same on every run."""
    return shorten(re.sub(r" at 0x\w+>", ">", repr(rounded(plain(value)))))


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(rounded(item) for item in value)
    return float(f"{value:.6g}") if isinstance(value, float) else value


def shorten(text: str) -> str:
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + "…"
