"""The lessons' pictures fit a narrow window, can be read in a hall, and need no styles."""

import re

import nbformat
import pytest

from minibpe.views import Picture

expect = pytest.importorskip("playwright.sync_api").expect

SETUP = """
import minibpe
from minibpe.tensors import Vocab
from minibpe.text.segment import Dictionary, jieba_dictionary
from minibpe.views import *

gpt2, bert, t5 = map(minibpe.load, ["gpt2", "bert", "t5"])
story = minibpe.corpus("story-en")
kinds = {name: minibpe.train(story, 1000, algorithm=name) for name in ["word", "bpe"]}
kinds["byte"] = minibpe.train(story, 256, algorithm="byte")
sign = "欢迎新老师生前来就餐"
meant = "欢迎 新 老 师生 前来 就餐".split()
sentence = "The quick brown fox jumps over the lazy dog, and then it runs off."
sixteen = "The dog chased a cat that chased a mouse into the kitchen of the old lighthouse"
batch = [[2, 4, 4, 4, 4, 3], [2, 4, 3, 0, 0, 0]]
mask = [[int(i > 0) for i in row] for row in batch]
"""
VIEWS = {
    "pipeline": "Pipeline(sentence, pretrained=False)",
    "utf8": "show_utf8('Aé蘋𠮷')",
    "graphemes": r"show_graphemes('👨\u200d👩\u200d👧e\u0301')",
    "readings": "show_readings('蘋果'.encode(), ['utf-8', 'gbk', 'cp1252'])",
    "word graph": "show_lattice(jieba_dictionary(), sign, path=meant)",
    "graph search": "LatticeStepper(jieba_dictionary(), sign, step=7)",
    "lattice": "LatticeStepper(t5, 'sealskin', step=-1)",
    "wide table": "Picture(draw.table(['rounds of EM', *'abcdefgh'], [[0, *['0.123'] * 8]]))",
    "Arabic comparison": "compare('كتب 3.14 في New York', {'GPT-2': gpt2, 'BERT': bert})",
    "match": "MatchStepper(bert, 'pineapple seashells', step=3)",
    "comparison": "compare('The keeper juggled lamps.', kinds)",
    "Chinese comparison": "compare('我有一个苹果', {'GPT-2': gpt2, 'BERT': bert, 'T5': t5})",
    "tokens": "show_tokens(gpt2, 'Hello, world! 蘋果')",
    "stages": "show_stages(bert, sentence)",
    "rows": "show_rows({'the cow sat on the dog': ['<BOS>', 'the', 'cow'], 'cat': ['cat']})",
    "neighbours": "show_neighbours(gpt2, [' red', ' kumquat'], lambda i: range(i + 1, i + 5))",
    "playground": "Playground(gpt2, 'I ate 1001 苹果!')",
    "byte spelling": "show_byte_spelling()",
    "cut": "show_cut(bert, 'a black cat in a hat', 6)",
    "batch": "show_batch(batch, Vocab(['<PAD>', '<UNK>', '<BOS>', '<EOS>', 'cat']), mask)",
    "token file": "show_token_file(gpt2, bytes([136, 60, 11, 0, 227, 3]))",
    "windows": "WindowStepper(gpt2, gpt2.encode(sixteen), step=7)",
    "attention": "show_attention(gpt2, 'The dog chased a cat that chased a dog', head=5)",
}

# Each run of text that can be seen, with its size and the box of each of its lines.
RUNS = """root => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), runs = [];
    while (walker.nextNode()) {
        const node = walker.currentNode, range = document.createRange();
        if (!node.data.trim() || !node.parentElement.checkVisibility({visibilityProperty: true}))
            continue;
        range.selectNode(node);
        const size = parseFloat(getComputedStyle(node.parentElement).fontSize);
        for (const {left, right, top, bottom} of range.getClientRects())
            runs.push({text: node.data, size, left, right, middle: (top + bottom) / 2});
    }
    return runs;
}"""
# The contrast of an element's text with all that is painted behind it, as WCAG defines it.
CONTRAST = """element => {
    const parts = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1];
    const over = (top, under, alpha) => under.map((v, i) => alpha * top[i] + (1 - alpha) * v);
    const styles = [];
    for (let e = element; e; e = e.parentElement) styles.unshift(getComputedStyle(e));
    let paper = [255, 255, 255], opacity = 1;
    for (const style of styles) {
        const fill = parts(style.backgroundColor);
        opacity *= style.opacity;
        paper = over(fill, paper, fill[3] * opacity);
    }
    const colour = parts(styles.at(-1).color), ink = over(colour, paper, colour[3] * opacity);
    const light = (rgb) => rgb.map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
    return Math.max(light(ink) / light(paper), light(paper) / light(ink));
}"""


def faults(element):
    """The text that is cut off at the side, or printed over other text."""
    box, runs = element.bounding_box(), element.evaluate(RUNS)
    if not runs:
        return [f"nothing to see in {element.evaluate('e => e.outerHTML')[:400]}"]
    found = [
        f"cut off: {run['text']}"
        for run in runs
        if run["left"] < box["x"] - 1 or run["right"] > box["x"] + box["width"] + 1
    ]
    for index, one in enumerate(runs):
        for other in runs[:index]:
            shared = min(one["right"], other["right"]) - max(one["left"], other["left"])
            if shared > 2 and abs(one["middle"] - other["middle"]) < 0.7 * one["size"]:
                found.append(f"overprinted: {one['text']} and {other['text']}")
    return found


