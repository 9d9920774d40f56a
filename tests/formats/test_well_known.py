"""GPT-4, GPT-4o, Qwen and Llama, against tiktoken with each maker's own pattern."""

import hashlib
import re
import warnings
from dataclasses import replace
from functools import cache
from itertools import product

import pytest
import tiktoken
from references import generated, ranks_in, tiktoken_openai
from tiktoken_ext import openai_public

from minibpe import MinibpeError, load, save, train
from minibpe.course.setup.fetch import fetch_all
from minibpe.formats import well_known
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import recover_merges
from minibpe.views import EncodeStepper, Playground
from tools.vocabularies import vocabulary_file

LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
FILES = {
    "gpt-4": "cl100k_base/cl100k_base.tiktoken",
    "gpt-4o": "o200k_base/o200k_base.tiktoken",
    "qwen": "qwen/qwen.tiktoken",
    "llama3": "llama3/tokenizer.model",
    "llama4": "llama4/tokenizer.model",
}
# From qwen-agent 0.0.34 and llama-models 0.3.0: the size, and some of the special tokens.
MAKERS = {
    "qwen": (151851, {"<|endoftext|>": 151643, "<|im_end|>": 151645, "<|extra_204|>": 151850}),
    "llama3": (128256, {"<|begin_of_text|>": 128000, "<|eot_id|>": 128009, "<|image|>": 128011}),
    "llama4": (202048, {"<|eot|>": 200008, "<|patch|>": 200092, "<|image_start|>": 200080}),
}


@cache
def both(name):
    path = vocabulary_file(FILES[name])
    with warnings.catch_warnings(action="error"):
        ours = load(name if name in well_known.MODELS else path)
    if name not in MAKERS:
        return ours, tiktoken_openai(path.stem)
    pattern = LLAMA3.replace("{1,3}", "") if name == "qwen" else LLAMA3
    if name == "llama4":
        pattern = tiktoken_openai("o200k_base")._pat_str
    return ours, tiktoken.Encoding(
        name, pat_str=pattern, mergeable_ranks=ranks_in(path), special_tokens=MAKERS[name][1]
    )


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name == "gpt-4" else pytest.mark.slow) for name in FILES],
)
def test_generated_text(name):
    ours, theirs = both(name)
    for text in generated(1500, [*sorted(theirs.special_tokens_set), "/", "'ſ", "camelCase"]):
        ids = theirs.encode(text, allowed_special="all")
        assert ours.encode(text, allowed_special="all") == ids
        assert ours.encode(text) == theirs.encode_ordinary(text)
        assert ours.decode(ids) == text
    assert ours.vocab_size == (MAKERS[name][0] if name in MAKERS else theirs.n_vocab)
    assert "merges" not in vars(ours.model)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt-4", "gpt-4o", "qwen"])
def test_explaining_needs_no_merges_and_gives_the_ranks_that_they_would(name):
    model, text = load(name).model, "Pineapples ripen unhurriedly. 苹果熟了。"
    listed = BPE(model.vocab, recover_merges(list(model.vocab)), whole_words_first=True)
    assert [model.vocab[left + right] for left, right in listed.merges] == [
        *range(256, 256 + model.merge_count)
    ]
    tokenizer = replace(load(name), model=model)
    assert tokenizer.explain(text) == replace(tokenizer, model=listed).explain(text)
    for pair in product(list(model.vocab)[::5000] + list(model.vocab)[256:300], repeat=2):
        assert model.place(*pair) == listed.place(*pair)
    Playground(tokenizer, text), EncodeStepper(tokenizer, text)
    assert "merges" not in vars(model)


@pytest.mark.parametrize("name", FILES)
def test_a_whole_book(name, book):
    ours, theirs = both(name)
    assert ours.encode(book) == theirs.encode_ordinary(book)


def test_a_published_file_is_known_under_any_name_and_another_split_can_be_tried(tmp_path):
    content = vocabulary_file(FILES["gpt-4o"]).read_bytes()
    (tmp_path / "fb374d41").write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    with warnings.catch_warnings(action="error"):
        ids = load(tmp_path / "fb374d41").encode("It's ripe<|endoftext|>", allowed_special="all")
    assert ids == [15834, 91081, 199999]
    assert load("o200k_base", split="gpt4").encode("It's ripe") == [3206, 885, 91081]
    assert load("gpt-4", split=re.compile(r"\d")).tokenize("in 2024") == ["in", "Ġ", *"2024"]


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_the_address_and_the_checksum_are_tiktokens(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *a, **k: (*a, *k.values()))
    file = well_known.RANK_FILES[name]
    assert getattr(openai_public, name)()["mergeable_ranks"] == (file.url, file.sha256)


@pytest.fixture
def served(server, tmp_path, monkeypatch):
    """The files of a local server that stands in for Qwen's makers, with a small rank file."""
    save(train("aa aa", 257), tmp_path / "small.tiktoken")
    content = server.files["qwen"] = (tmp_path / "small.tiktoken").read_bytes()
    mock = well_known.MODELS["qwen"]._replace(
        url=f"{server.address}/qwen", sha256=hashlib.sha256(content).hexdigest()
    )
    monkeypatch.setitem(well_known.NAMES, "qwen", mock)
    ranks = well_known.RANK_FILES["qwen"]._replace(sha256=mock.sha256)
    monkeypatch.setitem(well_known.RANK_FILES, "qwen", ranks)
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path / "data"))
    return server.files


def test_it_is_downloaded_once(served):
    assert load("qwen").encode("aa<|im_end|>", allowed_special="all") == [256, 151645]
    served.clear()
    assert load("qwen").encode("aa") == [256]


def test_a_failed_download_says_what_to_put_where(served):
    served["qwen"] = b"<html>Sign in</html>"
    with pytest.raises(MinibpeError, match=r"wrong checksum.*data.qwen.qwen\.tiktoken"):
        load("qwen")
    served.clear()
    with pytest.raises(MinibpeError, match="404.*Fetch http://127.0.0.1"):
        load("qwen")


def test_fetch_brings_it_and_mends_a_copy_that_lost_its_last_line(served, tmp_path):
    def fetch():
        return next(fetch_all(tmp_path / "data", ["qwen"])).status

    assert (fetch(), fetch()) == ("fetched", "present")
    lines = served["qwen"].splitlines(keepends=True)
    (tmp_path / "data" / "qwen" / "qwen.tiktoken").write_bytes(b"".join(lines[:-1]))
    with pytest.raises(MinibpeError, match="cut off or changed"):
        load("qwen")
    assert fetch() == "replaced"
    assert load("qwen").encode("aa") == [256]


def test_a_folder_of_your_own_called_qwen_still_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(train("aa aa", 257), "qwen/tokenizer.json")
    assert load("qwen").vocab_size == 257


def test_mistral_by_name_from_fetch_and_from_a_folder_of_that_name(tmp_path, monkeypatch):
    from sentencepiece import SentencePieceProcessor

    assert next(fetch_all(tmp_path, ["mistral"])).detail == "32,000 tokens"
    content = (tmp_path / "mistral" / "tokenizer.model.v1").read_bytes()
    text = "In 2024, 𠮷 ate  a pineapple.\n"
    assert load("mistral").encode(text) == SentencePieceProcessor(model_proto=content).encode(text)
    save(train("aa aa", 257), tmp_path / "own" / "mistral" / "mine.tiktoken")
    monkeypatch.chdir(tmp_path / "own")
    assert load("mistral", split="gpt2").vocab_size == 257
