"""A printable sheet for doing BPE by hand, with its answer key on pages of its own."""

from pathlib import Path
from typing import NamedTuple

import regex

from minibpe import steps
from minibpe.corpora.named import corpus
from minibpe.course.publishing.pages import in_language, render, require_replaceable
from minibpe.errors import MinibpeError, require_choice, require_count, warn
from minibpe.replay.moments import replay
from minibpe.replay.own_functions import PlainTraining
from minibpe.steps import Pair, Spellings
from minibpe.support.files import PathLike, as_path, write_atomically
from minibpe.support.language import ENGLISH, _
from minibpe.trace import Merge

WORD = regex.compile(r"\w+(?:['’]\w+)*|[^\w\s]+")
MAX_SYMBOLS = 200  # in the distinct words; more is no longer work for a pencil
STORIES = ("story-en", "story-zh-hans", "orchard-zh-hant")
PRACTICE_WORD = regex.compile(r"[a-z]{3,8}|\p{Han}{2,6}")
PARTS = ("both", "questions", "key")


class Round(NamedTuple):
    ranked: list[Merge]  # every pair, the winner first
    changed: list[steps.Word]

    @property
    def winner(self) -> Merge:
        return self.ranked[0]

    @property
    def tied(self) -> int:
        return sum(pair.count == self.winner.count for pair in self.ranked)


def worksheet(
    text: str,
    path: PathLike,
    *,
    merges: int = 5,
    end_of_word: str = "",
    part: str = "both",
    lang: str = ENGLISH,
) -> Path:
    """Write the sheet for up to `merges` rounds on `text` as one HTML file, and return its path.

    `part` is "questions" or "key" for a file that holds that alone.
    """
    require_count("merges", merges, at_least=1)
    require_choice("part", part, PARTS)
    target = as_path(path)
    if regex.fullmatch(r"\.(?!html?$)[a-z]+", target.suffix.lower()):
        raise MinibpeError(
            f"The worksheet is HTML, so it cannot be {target.name}. Write "
            f"{target.with_suffix('.html').name}, then print it or save a PDF from a browser."
        )
    word_counts = steps.count_words(" ".join(WORD.findall(text)))
    size = sum(map(len, word_counts))
    if size > MAX_SYMBOLS:
        raise MinibpeError(
            f"The text's distinct words hold {size:,} characters, too many to count by hand. "
            f"Shorten it to {MAX_SYMBOLS} or fewer."
        )
    vocab = steps.build_vocab(word_counts, end_of_word)
    rounds = play(vocab, merges) if vocab else []
    if not rounds:
        raise MinibpeError("The text has no pair to merge. Give a word of two characters or more.")
    learned = [(each.winner.left, each.winner.right) for each in rounds]
    real = real_word(text, learned, end_of_word)
    new_word = real or made_up_word(list(word_counts))
    with in_language(lang):
        html = render(
            "worksheet.html",
            parts=["questions", "key"] if part == "both" else [part],
            text=text,
            end_of_word=end_of_word,
            words=list(zip(word_counts, vocab.items(), strict=True)),
            rounds=rounds,
            length=sum(len(word) * count for word, count in vocab.items()),
            new_word=real or _("{word} (a made-up word)").format(word=new_word),
            new_tokens=steps.tokenize(new_word, learned, end_of_word),
        )
    require_replaceable(target, part)
    write_atomically(target, html)
    if rounds[-1].winner.count == 1:
        first = 1 + sum(each.winner.count > 1 for each in rounds)
        advice = (
            f"From round {first} on, no pair occurs twice, which is where lesson 3 stops. "
            "Repeat some words, or ask for fewer merges."
        )
        warn(advice)
    return target


def play(vocab: Spellings, merges: int) -> list[Round]:
    rounds, before = [], list(vocab)
    for moment in replay(PlainTraining(vocab, min_frequency=1), merges, before, top=MAX_SYMBOLS):
        rounds.append(Round(moment.contest, [word for word in moment.sample if word not in before]))
        before = moment.sample
    return rounds


def real_word(text: str, merges: list[Pair], end_of_word: str = "") -> str:
    """The word of our stories, new to the text, to which most merges apply. "" if none applies."""

    def merges_applied(word: str) -> int:
        before, after = (steps.tokenize(word, each, end_of_word) for each in ([], merges))
        return len(before) - len(after)

    seen = set(WORD.findall(text.lower()))
    words = {word for name in STORIES for word in WORD.findall(corpus(name))} - seen
    shortest_first = sorted(filter(PRACTICE_WORD.fullmatch, words), key=lambda w: (len(w), w))
    return max(["", *shortest_first], key=lambda word: merges_applied(word) if word else 0)


def made_up_word(words: list[str]) -> str:
    """The start of one word and the end of another, so that some merges apply.

    >>> made_up_word(["кошка", "мышь"]), made_up_word(["蘋果", "，"])
    ('кошшь', '蘋果蘋果')
    """
    without_marks = [word for word in words if regex.match(r"\w", word)]
    longest = sorted(without_marks or words, key=len, reverse=True)
    blends = (a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a in longest for b in longest if a != b)
    return next((blend for blend in blends if blend not in words), longest[0] + longest[0][:2])
