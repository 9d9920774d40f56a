"""Slips made in a student's right answer get the diagnosis that is true of them, or none."""

import inspect
import textwrap

import capstone_answers
import pytest
import released_solutions
from markupsafe import Markup

from minibpe.course import check
from minibpe.support import guard

ANSWERS = vars(released_solutions) | vars(capstone_answers)
LAST_LINE_OF_MERGE_FAST = "where.setdefault(new, set()).add(position)"
TIDY_UP = """
    for each in pair_counts:
        if pair_counts[each] == 0:
            del pair_counts[each]"""

# The exercise, a piece of its right answer, what the student typed instead, and words of advice.
SLIPS = [
    ("count_characters", 'startswith("10")', 'startswith("1")', "Only one-byte"),
    ("count_characters", "not f", "f", "continue a character"),
    ("count_characters", ":08b", ":b", ""),
    ("utf8_encode", "<= 0x7F:", "<= 0xFF:", "up to 255"),
    ("utf8_encode", '"10" + bits[5:]', "bits[5:]", ""),  # only in characters of two bytes
    ("utf8_encode", '"10" + ', "", "lack their marker"),
    ("mend_mojibake", '.decode("utf-8")', "", "Now decode"),
    ("mend_mojibake", "cp1252", "latin-1", ""),
    ("longest_match", "end > 1", "end > 2", ""),
    ("longest_match_backward", "insert(0, ", "append(", "reading order"),
    ("unseen_share", "in held_out) / len(held_out)", "in held_out) / len(training)", ""),
    ("unseen_share", "not in", "in", "share of known"),
    ("count_pairs", "0) + count", "0) + 1", "frequencies are ignored"),
    ("count_pairs", "pair_counts.get(pair, 0) + count", "count", "overwritten"),
    ("count_pairs", "get(pair, 0)", "get(pair, 1)", ""),
    ("count_pairs", "pairwise(word)", "set(pairwise(word))", ""),
    ("count_pairs", "pairwise(word)", "pairwise(word[1:])", ""),
    ("find_max", "max(pair_counts,", "max(sorted(pair_counts),", ""),
    ("find_max", ", key=pair_counts.get", "", "by their spelling"),
    ("merge", "symbols[-1] += symbol", "symbols[-1] = symbol", ""),
    ("merge", "= count", "= 1", ""),
    ("merge", "(symbols[-1], symbol) == pair", "symbols[-1] + symbol == ''.join(pair)", ""),
    ("tokenize", "tokens += symbols", "tokens = symbols", "but the last"),
    ("tokenize", "tokens += symbols", "tokens.append(symbols)", "list for each word"),
    ("tokenize", "in merges:", "in merges[::-1]:", ""),
    ("tokenize", "in merges:", "in merges[:-1]:", ""),
    ("bytes_of_id", "bytes([token_id])", "bytes(token_id)", "zero bytes"),
    ("bytes_of_id", "- 256]", "- 257]", ""),
    ("next_merge", "key=merges.index, ", "", ""),
    ("next_merge", "min(", "max(", "learned last"),
    ("stream_text", "waiting += token", "waiting = token", ""),
    ("stream_text", '\n            waiting = b""', "", "again and again"),
    ("compression", "len(token) for", "len(token.encode()) for", "Bytes are counted"),
    ("compression", "/ len(tokens)", "/ len(texts)", ""),
    ("words_needed", "covered = 0", "covered = 1", ""),
    ("words_needed", "percent * sum(counts)", "percent", ""),
    ("words_needed", ">=", ">", ""),
    ("words_needed", ", start=1", "", "counted from 0"),
    ("table_bytes", "256", "255", ""),
    ("wordpiece_scores", "+= count", "+= 1", "frequencies are ignored"),
    ("wordpiece_scores", "symbols[a] * symbols[b]", "symbols[a] + symbols[b]", ""),
    ("wordpiece_encode", 'return ["[UNK]"]', 'return tokens + ["[UNK]"]', "so far are kept"),
    ("wordpiece_encode", "append(mark + word[:end])", "append(word[:end])", ""),
    ("wordpiece_decode", '" ##"', '"##"', "space before it is left"),
    ("split_score", "math.log(", "math.log2(", ""),
    ("viterbi", "score + scores[piece]", "scores[piece]", "Compare totals"),
    ("viterbi", "range(end)", "range(max(end - 2, 0), end)", ""),
    ("expected_uses", "+= probability / total", "= probability / total", ""),
    ("gpt2_spelling", "256 + hidden.index(b)", "256 + b", "not its value"),
    ("gpt2_spelling", "161", "160", ""),
    ("build_encoder", ', "<|endoftext|>"]', "]", "is missing"),
    ("join_documents", "[*document, end]", "[end, *document]", ""),
    ("clip_window", "length - 2", "length - 1", ""),
    ("clip_window", "[49407] *", "[0] *", "padding is 0"),
    ("end_position", "ids.index(49407)", "ids.index(49407) + 1", ""),
    ("grow_table", "/ len(rows)", "/ len(table)", ""),
    ("nfkc_changes", "NFKC", "NFC", "Is your form NFKC"),
    ("nfkc_changes", "    return changes", "        return changes", ""),
    ("fall_back", "02X", "X", "two hex digits"),
    ("fall_back", "02X", "02x", "must be capitals"),
    ("join_pieces", 'removeprefix(" ")', "lstrip()", ""),
    ("join_pieces", 'removeprefix(" ")', "strip()", "`strip` also"),
    ("pad_batch", "[0] * (", "[pad_id] * (", ""),
    ("read_ids", "256", "255", "not 255s"),
    ("get_batch", "start + block_size + 1", "start + block_size", "one token short"),
    ("embed", "wpe[: len(ids)]", "wpe[0]", ""),
    ("cosine", " * np.sqrt(b @ b)", "", ""),
    ("drop", "(1 - p)", "p", "share that is kept"),
    ("split_text", "|'d", "", ""),
    ("split_text", "'s|", "", ""),
    ("split_text", 'endings + r"|', 'r"', "Part 1 must be there"),
    ("split_text", r"|\s+(?!\S)", "", "Part 5 must be there"),
    ("split_text", r" ?\p{N}+", r" ?\d+", ""),
    ("join_pair", "i += 2", "i += 1", ""),
    ("train_bpe", "(pair_counts[pair], pair)", "pair_counts[pair]", "met first"),
    ("train_bpe", "< 2", "< 3", ""),
    ("train_bpe", "+= count", "+= 1", "counts once"),
    ("merge_by_rank", "pair in ranks and", "ranks.get(pair) and", ""),
    ("merge_by_rank", "ranks[pair] <", "ranks[pair] >", "highest rank"),
    ("encode_text", "split_text(text)", "text.split()", ""),
    ("decode_ids", ', errors="replace"', "", "end inside a character"),
    ("decode_ids", '"replace"', '"ignore"', ""),
    ("encode_special", "ids +=", "ids =", ""),
    ("encode_special", '"|".join', '"".join', ""),
    ("encode_special", "map(regex.escape, allowed)", "allowed", "regex.escape"),
    ("read_gpt2", "= len(ranks)", "= len(ranks) + 1", "start at 1"),
    ("read_gpt2", ", 173]", "]", ""),
    ("index_pairs", "+ counts[position]", "+ 1", "counts once"),
    ("merge_fast", "list(where[pair])", "where[pair]", "A set changes"),
    ("merge_fast", LAST_LINE_OF_MERGE_FAST, LAST_LINE_OF_MERGE_FAST + TIDY_UP, "A dict"),
    ("merge_fast", "discard", "remove", ""),
    ("merge_fast", "-= counts[position]", "-= 1", ""),
]


