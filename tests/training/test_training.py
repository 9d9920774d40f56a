"""train()'s options, and what they promise of the tokenizer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import minibpe
from minibpe import MinibpeError, MinibpeWarning, train
from minibpe.text.split import WORD_PATTERNS
from minibpe.training.algorithms import ALGORITHMS

pytestmark = pytest.mark.filterwarnings("ignore:Training stopped")

MIXED = minibpe.corpus("story-en")[:4000] + minibpe.corpus("orchard-zh-hant")[:300]
AWKWARD = ["</w>", "<0x41>", "##", "<s>", "Ġ", " ", "  ", "\n", "\r\n", "\x00", "\x1c", "'s", "🍎"]
any_text = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=12).map("".join)


def test_training_says_when_it_stops_short():
    with pytest.warns(MinibpeWarning, match="stopped at 257 of 261"):
        tokenizer = train("ab", 261, min_frequency=1)
    assert tokenizer.vocab_size == 257
    assert "257" in tokenizer.trace.stopped_short


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram", "word"])
def test_vocab_size_counts_everything(algorithm):
    size = 50 if algorithm == "word" else 500
    tokenizer = train(MIXED, size, algorithm=algorithm, special_tokens=["<pad>", "<user>"])
    assert tokenizer.vocab_size == size
    assert len(set(tokenizer.convert_ids_to_tokens(range(size)))) == size
    assert tokenizer.special_tokens["pad"] == "<pad>"
    assert tokenizer.special_tokens["additional"] == ["<user>"]
    assert tokenizer.trace.stopped_short is None


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ({}, 256),
        ({"special_tokens": ["<s>"]}, 257),
        ({"alphabet": "chars"}, 3),
        ({"alphabet": "chars", "byte_fallback": True}, 259),
        ({"algorithm": "wordpiece"}, 7),
    ],
)
def test_too_small_a_vocabulary_is_refused_with_the_number_needed(options, needed):
    with pytest.raises(MinibpeError, match=f"Ask for {needed} or more"):
        train("abc", needed - 1, **options)
    assert train("abc", needed, **options).vocab_size == needed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "bpee"}, "Choose one of: bpe, wordpiece"),
        ({"alphabet": "bits"}, "Choose one of: bytes, chars"),
        ({"split": "gpt3"}, "Choose one of: gpt2"),
        ({"tie_break": None}, "Choose one of: first"),
        ({"min_frequency": 1.5}, "whole number"),
        ({"vocab_size": "300"}, "whole number"),
        ({"vocab_size": 10**9}, "at most"),
        ({"special_tokens": [""]}, "must be strings"),
        ({"special_tokens": ["a"]}, "also a symbol of the alphabet"),
        ({"special_tokens": {"start": "<s>"}}, "Choose one of: bos"),
        ({"end_of_word": "b", "alphabet": "chars"}, "also a symbol of the alphabet"),
        ({"end_of_word": "</w>", "algorithm": "unigram"}, "Only BPE"),
        ({"byte_fallback": True, "algorithm": "wordpiece"}, "no byte fallback"),
        ({"corpus": ""}, "empty"),
        ({"corpus": []}, "empty"),
    ],
)
def test_bad_options_get_a_clear_error(options, message):
    with pytest.raises(MinibpeError, match=message):
        train(**{"corpus": "abab", "vocab_size": 300, **options})


@pytest.mark.parametrize("end_of_word", [None, "</w>", "▁"])
@pytest.mark.parametrize("split", WORD_PATTERNS)
def test_byte_level_bpe_round_trips_any_text(split, end_of_word):
    corpus = MIXED + "x</w>y <s>a</w> " * 50
    tokenizer = train(corpus, 700, split=split, end_of_word=end_of_word, special_tokens=["<s>"])

    @given(text=any_text, allowed=st.sampled_from([(), "all"]))
    def round_trip(text, allowed):
        assert tokenizer.decode(tokenizer.encode(text, allowed_special=allowed)) == text

    round_trip()


@pytest.mark.parametrize("algorithm", ["bpe", "unigram", "char"])
@pytest.mark.parametrize("split", ["gpt2", "whitespace", "metaspace", "none"])
def test_byte_fallback_round_trips(algorithm, split):
    options = {"algorithm": algorithm, "alphabet": "chars", "split": split, "byte_fallback": True}
    tokenizer = train(MIXED + "a<0x41>b" * 50, 700, **options)
    assert tokenizer.tokenize("蘋🍎")[-4:] == ["<0xF0>", "<0x9F>", "<0x8D>", "<0x8E>"]

    @given(text=any_text.filter(lambda text: "▁" not in text))
    def round_trip(text):
        assert tokenizer.decode(tokenizer.encode(text)) == text

    round_trip()


def test_an_unknown_character_never_vanishes():
    with pytest.raises(MinibpeError, match="'x' is not in this tokenizer's vocabulary"):
        train("a", 1, alphabet="chars").encode("axxa")
    with_unknown = train("a", 2, alphabet="chars", special_tokens=["[UNK]"])
    assert with_unknown.tokenize("axxa") == ["a", "[UNK]", "[UNK]", "a"]


def test_end_of_word_gives_the_spaces_back():
    tokenizer = train("old older oldest", 17, alphabet="chars", split="whitespace", end_of_word="_")
    assert tokenizer.tokenize("so  older") == ["s", "o_", "olde", "r_"]
    assert tokenizer.decode(tokenizer.encode("so  older")) == "so older"


def test_special_tokens_in_the_corpus_are_boundaries():
    tokenizer = train("ab<end>" * 9, 300, split="none", special_tokens={"eos": "<end>"})
    assert tokenizer.merges == [(b"a", b"b")]
    assert tokenizer.special_tokens == {"eos": "<end>"}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_special_tokens_spelling_is_ordinary_text_unless_allowed(algorithm):
    tokenizer = train(MIXED + " <s>", 600, algorithm=algorithm, special_tokens=["<s>", "<pad>"])
    start, pad = tokenizer.convert_tokens_to_ids(["<s>", "<pad>"])
    assert not {start, pad} & set(tokenizer.encode("<s> <pad>", allowed_special=()))
    assert {start, pad} & set(tokenizer.encode("<s> <pad>", allowed_special={"<s>"})) == {start}
    assert {start, pad} <= set(tokenizer.encode("<s> <pad>", allowed_special="all"))


def test_baselines():
    text = "the cat the dog the cat"
    assert train(text, 9, algorithm="word").tokenize("the dog cat") == ["the", "<unk>", "cat"]
    assert train(text, 99, algorithm="char").tokenize("a cow") == ["a", " ", "c", "o", "<unk>"]
    assert train(text, 3, algorithm="char").tokenize("at t") == ["<unk>", "t", " ", "t"]
    assert train(text, 256, algorithm="byte").encode("a 蘋") == list("a 蘋".encode())


def test_wordpiece_decodes_and_has_one_unknown_for_a_word():
    tokenizer = train(MIXED, 500, algorithm="wordpiece")
    assert tokenizer.decode(tokenizer.encode("the lowest  light")) == "the lowest light"
    assert tokenizer.tokenize("lighτ " + "a" * 101) == ["[UNK]", "[UNK]"]


def test_each_item_of_a_corpus_is_a_document_of_its_own():
    assert train(iter(["ab", "ab", "ab"]), 300).merges == [(b"a", b"b")]
