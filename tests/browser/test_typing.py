"""Typing into an exported page or deck, from file:// with no network, gives what Python gives."""

import json
import random

import pytest
from exported import PHONE, cell, publish, with_network_off
from playwright.sync_api import expect
from references import generated, ours

import minibpe
from minibpe.course.publishing.pages import in_language
from minibpe.views import LiveView, Pipeline, Playground, show_utf8
from minibpe.views.live import pipeline
from tools.vocabularies import vocabulary_file

HALL = {"width": 1024, "height": 768}
MARKUP = ['<img src=x onerror="alert(1)">', "</textarea></script>", "&amp;", "{tokens}{0}", "$&$1"]
AWKWARD = [
    *MARKUP,
    *["\ufeffa \ufeff\ufeff b", "a \x85\x85b", "a \x1c\x1c b", "a\ud83d", "\udc00蘋\ud83d\ud83d"],
    *["it'ſ IT'S we'LL I'Ve", "a  \n\n  ", "<|endoftext|>", "-" * 70, "a", "ha " * 30, "a/\n/b"],
    *[
        "كتب 3.14 في New York، ثم نام.",
        "He said שָׁלוֹם 2024 עולם, twice",
        "12 <b> سلام",
        "a ٣ ب 1 2 c",
    ],
    "蘋果🍎" + " the" * 250,  # more than any view takes
]
TEXTS = [*AWKWARD, *generated(120, extra=MARKUP)]

# The box may change what it is given: "\r\n" becomes "\n". JSON carries half of a pair unharmed.
TYPE_EACH = """(view, cases) => JSON.stringify(JSON.parse(cases).map(([text, size]) => {
  const box = view.querySelector("textarea");
  box.value = text;
  if (size) view.querySelector("input").value = size;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  const drawn = view.querySelector(".minibpe-redrawn").firstElementChild;
  const titles = [...drawn.querySelectorAll("[title]")].map((chip) => chip.title);
  const ids = titles.map((title) => Number(title.match(/[0-9]+/)));
  return { text: box.value, html: drawn.innerHTML, ids };
}))"""
# Every element, style and word, less what shows only where styles are stripped.
AS_SEEN = """(pictures) => JSON.parse(pictures).map((html) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  page.querySelectorAll('[style="display:none"]').forEach((unstyled) => unstyled.remove());
  page.querySelectorAll("a").forEach((link) => link.removeAttribute("href"));
  return (page.querySelector(".minibpe-redrawn") ?? page.body).innerHTML;
})"""
SMALLEST_TYPE = """(view) => Math.min(...[...view.querySelectorAll("*")]
  .filter((each) => each.checkVisibility())
  .filter((each) => each.matches("textarea") || [...each.childNodes].some((n) => n.data?.trim()))
  .map((each) => parseFloat(getComputedStyle(each).fontSize) * each.currentCSSZoom))"""

pytestmark = pytest.mark.filterwarnings("ignore:.*is not among the lessons")


@pytest.fixture
def offline(page):
    yield from with_network_off(page)


def trained(**options):
    books = [minibpe.corpus("story-en"), minibpe.corpus("story-zh-hans")]
    return minibpe.train(books, 900, **options)


def saved(view):
    return cell("slide", "view", view._repr_mimebundle_()["text/html"])


def opened(page, folder, view, name="a.html"):
    site = publish(folder, saved(view), cell("slide", "## The end"))
    page.goto((site / name).as_uri())
    return page.locator(".minibpe-still")


def assert_same_pictures(root, cases, python):
    """Gives what the page made of each case."""
    typed = json.loads(root.evaluate(TYPE_EACH, json.dumps(cases)))
    expected = [python(each["text"], size) for each, (_, size) in zip(typed, cases, strict=True)]
    got = root.page.evaluate(AS_SEEN, json.dumps([each["html"] for each in typed]))
    wanted = root.page.evaluate(AS_SEEN, json.dumps(expected))
    for case, ours_in_page, in_python in zip(cases, got, wanted, strict=True):
        assert ours_in_page == in_python, ascii(case)
    return typed


