"""Every token of a tokenizer, the model's and the added ones, by spelling and by ID."""

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from minibpe.errors import MinibpeError
from minibpe.fast.decoding import MANY_IDS, bytes_of_many
from minibpe.models.base import Model
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.text.unicode import spell_bytes

Value = TypeVar("Value")


class Vocabulary:
    def __init__(self, model: Model, pretokenizer: PreTokenizer, decodes_bytes: bool) -> None:
        self.model, self.own = model, model.vocab
        self.pretokenizer, self.decodes_bytes = pretokenizer, decodes_bytes
        self.added = {token.content: token.id for token in pretokenizer.added_tokens}

    @cached_property
    def id_of(self) -> dict[str, int]:
        return self.own | self.added

    @cached_property
    def token_of(self) -> dict[int, str]:
        return dict(zip(self.id_of.values(), self.id_of, strict=True))

    @cached_property
    def special_ids(self) -> set[int]:
        return {token.id for token in self.pretokenizer.added_tokens if token.special}

    @cached_property
    def size(self) -> int:
        return max([self.model.highest_id, *self.added.values()]) + 1

    @cached_property
    def decodable(self) -> dict[int, str]:
        """Added tokens are plain text, which a byte-level decoder must get in its own spelling."""
        spellings = dict(zip(self.own.values(), self.own, strict=True))
        for token in self.pretokenizer.added_tokens:
            text = self.pretokenizer.spelling(token)
            is_plain = token.special or token.content not in self.own
            as_bytes = self.decodes_bytes and is_plain
            spellings[token.id] = spell_bytes(text.encode()) if as_bytes else text
        return spellings

    @cached_property
    def unless_special(self) -> dict[int, str | None]:
        return self.decodable | dict.fromkeys(self.special_ids)

    def bytes_of_many(self, ids: Iterable[int]) -> bytes | None:
        """What a byte-level decoder gives for a long list of IDs. None for anything else."""
        ids = as_python(ids)
        if isinstance(ids, list) and len(ids) >= MANY_IDS:
            return bytes_of_many(ids, self.decodable)
        return None

    def for_decoding(self, ids: Iterable[int], skip_special: bool = False) -> list[str]:
        if not skip_special:
            return self.look_up(ids, self.decodable)
        return [token for token in self.look_up(ids, self.unless_special) if token is not None]

    def each_for_decoding(self, ids: Iterable[int], skip_special: bool) -> Iterator[str]:
        """The same, as the IDs arrive."""
        decodable, skipped = self.decodable, self.special_ids if skip_special else ()
        for token_id in ids:
            if type(token_id) is not int or token_id not in decodable:
                yield from self.for_decoding([token_id], skip_special)
            elif token_id not in skipped:
                yield decodable[token_id]

    def look_up(self, ids: Iterable[int] | int, table: dict[int, Value]) -> list[Value]:
        """What one of the tables above holds for IDs that a user gave."""
        try:
            return list(map(table.__getitem__, map(operator.index, as_python(ids))))
        except TypeError:
            raise MinibpeError("Give the IDs as one flat list of whole numbers.") from None
        except KeyError as error:
            raise MinibpeError(
                f"No token has the ID {error.args[0]}: IDs run from 0 to {self.size - 1}. "
                "Use the tokenizer that made these IDs."
            ) from None


def as_python(ids: Iterable[int] | int) -> Iterable[int]:
    """An array or a tensor as a list. One ID alone, such as a 0-d tensor, is a list of one."""
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    return [ids] if isinstance(ids, int) else ids
