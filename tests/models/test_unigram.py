"""The lattice against brute force, and the model against the tokenizers library."""

import json
import math
import pickle
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
import tokenizers
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

from minibpe.corpora.named import corpus
from minibpe.errors import MinibpeError
from minibpe.models.base import BYTE_TOKENS
from minibpe.models.lattice import (
    backward,
    best_so_far,
    best_splits,
    build_lattice,
    expected_counts,
    forward,
    sample_split,
    viterbi,
)
from minibpe.models.unigram import Unigram
from minibpe.support.files import data_folder
from minibpe.trace import Piece

# Whole numbers, so that many splits tie exactly.
score = st.integers(-6, -1).map(float)
any_scores = st.dictionaries(st.text("ab果", min_size=1, max_size=4), score, min_size=1)
full_scores = any_scores.map(lambda scores: {"a": -2.0, "b": -3.0, "果": -4.0, **scores})
short_word = st.text("ab果", max_size=8)


def all_splits(word, scores):
    if not word:
        return [((), 0.0)]
    return [
        ((word[:cut], *rest), scores[word[:cut]] + score)
        for cut in range(1, len(word) + 1)
        if word[:cut] in scores
        for rest, score in all_splits(word[cut:], scores)
    ]


def model_of(scores, **options):
    return Unigram({piece: id for id, piece in enumerate(scores)}, scores, "<unk>", **options)


def assert_same_ids(model, reference, words):
    expected = [[token.id for token in reference.tokenize(word)] for word in words]
    assert list(map(model.encode_word, words)) == expected
    assert [[piece.id for piece in model.segment(word)] for word in words] == expected


@given(short_word, full_scores, st.integers(1, 200))
def test_best_splits_are_the_best_of_all(word, scores, n):
    everything = dict(all_splits(word, scores))
    splits = best_splits(word, scores, n)
    assert [split.score for split in splits] == sorted(everything.values(), reverse=True)[:n]
    assert all(everything[tuple(split.pieces)] == split.score for split in splits)
    assert len({tuple(split.pieces) for split in splits}) == len(splits)
    assert splits[0] == viterbi(word, scores)


@given(short_word, full_scores)
def test_each_position_holds_the_best_split_of_its_prefix(word, scores):
    for end, (best, edge) in enumerate(best_so_far(build_lattice(word, scores))):
        assert best == max(score for _, score in all_splits(word[:end], scores))
        assert (edge.end if edge else 0) == end


@given(short_word, full_scores)
def test_expected_counts_equal_brute_force(word, scores):
    splits = all_splits(word, scores)
    total = sum(math.exp(score) for _, score in splits)
    counts = Counter()
    for pieces, score in splits:
        for piece in pieces:
            counts[piece] += math.exp(score) / total
    assert expected_counts(word, scores) == pytest.approx(dict(counts))
    lattice = build_lattice(word, scores)
    assert [forward(lattice)[-1], backward(lattice)[0]] == pytest.approx([math.log(total)] * 2)


@pytest.mark.parametrize("alpha", [0, 0.3, 1, 50])
def test_samples_follow_the_smoothed_probabilities(alpha):
    scores = {"a": -1.0, "b": -2.0, "ab": -2.5, "ba": -1.5, "aba": -5.0}
    weights = {pieces: math.exp(alpha * score) for pieces, score in all_splits("abab", scores)}
    drawn = Counter(tuple(sample_split("abab", scores, alpha, seed).pieces) for seed in range(3000))
    assert set(drawn) <= set(weights)
    for pieces, weight in weights.items():
        assert drawn[pieces] / 3000 == pytest.approx(weight / sum(weights.values()), abs=0.03)


