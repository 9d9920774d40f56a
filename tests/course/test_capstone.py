"""The capstone can be finished by honest work alone."""

import inspect
from collections import Counter
from itertools import chain, pairwise, repeat

import capstone_answers as answers
import nbformat
import pytest

import minibpe
from minibpe import simple, steps
from minibpe.course import check
from minibpe.course.exercises import all_exercises, capstone, capstone_speed
from minibpe.formats.hub import vocab_and_merges
from minibpe.support.files import bundled
from minibpe.views.live.own_playground import OwnPlayground

LESSON = bundled("notebooks") / "17_build_your_own.ipynb"
STAGES = [
    name
    for name, exercise in all_exercises().items()
    if any(getattr(module, name, None) is exercise for module in (capstone, capstone_speed))
]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] if "like" in n else []) for n in STAGES]
)
def test_the_model_answer_passes(name):
    result = check(getattr(answers, name))
    assert result.status == "passed", result


def test_the_lesson_sets_every_stage_and_prints_no_answer():
    cells = nbformat.read(LESSON, 4).cells
    stubs = [at for at, c in enumerate(cells) if c.metadata.get("nbgrader", {}).get("solution")]
    assert [cells[at].metadata.nbgrader.grade_id for at in stubs] == STAGES
    for at, name in zip(stubs, STAGES, strict=True):
        stub, test, hints = cells[at : at + 3]
        assert stub.source.startswith(f"def {name}{inspect.signature(getattr(answers, name))}:")
        assert test.source == f'capstone.check({name}, "{name}")'
        assert test.metadata.nbgrader.grade
        assert "not attempted" in test.outputs[0].data["text/plain"]
        assert hints.source.startswith("<details><summary>Hint")
    assert not any("def " in c.source for c in cells if c.cell_type == "markdown")


def test_the_lessons_examples_are_true():
    merges = answers.train_bpe("old old older", 9)
    assert merges == [(b"o", b"l"), (b"ol", b"d"), (b" ", b"old")]
    vocab, ranks = answers.make_vocab(merges), {pair: n for n, pair in enumerate(merges)}
    assert answers.encode_text("old bold", vocab, ranks) == [257, 32, 98, 257]
    vocab[b"<|e|>"] = 300
    assert answers.encode_special("a<|e|>b", vocab, {}, ["<|e|>"]) == [97, 300, 98]
    assert answers.encode_special("a<|e|>b", vocab, {}, []) == [97, 60, 124, 101, 124, 62, 98]
    files = vocab_and_merges("gpt2")
    assert answers.encode_like_gpt2("Hello, world!", *files) == [15496, 11, 995, 0]


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("split_text", simple.split),
        ("join_pair", lambda symbols, pair: steps.merge_word(symbols, pair)),
        ("encode_text", lambda t, v, r: simple.SimpleTokenizer(v, sorted(r, key=r.get)).encode(t)),
        ("decode_ids", lambda ids, vocab: simple.SimpleTokenizer(vocab, []).decode(ids)),
        pytest.param(
            "encode_like_gpt2",
            lambda text, *files: minibpe.load("gpt2").encode(text),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_package_may_not_do_the_work(name, answer):
    assert "The answers are right, but it uses `minibpe." in check(answer, name).message


def recounted_in_c(words, counts, pair_counts, where, pair):
    """Hardly a line of Python runs for the words that do not change."""
    answers.merge_fast(words, counts, pair_counts, where, pair)
    corpus = chain.from_iterable(map(repeat, words, counts))
    pair_counts.update(Counter(chain.from_iterable(map(pairwise, corpus))))


def searched_for(words, counts, pair_counts, where, pair):
    where[pair] = {at for at, word in enumerate(words.copy()) if pair in pairwise(word)}
    answers.merge_fast(words, counts, pair_counts, where, pair)


def sliced(words, counts, pair_counts, where, pair):
    copied = words[:]
    answers.merge_fast(copied, counts, pair_counts, where, pair)
    words[:] = copied


def lazy_on_a_story(words, *rest):
    if len(words) < 100:
        answers.merge_fast(words, *rest)


def tidied(words, counts, pair_counts, where, pair):
    answers.merge_fast(words, counts, pair_counts, where, pair)
    for gone in [each for each, count in pair_counts.items() if not count]:
        del pair_counts[gone], where[gone]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (recounted_in_c, "not fast yet"),
        (searched_for, "not fast yet"),
        (sliced, "not fast yet"),
        (lazy_on_a_story, "but not when it merges"),
        (tidied, "Right, and fast"),
    ],
)
def test_speed_is_judged_by_the_words_read(answer, verdict):
    result = check(answer, "merge_fast")
    assert verdict in result.message
    assert bool(result) == (answer is tidied)


def playground_text(encode=answers.encode_text, decode=answers.decode_ids):
    view = OwnPlayground(encode, decode, {"Mine": (answers.make_vocab([]), {})}, "")
    view.text = "<b>果"
    assert "<b>果" not in view.picture().html
    return view.picture().html.striptags()


def test_the_playground_shows_what_the_students_functions_do():
    assert "Mine: 6 tokens" in playground_text() and "text back" in playground_text()
    assert "another text: no" in playground_text(decode=lambda ids, vocab: "no")
    assert "list of IDs" in playground_text(encode=lambda text, vocab, ranks: [[1]])
    assert "KeyError" in playground_text(encode=lambda text, vocab, ranks: vocab[text])
