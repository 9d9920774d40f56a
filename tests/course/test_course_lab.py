"""The lessons reach a student's folder without ever costing them their work."""

import gzip
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from nbformat import v4
from nbformat.sign import NotebookNotary

from minibpe.cli import coursework
from minibpe.course import notebooks
from minibpe.course.notebooks import lessons_folder, read_notebook, write_notebook
from minibpe.course.setup import doctor
from minibpe.course.setup.lab import RECORD, copy_lessons, trust_lessons
from minibpe.errors import MinibpeError
from minibpe.support import language

STORED = Path(__file__).parents[1] / "stored" / "lesson-folder"


def write(path, source, **metadata):
    cell = v4.new_code_cell(source, id="only")
    write_notebook(path, v4.new_notebook(cells=[cell], metadata=metadata))


def source(path):
    return read_notebook(path).cells[0].source


def is_trusted(path):
    return NotebookNotary().check_signature(read_notebook(path))


@pytest.fixture
def ours(tmp_path, monkeypatch):
    folder = tmp_path / "package" / "notebooks"
    write(folder / "a.ipynb", "first a")
    write(folder / "b.ipynb", "first b")
    monkeypatch.setattr(notebooks, "bundled", lambda name: folder)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    return folder


def test_a_new_version_replaces_only_unedited_lessons(ours, tmp_path):
    mine = tmp_path / "我的 course"
    assert copy_lessons(mine) == {"a.ipynb": "copied", "b.ipynb": "copied"}
    write(mine / "a.ipynb", "my answer")
    write(ours / "a.ipynb", "second a")
    write(ours / "b.ipynb", "second b")
    assert copy_lessons(mine) == {"a.ipynb": "kept", "b.ipynb": "updated"}
    assert copy_lessons(mine) == {"a.ipynb": "kept", "b.ipynb": "up to date"}
    assert [source(mine / "a.ipynb"), source(mine / "b.ipynb")] == ["my answer", "second b"]


@pytest.mark.parametrize("record", [b"", b"[1]", b"7", b"\xff"])
def test_with_a_damaged_record_nothing_is_overwritten(ours, tmp_path, record):
    write(tmp_path / "a.ipynb", "my own notebook")
    (tmp_path / RECORD).write_bytes(record)
    assert copy_lessons(tmp_path) == {"a.ipynb": "kept", "b.ipynb": "copied"}
    assert source(tmp_path / "a.ipynb") == "my own notebook"


def test_the_originals_folder_is_left_as_it_is(ours):
    assert set(copy_lessons(ours).values()) == {"up to date"}
    assert not (ours / RECORD).exists()


