"""What `tokenizer(texts, ...)` takes and gives: columns of texts in, columns of rows out."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from minibpe.errors import MinibpeError, require_choice
from minibpe.pipeline.added_tokens import Roles
from minibpe.pipeline.encoded import Encoded, Words
from minibpe.pipeline.pretokenizer import refuse_table, require_str
from minibpe.pipeline.shape import Shape
from minibpe.pipeline.template import Layout, Template
from minibpe.trace import Span

Texts = str | Iterable[Any]
Columns = dict[str, list[Any]]
NOWHERE = (0, 0)  # the offsets of a token that is not in the text


class Row(NamedTuple):
    """Where the tokens of one input came from."""

    layout: Layout
    words: list[Words]  # of each text
    windows: tuple[Span, ...]  # which tokens it takes of each
    length: int  # with the padding
    padding_side: str

    def labels(self, by_word: bool) -> list[int | None]:
        labels: list[int | None] = []
        for part, _ in self.layout:
            if isinstance(part, int):
                labels.append(None)
                continue
            text = "AB".index(part)
            start, stop = self.windows[text]
            words = self.words[text]
            labels += words.of_each_token[start:stop] if by_word else [text] * (stop - start)
        padding = [None] * (self.length - len(labels))
        return [*padding, *labels] if self.padding_side == "left" else [*labels, *padding]


class Batch(dict[str, Any]):
    """The arguments of a model. A column that it does not take can still be read by name."""

    def __init__(
        self, columns: Any = (), rows: Iterable[Row] = (), unlisted: Iterable[str] = ()
    ) -> None:
        super().__init__(columns)
        self._rows = list(rows)
        self._unlisted = {name: self.pop(name) for name in unlisted}

    def word_ids(self, row: int = 0, *, batch_index: int | None = None) -> list[int | None]:
        """The number of each token's word, or None. `batch_index` is transformers' `row`."""
        return self._row(row if batch_index is None else batch_index).labels(by_word=True)

    def sequence_ids(self, row: int = 0) -> list[int | None]:
        """0 for each token of the first text, 1 for the second, and None for any other."""
        return self._row(row).labels(by_word=False)

    def _row(self, row: int) -> Row:
        try:
            return self._rows[row]
        except (IndexError, TypeError):
            raise MinibpeError(
                f"This batch knows the words of {len(self._rows)} rows, and {row!r:.40} is not one "
                "of them. Count from 0, in a batch from tokenizer(texts)."
            ) from None

    def to(self, device: Any) -> "Batch":
        """Move every tensor to a device, such as "cuda"."""
        if not any(hasattr(column, "to") for column in self.values()):
            raise MinibpeError('Only tensors can move to a device. Add return_tensors="pt".')
        for columns in (self, self._unlisted):
            for name, column in columns.items():
                if hasattr(column, "to"):
                    columns[name] = column.to(device)
        return self

    def __missing__(self, name: str) -> Any:
        return self._unlisted[name]

    def __getattr__(self, name: str) -> Any:
        # copy and pickle ask for names such as __setstate__ before there is an _unlisted.
        if name.startswith("_") or not (name in self or name in self._unlisted):
            raise AttributeError(f"A batch has no {name}. It has {', '.join(self)}.")
        return self[name]


def text_columns(texts: Texts, pairs: Texts | None, as_words: bool) -> tuple[list[list[Any]], bool]:
    """The first text of each row, then the second ones if any; and whether just one was given.

    With `as_words`, a text is a list of words.
    """

    def is_one(given: Any) -> bool:
        return not is_list(given) or (as_words and not (len(given) and is_list(given[0])))

    def is_pair(row: Any) -> bool:
        return isinstance(row, tuple | list) and len(row) == 2 and not is_one(row)

    arguments = [listed(each) for each in ([texts] if pairs is None else [texts, pairs])]
    columns = [[each] if is_one(each) else each for each in arguments]
    if is_one(arguments[0]) != is_one(arguments[-1]) or len(columns[0]) != len(columns[-1]):
        raise MinibpeError("Give a pair as two texts, or many pairs as two lists of one length.")
    if pairs is None and columns[0] and all(map(is_pair, columns[0])):
        columns = [list(column) for column in zip(*columns[0], strict=True)]
    checked = checked_words if as_words else checked_one_text
    return [list(map(checked, column)) for column in columns], is_one(arguments[0])


def is_list(given: object) -> bool:
    return not isinstance(given, str | bytes) and isinstance(given, Iterable)


def listed(given: Any) -> Any:
    refuse_table(given)
    return list(given) if is_list(given) else given


def checked_one_text(text: object) -> str:
    if isinstance(text, list):
        raise MinibpeError("Expected a text, not a list. For words, add is_split_into_words=True.")
    return require_str(text)


def checked_words(words: Any) -> list[str]:
    if not is_list(words):
        raise MinibpeError('With is_split_into_words, a text is a list: ["Hello", "world"].')
    return list(map(require_str, words))


def lay_out(
    encoded: list[list[Encoded]], layout: Layout, shape: Shape, with_offsets: bool
) -> tuple[Columns, list[Row]]:
    """Each text or pair, cut to length, among the template's own tokens, and padded."""
    own = sum(isinstance(part, int) for part, _ in layout)
    id_rows, type_rows, span_rows, samples, sources = [], [], [], [], []
    for sample, texts in enumerate(zip(*encoded, strict=True)):
        for windows in shape.windows([len(text.ids) for text in texts], own):
            ids, type_ids, spans = one_row(layout, texts, windows)
            id_rows.append(ids)
            type_rows.append(type_ids)
            span_rows.append(spans)
            samples.append(sample)
            sources.append(([text.words for text in texts], windows))
    columns: Columns = {
        "input_ids": shape.pad(id_rows, shape.pad_id),
        "token_type_ids": shape.pad(type_rows, 0),
        "attention_mask": shape.pad([[1] * len(ids) for ids in id_rows], 0),
    }
    if with_offsets:
        columns["offset_mapping"] = shape.pad(span_rows, NOWHERE)
    if shape.keeps_overflow:
        columns["overflow_to_sample_mapping"] = samples
    rows = [
        Row(layout, words, windows, len(padded), shape.padding_side)
        for (words, windows), padded in zip(sources, columns["input_ids"], strict=True)
    ]
    return columns, rows


