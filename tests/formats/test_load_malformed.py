"""A tokenizer file that is broken, too large, unsupported or slow gets one clear line."""

import base64
import copy
import gzip
import json
import random
from contextlib import suppress

import pytest

import minibpe
from minibpe import MinibpeError
from minibpe.support import limits

FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
GOOD = {
    "version": "1.0",
    "added_tokens": [{"id": 3, "content": "?", "special": True, **FLAGS}],
    "normalizer": {"type": "Replace", "pattern": {"Regex": "x+"}, "content": "a"},
    "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}]},
    "post_processor": {
        "type": "TemplateProcessing",
        "single": [{"Sequence": {"id": "A"}}, {"SpecialToken": {"id": "?"}}],
        "special_tokens": {"?": {"ids": [3]}},
    },
    "decoder": {"type": "Sequence", "decoders": [{"type": "Metaspace", "replacement": "_"}]},
    "model": {
        "type": "BPE",
        "unk_token": "?",
        "vocab": {"a": 0, "b": 1, "ab": 2, "?": 3},
        "merges": [["a", "b"]],
        "special_token_roles": {"unk": "?", "additional": ["?"]},
    },
}
UNIGRAM = {
    "type": "Unigram",
    "unk_id": 3,
    "vocab": [["a", -1.0], ["b", -1], ["ab", -1.5], ["?", 0]],
}


@pytest.fixture
def load(tmp_path):
    def load(content=None, name="tokenizer.json", **changes):
        content = json.dumps(GOOD | changes).encode() if content is None else content
        (tmp_path / name).write_bytes(content)
        return minibpe.load(tmp_path / name)

    return load


