"""What stands for a live view where there is no kernel."""

import json

import ipywidgets
from bs4 import BeautifulSoup

from minibpe.views import LiveView


def still(view):
    page = BeautifulSoup(view._repr_mimebundle_()["text/html"], "html.parser")
    return page.select_one(".minibpe-still")


def test_only_the_hint_tells_the_reader_how_to_use_it():
    picture = still(LiveView(str.upper, "old"))
    assert "Run All Above" in picture.select_one(".minibpe-wake").extract().text
    assert picture.text == "The textoldOLD" and "border" not in str(picture)
    assert not picture.has_attr("data-view")


def test_a_description_travels_with_the_inputs():
    text = '"></div> 蘋果'
    view = LiveView(lambda text, times: text * times, text, times=ipywidgets.IntSlider(2))
    view.description = {"kind": "echo"}
    inputs = {"text": text, "times": 2}
    assert json.loads(still(view)["data-view"]) == {"kind": "echo", "inputs": inputs}
