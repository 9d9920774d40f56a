"""A deck can be given with two keys, read from the back of a hall, printed, and held in a hand."""

import pytest
from exported import PHONE, cell, publish, with_network_off
from PIL import Image

from minibpe.views import Stepper
from tools.full_slides import SCREEN, faults, measure

offline = pytest.fixture(with_network_off)

CONTROLS = '<input type="range" value="5" max="9"><textarea></textarea><select><option>a<option>b'


@pytest.fixture
def slides(offline, tmp_path):
    """Open a deck of these cells, and measure its slides."""
    return lambda *cells: measure(offline, publish(tmp_path, *cells) / "a.slides.html")


def stepper(kind, *frames):
    return cell(kind, "view", Stepper(frames)._repr_mimebundle_()[0]["text/html"])


def shown_after(page, *keys):
    """The words in brackets that are in sight."""
    for key in keys:
        page.keyboard.press(key)
    texts = page.locator(".current :is(p, .mb-frame):visible").all_inner_texts()
    return " ".join(text.strip("()") for text in texts if text.startswith("("))


def test_keys_follow_the_slide_types(slides, page):
    kinds = ["slide", "-", "notes", "fragment", "skip", "subslide"]
    slides(*(cell(kind, f"({kind})") for kind in kinds))
    assert shown_after(page, "ArrowLeft") == "slide -"
    assert shown_after(page, "PageDown") == "slide - fragment"
    assert shown_after(page, "ArrowRight", "Space") == "subslide"
    page.reload()
    assert shown_after(page) == "subslide"
    assert shown_after(page, "PageUp", "n") == "slide - fragment notes"


@pytest.mark.parametrize(("on", "back"), [("ArrowRight", "ArrowLeft"), ("PageDown", "PageUp")])
def test_two_keys_go_through_steppers_and_answers_and_back(slides, page, on, back):
    slides(
        cell("slide", "(start)"),
        stepper("slide", "(a)", "(b)"),
        cell(
            "fragment", "<details><summary>Answer</summary><p>(yes)</p></details>", tags=["answer"]
        ),
        stepper("fragment", "(c)", "(d)"),
        cell("slide", "(end)"),
    )
    talk = ["start", "a", "b", "b yes", "b yes c", "b yes d", "end"]
    assert [shown_after(page, on) for _ in talk[1:]] == talk[1:]
    assert [shown_after(page, back) for _ in talk[1:]] == talk[-2::-1]


@pytest.mark.parametrize(
    "target",
    [".mb-frame", "button[name=projector]", ".mb-bar input", ".output > input", "summary", "#back"],
)
def test_two_keys_still_work_after_a_click(slides, page, target):
    hint = cell("-", "<details><summary>Hint</summary>more</details>")
    slides(stepper("slide", "(a)", "(b)"), cell("-", "x", CONTROLS), hint, cell("slide", "(end)"))
    page.locator(target).click(position={"x": 3, "y": 8})
    seen = [shown_after(page, key) for key in ("ArrowRight", "ArrowRight", "ArrowLeft")]
    assert seen == ["b", "end", "b"]


def test_typing_and_raising_a_slider_do_not_move_the_deck(slides, page):
    slides(cell("slide", "(here)"), cell("-", "x", CONTROLS), cell("slide", "(end)"))
    page.locator("textarea").press_sequentially("fun n")
    assert shown_after(page, "ArrowLeft", "ArrowRight", "ArrowDown", "End") == "here"
    assert page.locator("textarea").input_value() == "fun n"
    page.locator("input").focus()
    assert shown_after(page, "ArrowUp") == "here" and page.locator("input").input_value() == "6"
    page.locator("textarea").click()
    assert shown_after(page, "PageDown") == "end"


def test_a_long_stepper_takes_few_presses(slides, page):
    slides(stepper("slide", *(f"({n})" for n in range(61))), cell("slide", "(end)"))
    seen = [shown_after(page, "PageDown") for _ in range(15)]
    assert seen[0] == "1" and seen[seen.index("end") - 1] == "60"


def test_the_last_slide_leads_to_the_next_deck_and_back(slides, page, tmp_path):
    publish(tmp_path, cell("slide", "(second)"), name="b.ipynb")
    slides(cell("slide", "(first)"), cell("slide", "(last)"), cell("fragment", "(word)"))
    assert shown_after(page, "PageDown", "PageDown") == "last word"
    for key, expected in [("PageDown", "second"), ("PageUp", "last word")]:
        with page.expect_navigation(url=lambda url, here=page.url: url[:-2] != here[:-2]):
            page.keyboard.press(key)
        assert shown_after(page) == expected


def test_a_tall_slide_keeps_its_type_and_the_clicker_scrolls_it(slides, page):
    tall, _ = slides(cell("slide", "line\n\n" * 40 + "bottom"), cell("slide", "(end)"))
    assert tall["smallest"]["size"] >= 21 and "screens tall" in faults(tall)[0]
    assert page.get_by_text("More below").is_visible()
    assert shown_after(page, "PageDown", "PageDown") == ""
    assert page.get_by_text("bottom").bounding_box()["y"] < SCREEN["height"] - 50
    assert shown_after(page, "PageDown") == "end"


def test_type_is_as_large_as_fits_and_what_is_too_small_is_listed(slides, tmp_path):
    Image.new("RGB", (3000, 4000)).save(tmp_path / "photo.png")
    short, code, photo, wide, small, tall = slides(
        cell("slide", "A few words"),
        cell("slide", "x = 1; " * 50, "<i></i>"),
        cell("slide", "## A photo\n![](photo.png)\n\nIts caption"),
        cell("slide", "x", '<div style="overflow-x:auto"><p style="width:1400px">wide</p></div>'),
        cell("slide", "x", '<span style="font-size:0.5em">tiny</span>'),
        stepper("slide", "short", "word " * 900),
    )
    assert short["smallest"]["size"] > 30
    assert code["scale"] == 1.25  # the code alone is small
    assert faults(short) == faults(code) == faults(photo) == []
    assert wide["scale"] == 0.5 and "shrunk" in faults(wide)[0]
    assert "'tiny' is 15.4 px" in faults(small)
    assert tall["scale"] < 1 and tall["screens"] < 1.15


def test_each_slide_prints_whole_on_a_page_of_its_own(slides, page):
    slides(
        cell("slide", "(a)"),
        cell("fragment", "(b)"),
        cell("slide", "line\n\n" * 60),
        stepper("slide", "(first)", "(last)"),
    )
    assert page.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") == 3
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 3
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.get_by_text("(b)").is_visible()
    assert page.locator(".content").nth(1).bounding_box()["height"] < SCREEN["height"]
    assert page.locator(".mb-frame").inner_text() == "(last)"
    assert not page.locator(":is(button, input):visible").count()
    number = "(slide) => getComputedStyle(slide, '::after').content"
    assert page.locator(".slide").last.evaluate(number) == '"3"'
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".mb-frame").inner_text() == "(first)"


def test_on_a_phone_a_slide_is_whole_and_has_buttons(slides, page):
    slides(cell("slide", "## A heading\n" + "word " * 60), cell("slide", "(end)"))
    page.set_viewport_size(PHONE)
    box = page.locator(".current p").bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] < PHONE["width"]
    assert page.evaluate("document.querySelector('.current p').currentCSSZoom") == 1
    page.get_by_role("button", name="Forward").click()
    assert shown_after(page) == "end"
