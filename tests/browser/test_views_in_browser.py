"""The views in real JupyterLab, with one server and one kernel for all, and as saved files."""

import re

import nbformat
import pytest

from minibpe import train
from minibpe.views import (
    EncodeStepper,
    MergeStepper,
    Playground,
    compare,
    show_source,
    show_stages,
    show_tokens,
)

expect = pytest.importorskip("playwright.sync_api").expect

APPLES = "我有一顆蘋果，蘋果很甜。 I have an apple, a sweet apple.\n" * 3
MARKUP = "<u>x</u> </script> $x$ <!--"
SETUP = f"""
import ipywidgets, minibpe
from minibpe.views import *
tokenizer = minibpe.train({APPLES!r}, 280)
"""


@pytest.fixture(scope="module")
def tokenizer():
    return train(APPLES, 280)


@pytest.fixture(scope="module")
def first_run(lab):
    lab.write("views.ipynb", SETUP)
    lab.open("views.ipynb")
    lab.run_all()


@pytest.fixture
def run(lab, first_run):
    lab.open("views.ipynb")
    return lab.run


def counter(view):
    return view.locator("output")


def press(view, name):
    view.get_by_role("button", name=name).click()


def brightness(element):
    colour = element.evaluate("element => getComputedStyle(element).color")
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def test_buttons_slider_and_keys_step_and_the_keys_do_not_leak(lab, run):
    view = run("stepper = MergeStepper(tokenizer); stepper").locator(".minibpe")
    expect(counter(view)).to_have_text("0 / 24")
    press(view, "Next")
    expect(view).to_contain_text("Merge 1")
    active = "jupyterapp.shell.currentWidget.content.activeCellIndex"
    cell = lab.page.evaluate(active)
    keys = {"ArrowRight": 2, "ArrowDown": 3, "PageDown": 4, "ArrowUp": 3, "ArrowLeft": 2}
    for key, step in (keys | {"PageUp": 1, "End": 24, "Home": 0}).items():
        lab.page.keyboard.press(key)
        expect(counter(view)).to_have_text(f"{step} / 24")
        assert lab.page.evaluate(active) == cell
    view.get_by_role("slider").fill("9")
    press(view, "Back")
    expect(view).to_contain_text("Merge 8")
    expect(run("stepper.step")).to_contain_text("8")


def test_the_step_trait_links_to_a_slider(run):
    output = run(
        "stepper = EncodeStepper(tokenizer, '蘋果'); box = ipywidgets.IntText()\n"
        "ipywidgets.link((stepper, 'step'), (box, 'value')); ipywidgets.VBox([box, stepper])"
    )
    press(output, "Next")
    expect(output.get_by_role("spinbutton")).to_have_value("1")
    run("box.value = 3")
    expect(counter(output)).to_have_text(re.compile("^3 /"))


def test_the_playground_answers_typing_dragging_and_hovering(lab, run, tokenizer):
    output = run("Playground(tokenizer)")
    output.locator("textarea").fill("")
    output.locator("textarea").press_sequentially("a蘋果")
    ids = tokenizer.encode("a蘋果")
    expect(output).to_contain_text(f"{len(ids)} tokens for 3 characters, 7 bytes")
    output.locator('[data-link="0"]').first.hover()
    expect(output.locator('[style*="box-shadow"]')).to_have_text(["a", "97", "61"])
    handle = output.locator(".noUi-handle")
    handle.drag_to(output.get_by_text("Vocabulary size"))
    expect(output).to_contain_text("7 tokens for 3 characters")
    expect(output).to_contain_text("vocabulary of 256")


def test_typed_markup_stays_text(run):
    output = run("compare('a', {'few': tokenizer.with_merges(2), 'all': tokenizer})")
    output.locator("textarea").fill(MARKUP)
    expect(output).to_contain_text(MARKUP.replace(" ", "␣"))
    expect(output.locator("u, script, mjx-container")).to_have_count(0)


def test_views_follow_the_theme(lab, run):
    output = run(
        "display(MergeStepper(tokenizer), Playground(tokenizer), show_tokens(tokenizer, 'a'))"
    )
    expect(output.locator(".minibpe, .minibpe-picture")).to_have_count(3)
    views = output.locator(".minibpe, .minibpe-picture").all()
    assert all(brightness(view) < 80 for view in views)
    lab.theme("Dark")
    light_text = [brightness(view) > 180 for view in views]
    lab.theme("Light")
    assert all(light_text)


def saved_html(view):
    if hasattr(view, "_repr_html_"):
        return view._repr_html_()
    bundle = view._repr_mimebundle_()
    return (bundle[0] if isinstance(bundle, tuple) else bundle)["text/html"]


STYLES = """root => [...root.querySelectorAll("[style]")].map(element => element.style.cssText)"""


