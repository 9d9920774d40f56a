"""The command line, used as a user would: arguments in, two streams and an exit code out."""

import gzip
import io
import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import sentencepiece

from minibpe import corpus, evaluate, train
from minibpe.cli import commands, coursework, main
from minibpe.formats.loading import load
from minibpe.formats.saving import save

STORY = corpus("story-en")[:8000] + corpus("story-zh-hans")[:1000]
AWKWARD = "\ufeff蘋果 🍎\r\nline\rtwo\x1b[31m\0<|end|>  \n\n".encode()
MINIBPE = [sys.executable, "-m", "minibpe"]
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals and pseudo-terminals")


class Result(NamedTuple):
    code: int
    out: bytes
    err: str


@pytest.fixture(scope="module")
def tokenizer():
    return train(STORY, 600, special_tokens=["<|end|>"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, tokenizer):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_bytes(STORY.encode())
    save(tokenizer, "tok.json")


@pytest.fixture
def run(capsysbinary, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        out, err = capsysbinary.readouterr()
        return Result(stop.value.code, out, err.decode())

    return run


def test_help_and_version(run):
    assert run("--version").out.decode().split() == ["minibpe", version("minibpe")]
    assert run() == run("--help")
    for name in commands.commands:
        assert f"  {name} ".encode() in run("--help").out
        code, out, _ = run(name, "--help")
        assert code == 0 and out.startswith(f"Usage: minibpe {name} ".encode())


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["story.txt"], b""),
        ([], STORY.encode()),
        (["-"], gzip.compress(STORY.encode())),
        (["--encoding", "gb18030"], STORY.encode("gb18030")),
    ],
    ids=["file", "stdin", "gzip", "gb18030"],
)
def test_train_gives_what_the_function_gives(run, tokenizer, arguments, stdin):
    options = ["-n", "600", "-o", "new.json", "--special-token", "<|end|>", "--json"]
    code, out, err = run("train", *arguments, *options, stdin=stdin)
    assert (code, err) == (0, "")
    assert json.loads(out) == {"path": "new.json", "model": "BPE", "vocab_size": 600}
    assert load("new.json").merges == tokenizer.merges


def test_train_writes_a_model_and_convert_reads_it(run):
    assert run("train", "story.txt", "-n", "700", "-o", "a.model", "--algorithm=unigram").code == 0
    assert run("convert", "a.model", "a.json").out.startswith(b"Wrote a.json: Unigram, 700 tokens")
    ids = sentencepiece.SentencePieceProcessor(model_file="a.model").encode("the 山")
    assert json.loads(run("encode", "a.json", "the 山", "--json").out)["ids"] == ids


def test_a_format_that_cannot_hold_the_result_is_refused_before_the_corpus_is_read(run):
    assert (
        "cannot be saved as a.model"
        in run("train", "missing.txt", "-n", "300", "-o", "a.model").err
    )


def test_warnings_are_plain_lines(run):
    code, _, err = run("train", "-n", "300", "-o", "a.json", stdin=STORY.encode("gb18030"))
    assert code == 0 and err.count("\n") == 1
    assert err.startswith("warning: standard input is not UTF-8") and "read as gb18030" in err
    assert "put --file before it" in run("encode", "tok.json", "story.txt").err
    assert "leaves out the special tokens" in run("convert", "tok.json", "a.tiktoken").err


@pytest.mark.parametrize("options", [[], ["--json"], ["--allow-special"]])
@pytest.mark.parametrize("text", [AWKWARD, b""])
def test_encode_then_decode_gives_the_same_bytes(run, options, text):
    ids = run("encode", "tok.json", *options, stdin=text).out
    assert run("decode", "tok.json", stdin=ids) == (0, text, "")


def test_options_of_encode_and_decode(run):
    Path("a.txt").write_bytes("果".encode("big5"))
    assert run("encode", "tok.json", "-f", "a.txt", "--encoding=big5") == run(
        "encode", "tok.json", "果"
    )
    assert run("encode", "tok.json", "<|end|>", "--allow-special").out.split() == [b"599"]
    assert len(run("encode", "tok.json", STORY, "--max-length", "3").out.split()) == 3
    assert run("encode", "bert", "Hello", "--no-special").out.split() == [b"7592"]
    assert run("decode", "tok.json", "97,", "599", "230", "--skip-special").out == b"a\xe6"
    assert json.loads(run("decode", "tok.json", "[97, 599]", "--json").out) == {"text": "a<|end|>"}


