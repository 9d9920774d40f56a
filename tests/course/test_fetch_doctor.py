"""fetch and doctor, with a server on this machine standing in for the hub and for the books."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import nbformat
import numpy as np
import pytest
import safetensors.numpy
from nbformat.sign import NotebookNotary

from minibpe import MinibpeError, load, save, train
from minibpe.cli import main
from minibpe.corpora.named import BOOKS
from minibpe.course.setup import doctor
from minibpe.course.setup.fetch import ITEMS, fetch_all
from minibpe.support.files import bundled
from minibpe.views import plots

BOOK, OTHER_BOOK = "journey-to-the-west", "tiny-shakespeare"
TEXT = "孫悟空\r\n".encode()


@pytest.fixture
def served(server, monkeypatch):
    """The files of a local server, to which the hub's and the books' addresses lead."""
    server.files[BOOK] = TEXT
    for name, book in list(BOOKS.items()):
        address = f"{server.address}/{name}"
        mock = replace(book, url=address, sha256=hashlib.sha256(TEXT).hexdigest())
        monkeypatch.setitem(BOOKS, name, mock)
    monkeypatch.delenv("MINIBPE_DATA", raising=False)
    return server.files


def statuses(folder, *only):
    return [outcome.status for outcome in fetch_all(folder, only)]


def python(*arguments, **environment):
    settings = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=settings, capture_output=True, encoding="utf-8")


def test_fetch_goes_on_past_a_failure_and_reports_each(server, served, tmp_path):
    save(train("aa bb aa", 257), tmp_path / "tokenizer.json")
    served["tokenizer.json"] = (tmp_path / "tokenizer.json").read_bytes()
    server.refusals = [(403, {})]
    done = python("-m", "minibpe", "fetch", tmp_path / "data", "--only=clip", "--only=t5", "--json")
    clip, t5 = json.loads(done.stdout)["items"]
    assert clip["status"] == "failed" and "openai/clip-vit-base-patch32" in clip["detail"]
    assert t5 == {"name": "t5", "status": "fetched", "detail": "257 tokens"}
    assert done.returncode == 1 and "error: Could not fetch clip." in done.stderr
    assert "Traceback" not in done.stderr
    assert load(tmp_path / "data" / "t5").merges == [(b"a", b"a")]


def test_the_folder_serves_a_machine_with_no_network_and_no_cache(tmp_path):
    assert statuses(tmp_path / "data", "gpt2", "bert") == ["fetched", "fetched"]
    program = (
        "import minibpe; from minibpe.formats.hub import vocab_and_merges\n"
        "print([minibpe.load(name).encode('Hello') for name in ('gpt2', 'bert')])\n"
        "print(*(path.name for path in vocab_and_merges()))"
    )
    nothing = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path / "no", "HF_HUB_CACHE": tmp_path / "no"}
    done = python("-c", program, MINIBPE_DATA=tmp_path / "data", **nothing)
    assert done.stdout.splitlines() == ["[[15496], [101, 7592, 102]]", "vocab.json merges.txt"]


def named_in_the_lessons():
    """What their code hands to load or model_folder, at once or by way of a constant."""
    lessons = [nbformat.read(path, 4) for path in bundled("notebooks").glob("*.ipynb")]
    code = "\n".join(c.source for each in lessons for c in each.cells if c.cell_type == "code")
    called = re.findall(r'(?:load|model_folder|from_pretrained)\("([^"]+)"', code)
    return sorted({*called, *re.findall(r'(?m)^[A-Z_]+ = "([\w-]+/[\w.-]+)"', code)})


def test_fetch_knows_every_tokenizer_that_a_lesson_loads():
    names = {name.rpartition("/")[2] for name in named_in_the_lessons()}
    assert {"gpt2", "SmolLM2-135M-Instruct"} <= names <= {item.name for item in ITEMS}


@pytest.mark.slow
def test_they_all_load_from_its_folder_with_no_network_and_so_does_gpt2_itself(tmp_path):
    but_books = [item.name for item in ITEMS if item.name not in BOOKS]
    assert set(statuses(tmp_path / "data", *but_books)) == {"fetched"}
    program = (
        "import sys, minibpe.tensors\n"
        "for name in sys.argv[1:]: minibpe.load(name)\n"
        "ids = minibpe.load('gpt2').encode('The United States of')\n"
        "print(minibpe.tensors.next_token_probabilities(ids).argmax())"
    )
    nothing = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "MINIBPE_CACHE"), tmp_path / "no")
    done = python(
        *("-c", program, *named_in_the_lessons()),
        MINIBPE_DATA=tmp_path / "data",
        HF_HUB_OFFLINE=1,
        **nothing,
    )
    shutil.rmtree(tmp_path / "data")
    assert (done.stdout.strip(), done.stderr) == ("2253", "")


@pytest.mark.slow
def test_the_chat_model_opens_offline_here_and_in_transformers(tmp_path):
    pytest.importorskip("transformers")
    assert statuses(tmp_path / "data", "SmolLM2-135M-Instruct") == ["fetched"]
    program = (
        "import minibpe, transformers; from minibpe.formats.hub import model_folder\n"
        "name, chat = 'HuggingFaceTB/SmolLM2-135M-Instruct', [dict(role='user', content='Hi')]\n"
        "theirs = transformers.AutoTokenizer.from_pretrained(model_folder(name))\n"
        "print(theirs.apply_chat_template(chat, return_dict=False))\n"
        "print(minibpe.load(name).apply_chat_template(chat))"
    )
    nothing = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path / "no", "HF_HUB_CACHE": tmp_path / "no"}
    theirs, ours = python(
        "-c", program, MINIBPE_DATA=tmp_path / "data", **nothing
    ).stdout.splitlines()
    assert ours == theirs


def test_a_book_is_fetched_once_and_a_damaged_one_is_replaced_but_kept(served, tmp_path):
    data, path = tmp_path / "data", tmp_path / "data" / f"{BOOK}.txt"
    assert statuses(data, BOOK, OTHER_BOOK) == ["fetched", "failed"]
    assert statuses(data, BOOK) == ["present"]
    for content in (b"my notes", b"more notes"):
        path.write_bytes(content)
        assert statuses(data, BOOK) == ["replaced"]
    assert [file.read_bytes() for file in sorted(data.iterdir())] == [
        *(TEXT, b"my notes", b"more notes")
    ]


def test_a_file_keeps_its_name_when_its_replacement_cannot_be_had(served, tmp_path):
    path = tmp_path / "data" / f"{OTHER_BOOK}.txt"
    path.parent.mkdir()
    path.write_bytes(b"mine")
    assert statuses(path.parent, OTHER_BOOK) == ["failed"]
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == b"mine"


def test_a_cut_off_model_in_the_data_folder_is_diagnosed_and_mended(tmp_path, monkeypatch):
    def finding():
        return next(found for found in doctor.check_data() if found.topic == "bert")

    load("bert")
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path))
    assert finding().status == doctor.NOTE
    (tmp_path / "bert").mkdir()
    (tmp_path / "bert" / "tokenizer.json").write_bytes(b'{"model": ')
    assert finding().status == doctor.PROBLEM and "minibpe fetch" in finding().remedy
    assert statuses(tmp_path, "bert") == ["replaced"]
    assert finding()[1:3] == (doctor.OK, "30,522 tokens")


def test_weights_are_fetched_and_a_missing_last_byte_is_noticed(served, tmp_path):
    whole = served["model.safetensors"] = safetensors.numpy.save({"ln_f.bias": np.ones(768, "f")})
    assert statuses(tmp_path / "new", "gpt2-weights") == ["fetched"]
    path = tmp_path / "new" / "gpt2" / "model.safetensors"
    path.write_bytes(whole[:-1])
    assert statuses(tmp_path / "new", "gpt2-weights") == ["replaced"]
    assert path.read_bytes() == whole


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(MinibpeError, match="Cannot make"):
        statuses(tmp_path / "file")


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """A notebook, and a Jupyter whose settings and signatures are this test's own."""
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    path = tmp_path / "lessons" / "01.ipynb"
    path.parent.mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")]), path)
    return path


