"""What the normalisers, splitters and decoders that take no options have in common."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NoOptions:
    """Any two stages of one such class are equal, and a tokenizer.json needs only its name."""
