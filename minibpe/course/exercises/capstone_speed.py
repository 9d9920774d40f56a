"""The capstone's fast trainer. Its speed is judged by the words that a merge reads.

A clock depends on the computer, and a count of lines misses what `Counter` or NumPy do in one.
But no code can count a word's pairs again without first fetching that word from the list.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any

from minibpe import corpus, steps, train
from minibpe.course.exercises import Arguments, Exercise, Function
from minibpe.course.exercises.capstone import READY_MADE, some_corpus, spelled_words, words_of
from minibpe.steps import Pair, Word
from minibpe.support.guard import line_limit
from minibpe.support.language import _

Counts = dict[Pair, int]
Where = dict[Pair, set[int]]

TIMES_FEWER = 10
MERGES, ONE_IN = 500, 20  # of the story's first 500 merges, one in 20 is tried


def some_words(random: Random, size: int) -> tuple[list[Word], list[int]]:
    words = list(spelled_words(words_of(some_corpus(random, size // 2 + 2).replace("é", "a"))))
    return words, [random.randint(1, 5) for _ in words]


def index_of(words: list[Word], counts: list[int]) -> tuple[Counts, Where]:
    where: Where = {}
    for position, word in enumerate(words):
        for pair in pairwise(word):
            where.setdefault(pair, set()).add(position)
    return steps.count_pairs(dict(zip(words, counts, strict=True))), where


index_pairs = Exercise("index_pairs", index_of, some_words, forbidden=READY_MADE)


@index_pairs.mistake("Each word counts once. Add `counts[position]` to its pairs, not 1.")
def frequencies_ignored(words: list[Word], counts: list[int]) -> tuple[Counts, Where]:
    return index_of(words, [1] * len(words))


@index_pairs.mistake("`where` keeps only the last word of each pair. Add to the pair's set.")
def sets_overwritten(words: list[Word], counts: list[int]) -> tuple[Counts, Where]:
    pair_counts, where = index_of(words, counts)
    return pair_counts, {pair: {max(positions)} for pair, positions in where.items()}


class WatchedWords(Sequence[Word]):
    """Stands in for the list of words, and notes which of them are read."""

    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self.read: set[int] = set()

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, index: Any) -> Any:
        found = self._words[index]
        positions = range(len(self))[index]
        self.read.update(positions if isinstance(index, slice) else [positions])
        return found

    def __setitem__(self, index: Any, word: Any) -> None:
        self._words[index] = word

    def copy(self) -> list[Word]:
        return list(self)


def tables(words: list[Word], pair_counts: Counts, where: Where) -> dict[str, Any]:
    """What a merge leaves behind. A count of 0 or an empty set is as good as none."""
    return {
        "words": words,
        "pair_counts": {pair: count for pair, count in sorted(pair_counts.items()) if count},
        "where": {pair: positions for pair, positions in sorted(where.items()) if positions},
    }


def recount(
    words: list[Word], counts: list[int], pair_counts: Counts, where: Where, pair: Pair
) -> None:
    """The right answer, found in the slow way."""
    words[:] = [steps.merge_word(word, pair) for word in words]
    new_counts, new_where = index_of(words, counts)
    pair_counts.clear()
    pair_counts.update(new_counts)
    where.clear()
    where.update(new_where)


def moments_of_training() -> Iterator[tuple[list[Word], list[int], Pair]]:
    """The story's words as they are just before a merge, their counts, and that merge."""
    story = corpus("story-en")
    spellings = spelled_words(words_of(story))
    words, counts = list(spellings), list(spellings.values())
    for rank, pair in enumerate(train(story, 256 + MERGES, tie_break="greatest").merges):
        if rank % ONE_IN == 0:
            yield list(words), list(counts), pair
        words = [steps.merge_word(word, pair) if pair[0] in word else word for word in words]


class InPlaceAndFast(Exercise):
    """The function returns nothing: its answer is what it does to the tables."""

    def answer(self, function: Function, arguments: Arguments) -> Any:
        words, counts, pair_counts, where, pair = arguments
        words, pair_counts = list(words), dict(pair_counts)
        where = {each: set(positions) for each, positions in where.items()}
        function(words, counts, pair_counts, where, pair)
        return tables(words, pair_counts, where)

    def review(self, function: Function) -> tuple[bool, str]:
        read = plain = 0
        for words, counts, pair in moments_of_training():
            merged = [steps.merge_word(word, pair) for word in words]
            target = tables(merged, *index_of(merged, counts))
            pair_counts, where = index_of(words, counts)
            watched = WatchedWords(words)
            with line_limit(function, sum(map(len, words))):
                function(watched, counts, pair_counts, where, pair)
            if tables(words, pair_counts, where) != target:
                wrong = _("It is right on small inputs, but not when it merges {pair} in a story.")
                return False, wrong.format(pair=pair)
            read += len(watched.read)
            plain += len(words)

        passes = read * TIMES_FEWER <= plain
        if passes:
            remark = _(
                "Right, and fast. On a sample of a story's merges it read {read:,} words, "
                "where counting afresh reads {plain:,}."
            )
        else:
            remark = _(
                "The answers are right, but it is not fast yet. On a sample of a story's merges "
                "it read {read:,} words, and the limit is {limit:,}. Read only the words that "
                "`where[pair]` lists."
            )
        return passes, remark.format(read=read, plain=plain, limit=plain // TIMES_FEWER)


def some_tables(random: Random, size: int) -> Arguments:
    words, counts = some_words(random, size)
    pair_counts, where = index_of(words, counts)
    return words, counts, pair_counts, where, random.choice(list(pair_counts))


merge_fast = InPlaceAndFast("merge_fast", recount, some_tables, forbidden=READY_MADE)


@merge_fast.mistake(
    "Nothing has changed. `words = ...` only gives a new list the old name. "
    "Change the list itself, with `words[position] = ...`, and the dicts likewise."
)
def nothing_changed(
    words: list[Word], counts: list[int], pair_counts: Counts, where: Where, pair: Pair
) -> None:
    recount(list(words), counts, {}, {}, pair)


@merge_fast.mistake(
    "`where` is not kept up to date. Take each word out of its old sets, and add it to the new."
)
def where_forgotten(
    words: list[Word], counts: list[int], pair_counts: Counts, where: Where, pair: Pair
) -> None:
    recount(words, counts, pair_counts, {}, pair)


@merge_fast.mistake(
    "`where` still lists words under pairs that they no longer hold. `discard` them."
)
def where_only_grows(
    words: list[Word], counts: list[int], pair_counts: Counts, where: Where, pair: Pair
) -> None:
    before = dict(where)
    recount(words, counts, pair_counts, where, pair)
    for each, positions in before.items():
        where[each] = where.get(each, set()) | positions


@merge_fast.mistake(
    "A set changes while your loop is going through it. "
    "Loop over a copy: `for position in list(where[pair])`."
)
def set_changed_in_loop(*arguments: Any) -> None:
    raise RuntimeError("Set changed size during iteration")


@merge_fast.mistake(
    "A dict gains or loses a key while your loop is going through it. "
    "There is no need to delete: a pair may stay, with a count of 0 and an empty set."
)
def dict_changed_in_loop(*arguments: Any) -> None:
    raise RuntimeError("dictionary changed size during iteration")
