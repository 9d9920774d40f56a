"""Whole pages, from templates/. Each is one file, with its styles and scripts inside."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.support.files import cannot_write
from minibpe.support.language import _, current_language, ngettext, set_language

HERE = Path(__file__).parent
GENERATOR = b'<meta name="generator" content="minibpe">'
KINDS: dict[str | None, str] = {
    "site": "is a page of a site",
    "questions": "holds a worksheet's questions",
    "key": "holds a worksheet's key",
    "both": "holds a worksheet with its key",
}


def render(template: str, **values: object) -> bytes:
    html: str = templates().get_template(template).render(values, lang=current_language())
    return html.encode(errors="replace")


def static(name: str) -> str:
    return (HERE / "static" / name).read_text(encoding="utf-8")


@cache
def templates() -> Any:
    """Jinja is imported only now, so that the other commands start quickly."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from minibpe.course.publishing.chinese import mark_chinese

    environment: Any = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.install_gettext_callables(_, ngettext)
    environment.globals["static"] = static
    environment.filters["mark_chinese"] = mark_chinese
    return environment


@contextmanager
def in_language(language: str) -> Iterator[None]:
    before = current_language()
    set_language(language)
    try:
        yield
    finally:
        set_language(before)


def page_kind(path: Path) -> str | None:
    """Of a page that minibpe made: "site", or a worksheet's "questions", "key" or "both"."""
    with path.open("rb") as file:
        if GENERATOR not in file.read(200):
            return None
        parts = re.findall(rb'<article class="(questions|key)">', file.read())
    if len(parts) == 1:
        return str(parts[0].decode())
    return "both" if parts else "site"


def require_replaceable(path: Path, kind: str) -> None:
    """Refuse to write over anything but a page of the same kind."""
    try:
        found = page_kind(path) if path.exists() else kind
    except OSError as error:
        raise cannot_write(path, error) from error
    if found != kind:
        what = KINDS.get(found, "minibpe did not make it as it is")
        raise MinibpeError(f"{path} exists, and {what}. Move it, or choose another place.")