@pytest.fixture(scope="module")
def stills():
    names = {}
    exec(SETUP, names)
    views = {name: eval(source, names) for name, source in VIEWS.items()}
    pictures = {name: v if isinstance(v, Picture) else v.picture() for name, v in views.items()}
    return {name: picture._repr_html_() for name, picture in pictures.items()}


@pytest.fixture(scope="module")
def gallery(lab):
    lab.write("gallery.ipynb", SETUP, *VIEWS.values(), "show_attention(gpt2, sixteen, head=5)")
    lab.open("gallery.ipynb")
    lab.run_all()
    expect(lab.output(len(VIEWS) + 1)).to_contain_text("lighthouse")
    for name in VIEWS:  # widgets are drawn in no fixed order
        expect(shown(lab, name)).to_contain_text(re.compile(r"\S"), use_inner_text=True)


@pytest.fixture
def window(lab, gallery):
    """Gives JupyterLab a window of some size, with its file browser open."""
    size = lab.page.viewport_size

    def window(width, height):
        lab.open("gallery.ipynb")
        lab.page.set_viewport_size({"width": width, "height": height})
        lab.page.evaluate("jupyterapp.shell.activateById('filebrowser')")
        lab.page.wait_for_function(
            "width => jupyterapp.shell.node.offsetWidth === width"
            " && jupyterapp.shell.currentWidget.node.offsetWidth < width - 250",
            arg=width,
        )

    yield window
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    lab.page.set_viewport_size(size)


def shown(lab, name):
    return lab.output(1 + list(VIEWS).index(name)).locator(".jp-OutputArea-output").last


@pytest.mark.parametrize("width", [800, 1366])
def test_nothing_is_cut_off_or_overprinted_beside_the_file_browser(lab, window, width):
    window(width, 768)
    assert {name: found for name in VIEWS if (found := faults(shown(lab, name)))} == {}


def test_attention_on_sixteen_tokens_fits_a_laptop_with_its_labels(lab, window):
    window(1366, 768)
    view = lab.output(len(VIEWS) + 1).locator(".minibpe-picture")
    assert view.get_by_text("↓").count() >= 16
    assert faults(view) == []
    assert view.bounding_box()["height"] < 500


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_the_faintest_figures_can_be_read(lab, window, theme):
    window(1366, 768)
    lab.theme(theme)
    try:
        largest = shown(lab, "attention").get_by_text("100", exact=True).first
        beaten = shown(lab, "lattice").locator('td > [style*="dashed"]').first
        assert min(largest.evaluate(CONTRAST), beaten.evaluate(CONTRAST)) >= 4.5
    finally:
        lab.theme("Light")


def test_an_untrusted_notebook_keeps_every_style_and_language_mark(lab, page, stills):
    kept = """root => [...root.querySelectorAll("[style], [lang]")]
        .map(element => element.style.cssText + element.lang)"""
    outputs = [nbformat.v4.new_output("display_data", {"text/html": h}) for h in stills.values()]
    lab.write("stills.ipynb", *(nbformat.v4.new_code_cell("", outputs=[o]) for o in outputs))
    lab.open("stills.ipynb")
    for index, html in enumerate(stills.values()):
        page.set_content(html)
        view = lab.output(index).locator(".jp-RenderedHTML")
        assert set(view.evaluate(kept)) == set(page.locator("body").evaluate(kept))


def test_nothing_is_cut_off_or_overprinted_on_a_phone(page, stills):
    page.set_viewport_size({"width": 390, "height": 800})
    found = {}
    for name, html in stills.items():
        page.set_content(f"<!doctype html>{html}")
        found[name] = faults(page.locator("body"))
    assert {name: each for name, each in found.items() if each} == {}


def test_no_print_is_much_smaller_than_the_rest(page, stills):
    page.set_content("<!doctype html>" + "".join(stills.values()))
    runs = page.locator("body").evaluate(RUNS)
    assert {run["text"] for run in runs if run["size"] < 0.84 * 16} == set()


@pytest.mark.parametrize(
    ("name", "reads"),
    [
        ("tokens", "Hello 15496 | , 11 | ␣world 995 | ! 0 | (␣E8 5525 | 98 246 | 8B 233 = ␣蘋) |"),
        ("pipeline", "The | ␣quick |"),
        ("utf8", "U+860B 1000 011000 001011 11101000 E8 10011000 98 10001011 8B"),
        ("graphemes", "U+1F468 F0 9F 91 A8"),
        ("word graph", "欢 −10.8 迎 −9.5"),
        ("match", "pine | ##apple | seas"),
        ("comparison", "text T h e"),
        ("playground", "I | ␣ate | ␣100 | 1 |"),
        ("batch", "<BOS> 2 cat 4 <EOS> 3 <PAD> 0"),
        ("token file", "88 3C 136 + 256×60 15496 Hello"),
    ],
)
def test_a_picture_reads_with_its_styles_stripped(page, stills, name, reads):
    page.set_content(re.sub(r' style="[^"]*"', "", stills[name]))
    assert reads in " ".join(page.locator("body").inner_text().split())


def test_a_plot_saves_its_description_with_its_image(lab, gallery):
    lab.open("gallery.ipynb")
    code = "figure, axes = plots.figure()\naxes.plot([1, 2])\nplots.show('A line that rises.')"
    output = lab.run(f"from minibpe.views import plots\n{code}")
    expect(output.locator("img")).to_have_count(1)
    saved = lab.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells.at(-1).outputs")
    assert [each["metadata"]["image/png"]["alt"] for each in saved] == ["A line that rises."]
