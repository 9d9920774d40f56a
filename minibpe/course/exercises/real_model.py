"""A real model: healing a prompt, ruling tokens out, and hunting for untrained rows."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from minibpe.course.exercises import Arguments, Exercise

Numbers = NDArray[np.float64]


def healed(prompt: list[str], vocabulary: list[str]) -> tuple[list[str], list[str]]:
    return prompt[:-1], [token for token in vocabulary if token.startswith(prompt[-1])]


def some_prompt(random: Random, size: int) -> Arguments:
    vocabulary = random.sample([":", "://", "::", "/", "a", "an", "and", "can", "n"], size + 1)
    return random.choices(vocabulary, k=random.randint(1, 3)), vocabulary


heal = Exercise("heal", healed, some_prompt)


@heal.mistake("The last token is still in the prompt, so its text would be written twice.")
def last_kept(prompt: list[str], vocabulary: list[str]) -> tuple[list[str], list[str]]:
    return prompt, healed(prompt, vocabulary)[1]


@heal.mistake(
    "The token that you took off must be allowed too. Perhaps it was the right one after all."
)
def only_longer(prompt: list[str], vocabulary: list[str]) -> tuple[list[str], list[str]]:
    return prompt[:-1], [token for token in healed(prompt, vocabulary)[1] if token != prompt[-1]]


@heal.mistake("An allowed token must start with the text that you took off, not just hold it.")
def anywhere_inside(prompt: list[str], vocabulary: list[str]) -> tuple[list[str], list[str]]:
    return prompt[:-1], [token for token in vocabulary if prompt[-1] in token]


@heal.mistake(
    "`startswith` is the wrong way round. The allowed token starts with the one taken off."
)
def wrong_way_round(prompt: list[str], vocabulary: list[str]) -> tuple[list[str], list[str]]:
    return prompt[:-1], [token for token in vocabulary if prompt[-1].startswith(token)]


def others_zeroed(probabilities: list[float], allowed: list[int]) -> list[float]:
    return [each if token_id in allowed else 0 for token_id, each in enumerate(probabilities)]


def only_allowed(probabilities: list[float], allowed: list[int]) -> list[float]:
    kept = others_zeroed(probabilities, allowed)
    return [each / sum(kept) for each in kept]


def some_guess(random: Random, size: int) -> Arguments:
    count = min(size, 3) + 2
    edges = [0, *sorted(random.sample(range(1, 10), count - 1)), 10]
    probabilities = [(edges[i + 1] - edges[i]) / 10 for i in range(count)]
    return probabilities, sorted(random.sample(range(count), random.randint(1, count - 1)))


keep_only = Exercise("keep_only", only_allowed, some_guess)


@keep_only.mistake("What is left does not add up to 1. Divide each by the total that is left.")
def not_scaled(probabilities: list[float], allowed: list[int]) -> list[float]:
    return others_zeroed(probabilities, allowed)


@keep_only.mistake(
    "The list has become shorter, so a place in it is no longer an ID. Leave a 0 for each token "
    "that is ruled out."
)
def others_dropped(probabilities: list[float], allowed: list[int]) -> list[float]:
    return [each for each in only_allowed(probabilities, allowed) if each]


@keep_only.mistake(
    "Every allowed token has the same probability, so the model's guess is lost. Keep their ratios."
)
def shared_equally(probabilities: list[float], allowed: list[int]) -> list[float]:
    return only_allowed([1] * len(probabilities), allowed)


def cosines(table: Numbers, vector: Numbers) -> Numbers:
    found: Numbers = table @ vector / np.linalg.norm(table, axis=1) / np.linalg.norm(vector)
    return found


def others_above(similarity: Numbers, unused: list[int], threshold: float) -> list[int]:
    return [i for i, each in enumerate(similarity) if each > threshold and i not in unused]


def like_the_unused(table: Numbers, unused: list[int], threshold: float) -> list[int]:
    return others_above(cosines(table, table[unused].mean(axis=0)), unused, threshold)


def some_table(random: Random, size: int) -> Arguments:
    rows = [[random.randint(1, 4), random.randint(-4, 4)] for _ in range(min(size, 3) + 2)]
    unused = sorted(random.sample(range(len(rows)), random.randint(1, 2)))
    return np.array(rows, float), unused, random.choice([0.55, 0.91])


suspects = Exercise("suspects", like_the_unused, some_table)


@suspects.mistake("The unused tokens are in your list. We knew about those: leave them out.")
def unused_listed(table: Numbers, unused: list[int], threshold: float) -> list[int]:
    return others_above(cosines(table, table[unused].mean(axis=0)), [], threshold)


@suspects.mistake(
    "A long row passes just for being long. Divide by both lengths, to compare only directions."
)
def lengths_kept(table: Numbers, unused: list[int], threshold: float) -> list[int]:
    return others_above(table @ table[unused].mean(axis=0), unused, threshold)


@suspects.mistake("That compares with the mean of all the rows. Take only the unused ones.")
def mean_of_all(table: Numbers, unused: list[int], threshold: float) -> list[int]:
    return others_above(cosines(table, table.mean(axis=0)), unused, threshold)
