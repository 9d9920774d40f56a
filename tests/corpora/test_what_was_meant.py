"""The corpus is the text that was meant: not mojibake, markup, a pointer or a file's name."""

import gzip
import io
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import minibpe
from minibpe import MinibpeError, MinibpeWarning, read_text, train
from minibpe.corpora import reading
from minibpe.corpora.charsets import decode_blocks
from minibpe.corpora.named import translations
from minibpe.corpora.reading import documents
from minibpe.tensors import get_batch, write_bin

pytestmark = pytest.mark.filterwarnings("error::minibpe.errors.MinibpeWarning")

INPUTS = Path(__file__).with_name("inputs")
ROWS = ["青苹果是一种水果。\n它很酸。", "梨树在春天开花。"]
NOTES = "\n".join(ROWS)
BYTES = train("any text", 256)


def texts(corpus, **options):
    return ["".join(chunks) for chunks in documents(corpus, **options)]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("cut-in-a-character.txt", "UTF-8 at byte 0"),
        ("one-stray-byte.txt", "UTF-8 at byte 80"),
        ("lfs-pointer.txt", "Git LFS"),
    ],
)
def test_refused(name, said):
    with pytest.raises(MinibpeError, match=said):
        read_text(INPUTS / name)


@pytest.mark.parametrize(
    "language", [name for name, t in translations().items() if not t.isascii()]
)
def test_a_bad_byte_anywhere_in_utf8_is_refused_at_its_place(language):
    text, pick = translations()[language], random.Random(0)
    for cut in [0, len(text), *pick.sample(range(len(text)), 10)]:
        before, after = text[:cut].encode(), text[cut:].encode()
        damaged = before + pick.choice([b"\xff", b"\x92", b"\xe6\x9e"]) + after + b"\n"
        with pytest.raises(MinibpeError, match=f"UTF-8 at byte {len(before):,}\\."):
            list(decode_blocks(iter([damaged]), "a", None))


def test_a_bad_byte_long_before_the_first_sign_of_utf8():
    blocks = [b"plain", b"it\x92s plain", b"plain", b"plain", NOTES.encode() * 20]
    with pytest.warns(MinibpeWarning), pytest.raises(MinibpeError, match="UTF-8 at byte 7"):
        list(decode_blocks(iter(blocks), "a", None))


@pytest.mark.parametrize("name", ["wiki", "notes.jsonl.zst", "saved-dataset"])
def test_read(name):
    assert read_text(INPUTS / name) == NOTES
    assert texts(INPUTS / name, apart=True) == ROWS


def test_wikiextractors_other_form(tmp_path):
    articles = [f'<doc id="7" url="https://a.b" title="果">\n{row}\n\n</doc>\n' for row in ROWS]
    (tmp_path / "wiki_00").write_bytes("".join(articles).encode())
    assert texts(tmp_path, apart=True) == ROWS


def test_json_in_a_txt_file_stays_text_with_a_warning(tmp_path):
    shutil.copy(INPUTS / "wiki" / "AA" / "wiki_00", tmp_path / "a.txt")
    with pytest.warns(MinibpeWarning, match="starts as JSON"):
        assert read_text(tmp_path).startswith('{"id"')


def test_a_pointer_under_any_name_and_files_that_are_cut_off(tmp_path):
    shutil.copy(INPUTS / "lfs-pointer.txt", tmp_path / "train.parquet")
    with pytest.raises(MinibpeError, match="Git LFS"):
        read_text(tmp_path)
    for whole in (INPUTS / "notes.jsonl.zst", *INPUTS.glob("saved-dataset/*.arrow")):
        (tmp_path / whole.name).write_bytes(whole.read_bytes()[:-30])
        with pytest.raises(MinibpeError, match="cut off"):
            read_text(tmp_path / whole.name)


def test_what_lies_beside_a_data_sets_rows(tmp_path):
    shutil.copytree(INPUTS / "saved-dataset", tmp_path / "train")
    shutil.copy(next(tmp_path.glob("train/*.arrow")), tmp_path / "train" / "cache-0a1b.arrow")
    (tmp_path / "dataset_dict.json").write_bytes(b'{"splits": ["train"]}')
    assert read_text(tmp_path) == NOTES
    for name in ("README.md", "README_zh.md", "LICENSE"):
        (tmp_path / name).write_bytes(b"---\nlicense: mit\n---\n")
    with pytest.warns(MinibpeWarning, match="passed over.*LICENSE, README.md, README_zh.md"):
        assert read_text(tmp_path) == NOTES
    assert read_text(tmp_path / "README.md").startswith("---")


