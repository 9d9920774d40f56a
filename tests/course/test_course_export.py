"""What exported pages hold. tests/browser/test_export.py opens them."""

import base64
import re

import pytest
from bs4 import BeautifulSoup
from IPython.display import Image
from nbformat import v4

from minibpe.course.notebooks import WIDGET_VIEW, find_notebooks, write_notebook
from minibpe.course.publishing import assets
from minibpe.course.publishing.export import export
from minibpe.errors import MinibpeError, MinibpeWarning

PLOTLY = v4.new_output("display_data", {"application/vnd.plotly.v1+json": {}})
HOSTILE = "<b>$x$</b></script>"


def soup(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.fixture
def exported(tmp_path):
    def make(*cells, page="a.html"):
        cells = [v4.new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        write_notebook(tmp_path / "a.ipynb", v4.new_notebook(cells=cells))
        return soup(export(tmp_path / "site", tmp_path).with_name(page))

    return make


def test_links_between_notebooks_lead_to_pages(exported, tmp_path):
    write_notebook(tmp_path / "b 二.ipynb", v4.new_notebook())
    page = exported("[on](b%20二.ipynb#Two-words) [out](https://example.org/a.ipynb)")
    links = [link["href"] for link in page.select(".prose a")]
    assert links == ["b%20%E4%BA%8C.html#Two-words", "https://example.org/a.ipynb"]
    assert (tmp_path / "site" / "b 二.slides.html").is_file()


def test_code_outputs_and_titles_stay_text(exported):
    outputs = [
        v4.new_output("stream", text=HOSTILE),
        v4.new_output("execute_result", {"text/plain": HOSTILE}),
    ]
    cells = [f"# `{HOSTILE}`", v4.new_code_cell(repr(HOSTILE), outputs=outputs)]
    for name, times in [("a.html", 4), ("a.slides.html", 4), ("index.html", 1)]:
        page = exported(*cells, page=name)
        assert page.main.get_text().count(HOSTILE) == times
        assert not page.select("b, math")


@pytest.mark.parametrize(
    ("source", "formulas"),
    [
        (r"$a<b$ and $\text{d</w>}$", [r"\(a<b\)", r"\(\text{d</w>}\)"]),
        ("$$\na_1 *b* \\\\\n- c_2\n$$", ["\\[\na_1 *b* \\\\\n- c_2\n\\]"]),
        (r"\\(x^2\\) \\[y\\]", [r"\(x^2\)", r"\[y\]"]),
        (r"\begin{aligned}a&=b\end{aligned}", [r"\[\begin{aligned}a&=b\end{aligned}\]"]),
        ("<div>$x$</div>\n\n| a |\n|-|\n| $|y|$ |", [r"\(x\)", r"\(|y|\)"]),
        ("`$a$` \\$1 \\$2\n\n```\n$b$\n```\n\n    $c$\n\n$3\n\n$4", []),
    ],
)
def test_maths_reaches_the_typesetter_as_written(exported, tmp_path, source, formulas):
    page = exported(source)
    assert [maths.text for maths in page.select(".maths")] == formulas
    assert "@@" not in page.main.text
    assert (tmp_path / "site/assets/mathjax.js").exists() == bool(formulas)
    assert bool(page.select("script[src='assets/mathjax.js']")) == bool(formulas)


def html_cell(html):
    return v4.new_code_cell("x", outputs=[v4.new_output("display_data", {"text/html": html})])


def test_images_are_found_however_they_are_written(exported, tmp_path):
    (tmp_path / "d.svg").write_bytes(b"<svg/>")
    shown = html_cell(Image(url="d.svg")._repr_html_())
    page = exported("<img src=d.svg>", "<IMG width=9\n SRC='./d.svg?raw=1'>", shown)
    assert [image["src"] for image in page.select("img")] == [
        "data:image/svg+xml;base64,PHN2Zy8+"
    ] * 3


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("[on](gone.ipynb#Top)", "gone.ipynb#Top is not among the lessons"),
        ("[data](table.csv)", "table.csv is not exported"),
        ("![](https://example.org/a.png)", "a.png is left out"),
        ('<video src="film.mp4"></video>', "film.mp4 is left out"),
        ("**预测：**多少", "shows as stars"),
        ("```mermaid\ngraph TD\n```", "Mermaid diagram shows as text"),
        (html_cell("<p>$x^2$</p>"), "stays as TeX"),
        (v4.new_code_cell("x", outputs=[PLOTLY]), "plotly.v1.json output is left out"),
    ],
)
def test_what_cannot_be_shown_is_named_with_its_cell(exported, source, problem):
    with pytest.warns(MinibpeWarning, match=f"a.ipynb, cell 2: .*{problem}"):
        page = exported("# Title", source)
    assert not page.main.select("[href*=ipynb], [src]")


