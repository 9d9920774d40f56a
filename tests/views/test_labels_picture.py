"""show_labels lines words, tokens and labels up."""

import pytest
from bs4 import BeautifulSoup
from references import ours

from minibpe import MinibpeError
from minibpe.views import show_labels

WORDS = ["pineapple", "<b>"]


def test_each_word_stands_over_its_own_tokens_and_their_labels():
    row = ours("bert")(WORDS, is_split_into_words=True)
    labels = [-100, "B-FOOD", -100, 0, -100, -100, -100]
    picture = show_labels(ours("bert"), row.input_ids, labels, words=WORDS, word_ids=row.word_ids())
    assert picture.summary == "7 tokens, of which 2 will be learned from"
    tables = BeautifulSoup(picture.html, "html.parser").find_all("table")
    cells = [[[td.text for td in tr("td")[1:]] for tr in table("tr")] for table in tables]
    assert cells[1] == [["pineapple"], ["0", "0"], ["pine", "##apple"], ["B-FOOD", "−100"]]
    assert cells[2] == [["<b>"], ["1"] * 3, ["<", "b", ">"], ["0", "−100", "−100"]]
    assert len(cells) == 4


@pytest.mark.parametrize(
    ("ids", "labels", "options"),
    [
        ([101, 102], [0], {}),
        ([], [], {}),
        ([101], [0], {"words": WORDS}),
        ([101], [0], {"words": WORDS, "word_ids": [2]}),
        ([[101, 102]], [[0, 0]], {}),
    ],
)
def test_rows_that_do_not_line_up_are_reported(ids, labels, options):
    with pytest.raises(MinibpeError):
        show_labels(ours("bert"), ids, labels, **options)
