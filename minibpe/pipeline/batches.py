"""What `tokenizer(texts, ...)` does after encoding: truncate, lay out, and pad to one length."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minibpe.errors import MinibpeError, require_choice, require_count, warn
from minibpe.pipeline.added_tokens import Roles
from minibpe.pipeline.pretokenizer import refuse_table, require_str
from minibpe.pipeline.template import Layout, Template
from minibpe.trace import Span

Texts = str | Iterable[str] | Iterable[tuple[str, str]]
PADDINGS = ("longest", "max_length", "do_not_pad")
TRUNCATIONS = ("longest_first", "only_first", "only_second", "do_not_truncate")
NOWHERE = (0, 0)  # the offsets of a token that is not in the text


class Batch(dict[str, Any]):
    """The arguments of a model. If it takes no token_type_ids, they can still be read by name."""

    def __init__(self, columns: Any = (), type_ids: Any = None) -> None:
        super().__init__(columns)
        self._type_ids = type_ids

    def __missing__(self, key: str) -> Any:
        if key == "token_type_ids":
            return self._type_ids
        raise KeyError(key)

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"A batch has no {name}. It has {', '.join(self)}.") from None


class Encoded(NamedTuple):
    ids: list[int]
    offsets: list[Span]  # empty, unless they were asked for


@dataclass
class Row:
    """One input of a model. The names are those of transformers."""

    input_ids: list[int] = field(default_factory=list)
    token_type_ids: list[int] = field(default_factory=list)
    attention_mask: list[int] = field(default_factory=list)
    offset_mapping: list[Span] = field(default_factory=list)

    def pad(self, length: int, pad_id: int, side: str) -> None:
        missing = length - len(self.input_ids)
        at = 0 if side == "left" else len(self.input_ids)
        self.input_ids[at:at] = [pad_id] * missing
        self.token_type_ids[at:at] = [0] * missing
        self.attention_mask[at:at] = [0] * missing
        self.offset_mapping[at:at] = [NOWHERE] * missing


@dataclass
class Shape:
    """How long the rows are to be."""

    padding: bool | str
    padding_side: str
    truncation: bool | str | None
    max_length: int | None

    def __post_init__(self) -> None:
        if self.truncation is None:  # as in transformers, max_length by itself means "truncate"
            self.truncation = self.max_length is not None and not self.padding
        if isinstance(self.padding, bool):
            self.padding = "longest" if self.padding else "do_not_pad"
        if isinstance(self.truncation, bool):
            self.truncation = "longest_first" if self.truncation else "do_not_truncate"
        require_choice("padding", self.padding, PADDINGS)
        require_choice("padding_side", self.padding_side, ("right", "left"))
        require_choice("truncation", self.truncation, TRUNCATIONS)
        needs_length = self.padding == "max_length" or self.truncation != "do_not_truncate"
        if self.max_length is None and needs_length:
            raise MinibpeError(
                'Truncation and padding="max_length" need a length, and minibpe does not know how '
                "many tokens your model reads. Give it too, as in max_length=512."
            )
        if self.max_length is not None:
            require_count("max_length", self.max_length, at_least=0)
            if not needs_length:
                advice = 'max_length does nothing without truncation=True or padding="max_length".'
                warn(advice)

    def row(self, layout: Layout, texts: list[Encoded]) -> Row:
        """One text or a pair, cut to length, among the template's own tokens."""
        lengths = [len(text.ids) for text in texts]
        if self.max_length is not None and self.truncation != "do_not_truncate":
            own = sum(isinstance(part, int) for part, _ in layout)
            require_count("max_length", self.max_length, at_least=own)
            lengths = truncated(lengths, self.max_length - own, str(self.truncation))
        named = dict(zip("AB", zip(texts, lengths, strict=True), strict=False))
        row = Row()
        for part, type_id in layout:
            text, length = (Encoded([part], [NOWHERE]), 1) if isinstance(part, int) else named[part]
            row.input_ids += text.ids[:length]
            row.token_type_ids += [type_id] * length
            row.attention_mask += [1] * length
            row.offset_mapping += text.offsets[:length]
        return row

    def pad(self, rows: list[Row], pad_id: int | None) -> None:
        if self.padding == "do_not_pad":
            return
        if pad_id is None:
            raise MinibpeError(
                "This tokenizer has no pad token. Give it one with "
                'tokenizer.add_special_tokens({"pad_token": "<|endoftext|>"}), naming a special '
                "token that it has, or a new one if the model's embedding table will grow too."
            )
        longest = max((len(row.input_ids) for row in rows), default=0)
        length = longest if self.padding == "longest" else self.max_length or 0
        for row in rows:
            row.pad(length, pad_id, self.padding_side)


