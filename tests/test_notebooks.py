"""The committed lessons are fit to read, and their exercises work. nbval runs them."""

import ast
import math
import re
from urllib.parse import unquote

import pytest
from nbformat.v4 import reads

from minibpe.course import check
from minibpe.course.exercises import all_exercises
from minibpe.course.notebooks import missing_library, read_notebook
from minibpe.course.setup.lab import as_handed_out
from minibpe.support.files import bundled
from tools.reading_time import main_path
from tools.refresh import problems

FOLDER = bundled("notebooks")
LESSONS = sorted(path.stem for path in FOLDER.glob("[0-9][0-9]_*.ipynb"))
CAPSTONE = "17_build_your_own"  # an assignment for three weeks


@pytest.fixture(params=LESSONS)
def path(request):
    return FOLDER / f"{request.param}.ipynb"


def exercise_cells(notebook):
    return [
        i for i, cell in enumerate(notebook.cells) if "exercise" in cell.metadata.get("tags", [])
    ]


def checked_name(source):
    """The function that an exercise cell checks, and the name of its exercise."""
    function, name = re.search(r'^check\((\w+)(?:, "(\w+)")?\)', source, re.MULTILINE).groups()
    return function, name or function


def imports_before(notebook, index):
    namespace = {}
    for cell in notebook.cells[: index + 1]:
        if cell.cell_type == "code":
            for statement in ast.parse(re.sub(r"(?m)^[%!].*|^\S+\?$", "", cell.source)).body:
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    exec(ast.unparse(statement), namespace)
    return namespace


def test_the_lessons_are_numbered_without_a_gap_and_the_readme_lists_them():
    assert [int(lesson[:2]) for lesson in LESSONS] == list(range(len(LESSONS)))
    readme = (FOLDER.parent / "README.md").read_text("utf-8")
    assert sorted(set(re.findall(r"\(notebooks/(\w+)\.ipynb\)", readme))) == LESSONS


def test_fit_to_commit(path):
    assert list(problems(read_notebook(path))) == []


def test_opens_with_a_title(path):
    assert read_notebook(path).cells[0].source.startswith("# ")


def test_links_lead_somewhere_and_onward(path):
    prose = "\n".join(c.source for c in read_notebook(path).cells if c.cell_type == "markdown")
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "code", prose)
    links = re.findall(r"\]\(([^)\s]+)\)", prose) + re.findall(r'(?:href|src)="([^"]+)"', prose)
    files = {unquote(link.partition("#")[0]) for link in links if not re.match(r"\w+:|#", link)}
    # Only the lessons are copied by `minibpe lab`, so a link out of their folder would break.
    assert files <= {f"{lesson}.ipynb" for lesson in LESSONS}
    for following in LESSONS[LESSONS.index(path.stem) + 1 :][:1]:
        assert f"{following}.ipynb" in files


@pytest.mark.parametrize("lesson", [lesson for lesson in LESSONS if lesson != CAPSTONE])
def test_the_main_path_takes_the_time_that_it_states_and_forty_minutes_at_most(lesson):
    notebook = read_notebook(FOLDER / f"{lesson}.ipynb")
    opening = notebook.cells[0].source
    stated = int(re.search(r"\*About (\d+) minutes", opening)[1])
    assert 5 * math.ceil(main_path(notebook).minutes / 5) == stated <= 40
    has_exercises = any(cell.source.startswith("## Exercises") for cell in notebook.cells)
    assert ("more for the exercises" in opening) == has_exercises


def test_side_topics_come_after_the_recap(path):
    prose = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"]
    order = ["## Exercises", "## Recap", "## Going further", "## Sources"]
    found = [line for source in prose if (line := source.partition("\n")[0]) in order]
    assert found == sorted(found, key=order.index) and {"## Recap", "## Sources"} <= set(found)


def test_has_one_written_question_with_a_folded_answer(path):
    cells = read_notebook(path).cells
    (place,) = (i for i, cell in enumerate(cells) if "question" in cell.metadata.get("tags", []))
    assert cells[place + 1].source.startswith("<details><summary>Answer</summary>")


@pytest.mark.parametrize("lesson", [*LESSONS[1:13], *LESSONS[18:]])
def test_has_two_to_four_exercises(lesson):
    assert 2 <= len(exercise_cells(read_notebook(FOLDER / f"{lesson}.ipynb"))) <= 4


def test_stubs_are_not_attempted_and_printed_solutions_pass(path):
    if library := missing_library(path):
        pytest.skip(f"this lesson needs {library}")
    notebook = read_notebook(path)
    for index in exercise_cells(notebook):
        task, stub, answer = notebook.cells[index - 1 : index + 2]
        assert task.cell_type == answer.cell_type == "markdown"
        function, name = checked_name(stub.source)

        namespace = imports_before(notebook, index)
        exec(stub.source, namespace)
        assert check(namespace[function], name).status == "not attempted"
        assert "not attempted" in stub.outputs[-1].data["text/plain"]

        following = notebook.cells[index + 2 : index + 3]
        solution = [c.source for c in following if "solution" in c.metadata.get("tags", [])]
        folds = "".join([answer.source, *solution])
        folded = dict(re.findall(r"(?s)<details>\s*<summary>(.*?)</summary>(.*?)</details>", folds))
        assert list(folded) == ["Hint", "Solution"]
        namespace = imports_before(notebook, index)
        namespace.pop(function, None)
        exec(
            re.search(r"(?s)(?:```|~~~)python\n(.*?)(?:```|~~~)", folded["Solution"])[1], namespace
        )
        result = check(namespace[function], name)
        assert result.status == "passed", result


@pytest.mark.parametrize(
    "lesson",
    sorted([*FOLDER.glob("[0-9]*.ipynb"), *FOLDER.glob("[!.]*/[0-9]*.ipynb")]),
    ids=lambda path: path.relative_to(FOLDER).as_posix(),
)
def test_a_lesson_without_solutions_keeps_its_exercises_and_defines_no_answer(lesson):
    notebook = read_notebook(lesson)
    handed_out = reads(as_handed_out(lesson.read_bytes(), {"solutions": False}))
    assert len(exercise_cells(handed_out)) == len(exercise_cells(notebook))
    for index in exercise_cells(handed_out):
        function, _ = checked_name(handed_out.cells[index].source)
        prose = [c.source for c in handed_out.cells[index:] if c.cell_type == "markdown"]
        assert f"def {function}(" not in "".join(prose)


def test_every_exercise_is_set_in_a_lesson():
    notebooks = [read_notebook(FOLDER / f"{lesson}.ipynb") for lesson in LESSONS]
    used = {checked_name(nb.cells[i].source)[1] for nb in notebooks for i in exercise_cells(nb)}
    graded = [cell.metadata.get("nbgrader", {}) for nb in notebooks for cell in nb.cells]
    used |= {marks["grade_id"] for marks in graded if marks.get("solution")}
    assert used == set(all_exercises())
