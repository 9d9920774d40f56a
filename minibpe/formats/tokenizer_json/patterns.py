"""Regular expressions out of files: which are our own, and other dialects as Oniguruma's."""

import re
from contextlib import suppress

import regex

from minibpe.formats.json_values import Json, brief, get
from minibpe.formats.reading import TooLarge, Unsupported
from minibpe.formats.well_known import RANK_FILES
from minibpe.support import limits
from minibpe.text import split
from minibpe.text.pattern import AT_THE_END, AT_THE_START, Pattern
from minibpe.text.quirks.foreign_pattern import ESCAPE, NESTED_PART
from minibpe.text.quirks.python_pattern import in_oniguruma, respelled_escape

CLIP_PATTERN = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)
OUTER_WHITESPACE = rf"\A[\s\x1c-\x1f]+|(?<![\s\x1c-\x1f])[\s\x1c-\x1f]+{AT_THE_END}"
RUST_IN_PYTHON = {"$": r"\Z", r"\z": r"\Z", r"\Z": r"(?=\n*\Z)", r"\h": "[0-9A-Fa-f]"}
# These are known to be fast, and to mean the same in both dialects.
OWN_PATTERNS = {
    *split.WORD_PATTERNS.values(),
    *(file.pattern for file in RANK_FILES.values()),
    *(pattern + r"|\s" for pattern in split.WORD_PATTERNS.values()),
    split.WORD_PATTERNS["metaspace"].replace(split.METASPACE, " "),
    *(AT_THE_START + "##", AT_THE_START + " ", " " + AT_THE_END),
    *(CLIP_PATTERN, OUTER_WHITESPACE, r"\s+", " {2,}"),
}


def read_pattern(part: Json) -> Pattern:
    is_regex = "String" not in part
    source = get(part, "Regex" if is_regex else "String", str)
    if len(source) > limits.MAX_PATTERN_SIZE:
        raise TooLarge(f"a pattern is over the limit of {limits.MAX_PATTERN_SIZE:,} characters")
    is_foreign = is_regex and source not in OWN_PATTERNS
    if is_foreign:
        source = re.sub(rf"(?s)(?P<bytes>(?:\\x[89A-Fa-f][0-9A-Fa-f])+)|{ESCAPE}", mended, source)
    pattern = Pattern(source, is_regex, foreign=is_foreign)
    if pattern.foreign:
        pattern.spans("")  # so that a bad one is refused now, not at the first text
    return pattern


def mended(escape: re.Match[str]) -> str:
    r"""To Oniguruma, \xc3\xa9 is é. But a lone \xe9, or \p{Script=Han}, was meant as in Python."""
    if escape["bytes"]:
        data = bytes.fromhex(escape[0].replace(r"\x", ""))
        is_utf8 = data.decode(errors="ignore").encode() == data
        return "".join(rf"\x{{{ord(c):x}}}" for c in data.decode("utf-8" if is_utf8 else "latin-1"))
    if "=" in escape[0]:
        with suppress(regex.error):
            return respelled_escape(escape[0])
    return escape[0]


def respelled_pattern(source: str, is_rust: bool) -> str:
    r"""A pattern written for Python's `regex`, or for Rust's fancy-regex, in Oniguruma's dialect.

    >>> print(respelled_pattern(r"\p{N}{1,3}+|\s+$", is_rust=True))
    (?>\p{N}{1,3})|\s+\z
    """
    if source in OWN_PATTERNS:
        return source
    read_pattern({"Regex": source})  # one that is too large must not be compiled
    if is_rust:
        parts = [match[0] for match in NESTED_PART.finditer(source)]
        source = "".join(RUST_IN_PYTHON.get(part, part) for part in parts)
        source = re.sub(r"\\x\{([0-9A-Fa-f]{1,6})\}", lambda m: rf"\U{m[1]:0>8}", source)
    try:
        return in_oniguruma(regex.compile(source, regex.V1 if is_rust else regex.V0))
    except regex.error as error:
        raise Unsupported(f"the pattern {brief(source)} ({error})") from None
