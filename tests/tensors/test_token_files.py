"""train.bin and val.bin, and batches from them."""

import json
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import minibpe
from minibpe import MinibpeError, MinibpeWarning
from minibpe.tensors import get_batch, token_files, write_bin

STORED = Path(__file__).parent.parent / "stored" / "token-files-v1"
TEXT = minibpe.corpus("story-en")[:3000] + "\r\n\n  " + minibpe.corpus("story-zh-hans")[:1000]


@pytest.fixture(scope="module")
def tokenizer():
    return minibpe.train(TEXT, 400)


def ids_in(folder, dtype="<u2"):
    return [np.fromfile(folder / name, dtype).tolist() for name in ("train.bin", "val.bin")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_nanogpts_figures(read_book, tmp_path):
    meta = write_bin(minibpe.load("gpt2"), read_book("tiny-shakespeare"), tmp_path)
    assert list(map(len, ids_in(tmp_path))) == [301_966, 36_059]
    assert (meta["train_tokens"], meta["val_tokens"]) == (301_966, 36_059)
    assert meta == json.loads((tmp_path / "meta.json").read_bytes())


@pytest.mark.parametrize("fraction", [0, 0.1, 0.5])
def test_the_ids_are_those_of_the_whole_text(tokenizer, tmp_path, monkeypatch, fraction):
    monkeypatch.setattr(token_files, "CHUNK_CHARACTERS", 37)
    write_bin(tokenizer, iter(TEXT.split("\n")), tmp_path, val_fraction=fraction)
    cut = int(len(TEXT) * (1 - fraction))
    assert ids_in(tmp_path) == [tokenizer.encode(TEXT[:cut]), tokenizer.encode(TEXT[cut:])]
    assert sorted(contents(tmp_path)) == ["meta.json", "train.bin", "val.bin"]


def test_encoding_and_column(tokenizer, tmp_path):
    table = tmp_path / "a.csv"
    table.write_bytes("a,b\nx,中文\n".encode("big5"))
    write_bin(tokenizer, table, tmp_path, val_fraction=0, encoding="big5", column="b")
    assert tokenizer.decode(ids_in(tmp_path)[0]) == "中文"


@pytest.mark.parametrize(("size", "dtype"), [(2**16, "uint16"), (2**16 + 1, "uint32")])
def test_the_largest_id_fits(tmp_path, size, dtype):
    words = [f"w{number}" for number in range(size)]
    tokenizer = minibpe.train(" ".join(words), size, algorithm="word", min_frequency=1)
    last = tokenizer.decode([size - 1])
    with pytest.warns(MinibpeWarning, match="nanoGPT") if dtype == "uint32" else nullcontext():
        assert (
            write_bin(tokenizer, f"{last} {last}", tmp_path, val_fraction=0, allowed_special=())[
                "dtype"
            ]
            == dtype
        )
    assert get_batch(tmp_path / "train.bin", 1, 1)[1].tolist() == [[size - 1]]


@pytest.mark.parametrize("moves_done", range(1, 7))
def test_an_interrupted_swap_leaves_the_old_files(tokenizer, tmp_path, monkeypatch, moves_done):
    write_bin(tokenizer, "the old corpus", tmp_path)
    before, moves, replace = contents(tmp_path), [], Path.replace

    def interrupted(source, destination):
        moves.append(replace(source, destination))
        if len(moves) == moves_done:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_bin(tokenizer, TEXT, tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("corpus", "options"),
    [
        ("", {}),
        (["", ""], {}),
        ([TEXT, Path("missing.txt")], {}),
        ("some text", {"val_fraction": 1}),
        ("some text", {"val_fraction": float("nan")}),
    ],
    ids=range(5),
)
def test_a_refused_write_leaves_the_old_files(tokenizer, tmp_path, corpus, options):
    write_bin(tokenizer, "the old corpus", tmp_path)
    before = contents(tmp_path)
    with pytest.raises(MinibpeError):
        write_bin(tokenizer, corpus, tmp_path, **options)
    assert contents(tmp_path) == before


@pytest.fixture(scope="module")
def marked():
    """A byte is its own ID, and <end> is 256."""
    return minibpe.train("any", 257, algorithm="byte", special_tokens=["<end>"])


def written(tokenizer, corpus, folder, **options):
    write_bin(tokenizer, corpus, folder, **options)
    return ["".join("|" if n == 256 else chr(n) for n in ids) for ids in ids_in(folder)]


def test_a_document_is_a_str_a_file_or_a_row(marked, tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "c" / "a.txt").write_bytes(b"one\ntwo")
    (tmp_path / "c" / "b.jsonl").write_bytes(b'{"text": ["x", "y"]}\n{"text": "z"}')
    corpus = ["first", "", tmp_path / "c"]
    parts = written(marked, corpus, tmp_path, end_of_document="<end>", val_fraction=0)
    assert parts == ["first|one\ntwo|x\ny|z|", ""]
    meta = json.loads((tmp_path / "meta.json").read_bytes())
    assert (meta["format_version"], meta["end_of_document"], meta["documents"]) == (1, 256, 4)


def test_the_cut_keeps_a_document_whole_if_it_can(marked, tmp_path):
    parts = written(marked, ["a" * 181, "b" * 19], tmp_path, end_of_document="<end>")
    assert parts == ["a" * 181 + "|", "b" * 19 + "|"]
    assert written(marked, "a" * 20, tmp_path, end_of_document="<end>") == ["a" * 18, "aa|"]


def test_a_special_token_in_the_text(marked, tmp_path, monkeypatch):
    monkeypatch.setattr(token_files, "CHUNK_CHARACTERS", 3)
    with pytest.warns(MinibpeWarning, match="allowed_special"):
        assert written(marked, "a<end>b", tmp_path, val_fraction=0) == ["a<end>b", ""]
    for tenths in range(10):
        parts = written(
            marked, "ab<end>cde", tmp_path, val_fraction=tenths / 10, allowed_special="all"
        )
        assert "".join(parts) == "ab|cde"
    with pytest.raises(MinibpeError, match="has '<end>'"):
        write_bin(marked, "a", tmp_path, end_of_document="</s>")


def test_gpt2_ends_each_document_with_50256(tmp_path):
    gpt2, stories = minibpe.load("gpt2"), ["Hello, world!", "Hello"]
    write_bin(gpt2, stories, tmp_path, val_fraction=0, end_of_document="<|endoftext|>")
    assert ids_in(tmp_path)[0] == [15496, 11, 995, 0, 50256, 15496, 50256]


def test_an_old_meta_pkl_is_reported(tokenizer, tmp_path):
    (tmp_path / "meta.pkl").touch()
    with pytest.warns(MinibpeWarning, match="meta.pkl"):
        write_bin(tokenizer, TEXT, tmp_path)


def test_the_corpus_is_never_overwritten(tokenizer, tmp_path):
    (tmp_path / "meta.json").write_bytes(b'["my text"]')
    with pytest.raises(MinibpeError, match="is the corpus"):
        write_bin(tokenizer, tmp_path, tmp_path)


def test_version_1_still_opens():
    x, y = get_batch(STORED / "train.bin", 1, 3)
    assert (x.tolist(), y.tolist()) == ([[15496, 11, 995]], [[11, 995, 0]])


@pytest.fixture
def counting(tmp_path):
    """A file as nanoGPT writes it, with no meta.json."""
    np.arange(60_000, 60_012, dtype=np.uint16).tofile(tmp_path / "train.bin")
    return tmp_path / "train.bin"


def test_batches(counting):
    x, y = get_batch(counting, 200, 8, seed=0)
    assert (type(x), x.dtype, x.shape) == (np.ndarray, np.int64, (200, 8))
    assert (y == x + 1).all() and (np.diff(x) == 1).all()
    assert set(x[:, 0]) == {60_000, 60_001, 60_002, 60_003}
    assert np.array_equal(x, get_batch(counting, 200, 8, seed=0)[0])
    stream = np.random.default_rng(0)
    assert not np.array_equal(*(get_batch(counting, 200, 8, seed=stream)[0] for _ in range(2)))


def test_batches_from_ids_in_memory(counting):
    expected = get_batch(counting, 5, 3, seed=0)
    for ids in (np.fromfile(counting, "<u2"), list(range(60_000, 60_012))):
        assert np.array_equal(get_batch(ids, 5, 3, seed=0), expected)
    for bad in (None, 5, [[1, 2], [3, 4]], [[1], [2, 3]], ["a", "b"], [0.5, 1.5], [1]):
        with pytest.raises(MinibpeError):
            get_batch(bad, 1, 1)


def test_bad_batches(counting):
    with pytest.raises(MinibpeError, match="12 tokens.*needs 13"):
        get_batch(counting, 1, 12)
    with pytest.raises(MinibpeError, match="not a file"):
        get_batch(counting.parent, 1, 1)
    with pytest.raises(MinibpeError, match="batch_size"):
        get_batch(counting, 0, 1)
    counting.write_bytes(b"")
    with pytest.raises(MinibpeError, match="0 tokens"):
        get_batch(counting, 1, 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("meta.json", b'{"format_version": 2}', "Upgrade"),
        ("meta.json", b'{"format_v', "damaged"),
        ("meta.json", b"[]", "damaged"),
        ("train.bin", bytes(6), "cut off"),
        ("train.bin", bytes(9), "cut off"),
    ],
)
def test_damaged_files(tmp_path, name, content, message):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MinibpeError, match=message):
        get_batch(tmp_path / "train.bin", 1, 1)


