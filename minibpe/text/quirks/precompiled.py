"""SentencePiece's normaliser, which T5 and XLM-R carry in their files: roughly NFKC, as a table.

The table maps runs of bytes to their replacements, and the longest run that matches wins.
It is stored as a 4-byte length, a trie of that many bytes, and the replacements, each ending in 0.
The trie is a "double array": one list of 32-bit units, where XOR with a byte leads to a child.
"""

import re
import struct
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.text.characters import CharacterMap, distinct

LONGEST_RUN = 32  # in characters. A damaged trie can go round in circles
LONGEST_REPLACEMENT = 1024  # in bytes
# The fields of a unit. A unit that holds a value has its top bit set, so no byte equals its LABEL.
LABEL, ENDS_A_RUN, IS_FAR, VALUE = 0x800000FF, 0x100, 0x200, 0x7FFFFFFF
DAMAGED = "The tokenizer's Precompiled normaliser is damaged. Download or save the file again."


@dataclass(frozen=True)
class Precompiled:
    charsmap: bytes = field(repr=False)

    def __post_init__(self) -> None:
        size = int.from_bytes(self.charsmap[:4], "little")
        holds_whole_units = size > 0 and size % 4 == 0
        fits_in_the_table = 4 + size <= len(self.charsmap)
        if self.charsmap and not (holds_whole_units and fits_in_the_table):
            raise MinibpeError(DAMAGED)

    def __call__(self, text: str) -> str:
        """Most characters are replaced one by one. The trie is walked only where a run goes on."""
        if not self.charsmap:
            return text
        characters = "".join(distinct(text))
        parts, done = [], 0
        for start in self._possible_runs(text, characters):
            if start >= done:
                length, replacement = self._longest_match(text[start : start + LONGEST_RUN])
                if length > 1:
                    parts += [self._one_by_one(text[done:start]), replacement]
                    done = start + length
        return "".join([*parts, self._one_by_one.given(characters, text[done:])])

    def each(self, texts: list[str]) -> list[str]:
        """Many texts in one call, which is far quicker. No run or replacement holds a NUL."""
        together = self("\0".join(texts)).split("\0")
        return together if len(together) == len(texts) else list(map(self, texts))

    def _possible_runs(self, text: str, characters: str) -> list[int]:
        """Where a character is followed by one that some run could go on with."""
        next_bytes = set(characters.translate(self._next_bytes).encode("latin-1"))
        if next_bytes.isdisjoint(characters.encode()):
            return []
        leaders = re.escape("".join(c for c in characters if self._next_bytes[ord(c)]))
        followers = re.escape("".join(c for c in characters if c.encode()[0] in next_bytes))
        runs = re.finditer(f"[{leaders}](?=[{followers}])", text) if followers else ()
        return [run.start() for run in runs]

    def _longest_match(self, text: str) -> tuple[int, str]:
        """How many characters at the start of the text to replace, and with what."""
        match, node = (1, text[0]), 0
        for length, character in enumerate(text, start=1):
            if (child := self._walk(node, character.encode())) is None:
                break
            node = child
            if self._units[node] & ENDS_A_RUN:
                match = length, self._replacement(node)
        return match

    def _walk(self, node: int, data: bytes) -> int | None:
        for byte in data:
            node = self._children(node) ^ byte
            if not byte or node >= len(self._units) or self._units[node] & LABEL != byte:
                return None
        return node

    def _following(self, character: str) -> str:
        """The bytes, as Latin-1, with which a run that begins with this character can go on."""
        if not (node := self._walk(0, character.encode())):
            return ""
        units, base = self._units, self._children(node)
        inside = (byte for byte in range(1, 256) if base ^ byte < len(units))
        return "".join(chr(byte) for byte in inside if units[base ^ byte] & LABEL == byte)

    def _children(self, node: int) -> int:
        unit = self._units[node]
        offset = unit >> 10
        return node ^ (offset << 8 if unit & IS_FAR else offset)

    def _replacement(self, node: int) -> str:
        try:
            start = 4 + 4 * len(self._units) + (self._units[self._children(node)] & VALUE)
            end = self.charsmap.index(0, start, start + LONGEST_REPLACEMENT)
            return self.charsmap[start:end].decode()
        except (IndexError, ValueError):
            raise MinibpeError(DAMAGED) from None

    @cached_property
    def _units(self) -> tuple[int, ...]:
        count = int.from_bytes(self.charsmap[:4], "little") // 4
        return struct.unpack_from(f"<{count}I", self.charsmap, 4)

    @cached_property
    def _one_by_one(self) -> CharacterMap:
        return CharacterMap(lambda character: self._longest_match(character)[1])

    @cached_property
    def _next_bytes(self) -> CharacterMap:
        return CharacterMap(self._following)

    def __getstate__(self) -> dict[str, Any]:
        return {"charsmap": self.charsmap}