@pytest.mark.parametrize("name", ["gpt2", "split=gpt2", "split=gpt4", "split=gpt4o", "split=none"])
def test_the_playground_draws_what_python_draws_at_any_size(offline, tmp_path, name):
    split = name.removeprefix("split=")
    tokenizer = ours(name) if name == split else trained(split=split, special_tokens=["<end>"])
    view, most = Playground(tokenizer, "first"), tokenizer.vocab_size
    least = view.controls["vocab_size"].min
    sizes = [least, least + 1, random.Random(0).randrange(least, most)]
    cases = [(text, most) for text in TEXTS]
    cases += [(text, size) for size in sizes for text in TEXTS[-20:]]
    typed = assert_same_pictures(opened(offline, tmp_path, view), cases, view._picture)
    for each in typed[: len(TEXTS)]:
        assert each["ids"] == tokenizer.encode(each["text"][:1000])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "file"), [("gpt-4", "cl100k_base"), ("gpt-4o", "o200k_base"), ("qwen", "qwen")]
)
def test_published_rank_files_give_their_ids(offline, tmp_path, monkeypatch, name, file):
    monkeypatch.setenv("MINIBPE_DATA", str(vocabulary_file(f"{file}/{file}.tiktoken").parents[1]))
    root = opened(offline, tmp_path, Playground(ours(name), "first"))
    for each in json.loads(root.evaluate(TYPE_EACH, json.dumps([(text, 0) for text in TEXTS]))):
        assert each["ids"] == ours(name).encode(each["text"][:1000])


def test_the_chinese_edition_has_chinese_labels(offline, tmp_path):
    (tmp_path / "zh-Hans").mkdir()
    with in_language("zh-Hans"):
        view = Playground(trained(), "first")
        publish(tmp_path / "zh-Hans", saved(view))
    root = opened(offline, tmp_path, show_utf8(), "zh-Hans/a.html")
    cases = [("a", 300), ("蘋果", 300), (" a" * 501, 900)]
    with in_language("zh-Hans"):
        assert_same_pictures(root, cases, view._picture)
    expect(root.get_by_role("textbox", name="输入任意文本")).to_be_visible()
    expect(root.get_by_role("slider", name="词表大小")).to_be_visible()


def test_the_utf8_table_is_pythons(offline, tmp_path):
    view = show_utf8()
    cases = [(text, 0) for text in TEXTS]
    assert_same_pictures(opened(offline, tmp_path, view), cases, lambda text, _: view._draw(text))


@pytest.fixture(scope="module")
def small_pipeline():
    return Pipeline(pretrained=False)


def test_the_pipeline_is_pythons_as_far_as_its_batch(offline, tmp_path, small_pipeline):
    def python(text, _):
        return small_pipeline._as_far_as_the_batch(text)[0]

    cases = [(text, 0) for text in TEXTS]
    assert_same_pictures(opened(offline, tmp_path, small_pipeline), cases, python)


def test_later_stages_show_only_for_the_text_that_they_were_made_from(
    offline, tmp_path, small_pipeline
):
    for lesson in {lesson for lesson, _ in pipeline.STAGES.values()} - {"08_gpt2"}:
        publish(tmp_path, cell("slide", "# A lesson"), name=f"{lesson}.ipynb")
    root = opened(offline, tmp_path, small_pipeline)
    before = root.inner_text()
    assert "Dropout" in before
    root.get_by_role("textbox").fill("Another text")
    assert "Dropout" not in root.inner_text() and "need Python" in root.inner_text()
    assert "This is not GPT-2" in root.inner_text()
    expect(root.get_by_role("link", name="Batch")).to_have_attribute(
        "href", "11_ids_to_batches.html"
    )
    assert root.get_by_role("link", name="IDs").count() == 0
    root.get_by_role("textbox").fill("Hello, world!")
    assert root.inner_text() == before


