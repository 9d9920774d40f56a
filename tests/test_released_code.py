"""The code of the released lessons and manual, which students hold copies of, runs unchanged."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAMS = json.loads((HERE / "stored" / "code-79c3fb9.json").read_bytes())
QUICK = ("notebooks/04_byte_level_bpe.ipynb", "docs/api.md")
RUN_CELLS = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(sys.stdin):
    shell.run_cell(cell).raise_error()
"""


def our_imports(programs):
    cells = [cell for program in programs.values() for cell in program]
    nodes = (node for cell in cells for node in ast.walk(ast.parse(cell)))
    imports = {ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)}
    ours = [line for line in imports if "minibpe" in line]
    assert len(ours) > 30
    return "\n".join(ours)


def test_each_import_in_the_lessons_and_the_manual_still_works():
    exec(our_imports(PROGRAMS), {})


def test_the_changelog_mends_the_imports_of_the_first_lessons():
    first = json.loads((HERE / "stored" / "code-d97b94c.json").read_bytes())
    imports = our_imports(first["programs"])
    changelog = (HERE.parent / "CHANGELOG.md").read_text("utf-8")
    for old, new in re.findall(r"\| `(minibpe\S+)` \| `(minibpe\S+)` \|", changelog):
        imports = imports.replace(f"{old} ", f"{new} ")
    exec(imports, {})


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in PROGRAMS],
)
def test_a_released_program_runs_unchanged(name, tmp_path, monkeypatch):
    if "pytorch" in name:
        pytest.importorskip("torch")
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = json.dumps(PROGRAMS[name]).encode()
    done = subprocess.run(
        [sys.executable, "-c", RUN_CELLS], input=cells, cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
