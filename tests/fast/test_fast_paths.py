"""Each fast way of splitting and encoding gives what the plain way gives."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minibpe import MinibpeError, load, train
from minibpe.fast import bpe_batch, bulk, decoding, rows, stretches, token_filter, unigram_batch
from minibpe.fast.pair_index import sort_together
from minibpe.fast.pair_table import PairTable
from minibpe.models import bpe
from minibpe.models.base import BYTE_TOKENS
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.models.unigram import Unigram
from minibpe.models.wordpiece import WordPiece
from minibpe.pipeline.encoder import Encoder
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.text import split
from minibpe.text.pattern import Pattern
from minibpe.text.unicode import spell_bytes

pytestmark = pytest.mark.filterwarnings("ignore:Training stopped")

SPLITTERS = {
    **{
        name: (split.FindAll(Pattern(source), name),)
        for name, source in split.WORD_PATTERNS.items()
    },
    "BERT": (split.BertPreTokenizer(),),
    "T5": (split.WhitespaceSplit(), split.Metaspace()),
    "first word marked": (split.Whitespace(), split.Metaspace(prepend_scheme="first")),
    "prefix space": (split.PREFIX_SPACE, split.GPT2_SPLIT),
    "no splitter": (),
}


@given(st.randoms(use_true_random=True))
def test_batch_encoding_equals_plain_encoding_on_any_merge_table(rng):
    tokens, merges = ["a", "b", "c"], []
    for _ in range(rng.randrange(20)):
        merges.append((rng.choice(tokens), rng.choice(tokens)))
        tokens = list(dict.fromkeys([*tokens, "".join(merges[-1])]))
    rng.shuffle(merges)
    model = BPE({token: index for index, token in enumerate([*tokens, "?"])}, merges, "?")
    assert_bulk_equals_plain(model, rng)
    assert_bulk_equals_plain(BPE(model.vocab, merges, "?", fuse_unknown=True), rng)


@given(st.randoms(use_true_random=True), st.booleans())
def test_batch_encoding_equals_plain_encoding_on_any_unigram(rng, byte_fallback):
    pieces = ["".join(rng.choices("abc", k=rng.randint(1, 4))) for _ in range(rng.randrange(15))]
    scores = {piece: -rng.choice([1, 2, 3, 0.1, 0.2, 0.3]) for piece in [*pieces, "?"]}
    vocab = {token: index for index, token in enumerate([*scores, *BYTE_TOKENS])}
    assert_bulk_equals_plain(Unigram(vocab, scores, "?", byte_fallback, frozenset("?")), rng)
    if pieces:  # an unknown token that text can spell
        assert_bulk_equals_plain(Unigram(vocab, scores, pieces[0], byte_fallback), rng)


@pytest.mark.parametrize("seed", range(10))
def test_a_long_word_is_split_alike_however_it_is_cut_into_blocks(seed, monkeypatch):
    rng = random.Random(seed)
    pieces = ["".join(rng.choices("aab", k=rng.randint(1, 9))) for _ in range(30)]
    scores = {piece: -rng.choice([1, 2, 3]) for piece in [*pieces, "?"]}  # so that many splits tie
    model = Unigram({token: index for index, token in enumerate(scores)}, scores, "?", False, {"?"})
    word = "".join(rng.choices("aaaabbx", k=2 * unigram_batch.LONGEST_WORD))
    monkeypatch.setattr(rows, "BLOCK_SIZE", rng.randint(3, 20))
    assert in_bulk([word], model) == [model.encode_word(word)]


@given(st.randoms(use_true_random=True))
def test_batch_encoding_equals_plain_encoding_on_any_wordpiece(rng):
    words = ["".join(rng.choices("abc", k=rng.randint(1, 4))) for _ in range(30)]
    tokens = dict.fromkeys([*words, *("##" + word for word in words[:10]), "[UNK]"])
    vocab = {token: index for index, token in enumerate(tokens)}
    model = WordPiece(vocab, max_word_length=rng.choice([3, 100]), reserved=frozenset(words[:3]))
    assert_bulk_equals_plain(model, rng)


@pytest.mark.parametrize("seed", range(8))
def test_very_long_words_encode_as_the_heap_does(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("aab", k=15_000)), "ab", "a" * 9001]
    end_of_word = "</w>" if seed % 2 else None
    model = train(words[0][:3000], 60, alphabet="chars", end_of_word=end_of_word).model
    if seed >= 6:  # now some merges need later ones
        rng.shuffle(model.merges)
    same = in_bulk(words, model) == one_by_one(words, model)
    assert same


@given(st.randoms(use_true_random=True))
def test_encoding_a_character_at_a_time_equals_encoding_the_word(rng):
    words = ["".join(rng.choices("a é果蘋𠮷", k=rng.randint(1, 4))) for _ in range(50)]
    model = train(words[:20], 256 + rng.randrange(20), split="none").model
    encoder = Encoder(model, byte_level=True)
    expected = [model.encode_word(spell_bytes(word.encode())) for word in words]
    assert [encoder.encode_words([word]) for word in words] == expected


def test_gpt2_merges_each_han_character_once():
    gpt2 = load("gpt2")
    gpt2.encode("苹果熟了")
    assert gpt2._encoder.cache.keys() == {"苹果熟了", *"苹果熟了"}


@pytest.mark.parametrize("scale", [1, 2**58])
def test_sorting_keys_with_their_positions(scale):
    keys, positions = sort_together(np.array([3, -1, 3, 2]) * scale, np.array([90, 5, 7, 8]))
    assert ((keys // scale).tolist(), positions.tolist()) == ([-1, 2, 3, 3], [5, 8, 7, 90])


def assert_bulk_equals_plain(model, rng):
    words = ["".join(rng.choices("aaaabbbbccx", k=rng.randint(1, 12))) for _ in range(100)]
    words.insert(50, "ab" * (unigram_batch.LONGEST_WORD // 2 + 1))
    words.append("".join(rng.choices("aaaabbbbccx", k=unigram_batch.LONGEST_WORD + 1)))
    expected = [[piece.id for piece in model.segment(word)] for word in words]
    assert in_bulk([*words, 999], model) == [*expected, [999]]
    assert in_bulk(words, model, earlier=2) == one_by_one(words, model) == expected


def one_by_one(words, model):
    return [model.encode_word(word) for word in words]


def in_bulk(words, model, earlier=0):
    """Each word's IDs, by the NumPy batch however few. After `earlier` ones, by its full tables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk, "FEW_SYMBOLS", 0)
        patch.setattr(bulk, "TOKEN_COST", 0)
        patch.setattr(bulk, "RANKED_TOKEN_COST", 0)
        encoder, ends = Encoder(model, False).bulk, [*range(1, len(words) + 1)]
        encoder.encode_each(words[:earlier], ends[:earlier])
        return encoder.encode_each(words, ends)


