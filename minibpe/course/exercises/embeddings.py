"""From IDs to vectors: embed, cosine and drop."""

from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minibpe.course.exercises import Arguments, Exercise

Array = NDArray[Any]


def some_numbers(random: Random, count: int) -> Array:
    return np.array(random.choices([-3, -2, -1, 1, 2, 3, 4], k=count))


def embedding_sum(ids: list[int], wte: Array, wpe: Array) -> Any:
    return wte[ids] + wpe[: len(ids)]


def some_tables(random: Random, size: int) -> Arguments:
    """Tokens count in tens and positions in ones, so that a sum shows where it came from."""
    rows = 3 + size // 3
    wte, wpe = (np.array(random.sample(range(1, 11), 2 * rows)).reshape(rows, 2) for _ in range(2))
    return random.choices(range(rows), k=random.randint(2, rows - 1)), 10 * wte, wpe - 1


embed = Exercise(
    "embed",
    embedding_sum,
    some_tables,
    examples=[([1, 0], np.array([[10, 20, 30], [40, 50, 60]]), np.arange(9).reshape(3, 3))],
    forbidden=["minibpe.tensors.embedding"],
)


@embed.mistake("The positions are forgotten. Add a row of `wpe` to each row of `wte`.")
def positions_forgotten(ids: list[int], wte: Array, wpe: Array) -> Any:
    return wte[ids]


@embed.mistake("`wpe` is looked up by ID. Look it up by position: row 0, row 1, and so on.")
def positions_by_id(ids: list[int], wte: Array, wpe: Array) -> Any:
    return wte[ids] + wpe[ids]


@embed.mistake("Positions are counted from 1. The first token takes row 0 of `wpe`.")
def positions_from_one(ids: list[int], wte: Array, wpe: Array) -> Any:
    return wte[ids] + wpe[1 : len(ids) + 1]


@embed.mistake("The two rows are set side by side. Add them, so that the width stays the same.")
def rows_joined(ids: list[int], wte: Array, wpe: Array) -> Any:
    return np.hstack([wte[ids], wpe[: len(ids)]])


def cosine_similarity(a: Array, b: Array) -> float:
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))


cosine = Exercise(
    "cosine",
    cosine_similarity,
    lambda random, size: (some_numbers(random, size + 1), some_numbers(random, size + 1)),
    forbidden=["__main__.unit"],  # which the lesson defines
)


@cosine.mistake("This is the dot product, which favours long vectors. Divide by both lengths.")
def lengths_forgotten(a: Array, b: Array) -> float:
    return float(a @ b)


@cosine.mistake("The square roots are missing. The length of `a` is the square root of `a @ a`.")
def lengths_squared(a: Array, b: Array) -> float:
    return float(a @ b / ((a @ a) * (b @ b)))


@cosine.mistake("It is multiplied by the second length. Mind the brackets: `dot / (one * other)`.")
def brackets_missing(a: Array, b: Array) -> float:
    return float(a @ b / np.linalg.norm(a) * np.linalg.norm(b))


def dropped(x: Array, keep: Array, p: float) -> Any:
    return x * keep / (1 - p)


def some_draws(random: Random, size: int) -> Arguments:
    keep = np.array([True, *(random.random() < 0.5 for _ in range(size))])
    return some_numbers(random, size + 1).astype(float), keep, random.choice([0.2, 0.6, 0.75])


drop = Exercise("drop", dropped, some_draws)


@drop.mistake("What is kept is not scaled, so the average shrinks. Divide it by `1 - p`.")
def not_scaled(x: Array, keep: Array, p: float) -> Any:
    return x * keep


@drop.mistake("`p` is the share that is dropped. Divide by the share that is kept, `1 - p`.")
def divided_by_p(x: Array, keep: Array, p: float) -> Any:
    return x * keep / p


@drop.mistake("What is kept is made smaller, and it should grow. Divide by `1 - p`.")
def scaled_down(x: Array, keep: Array, p: float) -> Any:
    return x * keep * (1 - p)