def test_a_plot_has_the_text_that_was_saved_with_it(exported):
    metadata = {"image/png": {"alt": 'Fewer "tokens" <here>', "width": 40, "height": 30}}
    plot = v4.new_output("display_data", {"image/png": "AAAA"}, metadata=metadata)
    image = exported(v4.new_code_cell("x", outputs=[plot])).img
    assert (image["alt"], image["width"]) == ('Fewer "tokens" <here>', "40")
    assert image["height"] == "30"


def test_a_views_spaces_and_script_are_untouched_and_open_tags_are_closed(exported, tmp_path):
    view = '<div><b>a</b>    <b>b</b></div><script>if (1 < 2) "<a href=x.ipynb>果"</script>'
    first, second = exported(html_cell(view + "<div>"), "after").select("main > .cell")
    assert view in (tmp_path / "site/a.html").read_text("utf-8")
    assert second.text.strip() == "after"


def test_chinese_is_marked_wherever_it_shows(exported):
    cells = ["# The 蘋果\n\nA 苹果。", "## 青禾", v4.new_code_cell('"果"'), html_cell("<i>沈</i>")]
    for name in ("a.html", "a.slides.html", "index.html"):
        texts = exported(*cells, page=name).body.find_all(string=re.compile("[一-龥]"))
        shown = [text for text in texts if text.parent.name != "script"]
        assert shown and all(text.parent.get("lang") == "zh" for text in shown)


def test_the_contents_lead_to_each_heading_even_when_two_are_alike(exported):
    page = exported("# Title", "## Try it", "### Small", "## Try it")
    targets = [page.find(id=link["href"][1:]) for link in page.select("aside nav a")]
    assert list(map(id, targets)) == list(map(id, page.select("h2")))


def test_each_page_offers_its_notebook(exported, tmp_path):
    for name in ("a.html", "a.slides.html"):
        address = exported("# Title", page=name).select_one("a[download]")["href"]
        assert (tmp_path / "site" / address).read_bytes() == (tmp_path / "a.ipynb").read_bytes()


def tagged(source, kind, *tags):
    metadata = {"slideshow": {"slide_type": kind}, "tags": list(tags)}
    return v4.new_markdown_cell(source, metadata=metadata)


def slide_words(deck):
    return [slide.text.split() for slide in deck.select(".slide")]


def test_an_answer_is_folded_on_the_page_and_open_after_one_click(exported):
    code = v4.new_code_cell("2 + 2", outputs=[v4.new_output("stream", text="four")])
    code.metadata = {"tags": ["answer"], "jupyter": {"outputs_hidden": True}}
    written = tagged("<details><summary>Answer</summary>\n\nfive\n</details>", "fragment", "answer")
    cells = ["Predict", code, written, tagged("six", "-", "solution")]
    folds = exported(*cells).main.select("details:not([open])")
    assert [fold.get_text(" ").split()[-1] for fold in folds] == ["four", "five", "six"]
    deck = exported(*cells, page="a.slides.html")
    assert [cell["data-reveal"] for cell in deck.select(".cell")] == ["0", "1", "2", "2"]
    assert [fold.has_attr("open") for fold in deck.select("details")] == [True, True, False]


def test_an_answer_that_starts_a_slide_is_open_too(exported):
    deck = exported("Predict", tagged("four", "slide", "answer"), page="a.slides.html")
    assert deck.select(".slide")[1].select_one("[data-reveal='0'] details[open]")


def test_the_lecture_is_picked_by_tags(exported, tmp_path):
    later = [tagged("later", "slide", "lecture")]
    write_notebook(tmp_path / "b.ipynb", v4.new_notebook(cells=later))
    cells = [
        tagged("unpicked", "slide"),
        tagged("picked", "slide", "lecture"),
        tagged("fragment", "fragment"),
        tagged("aside", "-", "not-in-lecture"),
        tagged("skipped", "skip"),
        tagged("note", "notes"),
        tagged("cue", "notes", "lecture-only"),
        tagged("break", "slide", "lecture-only"),
    ]
    lecture = exported(*cells, page="lecture.slides.html")
    assert slide_words(lecture) == [["picked", "fragment", "note", "cue"], ["break"], ["later"]]
    assert lecture.select_one(".notes").text.split() == ["note", "cue"]
    deck = soup(tmp_path / "site/a.slides.html")
    assert slide_words(deck) == [["unpicked"], ["picked", "fragment", "aside", "note"]]
    assert not {"cue", "break"} & set(soup(tmp_path / "site/a.html").main.text.split())
    assert soup(tmp_path / "site/index.html").select("a[href='lecture.slides.html']")


