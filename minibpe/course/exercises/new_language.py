"""Giving a tokenizer new tokens: which of them can be reached, and what they are made of."""

from random import Random

from minibpe import steps
from minibpe.course.exercises import Arguments, Exercise
from minibpe.steps import Pair

Made = dict[int, tuple[int, int]]  # each new ID, and the two IDs that its merge joined


def never_made(merges: list[Pair]) -> list[str]:
    tokens = [left + right for left, right in merges]
    return [token for token in tokens if steps.tokenize(token, merges) != [token]]


def some_merges(random: Random, size: int) -> Arguments:
    tokens: list[str] = ["a", "b", "c"]
    merges = []
    for _ in range(size + 1):
        left, right = random.choice(tokens), random.choice(tokens)
        if left + right not in tokens and len(left + right) <= 5:
            merges.append((left, right))
            tokens.append(left + right)
    return (merges,)


unreachable = Exercise("unreachable", never_made, some_merges)


@unreachable.mistake("These are the tokens that can be reached. Return the others.")
def the_others(merges: list[Pair]) -> list[str]:
    return [left + right for left, right in merges if left + right not in never_made(merges)]


@unreachable.mistake("These are the pairs. Return the tokens that they would make.")
def pairs_returned(merges: list[Pair]) -> list[Pair]:
    return [(left, right) for left, right in merges if left + right in never_made(merges)]


@unreachable.mistake(
    "Every token is reported. Tokenizing gives a list, so compare it with `[token]`."
)
def list_against_string(merges: list[Pair]) -> list[str]:
    return [left + right for left, right in merges]


def parts_of(token_id: int, made_of: Made) -> list[int]:
    if token_id not in made_of:
        return [token_id]
    return [part for half in made_of[token_id] for part in parts_of(half, made_of)]


def some_new_tokens(random: Random, size: int) -> Arguments:
    made_of: Made = {}
    for new_id in range(5, 6 + size // 2):
        made_of[new_id] = random.randrange(new_id), random.randrange(new_id)
    return random.choice([max(made_of), random.randrange(max(made_of))]), made_of


old_parts = Exercise("old_parts", parts_of, some_new_tokens)


@old_parts.mistake("A half may be a new token too. Go on until only old IDs are left.")
def one_level(token_id: int, made_of: Made) -> list[int]:
    return list(made_of.get(token_id, [token_id]))


@old_parts.mistake("Repeats or order are lost. A part that occurs twice counts twice.")
def as_a_set(token_id: int, made_of: Made) -> list[int]:
    return sorted(set(parts_of(token_id, made_of)))


@old_parts.mistake("An old ID is not in `made_of`. Its only part is itself.")
def old_ids_forgotten(token_id: int, made_of: Made) -> list[int]:
    return [part for half in made_of[token_id] for part in parts_of(half, made_of)]
