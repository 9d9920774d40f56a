"""Tell a chat template's own special tokens from those that a message spells.

In the finished text, an <|im_end|> that the template wrote looks just like one that a user typed.
So we mark the template's own special tokens before it runs, and afterwards trust only those.
However a message spells one, whole or in pieces, it has no mark, and stays text.
"""

import re
from functools import lru_cache
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from minibpe.text.unicode import replace_surrogates
from minibpe.trace import Span

# The marks are halves of UTF-16 pairs. Those are not characters, so no message can hold one.
START, GAP, END = "\ud800", "\ud801", "\ud802"
# Some templates build a token, as in '<|' + role + '|>'. Only a usual role or a number may fill
# that gap, or the role "end" would make <|end|>.
FILLING = r"system|developer|user|human|assistant|model|tool|function|ipython|observation|\d*"
UNMARKED = f"[^{START}{GAP}{END}]*"
MARKED_TOKEN = re.compile(f"({START}{UNMARKED}(?:{GAP}(?i:{FILLING}){GAP}{UNMARKED})?{END})")
SEARCHES = {  # the methods that look for their first argument in a text
    *("count", "endswith", "find", "index", "partition", "removeprefix", "removesuffix"),
    *("replace", "rfind", "rindex", "rpartition", "rsplit", "split", "startswith"),
}


class Marker(NodeTransformer):
    """Rewrites a template so that its special tokens are marked."""

    def __init__(self, special_tokens: frozenset[str]) -> None:
        self.special_tokens = special_tokens
        longest_first = sorted(special_tokens, key=len, reverse=True)
        self.finder = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")  # or no match
        self.longest = max(map(len, special_tokens), default=0)
        cuts = [(token, cut) for token in special_tokens for cut in range(1, len(token))]
        self.heads = {token[:cut] for token, cut in cuts}
        self.tails = {token[cut:] for token, cut in cuts}

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Node:
        return nodes.Const(self.mark(node.data), lineno=node.lineno)

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        if isinstance(node.value, str):
            node.value = self.mark(node.value)
        return node

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        """`'</think>' in message.content` must not be misled by the marks."""
        self.generic_visit(node)
        sides: list[Any] = [node, *node.ops]
        for side in sides:
            side.expr = nodes.Filter(side.expr, "_unmarked", [], [], None, None)
        return node

    def mark(self, text: str) -> str:
        """Mark the special tokens in a piece of the template, and a part of one at either end."""
        text = self.finder.sub(lambda match: START + match[0] + END, text)
        lengths = range(min(len(text), self.longest), 0, -1)
        if head := next((text[-n:] for n in lengths if text[-n:] in self.heads), ""):
            text = text.removesuffix(head) + START + head + GAP
        if tail := next((text[:n] for n in lengths if text[:n] in self.tails), ""):
            text = GAP + tail + END + text.removeprefix(tail)
        return text

    def mark_variables(self, variables: dict[str, Any]) -> dict[str, Any]:
        """eos_token and its like are the template's too."""
        return variables | {
            name: START + value + END
            for name, value in variables.items()
            if name.endswith("_token") and isinstance(value, str) and value in self.special_tokens
        }

    def read(self, marked: str) -> tuple[str, frozenset[Span]]:
        """A marked template's output without its marks, and where the marked tokens are."""
        parts, special, position = [], set(), 0
        for index, marked_part in enumerate(MARKED_TOKEN.split(marked)):  # text, token, text, ...
            part = replace_surrogates(unmarked(marked_part))
            if index % 2 and part in self.special_tokens:
                special.add((position, position + len(part)))
            parts.append(part)
            position += len(part)
        return "".join(parts), frozenset(special)


marker_for = lru_cache(maxsize=8)(Marker)  # so that a template is compiled only once


def unmarked(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace(START, "").replace(GAP, "").replace(END, "")
    return value


def as_sought(subject: Any, sought: Any) -> Any:
    """In a text with no marks, such as a message, a template looks for its tokens without theirs.

    In any other it must not, or it could take a token out and leave the marks round a message.
    """
    return unmarked(sought) if unmarked(subject) == subject else sought
