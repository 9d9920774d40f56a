"""A special token's spelling in a text stays text, with one warning. Only the mask is found."""

import copy

import pytest
from references import SMOL, ours

from minibpe import MinibpeWarning

pytestmark = pytest.mark.filterwarnings("error::minibpe.MinibpeWarning")

TEXT = "one<|endoftext|>two"
CALLS = {
    "encode": lambda tokenizer, **options: tokenizer.encode(TEXT, **options),
    "encode_batch": lambda tokenizer, **options: tokenizer.encode_batch(["a", TEXT], **options),
    "tokenize": lambda tokenizer, **options: tokenizer.tokenize(TEXT, **options),
    "pair": lambda tokenizer, **options: tokenizer("a", TEXT, **options),
    "words": lambda tokenizer, **options: tokenizer([TEXT], is_split_into_words=True, **options),
    "stream": lambda tokenizer, **options: list(tokenizer.encode_stream(iter(TEXT), **options)),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_it_is_said_once_unless_the_caller_chose(call):
    gpt2 = copy.copy(ours("gpt2"))
    as_text = call(gpt2, allowed_special=())
    assert call(gpt2, allowed_special="all") != as_text
    with pytest.warns(MinibpeWarning, match='endoftext.*allowed_special="all"') as caught:
        assert call(gpt2) == call(gpt2) == as_text
    assert [each.filename for each in caught] == [__file__]


def test_a_call_finds_the_mask_and_no_other():
    bert = copy.copy(ours("bert"))
    assert bert("A [MASK].")["input_ids"] == [101, 1037, 103, 1012, 102]
    assert 103 not in bert("A [MASK].", allowed_special=())["input_ids"]
    with pytest.warns(MinibpeWarning, match="SEP"):
        assert bert("[MASK] [SEP] a")["input_ids"].count(102) == 1
    bert.mask_token = "[SEP]"
    assert bert("[SEP] a")["input_ids"].count(102) == 1


def test_what_is_not_ambiguous_passes_quietly():
    smol = copy.copy(ours(SMOL))
    assert smol.apply_chat_template([{"role": "user", "content": TEXT}]).count(0) == 0
    assert smol.encode("a < b <|end") and smol.explain(TEXT) and smol.chunk(TEXT, 5)
