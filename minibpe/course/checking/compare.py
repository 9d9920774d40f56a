"""When two answers count as the same, and when an equal answer is still of the wrong type."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from minibpe.support.language import _


def plain(value: Any, inside: tuple[int, ...] = ()) -> Any:
    """Arrays and tensors as lists, their scalars as numbers, and a Counter as a dict."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if not isinstance(value, list | tuple | Mapping):
        return value
    if id(value) in inside:  # as after `tokens.append(tokens)`
        return ...
    inside = (*inside, id(value))
    if isinstance(value, Mapping):
        return {plain(key): plain(item, inside) for key, item in value.items()}
    items = [plain(item, inside) for item in value]
    return items if isinstance(value, list) else tuple(items)


def same(first: Any, second: Any) -> bool:
    """Equal, forgiving rounding error and the choice of list, tuple or array.

    >>> same((0.1 + 0.2, "a"), [0.3, "a"]), same("ab", ["a", "b"])
    (True, False)
    """
    first, second = plain(first), plain(second)
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(same, first, second))
    both_numbers = isinstance(first, int | float) and isinstance(second, int | float)
    if both_numbers and (isinstance(first, float) or isinstance(second, float)):
        return math.isclose(first, second, rel_tol=1e-5, abs_tol=1e-6)
    is_table = hasattr(first, "shape") or hasattr(second, "shape")  # its == gives no yes or no
    return not is_table and bool(first == second)


def wrong_type(answer: Any, target: Any, whole_numbers: bool) -> str:
    """Why code that takes the target would refuse this answer, although the two are `same`."""
    for mine, theirs in side_by_side(answer, target):
        is_symbols = isinstance(theirs, tuple) and {*map(type, theirs)} in ({str}, {bytes})
        if is_symbols and not isinstance(mine, tuple):
            return _(
                "The symbols are right, but they must be in a tuple. A list is not equal to a "
                "tuple, and cannot be a dict's key. Use `tuple(...)`."
            )
        if isinstance(theirs, bytes) and not isinstance(mine, bytes):
            return _("The values are right, but they must be bytes. Use `bytes(...)`.")
        if whole_numbers and isinstance(theirs, int) and isinstance(mine, float):
            return _(
                "A whole number is needed here, and this is a float, which cannot be an ID or an "
                "index. `/` always gives a float, and `//` does not."
            )
    return ""


def side_by_side(first: Any, second: Any) -> Iterator[tuple[Any, Any]]:
    """Two values that are `same`, and then each pair of their parts."""
    first, second = plain(first), plain(second)
    yield first, second
    if isinstance(second, dict):
        for key in second:
            yield from side_by_side(first[key], second[key])
    elif isinstance(second, list | tuple):
        for parts in zip(first, second, strict=True):
            yield from side_by_side(*parts)


def allows_floats(target: Any) -> bool:
    """Whether it holds a float, or an array, in which NumPy may have chosen either type."""
    if isinstance(target, Mapping):
        return any(map(allows_floats, target.values()))
    if isinstance(target, list | tuple):
        return any(map(allows_floats, target))
    return isinstance(target, float) or hasattr(target, "shape")
