"""Rank files in both directions, against tiktoken and rustbpe."""

import warnings
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
import rustbpe
import tiktoken
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken_ext.openai_public import r50k_pat_str

from minibpe import MinibpeError, MinibpeWarning, Tokenizer, corpus, train
from minibpe.formats.loading import load
from minibpe.formats.saving import save
from minibpe.formats.tiktoken_file import tiktoken_content
from minibpe.formats.well_known import rank_file_path
from minibpe.models.bpe import BPE
from minibpe.support import limits
from minibpe.text.split import GPT4_PATTERN
from minibpe.text.unicode import BYTE_SPELLING

STORY = corpus("story-en")[:15_000] + corpus("story-zh-hans")[:4_000]
TEXTS = st.lists(
    st.sampled_from([*STORY.split()[:200], *" \n\r\t'", "  ", "'ll", "12345", "蘋果", "🍎"])
    | st.characters(max_codepoint=0x24F)
).map("".join)
BYTES = [bytes([byte]) for byte in range(256)]


def reference(content, pattern=r50k_pat_str):
    ranks = {b64decode(token): int(rank) for token, rank in map(bytes.split, content.splitlines())}
    return tiktoken.Encoding("ours", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def rank_file(tokens):
    return b"".join(b"%s %d\n" % (b64encode(token), rank) for rank, token in enumerate(tokens))


def assert_same(ours, theirs):
    @given(TEXTS)
    def check(text):
        ids = theirs.encode_ordinary(text)
        assert ours.encode(text) == ids
        assert ours.decode(ids) == theirs.decode(ids) == text

    check()
    assert ours.encode(STORY) == theirs.encode_ordinary(STORY)


def hand_made(merges, extra=()):
    tokens = dict.fromkeys([*BYTE_SPELLING, *map("".join, merges), *extra])
    return Tokenizer(BPE({token: i for i, token in enumerate(tokens)}, merges), byte_level=True)


def test_ours_runs_in_tiktoken_and_comes_back_with_the_split_that_is_assumed(tmp_path):
    ours, path = train(STORY, 900), tmp_path / "story.tiktoken"
    with warnings.catch_warnings(action="error"):
        save(ours, path)
    with pytest.warns(MinibpeWarning, match="GPT-2's is used"):
        again = load(path)
    assert again.merges == ours.merges
    assert_same(again, reference(path.read_bytes()))


def test_what_the_file_leaves_out_is_said_on_saving_and_on_loading(tmp_path):
    ours, path = (
        train(STORY, 900, split="gpt4", special_tokens=["<|end|>"]),
        tmp_path / "a.tiktoken",
    )
    with pytest.warns(MinibpeWarning, match=r"split=\"gpt4\".*'<\|end\|>': 899"):
        save(ours, path)
    assert_same(ours, reference(path.read_bytes(), GPT4_PATTERN))
    with pytest.warns(MinibpeWarning, match="GPT-4's is used"):
        assert load(path).encode(STORY) == ours.encode(STORY)


def test_gpt4os_split_is_guessed_too(tmp_path):
    text = STORY + " don't I'll we're a;\n//b" * 50
    ours, path = train(text, 900, split="gpt4o"), tmp_path / "a.tiktoken"
    with pytest.warns(MinibpeWarning, match='split="gpt4o"'):
        save(ours, path)
    with pytest.warns(MinibpeWarning, match="GPT-4o's is used"):
        assert load(path).encode(text) == ours.encode(text)


def test_a_split_that_cannot_be_guessed_is_asked_for(tmp_path):
    ours, path = train(STORY[:3000], 400, split="none"), tmp_path / "a.tiktoken"
    with pytest.warns(MinibpeWarning):
        save(ours, path)
    with pytest.raises(MinibpeError, match="Give split="):
        load(path)
    assert load(path, split="none").encode(STORY) == ours.encode(STORY)
    with pytest.raises(MinibpeError, match="Unknown split 'gpt5'"):
        load(path, split="gpt5")


def test_gpt2_becomes_the_published_rank_file(tmp_path):
    from hashlib import sha256

    gpt2, path = load("gpt2"), tmp_path / "gpt2.tiktoken"
    with pytest.warns(MinibpeWarning, match="leaves out the special tokens .*50256"):
        save(gpt2, path)
    r50k_base = "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930"  # tiktoken's pin
    assert sha256(path.read_bytes()).hexdigest() == r50k_base
    with warnings.catch_warnings(action="error"):
        assert load(path, split="gpt2").merges == gpt2.merges


def test_rustbpes_ranks_load_and_go_on_to_tokenizer_json(tmp_path):
    trainer = rustbpe.Tokenizer()
    trainer.train_from_iterator(iter([STORY]), 900)
    path = tmp_path / "rust.tiktoken"
    path.write_bytes(rank_file(bytes(token) for token, _ in trainer.get_mergeable_ranks()))
    ours = load(path, split="gpt4")
    assert_same(ours, reference(path.read_bytes(), trainer.get_pattern()))
    save(ours, tmp_path / "tokenizer.json")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert theirs.encode(STORY).ids == ours.encode(STORY)


@given(
    st.lists(st.text("abc", min_size=2, max_size=5), unique=True, max_size=25),
    st.lists(st.text("abc", min_size=1, max_size=12), min_size=1),
)
def test_any_ranks_encode_as_in_tiktoken(tmp_path_factory, tokens, words):
    path = tmp_path_factory.getbasetemp() / "any.tiktoken"
    path.write_bytes(rank_file([*BYTES, *map(str.encode, tokens)]))
    ours, text = load(path, split="gpt2"), "\n".join([*words, *tokens])
    assert ours.encode(text) == reference(path.read_bytes()).encode_ordinary(text)
    assert tiktoken_content(ours) == path.read_bytes()


@settings(max_examples=150)
@given(st.data())
@pytest.mark.filterwarnings("ignore::minibpe.MinibpeWarning")
def test_any_merge_table_is_written_right_or_refused(data):
    tokens, merges = ["a", "b"], []
    for _ in range(data.draw(st.integers(1, 6))):
        merges.append(data.draw(st.tuples(st.sampled_from(tokens), st.sampled_from(tokens))))
        tokens.append("".join(merges[-1]))
    ours = hand_made(list(dict.fromkeys(merges)))
    try:
        theirs = reference(tiktoken_content(ours), r"[\s\S]+")
    except MinibpeError as error:
        assert "merge table" in str(error)
        return
    for text in [*tokens, *data.draw(st.lists(st.text("ab", max_size=14), min_size=5))]:
        assert ours.encode(text) == theirs.encode_ordinary(text)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: hand_made([("b", "c"), ("a", "b"), ("ab", "c")]), "b'abc' otherwise"),
        (lambda: hand_made([], extra=["xyz"]), "b'xyz' otherwise"),
        (lambda: Tokenizer(BPE({"a": 0}, []), byte_level=True), "all 256 bytes"),
        (lambda: train("aa aa", 3, alphabet="chars"), "only BPE over bytes"),
        (lambda: train("aa aa", 513, end_of_word="</w>"), "end-of-word"),
    ],
)
def test_what_it_cannot_hold_is_refused_and_nothing_is_written(tmp_path, make, reason):
    with pytest.raises(MinibpeError, match=reason):
        save(make(), tmp_path / "no.tiktoken")
    assert not list(tmp_path.iterdir())