@pytest.mark.parametrize(("name", "right", "typed", "advice"), SLIPS)
def test_a_slip_gets_true_advice_or_none(name, right, typed, advice, monkeypatch):
    monkeypatch.setattr(guard, "MAX_LINES", 10_000)
    source = inspect.getsource(ANSWERS[name])
    assert right in source
    notebook = {**ANSWERS, "__name__": "__main__"}
    exec(source.replace(right, typed), notebook)
    result = check(notebook[name])
    assert result.status == "failed"
    assert advice in result.diagnosis if advice else result.diagnosis == ""


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("group_digits", lambda digits: textwrap.wrap(digits, 3), "from the left"),
        ("group_digits", lambda digits: f"{int(digits):,}".split(","), ""),  # loses a leading 0
        ("join_by_rank", lambda word, ranks: list(word), ""),
        ("first_difference", lambda ours, theirs: None if ours == theirs else 0, ""),
        ("chat_text", lambda messages, _: "".join(each["content"] for each in messages), ""),
        ("pad_left", lambda rows, pad_id: (rows, [[1] * len(row) for row in rows]), ""),
        ("heal", lambda prompt, vocabulary: (prompt[:-1], prompt[-1:]), ""),
        ("unreachable", lambda merges: [], ""),
        ("old_parts", lambda token_id, made_of: [token_id], ""),
        ("reply_mask", lambda tokens: [int(token[0] != "<") for token in tokens], ""),
        ("pack_words", lambda words, limit: words, ""),
        (
            "keep_only",
            lambda chances, allowed: [p * (i in allowed) for i, p in enumerate(chances)],
            "add up",
        ),
    ],
)
def test_a_short_cut_gets_true_advice_or_none(name, answer, advice):
    result = check(answer, name)
    assert result.status == "failed"
    assert advice in result.diagnosis if advice else result.diagnosis == ""


def test_a_tuple_of_one_is_shown_with_its_comma():
    result = check(lambda symbols, pair: (), "join_pair")
    assert result.target == (b"a",)
    assert "(b'a',)" in Markup(result._repr_html_()).striptags().partition("Target")[2]


def test_a_list_that_was_appended_to_itself_is_only_a_wrong_answer():
    def tokenize(text, merges, end_of_word):
        tokens = []
        tokens.append(tokens)
        return tokens

    result = check(tokenize)
    assert result.status == "failed"
    assert "Ellipsis" in repr(result) and result._repr_html_()