def truncated(lengths: list[int], room: int, strategy: str) -> list[int]:
    """How many tokens each text keeps.

    >>> truncated([2, 9], 7, "longest_first"), truncated([9, 8], 7, "longest_first")
    ([2, 5], [4, 3])
    """
    excess = sum(lengths) - room
    if excess <= 0:
        return lengths
    if strategy == "longest_first" and len(lengths) == 1:
        return [room]
    if strategy == "longest_first":
        shorter = min(*lengths, room // 2)
        return [room - shorter, shorter] if lengths[0] > lengths[1] else [shorter, room - shorter]
    which = 0 if strategy == "only_first" else 1
    if which == len(lengths) or lengths[which] <= excess:
        raise MinibpeError(
            f'truncation="{strategy}" must remove {excess} tokens, which would leave nothing of '
            "that text. Raise max_length, or use truncation=True."
        )
    return [length - excess if index == which else length for index, length in enumerate(lengths)]


def text_columns(texts: Texts, pairs: Texts | None) -> list[list[str]]:
    """The first text of each row, and then the second ones if there are any."""
    given: list[Any] = [texts] if pairs is None else [texts, pairs]
    for each in given:
        refuse_table(each)
    columns = [
        list(each) if isinstance(each, Iterable) and not isinstance(each, str | bytes) else [each]
        for each in given
    ]
    if isinstance(texts, str) != isinstance(given[-1], str) or len(columns[0]) != len(columns[-1]):
        raise MinibpeError("Give a pair as two texts, or many pairs as two lists of one length.")
    are_pairs = [isinstance(each, tuple | list) and len(each) == 2 for each in columns[0]]
    if pairs is None and are_pairs and all(are_pairs):
        columns = [list(column) for column in zip(*columns[0], strict=True)]
    return [list(map(require_str, column)) for column in columns]


def model_keys(template: Template, roles: Roles, with_offsets: bool) -> list[str]:
    """Only BERT's family takes type IDs: it has [CLS] and [SEP], and numbers the two texts."""
    numbers_texts = any(type_id for _, type_id in template.pair or ())
    takes_types = numbers_texts and "cls" in roles and "sep" in roles
    keys = ["input_ids", "token_type_ids"] if takes_types else ["input_ids"]
    keys.append("attention_mask")
    return [*keys, "offset_mapping"] if with_offsets else keys


def as_batch(rows: list[Row], keys: list[str], is_one: bool, return_tensors: str | None) -> Batch:
    def column(key: str) -> Any:
        values = [getattr(row, key) for row in rows]
        if return_tensors is not None:
            return as_tensor(values, return_tensors)
        return values[0] if is_one else values

    return Batch({key: column(key) for key in keys}, column("token_type_ids"))


def as_tensor(rows: list[Any], kind: str) -> Any:
    require_choice("return_tensors", kind, ("np", "pt"))
    if len(set(map(len, rows))) > 1:
        raise MinibpeError("A tensor's rows must be of one length. Add padding=True.")
    array = np.array(rows, dtype=np.int64)
    if kind == "np":
        return array
    try:
        import torch
    except ImportError:
        raise MinibpeError('return_tensors="pt" needs PyTorch: pip install torch.') from None
    return torch.from_numpy(array)
