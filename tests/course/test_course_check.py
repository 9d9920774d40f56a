"""`check` gives the right verdict on right, wrong and misbehaving functions."""

import gettext
import inspect
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import released_solutions
from markupsafe import Markup

from minibpe import steps
from minibpe.course import Assignment, Exercise, check
from minibpe.course.checking import result as results
from minibpe.course.checking.compare import same
from minibpe.course.exercises import all_exercises
from minibpe.errors import MinibpeError
from minibpe.support import language

EXERCISES = all_exercises()
MISTAKES = [
    pytest.param(
        name,
        mistake,
        id=f"{name}-{mistake.function.__name__}",
        marks=[pytest.mark.slow] if name == "encode_like_gpt2" else [],
    )
    for name, exercise in EXERCISES.items()
    for mistake in exercise.mistakes
]
# test_notebooks.py tries the solutions of today's lessons, and test_capstone.py the capstone's.
SOLUTIONS = [
    function
    for _, function in inspect.getmembers(released_solutions, inspect.isfunction)
    if function.__module__ == released_solutions.__name__
]


@pytest.mark.parametrize("solution", SOLUTIONS)
def test_a_solution_written_apart_from_the_reference_passes(solution):
    result = check(solution)
    assert result.status == "passed", result


@pytest.mark.parametrize("name", EXERCISES)
def test_inputs_are_repeatable_and_each_mistake_has_its_own_words(name):
    exercise = EXERCISES[name]
    assert len(exercise.inputs()) >= (10 if exercise.generate else 2)
    assert same(exercise.inputs(), exercise.inputs())
    assert len({mistake.diagnosis for mistake in exercise.mistakes}) == len(exercise.mistakes) > 0


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_each_mistake_gets_its_own_diagnosis(name, mistake):
    result = check(mistake.function, name)
    assert (result.status, result.diagnosis) == ("failed", mistake.diagnosis)
    assert mistake.diagnosis in repr(result)
    assert mistake.diagnosis.replace("`", "").split() == (
        Markup(result._repr_html_()).striptags().rpartition("Why")[2].split()
    )


def test_a_mistake_is_known_in_the_students_own_words():
    def count_pairs(vocab):
        counts = Counter()
        for word in vocab:
            counts.update(pairwise(word))
        return counts

    result = check(count_pairs)
    assert "frequencies are ignored" in result.diagnosis
    [(word, count)] = result.inputs["vocab"].items()
    assert (len(word), result.yours, result.target) == (2, {word: 1}, {word: count})


def test_an_unknown_mistake_gets_no_diagnosis():
    result = check(lambda vocab: {}, "count_pairs")
    assert (result.status, result.diagnosis) == ("failed", "")
    assert not result


def test_stubs_are_not_attempted():
    def dots(vocab):
        """A docstring."""
        ...

    def raises(vocab):
        counts = {}
        raise NotImplementedError(counts)

    for stub in (dots, raises, lambda vocab: ...):
        assert check(stub, "count_pairs").status == "not attempted"


def test_an_exception_is_shown_with_its_line():
    def count_pairs(vocab):
        return {(word[0], word[1]): count for word, count in vocab.items()}

    message = check(count_pairs).message
    assert "IndexError" in message and "word[1]" in message


def test_wrong_parameters_and_missing_return_are_named():
    assert "merge(vocab, pair)" in check(lambda vocab: vocab, "merge").message
    result = check(lambda vocab: print("hello"), "count_pairs")
    assert "`return`" in result.message
    assert result.printed == "hello\n"


def test_changing_the_input_fails_even_with_the_right_answer():
    def find_max(pair_counts):
        best = max(pair_counts, key=pair_counts.get)
        del pair_counts[best]
        return best

    assert "changes its input" in check(find_max).message


def test_an_endless_loop_is_stopped():
    def merge(vocab, pair):
        while True:
            try:
                print(pair)
            except Exception:
                continue

    tracer = sys.gettrace()
    result = check(merge)
    assert "never finishes" in result.message
    assert len(result._repr_html_()) < 5000
    assert sys.gettrace() is tracer


@pytest.mark.parametrize("answer", ["<script>$x$", ["<script>$x$"], {"<script>$x$": 1}, iter([])])
def test_an_answer_stays_text(answer):
    html = check(lambda vocab: answer, "count_pairs")._repr_html_()
    assert not any(bad in html for bad in ("<script", " at 0x", "<style", "var("))
    assert "mathjax_ignore" in html.partition(">")[0]


def test_another_right_answer_is_accepted():
    root = Exercise(
        "root",
        lambda square: square**0.5,
        lambda random, size: (size**2,),
        accepts=lambda answer, square: answer**2 == square,
    )
    assert check(lambda square: -(square**0.5), root)
    assert not check(lambda square: square, root)
    assert not check(lambda square: "text", root)
    assert not check(lambda square: (n for n in [square]), root)


def test_arrays_are_compared_by_shape_and_value():
    assert same(np.float32([[0.1, 0.2]]), [[0.1, 0.2]])
    assert not same(pd.DataFrame({"a": [1]}), [1, 2])
    assert not same(np.ones((1, 2)), np.ones(2))
    assert not same(np.array([1_000_000]), [1_000_001])


def test_misuse_says_what_to_do():
    with pytest.raises(MinibpeError, match="count_pairs"):
        check(lambda: 1)
    with pytest.raises(MinibpeError, match="uncalled"):
        check({})


