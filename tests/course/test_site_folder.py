"""Exporting again keeps the site true to its notebooks, and harms no file of anyone else's."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from nbformat import v4

from minibpe.course.notebooks import write_notebook
from minibpe.course.publishing import export as exporting
from minibpe.course.publishing import site_folder
from minibpe.course.publishing.export import export
from minibpe.course.publishing.worksheet import worksheet
from minibpe.errors import MinibpeError, MinibpeWarning

STORED = Path(__file__).parents[1] / "stored"
RELEASED_SITES = ["site-v1", "site-v2"]  # of "kept" and "gone too"

pytestmark = pytest.mark.filterwarnings("error::minibpe.errors.MinibpeWarning")


def write_lessons(folder, *names, text="text"):
    for name in names:
        notebook = v4.new_notebook(cells=[v4.new_markdown_cell(text)])
        write_notebook(folder / f"{name}.ipynb", notebook)
    return folder


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def mine(tmp_path):
    return write_lessons(tmp_path / "mine", "kept", "gone too")


@pytest.fixture
def course(tmp_path, monkeypatch):
    folder = write_lessons(tmp_path / "course", "kept")
    monkeypatch.setattr(exporting, "lessons_folder", lambda lang: folder / lang.removeprefix("en"))
    return folder


@pytest.mark.parametrize("released", [None, *RELEASED_SITES])
def test_a_deleted_lesson_goes_and_nothing_else_does(site, mine, tmp_path, released):
    shutil.copytree(STORED / released, site) if released else export(site, mine)
    shutil.copy(site / "gone too.html", site / "my copy.html")
    worksheet("old older", site / "sheet.html", merges=1)
    write_lessons(site / "notebooks", "homework")
    others = ["my copy.html", "sheet.html", "notebooks/homework.ipynb"]
    theirs = {name: (site / name).read_bytes() for name in others}
    (mine / "gone too.ipynb").unlink()
    export(site, mine)
    assert contents(site) == contents(export(tmp_path / "fresh", mine).parent) | theirs


def test_an_edited_file_is_neither_replaced_nor_deleted(site, mine):
    export(site, mine)
    write_lessons(site / "notebooks", "gone too", text="my answers")
    before = contents(site)
    with pytest.raises(MinibpeError, match="gone too.ipynb exists"):
        export(site, mine)
    assert contents(site) == before
    (mine / "gone too.ipynb").unlink()
    with pytest.warns(MinibpeWarning, match="so it is kept"):
        export(site, mine)
    assert b"my answers" in (site / "notebooks/gone too.ipynb").read_bytes()


def test_notebooks_that_lie_where_the_site_keeps_its_own_stay_the_lecturers(site):
    notebooks = write_lessons(site / "notebooks", "a", "b")
    export(site, notebooks)
    with pytest.warns(MinibpeWarning, match="made from notebooks, and now holds a.ipynb"):
        export(site, notebooks / "a.ipynb")
    assert (notebooks / "b.ipynb").is_file() and not (site / "b.html").exists()


@pytest.mark.parametrize("released", [None, *RELEASED_SITES])
def test_the_course_replaces_a_lecturers_site_only_when_told_to(site, mine, course, released):
    shutil.copytree(STORED / released, site) if released else export(site, mine)
    before = contents(site)
    with pytest.raises(MinibpeError, match="--replace"):
        export(site)
    assert contents(site) == before
    export(site, replace=True)
    export(site)
    assert not (site / "gone too.html").exists()


def test_the_course_is_exported_over_a_released_site_of_itself(site, course):
    shutil.copytree(STORED / "site-v1", site)
    write_lessons(course, "gone too", "new")
    export(site)
    assert (site / "new.html").is_file()


def test_a_damaged_record_is_named(site, mine):
    export(site, mine)
    (site / "assets/site.json").write_text("[]")
    with pytest.raises(MinibpeError, match="site.json is damaged"):
        export(site, mine)


@pytest.mark.parametrize("writes", range(8))
def test_an_export_may_be_stopped_at_any_write(site, mine, tmp_path, monkeypatch, writes):
    def interrupted_export():
        allowed = iter(range(writes))

        def write(path, content, real=site_folder.write_atomically):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            real(path, content)

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(site_folder, "write_atomically", write)
            export(site, mine)

    for text in ("first", "second"):
        write_lessons(mine, "kept", "gone too", text=text)
        interrupted_export()
    export(site, mine)
    write_lessons(mine, "kept", "gone too", text="third")
    interrupted_export()
    (mine / "gone too.ipynb").unlink()
    write_lessons(mine, "kept", text="fourth")
    export(site, mine)
    assert contents(site) == contents(export(tmp_path / "fresh", mine).parent)


def test_a_released_site_that_an_interruption_had_spoiled_is_mended(site, tmp_path):
    shutil.copytree(STORED / "site-v2-interrupted", site)
    mine = write_lessons(tmp_path / "mine", "kept", text="new")
    export(site, mine)
    assert contents(site) == contents(export(tmp_path / "fresh", mine).parent)


def test_a_lecturers_notebook_never_gives_way_to_the_students_version(site):
    notebooks = write_lessons(site / "notebooks", "a")
    before = contents(site)
    with pytest.raises(MinibpeError, match="Export to another folder"):
        export(site, notebooks, project="https://example.org/course")
    assert contents(site) == before


def test_a_worksheet_and_a_site_never_replace_each_other(site, mine):
    export(site, mine)
    with pytest.raises(MinibpeError, match="is a page of a site"):
        worksheet("old older", site / "index.html", merges=1)
    worksheet("old older", site / "sheet.html", merges=1)
    with pytest.raises(MinibpeError, match="sheet.html exists, and holds a worksheet"):
        export(site, write_lessons(mine, "sheet"))


def test_notebooks_in_subfolders_are_named(mine):
    write_lessons(mine / "week 2", "later")
    write_lessons(mine / ".ipynb_checkpoints", "kept-checkpoint")
    for _ in range(2):  # the second time, the site holds notebooks too
        with pytest.warns(MinibpeWarning, match="week 2 are left out: later.ipynb") as warnings:
            export(mine / "site", mine)
        assert len(warnings) == 1
