"""Imports run one way, and the plain files stay plain."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import minibpe

PACKAGE = Path(minibpe.__file__).parent
LAYERS = [
    "errors",
    "steps",
    "trace",
    "support",
    "simple",
    "text",
    "models",
    "fast",
    "pipeline",
    "tokenizer",
    "corpora",
    "training",
    "formats",
    "tensors",
    "replay",
    "views",
    "course",
    "cli",
]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


def imports_of(module):
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for inner in (f"{node.module}.{alias.name}" for alias in node.names):
                yield inner if inner in MODULES else node.module


def test_a_module_imports_only_from_the_layers_below_it():
    def layer(module):
        return LAYERS.index(module.split(".")[1])

    upward = {
        (module, imported)
        for module in MODULES.keys() - {"minibpe", "minibpe.__main__"}
        for imported in imports_of(module)
        if imported.startswith("minibpe.") and layer(imported) > layer(module)
    }
    assert not upward


def test_there_are_no_cycles():
    graph = {module: set(imports_of(module)) & MODULES.keys() for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_the_plain_files_need_no_numpy_and_steps_only_the_standard_library():
    assert set(imports_of("minibpe.steps")) <= sys.stdlib_module_names
    for module in (name for name in MODULES if name.startswith(("minibpe.models", "minibpe.text"))):
        libraries = {name.partition(".")[0] for name in imports_of(module)}
        assert libraries <= {"minibpe", "regex", *sys.stdlib_module_names}, module
        assert not any(name.startswith("minibpe.fast") for name in imports_of(module)), module


def test_every_model_lives_in_models():
    subclass = re.compile(r"^class \w+\((\w*BPE|Model|Unigram|WordPiece)\):", re.MULTILINE)
    homes = {
        path.parent.name for path in MODULES.values() if subclass.search(path.read_text("utf-8"))
    }
    assert homes == {"models"}


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, minibpe; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"pandas", "matplotlib", "IPython", "huggingface_hub", "jinja2", "chardet"}
    assert not loaded & {"hashlib", "tempfile", "lzma", "csv", "difflib"}
    on_demand = ["pipeline.chat", "formats.sentencepiece", "formats.tiktoken_file"]
    assert not loaded & {f"minibpe.{name}" for name in on_demand}
