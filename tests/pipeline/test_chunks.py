"""chunk: slices of the text that fit when encoded again, cut between words where they can be."""

import random
from itertools import pairwise

import pytest
import regex
from references import ROBERTA, XLMR, generated, ours

from minibpe import MinibpeError, corpus, load
from minibpe.pipeline.encoder import Encoder
from tools.vocabularies import vocabulary_file

ENGLISH, CHINESE = corpus("story-en")[:6000], corpus("story-zh-hans")[:2500]
MODELS = ["gpt2", "bert", "t5"]
MODELS += [pytest.param(name, marks=pytest.mark.slow) for name in (ROBERTA, XLMR, "clip", "llama")]


def places_of(chunks, text):
    """Each begins after the start of the one before it, and no later than its end."""
    spans = [(0, len(chunks[0]))]
    for chunk in chunks[1:]:
        start, end = spans[-1]
        found = text.rindex(chunk, start + 1, end + len(chunk))
        spans.append((found, found + len(chunk)))
    return spans


@pytest.mark.parametrize("name", MODELS)
def test_chunks_fit_and_join_to_the_text(name):
    is_file = name == "llama"
    tokenizer = load(vocabulary_file("mistral/tokenizer.model.v1")) if is_file else ours(name)
    rng = random.Random(0)
    awkward = ["".join(generated(40)), "a" * 900, " " * 300 + "a", "e" + "\u0301" * 200, "a\ud83d"]
    for text in [ENGLISH, CHINESE, *awkward, *generated(30)]:
        limit = rng.choice([12, 13, 20, 64, 128])
        chunks = tokenizer.chunk(text, limit)
        assert "".join(chunks) == text
        for chunk in chunks + tokenizer.chunk(text, limit, overlap=rng.randint(1, limit - 3)):
            assert chunk and chunk in text
            assert len(tokenizer.encode(chunk, allowed_special=())) <= limit


@pytest.mark.parametrize("name", ["gpt2", "bert"])
@pytest.mark.parametrize("text", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_chunks_are_nearly_full_and_overlap_as_asked(name, text):
    tokenizer = ours(name)
    assert len(tokenizer.chunk(text, 128)) <= len(tokenizer.encode(text)) / 128 * 1.2 + 1
    spans = places_of(tokenizer.chunk(text, 128, overlap=32), text)
    assert spans[-1][1] == len(text)
    for (_, end), (start, next_end) in pairwise(spans):
        assert start < end < next_end
        assert len(tokenizer.tokenize(text[start:end])) <= 32


def test_cuts_fall_between_words_or_else_between_whole_characters():
    gpt2 = ours("gpt2")
    assert [w for chunk in gpt2.chunk(ENGLISH, 16) for w in chunk.split()] == ENGLISH.split()
    assert gpt2.chunk("他说：“你好。”我们走吧，天黑了。", 19) == [
        "他说：“你好。”",
        "我们走吧，天黑了。",
    ]
    for text in ("👩‍👩‍👧" * 9, "नमस्तेदुनिया" * 9):
        chunks = gpt2.chunk(text, 20)
        assert [g for c in chunks for g in regex.findall(r"\X", c)] == regex.findall(r"\X", text)


def test_a_text_that_fits_is_one_chunk():
    assert ours("bert").chunk(" a b c\n", 5) == [" a b c\n"]
    assert ours("bert").chunk("a b c d", 5) == ["a b c", " d"]
    assert ours("bert").chunk("", 5) == []


def test_each_character_is_encoded_only_a_few_times(monkeypatch):
    lengths, encode_each = [], Encoder.encode_each

    def counting(self, texts, *rest):
        lengths.extend(map(len, texts))
        return encode_each(self, texts, *rest)

    monkeypatch.setattr(Encoder, "encode_each", counting)
    text = "photosynthesising" * 5 + ",x" * 20 + "。" + CHINESE.replace("，", "")
    for name in ("bert", "t5"):
        lengths.clear()
        ours(name).chunk(text * 4, 8)
        assert len(text * 4) <= sum(lengths) < 8 * len(text * 4)


@pytest.mark.parametrize(
    ("name", "arguments", "overlap", "advice"),
    [
        ("bert", ("a", 2), 0, "3 or more"),
        ("bert", ("a", 10), 8, "overlap less"),
        ("bert", ("a", 10), -1, "whole number"),
        ("bert", (["a"], 10), 0, "not list"),
        ("gpt2", ("a 𠮷", 2), 0, "Raise max_tokens"),
    ],
)
def test_what_cannot_be_done_is_refused(name, arguments, overlap, advice):
    with pytest.raises(MinibpeError, match=advice):
        ours(name).chunk(*arguments, overlap=overlap)