def test_a_seed_repeats_its_sample_of_a_word_too_long_for_plain_probabilities():
    scores, word = {"a": -5.0, "aa": -10.0}, "a" * 1000
    first, again, other = (sample_split(word, scores, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert ("".join(first.pieces), first.score) == (word, -5000.0)


@pytest.mark.parametrize("alpha", [-1, math.nan, math.inf, "high"])
def test_a_bad_alpha_is_refused(alpha):
    with pytest.raises(MinibpeError, match="alpha must be"):
        sample_split("a", {"a": -1.0}, alpha)


def test_a_bad_n_is_refused():
    with pytest.raises(MinibpeError, match="n must be"):
        best_splits("a", {"a": -1.0}, 0)


@given(
    any_scores,
    st.lists(st.text("ab果é", max_size=12) | st.just("é<unk>a<unk>"), min_size=1),
    st.sampled_from([(), BYTE_TOKENS, BYTE_TOKENS[:0xE0]]),
)
def test_ties_unknowns_and_byte_fallback_are_as_in_tokenizers(scores, words, byte_tokens):
    scores = {"<unk>": 0.0, **scores, **dict.fromkeys(byte_tokens, 0.0)}
    reference = tokenizers.models.Unigram(list(scores.items()), 0, bool(byte_tokens))
    assert_same_ids(model_of(scores, byte_fallback=bool(byte_tokens)), reference, words)


def test_ties_that_rounding_decides_after_an_unknown_run_are_as_in_tokenizers():
    scores = {"<unk>": 0.0, "-": -3.1, "--": -4.7}
    words = ["果" * run + "-" * dashes for run in range(40) for dashes in range(1, 12)]
    reference = tokenizers.models.Unigram(list(scores.items()), 0, False)
    assert_same_ids(model_of(scores), reference, words)


@pytest.fixture(
    scope="module",
    params=[
        ("t5", "google-t5/t5-small"),
        ("FacebookAI--xlm-roberta-base", "FacebookAI/xlm-roberta-base"),
    ],
    ids=["t5", "xlm-roberta"],
)
def real_model(request):
    name, repository = request.param
    path = data_folder() and data_folder() / name / "tokenizer.json"
    if not path or not path.exists():
        path = Path(hf_hub_download(repository, "tokenizer.json"))
    scores = dict(json.loads(path.read_text(encoding="utf-8"))["model"]["vocab"])
    reference = tokenizers.models.Unigram(list(scores.items()), list(scores).index("<unk>"), False)
    return model_of(scores), reference


@pytest.mark.parametrize("name", ["story-en", "story-zh-hans", "orchard-zh-hant"])
def test_real_vocabularies_give_the_ids_of_tokenizers(real_model, name):
    assert_same_ids(*real_model, sorted({"▁" + word for word in corpus(name).split()}))


def test_real_vocabularies_break_ties_as_tokenizers_does(real_model):
    words = [start + mark * n for start in ("", "▁", "果") for mark in "-.0a𠮷" for n in range(30)]
    assert_same_ids(*real_model, words)


def test_reserved_and_byte_tokens_are_never_matched():
    scores = {"<unk>": 0.0, "<s>": 0.0, "s": -1.0, **dict.fromkeys(BYTE_TOKENS, 0.0)}
    model = model_of(scores, byte_fallback=True, reserved=frozenset({"<unk>", "<s>"}))
    tokens = list(scores)
    for word in ["<s>", "<unk>", "<0x41>"]:
        expected = ["s" if c == "s" else BYTE_TOKENS[ord(c)] for c in word]
        assert [tokens[id] for id in model.encode_word(word)] == expected
        assert [tokens[piece.id] for piece in model.segment(word)] == expected


def test_spans_of_unknown_text():
    scores = {"<unk>": 0.0, "a": -1.0, **dict.fromkeys(BYTE_TOKENS, 0.0)}
    assert model_of(scores).segment("aé果a") == [Piece(1, 0, 1), Piece(0, 1, 3), Piece(1, 3, 4)]
    pieces = model_of(scores, byte_fallback=True).segment("aé果a")
    assert [piece[1:] for piece in pieces] == [(0, 1), *[(1, 2)] * 2, *[(2, 3)] * 3, (3, 4)]


@given(any_scores, st.text("ab果é", min_size=1))
def test_segments_tile_the_word(scores, word):
    pieces = model_of({"<unk>": 0.0, **scores}).segment(word)
    assert (pieces[0].start, pieces[-1].end) == (0, len(word))
    assert all(left.end == right.start for left, right in pairwise(pieces))


def test_unknown_text_with_no_unknown_token_is_an_error():
    model = Unigram({"a": 0}, {"a": -1.0})
    with pytest.raises(MinibpeError, match="'xy' is not in"):
        model.encode_word("axy")


def test_pickling_leaves_the_caches_behind():
    model = model_of({"<unk>": 0.0, "a": -1.0, "a" * 5000: -2.0})
    unused = pickle.dumps(model)
    assert model.encode_word("aa") == pickle.loads(unused).encode_word("aa") == [1, 1]
    assert pickle.dumps(model) == unused
