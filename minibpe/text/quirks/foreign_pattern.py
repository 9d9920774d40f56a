"""Regular expressions from someone else's tokenizer.json, which need two kinds of care.

They are written for Oniguruma, whose dialect is nearly the `regex` module's, so the differences
are translated or refused. And they may be slow: (a|aa)+$ takes years on a hundred letters, and
(a{9999}){9999} fills the memory before it has seen any. So they get a size and a time limit.
"""

import re
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import regex

from minibpe.errors import MinibpeError
from minibpe.support import limits
from minibpe.trace import Span

Found = TypeVar("Found")

ESCAPE = (
    r"\\(?:[pPxN]\{[^}]*\}|[pP][A-Z]|x[0-9A-Fa-f]{1,2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}"
    r"|0[0-7]{0,2}|[1-3][0-7]{2}|.)"
)
REPEAT = re.compile(r"\{(?=,?[0-9])(?P<least>[0-9]*)(?:,[0-9]*)?\}")
CLASS_ITEM = re.compile(rf"(?s){ESCAPE}|&&|.")
POSIX_CLASS = r"\[:\^?[a-z]+:\]"
FLAT_CLASS = rf"\[\^?\]?(?>(?:{ESCAPE}|{POSIX_CLASS}|[^\]])*)\]"
NESTED_CLASS = "(?!)"
for _level in range(3):
    NESTED_CLASS = rf"\[\^?\]?(?>(?:{ESCAPE}|[^\[\]]|{NESTED_CLASS})*)\]"
OTHER_PART = (
    rf"{ESCAPE}|\(\?(?:[:=!>]|<[=!]|<\w+>|-?i:|.)?"  # what opens a group
    rf"|{REPEAT.pattern}[+?]?|[*+?][+?]?|."
)
PART = re.compile(f"(?s){FLAT_CLASS}|{OTHER_PART}")  # of a pattern in Python's usual dialect
NESTED_PART = re.compile(f"(?s){NESTED_CLASS}|{OTHER_PART}")  # in Oniguruma's, or in regex.V1
SAME_ESCAPE = re.compile(r"(?s)\\(?:[aAdDfnrsStvX]|[pP]\{.*|[xu][0-9A-Fa-f]{2,}|[^0-9A-Za-z])")
SAME_GROUP = re.compile(r"\((?:\?(?:[:=!>]|<[=!]|<\w+>|-?i:))?")

WORD_IN_CLASS = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
WORD = f"[{WORD_IN_CLASS}²³¹¼½¾]"
TRANSLATIONS = {
    "^": r"(?:\A|(?<=\n)(?!\Z))",
    "$": r"(?=\n|\Z)",
    "{": r"\{",
    r"\z": r"\Z",
    r"\Z": r"(?=\n?\Z)",
    r"\h": "[0-9A-Fa-f]",
    r"\w": WORD,
    r"\W": f"[^{WORD[1:]}",
    r"\b": f"(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))",
    r"\B": f"(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))",
}
TRANSLATIONS_IN_CLASS = {r"\w": WORD_IN_CLASS, r"\W": r"\W", r"\h": "0-9A-Fa-f"}
TRANSLATIONS_IN_CLASS |= {"|": r"\|", "~": r"\~"}


def compile_foreign(source: str) -> "regex.Pattern[str]":
    r"""In Oniguruma a + after braces repeats them. In `regex` it would forbid backtracking.

    >>> compile_foreign(r"\d{1,3}+").findall("12345")
    ['12345']
    """
    if len(source) > limits.MAX_PATTERN_SIZE:
        raise RefusedPattern(
            source, f"is longer than the limit of {limits.MAX_PATTERN_SIZE:,} characters"
        )
    try:
        flags = "(?i)" if source.startswith("(?i)") else ""
        translated = flags + translate(source.removeprefix(flags))
        return regex.compile(f"(?V1-f){translated}")  # classes nest; case is folded as usual
    except (regex.error, OverflowError, ValueError, RecursionError) as error:
        raise RefusedPattern(source, f"is not valid ({error})") from error


