"""Watch a chat template run, and note whose turn each part of its output belongs to.

A template loops over the messages. What it writes while it is at one of them is that turn:

    {% for m in messages %}<|im_start|>{{ m.role }} {{ m.content }}<|im_end|>{% endfor %}
    <|im_start|>user Hi<|im_end|><|im_start|>assistant Hello<|im_end|>
    └─────────── user ──────────┘└──────────── assistant ────────────┘
"""

from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer


@dataclass
class Turn:
    message: dict[str, Any]
    start: int
    end: int


class Watcher:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.tagged: list[tuple[int, str]] = []  # each {% generation %}: its place and its text
        self.length = 0  # of the output so far
        self.loops: list[dict[str, Any] | None] = [None]  # the message that each open loop is at

    def watch(self, parts: Iterable[str]) -> str:
        """Jinja works out each part only when it is asked for it. Gives them, joined."""
        written = []
        for part in parts:
            written.append(part)
            start, self.length = self.length, self.length + len(part)
            message = next(filter(None, reversed(self.loops)), None)
            if self.turns and self.turns[-1].message is message and self.turns[-1].end == start:
                self.turns[-1].end = self.length
            elif message:
                self.turns.append(Turn(message, start, self.length))
        text = "".join(written)
        self.turns = [turn for turn in self.turns if text[turn.start : turn.end].strip()]
        return text


WATCHER: ContextVar[Watcher] = ContextVar("watcher")


@jinja2.pass_context  # or Jinja would call it once, while it compiles
def note(context: Any, value: Any, event: str) -> Any:
    watcher = WATCHER.get()
    if event == "loop":
        watcher.loops.append(None)
    elif event == "round":
        watcher.loops[-1] = None
    elif event == "done":
        watcher.loops.pop()
    elif event == "generation":
        watcher.tagged.append((watcher.length, value))
    # The first message that a round names is the one that it is at. It may peep at others.
    is_message = isinstance(value, dict) and isinstance(value.get("role"), str)
    if is_message and len(watcher.loops) > 1 and watcher.loops[-1] is None:
        watcher.loops[-1] = value
    return value


def noted(event: str, value: nodes.Expr | None) -> nodes.Filter:
    return nodes.Filter(value, "_note", [nodes.Const(event)], [], None, None)


class Reporter(NodeTransformer):
    """Rewrites a template so that its loops, and its {% set %}s, report to the watcher."""

    def visit_For(self, loop: nodes.For) -> list[nodes.Node]:
        self.generic_visit(loop)
        nothing = nodes.Const(None)
        item = nodes.Name(loop.target.name, "load") if type(loop.target) is nodes.Name else nothing
        loop.body.insert(0, nodes.ExprStmt(noted("round", item)))
        before, after = (nodes.ExprStmt(noted(event, nothing)) for event in ("loop", "done"))
        return [before, loop, after]

    def visit_Assign(self, assignment: nodes.Assign) -> nodes.Node:
        if isinstance(assignment.node, nodes.Getitem):  # such as messages[index]
            assignment.node = noted("set", assignment.node)
        return assignment


class Generation(Extension):
    """{% generation %} marks the assistant's words for training. It adds nothing to the text."""

    tags = {"generation"}

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.FilterBlock(body, noted("generation", None)).set_lineno(line)
