"""lab, export, worksheet, fetch and doctor: the commands for taking and giving the course."""

import os
from collections import Counter
from itertools import pairwise
from pathlib import Path

import click

from minibpe.cli import terminal
from minibpe.cli.encoding import exact_text
from minibpe.cli.terminal import show, show_json, visible
from minibpe.course.notebooks import require_course_extra
from minibpe.course.publishing.export import export as export_site
from minibpe.course.publishing.worksheet import PARTS
from minibpe.course.publishing.worksheet import worksheet as write_worksheet
from minibpe.course.setup.doctor import NOTE, OK, PROBLEM, examine
from minibpe.course.setup.fetch import ITEMS, fetch_all
from minibpe.course.setup.lab import copy_lessons, open_lab
from minibpe.errors import MinibpeError
from minibpe.support.files import as_path, data_folder
from minibpe.support.language import ENGLISH, languages

LESSONS_FOLDER, DATA_FOLDER = "minibpe-lessons", "minibpe-data"
COLOURS = {OK: "green", NOTE: "yellow", PROBLEM: "red", "failed": "red"}

in_language = click.option(
    "--lang", "language", type=click.Choice(languages()), default=ENGLISH, help="Which edition."
)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[FOLDER] [JUPYTERLAB OPTIONS]")
@in_language
@click.option("--solutions/--no-solutions", default=None, help="The folder remembers your choice.")
@click.option("--lecture/--no-lecture", default=None, help="Keep the speaker's notes. Likewise.")
@click.option("--restore", is_flag=True, help="Bring back lessons that you deleted or renamed.")
@click.option("--copy-only", is_flag=True, help="Do not open JupyterLab.")
def lab(
    arguments: tuple[str, ...],
    language: str,
    solutions: bool | None,
    lecture: bool | None,
    restore: bool,
    copy_only: bool,
) -> None:
    """Copy the lessons to a folder and open them in JupyterLab.

    FOLDER is minibpe-lessons by default. A lesson that you have edited is never overwritten.

    \b
        minibpe lab my-course --no-browser --port=8890
    """
    if not copy_only:
        require_course_extra("jupyterlab", "anywidget")
    folder, options = folder_and_options(arguments)
    outcomes = copy_lessons(
        folder, language=language, solutions=solutions, lecture=lecture, restore=restore, say=show
    )
    edition = folder if language == ENGLISH else str(Path(folder, language))
    counts = ", ".join(f"{n} {outcome}" for outcome, n in Counter(outcomes.values()).items())
    show(f"Lessons in {edition}: {counts}.")
    if "removed" in outcomes.values():
        show("--restore brings back the lessons that you deleted or renamed.")
    if not copy_only:
        open_lab(edition, options)


def folder_and_options(arguments: tuple[str, ...]) -> tuple[str, list[str]]:
    """In `--port 8890 --no-browser mine`, 8890 is an option's value and mine is the folder."""
    folders: list[str] = []
    options: list[str] = []
    for before, argument in pairwise(("", *arguments)):
        is_for_jupyter = argument.startswith("-") or takes_a_value(before)
        (options if is_for_jupyter else folders).append(argument)
    if len(folders) > 1:
        raise click.UsageError(f"Name one folder, not {' and '.join(folders)}.")
    return folders[0] if folders else LESSONS_FOLDER, options


def takes_a_value(argument: str) -> bool:
    if not argument.startswith("-") or "=" in argument:
        return False
    require_course_extra("jupyterlab")
    from jupyter_server.serverapp import flags
    from jupyterlab.labapp import LabApp

    return argument.lstrip("-") not in {*flags, *LabApp.flags}


