"""show_split: which part of a pattern cut each piece."""

import re
from random import Random

import pytest
import regex
from tokenizers import Regex, pre_tokenizers

from minibpe import MinibpeError, simple
from minibpe.views import show_split
from minibpe.views.live.split_pattern import REAL_PATTERNS, parts_of, pieces_of, with_named_parts

SCRAPS = [*"aB7 \n\t.'/果，", "'s", "'LL", "  ", "2024", "\r\n", "नमस्ते", "🍎"]
OWN_PATTERNS = [r"\p{N}", r"(a)(B)?|(?<space> +)|[|.]", r"a*|7", r"(?i)b|'ll", r"(?=B)|\s"]


def texts():
    random = Random(14)
    return ["".join(random.choices(SCRAPS, k=random.randrange(12))) for _ in range(100)]


def cut(text, source):
    return pieces_of(text, with_named_parts(source))


def shown(text, pattern):
    view = show_split(text)
    view.controls["pattern"].value = pattern
    return view.picture().html


@pytest.mark.parametrize("source", [real.source for real in REAL_PATTERNS.values()])
def test_the_pieces_are_those_of_the_tokenizers_library(source):
    theirs, ours = pre_tokenizers.Split(Regex(source), "isolated"), with_named_parts(source)
    for text in texts():
        expected = [piece for piece, _ in theirs.pre_tokenize_str(text)]
        assert [piece.text for piece in pieces_of(text, ours)] == expected


@pytest.mark.parametrize("source", [*OWN_PATTERNS, r"\p{N}{1,3}+", r"\w+$", r"(?P<c>.)(?P=c)"])
def test_an_edited_pattern_means_what_it_does_to_regex(source):
    assert "cannot be used" not in shown("a", source)
    for text in texts():
        expected = [match[0] for match in regex.finditer(source, text) if match[0]]
        assert [piece.text for piece in cut(text, source) if piece.part] == expected


def test_a_plus_after_braces_sets_no_new_bound():
    assert "202 1 | 4 1" in shown("2024", r"\p{N}{1,3}+").striptags()


@pytest.mark.parametrize("rest", ["", r"|\p{L}+"])
def test_a_half_typed_property_is_marked_in_the_pattern_as_typed(rest):
    typed = REAL_PATTERNS["gpt4o"].source.replace(" ", "") + r"|\p{Han"
    message = shown("果", typed + rest).striptags()
    assert "a } is missing" in message and f"{typed}▲{rest}" in message


@pytest.mark.parametrize("name", REAL_PATTERNS)
def test_each_piece_is_credited_to_the_first_part_that_fits(name):
    source = REAL_PATTERNS[name].source
    parts, pattern = [regex.compile(part) for part in parts_of(source)], with_named_parts(source)
    for text in texts():
        position = 0
        for piece in pieces_of(text, pattern):
            fits = [bool(part.match(text, position)) for part in parts]
            assert piece.part == fits.index(True) + 1
            position += len(piece.text)


def test_only_a_bar_at_the_top_level_parts_a_pattern():
    assert parts_of(simple.PATTERN) == simple.PARTS
    parts = [r"a\|b", "[]|(]", r"\(", "(?:c|(d|e))", "", r"\\"]
    assert parts_of("|".join(parts)) == parts


def test_groups_of_the_readers_own_do_not_shift_the_numbers():
    assert cut("abc", "((a))|(?<x>b)|c") == [("a", 1), ("b", 2), ("c", 3)]


def test_text_between_matches_is_shown_as_such():
    assert cut("in 42!", r"\p{N}") == [("in ", None), ("4", 1), ("2", 1), ("!", None)]
    assert "between matches" in shown("in 42!", r"\p{N}")
    assert "between matches" not in shown("42", r"\p{N}")


def test_it_reads_without_styles_and_names_the_part_on_hover():
    html = show_split("It's 2024", "gpt4").picture().html
    assert "It 2 | 's 1 | ␣ 8 | 202 3 | 4 3" in html.striptags()
    assert "up to three digits" in html.striptags()
    assert r'title="Part 3: \p{N}{1,3}" data-link="3"' in html


def test_the_menu_fills_the_editor_and_follows_it():
    view = show_split("2024")
    menu, editor = view.controls["menu"], view.controls["pattern"]
    menu.label = "Qwen"
    assert "4 pieces" in view.picture().html
    editor.value = editor.value.replace(r"|\p{N}|", r"|\p{N}{2}|")
    assert menu.label == "Your own"
    assert "2 pieces" in view.picture().html
    editor.value = REAL_PATTERNS["gpt4"].source
    assert menu.label == "GPT-4"


@pytest.mark.parametrize("pattern", ["(a", "a)|(b", "[a", "*", "\\", r"\p{No such}", r"(a)\1"])
def test_a_broken_pattern_gives_a_sentence(pattern):
    message = shown("aa", pattern)
    assert "cannot be used" in message and "▲" in message
    assert "tokenizer" not in message


def test_a_pattern_that_would_fill_the_memory_gives_a_sentence():
    assert "too large" in shown("a", "(a{9999}){9999}")


def test_a_slow_pattern_gives_a_sentence():
    assert "too slow" in shown("a" * 100 + "!", "(a|aa)+$")


def test_an_empty_pattern_asks_for_one():
    assert "Type a pattern" in shown("a", "")


@pytest.mark.parametrize("pattern", ['<img src="x">|.', '<img src="x">('])
def test_text_and_pattern_stay_text(pattern):
    html = shown('<img src="x"> <img>', pattern)
    assert "<img" not in html
    assert "&lt;img" in html


def test_a_compiled_pattern_keeps_its_flags():
    view = show_split("aAb", re.compile("a+", re.IGNORECASE))
    assert "aA 1 | b –" in view.picture().html.striptags()


@pytest.mark.parametrize("split", ["gpt-5", r"\w+", None, []])
def test_an_unknown_split_is_refused(split):
    with pytest.raises(MinibpeError, match="gpt4o, qwen"):
        show_split("a", split)
