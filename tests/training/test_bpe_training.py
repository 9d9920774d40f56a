"""The fast trainer against steps.py and rustbpe, and WordPiece against its definition."""

from collections import Counter
from dataclasses import astuple
from fractions import Fraction

import pytest
import rustbpe
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import minibpe
from minibpe import steps
from minibpe.fast import pair_index
from minibpe.replay.moments import FastTraining, replay
from minibpe.text.split import GPT2_PATTERN
from minibpe.trace import Merge

pytestmark = pytest.mark.filterwarnings("ignore:Training stopped")

TIE_BREAKS = ["first", "lowest_ids", "greatest"]
tiny_texts = (
    st.sampled_from(["ab", "abc", "a果", "abcdefgh"])
    .flatmap(
        lambda letters: st.lists(st.text(letters, min_size=1, max_size=14), min_size=1, max_size=12)
    )
    .map(" ".join)
)


@pytest.mark.parametrize("tie_break", TIE_BREAKS)
@pytest.mark.parametrize("alphabet", ["bytes", "chars"])
@pytest.mark.parametrize("end_of_word", ["", "</w>"])
@given(text=tiny_texts, min_frequency=st.integers(1, 3))
def test_fast_trainer_learns_the_merges_of_steps(
    text, min_frequency, tie_break, alphabet, end_of_word
):
    as_bytes = alphabet == "bytes"
    vocab = steps.build_vocab(steps.count_words(text), end_of_word, as_bytes)
    expected = steps.learn_merges(vocab, 1000, min_frequency, tie_break)
    tokenizer = minibpe.train(
        text,
        2000,
        alphabet=alphabet,
        split="whitespace",
        end_of_word=end_of_word,
        min_frequency=min_frequency,
        tie_break=tie_break,
    )
    assert tokenizer.merges == expected

    words = steps.tokenize(text, expected, end_of_word, as_bytes)
    ours = [tokenizer.token_bytes(token_id) for token_id in tokenizer.encode(text)]
    assert [token for token in ours if not token.startswith(b" ")] == [
        word if as_bytes else word.encode() for word in words
    ]


@pytest.mark.parametrize("tie_break", TIE_BREAKS)
@pytest.mark.parametrize("name", ["story-en", "story-zh-hans"])
def test_fast_trainer_agrees_on_real_text(name, tie_break):
    text = minibpe.corpus(name)[:3000]
    vocab = steps.build_vocab(steps.count_words(text), as_bytes=True)
    tokenizer = minibpe.train(text, 256 + 150, split="whitespace", tie_break=tie_break)
    assert tokenizer.merges == steps.learn_merges(vocab, 150, tie_break=tie_break)


def assert_same_as_rustbpe(text, vocab_size):
    theirs = rustbpe.Tokenizer()
    theirs.train_from_iterator(iter([text]), vocab_size, pattern=GPT2_PATTERN)
    ours = minibpe.train(text, vocab_size, tie_break="lowest_ids", min_frequency=1)
    ranks = [(ours.token_bytes(token_id), token_id) for token_id in range(ours.vocab_size)]
    assert ranks == [(bytes(token), rank) for token, rank in theirs.get_mergeable_ranks()]


@given(text=tiny_texts)
def test_lowest_ids_equals_rustbpe(text):
    assert_same_as_rustbpe(text, 280)


def test_lowest_ids_equals_rustbpe_on_a_book(book):
    assert_same_as_rustbpe(book, 5000)


def test_tie_rules_part_ways():
    def second_merge(tie_break):
        return minibpe.train("pppqspppqpr", 258, tie_break=tie_break).merges[1]

    assert second_merge("first") == (b"pp", b"p")
    assert second_merge("lowest_ids") == (b"p", b"q")


@given(text=tiny_texts, tie_break=st.sampled_from(TIE_BREAKS))
def test_trace_and_rivals_are_what_counting_afresh_finds(text, tie_break):
    tokenizer = minibpe.train(text, 300, split="whitespace", tie_break=tie_break)
    vocab = steps.build_vocab(steps.count_words(text), as_bytes=True)
    moments = replay(FastTraining(tokenizer), 300)
    for merge, (contest, _, example) in zip(tokenizer.trace.merges, moments, strict=True):
        counts = steps.count_pairs(vocab)
        assert contest[0] == merge
        assert [rival.count for rival in contest] == sorted(counts.values(), reverse=True)[:5]
        assert all(counts[rival.left, rival.right] == rival.count for rival in contest)
        vocab = steps.merge(vocab, (merge.left, merge.right))
        length = sum(len(word) * count for word, count in vocab.items()) + text.count(" ")
        assert merge.corpus_tokens == length
        assert vocab[example] == max(n for word, n in vocab.items() if merge.token in word)


def test_a_replay_passes_over_what_training_passed_over():
    tokenizer = minibpe.train("## ## ## ### #a #a", 8, algorithm="wordpiece", split="whitespace")
    assert tokenizer.trace.refused == {("#", "###")}
    [moment] = replay(FastTraining(tokenizer), 1)
    assert moment.contest[0] == tokenizer.trace.merges[0]
    assert moment.contest[0].token == "#a"
    assert max(rival.count for rival in moment.contest) == 2


def test_a_trace_is_plain_data():
    trace = minibpe.extend(minibpe.train("old older", 258), "cold colder", 1).trace
    assert eval(repr(astuple(trace)), {"Merge": Merge}) == astuple(trace)


def test_the_index_is_the_same_when_it_is_built_in_parts(monkeypatch):
    text = minibpe.corpus("story-zh-hans")[:2000]
    whole = minibpe.train(text, 400).trace
    monkeypatch.setattr(pair_index, "SORTED_AT_ONCE", 10)
    assert minibpe.train(text, 400).trace == whole


def wordpiece_by_definition(text, min_frequency, by_score):
    words = [[word[0], *("##" + c for c in word[1:])] for word in text.split()]
    while True:
        singles = Counter(symbol for word in words for symbol in word)
        pairs = Counter(pair for word in words for pair in zip(word, word[1:], strict=False))
        scores = {
            (a, b): Fraction(count, singles[a] * singles[b] if by_score else 1)
            for (a, b), count in pairs.items()
            if count >= min_frequency
        }
        if not scores:
            return
        left, right = max(scores, key=scores.get)
        yield left, right, float(scores[left, right])
        for word in words:
            index = 0
            while index < len(word):
                if word[index : index + 2] == [left, right]:
                    word[index : index + 2] = [left + right[2:]]
                index += 1


@pytest.mark.parametrize("algorithm", ["wordpiece", "wordpiece-score"])
@given(text=tiny_texts, min_frequency=st.integers(1, 2))
def test_wordpiece_learns_by_the_count_or_by_the_score(text, min_frequency, algorithm):
    tokenizer = minibpe.train(
        text, 500, algorithm=algorithm, split="whitespace", min_frequency=min_frequency
    )
    learned = [(merge.left, merge.right, merge.score) for merge in tokenizer.trace.merges]
    assert learned == list(wordpiece_by_definition(text, min_frequency, "score" in algorithm))


def test_wordpiece_needs_as_few_tokens_as_that_of_tokenizers(read_book):
    text = read_book("pride-and-prejudice")
    training, held_out = text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :]
    theirs = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="[UNK]"))
    theirs.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    trainer = tokenizers.trainers.WordPieceTrainer(vocab_size=4000, special_tokens=["[UNK]"])
    theirs.train_from_iterator([training], trainer)
    ours = minibpe.train(training, 4000, algorithm="wordpiece")
    assert len(ours.encode(held_out)) == pytest.approx(len(theirs.encode(held_out)), rel=0.01)