@given(st.randoms(use_true_random=True))
def test_the_heap_makes_the_same_merges_as_the_list(rng):
    tokens = ["a", "b", "aa", "ab", "ba", "bb"]
    ranks = {(left, right): rng.randrange(9) for left in tokens for right in tokens}
    word, by_list, by_heap = rng.choices("ab", k=rng.randrange(bpe.LONG_WORD)), [], []
    merged = bpe.apply_merges(list(word), ranks.get, by_list)
    assert bpe.apply_merges_by_heap(list(word), ranks.get, by_heap) == merged
    assert by_heap == by_list


@given(st.randoms(use_true_random=True))
def test_encoding_by_rank_equals_encoding_by_the_merges_that_the_ranks_imply(rng):
    tokens = ["".join(rng.choices("abc", k=rng.randint(1, 4))) for _ in range(rng.randrange(30))]
    tokens = list(dict.fromkeys([*tokens, *"abcx"]))
    ranked = RankedBPE({token: 2 * rank for rank, token in enumerate(tokens)})
    words = ["".join(rng.choices("aabbcx", k=rng.randint(1, 12))) for _ in range(100)]
    words.append("".join(rng.choices("ab", k=300)))
    by_rank = one_by_one(words, ranked)
    assert in_bulk(words, ranked) == in_bulk(words, ranked, earlier=2) == by_rank
    assert "merges" not in vars(ranked)
    listed = BPE(ranked.vocab, ranked.merges, whole_words_first=True)
    assert one_by_one(words, listed) == by_rank
    assert list(map(ranked.merges_for, words)) == list(map(listed.merges_for, words))


