"""Where load() finds a tokenizer: folders, MINIBPE_DATA, the hub's cache and a mirror."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from references import ROBERTA, clip_reference, generated, our_results, ours

import minibpe
from minibpe import MinibpeError
from minibpe.formats import hub

TEXTS = generated(100, ["<|endoftext|>", " <mask>", "[MASK]"])


def assert_same(tokenizer, name):
    assert our_results(tokenizer, TEXTS) == our_results(ours(name), TEXTS)
    assert tokenizer.special_tokens == ours(name).special_tokens


def test_openais_two_files(tmp_path, monkeypatch):
    folder = tmp_path / "gpt2"
    folder.mkdir()
    for source, name in zip(hub.vocab_and_merges(), hub.OPENAI_NAMES, strict=True):
        shutil.copy(source, folder / name)
    assert_same(minibpe.load(folder), "gpt2")
    assert_same(minibpe.load(folder / "vocab.bpe"), "gpt2")
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path))
    assert hub.model_folder("gpt2") == hub.vocab_and_merges()[0].parent == folder

    lines = (folder / "vocab.bpe").read_bytes().split(b"\n")
    (folder / "vocab.bpe").write_bytes(b"\r\n".join(lines[1:]))  # no header, and saved by Windows
    assert minibpe.load(folder).merges == ours("gpt2").merges
    (folder / "vocab.bpe").write_bytes(b"\n".join(lines[:1000]))
    with pytest.raises(MinibpeError, match="cut off"):
        minibpe.load(folder)


@pytest.mark.parametrize("name", ["clip", ROBERTA])
def test_a_vocabulary_and_merges(name, tmp_path):
    model = ours(name).model
    (tmp_path / "vocab.json").write_text(json.dumps(model.vocab), "utf-8")
    lines = ["#version: 0.2", *map(" ".join, model.merges)]
    (tmp_path / "merges.txt").write_text("\n".join(lines), "utf-8")
    assert_same(minibpe.load(tmp_path), name)


def test_berts_vocabulary_and_the_settings_beside_it(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(ours("bert").model.vocab) + "\n", "utf-8")
    assert_same(minibpe.load(tmp_path), "bert")
    settings = {"do_lower_case": False, "bos_token": {"content": "[CLS]"}, "mask_token": None}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings), "utf-8")
    cased = minibpe.load(tmp_path)
    assert cased.tokenize("Hello hello") == ["[UNK]", "hello"]
    assert (cased.special_tokens["bos"], cased.special_tokens["additional"]) == (
        "[CLS]",
        ["[MASK]"],
    )


def test_added_tokens_listed_beside_a_vocabulary(tmp_path):
    for source, name in zip(hub.vocab_and_merges(), hub.VOCAB_AND_MERGES, strict=True):
        shutil.copy(source, tmp_path / name)
    described = {"50258": {"content": "<pad>", "special": True, "normalized": False}}
    settings = {"added_tokens_decoder": described, "pad_token": "<pad>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings), "utf-8")
    (tmp_path / "added_tokens.json").write_text('{"zork": 50257, "<pad>": 50258}', "utf-8")
    tokenizer = minibpe.load(tmp_path)
    assert tokenizer.encode("azork<pad>", allowed_special={"<pad>"}) == [64, 50257, 50258]
    assert tokenizer.special_tokens["pad"] == "<pad>"


def test_fetching_fills_a_data_folder(tmp_path, monkeypatch):
    assert hub.fetch_model("gpt2", tmp_path) == tmp_path / "gpt2"
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path))
    assert hub.find_model("openai-community/gpt2") == tmp_path / "gpt2"
    assert hub.vocab_and_merges()[1].parent == tmp_path / "gpt2"


@pytest.mark.parametrize("source", ["gtp2", "", "out/missing.json", "a/b/c", "x" * 999, "a\0", 7])
def test_no_such_source(source):
    with pytest.raises(MinibpeError, match="gpt2"):
        minibpe.load(source)


def test_an_empty_folder_and_a_needless_split(tmp_path):
    with pytest.raises(MinibpeError, match="tokenizer.json; vocab.json and merges.txt"):
        minibpe.load(tmp_path)
    with pytest.raises(MinibpeError, match="only for .tiktoken"):
        minibpe.load("gpt2", split="gpt4")


def run(code, **settings):
    command = [sys.executable, "-c", f"import minibpe, sys; {code}"]
    env = os.environ | {"MINIBPE_DATA": ""} | settings
    return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=120)


def test_clip_from_a_mirror_and_then_from_the_cache(server, tmp_path):
    clip_reference().save_pretrained(tmp_path / "clip")
    assert_same(minibpe.load(tmp_path / "clip"), "clip")
    server.files = {path.name: path.read_bytes() for path in (tmp_path / "clip").iterdir()}
    code = "print(minibpe.load('clip').encode('Hello, world!'))"
    assert run(code).stdout == "[49406, 3306, 267, 1002, 256, 49407]\n"
    server.requests.clear()
    again = run(code + "; print('huggingface_hub.file_download' in sys.modules)")
    assert (again.stdout, server.requests) == ("[49406, 3306, 267, 1002, 256, 49407]\nFalse\n", [])


@pytest.mark.parametrize("offline", ["0", "1"])
def test_a_failed_download_says_which_file_to_put_where(server, tmp_path, offline):
    result = run("minibpe.load('t5')", HF_HUB_OFFLINE=offline, MINIBPE_DATA=str(tmp_path))
    last_line = result.stderr.splitlines()[-1]
    assert "MinibpeError" in last_line and "put tokenizer.json" in last_line
    assert str(tmp_path / "t5") in last_line
    assert bool(server.requests) == (offline == "0")
