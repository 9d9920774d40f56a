"""From IDs to batches: pad_batch, read_ids and get_batch."""

from random import Random

import numpy as np

from minibpe.course.exercises import Arguments, Exercise
from minibpe.tensors import attention_mask, to_tensor

Rows = list[list[int]]


def padded_with_mask(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    padded = to_tensor(rows, pad_id, np.int64).tolist()
    return padded, attention_mask(padded, lengths=[len(row) for row in rows])


def some_rows(random: Random, size: int) -> Arguments:
    lengths = [random.randint(1, size + 1) for _ in range(random.randint(2, 3))]
    return [random.choices(range(10), k=length) for length in lengths], random.choice([0, 9])


pad_batch = Exercise(
    "pad_batch",
    padded_with_mask,
    some_rows,
    examples=[([[5, 9], [9]], 9), ([[5, 6]], 1), ([[1], [2], [3], [4, 5]], 50256)],
    forbidden=["minibpe.tensors.transforms"],
)


@pad_batch.mistake(
    "The mask is made by looking for `pad_id`. A real token can have that ID too, as CLIP's end "
    "token does: make the mask from each row's length."
)
def mask_by_value(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    padded, _ = padded_with_mask(rows, pad_id)
    return padded, [[int(token != pad_id) for token in row] for row in padded]


@pad_batch.mistake("The mask is the wrong way round. 1 marks a real token, and 0 marks padding.")
def mask_inverted(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    padded, mask = padded_with_mask(rows, pad_id)
    return padded, [[1 - flag for flag in row] for row in mask]


@pad_batch.mistake("The rows are padded with 0, which may be a real token. Pad with `pad_id`.")
def padded_with_zero(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    return padded_with_mask(rows, 0)


@pad_batch.mistake("The mask is missing. Return two things: `return padded, mask`.")
def mask_missing(rows: Rows, pad_id: int) -> Rows:
    return padded_with_mask(rows, pad_id)[0]


def ids_in(data: bytes) -> list[int]:
    return [int(token) for token in np.frombuffer(data, "<u2")]


read_ids = Exercise(
    "read_ids", ids_in, lambda random, size: (random.randbytes(2 * size),), forbidden=["numpy"]
)


@read_ids.mistake("The two bytes are swapped. The low byte comes first: multiply the second.")
def high_byte_first(data: bytes) -> list[int]:
    return [256 * data[at] + data[at + 1] for at in range(0, len(data), 2)]


@read_ids.mistake("A byte has 256 values, 0 to 255. So the high byte counts 256s, not 255s.")
def base_255(data: bytes) -> list[int]:
    return [data[at] + 255 * data[at + 1] for at in range(0, len(data), 2)]


@read_ids.mistake("Each byte is read as an ID. An ID takes two bytes: step through in twos.")
def one_byte_each(data: bytes) -> list[int]:
    return list(data)


def windows(ids: list[int], starts: list[int], block_size: int) -> tuple[Rows, Rows]:
    x = [ids[start : start + block_size] for start in starts]
    y = [ids[start + 1 : start + block_size + 1] for start in starts]
    return x, y


def some_stream(random: Random, size: int) -> Arguments:
    block_size = random.randint(2, 2 + size // 2)
    ids = random.sample(range(10, 100), block_size + size + 1)
    return ids, random.choices(range(len(ids) - block_size), k=random.randint(1, 3)), block_size


get_batch = Exercise("get_batch", windows, some_stream)


@get_batch.mistake(
    "y is not shifted. It equals x, so a model would only learn to copy. Start y one token later."
)
def y_not_shifted(ids: list[int], starts: list[int], block_size: int) -> tuple[Rows, Rows]:
    x, _ = windows(ids, starts, block_size)
    return x, x


@get_batch.mistake("y is one token short. It starts one later than x, so it ends one later too.")
def y_one_short(ids: list[int], starts: list[int], block_size: int) -> tuple[Rows, Rows]:
    x, y = windows(ids, starts, block_size)
    return x, [row[:-1] for row in y]


@get_batch.mistake("y is the next whole block. Shift it by one token, not by `block_size`.")
def y_next_block(ids: list[int], starts: list[int], block_size: int) -> tuple[Rows, Rows]:
    x, _ = windows(ids, starts, block_size)
    return x, [ids[start + block_size : start + 2 * block_size] for start in starts]


@get_batch.mistake("y holds one token for each window. Every token of x needs its own answer.")
def y_last_only(ids: list[int], starts: list[int], block_size: int) -> tuple[Rows, list[int]]:
    x, y = windows(ids, starts, block_size)
    return x, [row[-1] for row in y]
