"""A pattern splits alike in Python, in minibpe and in tokenizers, whichever way its file goes."""

import json
import random
import re

import pytest
import regex
import tokenizers
from references import generated
from tokenizers import Regex, models, pre_tokenizers

from minibpe import MinibpeError, load, save, train

BLOOM = r" ?[^(\s|[.,!?…。，、।۔،])]+"
UPPER, LOWER = (
    rf"[{case}\p{{Lm}}\p{{Lo}}\p{{M}}&&[^\p{{Han}}]]" for case in (r"\p{Lu}\p{Lt}", r"\p{Ll}")
)
BEFORE, AFTER = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
KIMI = (
    rf"[\p{{Han}}]+|{BEFORE}{UPPER}*{LOWER}+{AFTER}|{BEFORE}{UPPER}+{LOWER}*{AFTER}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
ALPHABET = "abzAZ09_ \t\n\b\0-+,./&|~[]^:()\x1c\x80\xa0àéÿÃ©²Āα果。，々あア한😀\u0301\u3000▁"
PICK = random.Random(0)
TEXTS = [ALPHABET, *("".join(PICK.choices(ALPHABET, k=30)) for _ in range(20))]


def cut_by(pattern, text):
    edges = sorted({0, len(text), *(edge for m in pattern.finditer(text) for edge in m.span())})
    return [text[start:end] for start, end in zip(edges, edges[1:], strict=False)]


def their_words(path, texts):
    split = tokenizers.Tokenizer.from_file(str(path)).pre_tokenizer.pre_tokenize_str
    return [[text[start:end] for _, (start, end) in split(text)] for text in texts]


OWN = [
    *map(
        re.compile, [r"[a-z\xe0-\xff]+", r"[\x80-\xff]+", r"\xc3\xa9|\xe9", r"[\W_]+", r"[^\S\n]+"]
    ),
    *map(
        re.compile,
        [r"[\0-\037\200-\377]+", r"[\b\N{IDEOGRAPHIC FULL STOP}]+", r"[]a[&]+", r"\\xe0"],
    ),
    *map(regex.compile, [r"\p{Script=Han}", r"[\p{sc=Hira}\p{IsGreek}\pN]+", r"\P{gc=Ll}+"]),
    *map(regex.compile, [r"\p{scx=Han}+", r"[a\P{InBasicLatin}]+", r"\h+", r"[[:punct:]]+"]),
    *map(
        regex.compile,
        [
            r"\p{^Han}+",
            r"[a\p{Hrkt}]|\P{Gothic}",
            r"[\w-.]+|[+-\s]",
            r"[a&&b|~]+",
            r"(?V1)[\w--\d]+",
            r"(?V1)[\w&&[^\xe0a]]+",
        ],
    ),
    regex.compile(KIMI, regex.V1),
]


@pytest.mark.parametrize("pattern", OWN, ids=lambda pattern: pattern.pattern[:30])
def test_a_split_of_your_own_is_saved_as_it_is_meant(pattern, tmp_path):
    ours, words = train("a", 256, split=pattern), [cut_by(pattern, text) for text in TEXTS]
    save(ours, tmp_path / "a.json")
    assert list(map(ours.words, TEXTS)) == words
    assert list(map(load(tmp_path / "a.json").words, TEXTS)) == words
    assert their_words(tmp_path / "a.json", TEXTS) == words


def test_a_class_within_a_class_needs_v1():
    with pytest.raises(MinibpeError, match="regex.V1"):
        train("a", 256, split=regex.compile(KIMI))


def file_with(source, path):
    theirs = tokenizers.Tokenizer(models.BPE())
    theirs.pre_tokenizer = pre_tokenizers.Split(Regex("a"), "isolated")
    document = json.loads(theirs.to_str())
    document["pre_tokenizer"]["pattern"] = {"Regex": source}
    document["model"]["vocab"] = {"a": 0}
    path.write_text(json.dumps(document), "utf-8")
    return path


FOREIGN = [BLOOM, KIMI, r"[^a[^\d[bz]]]+", r"[\w&&[^a]&&\p{Ll}]+", r"[+--]+|[--/]+|[a||~~]+"]
FOREIGN += [r"[^--/]+", r"\xe2\x96\x81+|[\xc3\xa9a]+", r"(?i)[a-h&&[^b]]+"]


@pytest.mark.parametrize("source", FOREIGN, ids=lambda source: source[:30])
def test_a_files_pattern_splits_as_in_tokenizers(source, tmp_path):
    path, texts = file_with(source, tmp_path / "a.json"), [*TEXTS, *generated(100)]
    assert list(map(load(path).words, texts)) == their_words(path, texts)


@pytest.mark.parametrize("source", [r"[a-z\xe0-\xff]+", r"\p{Script=Han}", r"[\x80-\xff]+"])
def test_a_file_with_pythons_spelling_opens_and_is_mended_by_saving(source, tmp_path):
    ours = load(file_with(source, tmp_path / "old.json"))
    save(ours, tmp_path / "new.json")
    words = [cut_by(regex.compile(source), text) for text in TEXTS]
    assert list(map(ours.words, TEXTS)) == their_words(tmp_path / "new.json", TEXTS) == words
