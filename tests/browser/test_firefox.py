"""The site and a deck work in Firefox too."""

import os
import shutil

import pytest
from exported import cell, publish
from firefox import PAGE_DOWN, running_firefox

import minibpe
from minibpe.views import Playground, Stepper


@pytest.fixture
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on PATH")
    with running_firefox(program, tmp_path_factory.mktemp("profile")) as firefox:
        yield firefox


def test_search_maths_stepping_and_typing(firefox, tmp_path):
    tokenizer = minibpe.train(minibpe.corpus("story-en"), 400)
    site = publish(
        tmp_path,
        cell("slide", "## A tokenizer\n$x^2$"),
        cell("slide", "view", Stepper(["first", "last"])._repr_mimebundle_()[0]["text/html"]),
        cell("slide", "view", Playground(tokenizer, "a")._repr_mimebundle_()["text/html"]),
        cell("slide", "The end"),
    )
    firefox.open(f"{(site / 'index.html').as_uri()}?q=tokeniser")
    assert firefox.text(".results a") == "A tokenizer"
    firefox.open(firefox.evaluate("document.querySelector('.results a').href"))
    firefox.wait_for("!!document.querySelector('mjx-container [data-mml-node=msup]')")

    firefox.open((site / "a.slides.html").as_uri())
    firefox.wait_for("!document.querySelector('.slide:not([data-scale])')")
    assert firefox.evaluate("document.querySelector('.current p').currentCSSZoom") * 16 > 30
    firefox.press(PAGE_DOWN)
    assert firefox.text(".current .mb-frame") == "first"
    firefox.press(PAGE_DOWN)
    assert firefox.text(".current .mb-frame") == "last"
    firefox.press(PAGE_DOWN + "Núñez")
    count = len(tokenizer.encode("Núñez"))
    assert f"{count} tokens for 5 characters, 7 bytes" in firefox.text(".current")
    firefox.press(PAGE_DOWN)
    assert firefox.text("#place") == "4 / 4"
