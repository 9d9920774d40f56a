"""tokenizer(texts, pairs, ...) and its small relatives, against transformers."""

import copy
import pickle
from dataclasses import replace
from functools import cache

import pytest
from references import CHINESE_BERT, ROBERTA, XLMR, new_clip_reference, ours

import minibpe
from minibpe import MinibpeError, MinibpeWarning
from minibpe.formats import hub

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = ["gpt2", "bert", "t5", SMOLLM, ROBERTA]
MODELS += [pytest.param(name, marks=pytest.mark.slow) for name in (CHINESE_BERT, XLMR, "clip")]
FIRST = [
    "Hello, world!",
    "",
    "我有一个苹果。",
    " two  spaces ",
    "A naïve café 🍎 costs $12.",
    "e\u0301\n▁b",
]
SECOND = ["Is it a pineapple or not, then?", "x", "", " 你好 there", "It's   dear.\n\n", "a b c"]


@cache
def both(name):
    transformers = pytest.importorskip("transformers")
    tokenizer = copy.copy(ours(name))
    if name == "clip":
        return tokenizer, new_clip_reference()
    reference = transformers.AutoTokenizer.from_pretrained(hub.MODELS.get(name, name))
    if name == "gpt2":
        for each in (tokenizer, reference):
            each.add_special_tokens({"pad_token": "<|endoftext|>"})
    return tokenizer, reference


@pytest.mark.parametrize("name", MODELS)
def test_every_way_to_call_equals_transformers(name):
    tokenizer, reference = both(name)
    inputs = [(FIRST,), (FIRST, SECOND), (FIRST[0],), (FIRST[0], SECOND[0])]
    inputs.append((list(zip(FIRST, SECOND, strict=True)),))
    settings = [
        {},
        {"padding": True, "return_offsets_mapping": True},
        {"padding": True, "padding_side": "left", "add_special_tokens": False},
        {"padding": "max_length", "max_length": 9},
        {"max_length": 7},
        *({"truncation": True, "max_length": n, "padding": "max_length"} for n in range(4, 20)),
        {"truncation": True, "max_length": 8, "return_offsets_mapping": True},
    ]
    for texts in inputs:
        for options in settings:
            batch = tokenizer(*texts, **options)
            assert batch == dict(reference(*texts, **options)), (texts, options)
            with_types = reference(*texts, **options, return_token_type_ids=True)
            assert batch["token_type_ids"] == with_types["token_type_ids"], (texts, options)
    assert len(tokenizer) == len(reference)


@pytest.mark.parametrize("strategy", ["only_first", "only_second"])
def test_truncating_one_text_of_a_pair(strategy):
    tokenizer, reference = both("bert")
    pair = "one two three four", "five six seven"
    options = {"truncation": strategy, "max_length": 8}
    assert tokenizer(*pair, **options) == dict(reference(*pair, **options))
    with pytest.raises(MinibpeError, match="leave nothing"):
        tokenizer(*pair, truncation=strategy, max_length=5)


def test_offsets_of_a_token_that_swallows_a_space():
    tokenizer, reference = both(ROBERTA)
    text, options = "a  <mask> b</s>", {"return_offsets_mapping": True}
    assert tokenizer(text, allowed_special="all", **options) == dict(reference(text, **options))


def test_a_saved_tokenizer_lays_out_pairs_as_before(tmp_path):
    minibpe.save(ours(ROBERTA), tmp_path / "saved.json")
    loaded, options = minibpe.load(tmp_path / "saved.json"), {"return_offsets_mapping": True}
    assert loaded(FIRST, SECOND, **options) == ours(ROBERTA)(FIRST, SECOND, **options)


def test_type_ids_can_be_read_but_are_not_passed_to_a_model_without_them():
    batch = pickle.loads(pickle.dumps(ours("gpt2")("a", "b")))
    assert dict(**batch) == {"input_ids": [64, 65], "attention_mask": [1, 1]}
    assert (batch["token_type_ids"], batch.input_ids) == ([0, 1], [64, 65])
    assert not hasattr(batch, "offset_mapping")


def test_the_padding_side_can_be_set_once_as_in_transformers():
    bert = copy.copy(ours("bert"))
    bert.padding_side = "left"
    assert bert(["", "a"], padding=True)["attention_mask"][0] == [0, 1, 1]
    assert bert(["", "a"], padding=True, padding_side="right")["attention_mask"][0] == [1, 1, 0]


def test_arrays_and_batch_decode():
    bert = ours("bert")
    ids = bert(["a cat", "a"], padding=True, return_tensors="np")["input_ids"]
    assert bert.batch_decode(ids) == ["[CLS] a cat [SEP]", "[CLS] a [SEP] [PAD]"]
    assert bert.batch_decode(ids, skip_special_tokens=True) == ["a cat", "a"]
    assert bert("a", return_tensors="np")["attention_mask"].shape == (1, 3)
    assert bert([], padding=True)["input_ids"] == []


@pytest.mark.parametrize(
    ("texts", "options", "advice"),
    [
        ((["a"],), {"padding": True}, "add_special_tokens"),
        (("a",), {"truncation": True}, "max_length=512"),
        (("a",), {"padding": "max_length"}, "max_length=512"),
        (("a",), {"padding": "yes"}, "longest"),
        (("a",), {"padding_side": "top"}, "left"),
        (("a",), {"max_length": -1}, "whole number"),
        ((["a", "b"], ["c"]), {}, "one length"),
        ((["a"], "c"), {}, "two texts"),
        ((["a", None],), {}, "NoneType"),
        ((b"a",), {}, "bytes"),
        ((["a", "b c"],), {"return_tensors": "np"}, "padding=True"),
    ],
)
def test_a_mistaken_call_says_what_to_do(texts, options, advice):
    with pytest.raises(MinibpeError, match=advice):
        replace(ours("gpt2"), model_max_length=None)(*texts, **options)


def test_a_max_length_that_does_nothing_is_reported():
    with pytest.warns(MinibpeWarning, match="truncation=True"):
        ours("bert")(["a b c"], padding=True, max_length=3)


def test_special_tokens_are_added_with_their_roles(tmp_path):
    gpt2 = copy.copy(ours("gpt2"))
    assert gpt2.add_special_tokens(["<a>", "<b>", "<a>"]) == 2
    assert gpt2.add_special_tokens({"pad_token": "<b>", "additional_special_tokens": ["<c>"]}) == 1
    assert (gpt2.special_tokens["pad"], gpt2.special_tokens["additional"]) == (
        "<b>",
        ["<a>", "<c>"],
    )
    assert "pad" not in ours("gpt2").special_tokens
    assert gpt2.encode("<a><c>", allowed_special="all") == [50257, 50259]
    assert gpt2.encode("<a>") == ours("gpt2").encode("<a>")
    minibpe.save(gpt2, tmp_path / "saved.json")
    padded = minibpe.load(tmp_path / "saved.json")(["a", "a a"], padding=True)
    assert padded["input_ids"][0] == [64, 50258]


@pytest.mark.parametrize("tokens", [{"pad": "<x>"}, {"pad_token": ["<x>", "<y>"]}, [""], [1], None])
def test_bad_special_tokens_change_nothing(tokens):
    gpt2 = copy.copy(ours("gpt2"))
    with pytest.raises(MinibpeError):
        gpt2.add_special_tokens(tokens)
    assert (len(gpt2), gpt2.special_tokens) == (50257, ours("gpt2").special_tokens)


def test_explain_names_the_character_whose_byte_is_missing():
    with pytest.raises(MinibpeError, match=r"U\+0004"):
        ours(SMOLLM).explain("a\x04")
