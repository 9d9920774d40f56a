"""The word-level baseline: a word is in the vocabulary whole, or it is unknown."""

from dataclasses import dataclass, field

from minibpe.models.base import Model
from minibpe.trace import Piece


@dataclass
class Lookup(Model):
    name = "Lookup"
    vocab: dict[str, int] = field(repr=False)
    unk_token: str | None = None
    reserved: frozenset[str] = frozenset()  # special tokens, which ordinary text never matches

    def encode_word(self, word: str) -> list[int]:
        is_known = word in self.vocab and word not in self.reserved
        return [self.vocab[word if is_known else self.unknown(word)]]

    def segment(self, word: str) -> list[Piece]:
        [token_id] = self.encode_word(word)
        return [Piece(token_id, 0, len(word))]
