"""The Tokenizer's methods."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import minibpe
from minibpe import MinibpeError, train
from minibpe.pipeline.encoder import MAX_CACHED_WORDS

pytestmark = pytest.mark.filterwarnings("ignore:Training stopped")

ENGLISH, CHINESE = minibpe.corpus("story-en")[:12000], minibpe.corpus("story-zh-hans")[:3000]
RECIPES = {
    "bytes": {},
    "gpt4": {"split": "gpt4"},
    "end of word": {"alphabet": "chars", "split": "whitespace", "end_of_word": "</w>"},
    "fallback": {"alphabet": "chars", "split": "metaspace", "byte_fallback": True},
    "wordpiece": {"algorithm": "wordpiece"},
    "unigram": {"algorithm": "unigram", "byte_fallback": True},
    "word": {"algorithm": "word"},
    "char": {"algorithm": "char"},
}


@pytest.fixture(scope="module", params=RECIPES)
def tokenizer(request):
    corpus = [ENGLISH[:6000], CHINESE[:500]]
    return train(corpus, 900, special_tokens=["<unk>", "<s>"], **RECIPES[request.param])


@pytest.fixture
def small():
    return train("old older oldest 蘋果 蘋果", 270, special_tokens=["<|endoftext|>"])


def test_explain_gives_the_ids_of_encode(tokenizer):
    text = ENGLISH + "<s>🍎  \t" + CHINESE
    for options in ({}, {"allowed_special": "all"}, {"max_length": 7}):
        assert tokenizer.explain(text, **options).ids == tokenizer.encode(text, **options)


def test_spans_point_at_the_original_characters(tokenizer):
    @given(text=st.text("the old 沈青禾🍎\n,", max_size=30))
    def check(text):
        tokens = tokenizer.explain(text).tokens
        covered = {index for token in tokens for index in range(*token.span)}
        assert covered >= {index for index, char in enumerate(text) if not char.isspace()}
        for token in tokens:
            source = text[slice(*token.span)].replace(" ", "▁").encode()
            data = token.data.replace(b" ", "▁".encode())
            assert data in "▁".encode() + source
            assert len(source) <= len(data) + 6  # at most the rest of two characters

    check()


def test_explain_lists_each_merge(small):
    (word,) = small.explain("bold").words
    assert word.symbols == (b"b", b"o", b"l", b"d")
    assert word.merges == ((0, 1, b"o", b"l"), (1, 1, b"ol", b"d"))


def test_streaming_gives_the_ids_of_the_whole_text(tokenizer, monkeypatch):
    monkeypatch.setattr("minibpe.pipeline.stream.BATCH", 0)  # so as to try many cuts
    rng = random.Random(0)
    noise = "".join(rng.choices(["a", " ", "  ", "\n", "12", "'", "ll", "。", "果"], k=4000))
    for text in (ENGLISH, CHINESE, noise):
        for size in (1, 700):
            text = text[:1500] if size == 1 else text
            chunks = [text[start : start + size] for start in range(0, len(text), size)]
            batches = list(tokenizer.encode_stream(chunks))
            assert len(batches) > 1
            assert [token_id for batch in batches for token_id in batch] == tokenizer.encode(text)


def test_a_tokenizer_pickles(tokenizer):
    ids = tokenizer.encode(ENGLISH)
    assert pickle.loads(pickle.dumps(tokenizer)).encode(ENGLISH) == ids


def test_half_a_character(small):
    ids = small.encode("果")[:1]
    assert (small.decode_bytes(ids), small.decode(ids)) == (b"\xe6", "\ufffd")


def test_decode_takes_arrays_and_can_skip_special_tokens(small):
    ids = np.array(small.encode("a<|endoftext|>b", allowed_special="all"), np.uint16)
    assert small.decode(ids) == "a<|endoftext|>b"
    assert small.decode(ids, skip_special_tokens=True) == "ab"


def test_added_tokens_are_found_whole_and_decode(small):
    size = small.vocab_size
    small.encode("un café")
    assert small.add_tokens(["café", "café", " 苹果"]) == 2
    assert small.add_tokens("café") == 0
    assert small.vocab_size == size + 2
    assert small.encode("cafés 苹果") == [size, ord("s"), size + 1]
    assert small.decode([size, size + 1]) == "café 苹果"


def test_with_merges_keeps_ids_and_leaves_the_original_alone(small):
    assert small.with_merges(1).encode("old") == [256, ord("d")]
    assert small.encode("old") == [257]


def test_the_word_cache_is_bounded(small):
    sizes = []
    for batch in range(60):
        small.encode(" ".join(str(batch * 1000 + number) for number in range(1000)))
        sizes.append(len(small._encoder.cache))
    assert MAX_CACHED_WORDS / 2 < max(sizes) <= MAX_CACHED_WORDS


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda t: t.decode([10**6]), "IDs run from 0 to"),
        (lambda t: t.decode([-1]), "No token has the ID -1"),
        (lambda t: t.decode([[1, 2]]), "flat list"),
        (lambda t: t.decode("12"), "flat list"),
        (lambda t: t.encode(b"bytes"), "not bytes"),
        (lambda t: t.encode(["a", "b"]), "one string at a time"),
        (lambda t: t.encode("a", allowed_special="<|endoftext|>"), "a collection"),
        (lambda t: t.encode("a", allowed_special={"<s>"}), "not a special token"),
        (lambda t: t.encode("a", max_length=-1), "max_length"),
        (lambda t: t.convert_tokens_to_ids(["nope"]), "not in this tokenizer's vocabulary"),
        (lambda t: t.add_tokens(["é"]), "would not decode"),
    ],
)
def test_mistakes_get_a_clear_error(small, mistake, message):
    with pytest.raises(MinibpeError, match=message):
        mistake(small)


def test_importing_loads_nothing_heavy():
    code = "import sys, minibpe; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    heavy = {"pandas", "matplotlib", "IPython", "ipywidgets", "huggingface_hub", "pyarrow", "torch"}
    assert "minibpe" in loaded.split()
    assert not heavy & set(loaded.split())