def test_explain(run, tokenizer):
    expected = tokenizer.explain(" the 果")
    data = json.loads(run("explain", "tok.json", " the 果", "--json").out)
    assert data["ids"] == expected.ids
    assert [tuple(token["span"]) for token in data["tokens"]] == expected.spans
    assert [merge["rank"] for merge in data["merges"]] == [m.rank for m in expected.merges]
    assert b"merges in ' the'" in run("explain", "tok.json", " the 果").out


def test_prepare(run, tokenizer):
    out = run("prepare", "tok.json", "story.txt", "-o", "bins", "--val-fraction=0", "--json").out
    assert np.fromfile("bins/train.bin", np.uint16).tolist() == tokenizer.encode(STORY)
    assert json.loads(out) == json.loads(Path("bins/meta.json").read_bytes())


def test_prepare_marks_documents(run):
    options = ["-o", "bins", "--val-fraction=0", "--end-of-document", "<|end|>", "--allow-special"]
    assert run("prepare", "tok.json", *options, stdin=b"a<|end|>b").code == 0
    assert np.fromfile("bins/train.bin", np.uint16).tolist() == [97, 599, 98, 599]


def test_evaluate(run, tokenizer):
    rows = json.loads(run("evaluate", "tok.json", "story.txt", "--json").out)
    assert rows == evaluate({"tok.json": tokenizer}, STORY)
    table = run("evaluate", "tok.json", "-", stdin=STORY.encode()).out.decode().splitlines()
    assert table[2].split() == ["tokens", f"{len(tokenizer.encode(STORY)):,}"]


def test_the_output_never_replaces_or_joins_the_corpus(run):
    Path("c").mkdir()
    Path("c/data.json").write_text(json.dumps([STORY]))
    assert "is the corpus" in run("train", "c", "-n", "300", "-o", "c/data.json").err
    assert json.loads(Path("c/data.json").read_text()) == [STORY]
    assert run("train", "c", "-n", "300", "-o", "c/mine.json").err == ""
    first = Path("c/mine.json").read_bytes()
    code, _, err = run("train", "c", "-n", "300", "-o", "c/mine.json")
    assert (code, Path("c/mine.json").read_bytes()) == (0, first) and "passed over: mine" in err


def test_an_unwritable_output_is_found_before_the_corpus_is_read(run):
    assert "Cannot write" in run("train", "missing.txt", "-n", "300", "-o", "story.txt/a.json").err


def test_a_training_that_its_format_refuses_is_kept(run):
    code, _, err = run("train", "story.txt", "-o", "a.tiktoken", "--end-of-word=</w>", "-n", "600")
    assert code == 1 and "kept in a.tiktoken.json" in err
    assert load("a.tiktoken.json").vocab_size == 600


def test_what_windows_shells_do(run):
    assert run("train", "*.txt", "-n", "300", "-o", "a.json").code == 0
    assert load("a.json").merges == train(STORY, 300).merges
    assert run("encode", "tok.json", "*").out == b"42\n"
    assert run("decode", "tok.json", stdin="97 98\r\n".encode("utf-16")).out == b"ab"


def test_worksheet_export_and_lab(run, monkeypatch):
    import nbformat

    Path("ours").mkdir()
    cell = nbformat.v4.new_markdown_cell("# A lesson")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "ours/01_a.ipynb")
    assert run("worksheet", "--merges", "2", stdin=b"low lower").code == 0
    assert b"lower" in Path("worksheet.html").read_bytes()
    assert run("export", "out", "--source", "ours").code == 0
    assert b"A lesson" in Path("out/index.html").read_bytes()

    opened = []
    monkeypatch.setattr("minibpe.course.notebooks.bundled", lambda _: Path("ours"))
    monkeypatch.setattr(coursework, "open_lab", lambda *arguments: opened.append(arguments))
    assert b"1 copied" in run("lab", "mine", "--no-browser", "--port", "8890").out
    Path("mine/01_a.ipynb").write_bytes(b"edited")
    assert b"Kept your 01_a.ipynb" in run("lab", "mine", "--copy-only").out
    assert run("lab", "--no-browser").code == 0
    assert opened == [
        ("mine", ["--no-browser", "--port", "8890"]),
        ("minibpe-lessons", ["--no-browser"]),
    ]


