"""The last stage: cut the IDs to length, and put the model's special tokens around them."""

from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, TypeVar

from minibpe.errors import require_count

Item = TypeVar("Item")

# A layout lists the parts of a model's input, each with its type ID. A part is a special token's
# ID, "A" for the first text or "B" for the second. BERT's layout for a pair of texts is
#     ((101, 0), ("A", 0), (102, 0), ("B", 1), (102, 1))
Layout = tuple[tuple[int | str, int], ...]


@dataclass(frozen=True)
class Template:
    before: tuple[int, ...] = ()  # BERT's [CLS]
    after: tuple[int, ...] = ()  # BERT's [SEP]
    # The post-processor of the file that this came from. Saving writes it back as it was.
    source: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    # The rest matters only to `tokenizer(...)`, which gives type IDs and offsets.
    pair: Layout | None = field(default=None, repr=False, compare=False)
    type_ids: tuple[int, ...] = field(default=(), repr=False, compare=False)  # with one text
    trim_offsets: bool = field(default=False, repr=False, compare=False)  # leave out the spaces,
    keep_first_space: bool = field(default=False, repr=False, compare=False)  # but for this one

    def fit(self, content: list[Item], max_length: int | None, side: str) -> list[Item]:
        """As much of the content as leaves room for the template's own tokens."""
        if max_length is None:
            return content
        own = len(self.before) + len(self.after)
        require_count("max_length", max_length, at_least=own)
        room = max_length - own
        return content[:room] if side == "right" else content[max(len(content) - room, 0) :]

    def wrap(self, ids: list[int]) -> list[int]:
        return [*self.before, *ids, *self.after] if self.before or self.after else ids

    def layout(self, *, is_pair: bool) -> Layout:
        """Unless the template says otherwise, each text of a pair is wrapped as if it were alone.

        >>> Template(after=(1,)).layout(is_pair=True)
        (('A', 0), (1, 0), ('B', 1), (1, 1))
        """
        first: list[int | str] = [*self.before, "A", *self.after]
        second: list[int | str] = [*self.before, "B", *self.after]
        if not is_pair:
            return tuple(zip(first, chain(self.type_ids, repeat(0)), strict=False))
        return self.pair or (*((part, 0) for part in first), *((part, 1) for part in second))