def test_trust(lesson):
    assert f'jupyter trust "{lesson}"' in doctor.check_trust([lesson]).remedy
    notary = NotebookNotary()
    notary.sign(nbformat.read(lesson, as_version=4))
    notary.store.close()
    assert doctor.check_trust([lesson]).status == doctor.OK
    lesson.write_bytes(b"{")
    assert doctor.check_trust([lesson]).status == doctor.PROBLEM


def test_widgets_that_are_disabled_or_absent(lesson, tmp_path, monkeypatch):
    assert doctor.check_widgets().status == doctor.OK
    settings = tmp_path / "jupyter" / "labconfig" / "page_config.json"
    settings.parent.mkdir(parents=True)
    settings.write_bytes(b'{"disabledExtensions": {"anywidget": true}}')
    assert doctor.check_widgets().remedy == "Run jupyter labextension enable anywidget"
    shutil.rmtree(settings.parent)
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda *_: [str(tmp_path)])
    assert "lacks the extension" in doctor.check_widgets().detail


def test_a_machine_without_a_chinese_font(monkeypatch):
    monkeypatch.setattr(plots, "fonts", lambda: ("DejaVu Sans",))
    assert "fonts-noto-cjk" in doctor.check_fonts().remedy


def test_a_machine_without_the_course_extra(lesson, monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", lambda name: None)
    monkeypatch.delenv("MINIBPE_DATA", raising=False)
    *software, data = doctor.examine(lesson)
    assert [found.remedy for found in software] == [doctor.INSTALL] * 4
    assert data.status == doctor.NOTE


@pytest.mark.parametrize(("folder", "code", "rows"), [("", 0, len(ITEMS)), ("missing", 1, 1)])
def test_only_a_problem_fails_the_command(
    lesson, tmp_path, monkeypatch, capsys, folder, code, rows
):
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path / folder))
    with pytest.raises(SystemExit) as stop:
        main(["doctor", str(lesson.parent), "--json"])
    findings = json.loads(capsys.readouterr().out)
    assert (stop.value.code, len(findings)) == (code, 4 + rows)
    assert all(bool(found["remedy"]) == (found["status"] != "ok") for found in findings)
