"""A pattern whose classes list a text's own characters splits that text as the pattern does."""

import random

import pytest
import regex

from minibpe.fast import narrow_pattern
from minibpe.fast.narrow_pattern import with_narrow_pattern
from minibpe.formats.tokenizer_json.patterns import CLIP_PATTERN
from minibpe.formats.well_known import LLAMA3_PATTERN, QWEN_PATTERN
from minibpe.text.pattern import Pattern
from minibpe.text.split import GPT4O_PATTERN, WORD_PATTERNS, FindAll, split_in_turn

PATTERNS = {"clip": CLIP_PATTERN, "llama3": LLAMA3_PATTERN, "qwen": QWEN_PATTERN} | {
    name: source for name, source in WORD_PATTERNS.items() if r"\p{" in source
}
# Python and Unicode differ on whether \x1c is a space, and ſ is an s to a pattern without case.
PARTS = [*"   \n\r\t\x1c\x85\u3000'''sSſKdéÉǅʰ1٣²果ह\u0301\u093f!/]^-\\😀\0", "'LL", "'ve"]


@pytest.mark.parametrize("source", PATTERNS.values(), ids=PATTERNS)
def test_the_words_are_those_that_regex_finds(source, monkeypatch):
    monkeypatch.setattr(narrow_pattern, "COMPILE_COST", 0)
    rng, splitter = random.Random(0), FindAll(Pattern(source))
    for _ in range(60):
        text = "".join(rng.choices(rng.sample(PARTS, rng.randint(1, 20)), k=200))
        splitters = with_narrow_pattern([splitter], [text])
        assert splitters != [splitter]
        assert split_in_turn(splitters, text, True) == regex.findall(source, text)


def test_a_pattern_from_a_file_keeps_its_time_limit():
    splitters = [FindAll(Pattern(GPT4O_PATTERN, foreign=True))]
    assert with_narrow_pattern(splitters, ["word " * 100_000]) == splitters