@click.command()
@click.argument("folder", default="site")
@click.option("--source", metavar="PATH", help="Your own notebook, or folder of notebooks.")
@in_language
@click.option("--replace", is_flag=True, help="Write over a site that was made with --source.")
@click.option("--project", metavar="GIT_URL", help="Where students get the course from.")
@terminal.as_json
def export(
    folder: str,
    source: str | None,
    language: str,
    replace: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Write the course as an offline site, with slides.

    FOLDER is site by default. The pages show the outputs that the notebooks were saved with.
    """
    path = export_site(folder, source, lang=language, replace=replace, project=project)
    say_written(path, "Open it in a browser.", as_json)


@click.command()
@click.argument("text", required=False)
@click.option("--file", "-f", metavar="PATH", help="Read the text from this file.")
@click.option("--output", "-o", metavar="FILE", help="worksheet.html, or worksheet-PART.html.")
@click.option("--merges", type=int, default=5, help="How many rounds.")
@click.option("--end-of-word", default="", metavar="MARK", help="Such as </w>.")
@click.option("--part", type=click.Choice(PARTS), default="both", help="What the file holds.")
@in_language
@terminal.encoding
@terminal.as_json
def worksheet(
    text: str | None,
    file: str | None,
    output: str | None,
    merges: int,
    end_of_word: str,
    part: str,
    language: str,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Write a printable BPE-by-hand sheet and its answer key.

    Without TEXT, reads standard input.

    \b
        minibpe worksheet "low low lower lower lowest slow slow" --merges 5
    """
    text = exact_text(text, file, encoding).removeprefix("\ufeff")
    output = output or ("worksheet.html" if part == "both" else f"worksheet-{part}.html")
    path = write_worksheet(
        text, output, merges=merges, end_of_word=end_of_word, part=part, lang=language
    )
    say_written(path, "Print it from a browser.", as_json)


def say_written(path: Path, advice: str, as_json: bool) -> None:
    if as_json:
        show_json({"path": str(path)})
    else:
        show(f"Wrote {path}. {advice}")


@click.command()
@click.argument("folder", required=False)
@click.option(
    "--only",
    multiple=True,
    type=click.Choice([item.name for item in ITEMS]),
    metavar="NAME",
    help=f"Repeat for more: {', '.join(item.name for item in ITEMS)}.",
)
@terminal.as_json
def fetch(folder: str | None, only: tuple[str, ...], as_json: bool) -> None:
    """Download what the lessons use, to work offline.

    FOLDER is the one that MINIBPE_DATA names, or else minibpe-data. What it holds already is
    checked and kept. All of it takes about 580 MB.
    """
    target = as_path(folder or data_folder() or DATA_FOLDER).resolve()
    outcomes = []
    for outcome in fetch_all(target, only):
        outcomes.append(outcome)
        if not as_json:
            show_row(outcome.status, outcome.name, outcome.detail)
    failed = [outcome.name for outcome in outcomes if outcome.status == "failed"]
    if as_json:
        show_json({"folder": str(target), "items": [outcome._asdict() for outcome in outcomes]})
    elif len(failed) < len(outcomes):
        assignment = "$env:MINIBPE_DATA = " if os.name == "nt" else "export MINIBPE_DATA="
        show("To use the folder, here or copied to another machine, name it in MINIBPE_DATA:")
        show(f'    {assignment}"{target}"')
    if failed:
        raise MinibpeError(f"Could not fetch {', '.join(failed)}. Run this again to retry.")


@click.command()
@click.argument("lessons", required=False, metavar="[FOLDER]")
@terminal.as_json
@click.pass_context
def doctor(context: click.Context, lessons: str | None, as_json: bool) -> None:
    """Check widgets, fonts, notebook trust and data files.

    FOLDER holds your copy of the lessons. Changes nothing, and says how to mend each problem.
    """
    findings = list(examine(lessons or (LESSONS_FOLDER if Path(LESSONS_FOLDER).is_dir() else None)))
    if as_json:
        show_json([finding._asdict() for finding in findings])
    else:
        for finding in findings:
            show_row(finding.status, finding.topic, finding.detail)
            if finding.remedy:
                show_row("", "", f"→ {finding.remedy}")
    if any(finding.status == PROBLEM for finding in findings):
        context.exit(1)


def show_row(status: str, name: str, detail: str) -> None:
    label = click.style(f"{status:<8}", fg=COLOURS.get(status, "green"))
    click.echo(f"{label} {name:<20} {visible(detail)}", color=terminal.wants_colour())