def test_an_untrusted_notebook_keeps_every_style_and_a_trusted_one_steps(lab, page, tokenizer):
    text = f"蘋果 {MARKUP}"
    pages = [
        saved_html(view)
        for view in [
            MergeStepper(tokenizer, step=2),
            EncodeStepper(tokenizer, text, step=1),
            Playground(tokenizer, text),
            compare(text, [tokenizer, train(APPLES, 45, algorithm="wordpiece")]),
            show_tokens(tokenizer, text),
            show_stages(tokenizer, text),
            show_source(train),
        ]
    ]
    outputs = [nbformat.v4.new_output("display_data", {"text/html": html}) for html in pages]
    lab.write("saved.ipynb", *(nbformat.v4.new_code_cell("", outputs=[o]) for o in outputs))
    lab.open("saved.ipynb")
    expect(lab.output(0)).to_contain_text("Merge 2")
    for index, html in enumerate(pages):
        page.set_content(re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL))
        shown = lab.output(index).locator(".jp-RenderedHTML")
        expect(shown).to_have_text(page.locator("body > div").text_content())
        assert shown.evaluate(STYLES) == page.locator("body").evaluate(STYLES)
        expect(shown.locator("u, button, mjx-container")).to_have_count(0)

    lab.page.evaluate("() => { jupyterapp.commands.execute('notebook:trust') }")
    lab.page.get_by_role("dialog").get_by_role("button", name="Trust").click()
    press(lab.output(0), "Next")
    expect(lab.output(0)).to_contain_text("Merge 3")
    expect(counter(lab.output(1))).to_have_text(re.compile("^1 /"))


@pytest.fixture
def open_saved(page, tmp_path):
    """Save a view and open the file. Any request for anything else fails the test."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def open_saved(view):
        view.save(tmp_path / "view.html")
        page.goto((tmp_path / "view.html").as_uri())
        return page.locator(".minibpe")

    yield open_saved
    assert {url for url in requests if not url.startswith("data:")} == {page.url}


def test_a_saved_file_shows_every_frame_at_one_height(page, open_saved):
    stepper = MergeStepper(train((APPLES + MARKUP) * 2, 300, split="none"))
    view = open_saved(stepper)
    view.focus()
    heights = set()
    parsed = "html => Object.assign(document.createElement('div'), {innerHTML: html}).innerHTML"
    for frame in stepper.frames:
        assert view.locator(".mb-frame").inner_html() == page.evaluate(parsed, str(frame.html))
        heights.add(view.bounding_box()["height"])
        page.keyboard.press("ArrowRight")
    assert len(heights) == 1
    assert heights.pop() <= 520


def test_predict_mode_asks_before_it_tells(page, open_saved, tokenizer):
    view = open_saved(MergeStepper(tokenizer, predict=True))
    view.focus()
    for number in (1, 2):
        page.keyboard.press("PageDown")
        expect(view).to_contain_text(f"Merge {number} Which pair wins?")
        expect(view).not_to_contain_text("→")
        press(view, "Reveal")
        expect(view).to_contain_text("→")
    press(view, "Predict")
    press(view, "Next")
    expect(view).to_contain_text(re.compile("Merge 3.*→"))


def test_play_runs_to_the_end_and_stops(open_saved, tokenizer):
    view = open_saved(MergeStepper(tokenizer, stop=2))
    press(view, "Play")
    expect(counter(view)).to_have_text("2 / 2")
    expect(view.get_by_role("button", name="Play")).to_be_visible()


def test_the_projector_fills_the_screen_with_large_type(page, open_saved, tokenizer):
    view = open_saved(MergeStepper(tokenizer))
    press(view, "Projector")
    page.wait_for_function("document.fullscreenElement?.style.fontSize")
    assert view.evaluate("root => parseFloat(getComputedStyle(root).fontSize)") >= 20
    assert view.evaluate("root => root.scrollHeight <= root.clientHeight")
    page.keyboard.press("PageDown")
    expect(view).to_contain_text("Merge 1")
    page.evaluate("document.exitFullscreen()")
    expect(view).to_have_css("font-size", "15px")


def test_a_saved_file_follows_the_systems_theme(page, open_saved, tokenizer):
    view = open_saved(MergeStepper(tokenizer))
    assert brightness(view) < 80
    page.emulate_media(color_scheme="dark")
    assert brightness(view) > 180


def test_the_progress_bar_is_not_red_and_leaves_no_strip(lab, run):
    run(
        "from minibpe.support.progress import progress_bar\n"
        "bar = progress_bar('Merging', total=10, disable=False)\n"
        "bar.start_t -= 10; bar.last_print_t -= 10"
    )
    output = run("_ = bar.update(3)")
    expect(output).to_contain_text("3/10")
    expect(output.locator('[data-mime-type*="stderr"]')).to_have_count(0)
    run("bar.close()")
    expect(output).to_have_text("")
    assert output.locator(".jp-OutputArea-child").evaluate("line => line.offsetHeight") == 0


def test_a_text_box_grows_and_shrinks_with_its_text(lab):
    lab.write("box.ipynb", "from minibpe.views import LiveView\nLiveView(len, 'a')")
    lab.open("box.ipynb")
    lab.run_all()
    box = lab.output(0).locator("textarea")
    heights = []
    for text in ["b", "many words " * 40 + "\n\nend", "c"]:
        box.fill(text)
        assert box.evaluate("box => box.scrollHeight <= box.clientHeight")
        heights.append(box.bounding_box()["height"])
    assert heights[0] == heights[2] < heights[1] / 3


@pytest.mark.slow
def test_a_click_on_a_likely_token_goes_on_with_it(lab):
    lab.write(
        "next.ipynb", "from minibpe.views import NextToken\nNextToken('The United States of')"
    )
    lab.open("next.ipynb")
    lab.run_all()
    lab.output(0).get_by_role("button", name="America").first.click()
    expect(lab.output(0).locator("textarea")).to_have_value("The United States of America")
    expect(lab.output(0)).not_to_contain_text("97%")
