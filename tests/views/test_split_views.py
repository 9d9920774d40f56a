"""The steppers for longest match, the lattice and pruning show what the algorithms really do."""

import math
import random

import pytest

import minibpe
from minibpe import MinibpeError
from minibpe.models.lattice import best_splits
from minibpe.models.wordpiece import longest_match
from minibpe.text.segment import Dictionary
from minibpe.views import LatticeStepper, MatchStepper, PruningStepper, show_lattice
from minibpe.views.pictures.lattice import lanes, search_of
from minibpe.views.steppers.match import piece_matches, wordpiece_model

WORDS = Dictionary({"研究": 50, "研究生": 5, "生命": 40, "命": 5})
SCORES = {"a": -1.0, "b": -2.0, "ab": -2.5, "bab": -3.0}
TEXT = "sea sea sea seal seal shell shell shells"


def said(html):
    return html.striptags()


def test_longest_match_in_both_directions():
    assert "2 tokens研究生 | 命" in said(MatchStepper(WORDS, "研究生命").frames[-1].html)
    assert said(MatchStepper(WORDS, "研究生命").frames[1].html).startswith("研究生 is")
    backward = MatchStepper(WORDS, "研究生命", backward=True).frames[1]
    assert said(backward.html).startswith("生命 is")
    assert "究生命 ✗ no" in said(backward.html)
    assert "✓" not in backward.question


def test_the_drawn_pieces_are_the_encoders():
    generator = random.Random(0)
    for _ in range(200):
        word = "".join(generator.choices("ab", k=generator.randint(1, 6)))
        pieces = generator.sample(["a", "b", "ab", "aba", "##a", "##b", "##ab", "##bb"], 5)
        matches = list(piece_matches(wordpiece_model(pieces), ["a", word]))[1:]
        drawn = [match.token for match in matches] if matches[-1].found else None
        assert drawn == longest_match(word, pieces)


def test_an_unknown_word_swallows_its_own_pieces_only():
    last = said(MatchStepper({"sea", "##l"}, "sea sealz").frames[-1].html)
    assert "2 tokenssea | [UNK]" in last


def test_a_long_run_of_misses_is_counted():
    shown = said(MatchStepper({"a"}, "abcdefghij").frames[1].html)
    assert shown.count("✗") == 3
    assert "6 more misses" in shown


def test_the_search_ends_on_the_best_path():
    assert said(LatticeStepper(SCORES, "abab").frames[-1].html).startswith(
        "Best path: a | bab scores −4.0"
    )
    graph = LatticeStepper(WORDS, "研究生命")
    assert f"scores −{-math.log(0.5 * 0.4):.1f}" in said(graph.frames[-1].html)
    assert "onward from point 3" in said(graph.frames[1].html)


def test_a_question_hides_the_totals():
    frame = LatticeStepper(SCORES, "ab").frames[2]
    assert "= −3.0" in said(frame.html)
    assert said(frame.question).count("= ?") == 2
    assert "−3.0" not in said(frame.question)


def test_every_path_is_counted_and_every_edge_drawn_once():
    paths = len(best_splits("ababab", SCORES, 1000))
    assert show_lattice(SCORES, "ababab").summary.endswith(f" {paths} paths")
    edges = search_of(SCORES, "ababab").edges
    rows = lanes(edges)
    assert sorted(edge for row in rows for edge in row) == sorted(edges)
    assert all(a.end <= b.start for row in rows for a, b in zip(row, row[1:], strict=False))


def test_pruning_ends_at_the_tokenizer():
    tokenizer = minibpe.train(TEXT, 11, algorithm="unigram")
    stepper = PruningStepper(tokenizer)
    assert len(stepper.frames) == len(tokenizer.trace.rounds) + 1
    assert "10 pieces" in said(stepper.frames[-1].html)
    assert f"{len(tokenizer.encode(TEXT))} tokens" in said(stepper.frames[-1].html)


def test_text_stays_text():
    steppers = [
        MatchStepper({"<i>"}, "<i>"),
        MatchStepper(Dictionary(["<i>"]), "<i>"),
        LatticeStepper({"<i>": -1}, "<i>"),
        PruningStepper(minibpe.train("<i> <i> <i>", 7, algorithm="unigram")),
    ]
    for stepper in steppers:
        html = "".join(str(part) for frame in stepper.frames for part in frame)
        assert "<i>" not in html
        assert "&lt;i&gt;" in html


@pytest.mark.parametrize(
    "call",
    [
        lambda: MatchStepper(WORDS, ""),
        lambda: MatchStepper(WORDS, "命" * 31),
        lambda: MatchStepper("sea", "sea"),
        lambda: MatchStepper({"sea"}, "sea", backward=True),
        lambda: MatchStepper(minibpe.train(TEXT, 257), "sea"),
        lambda: LatticeStepper({"a": 0.5}, "a"),
        lambda: LatticeStepper(SCORES, "a" * 21),
        lambda: LatticeStepper(minibpe.train(TEXT, 11, algorithm="unigram"), "two words"),
        lambda: show_lattice(SCORES, "aba", path=["a", "ba"]),
        lambda: show_lattice(SCORES, "aba", path=["ab"]),
        lambda: PruningStepper(minibpe.train(TEXT, 257)),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(MinibpeError):
        call()


def test_an_edge_that_runs_on_into_the_next_part_says_so():
    scores = dict.fromkeys("seahl", -3.0) | {"seas": -4.0, "shell": -2.0, "hell": -5.0}
    drawn = show_lattice(scores, "seashell").html.striptags()
    assert "shell −2.0 →" in drawn and "… hell" in drawn and "seas −4.0 →" not in drawn


def test_longest_match_in_arabic_begins_from_the_right():
    assert "from the right" in repr(MatchStepper({"ال", "##كتاب"}, "الكتاب"))
