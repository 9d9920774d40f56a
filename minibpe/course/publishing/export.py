"""Turn notebooks into a linked site and slide decks, for a USB stick or any web server."""

import fnmatch
import os
from collections.abc import Iterator
from pathlib import Path

from minibpe.course.notebooks import find_notebooks, lessons_folder, require_course_extra
from minibpe.course.publishing.pages import in_language
from minibpe.course.publishing.project import Project, read_project
from minibpe.course.publishing.site_folder import write_site
from minibpe.errors import MinibpeError, require_choice, warn
from minibpe.support.files import PathLike, as_path
from minibpe.support.language import ENGLISH, languages


def export(
    folder: PathLike = "site",
    source: PathLike | None = None,
    *,
    lang: str = ENGLISH,
    replace: bool = False,
    project: str | None = None,
) -> Path:
    """Export the course, or the notebook or folder `source`, and return the index page.

    Nothing is run: the pages show the outputs that the notebooks were saved with.
    The edition in `lang` is at the top of the site, and each other one is in a folder.
    A site that was made from a `source` gives way to the course's own only with `replace`.
    With the git address of a `project`, each notebook on offer installs the course from there.
    """
    require_course_extra("anywidget", "babel", "bs4", "markdown_it", "nbformat", "pygments")
    require_choice("language", lang, languages())
    own = None if source is None else Path(os.path.normpath(as_path(source).absolute()))
    repository = None if project is None else read_project(project)
    site, editions = as_path(folder), find_editions(own, lang)
    notebooks = {path.resolve() for paths in editions.values() for path in paths}
    if own and own.is_dir():
        warn_of_subfolders(own, notebooks, site)
    files: dict[str, bytes] = {}
    for name, content in site_files(editions, lang, repository):
        if name.lower() in map(str.lower, files):
            raise MinibpeError(f"{name} is needed for another page. Rename that notebook.")
        files[name] = content
    write_site(site, files, own.name if own else None, notebooks, replace)
    return site / "index.html"


def find_editions(source: Path | None, lang: str) -> dict[str, list[Path]]:
    """Each language's notebooks. Translations are in folders named for their language."""
    places = {
        language: source / language if source else lessons_folder(language)
        for language in languages()
    }
    if source and not places[lang].is_dir():
        places[lang] = source
    elif source and not places[ENGLISH].is_dir():
        places[ENGLISH] = source
    return {
        language: find_notebooks(place)
        for language, place in places.items()
        if language == lang or any(place.glob("[!.]*.ipynb"))
    }


def warn_of_subfolders(source: Path, exported: set[Path], site: Path) -> None:
    for folder, subfolders, names in os.walk(source):
        here = Path(folder).resolve()
        is_the_site = here == site.resolve()
        subfolders[:] = [name for name in subfolders if name[0] != "." and not is_the_site]
        found = {(here / name).resolve() for name in fnmatch.filter(names, "[!.]*.ipynb")}
        if left_out := sorted(path.name for path in found - exported):
            advice = f"Move them to {source}, or export that folder as a site of its own."
            warn(f"The notebooks in {folder} are left out: {', '.join(left_out)}. {advice}")


def site_files(
    notebooks: dict[str, list[Path]], lang: str, project: Project | None
) -> Iterator[tuple[str, bytes]]:
    from minibpe.course.publishing.edition import Edition
    from minibpe.course.publishing.lessons import read_lesson

    folders = {language: "" if language == lang else f"{language}/" for language in notebooks}
    pages = {
        path: f"{folders[language]}{path.stem}.html"
        for language, paths in notebooks.items()
        for path in paths
    }
    editions = []
    for language, paths in notebooks.items():
        with in_language(language):
            lessons = [read_lesson(path, pages) for path in paths]
        editions.append(Edition(language, folders[language], lessons, project))

    assets: dict[str, bytes] = {}
    for edition in editions:
        with in_language(edition.language):
            files = list(edition.files([other for other in editions if other is not edition]))
        yield from files
        for cell in edition.all_cells:
            assets |= cell.assets
    yield from ((f"assets/{name}", content) for name, content in assets.items())
