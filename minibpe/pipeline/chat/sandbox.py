"""Run a chat template, which is someone else's program, without letting it do harm.

Jinja's sandbox keeps a template away from files and from Python's insides. It does not stop
`"a" * 10**9`, or a loop that runs for a year. So here every value that a template makes is
charged to a budget, and an operation that could be huge is costed before it runs.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import datetime
from functools import lru_cache, wraps
from string import Formatter
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from minibpe.errors import MinibpeError
from minibpe.pipeline.chat.budget import Budget, check_bits, over_limit
from minibpe.pipeline.chat.marks import SEARCHES, Marker, as_sought, unmarked
from minibpe.pipeline.chat.turns import WATCHER, Generation, Reporter, Watcher, note
from minibpe.support import limits
from minibpe.text.unicode import replace_surrogates

BUDGET: ContextVar[Budget] = ContextVar("budget")

# The filters and string methods that a template may use. These take time and memory in
# proportion to what they are given,
CHEAP = {
    *("abs", "attr", "capitalize", "casefold", "count", "d", "default", "dictsort", "e"),
    *("endswith", "escape", "find", "first", "float", "groupby", "index", "int", "isalnum"),
    *("isalpha", "isascii", "isdigit", "islower", "isnumeric", "isspace", "isupper", "items"),
    *("last", "length", "list", "lower", "map", "max", "min", "partition", "reject", "rejectattr"),
    *("removeprefix", "removesuffix", "reverse", "safe", "select", "selectattr", "sort", "split"),
    *("splitlines", "startswith", "string", "sum", "title", "truncate", "unique", "upper"),
    *("urlencode", "wordcount"),
}
# and these may take as much as their subject's length times an argument's.
COSTLY = {
    *("batch", "center", "format", "indent", "join", "ljust", "lstrip", "replace", "rfind"),
    *("rindex", "rjust", "rpartition", "rsplit", "rstrip", "strip", "tojson", "trim", "zfill"),
}
MODEST_PERCENT = re.compile(r"%(\(\w+\))?[-+#]?\d{0,2}(\.\d{1,2})?[a-zA-Z%]")  # such as %5.2f


def render(
    source: str,
    variables: dict[str, Any],
    marker: Marker | None = None,
    watcher: Watcher | None = None,
) -> str:
    """The template's output. `marker` marks its special tokens, and `watcher` notes its turns."""
    if len(source) > limits.MAX_CHAT_TEMPLATE_SIZE:
        raise over_limit(
            f"is longer than the limit of {limits.MAX_CHAT_TEMPLATE_SIZE:,} characters"
        )
    try:
        template = compiled(source, marker, is_watched=watcher is not None)
        budget = Budget(len(repr(variables)))
        BUDGET.set(budget)
        WATCHER.set(watcher or Watcher())
        parts = template.generate(variables)
        if not marker:
            parts = map(replace_surrogates, parts)
        return budget.spend(watcher.watch(parts) if watcher else "".join(parts))
    except MinibpeError:
        raise
    except jinja2.TemplateSyntaxError as error:
        raise MinibpeError(
            f"Line {error.lineno} of the chat template is not Jinja that minibpe can run: "
            f"{error.message!s:.200} Mend tokenizer.chat_template."
        ) from None
    except RecursionError:
        raise over_limit("nests or calls itself deeper than Python's limit") from None
    except Exception as error:  # a program can fail in any way
        raise MinibpeError(
            f"The chat template failed: {error!s:.200}. Check that each message has what this "
            "model expects, or mend tokenizer.chat_template."
        ) from None


@lru_cache(maxsize=16)
def compiled(source: str, marker: Marker | None, is_watched: bool) -> jinja2.Template:
    sandbox = Sandbox()
    tree = sandbox.parse(source)
    for rewriter in filter(None, [marker, Reporter() if is_watched else None, Meter()]):
        tree = rewriter.visit(tree)
    tree.set_environment(sandbox)
    template = sandbox.from_string(tree)
    template.globals = dict(template.globals)  # each run copies them, which is slow for a ChainMap
    return template


