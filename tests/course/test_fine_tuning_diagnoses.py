"""Slips made in lesson 19's printed solutions get the diagnosis that is true of them."""

import re

import pytest

from minibpe.course import check
from minibpe.course.notebooks import lessons_folder, read_notebook

# The exercise, a piece of its solution, what the student typed instead, and words of advice.
SLIPS = [
    ("spread_tags", "word is None", "not word", "Word 0"),
    ("spread_tags", "        before = word\n", "", "one name reads as several"),
    ("spread_tags", "labels.append(-100)", "continue", "left out"),
    ("spread_tags", 'tags[word].replace("B-", "I-")', '"I-" + tags[word][2:]', "stays `O`"),
    ("reply_mask", "learn = 0\n    return", "pass\n    return", "never ends"),
    ("reply_mask", "append(learn)", 'append(learn if token != "<end>" else 0)', "learn to stop"),
    ("reply_mask", "append(learn)", 'append(1 if token == "<end>" else learn)', "user's too"),
    ("pack_words", "> limit", ">= limit", "too early"),
    ("pack_words", "len(chunks[-1]) + len(word) > limit", "len(chunks[-1]) >= limit", "too long"),
    ("pack_words", "append([])", "append([])\n            continue", "does not fit is lost"),
]


@pytest.mark.parametrize(("name", "right", "wrong", "advice"), SLIPS)
def test_a_slip_is_named(name, right, wrong, advice):
    cells = read_notebook(lessons_folder() / "19_data_for_fine_tuning.ipynb").cells
    prose = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
    solution, namespace = re.search(rf"(?s)def {name}\(.*?(?=```)", prose)[0], {}
    assert solution.count(right) == 1
    exec(solution.replace(right, wrong), namespace)
    assert advice in str(check(namespace[name], name))
