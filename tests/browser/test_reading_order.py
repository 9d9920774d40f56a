"""Chips stand in the order in which the browser itself sets the same text."""

import random

import pytest
import regex
from references import ours

from minibpe.views import compare, show_split, show_tokens
from minibpe.views.draw import tag

WORDS = ["كتب", "الولد", "שלום", "עולם", "New", "York", "2024", "3.14", "7"]
TEXTS = [" ".join(random.Random(seed).choices(WORDS, k=5)) for seed in range(25)]

# For each character, how far from the left it is set.
SET_AT = """text => [...text.textContent].map((_, at) => {
    const range = new Range();
    range.setStart(text.firstChild, at);
    range.setEnd(text.firstChild, at + 1);
    return range.getBoundingClientRect().left;
})"""
LEFTS = "chips => chips.map((chip) => chip.getBoundingClientRect().left)"


def tokens(text):
    return [token.span for token in ours("gpt2").explain(text).tokens]


def pieces(text):
    return [match.span() for match in regex.finditer(r" ?\pL+| ?\pN+| ?\S", text)]


VIEWS = {
    "tokens": (lambda text: show_tokens(ours("gpt2"), text), tokens),
    "comparison": (lambda text: compare(text, [ours("gpt2")]).picture(), tokens),
    "split": (lambda text: show_split(text).picture(), pieces),
}


@pytest.mark.parametrize("name", VIEWS)
def test_chips_are_where_the_browser_puts_their_letters(page, name):
    view, spans_of = VIEWS[name]
    page.set_viewport_size({"width": 3000, "height": 400})
    for text in TEXTS:
        page.set_content(tag("p", text, dir="auto") + view(text).html)
        letters = page.locator("p").evaluate(SET_AT)
        chips = page.locator("[title]").evaluate_all(LEFTS)
        places = {
            end: (chip, letters[end - 1])
            for chip, (_start, end) in zip(chips, spans_of(text), strict=True)
            if text[end - 1] != " "
        }
        as_drawn = [letter for _chip, letter in sorted(places.values())]
        assert as_drawn == sorted(as_drawn), text
