"""What the site offers a student: their version of each lesson, which can install the course."""

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from IPython.core.inputtransformer2 import TransformerManager
from markdown_it import MarkdownIt
from nbformat import v4, validate

from minibpe.cli import coursework
from minibpe.course.notebooks import read_notebook, write_notebook
from minibpe.course.publishing.export import export
from minibpe.errors import MinibpeError, MinibpeWarning

PROJECT = "https://example.org/me/minibpe.git"

pytestmark = pytest.mark.filterwarnings("error::minibpe.errors.MinibpeWarning")


@pytest.fixture
def offered(tmp_path):
    def make(*cells, **options):
        write_notebook(tmp_path / "a.ipynb", v4.new_notebook(cells=list(cells)))
        export(tmp_path / "site", tmp_path / "a.ipynb", **options)
        return read_notebook(tmp_path / "site/notebooks/a.ipynb")

    return make


def how_to_run(tmp_path, page):
    soup = BeautifulSoup((tmp_path / "site" / page).read_bytes(), "html.parser")
    return soup.select_one("#how-to-run").text


def answers():
    outputs = [
        v4.new_output("stream", text="<secret>"),
        v4.new_output("display_data", {"image/png": "AAAA", "text/plain": "secret"}),
    ]
    folded = {"tags": ["answer"], "jupyter": {"outputs_hidden": True}}
    return [
        v4.new_code_cell("6 * 7", metadata=folded, outputs=outputs),
        v4.new_markdown_cell("**secret**", metadata={"tags": ["answer"]}),
        v4.new_markdown_cell("# The key", metadata={"tags": ["lecture-only"]}),
    ]


def test_answers_are_folded_in_html_and_the_lectures_cells_are_gone(offered):
    code, prose = offered(*answers()).cells
    [output] = code.outputs
    assert "secret" not in output.data["text/plain"] and not code.metadata.jupyter
    for html in (output.data["text/html"], prose.source):
        [fold] = BeautifulSoup(html, "html.parser").contents
        assert fold.name == "details" and not fold.has_attr("open") and "secret" in fold.text
    assert "&lt;secret&gt;" in output.data["text/html"] and "AAAA" in output.data["text/html"]


def test_a_solution_in_a_code_or_raw_cell_is_folded_and_does_not_run(offered):
    source = 'secret = """\n```\n\n<details>$a$\n"""'
    printed = [v4.new_output("stream", text="secret")]
    cells = offered(
        v4.new_code_cell(source, metadata={"tags": ["solution"]}, outputs=printed),
        v4.new_raw_cell(source, metadata={"tags": ["solution"]}),
        v4.new_raw_cell(source, metadata={"tags": ["answer"]}),
    ).cells
    for cell, label in zip(cells, ["Solution", "Solution", "Answer"], strict=True):
        assert cell.cell_type == "markdown" and "outputs" not in cell
        fold, _ = BeautifulSoup(MarkdownIt().render(cell.source) + " ", "html.parser").contents
        assert (fold.name, fold.summary.text, fold.code.text) == ("details", label, f"{source}\n")
    assert offered(*cells).cells == cells


def test_a_lecturers_own_set_up_cell_stays(offered):
    own = v4.new_code_cell("import re", metadata={"tags": ["set-up"]})
    assert offered(own, project=PROJECT).cells[1:] == [own]


def test_a_students_version_exports_as_its_original_does(offered, tmp_path):
    cells = offered(*answers()).cells
    pages = [tmp_path / "site" / name for name in ("a.html", "a.slides.html")]
    first = [page.read_bytes() for page in pages]
    assert offered(*cells).cells == cells
    assert [page.read_bytes() for page in pages] == first


def test_without_a_project_the_pages_say_to_ask(offered, tmp_path):
    assert len(offered(v4.new_code_cell("1")).cells) == 1
    assert all("Ask your lecturer" in how_to_run(tmp_path, p) for p in ("a.html", "index.html"))


