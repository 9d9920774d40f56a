"""Every format and encoding gives the text of the clean file, or one clear line."""

import bz2
import codecs
import gzip
import json
import lzma
import random
import warnings
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from minibpe import save, train
from minibpe.corpora import reading, tables
from minibpe.corpora.charsets import decode_blocks
from minibpe.corpora.named import corpus, translations
from minibpe.corpora.reading import documents, read_chunks, read_text
from minibpe.errors import MinibpeError, MinibpeWarning
from minibpe.support import limits
from minibpe.tensors import write_bin

pytestmark = pytest.mark.filterwarnings("error::minibpe.errors.MinibpeWarning")

INPUTS = Path(__file__).with_name("inputs")
HANS = corpus("story-zh-hans")[:3000]
HANT = corpus("orchard-zh-hant").encode("cp950", "ignore").decode("cp950")
JAPANESE = translations()["Japanese"]
WESTERN = translations()["Spanish"] + "\nIt’s “naïve” — 5 €.\n" + translations()["German"]
LEGACY = [(HANS, "gb18030"), (HANT, "gb18030"), (HANT, "cp950"), (JAPANESE, "cp932")]
LEGACY += [(WESTERN, "cp1252"), (HANS, "utf-16-le"), (WESTERN, "utf-16-be")]
LEGACY += [(translations()["Korean"], "cp949"), (translations()["Russian"], "cp1251")]
LEGACY += [(JAPANESE, "iso2022_jp_2"), (JAPANESE, "euc_jis_2004"), (HANT, "utf-16-be")]
LEGACY_IDS = [encoding for _, encoding in LEGACY]
CELLS = ['He said, "no";\tthen left', "NA", "007", "null", "two\nlines", "蘋果\u2028梨", " x "]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def refusal(path, **options):
    with pytest.raises(MinibpeError) as caught:
        read_text(path, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "gb18030"])
def test_a_byte_order_mark_needs_no_guess(saved, encoding, ending):
    assert read_text(saved("a.txt", f"\ufeff{HANS}".replace("\n", ending).encode(encoding))) == HANS


@pytest.mark.parametrize(("text", "encoding"), LEGACY, ids=LEGACY_IDS)
def test_a_guess_is_right_and_reported(saved, text, encoding):
    path = saved("a.txt", text.replace("\n", "\r\n").encode(encoding))
    with pytest.warns(MinibpeWarning, match=f"read as {encoding},"):
        assert read_text(path) == text
    assert read_text(path, encoding=encoding) == text


@pytest.mark.parametrize(("text", "encoding"), LEGACY, ids=LEGACY_IDS)
def test_short_and_mixed_samples_are_never_misread(text, encoding):
    pick, read = random.Random(0), 0
    for number in range(60):
        start = pick.randrange(len(text) - 30)
        sample = text[start : start + 30] + " and then some English.\n" * (number % 2 * 20)
        if encoding.startswith("utf-16"):
            sample += "\n"  # with no mark, it is known by its line ends
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                assert "".join(decode_blocks(iter([sample.encode(encoding)]), "a", None)) == sample
                read += 1
            except MinibpeError as error:
                assert "its encoding" in str(error)
    assert read >= 57


@pytest.mark.parametrize("language", translations())
def test_utf8_is_read_without_a_word(saved, language):
    for text in (translations()[language], translations()[language][:4]):
        assert read_text(saved("a.txt", text)) == text


@pytest.mark.parametrize("content", [random.Random(0).randbytes(5000), bytes(100)], ids=range(2))
@pytest.mark.filterwarnings("ignore:.*which is a guess")
def test_what_is_not_text_is_refused(saved, content):
    assert "its encoding" in refusal(saved("a.txt", content))


@pytest.mark.parametrize("text", ["GIF89a é", "\x1b[31mred\x1b(B\x1b[m", "<meta charset=big5>果"])
def test_utf8_that_looks_like_something_else(saved, text):
    assert read_text(saved("a.txt", text)) == text


