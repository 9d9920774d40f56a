r"""Split with `re`, which on GPT-4o's pattern is twice as fast as `regex`, but lacks \p{L}.

A text holds few of Unicode's letters. So each class can be written as a list of those that it has:

    pattern   \p{L}+|\p{N}+        text   "à 42"        narrowed   [A-Za-zà]+|[0-9]+
"""

import re
from collections.abc import Sequence

import regex

from minibpe.fast.flat import codes_of, text_of
from minibpe.fast.rows import distinct_values
from minibpe.text.quirks.foreign_pattern import PART
from minibpe.text.split import FindAll, Splitter

ASCII = "".join(map(chr, range(128)))  # always listed, or (?i:[s]) would lose the S of a text
CLASS = re.compile(r"\[|\\[pPsSdDwW]")
COMPILE_COST = 150  # listing one character takes as long as `re` saves on this many of the text


def with_narrow_pattern(splitters: Sequence[Splitter], texts: list[str]) -> list[Splitter]:
    """Splitters that do the same on these texts, or on any part of one."""
    first, length = next(iter(splitters), None), sum(map(len, texts))
    if not isinstance(first, FindAll) or length < COMPILE_COST * len(ASCII):
        return list(splitters)
    # A pattern from a file stays with `regex`, which can be given a time limit.
    if first.pattern.foreign or r"\p{" not in first.pattern.source:
        return list(splitters)
    alphabet = ASCII + text_of(distinct_values(codes_of("".join(texts)))).lstrip(ASCII)
    if length < COMPILE_COST * len(alphabet):
        return list(splitters)
    find_all = re.compile(narrowed(first.pattern.source, alphabet)).findall

    def split(pieces: list[str], at_start: bool) -> list[str]:
        return find_all(pieces[0]) if pieces else []  # the first splitter gets the text whole

    return [split, *splitters[1:]]


def narrowed(source: str, alphabet: str) -> str:
    r"""
    >>> narrowed(r"\p{L}+|[^\s\p{L}]|\p{Han}", "a é!")
    '[aé]+|[!]|[^\\s\\S]'
    """

    def listed(part: re.Match[str]) -> str:
        if not CLASS.match(part[0]):
            return part[0]
        members = "".join(regex.findall(part[0], alphabet))
        return f"[{re.escape(members)}]" if members else r"[^\s\S]"

    return PART.sub(listed, source)
