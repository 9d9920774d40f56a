""".model files in both directions, against sentencepiece."""

import io
import pickle
import random
import warnings
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import pytest
import sentencepiece
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from minibpe import MinibpeError, MinibpeWarning, Tokenizer, corpus, train
from minibpe.formats.loading import load
from minibpe.formats.saving import save
from minibpe.formats.sentencepiece.export import sentencepiece_content
from minibpe.formats.sentencepiece.stages import Settings
from minibpe.models.bpe import BPE
from minibpe.pipeline.added_tokens import AddedToken
from minibpe.support import limits

STORY = corpus("story-en")[:12_000] + "\n" + corpus("story-zh-hans")[:1_500]
SYMBOLS = ["<sep>", "<sep>>", "ing", "\n", "ＯＫ", "▁@"]
ODD = [*"  \n\t▁，？ﬁ①\u3000\x01\xa0é🍎𠮷@", "   ", "</s>", "<unk>", "<0x41>", "e\u0301", *SYMBOLS]
PARTS = [*STORY.split()[:150], *STORY[-60:], *ODD * 5]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=12).map("".join)
STORED = Path(__file__).parent.parent / "stored"


@cache
def theirs(vocab_size=900, **options):
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(STORY.splitlines()),
        model_writer=file,
        vocab_size=vocab_size + 256 * options.get("byte_fallback", False),
        minloglevel=2,
        num_threads=1,
        **{name: list(v) if isinstance(v, tuple) else v for name, v in options.items()},
    )
    return file.getvalue()


def opened(content, folder):
    (folder / "a.model").write_bytes(content)
    return load(folder / "a.model")


def assert_same(ours, content):
    processor = SentencePieceProcessor(model_proto=content)

    @given(TEXTS)
    def check(text):
        ids = processor.encode(text)
        assert ours.encode(text, add_special_tokens=False) == ids
        assert ours.decode(ids) == processor.decode(ids)

    check()
    assert ours.vocab_size == processor.vocab_size()
    for text in [*STORY.splitlines(), *ODD, *("<sep>" + odd for odd in ODD)]:
        check.hypothesis.inner_test(text)


@pytest.mark.parametrize("algorithm", ["bpe", "unigram", "char"])
@pytest.mark.parametrize("byte_fallback", [False, True])
@pytest.mark.parametrize("specials", [[], ["<pad>", "<s>", "</s>", "[UNK]", "<user>"]])
@pytest.mark.filterwarnings("ignore:Training stopped")
def test_ours_runs_in_sentencepiece_and_comes_back(tmp_path, algorithm, byte_fallback, specials):
    options = {"byte_fallback": byte_fallback, "special_tokens": specials, "split": "metaspace"}
    ours = train(STORY, 1100, algorithm=algorithm, alphabet="chars", **options)
    with warnings.catch_warnings(action="error"):
        content = sentencepiece_content(ours)
    assert_same(ours, content)
    again = opened(content, tmp_path)
    assert again.encode(STORY) == ours.encode(STORY)
    assert again.special_tokens == ours.special_tokens
    eos = ours.convert_tokens_to_ids("</s>") if specials else -1
    assert SentencePieceProcessor(model_proto=content).eos_id() == eos


OPTIONS = [
    {},
    {"byte_fallback": True, "normalization_rule_name": "identity"},
    {"normalization_rule_name": "nfkc_cf", "control_symbols": ("<cls>",), "pad_id": 3},
    {"split_by_whitespace": False},
    {"allow_whitespace_only_pieces": True, "remove_extra_whitespaces": False},
    *(
        {
            "user_defined_symbols": tuple(SYMBOLS),
            "add_dummy_prefix": prefix,
            "remove_extra_whitespaces": tidy,
            "byte_fallback": prefix != tidy,
            "normalization_rule_name": rule,
        }
        for prefix, tidy, rule in product([True, False], [True, False], ["identity", "nmt_nfkc"])
    ),
]


