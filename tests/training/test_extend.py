import json
import random
from collections import Counter

import pytest
import regex
import tokenizers
from references import generated, ours

import minibpe
from minibpe import MinibpeError, MinibpeWarning, extend, steps, train
from tools.vocabularies import vocabulary_file

ENGLISH, CHINESE = minibpe.corpus("story-en"), minibpe.corpus("story-zh-hans")
RECIPES = [
    {"special_tokens": ["<|end|>"]},
    {"alphabet": "chars", "split": "metaspace", "byte_fallback": True},
    {
        "alphabet": "chars",
        "split": "whitespace",
        "end_of_word": "</w>",
        "special_tokens": ["<unk>"],
    },
]


@pytest.mark.parametrize("options", RECIPES)
def test_extending_on_the_same_text_is_training_for_longer(options):
    longer = train(ENGLISH, 700, **options)
    assert extend(train(ENGLISH, 600, **options), ENGLISH, 100).merges == longer.merges


def test_the_new_merges_are_those_of_the_five_steps():
    gpt2, text = ours("gpt2"), CHINESE[:1500]
    words = Counter(tuple(map(gpt2.token_bytes, gpt2.encode(word))) for word in gpt2.words(text))
    extended = extend(gpt2, text, 60)
    assert extended.merges[len(gpt2.merges) :] == steps.learn_merges(dict(words), 60)
    assert extended.trace.merges[-1].corpus_tokens == len(extended.encode(text))
    assert extended.with_merges(len(gpt2.merges) + 5).trace.merges == extended.trace.merges[:5]


@pytest.mark.parametrize("options", RECIPES)
def test_old_ids_keep_their_meaning_and_tokenizers_agrees(options, tmp_path):
    old = train(ENGLISH, 600, **options)
    old.add_tokens("keeper")
    new = extend(old, ENGLISH.upper() + CHINESE[:3000], 200)
    assert new.vocab_size == old.vocab_size + 200
    assert old.get_vocab().items() <= new.get_vocab().items()
    texts = [ENGLISH[:2000].upper(), CHINESE[3000:4000], "the keeper"]
    assert [new.decode(new.encode(t)) for t in texts] == [old.decode(old.encode(t)) for t in texts]

    minibpe.save(new, tmp_path / "new.json")
    reference = tokenizers.Tokenizer.from_file(str(tmp_path / "new.json"))
    for text in texts:
        assert reference.encode(text).ids == new.encode(text)
        assert minibpe.load(tmp_path / "new.json").encode(text) == new.encode(text)


def test_every_new_token_is_reached():
    gpt2 = ours("gpt2")
    new = extend(gpt2, CHINESE, 500)
    for token_id in range(gpt2.vocab_size, new.vocab_size):
        assert new.model.encode_word(new.convert_ids_to_tokens(token_id)) == [token_id]


def test_a_ranked_vocabulary_is_extended_as_its_merges_are(tmp_path):
    old = train(ENGLISH, 500)
    minibpe.save(old, tmp_path / "old.tiktoken")
    new = extend(minibpe.load(tmp_path / "old.tiktoken", split="gpt2"), CHINESE, 100)
    assert new.encode(CHINESE + ENGLISH) == extend(old, CHINESE, 100).encode(CHINESE + ENGLISH)


@pytest.mark.parametrize("split", ["none", regex.compile(r"\p{N}|[^\p{N}\n]+")])
def test_a_looser_split_learns_tokens_across_spaces(split, tmp_path):
    old = train(ENGLISH, 800)
    new = extend(old, ENGLISH, 100, split=split)
    assert b" of the" in map(new.token_bytes, range(800, 900))
    minibpe.save(new, tmp_path / "new.json")
    reference = tokenizers.Tokenizer.from_file(str(tmp_path / "new.json"))
    for text in [ENGLISH[:3000], *generated(50)]:
        assert reference.encode(text).ids == new.encode(text)
        assert new.decode(new.encode(text)) == text


