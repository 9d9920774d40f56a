"""Put the lessons in a folder of the student's, and open JupyterLab there."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from minibpe.course.notebooks import Notebook, find_notebooks, lessons_folder, require_course_extra
from minibpe.course.publishing.pages import in_language
from minibpe.course.setup.checkout import changes, course_commit
from minibpe.course.setup.edits import digest, fingerprint, holds_solutions, was_released
from minibpe.course.setup.saved_views import saved_views_option
from minibpe.errors import MinibpeError
from minibpe.support.files import PathLike, as_path, write_atomically
from minibpe.support.language import ENGLISH, languages

RECORD = ".minibpe-lessons.json"  # each lesson's checksums as copied, and the folder's options
CHECKPOINTS = ".ipynb_checkpoints"  # where JupyterLab keeps a copy of each notebook that it opens

Record = dict[str, Any]
Say = Callable[[str], None]
EVERY_OPTION = [{"solutions": a, "lecture": b} for a in (True, False) for b in (True, False)]


def copy_lessons(
    folder: PathLike,
    *,
    language: str = ENGLISH,
    solutions: bool | None = None,
    lecture: bool | None = None,
    restore: bool = False,
    say: Say = lambda message: None,
) -> dict[str, str]:
    """Copy the lessons, never over one that has been edited since we copied it.

    The folder is laid out like notebooks/, and remembers whether it was given `solutions`, and the
    speaker's notes and slides of the `lecture`.
    Returns each file's path in it with "copied", "updated", "up to date", "kept" or "removed".
    """
    folder, lessons = as_path(folder), originals(language)
    root = lessons_folder().resolve()
    if folder.resolve().is_relative_to(root):
        if solutions is False or folder.resolve() != root:
            raise MinibpeError(f"{root} is for the course's originals. Choose another folder.")
        say("These are the course's originals. To work in a copy of your own, name no folder.")
        return dict.fromkeys(lessons, "up to date")
    record = read_record(folder / RECORD)
    for option, choice in (("solutions", solutions), ("lecture", lecture)):
        if choice is not None:
            record[option] = choice
    if record.get("solutions", True):
        bring_work_along(folder, record, say)
    else:  # another edition in this folder must lose its solutions too
        for other in editions():
            lessons |= {name: each for name, each in originals(other).items() if name in record}

    outcomes = {}
    for name, original in lessons.items():
        lesson = as_handed_out(original, record, Path(name).parent.name or ENGLISH)
        outcome = what_to_do(name, read(folder / name), lesson, record, restore)
        outcomes[name] = outcome
        if outcome == "kept":
            record.setdefault(name, digest(lesson))
            is_outdated = record[name] != digest(lesson)
            news = " The course has a newer version: rename yours, and add --restore to get it."
            say(f"Kept your {name}.{news if is_outdated else ''}")
        elif outcome != "removed":
            if outcome != "up to date":
                remove_checkpoint(folder, name, record)
                write_atomically(folder / name, lesson)
            # An original that JupyterLab has saved holds someone's work, so it counts as edited.
            is_work = b'"codemirror_mode":' in lesson
            record[name] = "" if is_work else digest(lesson)
            record[f"cells of {name}"] = "" if is_work else fingerprint(lesson)
    write_atomically(folder / RECORD, json.dumps(record, indent=1))
    if not record.get("solutions", True):
        name_those_with_solutions(folder, say)
    return outcomes


def what_to_do(name: str, theirs: bytes | None, ours: bytes, record: Record, restore: bool) -> str:
    if theirs is None:
        return "removed" if name in record and not restore else "copied"
    was_saved = digest(theirs) != record.get(name)
    if theirs == ours or (was_saved and fingerprint(theirs) == fingerprint(ours)):
        return "up to date"  # and the outputs of their own run stay
    return "updated" if is_unedited(name, theirs, record) else "kept"


def is_unedited(name: str, theirs: bytes, record: Record) -> bool:
    return (
        digest(theirs) == record.get(name)
        or fingerprint(theirs) == record.get(f"cells of {name}")
        or was_released(theirs)
    )


def remove_checkpoint(folder: Path, name: str, record: Record) -> None:
    """It would keep the old version, with its solutions, in a folder that is handed out."""
    lesson = folder / name
    checkpoint = lesson.parent / CHECKPOINTS / f"{lesson.stem}-checkpoint.ipynb"
    if (saved := read(checkpoint)) and is_unedited(name, saved, record):
        checkpoint.unlink()


def name_those_with_solutions(folder: Path, say: Say) -> None:
    for edition in (folder, *(folder / language for language in languages())):
        for path in sorted([*edition.glob("*.ipynb"), *edition.glob(f"{CHECKPOINTS}/*.ipynb")]):
            if holds_solutions(read(path) or b""):
                advice = "Delete those cells, or move the file away and add --restore."
                say(f"{path} may hold your work, so it still holds solutions. {advice}")


def editions() -> list[str]:
    return [language for language in languages() if lessons_folder(language).is_dir()]


def originals(language: str) -> dict[str, bytes]:
    """Each lesson by its path from notebooks/. In a checkout, it is the version that git has."""
    root = lessons_folder()
    changed = changes(root)
    lessons = {}
    for path in find_notebooks(lessons_folder(language)):
        name = path.relative_to(root).as_posix()
        lessons[name] = changed[name].original if name in changed else path.read_bytes()
    return {name: lesson for name, lesson in lessons.items() if lesson}


def bring_work_along(folder: Path, record: Record, say: Say) -> None:
    """Copy whatever was edited or added in a checkout's notebooks/, each version once."""
    root = lessons_folder()
    changed = changes(root)
    for name, change in changed.items():
        key, target, work = f"notebooks/{name}", folder / name, digest(change.work)
        was_only_saved = fingerprint(change.work) == fingerprint(change.started_from)
        if not change.work or was_only_saved or record.get(key) == work:
            continue
        theirs = read(target)
        if theirs is None or theirs == change.work or is_unedited(name, theirs, record):
            start = change.started_from
            if start and target.suffix == ".ipynb":
                start = as_handed_out(start, record, Path(name).parent.name or ENGLISH)
            record[name] = digest(start)
        else:  # there is other work under that name
            target = target.with_stem(f"{target.stem}-{work[:6]}")
        write_atomically(target, change.work)
        record[key] = work
        say(f"Copied your work in {key} to {target}.")
    if any(change.original for change in changed.values()):
        undo = f"git checkout {course_commit(root)} -- notebooks"
        say(f"Your edits in notebooks/ are in {folder} too. To clear the way for git pull: {undo}")