def test_a_device_gives_torch_tensors(counting):
    torch = pytest.importorskip("torch")
    x, y = get_batch(counting, 2, 3, seed=1, device="cpu")
    assert x.dtype == y.dtype == torch.long
    assert x.tolist() == get_batch(counting, 2, 3, seed=1)[0].tolist()
    with pytest.raises(MinibpeError, match="no device"):
        get_batch(counting, 2, 3, device="abacus")


def test_a_device_without_torch_says_what_to_install(counting, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MinibpeError, match='pip install "torch'):
        get_batch(counting, 2, 3, device="cpu")


@pytest.mark.parametrize("gather", [iter, set])
def test_the_corpus_is_never_written_over_however_its_paths_come(tmp_path, gather):
    corpus = tmp_path / "meta.json"
    corpus.write_text('{"text": "my own words"}', encoding="utf-8")
    with pytest.raises(MinibpeError, match="is the corpus"):
        write_bin(minibpe.train("old", 256), gather([corpus]), tmp_path)
    assert list(tmp_path.iterdir()) == [corpus]
    assert corpus.read_text(encoding="utf-8") == '{"text": "my own words"}'


@pytest.mark.parametrize("chunk", [1, 50, 700, 10**6])
def test_documents_that_are_encoded_together_get_their_own_ids(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(token_files, "CHUNK_CHARACTERS", chunk)
    t5, lines = minibpe.load("t5"), minibpe.corpus("story-en")[:3000].split(".")
    write_bin(t5, [*lines, "x"], tmp_path, val_fraction=0, end_of_document="</s>")
    assert ids_in(tmp_path)[0] == sum(t5.encode_batch([*filter(None, lines), "x"]), [])
