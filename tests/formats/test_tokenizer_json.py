"""tokenizer.json out and in: we, tokenizers and transformers must agree on one file."""

import copy
import itertools
import json
import random
from pathlib import Path

import pytest
import tokenizers
from references import ROBERTA, differences, generated, our_results, ours, rust, rust_results
from tokenizers import AddedToken, Regex, decoders, models, processors, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import minibpe
from minibpe import MinibpeError, MinibpeWarning
from minibpe.text.split import WORD_PATTERNS
from minibpe.training.algorithms import ALGORITHMS

pytestmark = pytest.mark.filterwarnings("ignore:.*(stopped|tokens).*:minibpe.MinibpeWarning")

STORED_IDS = [10, 12, 13, 18]
CORPUS = generated(120)
TEXTS = [*generated(80, ["<s>", "<é>", "café", " café "]), "aaaaaaa -------- ......."]


def saved(tokenizer, folder):
    minibpe.save(tokenizer, folder / "tokenizer.json")
    return folder / "tokenizer.json"


def assert_all_agree(tokenizer, path, texts):
    expected = our_results(tokenizer, texts)
    loaded = minibpe.load(path)
    assert not differences(texts, our_results(loaded, texts), expected)
    assert not differences(
        texts, rust_results(tokenizers.Tokenizer.from_file(str(path)), texts), expected
    )
    assert (loaded.special_tokens, loaded.vocab_size) == (
        tokenizer.special_tokens,
        tokenizer.vocab_size,
    )
    return loaded


def recipes():
    for algorithm, record in ALGORITHMS.items():
        for alphabet, split in itertools.product(record.alphabets, WORD_PATTERNS):
            can_fall_back = alphabet == "chars" and not algorithm.startswith("word")
            for mark in (None, "</w>")[: 1 + (algorithm == "bpe")]:
                for fallback in (False, True)[: 1 + can_fall_back]:
                    yield algorithm, alphabet, split, mark, fallback


@pytest.mark.parametrize(("algorithm", "alphabet", "split", "mark", "fallback"), list(recipes()))
def test_whatever_we_train(algorithm, alphabet, split, mark, fallback, tmp_path):
    tokenizer = minibpe.train(
        CORPUS[:60],
        900,
        algorithm=algorithm,
        alphabet=alphabet,
        split=split,
        end_of_word=mark,
        byte_fallback=fallback,
        special_tokens={"pad": "<s>", "unk": "<?>", "additional": ["<é>"]},
    )
    tokenizer.add_tokens(["café"])
    loaded = assert_all_agree(tokenizer, saved(tokenizer, tmp_path), TEXTS)
    assert [loaded.encode(text) for text in TEXTS] == [tokenizer.encode(text) for text in TEXTS]


@pytest.mark.parametrize("name", ["gpt2", "clip", "t5", "bert", ROBERTA])
def test_whatever_we_load(name, tmp_path):
    tokenizer = copy.copy(ours(name))
    tokenizer.add_tokens(["Zürich", "two words"])
    texts = ["Zürich, two words", "-" * 23, "", "It’s  ﬁne:\t我有 🍎\n", "Naïve 3.14 <mask>"]
    path = saved(tokenizer, tmp_path)
    assert_all_agree(tokenizer, path, texts)
    if name != "clip":
        pair = tokenizers.Tokenizer.from_file(str(path)).encode("one text", " and another")
        expected = rust(name).encode("one text", " and another")
        assert (pair.ids, pair.type_ids, pair.offsets) == (
            expected.ids,
            expected.type_ids,
            expected.offsets,
        )


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "bert", "prefix space"])
def test_transformers_reads_it(algorithm, tmp_path):
    transformers = pytest.importorskip("transformers")
    if algorithm == "prefix space":
        tokenizer = through_a_file(trained_by_rust(pre.ByteLevel(add_prefix_space=True)), tmp_path)
    else:
        tokenizer = (
            ours("bert") if algorithm == "bert" else minibpe.train(CORPUS, 900, algorithm=algorithm)
        )
    theirs = transformers.PreTrainedTokenizerFast(tokenizer_file=str(saved(tokenizer, tmp_path)))
    results = [(ids, theirs.decode(ids)) for ids in map(theirs.encode, TEXTS)]
    assert not differences(TEXTS, results, our_results(tokenizer, TEXTS))


