"""The notebook that the site offers with each lesson."""

import base64
import json
import os
import re

import nbformat

from minibpe.course.notebooks import Notebook
from minibpe.course.publishing.addresses import Place
from minibpe.course.publishing.project import Project
from minibpe.course.publishing.student_version import student_version
from minibpe.support.language import languages

SET_UP_TAG = "minibpe-set-up"  # not a name that a lecturer might give a cell of their own
COMMENT_OR_NAME = re.compile(
    r"""
      \# .*
    | (?P<quote>["']) (?P<string>.*?) (?P=quote)
    | ^\s* (?:import|from) \s (?P<module>\w+)
    | ^\s* [%!] (?P<command>.*)
    """,
    re.VERBOSE | re.MULTILINE,
)


def download(notebook: Notebook, saved: bytes, project: Project | None) -> bytes:
    """A set-up cell from an earlier export is dropped, since it holds that export's address."""
    version = student_version(notebook)
    version.cells = [c for c in version.cells if SET_UP_TAG not in c.metadata.get("tags", [])]
    if project:
        metadata = {"tags": [SET_UP_TAG], "slideshow": {"slide_type": "skip"}}
        cell = nbformat.v4.new_code_cell(project.set_up_cell(version), metadata=metadata)
        cell.id = SET_UP_TAG
        if version.nbformat_minor < 5:  # cells had no IDs then
            del cell["id"]
        version.cells.insert(0, cell)
    return saved if version == notebook else f"{nbformat.v4.writes(version)}\n".encode()


def download_script(name: str, notebook: bytes) -> bytes:
    content = base64.b64encode(notebook).decode()
    link = {"download": name, "href": f"data:application/x-ipynb+json;base64,{content}"}
    return f'Object.assign(document.createElement("a"), {json.dumps(link)}).click();\n'.encode()


def warn_of_files(code: str, place: Place) -> None:
    """Name each file of the lecturer's that this code mentions, since students will not have it."""
    names = []
    for found in COMMENT_OR_NAME.finditer(code):
        if found["module"]:
            names.append(f"{found['module']}.py")
        names += (found["command"] or "").replace('"', " ").split()
        names.append((found["string"] or "").partition("*")[0])  # "books/*.txt" needs "books/"
    for name in dict.fromkeys(names):
        path = place.notebook.parent / os.path.expanduser(name)  # noqa: PTH111
        is_a_name = re.search(r"\w", name) and name not in languages()
        if is_a_name and os.path.exists(path):  # noqa: PTH110 (Path's raises on a long text)
            place.warn(f"{name} is not published. If students need it to run this, hand it out.")
