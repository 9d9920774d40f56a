"""The next-token views show what GPT-2 says. The figures are those of transformers."""

import json

import pytest
from bs4 import BeautifulSoup

from minibpe import MinibpeError, load
from minibpe.views import NextToken, show_next_tokens

pytestmark = pytest.mark.slow


def on_screen(view):
    view._drawn.result()
    return BeautifulSoup(view._screen.html, "html.parser")


def click(view, token):
    [button] = [each for each in on_screen(view).select("button") if each.text == token]
    view._screen._handle_custom_msg(json.loads(button["data-send"]), [])


def test_a_still_picture_takes_texts_and_ids():
    letters = [i for letter in "Once upon a" for i in load("gpt2").encode(letter)]
    prompts = {"<b>": "The United States of", "usual": "Once upon a", "letters": letters}
    picture = show_next_tokens(prompts, top=3)
    assert picture.summary == "<b>: ␣America 97%; usual: ␣time 18%; letters: . 2.5%"
    page = BeautifulSoup(picture.html, "html.parser")
    assert [len(table.select("tr")) for table in page.select("table")] == [3, 3, 3]
    assert page.b.text == "<b>" and not page.select("button")
    assert "width:18%" in picture.html  # every chart has the same scale


def test_a_click_adds_that_very_id_and_typing_encodes_afresh():
    gpt2, view = load("gpt2"), NextToken("Once upon a", "The link is http:")
    click(view, "//")
    text = view.controls["other_text"].value
    assert text == "The link is http://"
    kept = (*gpt2.encode("The link is http:"), *gpt2.encode("//"))
    assert view.ids[1] == kept != tuple(gpt2.encode(text))
    view.text = "The United States of"
    assert view.ids == [tuple(gpt2.encode(view.text)), kept]
    assert "97%" in on_screen(view).text
    view.controls["other_text"].value = text + "a"
    assert view.ids[1] == tuple(gpt2.encode(text + "a"))
    assert "<button" not in view._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(("text", "words"), [("", "Type a few words"), ("🍎" * 99, "150 at most")])
def test_a_prompt_that_cannot_be_run_gets_a_sentence(text, words):
    assert words in on_screen(NextToken(text)).text


@pytest.mark.parametrize(
    "arguments",
    [("text",), ({},), ({"a": ""},), ({"a": [50257]},), ({"a": "b"}, 0), ({"a": "b"}, 99)],
)
def test_mistakes_get_a_clear_error(arguments):
    with pytest.raises(MinibpeError):
        show_next_tokens(*arguments)