def translate(source: str) -> str:
    """Also counts the pattern's size with x{3} as xxx, which is how it gets compiled."""
    groups: list[list[tuple[str, int]]] = [[]]  # for each open group, its items and their sizes
    for part in (match[0] for match in NESTED_PART.finditer(source)):
        if SAME_GROUP.fullmatch(part):
            groups.append([(part, 1)])
        elif part == ")" and len(groups) > 1:
            texts, sizes = zip(*groups.pop(), strict=True)
            groups[-1].append(("".join(texts) + ")", sum(sizes)))
        elif (part[0] in "*+?" or REPEAT.match(part)) and groups[-1]:
            groups[-1].append(repeated(*groups[-1].pop(), part))
        else:
            item = translate_item(part, source)
            groups[-1].append((item, len(item)))
        if len(groups) > limits.MAX_TOKENIZER_NESTING:
            raise RefusedPattern(
                source, f"nests deeper than the limit of {limits.MAX_TOKENIZER_NESTING}"
            )
    items = [item for group in groups for item in group]
    if sum(size for _, size in items) > limits.MAX_PATTERN_SIZE:
        raise RefusedPattern(
            source, f"repeats to more than the limit of {limits.MAX_PATTERN_SIZE:,} characters"
        )
    return "".join(text for text, _ in items)


def repeated(item: str, size: int, quantifier: str) -> tuple[str, int]:
    if not (braces := REPEAT.match(quantifier)):
        return item + quantifier, size * (2 if quantifier[0] == "+" else 1)  # x+ is xx*
    size *= int(braces["least"] or 0) + 1
    extra = quantifier[braces.end() :]
    if extra == "+" or (extra == "?" and "," not in quantifier):
        return repeated(f"(?:{item}{braces[0]})", size, extra)
    return item + quantifier, size


def translate_item(part: str, source: str, translations: dict[str, str] = TRANSLATIONS) -> str:
    if part in translations:
        return translations[part]
    if part.startswith(r"\x{"):
        return rf"\U{int(part[3:-1], 16):08X}"
    if part.startswith("[") and translations is TRANSLATIONS:
        return translate_class(part, source)
    if part.startswith("(?") or (part.startswith("\\") and not SAME_ESCAPE.fullmatch(part)):
        raise RefusedPattern(source, f"uses {part!r}, which minibpe does not implement")
    return part


def translate_class(part: str, source: str) -> str:
    """Under V1, `regex` reads inner classes and && as Oniguruma does; but also --, || and ~~."""
    items = CLASS_ITEM.findall(part)
    if part == "[" or re.search(r"(?<!\\)(\[\^?&&|&&[&\]])", part):
        reason = "a class is not closed, nests over three deep, or has nothing on one side of &&"
        raise RefusedPattern(source, f"is not valid ({reason})")
    if posix := re.search(POSIX_CLASS, part[1:]):
        raise RefusedPattern(source, f"uses {posix[0]}, which minibpe does not implement")
    translated: list[str] = []
    for item in items:
        cannot_be_a_range = translated[-1:] in (["["], ["-"]) or translated[-2:] == ["[", "^"]
        if item == "-" and cannot_be_a_range:
            item = r"\-"
        translated.append(translate_item(item, source, TRANSLATIONS_IN_CLASS))
    return "".join(translated)


class Allowance(threading.local):
    """Seconds left for matching. All calls share it, or a thousand slowish words would add up."""

    seconds = limits.PATTERN_SECONDS


ALLOWANCE = Allowance()


def within_time(pattern: "regex.Pattern[str]", text: str, search: Callable[..., Found]) -> Found:
    """Only this thread's time counts. regex's timeout counts every thread's, so it may be early."""
    allowed = ALLOWANCE.seconds + (len(text) + 20) * limits.PATTERN_SECONDS_PER_CHARACTER
    timeout = allowed
    while True:
        started, found = time.thread_time(), None
        try:
            found = search(text, timeout=timeout, concurrent=False)
        except TimeoutError:
            timeout *= 1.5
        except MemoryError:
            allowed = 0.0
        left = allowed - (time.thread_time() - started)
        if left <= 0:
            ALLOWANCE.seconds = limits.PATTERN_SECONDS
            raise RefusedPattern(pattern.pattern, "is too slow on this text")
        if found is not None:
            ALLOWANCE.seconds = min(left, limits.PATTERN_SECONDS)
            return found


def foreign_spans(pattern: "regex.Pattern[str]", text: str) -> list[Span]:
    def search(text: str, **options: Any) -> list[Span]:
        return [match.span() for match in pattern.finditer(text, **options)]

    spans = within_time(pattern, text, search)
    # Oniguruma finds nothing empty where a match has just ended.
    return [span for i, span in enumerate(spans) if not i or span[1] != spans[i - 1][1]]


class RefusedPattern(MinibpeError):
    def __init__(self, source: str, reason: str) -> None:
        self.problem = f"{source[:60]!r} {reason}"

    def __str__(self) -> str:
        return f"The tokenizer's pattern {self.problem}. Mend it, or use another tokenizer."