class Meter(NodeTransformer):
    """Rewrites a template so that it reports to the budget: `[a, b]` becomes `[a, b] | _spend`."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, nodes.TemplateData):
            node = nodes.Const(node.data, lineno=node.lineno)
        self.generic_visit(node)
        if isinstance(node, nodes.For):
            node.body.insert(0, nodes.ExprStmt(through("_tick", nodes.Const(None))))
        if isinstance(node, nodes.Output | nodes.Concat):
            node.nodes = [through("_spend", part) for part in node.nodes]
        if isinstance(node, nodes.Const) and isinstance(node.value, str):
            return node  # it is there already, and is charged where it is joined or written
        if getattr(node, "ctx", "load") != "load":  # it stands on the left of an assignment
            return node
        if isinstance(node, nodes.Literal | nodes.Concat):
            return through("_spend", node)
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            return through("_copied", node)
        return through("_tick", node) if isinstance(node, nodes.Name) else node


def through(name: str, node: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


# Jinja works out constants while it compiles, but not through a filter that takes the context.
@jinja2.pass_context
def tick(context: Context, value: Any) -> Any:
    budget = BUDGET.get()
    budget.check_time()
    if isinstance(value, str):  # such as the text that a {% set %} block has gathered
        budget.check_size(len(value))
    return value


@jinja2.pass_context
def spend(context: Context, value: Any) -> Any:
    return BUDGET.get().spend(value)


@jinja2.pass_context
def copied(context: Context, value: Any) -> Any:
    BUDGET.get().charge(value.__sizeof__())
    return value


class Sandbox(ImmutableSandboxedEnvironment):
    """Jinja with the settings and helpers that templates written for transformers expect."""

    intercepted_binops = frozenset(["+", "*", "**", "%"])

    def __init__(self) -> None:
        extensions = ["jinja2.ext.loopcontrols", Generation]
        # To optimise is to work out constants while compiling, where there is no budget.
        super().__init__(
            trim_blocks=True, lstrip_blocks=True, extensions=extensions, optimized=False
        )
        filters: dict[str, Any] = {**self.filters, "tojson": tojson, "sum": lambda each: sum(each)}
        filters["replace"] = replace
        self.filters = {
            name: metered(name, filters[name]) for name in filters.keys() & (CHEAP | COSTLY)
        }
        self.filters |= {"_tick": tick, "_spend": spend, "_copied": copied}
        self.filters |= {"_note": note, "_unmarked": unmarked}
        tests: dict[str, Any] = self.tests
        self.tests = {name: metered(name, test) for name, test in tests.items()}
        del self.globals["lipsum"]
        self.globals |= {"namespace": QuietNamespace, "raise_exception": raise_exception}
        self.globals["strftime_now"] = lambda layout: datetime.now().strftime(layout)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """For `message.role`, Jinja would first fail to find an attribute, which takes longer."""
        if type(obj) is dict and attribute in obj and not hasattr(dict, attribute):
            return obj[attribute]
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        BUDGET.get().check_time()
        return super().getitem(obj, argument)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        budget = BUDGET.get()
        if operator == "+":
            return budget.spend(left + right)
        if operator == "**" and isinstance(left, int) and isinstance(right, int):
            check_bits((left.bit_length() - 1) * right)
        if operator == "*":
            for items, times in [(left, right), (right, left)]:
                if isinstance(items, str | list | tuple) and isinstance(times, int):
                    budget.check_size(budget.measure(items) * times)
        if operator == "%" and isinstance(left, str):
            check_percent_format(left, right)
        return budget.spend(super().call_binop(context, operator, left, right))

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        budget = BUDGET.get()
        args = tuple(list(each) if isinstance(each, Iterator) else each for each in args)
        given = [*args, *(kwargs[key] for key in kwargs.keys() - {"_loop_vars", "_block_vars"})]
        budget.measure(given)
        subject = getattr(getattr(function, "__wrapped__", function), "__self__", None)
        if isinstance(subject, str | int | float):
            if function.__name__ not in CHEAP | COSTLY:
                raise SecurityError(f"minibpe does not offer the method {function.__name__}")
            if function.__name__ == "format":
                check_brace_format(str(subject))
            if function.__name__ in COSTLY:
                check_cost(subject, given)
            if function.__name__ in SEARCHES and args:
                args = (as_sought(subject, args[0]), *args[1:])
        return budget.spend(super().call(context, function, *args, **kwargs))


def metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A filter or a test that answers to the budget."""
    subject_at = 1 if hasattr(function, "jinja_pass_arg") else 0  # after Jinja's own argument

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        budget, subject = BUDGET.get(), args[subject_at]
        given = [*args[subject_at + 1 :], *kwargs.values()]
        if name in COSTLY:
            if isinstance(subject, Iterator):
                subject = list(subject)
                args = (*args[:subject_at], subject, *args[subject_at + 1 :])
            check_cost(subject, given)
        takes_remainder = name in ("odd", "even", "divisibleby")
        if name == "format" or (takes_remainder and isinstance(subject, str)):
            check_percent_format(str(subject), given)  # they all work out `subject % something`
        result = function(*args, **kwargs)
        if isinstance(result, Iterator):
            return iter(budget.spend(list(result)))
        return budget.spend(result)

    return run


def check_cost(subject: Any, arguments: list[Any]) -> None:
    """A number among the arguments may be a width, so it counts as that many characters."""
    budget = BUDGET.get()
    for argument in arguments:
        size = argument if isinstance(argument, int) else budget.measure(argument)
        budget.check_size(size)
        budget.check_work(budget.measure(subject) * size)


def check_percent_format(layout: str, values: Any) -> None:
    check_cost(layout, [[values]])
    if "%" in MODEST_PERCENT.sub("", layout):
        raise over_limit("formats a value wider than the limit of 99 characters")


def check_brace_format(layout: str) -> None:
    if any(re.search(r"\{|\d{3}", spec or "") for _, _, spec, _ in Formatter().parse(layout)):
        raise over_limit("formats a value wider than the limit of 99 characters")


def tojson(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Jinja's own is for web pages: it would write < as \\u003c."""
    encoder = json.JSONEncoder(
        ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )
    return "".join(map(BUDGET.get().spend, encoder.iterencode(value)))


def replace(text: Any, old: Any, new: Any, count: int = -1) -> str:
    return str(text).replace(as_sought(str(text), str(old)), str(new), count)


def raise_exception(message: str) -> NoReturn:
    raise MinibpeError(f"The chat template refuses this conversation: {message!s:.500}")


class QuietNamespace(Namespace):
    def __repr__(self) -> str:
        return "<Namespace>"  # what it holds can change after it has been measured
