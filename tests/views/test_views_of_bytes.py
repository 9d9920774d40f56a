"""The views of the lessons on bytes and on BPE."""

import re
from itertools import pairwise

import pytest

import minibpe
from minibpe import MinibpeError, steps
from minibpe.views import (
    show_graphemes,
    show_pair_index,
    show_readings,
    show_rows,
    show_utf8,
    training_work,
)


@pytest.mark.parametrize("point", [0x41, 0x7F, 0x80, 0x7FF, 0x800, 0x860B, 0x10000, 0x10FFFF])
def test_the_coloured_bits_spell_the_code_point_on_both_sides(point):
    html = show_utf8(chr(point)).picture().html
    bits = "".join(re.findall(r"<b [^>]*>([01]+)</b>", html))
    half = len(bits) // 2
    assert int(bits[:half], 2) == int(bits[half:], 2) == point


def test_a_family_is_one_grapheme():
    assert show_graphemes("👨\u200d👩\u200d👧").summary == "1 grapheme, 5 code points, 18 bytes"


def test_each_reading_covers_the_bytes_in_its_own_strides():
    html = show_readings("蘋果".encode(), ["utf-8", "gbk", "cp1252"]).html
    assert "".join(re.findall(r'colspan="(\d)"', html)) == "33" + "222"


def test_text_stays_text():
    pictures = [
        show_utf8("<i>").picture(),
        show_graphemes("<i>"),
        show_readings(b"<i>", ["ascii"]),
        show_rows({"<i>": ["<i>", b"<i>"]}),
        show_pair_index(minibpe.train("<i><i>", 258, split="none")).picture(),
    ]
    assert all("&lt;" in picture.html and "<i>" not in picture.html for picture in pictures)


def test_the_work_is_what_the_five_steps_would_find():
    tokenizer = minibpe.train(minibpe.corpus("story-en")[:2000] + " aaaaa abab", 300)
    vocab = steps.build_vocab(tokenizer.trace.word_counts, as_bytes=True)

    def pairs_by_place(vocab):
        return {
            (number, len(b"".join(word[:at])), pair)
            for number, word in enumerate(vocab)
            for at, pair in enumerate(pairwise(word))
        }

    for pair, work in zip(tokenizer.merges, training_work(tokenizer), strict=True):
        before, vocab = pairs_by_place(vocab), steps.merge(vocab, pair)
        assert work == (len(before), len(before - pairs_by_place(vocab)))


def test_the_pair_index_names_the_places_of_a_merge():
    stepper = show_pair_index(minibpe.train("old older", 258))
    assert "o+l is at 1, 6" in stepper.frames[1].html.striptags()
    assert "5 of 7 pairs touched" in stepper.frames[1].html.striptags()
    changes = re.findall(r"(\S+) (-?\d) → (-?\d)", stepper.frames[2].html.striptags())
    assert [(int(old), int(new)) for _, old, new in changes] == [
        (1, 0),
        (1, 0),
        (2, 0),
        (0, 1),
        (0, 1),
    ]


@pytest.mark.parametrize(
    "call",
    [
        lambda: show_utf8(b"a"),
        lambda: show_graphemes(3),
        lambda: show_readings("a", ["utf-8"]),
        lambda: show_readings(b"a", ["hex"]),
        lambda: show_rows(["a"]),
        lambda: show_rows({"IDs": [1, 2]}),
        lambda: training_work(minibpe.train("a b", 256, algorithm="byte")),
        lambda: show_pair_index(minibpe.train(minibpe.corpus("story-en"), 257)),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(MinibpeError):
        call()