def test_a_long_answer_is_shown_from_its_first_difference():
    count = Exercise("count", lambda n: list(range(n)), examples=[50_000])
    html = check(lambda n: [*range(40_000), -1, *range(40_001, n)], count)._repr_html_()
    assert ">-1<" in html and ">40000<" in html and ">5<" not in html


def test_without_the_views_a_result_is_plain_text(monkeypatch):
    monkeypatch.setattr(results, "find_spec", lambda name: None)
    assert check(released_solutions.find_max)._repr_html_() is None


def test_a_warning_is_not_passed_on_to_stderr(capsys):
    def find_max(pair_counts):
        print("careful", file=sys.stderr)
        return max(pair_counts, key=pair_counts.get)

    assert check(find_max)
    assert capsys.readouterr().err == ""


def length_in_bytes(text):
    return len(text.encode())


@pytest.fixture
def byte_count():
    exercise = Exercise("byte_count", length_in_bytes, examples=["", "a", "果"], forbidden=["sum"])
    exercise.mistake("These are characters.")(len)
    return exercise


def test_an_exercise_of_your_own(byte_count):
    assert check(lambda text: len(bytes(text, "utf-8")), byte_count)
    assert check(length_in_bytes, byte_count)
    wrong = check(lambda text: len(text), byte_count)
    assert (wrong.inputs, wrong.yours, wrong.target) == ({"text": "果"}, 1, 3)
    assert wrong.diagnosis == "These are characters."
    assert "`sum`" in check(lambda text: sum(1 for _ in text.encode()), byte_count).message
    assert "`length_in_bytes`" in check(lambda text: length_in_bytes(text), byte_count).message
    assert "byte_count" not in all_exercises()


def test_your_own_exercise_may_call_the_package_or_have_a_built_in_reference():
    pairs = Exercise("pairs", lambda word: len(word) - 1, examples=["ab", "abc"])
    assert check(lambda word: len(steps.count_pairs({tuple(word): 1})), pairs)
    largest = Exercise("largest", max, examples=[(1, 2)])
    assert check(min, largest).inputs == {"argument_1": 1, "argument_2": 2}


def test_a_float_will_do_where_any_target_is_one():
    total = Exercise("total", sum, examples=[[], [0.5]])
    assert check(lambda numbers: float(sum(numbers)), total)


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: Exercise(len, "size"), "takes a name"),
        (lambda: Exercise("size", len, ["a"]), "examples="),
        (lambda: Exercise("size", len, examples="abc"), "examples="),
        (lambda: Exercise("size", len, forbidden="len"), "list of names"),
        (lambda: Exercise("size", len, forbidden=[len]), "list of names"),
        (lambda: Exercise("size", len).mistake(len), "tell the student"),
        (lambda: Exercise("size", len), "no inputs"),
        (lambda: Exercise("size", len, examples=[3]), r"TypeError.*\(3,\)"),
    ],
)
def test_a_faulty_exercise_is_blamed_and_not_the_student(make, advice):
    with pytest.raises(MinibpeError, match=advice):
        check(lambda text: len(text), make())


def test_the_course_is_translated_and_a_lecturers_text_is_not(monkeypatch, byte_count):
    class Shouting(gettext.NullTranslations):
        def gettext(self, message):
            return f"«{message}»"

    monkeypatch.setattr(language, "catalogue", lambda name: Shouting())
    result = check(lambda pair_counts: max(pair_counts), "find_max")
    assert result.status == "failed"
    assert result.message[0] == result.diagnosis[0] == repr(result)[0] == "«"
    assert "«Target»" in result._repr_html_()
    assert check(lambda text: len(text), byte_count).diagnosis == "These are characters."


def test_an_assignment_remembers_the_latest_verdict(byte_count, capsys):
    homework = Assignment("find_max", byte_count)
    assert homework.check(released_solutions.find_max, "find_max")
    assert homework.ready("find_max")
    assert not homework.ready("find_max", "byte_count")
    assert capsys.readouterr().out.endswith(": byte_count.\n")
    assert not homework.check(steps.find_max, "find_max")
    assert repr(homework) == "0 of 2 stages passed. Still to do: find_max, byte_count."


def test_an_assignment_raises_only_under_nbgrader(monkeypatch):
    homework = Assignment("find_max")
    assert not homework.check(lambda pair_counts: ..., "find_max")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert homework.check(released_solutions.find_max, "find_max")
    for answer in (max, lambda pair_counts: ...):
        with pytest.raises(AssertionError, match="find_max"):
            homework.check(answer, "find_max")


NOTEBOOK = """
FIRST = 0
def count_of(item): return item[1]
def find_max(pair_counts, at=0): return max(pair_counts.items(), key=count_of)[FIRST + at]
"""


@pytest.mark.parametrize(
    ("cell", "still_passed"),
    [
        (NOTEBOOK, True),
        ("unrelated = 1", True),
        (NOTEBOOK.replace("max(pair_counts.", "min(pair_counts."), False),
        (NOTEBOOK.replace("at=0", "at=1"), False),
        ("def count_of(item): return -item[1]", False),
        ("FIRST = 1", False),
        ("del find_max", False),
    ],
)
def test_a_pass_lasts_only_as_long_as_the_code_that_earned_it(cell, still_passed, capsys):
    notebook = {"__name__": "__main__"}
    exec(NOTEBOOK, notebook)
    homework = Assignment("find_max")
    assert homework.check(notebook["find_max"], "find_max")
    exec(cell, notebook)
    assert homework.ready("find_max") == ("Every stage" in repr(homework)) == still_passed
    assert ("has changed since" in capsys.readouterr().out) != still_passed
