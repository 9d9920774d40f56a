"""The fast way of running GPT-2's pattern finds what `regex` finds."""

import random
from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from minibpe import corpus, train
from minibpe.fast.gpt2_split import LONG_TEXT, gpt2_split, gpt2_split_each
from minibpe.text.split import GPT2_PATTERN


@pytest.mark.parametrize("plane", [0, 1, 2, 3, 14])
def test_every_character_is_in_the_same_class(plane):
    characters = [chr(code) for code in range(plane << 16, plane + 1 << 16) if code]
    for neighbour in ("a", "1", "!"):
        text = neighbour.join(characters)
        same = gpt2_split([text], at_start=True) == regex.findall(GPT2_PATTERN, text)
        assert same, f"beside {neighbour!r}"


@pytest.mark.parametrize("extra", ["", "é果𠮷²\u3000\x85", "🍎𝐀", "\0"])
def test_contractions_and_whitespace(extra):
    parts = [*"  \n\t\x1c''sdLlve1!" + extra, "'ll", "'re", "'ve", "'m", "'t"]
    text = "".join(random.Random(0).choices(parts, k=20_000))
    same = gpt2_split([text], at_start=True) == regex.findall(GPT2_PATTERN, text)
    assert same


@given(st.text(" \n'slve1!", max_size=6), st.text(" \n'slve1!", max_size=6))
def test_the_two_ends_of_a_long_text(start, end):
    text = start + "a" * LONG_TEXT + end
    assert gpt2_split([text], at_start=True) == regex.findall(GPT2_PATTERN, text)


@pytest.mark.parametrize("seed", range(3))
def test_splitting_many_texts_at_once_equals_splitting_each(seed):
    rng = random.Random(seed)
    parts = [*"   \n\t'sla1!果", "'ll", "'"]
    texts = ["".join(rng.choices(parts, k=rng.randrange(6))) for _ in range(LONG_TEXT)]
    words, ends = gpt2_split_each(texts)
    each = [words[start:end] for start, end in pairwise([0, *ends])]
    assert each == [regex.findall(GPT2_PATTERN, text) for text in texts]
    assert gpt2_split(texts, at_start=True) == [word for its_words in each for word in its_words]


@pytest.mark.parametrize("extra", ["", "\0", "<|endoftext|>", "\ud800"])
def test_a_batch_equals_a_loop(extra):
    texts = [*corpus("story-en")[:12_000].splitlines(keepends=True), "", f"a {extra} b"]
    tokenizer = train(texts, 400, special_tokens=["<|endoftext|>"])
    for allowed in ((), "all"):
        loop = [tokenizer.encode(text, allowed_special=allowed) for text in texts]
        assert tokenizer.encode_batch(texts, allowed_special=allowed) == loop