def test_a_file_is_no_folder(ours, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(MinibpeError, match="Choose another"):
        copy_lessons(tmp_path / "file")


def test_only_our_own_content_is_trusted(ours, tmp_path):
    copy_lessons(tmp_path)
    write(tmp_path / "b.ipynb", "from a stranger")
    assert not is_trusted(tmp_path / "a.ipynb")
    trust_lessons()
    assert is_trusted(tmp_path / "a.ipynb")
    assert not is_trusted(tmp_path / "b.ipynb")


def test_a_newer_original_is_announced_only_when_there_is_one(ours, tmp_path):
    copy_lessons(tmp_path)
    write(tmp_path / "a.ipynb", "my a")
    write(tmp_path / "b.ipynb", "my b")
    write(ours / "b.ipynb", "second b")
    said = []
    copy_lessons(tmp_path, say=said.append)
    assert said[0] == "Kept your a.ipynb."
    assert said[1].startswith("Kept your b.ipynb. The course has a newer version")


def test_a_deleted_or_renamed_lesson_comes_back_only_when_asked_for(ours, tmp_path):
    copy_lessons(tmp_path)
    (tmp_path / "a.ipynb").unlink()
    (tmp_path / "b.ipynb").rename(tmp_path / "mine.ipynb")
    write(ours / "a.ipynb", "second a")
    write(ours / "c.ipynb", "a new lesson")
    assert list(copy_lessons(tmp_path).values()) == ["removed", "removed", "copied"]
    assert list(copy_lessons(tmp_path).values()) == ["removed", "removed", "up to date"]
    assert sorted(path.stem for path in tmp_path.glob("*.ipynb")) == ["c", "mine"]
    assert list(copy_lessons(tmp_path, restore=True).values()) == ["copied", "copied", "up to date"]
    assert source(tmp_path / "a.ipynb") == "second a"


def test_a_folder_that_the_first_release_made(ours, tmp_path):
    shutil.copy(STORED / RECORD, tmp_path)
    released = gzip.decompress((STORED / "01_bytes_and_characters.ipynb.gz").read_bytes())
    (tmp_path / "01_bytes_and_characters.ipynb").write_bytes(released)
    write(tmp_path / "02_words.ipynb", "my answer")
    for name in ("00_start_here", "02_words", "01_bytes_and_characters"):
        write(ours / f"{name}.ipynb", "today's")
    assert copy_lessons(tmp_path) == {
        "00_start_here.ipynb": "removed",
        "02_words.ipynb": "kept",
        "01_bytes_and_characters.ipynb": "updated",
        "a.ipynb": "copied",
        "b.ipynb": "copied",
    }
    assert source(tmp_path / "02_words.ipynb") == "my answer"


def open_run_and_save(path):
    """What JupyterLab does to a notebook in which nothing is typed."""
    checkpoints = path.parent / ".ipynb_checkpoints"
    checkpoints.mkdir(exist_ok=True)
    notebook = read_notebook(path)
    notebook.metadata.language_info = {"name": "python", "codemirror_mode": "ipython"}
    for cell in notebook.cells:
        cell.metadata = {"editable": True, "tags": [], "slideshow": {}} | cell.metadata
        if cell.cell_type == "code":
            cell.update(execution_count=9, outputs=[v4.new_output("stream", text="ran")])
    notebook.cells.append(v4.new_code_cell(""))
    write_notebook(path, notebook)
    shutil.copy(path, checkpoints / f"{path.stem}-checkpoint.ipynb")


def test_a_lesson_that_was_only_run_keeps_its_outputs_until_there_is_a_new_one(ours, tmp_path):
    copy_lessons(tmp_path)
    open_run_and_save(tmp_path / "a.ipynb")
    assert copy_lessons(tmp_path)["a.ipynb"] == "up to date"
    assert read_notebook(tmp_path / "a.ipynb").cells[0].outputs
    write(ours / "a.ipynb", "second a")
    assert copy_lessons(tmp_path)["a.ipynb"] == "updated"
    assert source(tmp_path / "a.ipynb") == "second a"


@pytest.mark.parametrize(
    "edit",
    [{"tags": ["lecture"]}, {"slideshow": {"slide_type": "skip"}}, {"nbgrader": {"points": 5}}],
)
def test_a_lecturers_tags_and_points_are_edits(ours, tmp_path, edit):
    copy_lessons(tmp_path)
    notebook = read_notebook(tmp_path / "a.ipynb")
    notebook.cells[0].metadata.update(edit)
    write_notebook(tmp_path / "a.ipynb", notebook)
    write(ours / "a.ipynb", "second a")
    assert copy_lessons(tmp_path)["a.ipynb"] == "kept"


@pytest.mark.parametrize("stored", ["lesson-folder", "lesson-folder-v2"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_released_lesson_that_was_saved_is_judged_by_its_cells(ours, tmp_path, stored, edited):
    name, said = "01_bytes_and_characters.ipynb", []
    shutil.copy(STORED.with_name(stored) / RECORD, tmp_path)
    released = gzip.decompress((STORED.with_name(stored) / f"{name}.gz").read_bytes())
    (tmp_path / name).write_bytes(released.replace(b"import ", b"import  ", int(edited)))
    open_run_and_save(tmp_path / name)
    write(ours / name, "today's")
    outcomes = copy_lessons(tmp_path, solutions=False, say=said.append)
    assert outcomes[name] == ("kept" if edited else "updated")
    assert any(f"{name} may hold your work, so it still" in line for line in said) == edited


def test_every_solution_is_taken_out_or_named(ours, tmp_path):
    solution = v4.new_markdown_cell("<details>secret</details>", metadata={"tags": ["solution"]})
    for name in ("a", "b", "zh-Hans/a"):
        cells = [v4.new_code_cell("task"), solution]
        write_notebook(ours / f"{name}.ipynb", v4.new_notebook(cells=cells))
    mine, said = tmp_path / "mine", []
    copy_lessons(mine)
    copy_lessons(mine, language="zh-Hans")
    open_run_and_save(mine / "a.ipynb")
    (mine / "b.ipynb").write_bytes((mine / "b.ipynb").read_bytes().replace(b"task", b"my work"))
    copy_lessons(mine, solutions=False, say=said.append)
    left = [path for path in mine.rglob("*.ipynb") if b"secret" in path.read_bytes()]
    assert left == [mine / "b.ipynb"]
    assert said[-1].startswith(f"{mine / 'b.ipynb'} may hold your work, so it still")


def test_an_answer_is_folded_in_any_front_end_and_is_trusted(ours, tmp_path):
    metadata = {"tags": ["answer"], "jupyter": {"outputs_hidden": True}}
    answer = v4.new_code_cell(
        "1", metadata=metadata, outputs=[v4.new_output("stream", text="4\n2")]
    )
    write_notebook(ours / "zh-Hans" / "a.ipynb", v4.new_notebook(cells=[answer]))
    copy_lessons(tmp_path, language="zh-Hans")
    trust_lessons()
    [output] = read_notebook(tmp_path / "zh-Hans/a.ipynb").cells[0].outputs
    assert output.data["text/html"].startswith("<details") and "4\n2" in output.data["text/html"]
    assert output.data["text/plain"] == "答案"
    assert is_trusted(tmp_path / "zh-Hans/a.ipynb")


def test_a_folder_without_solutions_stays_so_and_is_trusted(ours, tmp_path):
    hint = "<details><summary>Hint</summary>\n\nCount.\n\n</details>"
    cells = [
        v4.new_markdown_cell(hint),
        v4.new_markdown_cell("<details>secret</details>", metadata={"tags": ["solution"]}),
        v4.new_code_cell("print('青')"),
    ]
    write_notebook(ours / "a.ipynb", v4.new_notebook(cells=cells))
    copy_lessons(tmp_path, solutions=False)
    copy_lessons(tmp_path)
    trust_lessons()
    handed_out = tmp_path / "a.ipynb"
    assert [cell.source for cell in read_notebook(handed_out).cells] == [hint, "print('青')"]
    assert is_trusted(handed_out)
    assert copy_lessons(tmp_path, solutions=True)["a.ipynb"] == "updated"
    assert handed_out.read_bytes() == (ours / "a.ipynb").read_bytes()
    with pytest.raises(MinibpeError, match="originals"):
        copy_lessons(ours, solutions=False)


def test_the_lectures_own_cells_are_only_for_a_folder_that_asks(ours, tmp_path):
    note = v4.new_markdown_cell("Speaker", metadata={"tags": ["lecture-only"]})
    write_notebook(ours / "a.ipynb", v4.new_notebook(cells=[v4.new_code_cell("1"), note]))
    copy_lessons(tmp_path / "student")
    copy_lessons(tmp_path / "lecturer", lecture=True)
    copy_lessons(tmp_path / "lecturer")
    trust_lessons()
    for name, sources in (("student", ["1"]), ("lecturer", ["1", "Speaker"])):
        assert [cell.source for cell in read_notebook(tmp_path / name / "a.ipynb").cells] == sources
        trust = next(f for f in doctor.examine(tmp_path / name) if f.topic == "trust")
        assert trust.status == doctor.OK


def test_two_editions_share_a_folder(ours, tmp_path, monkeypatch):
    (tmp_path / "zh-Hans.po").touch()
    monkeypatch.setattr(language, "CATALOGUES", tmp_path)
    write(ours / "zh-Hans" / "a.ipynb", "第一")
    mine = tmp_path / "mine"
    assert copy_lessons(mine, language="zh-Hans") == {"zh-Hans/a.ipynb": "copied"}
    trust_lessons()
    assert next(f for f in doctor.examine(mine) if f.topic == "trust").status == doctor.OK
    write(mine / "zh-Hans" / "a.ipynb", "我的答案")
    assert copy_lessons(mine) == {"a.ipynb": "copied", "b.ipynb": "copied"}
    assert copy_lessons(mine, language="zh-Hans") == {"zh-Hans/a.ipynb": "kept"}
    assert [source(mine / "a.ipynb"), source(mine / "zh-Hans/a.ipynb")] == ["first a", "我的答案"]
    with pytest.raises(MinibpeError, match="Choose one of: en, zh-Hans"):
        lessons_folder("fr")


@pytest.mark.parametrize(
    "arguments, folder",
    [
        ("--port=8890 other", "other"),
        ("--port 8890 other", "other"),
        ("--no-browser other --allow-root", "other"),
        ("--allow-root other --ip 127.0.0.1", "other"),
        ("-y other", "other"),
        ("--ServerApp.port 8890", "minibpe-lessons"),
    ],
)
def test_the_folder_is_found_among_jupyters_options(ours, tmp_path, monkeypatch, arguments, folder):
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(coursework, "open_lab", lambda *given: opened.append(given))
    assert CliRunner().invoke(coursework.lab, arguments).exit_code == 0
    assert opened == [(folder, [word for word in arguments.split() if word != folder])]
    assert source(tmp_path / folder / "a.ipynb") == "first a"


def test_two_folders_are_refused(ours, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(coursework.lab, "--copy-only my --port=8890 course")
    assert "Name one folder, not my and course." in result.output


def test_work_in_the_originals_survives_where_git_cannot_tell(ours, tmp_path):
    write(ours / "a.ipynb", "my answer", language_info={"name": "python", "codemirror_mode": "x"})
    copy_lessons(tmp_path)
    write(ours / "a.ipynb", "second a")
    assert copy_lessons(tmp_path)["a.ipynb"] == "kept"
    assert source(tmp_path / "a.ipynb") == "my answer"


@pytest.fixture
def git(ours):
    """Make the originals a checkout, whose branch `newer` stands for the next release."""
    if not shutil.which("git"):
        pytest.skip("needs git")

    def git(command):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        arguments = ["git", *identity, *command.split()]
        return subprocess.run(arguments, cwd=ours.parent, capture_output=True, text=True).stdout

    for command in ("init -b main", "add .", "commit -m first", "switch -c newer"):
        git(command)
    write(ours / "a.ipynb", "second a")
    git("commit -am second")
    git("switch main")
    return git


def test_in_a_checkout_changed_and_added_notebooks_are_not_trusted(ours, git):
    write(ours / "b.ipynb", "changed by someone")
    write(ours / "下載.ipynb", "from a stranger")
    trust_lessons()
    assert [path.name for path in ours.iterdir() if is_trusted(path)] == ["a.ipynb"]


@pytest.mark.parametrize(
    "commands",
    [
        [],
        ["add ."],
        ["pull --autostash . newer"],
        ["stash", "pull . newer", "stash pop"],
        ["commit -am mine", "pull --no-rebase . newer"],
        ["commit -am mine", "pull --rebase . newer"],
    ],
    ids=", ".join,
)
def test_work_done_in_the_checkout_moves_to_the_students_folder(ours, git, tmp_path, commands):
    write(ours / "a.ipynb", "my answer")
    (ours / "我的书.txt").write_bytes(b"my book")
    for command in commands:
        git(command)
    pulled = any("pull" in command for command in commands)
    assert (b"<<<<<<<" in (ours / "a.ipynb").read_bytes()) == pulled

    mine, said = tmp_path / "mine", []
    assert copy_lessons(mine, say=said.append) == {"a.ipynb": "kept", "b.ipynb": "copied"}
    assert ("newer version" in said[-1]) == pulled
    git(said[-2].partition(": git ")[2])  # as advised
    assert source(ours / "a.ipynb") == ("second a" if pulled else "first a")
    assert copy_lessons(mine)["a.ipynb"] == "kept"
    assert source(mine / "a.ipynb") == "my answer"
    assert (mine / "我的书.txt").read_bytes() == b"my book"


def test_work_in_both_places_is_kept_and_copied_once(ours, git, tmp_path):
    mine = tmp_path / "mine"
    copy_lessons(mine)
    write(mine / "a.ipynb", "in my folder")
    write(ours / "a.ipynb", "in the checkout")
    copy_lessons(mine)
    (second,) = mine.glob("a-*.ipynb")
    assert [source(mine / "a.ipynb"), source(second)] == ["in my folder", "in the checkout"]
    write(second, "and more")
    copy_lessons(mine)
    assert source(second) == "and more"


def test_a_lecturers_own_files_are_not_handed_out(ours, git, tmp_path):
    write(ours / "a.ipynb", "solved")
    (ours / "answers.py").write_bytes(b"solved")
    copy_lessons(tmp_path / "class", solutions=False)
    assert not any(b"solved" in path.read_bytes() for path in (tmp_path / "class").iterdir())


def test_an_original_that_was_only_run_is_no_work_to_bring_along(ours, git, tmp_path):
    (ours.parent / ".git/info/exclude").write_text(".ipynb_checkpoints")
    open_run_and_save(ours / "a.ipynb")
    assert copy_lessons(tmp_path / "mine") == {"a.ipynb": "copied", "b.ipynb": "copied"}