ACROSS = regex.compile(r"[^▁]▁|\d.|.\d|\p{L}\p{P}|\p{P}\p{L}")
NUMBERS = " ".join(f"In {1900 + n % 7}, room {n % 3}b." for n in range(300))


def new_tokens(old, text, count, **options):
    new = extend(old, text, count, **options)
    tokens = new.convert_ids_to_tokens(range(len(old), len(new)))
    assert [new.model.encode_word(token) for token in tokens] == [
        [token_id] for token_id in range(len(old), len(new))
    ]
    return tokens


def test_a_file_with_no_split_keeps_the_boundaries_of_its_vocabulary(tmp_path):
    """Llama 2's tokenizer.json is Mistral's kind of model with no pre-tokenizer."""
    from_model = minibpe.load(vocabulary_file("mistral/tokenizer.model.v1"))
    minibpe.save(from_model, tmp_path / "whole.json")
    document = json.loads((tmp_path / "whole.json").read_bytes()) | {"pre_tokenizer": None}
    (tmp_path / "whole.json").write_text(json.dumps(document), "utf-8")
    from_json, text = minibpe.load(tmp_path / "whole.json"), ENGLISH + NUMBERS + CHINESE[:3000]
    assert len(from_json.words("of the")) == 1

    tokens = new_tokens(from_json, text, 200)
    assert tokens == new_tokens(from_model, text, 200)
    assert not any(map(ACROSS.search, tokens))
    loose = new_tokens(from_json, text, 200, split="none")
    assert "▁of▁the" in loose and any("190" in token for token in loose)


def test_a_boundary_that_the_vocabulary_crosses_is_not_kept():
    old = train(ENGLISH[:5000] + NUMBERS, 400, alphabet="chars", split="none", byte_fallback=True)
    tokens = new_tokens(old, ENGLISH + " 2468" * 99, 100)
    assert any(regex.search(r"\w \w", token) for token in tokens)
    assert any("24" in token for token in tokens)


def test_a_table_is_read_by_its_column_and_encoding(tmp_path):
    path = tmp_path / "fruit.csv"
    path.write_text("name,note\nzzz,苹果苹果\nzzz,苹果\n", "gbk")
    new = extend(train("old older", 258), path, 5, column="note", encoding="gbk")
    assert new.encode("苹果") == [262]


def test_text_never_becomes_a_special_or_an_unknown_token():
    old = train("ab ab", 5, alphabet="chars", special_tokens=["<unk>"])
    text = "".join(random.Random(0).choices("ab果", k=300))
    new = extend(old, text, 10)
    assert not any("<unk>" in token for token in new.convert_ids_to_tokens(range(5, 15)))


def test_stopping_short_and_wrong_arguments_are_explained():
    old = train("old older", 258)
    with pytest.warns(MinibpeWarning, match="stopped at 0 of 5 new tokens"):
        assert extend(old, "xyz", 5).vocab_size == 258
    for arguments, message in [
        (("gpt2", "text", 5), "continues BPE"),
        ((train(ENGLISH, 200, algorithm="wordpiece"), "text", 5), "continues BPE"),
        ((old, "text", -1), "new_tokens must be"),
        ((old, "", 5), "corpus is empty"),
    ]:
        with pytest.raises(MinibpeError, match=message):
            extend(*arguments)
    with pytest.raises(MinibpeError, match="keep its own split"):
        extend(train(ENGLISH, 600, **RECIPES[2]), "text", 5, split="none")


def test_gpt2_learns_chinese_as_well_as_with_bpe_continue(read_book):
    text, gpt2 = read_book("journey-to-the-west"), ours("gpt2")
    cut = len(text) * 9 // 10
    new, held_out = extend(gpt2, text[:cut], 2000), text[cut:]
    share_left = len(new.encode(held_out)) / len(gpt2.encode(held_out))
    assert share_left <= 0.435  # what bpe-continue 0.1 leaves
