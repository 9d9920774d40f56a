"""Unigram training against brute force, the plain lattice and sentencepiece."""

import io
import math
import random
import re
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

import minibpe
from minibpe.errors import MinibpeError
from minibpe.fast import lattice_batch
from minibpe.fast.lattice_batch import LONGEST_WORD, build_batches
from minibpe.fast.unigram_training import (
    LONGEST_PIECE,
    SCORE_STEP,
    TOKEN_COST,
    estimate,
    losses,
    other_spellings,
    seed_pieces,
    train_unigram,
)
from minibpe.models.lattice import build_lattice, expected_counts, forward, viterbi
from minibpe.models.unigram import Unigram

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
LETTERS = "a \0𠮷"  # the space and the NUL could be mistaken for the gap between words
corpora = st.dictionaries(st.text(LETTERS, min_size=1, max_size=8), st.integers(1, 5), min_size=1)
score_tables = st.dictionaries(
    st.text(LETTERS, min_size=1, max_size=3), st.integers(-6, -1).map(float)
).map(lambda scores: {**dict.fromkeys(LETTERS, -3.0), **scores})


def alphabet_of(words):
    return sorted(set("".join(words)))


def substrings(word_counts):
    counts = Counter()
    for word, count in word_counts.items():
        for start in range(len(word)):
            for end in range(start + 2, min(start + LONGEST_PIECE, len(word)) + 1):
                counts[word[start:end]] += count
    return counts


def splits_by_cutting_anywhere(word, scores):
    for cuts in product([False, True], repeat=len(word) - 1):
        points = [0, *(at for at, cut in enumerate(cuts, 1) if cut), len(word)]
        pieces = [word[start:end] for start, end in pairwise(points)]
        if all(piece in scores for piece in pieces):
            yield pieces, math.exp(sum(scores[piece] for piece in pieces))


@given(corpora, score_tables)
def test_batched_expected_counts_equal_brute_force(word_counts, scores):
    counts, log_likelihood = dict.fromkeys(scores, 0.0), 0.0
    for word, count in word_counts.items():
        splits = list(splits_by_cutting_anywhere(word, scores))
        total = sum(probability for _, probability in splits)
        log_likelihood += count * math.log(total)
        for pieces, probability in splits:
            for piece in pieces:
                counts[piece] += count * probability / total
    [batch] = build_batches(word_counts, list(scores))
    found, likelihood = batch.expected_counts(np.array(list(scores.values())))
    assert [*found, likelihood] == pytest.approx([*counts.values(), log_likelihood])


@pytest.mark.parametrize("per_letter", [-0.001, -40.0])
def test_the_longest_word_neither_overflows_nor_underflows(per_letter):
    word = "a" * LONGEST_WORD
    scores = {"a" * length: per_letter * length for length in range(1, LONGEST_PIECE + 1)}
    [batch] = build_batches({word: 1}, list(scores))
    counts, likelihood = batch.expected_counts(np.array(list(scores.values())))
    assert dict(zip(scores, counts, strict=True)) == pytest.approx(expected_counts(word, scores))
    assert likelihood == pytest.approx(forward(build_lattice(word, scores))[-1])


@given(corpora, score_tables)
def test_batched_best_paths_equal_viterbi(word_counts, scores):
    pieces = list(scores)
    [batch] = build_batches(word_counts, pieces)
    owner, piece = batch.best_paths(np.array(list(scores.values())))
    for index, word in enumerate(word_counts):
        assert [pieces[i] for i in piece[owner == index][::-1]] == viterbi(word, scores).pieces


@given(corpora, st.integers(1, 60), st.integers(1, 6))
def test_seeds_are_the_commonest_allowed_substrings(word_counts, most, min_frequency):
    def allowed(piece):
        return not piece.endswith("a")

    counts = {p: n for p, n in substrings(word_counts).items() if n >= min_frequency and allowed(p)}
    ranked = sorted(counts.items(), key=lambda item: (-item[1], len(item[0]), item[0]))
    assert list(seed_pieces(word_counts, most, min_frequency, allowed).items()) == ranked[:most]


def test_em_raises_the_likelihood():
    pieces = [*alphabet_of(HUGS), *substrings(HUGS)]
    corpus, scores = build_batches(HUGS, pieces), np.log(np.full(len(pieces), 1 / len(pieces)))
    scores, _, first = estimate(corpus, scores)
    scores, _, second = estimate(corpus, scores)
    assert first < second
    assert second == pytest.approx(sum(n * math.log(n / 36) for n in HUGS.values()), rel=0.02)


def test_a_loss_worked_by_hand():
    pieces, counts = ["a", "b", "ab"], np.array([1.0, 3.0, 4.0])
    spellings = [other_spellings(batch) for batch in build_batches({"ab": 1}, pieces)]
    expected = 4 * (math.log(4 / 8) - math.log(5 / 12) - math.log(7 / 12) + TOKEN_COST)
    assert losses(spellings, np.log(counts / 8), counts) == pytest.approx([0, 0, expected])