def test_typing_composing_and_dragging_leave_the_deck_to_the_clicker(offline, tmp_path):
    root = opened(offline, tmp_path, Playground(trained(), ""), "a.slides.html")
    box, keys, place = root.get_by_role("textbox"), offline.keyboard, offline.locator("#place")
    box.click()
    keys.type("n f ")
    for key in ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"):
        keys.press(key)
    input_method = offline.context.new_cdp_session(offline)
    for spelled in ("ping", "ping guo"):
        caret = {"selectionStart": len(spelled), "selectionEnd": len(spelled)}
        input_method.send("Input.imeSetComposition", {"text": spelled, **caret})
    keys.press("PageDown")  # turns the page of candidates
    input_method.send("Input.insertText", {"text": "苹果"})
    expect(box).to_have_value("n f 苹果")
    expect(root).to_contain_text("for 6 characters, 10 bytes")
    expect(place).to_have_text("1 / 2")
    keys.press("PageDown")
    expect(place).to_have_text("2 / 2")

    keys.press("PageUp")
    root.get_by_role("slider").hover()
    offline.mouse.down()
    offline.mouse.move(0, 300, steps=5)
    offline.mouse.up()
    expect(root).to_contain_text("10 tokens for 6 characters")
    keys.press("ArrowUp")
    expect(root).to_contain_text("vocabulary of 257")
    expect(place).to_have_text("1 / 2")
    keys.press("PageDown")
    expect(place).to_have_text("2 / 2")


def test_letters_go_to_a_box_that_was_not_clicked_until_escape(offline, tmp_path):
    site = publish(tmp_path, saved(show_utf8()), cell("notes", "secret"), cell("slide", "end"))
    offline.goto((site / "a.slides.html").as_uri())
    offline.keyboard.type("Nina F")
    expect(offline.get_by_role("textbox")).to_have_value("Nina F")
    expect(offline.get_by_text("secret")).to_be_hidden()
    expect(offline.locator("#place")).to_have_text("1 / 2")
    offline.keyboard.press("Escape")
    offline.keyboard.press("n")
    expect(offline.get_by_text("secret")).to_be_visible()


@pytest.mark.parametrize("kind", ["playground", "utf8", "pipeline"])
def test_the_clicker_shows_all_of_a_long_text(offline, tmp_path, small_pipeline, kind):
    views = {"playground": Playground(trained()), "utf8": show_utf8(), "pipeline": small_pipeline}
    long_text = "-" * 80 + " 蘋果🍎 and some more words" * 20
    offline.set_viewport_size(HALL)
    root = opened(offline, tmp_path, views[kind], "a.slides.html")
    root.get_by_role("textbox").fill(long_text[74:] if kind == "utf8" else long_text)
    offline.wait_for_selector(".current[data-scale='1']")
    assert root.evaluate(SMALLEST_TYPE) >= 18
    expect(offline.get_by_text("More below")).to_be_visible()
    while root.evaluate("(view) => view.getBoundingClientRect().bottom") > HALL["height"] - 30:
        offline.keyboard.press("PageDown")
        assert offline.locator("#place").inner_text() == "1 / 2"
    offline.keyboard.press("PageDown")
    expect(offline.locator("#place")).to_have_text("2 / 2")

    offline.set_viewport_size(PHONE)
    offline.goto((tmp_path / "site" / "a.html").as_uri())
    root.get_by_role("textbox").fill(long_text)
    assert offline.locator(".output").evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_what_stays_still_has_no_box_and_does_not_say_to_type(offline, tmp_path):
    views = Playground(minibpe.train("old older", 8, alphabet="chars"), "old"), LiveView(str, "old")
    site = publish(tmp_path, *map(saved, views), saved(show_utf8()))
    offline.goto((site / "a.html").as_uri())
    *still, live = offline.locator(".minibpe-still").all()
    expect(live.get_by_role("textbox")).to_be_visible()
    for root in still:
        assert root.locator("textarea, input").count() == 0
        assert "type" not in root.inner_text().lower()
