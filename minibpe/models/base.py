"""What every model offers: one word in, tokens out."""

from abc import ABC, abstractmethod
from dataclasses import Field, fields
from functools import cached_property
from typing import Any, ClassVar

from minibpe.errors import MinibpeError
from minibpe.trace import Piece

BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))


class UnknownText(MinibpeError):
    """Some text has no token, and there is no unknown token to stand for it."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return (
            f"{self.text[:40]!r} is not in this tokenizer's vocabulary, and it has no unknown "
            "token. Use one that knows every text: over bytes, with byte fallback, or with <unk>."
        )


class Model(ABC):
    """Models see only strings. A byte-level tokenizer hands them one character per byte."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]  # each model is a dataclass
    name: ClassVar[str]
    vocab: dict[str, int]
    unk_token: str | None

    # Not every model has these options. This is how one without them behaves.
    end_of_word = ""
    byte_fallback = False

    @abstractmethod
    def segment(self, word: str) -> list[Piece]:
        """One word's tokens, each with the part of the word that it covers."""

    def encode_word(self, word: str) -> list[int]:
        return [piece.id for piece in self.segment(word)]

    @cached_property
    def highest_id(self) -> int:
        return max(self.vocab.values(), default=-1)

    def unknown(self, text: str) -> str:
        """The token that stands for text outside the vocabulary. Such text never just vanishes."""
        if self.unk_token is None or self.unk_token not in self.vocab:
            raise UnknownText(text)
        return self.unk_token

    def fallback(self, text: str) -> list[str]:
        """The byte tokens that spell `text`. None at all, unless the model has each of them."""
        tokens = [BYTE_TOKENS[byte] for byte in text.encode()] if self.byte_fallback else []
        return tokens if all(token in self.vocab for token in tokens) else []

    def __getstate__(self) -> dict[str, Any]:
        """Copies and worker processes get the fields, and build their own tables."""
        return {each.name: getattr(self, each.name) for each in fields(self)}