@pytest.mark.parametrize("model_type", ["bpe", "unigram"])
@pytest.mark.parametrize("options", OPTIONS)
def test_theirs_loads_and_goes_on_to_tokenizer_json_and_back(tmp_path, model_type, options):
    content = theirs(model_type=model_type, **options)
    ours = opened(content, tmp_path)
    assert_same(ours, content)

    save(ours, tmp_path / "tokenizer.json")
    again = pickle.loads(pickle.dumps(load(tmp_path / "tokenizer.json")))
    hugging_face = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    hugging_face.encode_special_tokens = True
    rewritten = SentencePieceProcessor(model_proto=sentencepiece_content(again))
    generator = random.Random(0)
    for size in range(200):
        text = "".join(generator.choices(PARTS, k=size % 8))
        ids = ours.encode(text)
        assert again.encode(text) == rewritten.encode(text) == ids, text
        assert hugging_face.decode(ids, skip_special_tokens=False) == ours.decode(ids), text
        if not any(token in text for token in ("</s>", "<unk>", "<0x41>")):  # Unigram finds these
            assert hugging_face.encode(text).ids == ids, text


def test_a_character_model_loads(tmp_path):
    content = theirs(200, model_type="char", user_defined_symbols=("<sep>",))
    assert_same(opened(content, tmp_path), content)


def test_runs_of_spaces_with_equal_scores_merge_as_in_llama(tmp_path):
    message = ModelProto.FromString(theirs(model_type="bpe", remove_extra_whitespaces=False))
    for size in (2, 4, 8, 5, 3, 7, 6):
        message.pieces.add(piece="▁" * size, score=-1e9)
    ours = opened(message.SerializeToString(), tmp_path)
    processor = SentencePieceProcessor(model_proto=message.SerializeToString())
    for text in (f"a{' ' * size}the{' ' * size}" for size in range(30)):
        assert ours.encode(text) == processor.encode(text)


def test_t5s_tokenizer_json_becomes_a_model_that_sentencepiece_runs():
    t5 = load("t5")
    with pytest.warns(MinibpeWarning, match="leaves out the </s>"):
        content = sentencepiece_content(t5)
    processor = SentencePieceProcessor(model_proto=content)
    assert processor.encode("Hello, world!", add_eos=True) == [8774, 6, 296, 55, 1]
    assert processor.piece_to_id("<extra_id_0>") == 32099
    assert_same(t5, content)


def hand_made(merges):
    tokens = dict.fromkeys(["a", "b", "c", "▁", "<unk>", *map("".join, merges)])
    model = BPE({t: i for i, t in enumerate(tokens)}, merges, "<unk>", fuse_unknown=True)
    return Tokenizer(model, normalizers=Settings().normalizers())


@settings(max_examples=150)
@given(st.data())
def test_any_merge_table_is_written_right_or_refused(data):
    tokens, merges = ["a", "b"], []
    for _ in range(data.draw(st.integers(1, 6))):
        merges.append(data.draw(st.tuples(st.sampled_from(tokens), st.sampled_from(tokens))))
        tokens.append("".join(merges[-1]))
    ours = hand_made(data.draw(st.permutations(list(dict.fromkeys(merges)))))
    try:
        processor = SentencePieceProcessor(model_proto=sentencepiece_content(ours))
    except MinibpeError as error:
        assert "merge table" in str(error)
        return
    for text in [*tokens, *data.draw(st.lists(st.text("ab", max_size=14), min_size=5))]:
        assert ours.encode(text) == processor.encode(text)


def with_model(**changes):
    ours = hand_made([])
    return replace(ours, model=replace(ours.model, **changes))


def with_added_token():
    ours = hand_made([])
    ours.add_tokens(["cat"])
    return ours


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: hand_made([("b", "c"), ("a", "b"), ("ab", "c")]), "'abc' otherwise"),
        (lambda: train("aa aa", 257), "over characters"),
        (lambda: train("aa aa", 4, algorithm="wordpiece"), "only BPE and Unigram"),
        (lambda: train("aa aa", 3, alphabet="chars"), "cannot split by a pattern"),
        (lambda: train("aa aa", 3, alphabet="chars", split="none"), "marks spaces"),
        (lambda: train("a\0", 5, alphabet="chars", split="metaspace"), "NUL"),
        (lambda: with_model(unk_token=None), "needs an unknown token"),
        (lambda: with_model(byte_fallback=True), "all 256"),
        (lambda: with_model(fuse_unknown=False), "run of unknown"),
        (lambda: with_model(end_of_word="</w>"), "end-of-word"),
        (lambda: with_model(whole_words_first=True), "whole word"),
        (lambda: with_model(vocab={"<unk>": 0, "▁": 5}), "gaps"),
        (lambda: replace(hand_made([]), added_tokens=(AddedToken("a", 0, True),)), "ordinary text"),
        (with_added_token, "added 'cat'"),
    ],
)
def test_what_it_cannot_hold_is_refused_and_nothing_is_written(tmp_path, make, reason):
    with pytest.raises(MinibpeError, match=reason):
        save(make(), tmp_path / "no.model")
    assert not list(tmp_path.iterdir())


