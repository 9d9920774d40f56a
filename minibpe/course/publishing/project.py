"""Where students get the course from, and the cell with which a downloaded lesson installs it."""

import re
from dataclasses import dataclass
from string import Template
from textwrap import indent

from minibpe.course.notebooks import Notebook
from minibpe.course.publishing.pages import static
from minibpe.errors import MinibpeError
from minibpe.support.language import _

# Only SSH has a user, "git" as a rule. Over HTTP, a user or a query is often a secret token.
# Nothing here means anything to a shell, for which the address is written into commands.
ADDRESS = re.compile(
    r"""
    (?:git\+)?
    (?P<repository>
        (?: https?:// | git:// | file:// | ssh://(?:[\w.-]+@)? )
        [\w.-]* (?::\d+)?  # the host, and its port
        / [\w.~%+:/-]+
    )
    (?: @ (?P<revision> \w[\w./-]* ) )?
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Project:
    repository: str
    revision: str | None  # a branch, tag or commit

    @property
    def requirement(self) -> str:
        address = self.repository.replace("file:///", "file://localhost/")  # older pips want a host
        return f"git+{address}@{self.revision}" if self.revision else f"git+{address}"

    def set_up_cell(self, lesson: Notebook) -> str:
        code = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "code")
        torch = ["torch"] if re.search(r"(?m)^(import|from) torch\b", code) else []
        explanation = _(
            "Run this first. It installs the course if that is missing, and else does nothing.\n"
            "If a widget below shows an error, or stays a still picture, reload this page.\n"
            "If that does not help, install anywidget where Jupyter itself runs, or ask for that."
        )
        advice = _(
            "Unless there is an error above, the course is installed. Save, reload this page, and "
            "go on.\nIf an import fails, restart the kernel."
        )
        return Template(static("set_up_cell.txt").rstrip()).substitute(
            explanation=indent(explanation, "# "),
            libraries=["minibpe", "anywidget", *torch],
            extras=",".join(["lessons", *torch]),
            requirement=self.requirement,
            steppers=_("so that steppers work before the reload"),
            advice=repr(advice),
        )


def read_project(address: str) -> Project:
    """
    >>> read_project("git@example.org:me/minibpe.git@2027").requirement
    'git+ssh://git@example.org/me/minibpe.git@2027'
    """
    as_url = re.sub(r"^(git@[\w.-]+):/?", r"ssh://\1/", address.strip())
    found = ADDRESS.fullmatch(as_url)
    # In https://me:2/secret@host/path, a careless password passes for a port and a path.
    is_ambiguous = re.search(r"://[^@]*:.*@.*/", as_url)
    if not found or is_ambiguous:  # the address is not repeated, as it may hold a secret
        raise MinibpeError(
            "The project's address is published, so it may hold no user name, password or token. "
            "Give a plain one, such as https://example.org/you/minibpe.git, with @TAG if you like."
        )
    return Project(found["repository"], found["revision"])