def one_row(
    layout: Layout, texts: tuple[Encoded, ...], windows: tuple[Span, ...]
) -> tuple[list[int], list[int], list[Span]]:
    """The IDs, type IDs and offsets of a window of each text, among the template's tokens."""
    ids: list[int] = []
    type_ids: list[int] = []
    spans: list[Span] = []
    for part, type_id in layout:
        if isinstance(part, int):
            ids.append(part)
            spans.append(NOWHERE)
        else:
            which = "AB".index(part)
            text = texts[which]
            start, stop = windows[which]
            ids += text.ids[start:stop]
            if text.offsets:
                spans += text.offsets.between(start, stop)
        type_ids += [type_id] * (len(ids) - len(type_ids))
    return ids, type_ids, spans


def usual_input_names(template: Template, roles: Roles) -> list[str]:
    """Only BERT's family takes type IDs: it numbers the two texts."""
    numbers_texts = any(type_id for _, type_id in template.pair or ())
    if numbers_texts and "cls" in roles and "sep" in roles:
        return ["input_ids", "token_type_ids", "attention_mask"]
    return ["input_ids", "attention_mask"]


def batch_of_ids(shape: Shape, columns: Columns, is_one: bool, return_tensors: str | None) -> Batch:
    """From finished rows of "input_ids", and other columns that are to be cut as those are."""
    ids = columns["input_ids"]
    windows = [shape.windows([len(row)], own=0)[0][0] for row in ids]
    columns = {"input_ids": ids, "attention_mask": [[1] * len(row) for row in ids]} | columns
    for key, rows in columns.items():
        cut = [row[start:stop] for row, (start, stop) in zip(rows, windows, strict=True)]
        columns[key] = shape.pad(cut, shape.pad_id if key == "input_ids" else 0)
    return Batch(finished(columns, is_one, return_tensors))


def finished(columns: Columns, is_one: bool, return_tensors: str | None) -> dict[str, Any]:
    if return_tensors is None:
        return {key: rows[0] if is_one else rows for key, rows in columns.items()}
    require_choice("return_tensors", return_tensors, ("np", "pt"))
    if len(set(map(len, columns["input_ids"]))) > 1:
        raise MinibpeError("A tensor's rows must be of one length. Add padding=True.")
    arrays = {key: np.array(rows, dtype=np.int64) for key, rows in columns.items()}
    if return_tensors == "np":
        return arrays
    try:
        import torch
    except ImportError:
        raise MinibpeError('return_tensors="pt" needs PyTorch: pip install "torch>=2.4"') from None
    return {key: torch.from_numpy(array) for key, array in arrays.items()}