def test_metaspace_which_prefixes_only_some_texts_is_refused(tmp_path):
    trained = tokenizers.SentencePieceBPETokenizer(fuse_unk=True)
    trained.normalizer = tokenizers.normalizers.Sequence([])
    trained.train_from_iterator([STORY], vocab_size=900, show_progress=False)
    trained.save(str(tmp_path / "tokenizer.json"))
    with pytest.raises(MinibpeError, match="turn ' a' into '▁▁a', where this tokenizer has '▁a'"):
        sentencepiece_content(load(tmp_path / "tokenizer.json"))


def test_a_tokenizer_json_that_keeps_trailing_whitespace_is_refused(tmp_path):
    """Flan-T5's has these stages. It was made from a .model, which drops that whitespace."""
    message = ModelProto.FromString(theirs())
    pieces = [(piece.piece, piece.score) for piece in message.pieces]
    converted = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, unk_id=0))
    converted.normalizer = tokenizers.normalizers.Sequence(
        [
            tokenizers.normalizers.Precompiled(message.normalizer_spec.precompiled_charsmap),
            tokenizers.normalizers.Replace(tokenizers.Regex(" {2,}"), " "),
        ]
    )
    converted.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    converted.save(str(tmp_path / "tokenizer.json"))
    ours, original = load(tmp_path / "tokenizer.json"), SentencePieceProcessor(model_proto=theirs())
    assert ours.encode("the boat") == original.encode("the boat")
    assert ours.encode("the boat ") == converted.encode("the boat ").ids
    assert ours.encode("the boat ") != original.encode("the boat ")

    with pytest.raises(MinibpeError, match="drops whitespace at the end of a text"):
        save(ours, tmp_path / "no.model")
    assert not (tmp_path / "no.model").exists()


@pytest.mark.parametrize("options", [{"model_type": "word"}, {"treat_whitespace_as_suffix": True}])
def test_a_model_that_we_would_run_wrongly_is_refused(tmp_path, options):
    with pytest.raises(MinibpeError, match="which minibpe lacks"):
        opened(theirs(hard_vocab_limit=False, **options), tmp_path)


def test_a_file_cut_off_anywhere_gets_one_line(tmp_path):
    content = sentencepiece_content(hand_made([("a", "b")]))
    for size in range(len(content)):
        with pytest.raises(MinibpeError, match=r"^[^\n]*a\.model [^\n]*$"):
            opened(content[:size], tmp_path)


def test_a_damaged_file_loads_or_gets_one_line(tmp_path):
    content, generator, refused = (
        sentencepiece_content(hand_made([("a", "b")])),
        random.Random(0),
        0,
    )
    for _ in range(400):
        damaged = bytearray(content)
        damaged[generator.randrange(len(content))] = generator.randrange(256)
        try:
            ours = opened(damaged, tmp_path)
            ours.decode(ours.encode("a cab"))
        except MinibpeError:
            refused += 1
    assert 100 < refused < 400


def test_a_broken_table_gets_one_line(tmp_path):
    message = ModelProto.FromString(theirs())
    message.normalizer_spec.precompiled_charsmap = b"\xff\xff\xff\x0f broken"
    with pytest.raises(MinibpeError, match="table is broken"):
        opened(message.SerializeToString(), tmp_path)


@pytest.mark.parametrize("limit", ["MAX_TOKENIZER_FILE_BYTES", "MAX_VOCAB_SIZE"])
def test_the_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(MinibpeError, match="limit"):
        opened(theirs(), tmp_path)


@pytest.mark.parametrize("name", ["sample-bpe.model", "sample-unigram.model"])
def test_the_stored_samples_open(name):
    assert_same(load(STORED / name), (STORED / name).read_bytes())
