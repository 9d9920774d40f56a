"""Newer tokenizers: grouping digits, encoding with ranks alone, and comparing two lists of IDs."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

from minibpe.course.exercises import Arguments, Exercise

Ranks = dict[str, int]


def threes_from_the_right(digits: str) -> list[str]:
    ends = range(len(digits), 0, -3)
    return [digits[max(end - 3, 0) : end] for end in reversed(ends)]


def some_digits(random: Random, size: int) -> str:
    return "".join(random.choices("1234567890", k=size + random.randrange(3)))


group_digits = Exercise("group_digits", threes_from_the_right, some_digits)


@group_digits.mistake("These groups count from the left, as GPT-4's do. Start at the right.")
def threes_from_the_left(digits: str) -> list[str]:
    return [digits[start : start + 3] for start in range(0, len(digits), 3)]


@group_digits.mistake("The groups are right, but the last comes first. Turn the list round.")
def last_group_first(digits: str) -> list[str]:
    return threes_from_the_right(digits)[::-1]


@group_digits.mistake("When the length divides by three, there is no short group in front.")
def empty_first_group(digits: str) -> list[str]:
    short = len(digits) % 3
    return [digits[:short], *threes_from_the_left(digits[short:])]


@group_digits.mistake("The one or two digits at the front are lost. They are a group too.")
def short_group_lost(digits: str) -> list[str]:
    return [group for group in threes_from_the_right(digits) if len(group) == 3]


def joined(word: str, ranks: Ranks, order: Callable[[int], int], rounds: int) -> list[str]:
    """Join neighbours up to `rounds` times: those whose rank comes first by `order`."""
    tokens = list(word)
    for _ in range(rounds):
        pairs = enumerate(left + right for left, right in pairwise(tokens))
        fitting = [(order(ranks[token]), at) for at, token in pairs if token in ranks]
        if fitting:
            _, at = min(fitting)
            tokens[at : at + 2] = [tokens[at] + tokens[at + 1]]
    return tokens


def lowest_rank_first(word: str, ranks: Ranks) -> list[str]:
    return joined(word, ranks, lambda rank: rank, len(word))


def some_ranks(random: Random, size: int) -> Arguments:
    word = "".join(random.choices("abc", k=2 + size // 2))
    tokens, ranks = list(word), {"a": 0, "b": 1, "c": 2}
    for _ in range(size + 1):
        if len(tokens) == 1 or random.random() < 0.4:
            tokens = list(word)  # start again, so that the word can be joined in several ways
        at = random.randrange(len(tokens) - 1)
        tokens[at : at + 2] = [tokens[at] + tokens[at + 1]]
        ranks.setdefault(tokens[at], len(ranks))
    return word, ranks


join_by_rank = Exercise("join_by_rank", lowest_rank_first, some_ranks)


@join_by_rank.mistake("The leftmost pair that fits is joined. Take the one of lowest rank.")
def leftmost_first(word: str, ranks: Ranks) -> list[str]:
    return joined(word, ranks, lambda rank: 0, len(word))


@join_by_rank.mistake("The highest rank goes first here. The lowest was learned first.")
def highest_rank_first(word: str, ranks: Ranks) -> list[str]:
    return joined(word, ranks, lambda rank: -rank, len(word))


@join_by_rank.mistake("Only one pair is joined. Go on until no two neighbours make a token.")
def joined_once(word: str, ranks: Ranks) -> list[str]:
    return joined(word, ranks, lambda rank: rank, 1)


def where_they_part(ours: list[int], theirs: list[int]) -> int | None:
    shorter = min(len(ours), len(theirs))
    for position in range(shorter):
        if ours[position] != theirs[position]:
            return position
    return None if len(ours) == len(theirs) else shorter


def two_lists(random: Random, size: int) -> Arguments:
    start = random.choices(range(10, 20), k=random.randrange(size))
    ours, theirs = (start + random.choices(range(10, 20), k=random.randrange(3)) for _ in range(2))
    return ours, theirs


first_difference = Exercise("first_difference", where_they_part, two_lists)


@first_difference.mistake(
    "One list goes on after the other has ended. That is a difference too, and `zip` hides it."
)
def lengths_ignored(ours: list[int], theirs: list[int]) -> int | None:
    return where_they_part(ours[: len(theirs)], theirs[: len(ours)])


@first_difference.mistake("Positions are counted from 1 here. Count from 0, as Python does.")
def counted_from_one(ours: list[int], theirs: list[int]) -> int | None:
    position = where_they_part(ours, theirs)
    return None if position is None else position + 1


@first_difference.mistake("Two equal lists have no difference. Return `None` for them.")
def equal_lists_differ(ours: list[int], theirs: list[int]) -> int | None:
    return len(ours) if ours == theirs else where_they_part(ours, theirs)
