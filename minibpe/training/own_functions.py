"""Train with a student's own count_pairs, find_max and merge, and record what they do."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from reprlib import repr as abridged
from typing import Any

from minibpe import steps
from minibpe.errors import MinibpeError
from minibpe.steps import Pair, Spellings, Word
from minibpe.support.guard import FAILURES, describe_failure, line_limit
from minibpe.trace import Merge
from minibpe.training.history import History, Moment
from minibpe.training.replay import RIVALS

Functions = Mapping[str, Callable[..., Any]]
SHAPES = {
    "count_pairs": "a dict such as {('o', 'l'): 2}",
    "find_max": "a pair such as ('o', 'l')",
    "merge": "a dict such as {('o', 'ld'): 2}",
}


class OwnFunctionError(MinibpeError):
    def _render_traceback_(self) -> list[str]:
        """A notebook shows this alone. The lines of ours that led here would only mislead."""
        return [f"MinibpeError: {self}"]


def own_history(
    functions: Functions, vocab: Spellings, stop: int, sample: list[Word], corpus: bytes
) -> History:
    symbols = {symbol for word in vocab for symbol in word}
    own = (name for name in ("find_max", "count_pairs") if functions[name] != getattr(steps, name))
    history = History(next(own, "first"), len(symbols), length(vocab), corpus, sample)
    call = partial(guarded_call, functions, type(min(symbols)))

    # Each function meets a small input first, on which an endless loop is soon found out.
    if counts := call("count_pairs", dict.fromkeys(sample, 1)):
        call("find_max", counts)
    for _ in range(stop):
        counts = call("count_pairs", vocab)
        if max(counts.values(), default=0) < 2:
            break
        pair = call("find_max", counts)
        others = sorted((p for p in counts if p != pair), key=counts.get, reverse=True)
        contest = [rival(p, counts.get(p, 0)) for p in [pair, *others[: RIVALS - 1]]]
        sample = [merged for word in sample for merged in call("merge", {word: 1}, pair)]
        vocab = call("merge", vocab, pair)
        contest[0] = contest[0]._replace(corpus_tokens=length(vocab))
        example = next((word for word in vocab if contest[0].token in word), ())
        history.moments.append(Moment(contest, sample, example))
    return history


def guarded_call(
    functions: Functions, symbol_type: type, name: str, counts: Spellings, *pair: Pair
) -> Any:
    function = functions[name]
    if function is getattr(steps, name):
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
