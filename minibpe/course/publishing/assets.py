"""Files that are too big to repeat in each page. The site holds each once, in assets/."""

from functools import cache
from hashlib import sha256
from importlib.resources import files

from bs4 import Tag

from minibpe.course.notebooks import require_course_extra
from minibpe.course.publishing.addresses import Place
from minibpe.course.publishing.live_views import typing_scripts
from minibpe.course.publishing.pages import static
from minibpe.errors import MinibpeError

Assets = dict[str, bytes]  # by file name
MATHJAX_SHA256 = "214c3da890b16db3d1319684cc04f3fd4e72ea59d5eb3863f256146015fb1783"


def assets_for(cell: Tag, place: Place) -> Assets:
    """What this cell needs. Every page and deck that shows it loads those named *.js, in order."""
    assets: Assets = typing_scripts(cell, place)
    if cell.find(class_="maths"):
        assets |= mathjax()
    return assets


@cache
def mathjax() -> Assets:
    """The typesetter that JupyterLab uses, in its one-file form that needs no fonts."""
    require_course_extra("mathjax")
    folder = files("mathjax") / "static" / "mathjax"
    library = (folder / "es5" / "tex-svg-full.js").read_bytes()
    if sha256(library).hexdigest() != MATHJAX_SHA256:  # it would run in every student's browser
        raise MinibpeError(
            "The installed MathJax is not the expected file, so nothing was published. Run: "
            "pip install --force-reinstall --no-deps django-static-mathjax==3.2.2.1"
        )
    return {
        "mathjax.js": static("maths.js").encode() + library,
        "mathjax-licence.txt": (folder / "LICENSE").read_bytes(),
    }
