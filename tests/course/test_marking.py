"""Real nbgrader, run with the very files and commands that docs/teaching.md gives."""

import copy
import csv
import inspect
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import capstone_answers as answers
import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook

from minibpe.course.marking import WarnOfReferences
from minibpe.support.files import bundled

pytestmark = pytest.mark.slow

LESSON = bundled("notebooks") / "17_build_your_own.ipynb"
MANUAL = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
BLOCKS = re.findall(r"(?s)```\w+\n(.*?)\n```", MANUAL.split("\n## Marks\n")[1].split("\n## ")[0])
CONFIG, HAND_OUT_CAPSTONE, MARK_CAPSTONE, ANSWER, CHECK, HAND_OUT_HOMEWORK, MARK_HOMEWORK = BLOCKS


@pytest.fixture(autouse=True)
def course_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nbgrader_config.py").write_text(CONFIG, "utf-8")


def run(commands):
    """What they print."""
    places = {name: str(Path(name).resolve()) for name in ("JUPYTER_CONFIG_DIR", "IPYTHONDIR")}
    printed = ""
    for command in commands.splitlines():
        arguments = [sys.executable, "-m", *shlex.split(command)]
        done = subprocess.run(arguments, env=os.environ | places, capture_output=True)
        printed += done.stderr.decode(errors="replace")
    return printed


def write(path, notebook):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def marks():
    with Path("grades.csv").open(encoding="utf-8") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def feedback(student):
    (page,) = Path("feedback", student).glob("*/*.html")
    return BeautifulSoup(page.read_text("utf-8"), "html.parser").body.get_text()


def labelled(notebook, label):
    cells = notebook.cells
    return next(c for c in cells if c.metadata.get("nbgrader", {}).get("grade_id") == label)


def solved(notebook, **changed):
    """The notebook with the model answers typed in, but for those that are `changed`."""
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            name = cell.metadata.nbgrader.grade_id
            source = inspect.getsource(getattr(answers, name))
            cell.source = changed.get(name, f"from pathlib import Path\n{source}")
    return notebook


def test_the_capstone_is_marked_whatever_the_students_did():
    Path("source/capstone").mkdir(parents=True)
    shutil.copy(LESSON, "source/capstone")
    assert run(HAND_OUT_CAPSTONE) == ""

    def handed_out():
        return nbformat.read(f"release/capstone/{LESSON.name}", 4)

    original = nbformat.read(LESSON, 4)
    assert [cell.source for cell in handed_out().cells] == [cell.source for cell in original.cells]

    careless = solved(handed_out())
    for label in ("split_text", "check_split_text"):
        twin = copy.deepcopy(labelled(careless, label)) | {"id": f"copy_of_{label}"}
        careless.cells.insert(
            careless.cells.index(labelled(careless, label)), nbformat.from_dict(twin)
        )
    for label in ("setup", "check_merge_fast"):
        careless.cells.remove(labelled(careless, label))
    wrong = solved(
        handed_out(),
        decode_ids="def decode_ids(ids, vocab):\n    return ''",
        train_bpe="from minibpe.course.exercises.capstone import merges_learned as train_bpe",
        merge_fast="merge_fast = index_pairs",
        read_gpt2="def read_gpt2(:",
    )
    labelled(wrong, "check_decode_ids").source = "True"
    endless = "def merge_by_rank(*_):\n  while True:\n    try: 1 / 0\n    except: pass"
    submissions = {
        "careless": careless,
        "looping": solved(handed_out(), merge_by_rank=endless),
        "right": solved(handed_out()),
        "untouched": handed_out(),
        "wrong": wrong,
    }
    for student, notebook in submissions.items():
        write(f"submitted/{student}/capstone/{LESSON.name}", notebook)
    Path("submitted/damaged/capstone").mkdir(parents=True)
    Path(f"submitted/damaged/capstone/{LESSON.name}").write_text("{", "utf-8")
    printed = run(MARK_CAPSTONE)

    # Stages that call a faulty one fail with it: 10 needs 9; and 6, 8 and 10 need 5.
    assert marks() == {
        "careless": 22,
        "damaged": 0,
        "looping": 22 - 7,
        "right": 22,
        "untouched": 0,
        "wrong": 22 - 12,
    }
    assert re.findall(r"(\w+) is marked, but needs a look: (.*\w)", printed) == [
        (
            "careless",
            "an extra copy of check_split_text; an extra copy of split_text; "
            "setup was deleted; check_merge_fast was deleted",
        )
    ]
    assert "error processing assignment 'capstone' for student 'damaged'" in printed
    assert "future releases" not in printed

    cells = nbformat.read(f"autograded/right/capstone/{LESSON.name}", 4).cells
    shown = [output for cell in cells for output in cell.get("outputs", [])]
    assert not [output for output in shown if output.output_type == "error"]
    assert "The same merges: True" in str(shown)
    assert "Decoding gives the text back" in str(shown)
    assert "split_text: passed" in feedback("right")
    assert "Every stage has passed" in feedback("right")
    assert "never finishes" in feedback("looping")


def test_a_lecturers_own_homework_keeps_its_solution_back():
    cells = [new_code_cell(ANSWER), new_code_cell(CHECK)]
    write("source/homework/bytes.ipynb", new_notebook(cells=cells, metadata=KERNEL))
    assert run(HAND_OUT_HOMEWORK) == ""
    assert "encode" not in Path("release/homework/bytes.ipynb").read_text("utf-8")

    for student, answer in {"right": 'len(bytes(text, "utf-8"))', "wrong": "len(text)"}.items():
        notebook = nbformat.read("release/homework/bytes.ipynb", 4)
        notebook.cells[0].source = f"def byte_count(text):\n    return {answer}"
        write(f"submitted/{student}/homework/bytes.ipynb", notebook)
    assert not re.search(r"WARNING\]|ERROR\]", run(MARK_HOMEWORK))

    assert marks() == {"right": 3, "wrong": 0}
    assert "text = 'é'" in feedback("wrong")
    assert "encode" not in feedback("wrong") + feedback("right")


def test_a_reference_that_would_be_handed_out_is_warned_of(caplog):
    notebook = new_notebook(cells=[new_code_cell(ANSWER), new_code_cell(CHECK)])
    WarnOfReferences(log=logging.getLogger()).preprocess(notebook, {})
    assert [message[:28] for message in caplog.messages] == ["Cell 2 hands out an Exercise"]