def test_big5_is_read_as_windows_writes_it(saved):
    with pytest.warns(MinibpeWarning, match="cp950"):
        assert read_text(saved("a.txt", f"珍‧奧斯汀～{HANT}".encode("cp950"))).startswith(
            "珍‧奧斯汀～"
        )


def test_a_stray_zero_byte_is_kept(saved):
    assert read_text(saved("a.txt", WESTERN + "\0")) == WESTERN + "\0"


def test_damaged_utf8_is_refused_at_its_byte(saved):
    good = HANS.encode()
    assert f"byte {len(good):,}" in refusal(saved("a.txt", good + b"\xff" + good))
    assert f"byte {len(good):,}" in refusal(saved("a.txt", good + "果".encode()[:2]))
    assert "byte 3" in refusal(saved("a.txt", codecs.BOM_UTF8 + b"\xff"))


def test_the_guess_waits_out_a_long_stretch_of_ascii(saved):
    text = "plain words\n" * 500_000 + HANT
    with pytest.warns(MinibpeWarning, match="cp950"):
        chunks = list(read_chunks(saved("a.txt", text.encode("cp950"))))
    assert "".join(chunks) == text
    assert max(map(len, chunks)) < 2 * reading.CHUNK_SIZE


@pytest.mark.parametrize("size", [5, 6, 7, 64])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_blocks_may_end_anywhere(saved, monkeypatch, size, encoding):
    monkeypatch.setattr(reading, "CHUNK_SIZE", size)
    text = "a𠮷\n\n蘋果\n" * 20
    path = saved("a.txt", text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path, encoding=encoding) == text


@pytest.mark.parametrize("packed", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl"])
@pytest.mark.parametrize("heading", ["text", "body"])
def test_tables_that_pandas_wrote(tmp_path, suffix, packed, heading):
    frame = pd.DataFrame({"id": range(8), heading: [*CELLS[:3], None, *CELLS[3:]]})
    path = tmp_path / f"table{suffix}{packed}"
    if suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True, force_ascii=False)
    else:
        frame.to_csv(path, sep="," if suffix == ".csv" else "\t", lineterminator="\r\n")
    with pytest.warns(MinibpeWarning) as caught:
        assert read_text(path) == "\n".join(CELLS)
    said = " ".join(str(warning.message) for warning in caught)
    assert "passed over: 1." in said and ("'body' was read" in said) == (heading == "body")


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary("int32", "string")])
def test_parquet(tmp_path, kind):
    cells = [*CELLS, None, "a\r\nb"] * 100
    table = pa.table({"id": range(len(cells)), "body": pa.array(cells, kind)})
    pq.write_table(table, tmp_path / "table.parquet", row_group_size=70)
    (tmp_path / "table.parquet.gz").write_bytes(
        gzip.compress((tmp_path / "table.parquet").read_bytes())
    )
    for name in ("table.parquet", "table.parquet.gz"):
        with pytest.warns(MinibpeWarning, match="'body' was read|passed over: 100"):
            assert read_text(tmp_path / name) == "\n".join([*CELLS, "a\nb"] * 100)
    assert "'id' is not text" in refusal(tmp_path / "table.parquet", column="id")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "id;Text\n1;a, b\n\n;\n2;c\n", "a, b\nc"),
        ("a.csv", "sep=;\nid;text\n1;a, b\n", "a, b"),
        ("a.csv", 'id, text\n1, "a, b"\n', "a, b"),
        ("a.csv", "text\n" + "long " * 50_000, "long " * 50_000),
        ("a.tsv", 'id\ttext\n1\t"No," he said\n', '"No," he said'),
        ("a.tsv", 'id\ttext\n1\t"No"\n2\the said "no"\n', '"No"\nhe said "no"'),
        ("a.json", '[{"text": "a"}, "b"]', "a\nb"),
        ("a.json", '{\n "data": 1,\n\n "text": ["a", "b"]\n}', "a\nb"),
        ("a.jsonl", '["a", "b"]\n["c"]', "a\nb\nc"),
    ],
    ids=range(9),
)
def test_untidy_tables(saved, name, content, expected):
    assert read_text(saved(name, content)) == expected