def splitting(pattern):
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def test_the_good_file_is_good(load):
    assert load().encode("xxb c") == load(model=UNIGRAM).encode("xxb c") == [2, 3, 3]


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"normalizer": {"type": "Rot13"}}, 'normaliser "Rot13"'),
        ({"normalizer": {"type": "Lowercase", "locale": "tr"}}, '"locale" of Lowercase'),
        ({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAB"}}, "damaged"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "UnicodeScripts"),
        ({"post_processor": {"type": "Shuffle"}}, "Shuffle"),
        ({"decoder": {"type": "CTC"}}, "CTC"),
        ({"version": "3.0"}, "version"),
        ({"model": {"type": "Neural"}}, "Neural"),
        ({"model": GOOD["model"] | {"dropout": 0.1}}, "dropout"),
        ({"model": GOOD["model"] | {"continuing_subword_prefix": "##"}}, "subword_prefix"),
        ({"model": GOOD["model"] | {"merges": ["b a"]}}, "not in the vocabulary"),
        ({"model": GOOD["model"] | {"merges": [["a", ""]]}}, "not a pair of tokens"),
        ({"model": GOOD["model"] | {"vocab": {"a": 0, "b": 0}}}, "share the ID 0"),
        ({"model": GOOD["model"] | {"vocab": {"a": 10**12}}}, "limit"),
        ({"model": GOOD["model"] | {"vocab": {"\ud800": 0}}}, "surrogate"),
        ({"model": UNIGRAM | {"vocab": [["a", float("nan")]]}}, "score"),
        ({"pre_tokenizer": splitting("(a")}, "not valid"),
        ({"pre_tokenizer": splitting("(a(?R)?)")}, "does not implement"),
        ({"pre_tokenizer": splitting("[[:alpha:]]")}, "does not implement"),
        ({"pre_tokenizer": splitting("((a{999}){999}){999}")}, "limit"),
        ({"pre_tokenizer": splitting("(" * 30 + "a" + ")+" * 30)}, "limit"),
        ({"pre_tokenizer": splitting("(" * 500 + ")" * 500)}, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_by_name(load, changes, named):
    with pytest.raises(MinibpeError, match=named) as caught:
        load(**changes)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "name", "reason"),
    [
        (b"", "t.json", "cut off"),
        (json.dumps(GOOD).encode()[:-40], "t.json", "cut off"),
        (b"\xff\xfe\x00", "t.json", "UTF-8"),
        (b"[1, 2]", "t.json", "not a tokenizer"),
        (b'{"a": 0}', "vocab.json", "not a tokenizer.json"),
        (b"[" * 100_000, "t.json", "nests deeper"),
        (b'{"a":' * 40 + b"1" + b"}" * 40, "t.json", "nests deeper"),
        (b"version https://git-lfs.github.com/spec/v1", "t.json", "Git LFS"),
        (gzip.compress(b"header\na b\n")[:-9], "t.txt.gz", "cut off"),
        (gzip.compress(b"header\na b\n"), "t.txt.gz", "48,894"),
        (b"a\nb\n", "vocab.txt", "not BERT's"),
        (b"%PDF", "t.pdf", "Cannot tell the format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_not_a_tokenizer(load, content, name, reason):
    with pytest.raises(MinibpeError, match=reason):
        load(content, name)


def test_too_large_before_or_after_decompression(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOKENIZER_FILE_BYTES", 1000)
    for content, name in ((b" " * 1001, "t.json"), (gzip.compress(b" " * 5000), "t.gz")):
        with pytest.raises(MinibpeError, match="limit of 1,000 bytes"):
            load(content, name)


def places(part):
    keys = part if isinstance(part, dict) else range(len(part)) if isinstance(part, list) else ()
    for key in keys:
        yield (key,)
        yield from ((key, *rest) for rest in places(part[key]))


@pytest.mark.filterwarnings("ignore::minibpe.MinibpeWarning")
@pytest.mark.parametrize("good", [GOOD, GOOD | {"model": UNIGRAM}])
def test_any_wrong_value_works_or_is_refused(load, good):
    refused = 0
    for *route, last in places(good):
        for wrong in (None, -1, 10**400, 1.5, True, "", "zz", [], [[]], {}, {"type": []}):
            part = document = copy.deepcopy(good)
            for key in route:
                part = part[key]
            part[last] = wrong
            try:
                tokenizer = load(json.dumps(document).encode())
                tokenizer.decode(tokenizer.explain("ab x c").ids + tokenizer.encode("ab x c"))
            except MinibpeError:
                refused += 1
    assert refused > 300


def test_a_scrambled_precompiled_table_ends(load):
    rng = random.Random(0)
    for _ in range(30):
        units = bytes(rng.choice([0, 0, 1, 97, 255]) for _ in range(1024))
        table = base64.b64encode((1000).to_bytes(4, "little") + units).decode()
        tokenizer = load(normalizer={"type": "Precompiled", "precompiled_charsmap": table})
        with suppress(MinibpeError):
            assert tokenizer.encode("a" * 200)[-1] == 3


@pytest.mark.parametrize("text", ["a" * 100 + "b", ("a" * 22 + "b ") * 3000], ids=["one", "many"])
def test_a_slow_pattern_is_stopped(load, text):
    stages = [{"type": "WhitespaceSplit"}, splitting("(a|aa)+$")]
    tokenizer = load(pre_tokenizer={"type": "Sequence", "pretokenizers": stages})
    with pytest.raises(MinibpeError, match="too slow"):
        tokenizer.encode(text)
    assert tokenizer.encode("ab") == [2, 3]


def test_an_honest_pattern_takes_a_whole_book(load, book):
    pattern = r"(?i:'s|'t)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
    assert "".join(load(normalizer=None, pre_tokenizer=splitting(pattern)).words(book)) == book


@pytest.mark.parametrize(
    ("section", "key"), [("normalizer", "normalizers"), ("decoder", "decoders")]
)
def test_stages_that_keep_doubling_the_text_are_stopped(load, section, key):
    double = {"type": "Replace", "pattern": {"String": "a"}, "content": "aa"}
    tokenizer = load(**{section: {"type": "Sequence", key: [double] * 60}})
    with pytest.raises(MinibpeError, match="times longer"):
        tokenizer.decode(tokenizer.encode("a"))


def test_a_failed_save_leaves_the_old_file(load, tmp_path):
    tokenizer = load()
    before = (tmp_path / "tokenizer.json").read_bytes()
    tokenizer.normalizers = (str.upper,)
    with pytest.raises(MinibpeError, match="no part like"):
        minibpe.save(tokenizer, tmp_path / "tokenizer.json")
    with pytest.raises(MinibpeError, match=".json, .tiktoken or .model"):
        minibpe.save(tokenizer, tmp_path / "tokenizer.pickle")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