@given(corpora, st.integers(0, 30), st.integers(1, 4))
def test_the_size_is_met_unless_candidates_run_out(word_counts, wanted, min_frequency):
    alphabet = [*LETTERS, "z"]
    size = len(alphabet) + wanted
    scores, rounds, _ = train_unigram(word_counts, alphabet, size, min_frequency=min_frequency)
    candidates = {piece for piece, n in substrings(word_counts).items() if n >= min_frequency}
    assert set(alphabet) <= set(scores) <= {*alphabet, *candidates}
    assert len(scores) == min(size, len(alphabet) + len(candidates))
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert sum(map(math.exp, scores.values())) == pytest.approx(1, abs=SCORE_STEP / 2)
    sizes = [len(alphabet) + len(candidates), *(each.size_after for each in rounds)]
    assert [each.size_before for each in rounds] == sizes[:-1]
    assert sizes[-1] == len(scores)


def test_a_tiny_corpus_learns_its_words_and_records_how():
    scores, rounds, _ = train_unigram(HUGS, alphabet_of(HUGS), 12)
    assert set(list(scores)[:5]) == set(HUGS)
    assert rounds[-1].corpus_tokens == sum(HUGS.values())
    for each in rounds:
        assert max(loss for _, loss in each.removed) <= each.kept[0][1]
        assert not {piece for piece, _ in each.removed} & set(scores)


@pytest.mark.parametrize("seed", range(20))
def test_the_trace_holds_the_length_that_encoding_the_corpus_gives(seed):
    generator = random.Random(seed)
    text = "".join(generator.choices(["a", "ab", "bc", "果", "蘋果", " ", "\n"], k=400))
    size = 12 + seed + 256 * (seed % 2)
    tokenizer = minibpe.train(text, size, algorithm="unigram", byte_fallback=bool(seed % 2))
    assert tokenizer.trace.rounds
    assert tokenizer.trace.tokens_after_pruning == len(tokenizer.encode(text))


def test_pieces_that_are_not_allowed_are_not_learned():
    scores, _, _ = train_unigram(HUGS, alphabet_of(HUGS), 12, allowed=lambda piece: piece != "hug")
    assert len(scores) == 12
    assert "hug" not in scores


def test_neither_the_order_of_words_nor_the_size_of_batches_matters(monkeypatch):
    generator = random.Random(0)
    words = Counter("".join(generator.choices("abcd", k=6)) for _ in range(300))
    scores, _, _ = train_unigram(words, list("abcd"), 40)
    monkeypatch.setattr(lattice_batch, "BATCH_CHARACTERS", 200)
    again, _, _ = train_unigram(dict(reversed(words.items())), list("abcd"), 40)
    assert again == pytest.approx(scores)


def test_one_letter_a_million_times():
    scores, _, _ = train_unigram({"a" * 10**6: 1}, ["a"], 3)
    assert len(scores) == 3
    assert len(viterbi("a" * 1000, scores).pieces) < 250


def test_characters_outside_the_alphabet_are_in_no_piece():
    scores, _, _ = train_unigram({"^-x]\\": 3}, list("^-]\\"), 100)
    assert set(scores) == {*"^-]\\", "^-", "]\\"}


@pytest.mark.parametrize("alphabet", [[], ["a", "b"]])
def test_an_empty_corpus_gives_the_alphabet(alphabet):
    scores, rounds, _ = train_unigram({"": 1}, alphabet, 5)
    assert (list(scores), rounds) == (alphabet, [])


def test_a_size_below_the_alphabet_is_refused():
    with pytest.raises(MinibpeError, match="alone takes 7 tokens"):
        train_unigram(HUGS, alphabet_of(HUGS), 6)


def test_held_out_text_takes_at_most_three_per_cent_more_tokens_than_sentencepiece(book):
    """Both learn from a book's first fifth, split before spaces, and encode its last tenth."""
    lines = [line for line in book.split("\n") if line]
    seen, held_out = lines[: len(lines) // 5], lines[-len(lines) // 10 :]

    def words(lines):
        return [
            word for line in lines for word in re.findall("▁[^▁]*|[^▁]+", line.replace(" ", "▁"))
        ]

    word_counts = Counter(words(seen))
    alphabet = alphabet_of(word_counts)
    size = len(alphabet) + 1500
    scores, _, _ = train_unigram(word_counts, alphabet, size)
    model = Unigram({piece: id for id, piece in enumerate(["<unk>", *scores])}, scores, "<unk>")

    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(seen),
        model_writer=file,
        model_type="unigram",
        vocab_size=size + 1,  # with <unk>
        character_coverage=1.0,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        add_dummy_prefix=False,
        split_by_unicode_script=False,
        split_by_number=False,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    reference = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    assert len(model.vocab) == reference.vocab_size()
    ours = sum(map(len, map(model.encode_word, words(held_out))))
    assert ours <= 1.03 * sum(map(len, reference.encode(held_out)))
