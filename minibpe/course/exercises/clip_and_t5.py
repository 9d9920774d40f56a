"""CLIP's fixed window, finding its end token, and a row for an added token."""

from random import Random

from minibpe.course.exercises import Arguments, Exercise

BOS, EOS = 49406, 49407
Table = list[list[float]]


def window_of(ids: list[int], length: int) -> list[int]:
    return [BOS, *ids[: length - 2], *[EOS] * length][:length]


clip_window = Exercise(
    "clip_window",
    window_of,
    lambda random, size: (random.sample(range(1, 10), size), random.randint(3, 8)),
    examples=[([], 3)],
)


@clip_window.mistake(
    "The cut comes after bos and eos are added, so a long prompt loses its eos. "
    "Cut first, to `length - 2`."
)
def cut_last(ids: list[int], length: int) -> list[int]:
    return [BOS, *ids, *[EOS] * length][:length]


@clip_window.mistake("A long prompt comes out too long. bos and eos take two of the places.")
def no_room_left(ids: list[int], length: int) -> list[int]:
    return window_of(ids, max(length, min(len(ids), length) + 2))


@clip_window.mistake("A short prompt is not padded. Fill up to `length` with more of 49407.")
def not_padded(ids: list[int], length: int) -> list[int]:
    return [BOS, *ids[: length - 2], EOS]


@clip_window.mistake("The padding is 0, which is CLIP's `!`. This CLIP pads with its end token.")
def padded_with_zero(ids: list[int], length: int) -> list[int]:
    return [*not_padded(ids, length), *[0] * length][:length]


def first_end(ids: list[int]) -> int:
    return ids.index(EOS)


def some_window(random: Random, size: int) -> Arguments:
    ids = random.choices([320, 1125, 539, 49408], k=random.randint(0, size))
    return (window_of(ids, size + 2),)


end_position = Exercise("end_position", first_end, some_window)


@end_position.mistake("This finds the largest ID, and an added token's ID is larger than eos.")
def largest_id(ids: list[int]) -> int:
    return ids.index(max(ids))


@end_position.mistake("This is the last position, which may be padding. Find the first 49407.")
def last_position(ids: list[int]) -> int:
    return len(ids) - 1


def with_mean_row(table: Table, pieces: list[int]) -> Table:
    columns = zip(*(table[piece] for piece in pieces), strict=True)
    return [*table, [sum(column) / len(pieces) for column in columns]]


def some_table(random: Random, size: int) -> Arguments:
    width = random.randint(2, 3)
    table = [[float(random.randint(0, 9)) for _ in range(width)] for _ in range(min(size, 4) + 2)]
    return table, random.sample(range(len(table)), random.randint(2, 3))


grow_table = Exercise(
    "grow_table",
    with_mean_row,
    some_table,
    examples=[([[0.0], [3.0]], [1]), ([[0.0], [3.0]], [1, 0, 1])],
)


@grow_table.mistake("The new row is the mean of the whole table. Use only the rows of `pieces`.")
def whole_table(table: Table, pieces: list[int]) -> Table:
    return with_mean_row(table, list(range(len(table))))


@grow_table.mistake("The rows are added up. Divide by how many there are.")
def summed(table: Table, pieces: list[int]) -> Table:
    return [*table, [x * len(pieces) for x in with_mean_row(table, pieces)[-1]]]


@grow_table.mistake("The new row is first, which moves every old token's row. It goes last.")
def put_first(table: Table, pieces: list[int]) -> Table:
    return [with_mean_row(table, pieces)[-1], *table]
