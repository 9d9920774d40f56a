"""word_ids, lists of words and windows, against transformers on seeded random calls."""

import copy
import pickle
import random
import warnings
from functools import cache

import pytest
from references import CHINESE_BERT, ROBERTA, SMOL, XLMR, new_clip_reference, ours

from minibpe import MinibpeError, MinibpeWarning, load
from minibpe.formats import hub

transformers = pytest.importorskip("transformers")

SPACED = "RoBERTa with add_prefix_space"
MODELS = ["gpt2", "bert", "t5", ROBERTA]
MODELS += [
    pytest.param(n, marks=pytest.mark.slow) for n in (SMOL, CHINESE_BERT, XLMR, "clip", SPACED)
]
WORDS = ["Zoë", "Washington's", "U.S.", "pineapples", "a", "the", "New York", "", "我有", "苹果。"]
WORDS += ["🍎", "naïve", "Привет", "नमस्ते", "(so)", "ﬁne", "HELLO", "don't", "𠮷", "well,\n"]


@cache
def both(name):
    if name == SPACED:
        reference = transformers.AutoTokenizer.from_pretrained(ROBERTA, add_prefix_space=True)
        return load(reference), reference
    tokenizer = copy.copy(ours(name))
    if name == "clip":
        return tokenizer, new_clip_reference()
    reference = transformers.AutoTokenizer.from_pretrained(hub.MODELS.get(name, name))
    if name == "gpt2":
        tokenizer.pad_token = reference.pad_token = "<|endoftext|>"
    return tokenizer, reference


def random_call(rng):
    as_words, is_pair, is_one = (rng.random() < 0.4 for _ in range(3))

    def text(most):
        words = ["so", *rng.choices(WORDS, k=rng.randint(0, most))]
        return words if as_words else " ".join(words)

    count = rng.randint(1, 3)
    columns = [[text(most) for _ in range(count)] for most in ([2, 12] if is_pair else [14])]
    texts = [column[0] for column in columns] if is_one else columns
    if is_pair and not is_one and rng.random() < 0.3:
        texts = [list(zip(*columns, strict=True))]
    options = {
        "is_split_into_words": as_words,
        "padding": rng.random() < 0.5,
        "return_offsets_mapping": rng.random() < 0.6,
        "add_special_tokens": rng.random() < 0.8,
    }
    if rng.random() < 0.8:
        options |= {"truncation": True, "max_length": rng.randint(12, 24)}
        if is_pair and rng.random() < 0.5:
            options |= {"truncation": "only_second", "max_length": rng.randint(32, 40)}
        if rng.random() < 0.7:
            options |= {"return_overflowing_tokens": True, "stride": rng.randint(0, 3)}
    return texts, options


@pytest.mark.parametrize("name", MODELS)
def test_random_calls_equal_transformers(name):
    tokenizer, reference = both(name)
    rng = random.Random(0)
    for _ in range(150):
        texts, options = random_call(rng)
        for side in ("padding_side", "truncation_side"):
            setattr(tokenizer, side, rng.choice(["left", "right"]))
            setattr(reference, side, getattr(tokenizer, side))
        batch, expected = tokenizer(*texts, **options), reference(*texts, **options)
        assert batch == dict(expected), (texts, options)
        for row in range(len(expected.encodings)):
            assert batch.word_ids(row) == expected.word_ids(row), (texts, options)
            assert batch.sequence_ids(row) == expected.sequence_ids(row), (texts, options)


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5"])
def test_a_long_batch_equals_its_rows_one_by_one(name):
    tokenizer, rng = ours(name), random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=30)) for _ in range(80)]
    for options in ({}, {"return_offsets_mapping": True}):
        batch = tokenizer(texts, **options)
        for row, text in enumerate(texts):
            alone = tokenizer(text, **options)
            assert {key: rows[row] for key, rows in batch.items()} == alone
            assert batch.word_ids(batch_index=row) == alone.word_ids()


def test_a_batch_keeps_its_words_when_pickled():
    batch = pickle.loads(
        pickle.dumps(ours("bert")("A pineapple", "no", return_offsets_mapping=True))
    )
    assert batch.word_ids() == [None, 0, 1, 1, None, 0, None]
    assert batch.sequence_ids() == [None, 0, 0, 0, None, 1, None]


def test_to_moves_every_tensor():
    pytest.importorskip("torch")
    batch = ours("gpt2")("a b", return_tensors="pt")
    assert batch.to("meta") is batch
    assert {each.device.type for each in (*batch.values(), batch.token_type_ids)} == {"meta"}


WINDOWS = {"truncation": True, "return_overflowing_tokens": True}


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda bert: bert("a b c d e", max_length=5, stride=3, **WINDOWS), "lower stride"),
        (lambda bert: bert("a", stride=-1, **WINDOWS), "whole number"),
        (lambda bert: bert("a b", is_split_into_words=True), "a text is a list"),
        (lambda bert: bert([["a", "b", "c"]]), "is_split_into_words=True"),
        (lambda bert: bert(["a", 1], is_split_into_words=True), "not int"),
        (lambda bert: bert("a").word_ids(1), "Count from 0"),
        (lambda bert: bert("a").to("cpu"), 'return_tensors="pt"'),
    ],
)
def test_a_mistake_says_what_to_do(call, advice):
    with pytest.raises(MinibpeError, match=advice):
        call(ours("bert"))


def test_a_stride_that_does_nothing_is_reported():
    with pytest.warns(MinibpeWarning, match="return_overflowing_tokens"):
        ours("bert")("a b c", truncation=True, stride=1)
    with warnings.catch_warnings(action="error"):
        ours("bert")("a b c", stride=1, **WINDOWS)
