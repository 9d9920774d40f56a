"""The site in one language: an index with search, a page and a deck per lesson, and the lecture."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from babel import Locale

from minibpe.course.publishing.cells import Cell
from minibpe.course.publishing.downloads import download, download_script
from minibpe.course.publishing.lessons import Lesson
from minibpe.course.publishing.pages import render
from minibpe.course.publishing.project import Project
from minibpe.course.publishing.slides import Slide, lecture_slides, lesson_slides

INDEX, LECTURE = "index.html", "lecture.slides.html"


@dataclass(frozen=True)
class Edition:
    language: str
    folder: str  # in the site: "" for the language that was asked for, else such as "zh-Hans/"
    lessons: list[Lesson]
    project: Project | None

    @property
    def name(self) -> str:
        """The language's own name for itself."""
        return Locale.parse(self.language, sep="-").get_display_name() or self.language

    @property
    def all_cells(self) -> list[Cell]:
        return [cell for lesson in self.lessons for cell in lesson.all_cells]

    @cached_property
    def lecture(self) -> list[Slide]:
        return [slide for lesson in self.lessons for slide in lecture_slides(lesson.all_cells)]

    @cached_property
    def has_maths_in_titles(self) -> bool:
        """Titles and openings are shown on the pages of other lessons, and on the index."""
        return any('class="maths"' in each.title_html + each.opening for each in self.lessons)

    @property
    def search_script(self) -> bytes:
        sections = [
            {"page": self.folder + lesson.page, **section}
            for lesson in self.lessons
            for section in lesson.sections()
        ]
        return f'(window.sections ??= {{}})["{self.language}"] = {json.dumps(sections)};\n'.encode()

    def twin(self, page: str) -> str:
        """This edition's page of that name, or else its index."""
        pages = [name for lesson in self.lessons for name in (lesson.page, lesson.deck)]
        exists = bool(self.lecture) if page == LECTURE else page in pages
        return self.folder + (page if exists else INDEX)

    def files(self, others: list["Edition"]) -> Iterator[tuple[str, bytes]]:
        """Each file's place in the site, and its content."""

        def page(
            name: str, template: str, cells: list[Cell], **values: object
        ) -> tuple[str, bytes]:
            assets = [asset for cell in cells for asset in cell.assets]
            if self.has_maths_in_titles:
                assets.append("mathjax.js")
            return self.folder + name, render(
                template,
                root="../" if self.folder else "",
                twins=[(other, other.twin(name)) for other in others],
                scripts=[asset for asset in dict.fromkeys(assets) if asset.endswith(".js")],
                project=self.project,
                cells=cells,
                **values,
            )

        yield page(INDEX, "index.html", [], lessons=self.lessons, lecture=self.lecture)
        yield f"assets/search-{self.language}.js", self.search_script
        if self.lecture:
            yield page(LECTURE, "deck.html", self.all_cells, slides=self.lecture, lesson=None)
        befores, afters = [None, *self.lessons[:-1]], [*self.lessons[1:], None]
        for before, lesson, after in zip(befores, self.lessons, afters, strict=True):
            around = {"lesson": lesson, "before": before, "after": after}
            slides = lesson_slides(lesson.cells)
            yield page(lesson.page, "lesson.html", lesson.cells, **around)
            yield page(lesson.deck, "deck.html", lesson.cells, slides=slides, **around)
            notebook = download(lesson.saved, lesson.path.read_bytes(), self.project)
            yield self.folder + lesson.notebook, notebook
            yield self.folder + lesson.download_script, download_script(lesson.path.name, notebook)
