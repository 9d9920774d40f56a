"""Offsets under stages that no well-known model combines, against tokenizers."""

import random
from dataclasses import replace
from itertools import product

import pytest
import tokenizers
from tokenizers import Regex, models
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

from minibpe import MinibpeError, load
from minibpe.pipeline import located
from minibpe.pipeline.pretokenizer import LONG_TEXT

TEXTS = ["a--b  -a", "Ab, ba 12", "ﬁ b果果a", "é a\nb"]
NORMALIZERS = [
    norm.NFKC(),
    norm.Lowercase(),
    norm.BertNormalizer(),
    norm.Replace(Regex(r"\s"), " "),
]
SPLITTERS = {
    "bert": [pre.BertPreTokenizer()],
    "removed": [pre.Split("-", "removed")],
    "metaspace": [pre.Metaspace()],
    "unsplit": [pre.Metaspace(prepend_scheme="first", split=False)],
    "dropped, then marked": [pre.WhitespaceSplit(), pre.Metaspace()],
    "marked, then dropped": [pre.Metaspace(), pre.Whitespace()],
    "bytes": [pre.ByteLevel(add_prefix_space=True)],
}


def with_stages(normalizer, splitters, fuse_unk=False):
    tokens = dict.fromkeys(["<unk>", "▁", "▁b", *sorted(pre.ByteLevel.alphabet())])
    vocab = {token: token_id for token_id, token in enumerate(tokens)}
    model = models.BPE(vocab, [("▁", "b")], unk_token="<unk>", fuse_unk=fuse_unk)
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre.Sequence(splitters)
    return tokenizer


@pytest.mark.parametrize("splitters", SPLITTERS.values(), ids=SPLITTERS)
def test_offsets_equal_those_of_tokenizers(splitters):
    for normalizer, fuse_unk in product(NORMALIZERS, (False, True)):
        theirs = with_stages(normalizer, splitters, fuse_unk)
        batch = load(theirs)(TEXTS, return_offsets_mapping=True)
        assert batch["offset_mapping"] == [each.offsets for each in theirs.encode_batch(TEXTS)]


PARTS = [*"aabbAB  \n\t-.'1ßéﬁ果，。\u3000İ😀\u200b한", "e\u0301", "\u0323\u0301", "<m>", "ab ba"]
MORE_NORMALIZERS = [
    norm.Strip(),
    norm.Sequence([norm.Prepend("▁"), norm.Replace(" ", "▁")]),
    norm.Sequence([norm.NFKD(), norm.StripAccents(), norm.Replace("a", "ba")]),
]


def short_texts(parts, characters):
    rng, texts = random.Random(0), []
    while sum(map(len, texts)) < characters:
        texts.append("".join(rng.choices(parts, k=rng.randrange(80))))
    return texts


def assert_the_batch_equals_each_alone(tokenizer, texts):
    options = {"return_offsets_mapping": True, "allowed_special": "all"}
    batch = tokenizer(texts, **options)
    for row, text in enumerate(texts):
        alone = tokenizer(text, **options)
        assert batch["input_ids"][row] == alone["input_ids"]
        assert batch["offset_mapping"][row] == alone["offset_mapping"]
        assert batch.word_ids(row) == alone.word_ids()


@pytest.mark.parametrize("splitters", SPLITTERS.values(), ids=SPLITTERS)
def test_a_long_batch_gives_each_text_what_it_gets_alone(splitters):
    texts = short_texts(PARTS, LONG_TEXT)
    for normalizer in NORMALIZERS + MORE_NORMALIZERS:
        theirs = with_stages(normalizer, splitters)
        theirs.add_special_tokens([tokenizers.AddedToken("<m>", lstrip=True)])
        theirs.add_tokens(["ab ba"])
        assert_the_batch_equals_each_alone(load(theirs), texts)


@pytest.mark.parametrize("more", [[], ["▁", "\0"]], ids=["usual", "with marks and separators"])
def test_so_does_a_long_batch_through_t5s_normaliser(more):
    assert_the_batch_equals_each_alone(load("t5"), short_texts(PARTS + more, LONG_TEXT))


def test_the_usual_batch_is_not_aligned_text_by_text(monkeypatch):
    for name in ("align_rewritten", "find_words", "find_marked_words"):
        monkeypatch.delattr(located, name)
    texts = ["Café 苹果，Ripe\nnow and sweet"] * (LONG_TEXT // 20)
    for model in ("bert", "t5"):
        options = {"return_offsets_mapping": True, "add_special_tokens": False}
        batch = load(model)(texts, allowed_special=(), **options)
        assert batch["offset_mapping"][-1][0] == (0, 4)


@pytest.mark.parametrize("count", [1, LONG_TEXT])
def test_a_word_that_is_not_in_the_text_has_no_offsets(count):
    def without_spaces(pieces, at_start):
        return [piece.replace(" ", "") for piece in pieces]

    tokenizer = replace(load("bert"), splitters=(without_spaces,))
    with pytest.raises(MinibpeError, match="A splitter made 'ab'"):
        tokenizer(["a b"] * count, return_offsets_mapping=True)
