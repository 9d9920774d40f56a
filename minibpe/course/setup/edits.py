"""Tell a lesson that someone has worked in from one that was only opened, run and saved."""

import hashlib
import json
from pathlib import Path
from typing import Any


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint(content: bytes) -> str:
    """A checksum of what people write in a notebook. Folders store it, so it must not change."""
    cells = written_cells(content)
    return digest(json.dumps(cells, sort_keys=True).encode() if cells else content)


def written_cells(content: bytes) -> list[dict[str, Any]]:
    try:
        cells = [written_in(cell) for cell in json.loads(content)["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError):  # no notebook, or a damaged one
        return []
    return [cell for cell in cells if cell["source"]]  # Shift+Enter at the end adds an empty one


def written_in(cell: dict[str, Any]) -> dict[str, Any]:
    """A lecturer's work may lie in tags, slide types and points alone."""
    metadata = cell["metadata"]
    return {
        "type": cell["cell_type"],
        "source": "".join(cell["source"]),
        "tags": metadata.get("tags") or [],
        "slide": metadata.get("slideshow", {}).get("slide_type") or "",
        "points": metadata.get("nbgrader", {}).get("points"),
    }


def was_released(content: bytes) -> bool:
    """Folders from before fingerprints were recorded hold lessons whose own are listed."""
    released = Path(__file__).with_name("released_lessons.txt").read_text("ascii").split()
    return fingerprint(content)[:16] in released


def holds_solutions(content: bytes) -> bool:
    """The first lessons folded a solution in beside its hint, with no tag."""
    cells = written_cells(content)
    return any("solution" in c["tags"] or "<summary>Solution<" in c["source"] for c in cells)
