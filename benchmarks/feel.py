"""The waits that a student notices. Model files are already on disk."""

import subprocess
import sys
import time
from statistics import median

import nbformat
from nbclient import NotebookClient

import minibpe
from benchmarks.measuring import is_picked, judged, print_header, print_row
from minibpe.course.notebooks import missing_library
from minibpe.support.files import bundled

WITH_GPT4O = (
    "import time, minibpe; from minibpe.views import EncodeStepper, Playground, show_tokens; "
    'gpt4o = minibpe.load("gpt-4o")'
)


def statement_seconds(setup: str, statement: str) -> float:
    code = f"{setup}; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def report(repeats: int, only: str) -> None:
    minibpe.load("gpt2")
    print_header("Wait", "Seconds", "At most")
    for setup, statement, limit in [
        ("import time", "import minibpe", 0.3),
        ("import time", "import numpy, regex", None),  # the part of that wait that is not ours
        ("import time, minibpe", 'minibpe.load("gpt2")', 0.5),
        (WITH_GPT4O, 'gpt4o.explain("Pineapples are ripe.")', 0.3),
        (WITH_GPT4O, 'show_tokens(gpt4o, "Pineapples are ripe.")._repr_html_()', 0.3),
        (WITH_GPT4O, 'EncodeStepper(gpt4o, "Pineapples are ripe.")', 0.3),
        (WITH_GPT4O, 'Playground(gpt4o, "Pineapples are ripe.")', 0.3),
    ]:
        if is_picked(only, statement):
            seconds = median(statement_seconds(setup, statement) for _ in range(repeats))
            print_row(f"`{statement}`", *judged(seconds, limit))
    for path in sorted(bundled("notebooks").glob("*.ipynb")):
        if is_picked(only, "lesson", path.stem) and not missing_library(path):
            start = time.perf_counter()
            NotebookClient(nbformat.read(path, 4)).execute(cwd=path.parent)
            limit = None if "pytorch" in path.stem else 20
            print_row(path.stem, *judged(time.perf_counter() - start, limit, digits=1))
