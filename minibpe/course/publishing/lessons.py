"""A notebook, read for the site: its cells, its title, its contents and its text to search."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bs4 import Tag
from markupsafe import Markup

from minibpe.course.notebooks import Notebook, read_notebook
from minibpe.course.publishing.addresses import Place
from minibpe.course.publishing.cells import HEADINGS, Cell, parse, read_cell
from minibpe.course.publishing.chinese import mark_chinese
from minibpe.support.language import _


@dataclass(frozen=True)
class Lesson:
    path: Path
    saved: Notebook
    all_cells: list[Cell]

    @property
    def cells(self) -> list[Cell]:
        return [cell for cell in self.all_cells if "lecture-only" not in cell.tags]

    @property
    def page(self) -> str:
        return f"{self.path.stem}.html"

    @property
    def deck(self) -> str:
        return f"{self.path.stem}.slides.html"

    @property
    def notebook(self) -> str:
        return f"notebooks/{self.path.name}"

    @property
    def download_script(self) -> str:
        return f"assets/{self.path.name}.js"

    @cached_property
    def title(self) -> str:
        heading = self.first("h1")
        text = heading.get_text().strip() if heading else ""
        return text or self.path.stem

    @cached_property
    def title_html(self) -> Markup:
        return label(self.first("h1")) or mark_chinese(self.path.stem)

    @cached_property
    def opening(self) -> Markup:
        return label(self.first("p"))

    @property
    def contents(self) -> list[tuple[Tag, Markup]]:
        """Each section, and each side topic, though that is a level lower."""
        headings, section = [], ""
        for block in self.blocks():
            if block.name == "h2":
                section = block.get_text().strip()
            if block.name == "h2" or (block.name == "h3" and section == _("Going further")):
                headings.append((block, label(block)))
        return headings

    def first(self, name: str) -> Tag | None:
        """The first such element in the lesson's first Markdown cell."""
        for cell in self.cells:
            if prose := cell.html.find(class_="prose", recursive=False):
                return prose.find(name)
        return None

    def sections(self) -> list[dict[str, str]]:
        """The prose and code under each heading. Answers and solutions stay out."""
        sections = [{"within": self.title, "anchor": "", "heading": self.title, "text": ""}]
        part = self.title
        for block in self.blocks():
            text = " ".join(block.get_text().split())
            if block.name not in HEADINGS:
                sections[-1]["text"] += f"{text} "
                continue
            within = self.title if block.name in ("h1", "h2") else part
            if block.name == "h2":
                part = f"{self.title} › {text}"
            anchor = str(block["id"])
            sections.append({"within": within, "anchor": anchor, "heading": text, "text": ""})
        return [section for section in sections if section["anchor"] or section["text"]]

    def blocks(self) -> Iterator[Tag]:
        for cell in self.cells:
            for part in cell.html.find_all(class_=["prose", "source"], recursive=False):
                blocks = [part] if part.name == "pre" else part.find_all(recursive=False)
                yield from (block for block in blocks if block.name not in ("details", "style"))


def label(element: Tag | None) -> Markup:
    """An element's words and maths, to go inside a link."""
    html = parse(element.decode_contents().strip() if element else "")
    for inner in html.select(":not(.maths, span[lang])"):
        if inner.name in ("script", "style"):
            inner.decompose()
        else:
            inner.unwrap()
    return Markup(html.decode_contents())


def read_lesson(path: Path, pages: Mapping[Path, str]) -> Lesson:
    notebook = read_notebook(path)
    anchors: set[str] = set()
    numbered = enumerate(notebook.cells, start=1)
    cells = [read_cell(cell, Place(path, number, pages), anchors) for number, cell in numbered]
    return Lesson(path, notebook, cells)
