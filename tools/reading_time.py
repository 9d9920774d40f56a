"""How long each lesson's main path takes: `python -m tools.reading_time [notebooks]`."""

import re
import sys
from itertools import takewhile
from typing import NamedTuple

from minibpe.course.notebooks import Notebook, find_notebooks, read_notebook

WORDS_PER_MINUTE = 180
MINUTES_PER_CELL = 0.5
MINUTES_PER_WIDGET = 2


class MainPath(NamedTuple):
    cells: int
    words: int
    widgets: int

    @property
    def minutes(self) -> float:
        reading = self.words / WORDS_PER_MINUTE
        return reading + self.cells * MINUTES_PER_CELL + self.widgets * MINUTES_PER_WIDGET


def main_path(notebook: Notebook) -> MainPath:
    """What a student reads up to the exercises, and the recap."""
    shown = [c for c in notebook.cells if "lecture-only" not in c.metadata.get("tags", [])]
    ends = ("## Exercises", "## Recap")
    cells = list(takewhile(lambda cell: not cell.source.startswith(ends), shown))
    cells += [cell for cell in shown if cell.source.startswith("## Recap")]
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    words = re.findall(r"\S*\w\S*", re.sub(r"</?(details|summary)>", " ", prose))
    code = [cell for cell in cells if cell.cell_type == "code"]
    return MainPath(len(cells), len(words), sum(map(shows_a_widget, code)))


def shows_a_widget(cell: Notebook) -> bool:
    pages = [output.get("data", {}).get("text/html", "") for output in cell.outputs]
    return any("<script" in page for page in pages)


if __name__ == "__main__":
    for path in find_notebooks(*sys.argv[1:]):
        found = main_path(read_notebook(path))
        print(f"{path.name}: {found.minutes:.0f} minutes, {found}")
