"""What a student may type by mistake gets a sentence, or simply works."""

import numpy as np
import pandas as pd
import pytest

from minibpe import MinibpeError, train
from minibpe.text import normalize, segment

TOKENIZER = train("old older oldest", 259, special_tokens=["<s>"])


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda t: t.encode("a", allowed_special=True), 'takes "all" or a collection'),
        (lambda t: t.explain("a", allowed_special=5), 'takes "all" or a collection'),
        (lambda t: t.tokenize("a", allowed_special=[["<s>"]]), 'takes "all" or a collection'),
        (lambda t: t.encode("a", allowed_special=[5]), "is not a special token"),
        (lambda t: t.add_tokens(None), "Expected a token"),
        (lambda t: t.add_tokens([5]), "Expected a token"),
        (lambda t: t.convert_tokens_to_ids(5), "Expected a token"),
        (lambda t: t.convert_ids_to_tokens("old"), "whole numbers"),
        (lambda t: t.convert_ids_to_tokens(None), "whole numbers"),
        (lambda t: t.decode([1.0]), "whole numbers"),
        (lambda t: t.decode([[1]]), "one flat list"),
        (lambda t: t.decode([-1], skip_special_tokens=True), "No token has the ID -1"),
        (lambda t: t.token_bytes("a"), "whole numbers"),
        (lambda t: t.encode_batch("text"), "list of texts"),
        (lambda t: t.encode_batch([None]), "Expected text"),
        (lambda t: t.encode_stream(None), "pieces of text"),
        (lambda t: list(t.encode_stream([b"bytes"])), "Expected text"),
        (lambda t: t({"text": ["old"]}), "Give its column"),
        (lambda t: t(["old"], {"text": ["old"]}), "Give its column"),
        (lambda t: t(pd.DataFrame({"text": ["old"]})), "Give its column"),
        (lambda t: t.encode_batch(pd.DataFrame({"text": ["old"]})), "Give its column"),
        (lambda t: t.encode_stream({"text": "old"}), "Give its column"),
        (lambda _: segment.forward_match("研究", None), "list of words"),
        (lambda _: segment.most_probable("研究", [1, 2]), "list of words"),
    ],
)
def test_a_mistake_gets_a_sentence(call, message):
    with pytest.raises(MinibpeError, match=message):
        call(TOKENIZER)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_tensor_with_no_dimensions_is_an_id(library):
    one = np.array(257) if library == "numpy" else pytest.importorskip("torch").tensor(257)
    assert TOKENIZER.decode(one) == TOKENIZER.decode([one]) == "old"
    assert TOKENIZER.convert_ids_to_tokens(one) == "old"
    assert TOKENIZER.token_bytes(one) == b"old"


@pytest.mark.parametrize(
    "cut", [segment.forward_match, segment.backward_match, segment.most_probable]
)
def test_a_set_of_words_is_a_dictionary(cut):
    assert cut("研究生命", {"研究", "生命"}) == ["研究", "生命"]


@pytest.mark.parametrize("method", ["add_tokens", "add_special_tokens"])
def test_a_set_of_tokens_gets_the_same_ids_on_every_run(method):
    tokenizer, tokens = train("old", 256), [f"<{letter}>" for letter in "abcdefghij"]
    getattr(tokenizer, method)(set(tokens))
    assert tokenizer.convert_tokens_to_ids(tokens) == list(range(256, 266))


def test_a_stage_that_is_set_after_use_takes_effect():
    tokenizer = train("old older oldest", 258)
    assert tokenizer.tokenize("Old") == ["O", "l", "d"]
    tokenizer.normalizers = (normalize.Lowercase(),)
    assert tokenizer.tokenize("Old") == ["old"]
    tokenizer.model = train("old older oldest", 257).model
    assert (tokenizer.tokenize("Old"), len(tokenizer)) == (["ol", "d"], 257)


def test_half_a_surrogate_pair_is_replaced_in_marks_as_in_text():
    tokenizer = train("old", 513, special_tokens=["<\ud800>"], end_of_word="<\ud800/>")
    assert tokenizer.special_tokens == {"additional": ["<\ufffd>"]}
    assert tokenizer.decode(tokenizer.encode("old")) == "old"
