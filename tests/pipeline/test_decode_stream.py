"""decode_stream: joined, it equals decode, and it neither waits nor works more than it must."""

import random

import pytest
from references import XLMR, generated, hub_file, ours

import minibpe
from minibpe import MinibpeError
from minibpe.pipeline.decode_stream import stream_text
from minibpe.text import decode
from minibpe.text.pattern import Pattern

TEXTS = generated(60)
RECIPES = [
    {},
    {"alphabet": "chars", "byte_fallback": True},
    {"alphabet": "chars", "split": "whitespace", "end_of_word": "</w>"},
    {"alphabet": "chars", "split": "whitespace", "end_of_word": "</w>", "byte_fallback": True},
    {"split": "whitespace", "end_of_word": "</w>"},
    {"algorithm": "unigram", "byte_fallback": True},
    {"algorithm": "wordpiece"},
    {"algorithm": "word"},
]


def assert_streams(tokenizer):
    rng = random.Random(0)
    every = sorted(tokenizer.get_vocab().values())
    rows = tokenizer.encode_batch([*TEXTS, "".join(TEXTS), "a" + "\n " * 100 + "b"])
    rows += [rng.choices(pool, k=50) for pool in (every, every[:300], every[-9:]) for _ in range(9)]
    for index, ids in enumerate(rows):
        options = {"skip_special_tokens": index % 2 == 0}
        pieces = list(tokenizer.decode_stream(iter(ids), **options))
        assert "".join(pieces) == tokenizer.decode(ids, **options)
        assert all(pieces)


@pytest.mark.parametrize(
    "name", ["gpt2", "clip", "t5", "bert", pytest.param(XLMR, marks=pytest.mark.slow)]
)
def test_real_tokenizers(name):
    assert_streams(ours(name))


def test_a_sentencepiece_file():
    assert_streams(minibpe.load(hub_file("t5", "spiece.model")))


@pytest.mark.filterwarnings("ignore::minibpe.MinibpeWarning")
@pytest.mark.parametrize("recipe", RECIPES, ids=str)
def test_trained_tokenizers(recipe):
    assert_streams(minibpe.train([*TEXTS, "a b"], 900, special_tokens=["<unk>"], **recipe))


def test_a_mark_that_arrives_in_pieces_and_a_long_silence():
    clip = ours("clip")
    for tokens in (["a", "<", "/", "w", ">", "b"], ["a", *["Ġ"] * 200, "b", "c"]):
        ids = clip.convert_tokens_to_ids(tokens)
        assert "".join(clip.decode_stream(ids)) == clip.decode(ids)


def test_a_character_comes_out_as_soon_as_its_last_byte_is_in():
    gpt2, taken = ours("gpt2"), []

    def arriving():
        for token_id in gpt2.encode("你好" * 50):
            taken.append(token_id)
            yield token_id

    seen = [(piece, len(taken)) for piece in gpt2.decode_stream(arriving())]
    assert seen == [(character, 2 * n) for n, character in enumerate("你好" * 50, start=1)]


@pytest.mark.parametrize("token", [b"a", b" ", b"\x80", b"\xe6", b""])
def test_the_work_for_each_token_does_not_grow(token):
    decoded = []

    def counting(tokens):
        decoded.append(len(tokens))
        return b"".join(tokens).strip()

    list(stream_text(iter([token] * 3000), counting, (decode.BPEDecoder(),)))
    assert sum(decoded) < 30 * 3000


def test_a_decoder_that_takes_text_back_is_reported():
    tokenizer = minibpe.train("ab", 256)
    tokenizer.decoders = (decode.ByteLevel(), decode.Replace(Pattern("a+b"), "c"))
    with pytest.raises(MinibpeError, match="Use decode"):
        list(tokenizer.decode_stream(tokenizer.encode("ab")))
