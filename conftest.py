"""What every test, and every notebook under nbval, runs with."""

import locale
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from minibpe.course.notebooks import missing_library
from tools.vocabularies import data_with_vocabularies

ROOT = Path(__file__).parent


def pytest_addoption(parser):
    parser.addoption(
        "--all",
        action="store_true",
        help="also run the slow, whole-book and browser tests, and the translated lessons",
    )


def pytest_configure(config):
    if sys.platform == "win32":  # or sentencepiece cannot open a path such as C:\Users\张三
        locale.setlocale(locale.LC_CTYPE, ".UTF8")
    stack = ExitStack()
    config.add_cleanup(stack.close)
    folder = stack.enter_context(data_with_vocabularies())
    stack.enter_context(pytest.MonkeyPatch.context()).setenv("MINIBPE_DATA", str(folder))


def pytest_itemcollected(item):
    fixtures = getattr(item, "fixturenames", ())
    if "browser" in fixtures or item.path.is_relative_to(ROOT / "tests" / "browser"):
        item.add_marker("browser")
    is_notebook = item.path.suffix == ".ipynb"
    is_translation = is_notebook and ROOT / "notebooks" in item.path.parent.parents
    if "read_book" in fixtures or is_translation:
        item.add_marker("slow")
    # In CI, a lesson that cannot run is a failure.
    if is_notebook and not os.environ.get("CI") and (library := missing_library(item.path)):
        item.add_marker(pytest.mark.skip(reason=f"this lesson needs {library}"))


def pytest_collection_modifyitems(config, items):
    """Leave out the long tests, unless --all, -m or the name of their file asks for them."""
    if config.getoption("all") or config.getoption("markexpr"):
        return
    here = config.invocation_params.dir
    named = {(here / argument.partition("::")[0]).resolve() for argument in config.args}
    kept, left_out = [], []
    for item in items:
        is_long = item.get_closest_marker("slow") or item.get_closest_marker("browser")
        (left_out if is_long and item.path.resolve() not in named else kept).append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=left_out)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """A notebook's kernel starts here. Its progress bars would differ from run to run."""
    with pytest.MonkeyPatch.context() as patch:
        if item.path.suffix == ".ipynb":
            patch.setenv("TQDM_DISABLE", "1")
            patch.setenv("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        return (yield)