def test_added_tokens_are_refused():
    ours = train("aa aa", 257)
    ours.add_tokens(["cat"])
    with pytest.raises(MinibpeError, match="added tokens, such as 'cat'"):
        tiktoken_content(ours)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "lacks 256"),
        (rank_file(BYTES[:100]), "lacks 156"),
        (rank_file([*BYTES, b"ab"])[:-2], "share the rank 25"),
        (rank_file([*BYTES, b"ab"])[:-6], "line 257 is not"),
        (b"Y 0\n", "not in base64"),
        (rank_file(BYTES) + b"YWI= -1\n", "limit"),
        (rank_file(BYTES) + b"YWI= 99999999999\n", "limit"),
        (b"<html>Not found</html>", "line 1 is not"),
        (b"\xff\xfe 0", "line 1 is not"),
    ],
    ids=range(9),
)
def test_a_damaged_file_gets_one_line(tmp_path, content, reason):
    (tmp_path / "bad.tiktoken").write_bytes(content)
    with pytest.raises(MinibpeError, match=reason) as caught:
        load(tmp_path / "bad.tiktoken")
    assert "bad.tiktoken" in str(caught.value) and "\n" not in str(caught.value)


def test_windows_line_endings_and_the_size_limit(tmp_path, monkeypatch):
    path = tmp_path / "a.tiktoken"
    path.write_bytes(b"\xef\xbb\xbf" + rank_file([*BYTES, b"ab"]).replace(b"\n", b"\r\n"))
    assert load(path, split="gpt2").encode("abc") == [256, 99]
    monkeypatch.setattr(limits, "MAX_TOKENIZER_FILE_BYTES", 1000)
    with pytest.raises(MinibpeError, match="limit"):
        load(path)


def test_the_stored_sample_opens():
    path = Path(__file__).parent.parent / "stored" / "sample.tiktoken"
    assert_same(load(path, split="gpt2"), reference(path.read_bytes()))


@pytest.mark.filterwarnings("ignore:A .tiktoken file leaves out")
def test_a_rank_file_is_saved_as_it_came_without_working_out_its_merges():
    gpt4o = load("gpt-4o")
    same = tiktoken_content(gpt4o) == rank_file_path("gpt-4o").read_bytes()
    assert same
    assert "merges" not in vars(gpt4o.model)
