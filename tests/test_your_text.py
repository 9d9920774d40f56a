"""Each lesson that invites the reader's own text runs on one, and takes its examples from it."""

import ast
import json
import random
import subprocess
import sys
from collections import defaultdict

import pytest
import regex

from minibpe.corpora.named import translations
from minibpe.course.notebooks import find_notebooks, missing_library, read_notebook

RUN_CELLS = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
shell, shown = InteractiveShell.instance(), []
for cell in json.load(sys.stdin):
    with capture_output() as captured:
        result = shell.run_cell(cell)
    assert result.success, cell + captured.stdout
    displayed = [output.data.get("text/plain", "") for output in captured.outputs]
    shown.append("\\n".join([captured.stdout, captured.stderr, *displayed]))
with open("shown.json", "w") as file:
    json.dump(shown, file)
"""


def longer_text(language, length=8000):
    """Made-up words in this language's letters: each follows two that it follows in a paragraph."""
    paragraph = translations()[language] + "\n"
    looped, following = paragraph + paragraph[:2], defaultdict(list)
    for place in range(len(paragraph)):
        following[looped[place : place + 2]].append(looped[place + 2])
    text, chance = paragraph[:2], random.Random(0)
    while len(text) < length:
        text += chance.choice(following[text[-2:]])
    return text


TEXTS = {
    "short-hindi": translations()["Hindi"],
    "short-arabic": translations()["Arabic"],
    "long-german": longer_text("German"),
    "long-thai": longer_text("Thai"),
}


def code_cells(path):
    return [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]


def places_of_your_text(cells):
    return [i for i, cell in enumerate(cells) if "your-text" in cell.metadata.get("tags", [])]


def run_on(text, cells, folder):
    """What each cell shows when the reader has put in this text."""
    sources = [cell.source for cell in cells]
    sources[places_of_your_text(cells)[0]] = f"text = {text!r}"
    command = [sys.executable, "-c", RUN_CELLS]
    done = subprocess.run(
        command, input=json.dumps(sources).encode(), cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return json.loads((folder / "shown.json").read_bytes())


def quotations(text, size):
    """Every run of letters that is `size` bytes long. Tokens' borders and spaces do not count."""
    letters = "".join(regex.findall(r"[\p{L}\p{M}]", text)).encode()
    return {letters[start : start + size] for start in range(len(letters) - size + 1)}


LESSONS = [path for path in find_notebooks() if places_of_your_text(code_cells(path))]


@pytest.mark.parametrize("path", find_notebooks(), ids=lambda path: path.stem)
def test_an_invitation_is_one_tagged_cell_that_only_sets_text(path):
    cells = code_cells(path)
    inviting = [i for i, cell in enumerate(cells) if "YOUR TEXT HERE" in cell.source]
    assert inviting == places_of_your_text(cells) and len(inviting) <= 1
    for place in inviting:
        (statement,) = ast.parse(cells[place].source).body
        assert [target.id for target in statement.targets] == ["text"]


@pytest.mark.slow
@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_examples_come_from_the_readers_text(path, name, tmp_path, monkeypatch):
    if library := missing_library(path):
        pytest.skip(f"this lesson needs {library}")
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = code_cells(path)
    (place,) = places_of_your_text(cells)
    shown = run_on(TEXTS[name], cells, tmp_path)

    assert quotations("".join(shown[place:]), 12) & quotations(TEXTS[name], 12)
    ours = {}
    exec(f"import minibpe\n{cells[place].source}", ours)
    typed = quotations("".join(cell.source for cell in cells), 18)
    only_in_ours = quotations(ours["text"], 18) - typed
    for cell, output in zip(cells[place:], shown[place:], strict=True):
        if "minibpe.corpus(" not in cell.source:  # such a cell names the story that it means
            assert not quotations(output, 18) & only_in_ours, f"{cell.source}\n{output}"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["short-hindi", "long-thai"])
def test_the_table_of_lesson_3_has_the_merges_of_its_stepper(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    (path,) = (path for path in LESSONS if path.name.startswith("03"))
    cells = code_cells(path)
    end = next(i for i, cell in enumerate(cells) if "MergeStepper(tokenizer" in cell.source)
    cells[end].source = "print(merges[:11] == tokenizer.merges[:11], len(merges))"
    assert run_on(TEXTS[name], cells[: end + 1], tmp_path)[-1].strip() == "True 30"