CHAT = [
    {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "a"}]},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "assistant", "content": "b"},
]


@pytest.mark.parametrize(
    ("name", "content", "expected", "said"),
    [
        ("a.csv", "My report,\n\nid,text\n1,a\n", "a", "above it was passed over"),
        ("a.csv", "date,poem\n2024-01-01T00:00Z,a\n", "a", "'poem' was read|header"),
        ("a.CSV", "word\n007\ntext\n", "007\ntext", "'word' was read|header"),
        ("a.jsonl", '"a"\n\n{"text": NaN}\n{}\n{"text": "\\ud83d"}', "a\n\ufffd", "over: 2"),
        ("a.jsonl", json.dumps({"id": "a long name", "turns": CHAT}), "a\nb", "'turns' was read"),
        ("a.json", '{"data": [{"text": "a"}, {"text": "b"}]}', "a\nb", "'data' was read"),
        ("a.jsonl", '{"body": "a pear", "tags": ["x"], "meta": {"by": "y"}}', "a pear", "'body'"),
    ],
    ids=range(7),
)
def test_what_is_chosen_or_passed_over_is_reported(saved, name, content, expected, said):
    with pytest.warns(MinibpeWarning, match=said):
        assert read_text(saved(name, content)) == expected


@pytest.mark.parametrize(
    ("name", "expected", "said"),
    [
        ("chat.jsonl", "Is the plum sweet?\nYes, very.\n李子甜吗？", "'conversations' was read"),
        ("messages.jsonl", "Name a fruit.\nA quince.", "'messages' was read"),
        ("no-header.csv", "疑是地上霜", "床前明月光"),
        ("russian.txt", (INPUTS / "russian.txt").read_text("cp1251"), "cp1251"),
        ("japanese.txt", (INPUTS / "japanese.txt").read_text("iso2022_jp"), "iso2022_jp"),
    ],
    ids=range(5),
)
def test_files_as_people_store_them(name, expected, said):
    with pytest.warns(MinibpeWarning, match=said):
        assert read_text(INPUTS / name) == expected


def test_files_that_need_no_warning():
    assert read_text(INPUTS / "array.json") == "one pear\ntwo pears"
    assert read_text(INPUTS / "plums.txt.bz2").strip() == "two plums"
    assert "'title', 'paragraphs'" in refusal(INPUTS / "poems.jsonl")
    lines = read_text(INPUTS / "poems.jsonl", column="paragraphs")
    assert lines == "床前明月光，疑是地上霜。\n举头望明月，低头思故乡。"


def test_nested_columns(saved, tmp_path):
    row = {"id": "p1", "translation": {"en": "a pear", "zh": "一个梨"}}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "a.parquet")
    for path in (saved("a.jsonl", json.dumps(row)), tmp_path / "a.parquet"):
        assert "'translation.en', 'translation.zh'" in refusal(path)
        assert read_text(path, column="translation.zh") == "一个梨"
    chat = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
    pq.write_table(pa.Table.from_pylist([{"id": "x", "messages": chat}]), tmp_path / "b.parquet")
    with pytest.warns(MinibpeWarning, match="'messages' was read"):
        assert read_text(tmp_path / "b.parquet") == "a\nb"


def test_earlier_outputs_are_no_part_of_a_folder(saved, tmp_path):
    saved("a.txt", HANS)
    tokenizer = train(tmp_path, 260)
    save(tokenizer, tmp_path / "mine.json")
    save(tokenizer, tmp_path / "mine.tiktoken")
    write_bin(tokenizer, HANS, tmp_path / "tokens")
    with pytest.warns(MinibpeWarning, match="mine.json, mine.tiktoken, meta.json, train.bin"):
        assert read_text(tmp_path) == HANS
    assert "is a tokenizer" in refusal(tmp_path / "mine.json")