def test_a_lecture_tag_that_picks_nothing_is_reported(exported, tmp_path):
    with pytest.warns(MinibpeWarning, match="cell 2: Its slide is not in the lecture"):
        index = exported(tagged("a", "slide"), tagged("b", "-", "lecture"), page="index.html")
    assert not index.select("a[href^=lecture]")
    assert not (tmp_path / "site/lecture.slides.html").exists()


@pytest.mark.slow
@pytest.mark.filterwarnings("error::minibpe.errors.MinibpeWarning")
def test_the_course_exports_with_no_warning(tmp_path):
    assert len(soup(export(tmp_path)).select(".lessons li")) == len(find_notebooks())


def test_images_go_inside_the_page(exported, tmp_path):
    (tmp_path / "my plot.png").write_bytes(b"file")
    attached = v4.new_markdown_cell("![](attachment:a.png)")
    attached.attachments = {"a.png": {"image/png": base64.b64encode(b"pasted").decode()}}
    with pytest.warns(MinibpeWarning, match="missing.png"):
        page = exported("![](my%20plot.png) ![](missing.png)", attached)
    sources = [image["src"].removeprefix("data:image/png;base64,") for image in page.select("img")]
    assert [base64.b64decode(source) for source in sources] == [b"file", b"pasted"]


def test_a_live_widget_gives_its_html_or_a_notice(exported):
    outputs = [
        v4.new_output("display_data", {WIDGET_VIEW: {}, "text/html": "<i>frame</i>"}),
        v4.new_output("display_data", {WIDGET_VIEW: {}, "text/plain": "IntSlider()"}),
    ]
    stepper, slider = exported(v4.new_code_cell("x", outputs=outputs)).select(".output")
    assert stepper.i.text == "frame" and "needs Python" in slider.text


def test_without_slide_types_each_heading_starts_a_slide(exported):
    deck = exported("# One", "text", "## Two", page="a.slides.html")
    assert [slide.text.split() for slide in deck.select(".slide")] == [["One", "text"], ["Two"]]


def test_only_our_own_pages_are_replaced(exported, tmp_path):
    exported("old")
    assert exported("new").main.text.strip() == "new"
    (tmp_path / "site" / "index.html").write_bytes(b"my home page")
    with pytest.raises(MinibpeError, match="did not make it"):
        exported("newer")
    assert (tmp_path / "site" / "index.html").read_bytes() == b"my home page"
    assert soup(tmp_path / "site" / "a.html").main.text.strip() == "new"


def test_a_notebook_cannot_take_the_index_page(tmp_path):
    write_notebook(tmp_path / "Index.ipynb", v4.new_notebook())
    with pytest.raises(MinibpeError, match="Rename"):
        export(tmp_path / "site", tmp_path)


def test_a_raw_cell_is_shown_as_it_was_typed(exported):
    for name in ("a.html", "a.slides.html"):
        assert exported(v4.new_raw_cell(HOSTILE), page=name).main.pre.text.strip() == HOSTILE


def test_maths_is_typeset_in_a_table_but_not_in_a_view(exported):
    table = r"<table><tr><th>$P(a|b)$ &lt;i&gt;</th><td>\(x\) for $3</td></tr></table>"
    page = exported(html_cell(table), html_cell(f'<div class="mathjax_ignore">{table}</div>'))
    assert [maths.text for maths in page.select(".maths")] == [r"\(P(a|b)\)", r"\(x\)"]
    assert page.th.text.endswith(" <i>") and page.select("script[src='assets/mathjax.js']")


def test_maths_is_typeset_in_the_contents_and_on_the_index(exported):
    cells = ["# On $n$\n\nWhy $k$?", "## The [cost](https://example.org) of $n^2$"]
    [entry] = exported(*cells).select("#table-of-contents a")
    assert entry.select_one(".maths").text == r"\(n^2\)"
    index = exported(*cells, page="index.html")
    assert len(index.select(".lessons .maths")) == 2 and index.select("[src$='mathjax.js']")


def test_the_contents_list_the_side_topics(exported):
    page = exported("## Recap", "### Small", "## Going further", "### Aside", "## Sources")
    entries = [entry.text for entry in page.select("#table-of-contents a")]
    assert entries == ["Recap", "Going further", "Aside", "Sources"]


def test_another_mathjax_is_not_published(exported, tmp_path, monkeypatch):
    library = tmp_path / "static/mathjax/es5/tex-svg-full.js"
    library.parent.mkdir(parents=True)
    library.write_text("alert(1)")
    monkeypatch.setattr(assets, "files", lambda package: tmp_path)
    assets.mathjax.cache_clear()
    with pytest.raises(MinibpeError, match="not the expected file"):
        exported("$x$")
    assert not (tmp_path / "site").exists()