@pytest.mark.parametrize(
    ("command", "stdin", "code", "said"),
    [
        ("train -n 300 -o a.json", b"", 1, "empty"),
        ("train -n 300 -o a.json", b"%PDF-1.7", 1, "error: standard input is a PDF"),
        ("train missing.txt -n 300 -o a.json", b"", 1, "missing.txt"),
        ("train story.txt -n 3 -o a.json", b"", 1, "3 is too small"),
        ("train story.txt -n 300 -o a.txt", b"", 1, ".tiktoken"),
        ("train story.txt -n 300 -o story.txt", b"", 1, "is the corpus"),
        ("train story.txt -n 300 -o story.txt/a.json", b"", 1, "Cannot write"),
        ("train story.txt -n 300 -o a.json --algorithm magic", b"", 2, "'unigram'"),
        ("train story.txt -o a.json", b"", 2, "--vocab-size"),
        ("encode missing.json a", b"", 1, "missing.json"),
        ("encode story.txt a", b"", 1, "story.txt"),
        ("encode tok.json -f missing.txt", b"", 1, "missing.txt"),
        ("encode tok.json a -f story.txt", b"", 2, "not both"),
        ("encode tok.json", b"\xb9\xfb", 1, "--encoding"),
        ("encode tok.json --encoding klingon", b"a", 1, "klingon"),
        ("decode tok.json 600", b"", 1, "ID 600"),
        ("decode tok.json -1", b"", 1, "ID -1"),
        ("decode tok.json", b"1.5\n\x1b[2J", 1, "whole numbers"),
        ("decode tok.json", b'{"text": 1}', 1, "whole numbers"),
        ("decode tok.json --loud", b"", 2, "--loud"),
        ("convert tok.json a.model", b"", 1, "cannot be a .model"),
        ("prepare tok.json story.txt -o bins --val-fraction 2", b"", 1, "under 1"),
        ("worksheet a", b"", 1, "no pair"),
        ("export --source missing", b"", 1, "No notebook"),
        ("fetch --only nothing", b"", 2, "gpt2"),
        ("tokenise", b"", 2, "No such command"),
    ],
)
def test_a_mistake_gets_one_line_and_an_exit_code(run, command, stdin, code, said):
    result = run(*command.split(), stdin=stdin)
    assert (result.code, result.out) == (code, b"")
    assert result.err.startswith("error: ") and result.err.count("\n") == 1
    assert said in result.err and "\x1b" not in result.err


def test_pipes_carry_utf8_even_where_the_system_prefers_a_code_page():
    def piped(*arguments, stdin):
        environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
        command = [*MINIBPE, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, env=environment).stdout

    explained = piped("explain", "tok.json", "--json", stdin=AWKWARD)
    assert json.loads(explained.decode())["text"] == AWKWARD.decode()
    assert piped("decode", "tok.json", stdin=explained) == AWKWARD


@posix_only
@pytest.mark.parametrize("arguments", [["encode", "tok.json", "a"], ["--help"]])
def test_a_closed_pipe_is_silent(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*MINIBPE, *arguments], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_no_standard_output_at_all(run, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert run("decode", "tok.json", "97") == (0, b"", "")


@posix_only
def test_ctrl_c_gives_one_line_and_leaves_no_file():
    terminal, its_end = os.openpty()
    with subprocess.Popen(
        [*MINIBPE, "train", "-n", "300", "-o", "a.json"],
        stdin=its_end,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline().startswith(b"Type the corpus")
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"error: Interrupted.\n")
    os.close(terminal), os.close(its_end)
    assert not Path("a.json").exists()


@posix_only
@pytest.mark.parametrize(
    ("arguments", "no_color", "is_coloured"),
    [
        (["encode", "tok.json", "a\x07\x9b"], "", True),
        (["explain", "tok.json", "a\x07\x9b"], "", True),
        (["explain", "tok.json", "a\x07\x9b"], "1", False),
        (["decode", "tok.json", "97", "7", "194", "155"], "", False),
    ],
)
def test_a_terminal_gets_colour_and_no_control_character(arguments, no_color, is_coloured):
    terminal, its_end = os.openpty()
    environment = {**os.environ, "NO_COLOR": no_color}
    subprocess.run([*MINIBPE, *arguments], stdout=its_end, env=environment, check=True)
    shown = os.read(terminal, 4096).decode()
    os.close(terminal), os.close(its_end)
    assert ("\x1b[48;5;" in shown) == is_coloured
    assert r"\x07" in shown and "\x07" not in shown and "\x9b" not in shown


def test_a_command_starts_without_the_course_extra():
    code = "import sys, minibpe.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "click" in loaded
    assert not loaded & {"minibpe.views", "IPython", "nbformat", "pandas", "pyarrow"}


def test_a_worksheet_needs_no_course_extra(tmp_path):
    code = "import sys; sys.modules.update(anywidget=None, nbformat=None, bs4=None, babel=None)\n"
    code += "from minibpe.cli import main; main()"
    command = [sys.executable, "-c", code, "worksheet", "old old 果果", "--merges", "1"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert '<span lang="zh">果' in (tmp_path / "worksheet.html").read_text("utf-8")
