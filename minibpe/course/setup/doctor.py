"""Check that this machine is ready for the lessons, and say how to mend what is not."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from minibpe.course.notebooks import find_notebooks, read_notebook
from minibpe.course.setup import fetch
from minibpe.errors import MinibpeError
from minibpe.support.files import PathLike, as_path, bundled, data_folder
from minibpe.support.language import languages

OK, NOTE, PROBLEM = "ok", "note", "problem"  # with a note, the lessons still run
INSTALL = 'Run pip install ".[course]" in the checkout, with the Python that runs JupyterLab.'
FOR_WIDGETS = ["jupyterlab", "ipywidgets", "anywidget"]
REFERENCES = ["jieba", "sentencepiece", "tiktoken", "tokenizers", "transformers"]
LIBRARIES = [*FOR_WIDGETS, "matplotlib", "pandas", *REFERENCES]
EXTENSIONS = {"@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets", "anywidget": "anywidget"}


class Finding(NamedTuple):
    topic: str
    status: str
    detail: str
    remedy: str = ""


def examine(lessons: PathLike | None = None) -> Iterator[Finding]:
    """Look at the libraries, widgets, fonts, trust and data. Nothing is downloaded or mended."""
    place = as_path(lessons or bundled("notebooks"))
    editions = [place, *(place / language for language in languages())]
    in_use = [folder for folder in editions if any(folder.glob("[!.]*.ipynb"))]
    notebooks = find_notebooks(*in_use) if in_use else find_notebooks(place)
    yield check_libraries()
    yield check_widgets()
    yield check_fonts()
    yield check_trust(notebooks)
    yield from check_data()


def check_libraries() -> Finding:
    if missing := [name for name in LIBRARIES if find_spec(name) is None]:
        return Finding("libraries", PROBLEM, f"Missing: {', '.join(missing)}.", INSTALL)
    return Finding("libraries", OK, "Those that the lessons import are installed.")


def check_widgets() -> Finding:
    """A widget has a half in the browser too, which JupyterLab loads as an extension."""
    if not all(map(find_spec, FOR_WIDGETS)):
        return Finding("widgets", PROBLEM, "They need JupyterLab and two libraries.", INSTALL)
    from jupyter_core.paths import jupyter_path
    from jupyterlab_server.config import get_page_config

    config = get_page_config(jupyter_path("labextensions"))
    found = {extension["name"] for extension in config["federated_extensions"]}
    for name, package in EXTENSIONS.items():
        if name not in found:
            remedy = f"Run pip install --force-reinstall --no-deps {package}"
            return Finding("widgets", PROBLEM, f"JupyterLab lacks the extension {name}.", remedy)
        if name in config["disabledExtensions"]:
            remedy = f"Run jupyter labextension enable {name}"
            return Finding("widgets", PROBLEM, f"The extension {name} is disabled.", remedy)
    return Finding("widgets", OK, "JupyterLab has both widget extensions.")


def check_fonts() -> Finding:
    if find_spec("matplotlib") is None:
        return Finding("fonts", PROBLEM, "Plots need matplotlib.", INSTALL)
    import matplotlib

    from minibpe.views import plots

    if plots.label("苹蘋") == "苹蘋":
        return Finding("fonts", OK, f"Plots write Chinese in {plots.fonts()[-1]}.")
    return Finding(
        "fonts",
        NOTE,
        "No font has Chinese characters, so plots use escapes, or numbers and a key.",
        "Install Noto Sans CJK (on Debian or Ubuntu: apt install fonts-noto-cjk), and delete "
        f"the fontlist files in {matplotlib.get_cachedir()}",
    )


def check_trust(notebooks: list[Path]) -> Finding:
    """JupyterLab strips the scripts from the saved outputs of a notebook that is not trusted."""
    if find_spec("nbformat") is None:
        return Finding("trust", PROBLEM, "Checking it needs nbformat.", INSTALL)
    from nbformat.sign import NotebookNotary

    notary = NotebookNotary()
    try:
        untrusted = [path for path in notebooks if not notary.check_signature(read_notebook(path))]
    except MinibpeError as error:
        return Finding("trust", PROBLEM, "A notebook is damaged.", str(error))
    finally:
        notary.store.close()
    if not untrusted:
        return Finding("trust", OK, f"Every notebook in {notebooks[0].parent} is trusted.")
    return Finding(
        "trust",
        NOTE,
        f"Not trusted, so their saved steppers are still pictures: {len(untrusted)} of "
        f"{len(notebooks)} notebooks in {notebooks[0].parent}.",
        "`minibpe lab` trusts the original lessons. For one that you edited, run all its cells, "
        f'or run: jupyter trust "{untrusted[0]}"',
    )


def check_data() -> Iterator[Finding]:
    folder = data_folder()
    if folder is None:
        detail = "MINIBPE_DATA is not set, so the lessons download their files when first needed."
        remedy = "To work offline, run `minibpe fetch`, and set MINIBPE_DATA to its folder."
        yield Finding("data", NOTE, detail, remedy)
        return
    refetch = f'Run minibpe fetch "{folder}"'
    if not folder.is_dir():
        remedy = f"Correct the variable, or: {refetch}"
        yield Finding("data", PROBLEM, f"MINIBPE_DATA names {folder}, which is no folder.", remedy)
        return
    for item in fetch.ITEMS:
        if not item.files(folder):
            yield Finding(item.name, NOTE, f"Not in {folder}, so it needs the network.", refetch)
            continue
        try:
            yield Finding(item.name, OK, item.check(folder))
        except MinibpeError as error:
            yield Finding(item.name, PROBLEM, str(error), refetch)