def as_handed_out(lesson: bytes, options: Record, language: str = ENGLISH) -> bytes:
    require_course_extra("anywidget", "babel", "bs4", "markdown_it", "nbformat")
    from nbformat.v4 import reads, writes

    notebook = reads(lesson)
    version = version_for(notebook, options, language)
    return lesson if version == notebook else f"{writes(version)}\n".encode()


def version_for(notebook: Notebook, options: Record, language: str) -> Notebook:
    from minibpe.course.publishing.student_version import student_version

    solutions, lecture = options.get("solutions", True), options.get("lecture", False)
    with in_language(language):
        return student_version(notebook, solutions=solutions, lecture=lecture)


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.exists() else None
    except OSError as error:
        reason = error.strerror
        raise MinibpeError(f"Cannot read {path}: {reason}. Choose another folder.") from error


def read_record(path: Path) -> Record:
    """Without a readable record, every lesson that differs from ours counts as edited."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def trust_lessons() -> None:
    """Let JupyterLab run the scripts in our saved outputs, so that the steppers work at once.

    A signature belongs to a notebook's content, not to its name. So signing our originals trusts
    every exact copy of them, and nothing that someone else wrote or changed. JupyterLab itself
    signs a trusted notebook again each time that the student saves it.
    """
    require_course_extra("nbformat")
    from nbformat.sign import NotebookNotary
    from nbformat.v4 import reads

    notary = NotebookNotary()
    for language in editions():
        for notebook in map(reads, originals(language).values()):
            for options in EVERY_OPTION:
                notary.sign(version_for(notebook, options, language))
    notary.store.close()


def open_lab(folder: PathLike, options: Sequence[str] = ()) -> None:
    """Trust the lessons, and serve `folder` in JupyterLab, at the first, until it is shut down."""
    require_course_extra("jupyterlab", "anywidget")
    from jupyterlab.labapp import LabApp

    trust_lessons()
    folder, first = as_path(folder).resolve(), find_notebooks()[0].name
    start = f"/lab/tree/{quote(first)}" if (folder / first).exists() else "/lab"
    settings = [f"--LabApp.default_url={start}", f"--ServerApp.root_dir={folder}"]
    LabApp.launch_instance([*settings, saved_views_option(), *options])  # type: ignore[no-untyped-call]
