"""The answer key agrees with BPE done by hand, and the students' copy gives nothing away."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from minibpe import steps
from minibpe.cli import coursework
from minibpe.course.publishing.worksheet import worksheet
from minibpe.errors import MinibpeError, MinibpeWarning


@pytest.fixture
def sheet(tmp_path):
    def make(text, **options):
        return BeautifulSoup(
            worksheet(text, tmp_path / "a.html", **options).read_bytes(), "html.parser"
        )

    return make


def column(page, number):
    return [cell.text for cell in page.select(f".key .rounds td:nth-child({number})")]


def test_the_key_for_old_older_oldest(sheet):
    page = sheet("old older oldest old", merges=3, end_of_word="</w>")
    assert [token.text for token in page.select(".key .rounds td:nth-child(3) .token")] == [
        "ol",
        "old</w>",
        "old",
    ]
    assert column(page, 2)[0] == "o l × 4l d</w> × 2l d × 2"
    assert "first of 3 that tie" in column(page, 3)[1]
    assert column(page, 5) == ["13", "11", "9"]
    assert page.select_one(".key p b").text == "told"
    assert [blank.text for blank in page.select(".key .blank")] == ["17", "t old</w>"]
    assert not page.select(".questions .answer")
    assert len(page.select(".questions .rounds tbody tr")) == 3


def test_chinese_is_cut_at_punctuation_and_rounds_end_with_the_pairs(sheet):
    with pytest.warns(MinibpeWarning, match="From round 2 on, no pair occurs twice"):
        page = sheet("蘋果，蘋果汁。", merges=9)
    assert column(page, 3) == ["蘋果", "蘋果汁occurs only once: lesson 3 would have stopped"]
    assert [run.text for run in page.blockquote.select("[lang=zh]")] == ["蘋果，蘋果汁。"]


@pytest.mark.parametrize("text", ["蘋果，蘋果。", "蘋果，蘋果汁。蘋果", "no... no?! on"])
def test_the_new_word_is_a_word_and_is_new(sheet, text):
    word = sheet(text, merges=1).select_one(".questions p b").text
    assert word.isalpha() and word not in text


def test_only_the_key_speaks_of_ties(sheet):
    page = sheet("old older", merges=1)
    assert not re.search(r"\btie|first", page.select_one(".questions").text)
    assert "the one that it meets first" in page.select_one(".key").text


@pytest.mark.parametrize("part", ["questions", "key"])
def test_each_part_can_be_had_alone(sheet, part):
    page = sheet("old older", merges=2, part=part)
    assert [article["class"] for article in page.select("article")] == [[part]]
    assert bool(page.select(".token")) == (part == "key")


@pytest.mark.parametrize("name", ["sheet.pdf", "sheet.PDF", "sheet.docx"])
def test_html_is_not_written_under_another_formats_name(tmp_path, name):
    with pytest.raises(MinibpeError, match="Write sheet.html"):
        worksheet("old older", tmp_path / name, merges=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["sheet", "sheet.HTM", "week 1.2"])
def test_other_names_will_do(tmp_path, name):
    assert worksheet("old older", tmp_path / name, merges=1).is_file()


def test_the_manuals_example_has_a_tie_and_ends_where_lesson_3_would():
    manual = (Path(__file__).parents[2] / "docs" / "publishing.md").read_text("utf-8")
    [(text, merges)] = set(re.findall(r'minibpe worksheet "(.+)" --merges (\d+)', manual))
    vocab = steps.build_vocab(steps.count_words(text))
    first, greatest = (steps.learn_merges(vocab, 99, tie_break=t) for t in ("first", "greatest"))
    assert len(first) == len(greatest) == int(merges)
    assert set(map("".join, first)) != set(map("".join, greatest))


def test_markup_stays_text(sheet):
    page = sheet("<i>$x$</i> </script>", merges=1, end_of_word="<u>")
    assert page.blockquote.text == "<i>$x$</i> </script>"
    assert not page.select("i, u, script")


@pytest.mark.parametrize(
    ("text", "merges", "advice"),
    [("", 1, "no pair"), ("a b", 1, "no pair"), ("ab" * 200, 1, "Shorten"), ("ab", 0, "1 or more")],
)
def test_unusable_input_is_refused(sheet, tmp_path, text, merges, advice):
    with pytest.raises(MinibpeError, match=advice):
        sheet(text, merges=merges)
    assert not list(tmp_path.iterdir())


def test_the_key_never_takes_the_place_of_the_questions(tmp_path, monkeypatch):
    def make(options):
        return CliRunner().invoke(coursework.worksheet, f"'old older' --merges 1 {options}")

    monkeypatch.chdir(tmp_path)
    assert [make(f"--part {part}").exit_code for part in ("questions", "key", "key")] == [0, 0, 0]
    questions = Path("worksheet-questions.html").read_bytes()
    for part in ("key", "both"):
        refusal = make(f"--part {part} -o worksheet-questions.html").exception
        assert "holds a worksheet's questions" in str(refusal)
    assert Path("worksheet-questions.html").read_bytes() == questions
