"""A lesson as a student gets it, from `minibpe lab` or from the site."""

from copy import copy

from nbformat import from_dict

from minibpe.course.notebooks import Notebook
from minibpe.course.publishing.outputs import fold, folded_answer
from minibpe.support.language import _
from minibpe.views.draw import Html


def student_version(lesson: Notebook, *, solutions: bool = True, lecture: bool = False) -> Notebook:
    def is_wanted(cell: Notebook) -> bool:
        tags = cell.metadata.get("tags", [])
        return (solutions or "solution" not in tags) and (lecture or "lecture-only" not in tags)

    version = copy(lesson)
    version.cells = [with_answer_hidden(cell) for cell in lesson.cells if is_wanted(cell)]
    return version


def with_answer_hidden(original: Notebook) -> Notebook:
    """VS Code opens a folded cell. Every front end leaves HTML's <details> closed."""
    cell, tags = copy(original), original.metadata.get("tags", [])
    if cell.cell_type == "markdown":
        cell.source = folded_markdown(cell.source, tags)
    elif "solution" in tags or ("answer" in tags and cell.cell_type == "raw"):
        # Only Markdown can be folded so. Left as code, a solution would also replace their answer.
        code = fenced(cell.source, "python" if cell.cell_type == "code" else "")
        cell.cell_type, cell.source = "markdown", folded(code, tags)
        cell.pop("outputs", None)
        cell.pop("execution_count", None)
    elif "answer" in tags and cell.get("outputs"):
        data = {"text/html": str(folded_answer(cell)), "text/plain": _("Answer")}
        output = {"output_type": "display_data", "data": data, "metadata": {"folded_answer": True}}
        cell.outputs = [from_dict(output)]
        cell.metadata = from_dict(cell.metadata)  # a copy
        cell.metadata.get("jupyter", {}).pop("outputs_hidden", None)  # one fold is enough
        cell.metadata.pop("collapsed", None)
    return cell


def folded_markdown(source: str, tags: list[str]) -> str:
    """An answer or a solution that its author has tagged, and not folded, is folded here."""
    is_secret = "answer" in tags or "solution" in tags
    return folded(source, tags) if is_secret and "<details" not in source else source


def folded(markdown: str, tags: list[str]) -> str:
    label = _("Answer") if "answer" in tags else _("Solution")
    return str(fold(label, Html(f"\n\n{markdown}\n\n")))


def fenced(code: str, language: str) -> str:
    fence = "```"
    while fence in code:
        fence += "`"
    return f"{fence}{language}\n{code}\n{fence}"