@given(st.lists(st.lists(st.integers(0, 99), max_size=12), min_size=1), st.data())
def test_taking_rows_a_block_at_a_time(table, data):
    wanted = data.draw(st.lists(st.integers(0, len(table) - 1)))
    flat = rows.Rows(np.array(sum(table, []), int), np.array([len(row) for row in table]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BLOCK_SIZE", 5)
        parts = [part.tolist() for part in flat.take(np.array(wanted, int))]
    assert sum(parts, []) == [value for row in wanted for value in table[row]]
    assert all(len(part) <= 5 for part in parts)


@given(st.lists(st.integers(1, 30)), st.integers(1, 20))
def test_batches_hold_each_row_once(lengths, size):
    some = [lengths[batch] for batch in rows.batches(np.array(lengths, int), size)]
    assert all(some) and sum(some, []) == lengths


def test_a_pair_table_takes_narrow_numbers():
    lefts, rights = np.array([1, 2**21], np.int32), np.array([7, 7], np.int32)
    table = PairTable(lefts, rights, np.array([10, 20]), default=-1)
    assert table.get(np.array([2**21, 3, 1], np.int32), np.full(3, 7)).tolist() == [20, -1, 10]


@pytest.mark.parametrize("name", SPLITTERS)
def test_splitting_in_stretches_equals_splitting_whole(name, monkeypatch):
    parts = [*"   \n\n\t\x1c\u3000'sa1!果▁", "'ll"]
    text = "a" + "".join(random.Random(0).choices(parts, k=4000))
    pretokenizer = PreTokenizer(splitters=SPLITTERS[name])
    whole = pretokenizer.split(text, at_start=True)
    monkeypatch.setattr(stretches, "BLOCK_SIZE", 7)
    monkeypatch.setattr(stretches, "REACH", 7)
    same = list(pretokenizer.pieces(text)) == whole
    assert same
    never_cut = name in ("gpt4", "gpt4o", "metaspace", "none", "prefix space", "no splitter")
    assert (len(list(stretches.stretches_for(SPLITTERS[name], text))) == 1) == never_cut


def test_only_the_long_part_of_a_word_goes_to_the_heap(monkeypatch):
    model = train("ab" * 50, 8, alphabet="chars", special_tokens=["<unk>"]).model
    long_part = "ab" * bpe_batch.LONGEST_PART
    word = "a" * 1000 + long_part + "b" * 1000  # no merge joins a to a, or b to b
    lengths, heap = [], bpe.apply_merges
    monkeypatch.setattr(
        bpe_batch, "apply_merges", lambda s, r: lengths.append(len(s)) or heap(s, r)
    )
    assert in_bulk([word], model) == [model.encode_word(word)]
    assert lengths == [len(long_part)]


def test_batches_that_are_each_too_small_for_tables_get_them_together():
    gpt2, rng = load("gpt2"), random.Random(0)
    encoder, has_tables = gpt2._encoder.bulk, []
    for _ in range(5):
        words = ["".join(rng.choices("abcdefgh", k=10)) for _ in range(300)]
        assert encoder.encode(words) == sum(one_by_one(words, gpt2.model), [])
        has_tables.append(encoder.batch is not None)
    assert not has_tables[0] and has_tables[-1]


def test_an_empty_token_at_the_end_of_a_rank_file():
    assert in_bulk(["aba"], RankedBPE({"a": 0, "b": 1, "ab": 2, "": 3})) == [[2, 0]]


def test_a_long_text_that_holds_no_token_at_all_is_refused_as_a_short_one_is():
    with pytest.raises(MinibpeError, match="'x' is not in this tokenizer's vocabulary"):
        in_bulk(["xy"], RankedBPE({"a": 0, "b": 1, "ab": 2}))


def test_a_run_of_spelled_unknown_tokens_is_looked_up_whole():
    model = Unigram({"a": 0, "aa": 1, "b": 2}, {"a": -1, "aa": -5, "b": -1}, unk_token="a")
    assert in_bulk(["aab"], model) == [[1, 2]]


def test_decoding_many_ids_equals_decoding_a_few_at_a_time():
    tokenizer = train("old older 果果 oldest", 262, special_tokens=["<é>"])
    tokenizer.add_tokens("café au lait")
    ids = random.Random(0).choices(range(tokenizer.vocab_size), k=decoding.MANY_IDS)
    assert tokenizer.decode_bytes(ids) == b"".join(tokenizer.decode_bytes([i]) for i in ids)
    for wrong in (-1, tokenizer.vocab_size, 2**40, 1.0, "a"):
        with pytest.raises(MinibpeError, match="No token has the ID|whole numbers"):
            tokenizer.decode([*ids, wrong])


def test_the_fast_paths_do_not_depend_on_numpys_default_integer(monkeypatch):
    """It has 32 bits on some machines, where a pair's key would overflow."""
    text = "".join(random.Random(0).choices(["old ", "older ", "果", "a"], k=6000))

    def results():
        tokenizers = [train(text, 270), train(text, 20, algorithm="unigram")]
        return [tokenizer.encode(text) for tokenizer in tokenizers]

    def with_32_bits(function):
        def narrowed(*arguments, **options):
            made = function(*arguments, **options)
            has_dtype = "dtype" in options or any(isinstance(a, type) for a in arguments)
            return made if has_dtype or made.dtype != np.int64 else made.astype(np.int32)

        return narrowed

    expected = results()
    for name in ("arange", "array", "full"):
        monkeypatch.setattr(np, name, with_32_bits(getattr(np, name)))
    assert results() == expected


@given(st.randoms(use_true_random=True), st.sampled_from([0, 1, 1000]))
def test_no_token_that_a_text_holds_is_ruled_out(rng, gain):
    text = "".join(rng.choices("ab果𠮷", k=rng.randrange(30)))
    vocab = {"".join(rng.choices("ab果𠮷", k=rng.randint(1, 6))): rank for rank in range(200)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(token_filter, "FILTER_GAIN", gain)
        kept = token_filter.tokens_within(text, vocab)
    assert {t: i for t, i in vocab.items() if t in text}.items() <= kept.items() <= vocab.items()
    assert all(token[0] in text for token in kept)
