"""The exported site works from a file with the network off, on a laptop and on a phone."""

import shutil
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from exported import PHONE, cell, publish, with_network_off

from minibpe.course.publishing.export import export
from minibpe.course.publishing.worksheet import worksheet
from minibpe.support.files import bundled
from tools.full_slides import measure

LESSONS = sorted(path.stem for path in bundled("notebooks").glob("*.ipynb"))
SMALLEST_SCALE = 0.8  # prose of 17 pixels, beside a wide picture


offline = pytest.fixture(with_network_off)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return export(tmp_path_factory.mktemp("site")).parent


def assert_links_work(page):
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    for link in map(urlparse, links):
        if link.scheme == "file":
            assert Path(url2pathname(link.path)).is_file()


def test_the_index_leads_to_every_lesson_and_deck(offline, site):
    offline.goto((site / "index.html").as_uri())
    assert offline.locator(".lessons a").count() == 2 * len(LESSONS)
    assert_links_work(offline)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lessons_page_works(offline, site, lesson):
    offline.goto((site / f"{lesson}.html").as_uri())
    assert_links_work(offline)
    assert not offline.locator(".minibpe-wake:visible").count()
    steppers = offline.locator(".minibpe").all()
    assert len(steppers) == (site / f"{lesson}.html").read_text("utf-8").count("function mount(")
    for stepper in steppers:
        stepper.press("Home")
        first = stepper.locator(".mb-frame").inner_html()
        stepper.press("End")
        assert stepper.locator(".mb-frame").inner_html() != first
    offline.set_viewport_size(PHONE)
    assert offline.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lessons_slides_are_legible(offline, site, lesson):
    """`python -m tools.full_slides` is stricter, and says what to split."""
    slides = measure(offline, site / f"{lesson}.slides.html")
    assert len(slides) > 1
    assert [slide for slide in slides if slide["scale"] < SMALLEST_SCALE] == []


@pytest.mark.parametrize(
    ("query", "headings"),
    [
        ("VOCAB", ["Vocabulary", "Marks"]),
        ("</w> (end", ["Marks"]),
        ("词表", ["词表的大小"]),
        ("合并大小", ["词表的大小"]),
        ("secret", []),
        ("tokenisers gpt2", ["Vocabulary"]),
        ("聊天模板", ["对话模板"]),
        ("词汇表", ["词表的大小"]),
    ],
)
def test_search_from_a_lesson(offline, tmp_path, query, headings):
    publish(tmp_path / "zh-Hans", cell("slide", "## 对话模板"))
    shutil.rmtree(tmp_path / "zh-Hans/site")
    site = publish(
        tmp_path,
        cell("slide", "## Marks\nThe vocabulary has `</w>` (end of word)."),
        cell("slide", "## Vocabulary\nGPT-2's tokenizer has one."),
        cell("fragment", "secret", tags=["answer"]),
        cell("slide", "## 词表的大小\n每次合并都加一个词元。"),
    )
    offline.goto((site / "a.html").as_uri())
    offline.get_by_role("searchbox").fill(query)
    offline.keyboard.press("Enter")
    assert offline.get_by_role("status").inner_text()
    assert offline.locator(".results a").all_inner_texts() == headings
    if headings:
        offline.locator(".results a").first.click()
        assert offline.locator(":target").inner_text() == headings[0]


def test_the_notebook_downloads(offline, tmp_path):
    offline.goto((publish(tmp_path, cell("slide", "# 苹果")) / "a.html").as_uri())
    with offline.expect_download(timeout=10_000) as download:
        offline.get_by_role("link", name="Notebook").click()
    assert download.value.suggested_filename == "a.ipynb"
    assert Path(download.value.path()).read_bytes() == (tmp_path / "a.ipynb").read_bytes()


@pytest.mark.filterwarnings("ignore:.*stays as TeX")
@pytest.mark.parametrize("name", ["a.html", "a.slides.html"])
def test_maths_is_typeset_and_other_dollars_are_not(offline, tmp_path, name):
    site = publish(
        tmp_path,
        cell("skip", r"$\newcommand{\best}{\operatorname*{arg\,max}}$"),
        cell("slide", r"$$\begin{aligned} a &= b + c \\ &= d \end{aligned}$$"),
        cell("-", r"$$\best_{\boldsymbol{\theta}} f$$ \\(x^2\\)"),
        cell("-", "text", r"<p>$1$ \(2\)</p>"),
    )
    offline.goto((site / name).as_uri())
    offline.evaluate("MathJax.startup.promise")
    drawn = offline.locator("main mjx-container > svg")
    assert not drawn.locator("[data-mml-node=merror], [fill=red]").count()
    upper, lower = (sign.bounding_box() for sign in drawn.locator("[data-c='3D']").all())
    assert upper["x"] == pytest.approx(lower["x"], abs=0.5) and upper["y"] < lower["y"]
    bold_theta = "[data-c='1D73D']"
    assert drawn.locator(f"[data-mml-node=munder] {bold_theta}").count() == 1
    assert drawn.locator("[data-mml-node=msup]").count() == 1
    assert offline.locator(".output").inner_text() == r"$1$ \(2\)"


@pytest.mark.filterwarnings("ignore:.*shows as stars")
def test_emphasis_beside_chinese_punctuation_is_as_in_jupyterlab(lab, offline, tmp_path):
    lines = [
        f"{before}{stars}{inside}{stars}{after}"
        for stars in ("**", "*", "_")
        for before in ("", "叫做", "即：")
        for inside in ("词元", "预测：", "“词元”", "词元（token）", "`a`")
        for after in ("多少", "，好", " a")
    ]
    site = publish(tmp_path, cell("slide", "\n\n".join(lines)))
    offline.goto((site / "a.html").as_uri())
    (lab.folder / "emphasis.ipynb").write_bytes((tmp_path / "a.ipynb").read_bytes())
    lab.open("emphasis.ipynb")
    in_lab = lab.page.locator(".jp-RenderedMarkdown:visible p")
    in_lab.last.wait_for()
    read = "all => all.map(p => [p.textContent, p.querySelector('strong, em')?.textContent])"
    ours = offline.locator(".prose p").evaluate_all(read)
    assert len(ours) == len(lines) and ours == in_lab.evaluate_all(read)


@pytest.mark.parametrize(("part", "sheets"), [("both", 2), ("questions", 1), ("key", 1)])
def test_each_part_of_a_worksheet_takes_one_sheet(offline, tmp_path, part, sheets):
    text = "low low lower lower lowest slow slow"
    offline.goto(worksheet(text, tmp_path / "a.html", part=part).as_uri())
    for paper in ("A4", "Letter"):
        assert offline.pdf(format=paper).count(b"/Type /Page\n") == sheets
