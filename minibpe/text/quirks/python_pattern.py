"""A user's own pattern, respelled so that it means the same in a tokenizer.json.

That file's patterns are Oniguruma's. There, $ ends any line, {1,3}+ has no upper bound, \\xe0 is a
byte and not a character, and \\p{Script=Han} is an error.
"""

import re
import sys
from contextlib import suppress
from functools import cache

import regex

from minibpe.errors import MinibpeError
from minibpe.text.quirks.foreign_pattern import CLASS_ITEM, NESTED_PART, PART, REPEAT

# The insides of character classes. Python's two modules disagree about these as well.
CLASSES_OF_RE = {"w": r"\p{L}\p{N}_", "s": r"\s\x1c-\x1f"}
CLASSES_OF_REGEX = {"w": r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d", "s": r"\s"}
# Besides the scripts and the general categories, both dialects know these by the same name.
SHARED_PROPERTIES = ("Alphabetic", "Lowercase", "Uppercase", "White_Space", "Ideographic", "Emoji")
PROPERTY = re.compile(r"\\([pP])\{?(?i:(?:script|sc|general_category|gc)[=:]|is)?(\w+)\}?")
BY_NUMBER_OR_NAME = re.compile(r"\\(x[89A-Fa-f].|U.+|N\{.+|0.*|[1-3][0-7][0-7])")
SET = re.compile(r"\\[dDhpPsSwW]")  # an escape that stands for many characters
SET_OPERATION = re.compile(r"--|~~|\|\||\[:")  # of regex's, Oniguruma has only &&


def in_oniguruma(pattern: "re.Pattern[str] | regex.Pattern[str]") -> str:
    r"""The same pattern in that dialect.

    >>> print(in_oniguruma(regex.compile(r"\p{N}{1,3}+|\s+$|[\xe0-\xff\p{Script=Han}]")))
    (?>\p{N}{1,3})|\s+(?=\n?\z)|[\x{e0}-\x{ff}\p{Han}]
    """
    is_re = isinstance(pattern, re.Pattern)
    nests = not is_re and bool(pattern.flags & regex.VERSION1)
    kept = re.UNICODE | re.IGNORECASE | re.DOTALL | re.MULTILINE  # the same numbers in regex
    versions = 0 if is_re else regex.VERSION0 | regex.VERSION1 | regex.FULLCASE
    if pattern.flags & ~int(kept | versions) or not isinstance(pattern.pattern, str):
        raise MinibpeError(
            "A split's pattern must be a str, with no flags but IGNORECASE, DOTALL, MULTILINE and "
            "V1, since a saved tokenizer could not keep others."
        )
    classes = CLASSES_OF_RE if is_re else CLASSES_OF_REGEX
    respelled = respellings(classes, pattern.flags)

    source = re.sub(r"\A(\(\?(V[01]|[imsu])+\))+", "", pattern.pattern)  # in pattern.flags too
    source = re.sub(r"(?<!\\)\(\?P<", "(?<", source)
    items: list[str] = []
    openings = []
    for part in (match[0] for match in (NESTED_PART if nests else PART).finditer(source)):
        if part.startswith("[") and len(part) > 1:
            part = respelled_class(part, classes, nests)
        elif part.startswith("("):
            openings.append(len(items))
        elif part == ")":  # a group becomes one item, which a repeat after it applies to
            start = openings.pop()
            part, items = "".join(items[start:]) + ")", items[:start]
        elif REPEAT.match(part) and part.endswith("+"):
            part = f"(?>{items.pop()}{part[:-1]})"
        elif REPEAT.match(part) and "," not in part:
            part = part.removesuffix("?")  # in Python, x{3}? is simply x{3}
        else:
            part = respelled.get(part) or respelled_escape(part)
        items.append(part)
    return ("(?i)" if pattern.flags & re.IGNORECASE else "") + "".join(items)


def respellings(classes: dict[str, str], flags: int) -> dict[str, str]:
    word, space = classes["w"], classes["s"]
    after_word, before_word = f"(?<=[{word}])", f"(?=[{word}])"
    after_other, before_other = f"(?<![{word}])", f"(?![{word}])"
    respelled = {
        "^": r"(?<![^\n])" if flags & re.MULTILINE else r"\A",
        "$": "$" if flags & re.MULTILINE else r"(?=\n?\z)",
        ".": r"[\s\S]" if flags & re.DOTALL else ".",
        r"\Z": r"\z",
        r"\w": f"[{word}]",
        r"\W": f"[^{word}]",
        r"\b": f"(?:{after_word}{before_other}|{after_other}{before_word})",
        r"\B": f"(?:{after_word}{before_word}|{after_other}{before_other})",
    }
    if space != r"\s":
        respelled |= {r"\s": f"[{space}]", r"\S": f"[^{space}]"}
    return respelled


def respelled_class(source: str, classes: dict[str, str], nests: bool) -> str:
    """Only under regex.V1 does a class nest. Otherwise [ and & are ordinary characters in it."""
    if not nests and "&&[" in source:
        raise MinibpeError(
            f"{source:.60} has a class within a class, which Python reads as one only if you ask: "
            "regex.compile(pattern, regex.V1)."
        )
    if SET_OPERATION.search(source) and (nests or classes is CLASSES_OF_REGEX):
        return spelled_out(f"(?V{int(nests)}){source}")
    respelled = {r"\b": r"\x08"} | ({} if nests else {"[": r"\[", "&": r"\&", "&&": r"\&\&"})
    for letter, inside in classes.items():
        respelled |= {rf"\{letter}": inside, rf"\{letter.upper()}": f"[^{inside}]"}
    items = CLASS_ITEM.findall(source[1:])
    for at in range(1, len(items) - 1):
        if items[at] == "-" and (SET.match(items[at - 1]) or SET.match(items[at + 1])):
            items[at] = r"\-"  # as in [\w-.], where it is no range
    return "[" + "".join(respelled.get(item) or respelled_escape(item) for item in items)


def respelled_escape(item: str) -> str:
    """A character that is given by its number or name, or a property. All else stays as it is."""
    if BY_NUMBER_OR_NAME.fullmatch(item):
        return rf"\x{{{ord(item.encode().decode('unicode_escape')):x}}}"
    if not item.startswith((r"\p", r"\P", r"\h")):
        return item
    named = PROPERTY.fullmatch(item)
    return rf"\{named[1]}{{{named[2]}}}" if named and is_shared(named[2]) else spelled_out(item)


@cache
def is_shared(name: str) -> bool:
    """Whether Oniguruma knows a property by this name. The newest scripts, which it may not know,
    all lie beyond U+FFFF."""
    old_characters = "".join(map(chr, range(0x10000)))
    for kind in ("Script", "General_Category"):
        with suppress(regex.error):
            return bool(regex.search(rf"\p{{{kind}={name}}}", old_characters))
    return name in SHARED_PROPERTIES


@cache
def spelled_out(one_character: str) -> str:
    r"""What Oniguruma has no word for becomes a list of the characters that `regex` matches.

    >>> print(spelled_out(r"\p{Block=Hiragana}"))
    [\x{3040}-\x{309f}]
    """
    ranges = []
    for first, end in ((0, 0xD800), (0xE000, sys.maxunicode + 1)):  # around the surrogates
        for run in regex.finditer(f"{one_character}+", "".join(map(chr, range(first, end)))):
            ranges.append(rf"\x{{{first + run.start():x}}}-\x{{{first + run.end() - 1:x}}}")
    return "[" + ("".join(ranges) or r"^\s\S") + "]"