def test_times_in_a_table_need_no_pandas(tmp_path):
    time = pa.timestamp("ns", "Asia/Shanghai")
    turns = pa.list_(pa.struct([("role", pa.string()), ("content", pa.string()), ("at", time)]))
    table = pa.table(
        {
            "at": pa.array([1, 2], time),
            "day": pa.array([2**31 - 1, 2], pa.date32()),
            "took": pa.array([1, 2], pa.duration("ns")),
            "chat": pa.array([[{"role": "user", "content": r, "at": 1}] for r in ROWS], turns),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    pyarrow.feather.write_feather(table, tmp_path / "b.feather")
    (tmp_path / "library" / "pandas").mkdir(parents=True)
    (tmp_path / "library" / "pandas" / "__init__.py").write_bytes(b"raise ImportError")
    code = (
        "import minibpe, sys; sys.path.insert(0, sys.argv[1] + '/library')\n"
        "print(ascii([minibpe.read_text(sys.argv[1] + n) for n in ('/a.parquet', '/b.feather')]))"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert done.stdout.strip() == ascii([NOTES, NOTES]), done.stderr


def test_batches_and_rows():
    assert texts(iter([ROWS, (), ROWS[:1]])) == [*ROWS, ROWS[0]]
    assert texts([{"id": 1, "text": ROWS[0]}, {"id": [2], "text": ROWS[1:]}]) == ROWS
    assert texts([{"body": ROWS}], column="body") == ROWS
    for bad in ([{"body": ROWS}], [[["a"]]], [[1, 2]], [["a", None]]):
        with pytest.raises(MinibpeError, match="A corpus is"):
            texts(bad)


def test_a_dataset(tmp_path):
    datasets = pytest.importorskip("datasets")
    data = datasets.Dataset.from_dict({"id": [1, 2], "text": ROWS, "title": ["a", "b"]})
    for corpus in (data, data["text"], data.iter(batch_size=2), data.to_iterable_dataset()):
        assert texts(corpus) == ROWS
    assert texts(data.select([1, 0]), column="title") == ["b", "a"]
    assert write_bin(BYTES, data, tmp_path, column="title")["train_tokens"] == 2
    splits = datasets.DatasetDict(train=data)
    with pytest.raises(MinibpeError, match="one split"):
        texts(splits)
    splits.save_to_disk(tmp_path / "saved")
    assert read_text(tmp_path / "saved") == NOTES


PATHS = ["novel.txt", "my novel.TXT", "data/books", "books/", "~/My Books", r"C:\books", "../a"]
PATHS += [r"data\books", "/home/me/My Books", "小说/西游记", "here", ".", "a.jsonl.zst"]


@pytest.mark.parametrize("corpus", [*PATHS, ["novel.txt"], ["Some text.", "here/a.txt"]], ids=str)
def test_a_path_as_a_str_is_refused_by_every_call(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("here").mkdir()
    Path("here", "a.txt").touch()
    write_bin(BYTES, NOTES, "tokens")
    before = Path("tokens", "train.bin").read_bytes()
    for call in (
        lambda: train(corpus, 257),
        lambda: minibpe.extend(BYTES, corpus, 1),
        lambda: minibpe.evaluate({"bytes": BYTES}, corpus),
        lambda: write_bin(BYTES, corpus, "tokens"),
    ):
        with pytest.raises(MinibpeError, match=r"pass Path\("):
            call()
    assert Path("tokens", "train.bin").read_bytes() == before


@pytest.mark.parametrize(
    "text",
    [
        "1/2",
        "2024/01/02",
        "Please open the file notes.txt",
        "a.txt\n",
        "/* a */",
        "/",
        "cats and/or dogs",
    ],
)
def test_text_that_is_a_little_like_a_path(text):
    assert texts([text, "unheard-of.txt"]) == [text, "unheard-of.txt"]


def test_a_column_is_not_passed_over_in_silence_for_a_file_that_is_open_as_text():
    with pytest.warns(MinibpeWarning, match="no column 'body'. Give its Path"):
        list(documents(io.StringIO('{"body": "pear"}'), column="body"))


def test_an_open_file_gives_its_own_text(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_SIZE", 7)
    (tmp_path / "a.txt").write_bytes(NOTES.encode())
    for mode, encoding in (("r", "utf-8"), ("rb", None)):
        with (tmp_path / "a.txt").open(mode, encoding=encoding) as file:
            write_bin(BYTES, file, tmp_path / "tokens", val_fraction=0)
            assert not file.closed
        assert (tmp_path / "tokens" / "train.bin").read_bytes()[::2] == NOTES.encode()
        with pytest.raises(MinibpeError, match="closed"):
            texts(file)
    assert texts([io.StringIO("novel.txt"), io.BytesIO(b"a\r\n")]) == ["novel.txt", "a\n"]
    with (tmp_path / "a.txt").open(encoding="ascii") as file, pytest.raises(MinibpeError):
        texts(file)


def test_standard_input_may_be_a_compressed_table():
    table = io.BytesIO()
    pq.write_table(pa.table({"text": ROWS}), table)
    command = [sys.executable, "-m", "minibpe", "evaluate", "gpt2", "-", "--json"]
    done = subprocess.run(command, input=gzip.compress(table.getvalue()), capture_output=True)
    assert json.loads(done.stdout)[0]["tokens"] == len(minibpe.load("gpt2").encode(NOTES))


def in_use(folder):
    """Windows can neither delete nor rename these."""
    process = psutil.Process()
    mapped = process.memory_maps() if hasattr(process, "memory_maps") else []
    return [file.path for file in [*process.open_files(), *mapped] if str(folder) in file.path]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"%PDF-1.7"),
        ("a.txt", NOTES.encode() * 3 + b"\xff" + NOTES.encode() * 9),
        ("a.csv", b"id,text\n1,a,b\n" + b"2,c\n" * 2000),
        ("a.jsonl", b'{"text": 1}\n' * 2000),
        ("a.parquet", b"PAR1\x15" * 100),
    ],
    ids=range(5),
)
def test_an_error_leaves_no_file_open(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(reading, "CHUNK_SIZE", 64)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MinibpeError) as held:  # as a notebook holds its last error
        write_bin(BYTES, tmp_path / name, tmp_path / "tokens")
    assert held.traceback and not in_use(tmp_path)


@pytest.mark.parametrize(("size", "options"), [(3, {}), (10**5, {"device": "none"})])
def test_nor_a_token_file_mapped(tmp_path, size, options):
    (tmp_path / "train.bin").write_bytes(bytes(2 * size))
    with pytest.raises(MinibpeError) as held:
        get_batch(tmp_path / "train.bin", 1, 8, **options)
    assert held.traceback and not in_use(tmp_path)