def test_an_unknown_character_vanishes_nowhere(tmp_path):
    path = saved(minibpe.train("aa aa", 4, alphabet="chars"), tmp_path)
    with pytest.raises(Exception, match="no unknown token"):
        tokenizers.Tokenizer.from_file(str(path)).encode("axxa")
    with pytest.raises(MinibpeError, match="no unknown token"):
        minibpe.load(path).encode("axxa")


def test_saving_again_changes_nothing(tmp_path):
    tokenizer = minibpe.train(CORPUS, 300)
    tokenizer.add_tokens([f"größe{number}" for number in range(150)])
    first = saved(tokenizer, tmp_path).read_bytes()
    assert saved(minibpe.load(tmp_path), tmp_path).read_bytes() == first


def test_added_tokens_keep_their_ids_across_a_gap(tmp_path):
    tokenizer = minibpe.train(CORPUS, 300)
    tokenizer.added_tokens += (minibpe.pipeline.added_tokens.AddedToken("<s>", 350, special=True),)
    tokenizer = copy.copy(tokenizer)
    tokenizer.add_tokens("café")
    assert_all_agree(tokenizer, saved(tokenizer, tmp_path), TEXTS)


def test_a_stored_file_still_opens():
    tokenizer = minibpe.load(Path(__file__).parent.parent / "stored" / "tokenizer.json")
    assert tokenizer.encode("low lowest<end>", allowed_special="all") == STORED_IDS
    assert tokenizer.decode(STORED_IDS) == "low lowest<end>"
    assert tokenizer.special_tokens == {"eos": "<end>", "unk": "<unk>"}


def trained_by_rust(splitter=None, model=None, trainer=None):
    reference = tokenizers.Tokenizer(model or models.BPE(unk_token="<unk>"))
    reference.pre_tokenizer = splitter or pre.WhitespaceSplit()
    trainer = trainer or trainers.BpeTrainer(vocab_size=400, special_tokens=["<unk>"])
    trainer.show_progress = False
    reference.train_from_iterator(CORPUS, trainer)
    return reference


def through_a_file(reference, folder):
    reference.save(str(folder / "theirs.json"))
    return minibpe.load(folder / "theirs.json")


def assert_reads(reference, folder, texts=TEXTS):
    tokenizer = through_a_file(reference, folder)
    assert not differences(texts, our_results(tokenizer, texts), rust_results(reference, texts))
    for text in texts[:25]:
        assert tokenizer.explain(text).ids == tokenizer.encode(text)
    assert_all_agree(tokenizer, saved(tokenizer, folder), texts)


BEHAVIORS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]
PATTERNS = [
    *[
        r"\p{N}{1,3}+",
        r"^.|.$",
        r"\b",
        r"\s*",
        r"(?i:'S|'LL)|\w+",
        r"[\x{4e00}-\x{9fff}]",
        r"\h{2}?",
    ],
    *[r"(a|e)\W", r".\z|\A..", r"{e}|[]$]", r"(?i)hello", r"(?<=\d)\B", r"\S{,2}"],
]


