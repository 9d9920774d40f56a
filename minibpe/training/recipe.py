"""train()'s options, once they are settled, and the stages that they imply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from minibpe.fast.merge_training import MergeTrainer
from minibpe.models.base import BYTE_TOKENS, Model
from minibpe.pipeline.added_tokens import Roles
from minibpe.text import decode, normalize
from minibpe.text.pattern import AT_THE_END, AT_THE_START, Pattern
from minibpe.text.split import METASPACE, SPLITS_THAT_DROP_WHITESPACE, Splitter
from minibpe.trace import Trace
from minibpe.training.splits import SplitChoice, splitters_for


class Algorithm(NamedTuple):
    """All that sets one algorithm apart. algorithms.py has a record for each."""

    alphabets: tuple[str, ...]  # the default first
    split: str  # the default
    unknown: str | None  # the default unknown token
    choose_alphabet: Callable[["Recipe", dict[str, int], int], list[str]]
    learn: Callable[["Recipe", Trace, list[str], int], tuple[Model, Trace]]
    runs_out: str  # why it may stop short of vocab_size
    trainer: type[MergeTrainer] | None = None  # if it learns merges
    prefix: str = ""  # on each token but a word's first
    knows_word_edges: bool = False  # its tokens show where a word ends, with no end_of_word
    takes_end_of_word: bool = False
    takes_byte_fallback: bool = True


@dataclass(frozen=True)
class Recipe:
    algorithm: Algorithm
    byte_level: bool
    split: SplitChoice
    end_of_word: str  # as the model spells it
    byte_fallback: bool
    specials: tuple[str, ...]
    roles: Roles

    @property
    def unk_token(self) -> str | None:
        token = self.roles.get("unk")
        return token if isinstance(token, str) else None

    @property
    def fallback_tokens(self) -> tuple[str, ...]:
        return BYTE_TOKENS if self.byte_fallback else ()

    @property
    def marks_spaces(self) -> bool:
        """Whether spaces are written ▁. Bytes need no such mark, and stay lossless without."""
        return self.split == "metaspace" and not self.byte_level

    @property
    def drops_whitespace(self) -> bool:
        """Whitespace goes only where something else tells decoding where the words end."""
        ends_are_known = self.algorithm.knows_word_edges or bool(self.end_of_word)
        return self.split in SPLITS_THAT_DROP_WHITESPACE and ends_are_known and not self.byte_level

    def normalizers(self) -> tuple[normalize.Normalizer, ...]:
        if not self.marks_spaces:
            return ()
        return normalize.Prepend(METASPACE), normalize.Replace(Pattern(" ", False), METASPACE)

    def splitters(self) -> tuple[Splitter, ...]:
        return splitters_for(self.split, self.byte_level, self.drops_whitespace)

    def decoders(self) -> tuple[decode.Decoder, ...] | None:
        prefix = self.algorithm.prefix
        if self.drops_whitespace and not self.end_of_word:
            return (decode.WordPiece(prefix),) if prefix else None
        stages: list[decode.Decoder] = [decode.ByteFallback()] if self.byte_fallback else []
        if prefix:
            stages.append(decode.Replace(Pattern(AT_THE_START + prefix), ""))
        if self.end_of_word:
            space = " " if self.drops_whitespace else ""
            stages.append(decode.Replace(Pattern(self.end_of_word, False), space))
        if self.marks_spaces:
            stages.append(decode.Replace(Pattern(METASPACE, False), " "))
        stages.append(decode.ByteLevel() if self.byte_level else decode.Fuse())
        if self.marks_spaces:
            stages.append(decode.Replace(Pattern(AT_THE_START + " "), ""))
        if self.drops_whitespace:
            stages.append(decode.Replace(Pattern(" " + AT_THE_END), ""))
        return tuple(stages)

    def numbered(self, tokens: list[str]) -> dict[str, int]:
        every_token = [*self.fallback_tokens, *tokens, *self.specials]
        return {token: token_id for token_id, token in enumerate(every_token)}

    def is_reserved(self, token: str) -> bool:
        looks_like_a_byte = self.byte_fallback and decode.BYTE_TOKEN.fullmatch(token)
        return token in self.specials or bool(looks_like_a_byte)

    def may_merge(self, left: str, right: str, token: str) -> bool:
        """Text that happens to spell a mark, such as </w> or ##, must not become that mark."""
        prefix = self.algorithm.prefix
        keeps_prefix = token.startswith(prefix) == left.startswith(prefix)
        spells_a_mark = spells_mark(right, token, self.end_of_word)
        return keeps_prefix and not spells_a_mark and not self.is_reserved(token)


def spells_mark(right: str, token: str, end_of_word: str) -> bool:
    """Whether the token holds the mark anywhere but where its right half brought it."""
    if not end_of_word:
        return False
    true_place = len(token) - len(end_of_word) if right.endswith(end_of_word) else -1
    return token.find(end_of_word) != true_place
