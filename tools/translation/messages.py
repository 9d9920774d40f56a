"""Bring a language's catalogue up to date: `python -m tools.translation.messages zh-Hans`."""

import sys
from io import BytesIO

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po, write_po

from minibpe.support.files import write_atomically
from minibpe.support.language import CATALOGUES

PACKAGE = CATALOGUES.parents[1]
SOURCES = [("**.py", "python"), ("**.html", "jinja2")]
MARKS = {**DEFAULT_KEYWORDS, "mistake": None}  # an exercise's diagnoses are translated too


def marked_messages() -> Catalog:
    found = Catalog()
    options = {"**.html": {"silent": "false"}}
    for file, _, message, _, context in extract_from_dir(PACKAGE, SOURCES, options, MARKS):
        found.add(message, locations=[(file, 0)], context=context)
    return found


def read_catalogue(language: str) -> Catalog:
    path = CATALOGUES / f"{language}.po"
    if not path.exists():
        return Catalog(locale=language.replace("-", "_"), project="minibpe", fuzzy=False)
    return read_po(BytesIO(path.read_bytes()))


def update(language: str) -> None:
    """A message that has changed keeps its old translation, marked "fuzzy" until it is checked."""
    catalogue, written = read_catalogue(language), BytesIO()
    catalogue.update(marked_messages(), update_creation_date=False)
    write_po(written, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    write_atomically(CATALOGUES / f"{language}.po", written.getvalue())


if __name__ == "__main__":
    update(sys.argv[1])
