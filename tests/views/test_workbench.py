"""The upload form, driven as the browser drives it."""

import gzip
import re
from functools import partial

import pandas as pd
import pytest

import minibpe
from minibpe.support import progress
from minibpe.views import Workbench, draw
from minibpe.views.live.workbench import ALGORITHMS

TEXT = minibpe.corpus("story-zh-hans")[:600].strip()
TABLE = pd.DataFrame({"text": [TEXT]})


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workbench(vocab_size=300)


def upload(bench, name, data):
    for start in range(0, len(data) or 1, 1000):
        about = {"upload": 1, "name": name, "size": len(data), "start": start}
        bench.controls["file"]._handle_custom_msg(about, [memoryview(data[start : start + 1000])])


def press(bench, button, **values):
    for name, value in values.items():
        bench.controls[name].value = value
    bench.controls[button].click()
    return shown(bench, button)


def shown(bench, step):
    return draw.Html(bench._screens[step].html).striptags()


def test_a_new_file_takes_away_the_error_about_the_last(bench):
    assert "Choose a file first" in press(bench, "train")
    upload(bench, "a.txt", TEXT.encode())
    assert "Ready to train" in shown(bench, "file") and shown(bench, "train") == ""


FILES = {
    "a.txt": TEXT.encode("gb18030"),
    "a.txt.gz": gzip.compress(TEXT.encode("utf-16")),
    "a.csv": TABLE.to_csv().encode("utf-8-sig"),
    "a.jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "a.parquet": TABLE.to_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_tokenizer(bench, name):
    upload(bench, name, FILES[name])
    said = press(bench, "train")
    assert bench.tokenizer.merges == minibpe.train(TEXT, 300).merges
    assert ("gb18030" in said.lower()) == (name == "a.txt")
    assert bench._uploads.name not in said


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_trains_steps_and_saves(bench, algorithm):
    upload(bench, "a.txt", minibpe.corpus("story-en")[:3000].encode())
    press(bench, "train", algorithm=algorithm, vocab_size=340)
    assert len(bench._stepper.children[0].frames) > 1
    assert "Saved" in press(bench, "save")
    assert minibpe.load("my-tokenizer.json").encode("the hen") == bench.tokenizer.encode("the hen")


@pytest.mark.parametrize(
    ("name", "data", "values", "words"),
    [
        ("a.pdf", b"%PDF-1.7", {}, "a.pdf is a PDF"),
        ("a.txt", b"", {}, "empty"),
        ("a.txt", b"abc", {"vocab_size": 5}, "too small"),
        ("a.txt", b"abc", {"vocab_size": 0}, "vocabulary size"),
        ("a.txt", b"abc", {"vocab_size": 10**9}, "vocabulary size"),
        ("a.txt", b" \n", {"algorithm": "WordPiece"}, "a.txt is empty"),
        ("a.txt", b"abc", {"encoding": "klingon"}, "klingon"),
        ("a.csv", b"one,two\na b,c d\n", {}, "column"),
    ],
)
def test_an_error_is_one_line_and_loses_nothing(bench, name, data, values, words):
    upload(bench, "good.txt", TEXT.encode())
    press(bench, "train")
    before = bench.tokenizer
    upload(bench, name, data)
    said = press(bench, "train", **values)
    assert words in said and "\n" not in bench._screens["train"].html
    assert not re.search(r"\w=|vocab_size|Path", said)
    assert bench.controls["save"].disabled and "Train a tokenizer" in press(bench, "save")
    assert bench.tokenizer is before and not bench.controls["train"].disabled


def test_no_file_yet(bench):
    assert "Choose a file first" in press(bench, "train")
    assert "Train a tokenizer" in press(bench, "save")


def test_saving_never_overwrites_or_writes_a_wrong_file(bench, tmp_path):
    (tmp_path / "mine.json").write_bytes(b"precious")
    upload(bench, "a.txt", TEXT.encode())
    press(bench, "train")
    assert "exists" in press(bench, "save", name="mine.json")
    said = press(bench, "save", name="mine.model")
    assert "cannot be a .model" in said and "BPE over characters" in said and "split=" not in said
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {"mine.json": b"precious"}


def test_saved_is_said_only_of_the_tokenizer_on_show(bench):
    upload(bench, "a.txt", TEXT.encode())
    press(bench, "train")
    first = bench.tokenizer
    assert ["Saved" in press(bench, "save") for _ in range(2)] == [True, True]
    press(bench, "train")
    assert bench.tokenizer is first and "Saved" in shown(bench, "save")
    press(bench, "train", vocab_size=290)
    assert "Saved" not in shown(bench, "save")
    assert "exists" in press(bench, "save")
    assert minibpe.load("my-tokenizer.json").merges == first.merges


def test_a_file_is_looked_at_when_it_arrives_and_its_settings_are_its_own(bench):
    upload(bench, "a.pdf", b"%PDF-1.7")
    assert "a.pdf is a PDF" in shown(bench, "file")
    upload(bench, "a.csv", b"one,two\na b,c d\n")
    assert "one" in shown(bench, "file") and "Ready" not in shown(bench, "file")
    press(bench, "train", column="two", encoding="cp1252")
    assert "Ready" in shown(bench, "file")
    upload(bench, "b.txt", TEXT.encode())
    press(bench, "train")
    assert bench.tokenizer.merges == minibpe.train(TEXT, 300).merges


def test_surprising_results_are_explained(bench):
    upload(bench, "zh.txt", TEXT.encode())
    assert "no Chinese words" in press(bench, "train", algorithm="WordPiece", vocab_size=1000)
    assert "no Chinese words" not in press(bench, "train", algorithm="BPE over bytes")
    upload(bench, "en.txt", minibpe.corpus("story-en")[:3000].encode())
    assert "no Chinese words" not in press(bench, "train", algorithm="WordPiece", vocab_size=100)
    press(bench, "train", algorithm="Unigram", vocab_size=340)
    last = bench._stepper.children[0].frames[-1].html.striptags()
    assert "83 pieces + 256 bytes for unseen characters + 1 special = 340 tokens" in last


def test_progress_is_shown_in_the_form(bench, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    always_shown = partial(progress.bar_class(), disable=False)
    monkeypatch.setattr(progress, "bar_class", lambda: always_shown)
    seen = []
    bench._screens["train"].observe(lambda change: seen.append(change.new), "html")
    upload(bench, "a.txt", TEXT.encode())
    assert "Merging" not in press(bench, "train")
    assert any("Merging" in html for html in seen) and not capsys.readouterr().err
