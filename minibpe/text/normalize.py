"""Normalisers: each rewrites the text before it is split. T5's is in precompiled.py."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Literal, Protocol
from unicodedata import combining

import regex

from minibpe.text.characters import CharacterMap
from minibpe.text.pattern import Pattern
from minibpe.text.quirks import character_tables as tables
from minibpe.text.split import BERT_HAN
from minibpe.text.stage import NoOptions

MANY_MARKS = r"\P{ccc=0}{30,}"
NOT_PLAIN_ASCII = re.compile(r"[^ -~\n][^ -~]*")
CONTROL = re.compile(f"[{tables.CONTROL}]")
TOO_NEW = re.compile(f"[{tables.TOO_NEW_TO_NORMALIZE}]")
NEW_CAPITAL = re.compile(f"[{tables.AMONG_NEW_CAPITALS}]")


class Normalizer(Protocol):
    def __call__(self, text: str) -> str: ...


@dataclass(frozen=True)
class NormalForm:
    """One of Unicode's four ways to give equivalent texts the same spelling.

    >>> NormalForm("NFKC")("ﬁne，①")
    'fine,1'
    """

    form: Literal["NFC", "NFD", "NFKC", "NFKD"]

    def __call__(self, text: str) -> str:
        if unicodedata.is_normalized(self.form, text):
            return text
        too_new = "".join(TOO_NEW.findall("".join(set(text))))
        parts = re.split(f"([{too_new}])", text) if too_new else [text]
        parts[::2] = [unicodedata.normalize(self.form, sort_marks(part)) for part in parts[::2]]
        return "".join(parts)


def sort_marks(text: str) -> str:
    """unicodedata does this too, but takes quadratic time over a long run of marks."""
    if not any(map(combining, set(text))):
        return text
    return regex.sub(MANY_MARKS, lambda run: "".join(sorted(run[0], key=combining)), text)


class Lowercase(NoOptions):
    """Letter by letter, so Σ is σ even at the end of a word, where Python would write ς."""

    def __call__(self, text: str) -> str:
        text = text.replace("Σ", "σ").lower()
        return text.translate(tables.NEW_CAPITALS) if NEW_CAPITAL.search(text) else text


class StripAccents(NoOptions):
    """Drop combining marks. An accent is one only after NFD or NFKD has taken it off its letter."""

    def __call__(self, text: str) -> str:
        return by_class((tables.NONSPACING_MARKS + tables.OTHER_MARKS, ""))(text)


@dataclass(frozen=True)
class BertNormalizer:
    """Drop control characters, space out Han characters, strip accents and lower the case.

    >>> BertNormalizer()("Café\\t苹果")
    'cafe  苹  果 '
    """

    clean_text: bool = True
    handle_chinese_chars: bool = True
    strip_accents: bool | None = None  # None: whenever the case is lowered
    lowercase: bool = True

    def __call__(self, text: str) -> str:
        """Most English needs none of the steps but these two, which are quick."""
        text = NOT_PLAIN_ASCII.sub(lambda run: self.every_step(run[0]), text)
        text = text.replace("\n", " ") if self.clean_text else text
        return text.lower() if self.lowercase else text

    def every_step(self, text: str) -> str:
        rules = []
        if self.clean_text:
            text = CONTROL.sub("", text)
            rules.append((tables.WHITESPACE, " "))
        strips_accents = self.lowercase if self.strip_accents is None else self.strip_accents
        if strips_accents:
            text = NormalForm("NFD")(text)
            rules.append((tables.NONSPACING_MARKS, ""))
        if self.handle_chinese_chars:
            rules.append((BERT_HAN, " {} "))
        return by_class(*rules)(Lowercase()(text) if self.lowercase else text)


class Nmt(NoOptions):
    """SentencePiece's clean-up for translation: no control characters, and only plain spaces."""

    def __call__(self, text: str) -> str:
        text = re.sub("[\x01-\x08\v\x0e-\x1f\x7f\x8f\x9f]", "", text)
        return re.sub("[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]", " ", text)


@dataclass(frozen=True)
class Strip:
    strip_left: bool = True
    strip_right: bool = True

    def __call__(self, text: str) -> str:
        text = text.lstrip(tables.WHITESPACE) if self.strip_left else text
        return text.rstrip(tables.WHITESPACE) if self.strip_right else text


@dataclass(frozen=True)
class Prepend:
    prefix: str

    def __call__(self, text: str) -> str:
        return self.prefix + text if text else text


@dataclass(frozen=True)
class Replace:
    pattern: Pattern
    content: str

    def __call__(self, text: str) -> str:
        return self.pattern.replace(text, self.content)


@cache
def by_class(*rules: tuple[str, str]) -> CharacterMap:
    """Each rule is a character class, and what its members become. {} is the character itself."""

    def rewrite(character: str) -> str:
        for members, replacement in patterns:
            if members.match(character):
                return replacement.format(character)
        return character

    patterns = [(re.compile(f"[{members}]"), replacement) for members, replacement in rules]
    return CharacterMap(rewrite)