@pytest.mark.parametrize(
    "splitter",
    [
        *[pre.Whitespace(), pre.BertPreTokenizer(), pre.Digits(True), pre.Digits(False)],
        pre.CharDelimiterSplit(" "),
        *(pre.ByteLevel(a, use_regex=b) for a in (True, False) for b in (True, False)),
        *(pre.Metaspace("▁", a, b) for a in ("always", "first", "never") for b in (True, False)),
        pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace(prepend_scheme="first")]),
        pre.Sequence([pre.Digits(), pre.ByteLevel()]),
        *map(pre.Punctuation, BEHAVIORS),
        *(pre.Split("-", each, invert) for each in BEHAVIORS for invert in (True, False)),
        *(pre.Split(Regex(pattern), "isolated") for pattern in PATTERNS),
    ],
    ids=lambda splitter: ascii(str(splitter))[:70],
)
def test_their_pre_tokenizers(splitter, tmp_path):
    assert_reads(trained_by_rust(splitter), tmp_path)


@pytest.mark.parametrize(
    "normalizer",
    [
        norm.Sequence([norm.NFD(), norm.Lowercase(), norm.StripAccents()]),
        norm.Sequence([norm.Nmt(), norm.NFKC(), norm.Replace(Regex(" {2,}"), " ")]),
        norm.Sequence([norm.Strip(left=False), norm.Prepend("▁"), norm.Replace(" ", "\\1")]),
        norm.BertNormalizer(clean_text=False, handle_chinese_chars=False, strip_accents=False),
        norm.Replace(Regex(r"\d+|\s$"), "0"),
    ],
)
def test_their_normalisers(normalizer, tmp_path):
    reference = trained_by_rust(pre.Metaspace())
    reference.normalizer = normalizer
    assert_reads(reference, tmp_path)


@pytest.mark.parametrize(
    ("model", "trainer", "options", "decoder"),
    [
        (models.BPE, trainers.BpeTrainer, {"end_of_word_suffix": "</w>"}, decoders.BPEDecoder()),
        (models.WordPiece, trainers.WordPieceTrainer, {}, decoders.WordPiece()),
        (models.WordLevel, trainers.WordLevelTrainer, {}, None),
        (models.Unigram, trainers.UnigramTrainer, {"unk_token": "[UNK]"}, decoders.Metaspace()),
        (models.BPE, trainers.BpeTrainer, {}, decoders.Strip("▁", 1, 0)),
    ],
)
def test_their_models_decoders_and_templates(model, trainer, options, decoder, tmp_path):
    own = {key: value for key, value in options.items() if key == "end_of_word_suffix"}
    model = model() if model is models.Unigram else model(unk_token="[UNK]", **own)
    trainer = trainer(vocab_size=600, special_tokens=["[UNK]", "[CLS]", "[SEP]"], **options)
    reference = trained_by_rust(pre.Metaspace(), model, trainer)
    reference.decoder = decoder
    reference.post_processor = processors.Sequence(
        [processors.ByteLevel(), processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))]
    )
    assert_reads(reference, tmp_path)


@pytest.mark.parametrize("option", ["single_word", "lstrip", "rstrip", "normalized", "special"])
def test_their_added_tokens(option, tmp_path):
    reference = trained_by_rust(pre.Metaspace(prepend_scheme="first"))
    reference.normalizer = norm.Lowercase()
    options = {"normalized": False, option: True}
    reference.add_tokens([AddedToken(content, **options) for content in ("Xy", "Xyz", "<y>")])
    rng, parts = random.Random(0), ["Xy", "xy", "z", "<y>", " ", "\n", "_", "é", "."]
    assert_reads(reference, tmp_path, ["".join(rng.choices(parts, k=6)) for _ in range(300)])


def test_truncation_and_padding_are_left_to_the_call_with_a_warning(tmp_path):
    reference = trained_by_rust()
    expected = reference.encode(CORPUS[5]).ids
    reference.enable_truncation(2)
    reference.enable_padding(length=500)
    with pytest.warns(MinibpeWarning, match="truncation and padding"):
        tokenizer = through_a_file(reference, tmp_path)
    assert tokenizer.encode(CORPUS[5]) == expected
    assert json.loads(saved(tokenizer, tmp_path).read_bytes())["truncation"]["max_length"] == 2