@pytest.mark.parametrize("content", ["It was a dark night.\nRain fell.\n", "1,Rain\n2,Snow\n"])
def test_a_missing_header_is_reported(saved, content):
    with pytest.warns(MinibpeWarning, match="header|was read") as caught:
        read_text(saved("a.csv", content))
    assert "taken as its header" in str(caught[-1].message)


def test_an_unclear_column_lists_them_all(saved, tmp_path):
    row = {"title": "a", "body": "b"}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "a.parquet")
    paths = saved("a.csv", "title,body\na,b\n"), saved("a.jsonl", json.dumps(row))
    for path in (*paths, tmp_path / "a.parquet"):
        assert "'title', 'body'" in refusal(path)
        assert "'title', 'body'" in refusal(path, column="nope")
        assert read_text(path, column="body") == "b"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"%PDF-1.7\n", "PDF"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Word"),
        ("a.txt.gz", gzip.compress(HANS.encode())[:-20], "cut off"),
        ("a.parquet", b"PAR1\x15\x00", "cut off"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "Line 3"),
        ("a.csv", 'id,text\n1,"never closed\n', "cut off"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "Line 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": 7}', "line 2"),
        ("a.json", '[\n\n{"text": "a"},\n{"text" "b"}]', "Line 4"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_bad_files(saved, name, content, message):
    assert message in refusal(saved(name, content))


def test_bad_paths_and_options(saved, tmp_path):
    assert "holds no files" in refusal(tmp_path)
    assert "missing.txt" in refusal(tmp_path / "missing.txt")
    assert "Unknown encoding" in refusal(saved("a.txt", "a"), encoding="base64")
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<p/>")
    assert "Word" in refusal(tmp_path / "a.docx")
    with pytest.warns(MinibpeWarning, match="no column"):
        read_text(tmp_path / "a.txt", column="text")


def test_a_folder(saved, tmp_path):
    saved("b/c.jsonl", '{"text": "two"}\n')
    saved("a.txt", "one")
    saved("d.txt.gz", gzip.compress("三".encode("utf-16")))
    saved(".DS_Store", bytes(10))
    saved(".git/config", "hidden")
    assert read_text(tmp_path) == "one\ntwo\n三"


def test_limits(saved, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROW_CHARACTERS", 100)
    assert "row of over" in refusal(saved("a.jsonl", "a" * 101))
    monkeypatch.setattr(limits, "MAX_CORPUS_BYTES", 1000)
    assert len(read_text(saved("a.txt", "a" * 1000))) == 1000
    assert "limit" in refusal(saved("a.txt", "a" * 1001))
    assert "limit" in refusal(saved("a.gz", gzip.compress("果".encode() * 400)))


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compression_is_known_by_content(saved, packer):
    packed = packer.compress(HANS.encode())
    assert read_text(saved("a.txt", packed + packed)) == HANS + HANS
    assert "cut off" in refusal(saved("a.txt", packed[:-20]))
    assert "damaged" in refusal(saved("a.txt", packed[:50] + bytes(50) + packed[100:]))
    assert read_text(saved("a.txt", "BZh is a word")) == "BZh is a word"


def test_documents(saved):
    long = "a" * (reading.CHUNK_SIZE + 1)
    items = iter(["a\ud83db", saved("a.txt", "file\r\n"), long])
    assert [list(chunks) for chunks in documents(items)] == [
        ["a\ufffdb"],
        ["file\n"],
        [long[1:], "a"],
    ]


@pytest.mark.parametrize("bad", [b"ab", None, [1], {"text": "a"}, pd.DataFrame({"text": ["a"]})])
def test_what_is_not_a_corpus(bad):
    with pytest.raises(MinibpeError, match="A corpus is"):
        list(documents(bad))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030", "cp950"])
def test_any_encoding_trains_the_same_tokenizer(saved, encoding):
    path = saved("a.txt.gz", gzip.compress(HANT.replace("\n", "\r\n").encode(encoding)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert train(path, 300).merges == train(HANT, 300).merges
