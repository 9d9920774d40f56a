"""Settings for nbgrader, which does the marking. docs/teaching.md has the commands."""

import re
from pathlib import Path
from typing import Any

from nbgrader import preprocessors as standard
from nbgrader.converters import Autograde, GenerateAssignment

from minibpe.course.notebooks import Notebook, read_notebook

POINTS = re.compile(r"# *(\d+(?:\.\d+)?) points?\b")


def configure(config: Any) -> None:
    """Call this in nbgrader_config.py, with `get_config()`."""
    config.Application.log_level = "WARN"  # so that what needs a look stands out
    config.Execute.timeout = 120
    # A full traceback would quote the hidden tests in a student's feedback.
    config.Execute.extra_arguments = ["--InteractiveShell.xmode=Minimal"]
    config.GenerateAssignment.preprocessors = [
        LabelCells,
        *GenerateAssignment.preprocessors.default(),
        WarnOfReferences,
    ]
    config.Autograde.sanitize_preprocessors = [
        MendSlips if step is standard.OverwriteCells else step
        for step in Autograde.sanitize_preprocessors.default()
        if step is not standard.DeduplicateIds  # after which nbgrader refuses a copied cell
    ]
    config.Autograde.autograde_preprocessors = [
        *Autograde.autograde_preprocessors.default(),
        standard.ClearHiddenTests,  # feedback is made from this copy
    ]


class LabelCells(standard.NbGraderPreprocessor):  # type: ignore[misc]
    """A cell with `### BEGIN SOLUTION` is an answer, and one that opens `# 3 points` is a check."""

    def preprocess_cell(self, cell: Notebook, resources: Any, index: int) -> tuple[Notebook, Any]:
        points, is_answer = POINTS.match(cell.source), "BEGIN SOLUTION" in cell.source
        if cell.cell_type == "code" and (points or is_answer) and "nbgrader" not in cell.metadata:
            label = {"grade_id": f"cell_{index + 1}", "schema_version": 3}
            label |= {"solution": is_answer, "grade": bool(points), "locked": not is_answer}
            cell.metadata["nbgrader"] = label | ({"points": float(points[1])} if points else {})
        return cell, resources


class WarnOfReferences(standard.NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess_cell(self, cell: Notebook, resources: Any, index: int) -> tuple[Notebook, Any]:
        if cell.cell_type == "code" and re.search(r"\bExercise\(", cell.source):
            self.log.warning(
                f"Cell {index + 1} hands out an Exercise, and so its reference solution. To keep "
                "it back, move both between ### BEGIN HIDDEN TESTS and ### END HIDDEN TESTS."
            )
        return cell, resources


class MendSlips(standard.OverwriteCells):  # type: ignore[misc]
    """Give a submission each labelled cell that was handed out, once, and say what was amiss."""

    def preprocess(self, notebook: Notebook, resources: Any) -> Any:
        names = resources["nbgrader"]
        release = Path("release", names["assignment"], f"{names['notebook']}.ipynb")
        missing = {label_of(cell): cell for cell in read_notebook(release).cells if label_of(cell)}
        slips = []
        for cell in reversed(notebook.cells):  # of two copies, the later one counts
            label = label_of(cell)
            cell.metadata.pop("nbgrader", None)
            if label in missing:
                cell.metadata["nbgrader"] = missing.pop(label).metadata.nbgrader
            elif label:
                slips.append(f"an extra copy of {label}")
        for label, cell in missing.items():
            if cell.metadata.nbgrader.grade:
                notebook.cells.append(cell)  # by then, all the student's functions are defined
            elif cell.metadata.nbgrader.locked:
                notebook.cells.insert(0, cell)
            slips.append(f"{label} was deleted")
        if slips:
            self.log.warning(f"{names['student']} is marked, but needs a look: {'; '.join(slips)}")
        return super().preprocess(notebook, resources)

    def report_change(self, *change: object) -> None:
        """nbgrader would warn of every hidden test that it puts back."""


def label_of(cell: Notebook) -> Any:
    return cell.metadata.get("nbgrader", {}).get("grade_id")