@pytest.mark.parametrize(
    ("address", "requirement"),
    [
        (PROJECT, f"git+{PROJECT}"),
        (f"git+{PROJECT}@v2.0", f"git+{PROJECT}@v2.0"),
        ("http://git.example:3000/课程/minibpe", "git+http://git.example:3000/课程/minibpe"),
        ("git@example.org:me/minibpe.git", "git+ssh://git@example.org/me/minibpe.git"),
        ("file:///srv/my%20course", "git+file://localhost/srv/my%20course"),
    ],
)
def test_the_address_is_in_the_pages_and_in_the_first_cell(offered, tmp_path, address, requirement):
    set_up, lesson = offered(v4.new_code_cell("1"), project=address).cells
    assert f'"minibpe[lessons] @ {requirement}"' in set_up.source and lesson.source == "1"
    assert all("git clone" in how_to_run(tmp_path, page) for page in ("a.html", "index.html"))
    assert ("git checkout v2.0" in how_to_run(tmp_path, "a.html")) == address.endswith("v2.0")


@pytest.mark.parametrize("lang", ["en", "zh-Hans"])
def test_where_the_course_is_installed_the_cell_does_nothing(offered, capsys, lang):
    set_up = offered(project=PROJECT, lang=lang).cells[0].source
    exec(TransformerManager().transform_cell(set_up), {})  # %pip would need get_ipython
    assert capsys.readouterr().out == ""
    assert set_up.isascii() == (lang == "en")


def test_only_a_lesson_that_imports_torch_installs_it(offered):
    set_up = offered(v4.new_code_cell("from torch import nn"), project=PROJECT).cells[0]
    assert "minibpe[lessons,torch]" in set_up.source


def test_a_download_that_is_exported_again_has_only_the_new_address(offered):
    cells = offered(v4.new_code_cell("1"), project=PROJECT).cells
    set_up, _ = offered(*cells, project="https://example.org/other").cells
    assert "other" in set_up.source


def test_an_older_notebook_stays_valid(tmp_path):
    write_notebook(tmp_path / "a.ipynb", v4.new_notebook(nbformat_minor=4))
    export(tmp_path / "site", tmp_path / "a.ipynb", project=PROJECT)
    validate(v4.reads((tmp_path / "site/notebooks/a.ipynb").read_bytes()))


@pytest.mark.parametrize(
    "address",
    [
        "https://me:hunter2@example.org/a.git",
        "https://hunter2@example.org/a.git",
        "https://me:hunter2/x@example.org/a.git",
        "https://me:2/hunter2@example.org/a.git",
        "ssh://me:hunter2@example.org/a.git",
        "https://example.org/a.git?token=hunter2",
        'https://example.org/a.git" $(hunter2)',
        "hunter2",
        "",
    ],
)
def test_no_secret_is_published_or_repeated(tmp_path, address):
    result = CliRunner().invoke(coursework.export, [str(tmp_path / "site"), "--project", address])
    assert isinstance(result.exception, MinibpeError) and "hunter2" not in str(result.exception)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ('text = read_text("my_book.txt")  # "other.txt"', "my_book.txt"),
        ("files = glob('books/*.txt')", "books/"),
        ("from helpers import clean", "helpers.py"),
        ("!wc -c my_book.txt", "my_book.txt"),
    ],
)
def test_a_file_that_students_will_lack_is_named_and_not_published(offered, tmp_path, code, name):
    (tmp_path / "books").mkdir()
    for file in ("my_book.txt", "other.txt", "helpers.py", "books/a.txt"):
        (tmp_path / file).write_text("private")
    innocent = v4.new_code_cell(f'import re\n"." + "/" + "{"long " * 99}"  # "my_book.txt"')
    with pytest.warns(MinibpeWarning, match=f"cell 2: {name} is not published") as warnings:
        offered(innocent, v4.new_code_cell(code))
    assert len(warnings) == 1
    assert not any(b"private" in path.read_bytes() for path in (tmp_path / "site").rglob("*.*"))
