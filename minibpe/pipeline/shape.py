"""How long a model's inputs are to be: truncation, windows over a long text, and padding."""

from itertools import product
from typing import Any

from minibpe.errors import MinibpeError, require_choice, require_count, warn
from minibpe.pipeline.attributes import SIDES
from minibpe.trace import Span

PADDINGS = ("longest", "max_length", "do_not_pad")
TRUNCATIONS = ("longest_first", "only_first", "only_second", "do_not_truncate")


class Shape:
    """A call's options. The tokenizer's settings stand in for those that are left out."""

    def __init__(
        self,
        tokenizer: Any,
        padding: bool | str,
        truncation: bool | str | None,
        max_length: int | None,
        padding_side: str | None = None,
        stride: int = 0,  # how many tokens a window shares with the one before it
        keeps_overflow: bool = False,
    ) -> None:
        if truncation is None:  # as in transformers, max_length by itself means "truncate"
            truncation = max_length is not None and not padding
        self.padding = strategy("padding", padding, PADDINGS)
        self.truncation = strategy("truncation", truncation, TRUNCATIONS)
        self.padding_side = padding_side or tokenizer.padding_side
        self.truncation_side = tokenizer.truncation_side
        self.max_length = tokenizer.model_max_length if max_length is None else max_length
        self.pad_id = tokenizer.pad_token_id if self.padding else None
        self.stride, self.keeps_overflow = stride, keeps_overflow

        require_choice("padding_side", self.padding_side, SIDES)
        require_count("stride", stride, at_least=0)
        needs_length = self.padding == "max_length" or self.truncation
        if max_length is not None:
            require_count("max_length", max_length, at_least=0)
            if not needs_length:
                warn('max_length does nothing without truncation=True or padding="max_length".')
        if needs_length and self.max_length is None:
            raise MinibpeError(
                'Truncation and padding="max_length" need a length, and this tokenizer has no '
                "model_max_length. Give one, as in max_length=512."
            )
        if stride and not (keeps_overflow and self.truncation):
            warn("stride does nothing without truncation=True and return_overflowing_tokens=True.")
        if self.padding and self.pad_id is None:
            raise MinibpeError(
                "This tokenizer has no pad token. Set tokenizer.pad_token to a special token that "
                "it has. Or, if the model's embedding table will grow too, add one with "
                'tokenizer.add_special_tokens({"pad_token": "<pad>"}).'
            )

    def windows(self, lengths: list[int], own: int) -> list[tuple[Span, ...]]:
        """For each row, which tokens it takes of each text. The template adds its `own`."""
        if not self.truncation or sum(lengths) + own <= self.max_length:
            return [tuple([(0, length) for length in lengths])]
        require_count("max_length", self.max_length, at_least=own)
        sizes = truncated(lengths, self.max_length - own, self.truncation)
        first, *others = map(self.windows_over, lengths, sizes)
        rows = list(product(first, *others))
        # In transformers' order, the rest of those with the first text's first window come last.
        count = len(rows) // len(first)
        return [rows[0], *rows[count:], *rows[1:count]]

    def windows_over(self, length: int, size: int) -> list[Span]:
        windows = [(0, size)]
        if self.keeps_overflow and size < length:
            if size <= self.stride:
                raise MinibpeError(
                    f"A window has room for {size} tokens of this text, so with stride="
                    f"{self.stride} it would never move on. Raise max_length, or lower stride, "
                    "which is how many tokens two windows share."
                )
            starts = range(0, length - self.stride, size - self.stride)
            windows = [(start, min(start + size, length)) for start in starts]
        if self.truncation_side == "left":
            return [(length - end, length - start) for start, end in windows]
        return windows

    def pad(self, rows: list[list[Any]], filler: Any) -> list[list[Any]]:
        if not self.padding:
            return rows
        longest = max(map(len, rows), default=0)
        length = longest if self.padding == "longest" else self.max_length
        if self.padding_side == "left":
            return [[filler] * (length - len(row)) + row for row in rows]
        return [row + [filler] * (length - len(row)) for row in rows]


def strategy(name: str, given: bool | str, choices: tuple[str, ...]) -> str | None:
    """True means the first of the choices. False means the last, which does nothing: None."""
    if isinstance(given, bool):
        return choices[0] if given else None
    require_choice(name, given, choices)
    return None if given == choices[-1] else given


def truncated(lengths: list[int], room: int, truncation: str) -> list[int]:
    """How many tokens each text keeps, when together they are too long.

    >>> truncated([2, 9], 7, "longest_first"), truncated([9, 8], 7, "longest_first")
    ([2, 5], [4, 3])
    """
    if truncation == "longest_first" and len(lengths) == 1:
        return [room]
    if truncation == "longest_first":
        shorter = min(*lengths, room // 2)
        return [room - shorter, shorter] if lengths[0] > lengths[1] else [shorter, room - shorter]
    excess = sum(lengths) - room
    which = 0 if truncation == "only_first" else 1
    if which == len(lengths) or lengths[which] <= excess:
        raise MinibpeError(
            f'truncation="{truncation}" must remove {excess} tokens, which would leave nothing of '
            "that text. Raise max_length, or use truncation=True."
        )
    return [length - excess if index == which else length for index, length in enumerate(lengths)]
