"""Train with count_pairs, find_max and merge: those of steps.py, or a student's own."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from reprlib import repr as abridged
from typing import Any

from minibpe import steps
from minibpe.errors import MinibpeError
from minibpe.steps import Pair, Spellings, Symbol, Word
from minibpe.support.guard import FAILURES, describe_failure, line_limit
from minibpe.trace import Merge

Functions = Mapping[str, Callable[..., Any]]
STEPS: Functions = {name: getattr(steps, name) for name in ("count_pairs", "find_max", "merge")}
SHAPES = {
    "count_pairs": "a dict such as {('o', 'l'): 2}",
    "find_max": "a pair such as ('o', 'l')",
    "merge": "a dict such as {('o', 'ld'): 2}",
}


class OwnFunctionError(MinibpeError):
    def _render_traceback_(self) -> list[str]:
        """A notebook shows this alone. The lines of ours that led here would only mislead."""
        return [f"MinibpeError: {self}"]


class PlainTraining:
    """The loop of steps.learn_merges, a turn at a time."""

    def __init__(
        self, vocab: Spellings, functions: Functions = STEPS, min_frequency: int = 2
    ) -> None:
        self.vocab, self.min_frequency = vocab, min_frequency
        first_symbol = next(iter(vocab))[0]
        self.call = partial(guarded_call, functions, type(first_symbol))

    def next_contest(self, top: int) -> list[Merge]:
        counts = self.call("count_pairs", self.vocab)
        if max(counts.values(), default=0) < self.min_frequency:
            return []
        pair = self.call("find_max", counts)
        self.vocab = self.call("merge", self.vocab, pair)
        winner = rival(pair, counts.get(pair, 0))._replace(corpus_tokens=length(self.vocab))
        others = sorted((other for other in counts if other != pair), key=counts.get, reverse=True)
        return [winner, *(rival(other, counts[other]) for other in others[: top - 1])]

    def merged(self, words: Sequence[Word], merge: Merge) -> list[Word]:
        pair = merge.left, merge.right
        return [merged for word in words for merged in self.call("merge", {word: 1}, pair)]

    def word_with(self, token: Symbol) -> Word:
        return next((word for word in self.vocab if token in word), ())


def guarded_call(
    functions: Functions, symbol_type: type, name: str, counts: Spellings, *pair: Pair
) -> Any:
    function = functions[name]
    if function is STEPS[name]:
        return function(counts, *pair)
    try:
        with line_limit(function, input_size=sum(map(len, counts))):
            result = function(dict(counts), *pair)
    except FAILURES as error:
        given = ", ".join(map(abridged, [counts, *pair]))
        failure = describe_failure(function, error)
        raise OwnFunctionError(f"Your {name} was called as {name}({given}).\n{failure}") from None

    def is_entry(key: object, count: object) -> bool:
        if not isinstance(key, tuple) or not isinstance(count, Real):
            return False
        right_length = name == "merge" or len(key) == 2
        return right_length and all(isinstance(symbol, symbol_type) and symbol for symbol in key)

    if name == "find_max":
        well_formed = is_entry(result, 1)
    else:
        well_formed = isinstance(result, Mapping) and all(map(is_entry, result, result.values()))
    if not well_formed:
        raise OwnFunctionError(
            f"Your {name} returned {abridged(result)}. Make it return {SHAPES[name]}."
        )
    return result


def rival(pair: Pair, count: int) -> Merge:
    return Merge(*pair, pair[0] + pair[1], count, count)


def length(vocab: Spellings) -> int:
    return sum(len(word) * count for word, count in vocab.items())
