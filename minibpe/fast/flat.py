"""Words as rows of numbers: their code points, their bytes, or their symbols' IDs.

["ab", "c"]   is   values  97 98 99   with   lengths  2 1
"""

from collections.abc import Mapping

import numpy as np

from minibpe.fast.rows import MISSING, Ints, Rows, blocks, distinct_values
from minibpe.text.unicode import spell_bytes


def codes_of(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def text_of(codes: Ints) -> str:
    return str(codes.astype("<i4", copy=False).data, "utf-32-le", "surrogatepass")


def code_points(words: list[str]) -> Rows:
    values = codes_of("".join(words))
    return Rows(values, np.fromiter(map(len, words), np.int64, len(words)))


def spelled_bytes(words: list[str]) -> Rows:
    """The code points of each word's byte spelling, as in "Ġworld"."""
    encoded = list(map(str.encode, words))
    values = codes_of(spell_bytes(b"".join(encoded)))
    return Rows(values, np.fromiter(map(len, encoded), np.int64))


def symbol_ids(words: Rows, vocab: Mapping[str, int], prefix: str = "", suffix: str = "") -> Ints:
    """Each character's ID, or MISSING. All but a word's first get the prefix; its last, the suffix.

    >>> symbol_ids(code_points(["ab", "b"]), {"a": 0, "b": 1, "b</w>": 2}, suffix="</w>")
    array([0, 2, 2], dtype=int32)
    """
    codes = words.values
    present = distinct_values(codes).tolist()

    def id_by_code(before: str, after: str) -> Ints:
        table = np.full(max(present, default=0) + 1, MISSING, np.int32)
        table[present] = [vocab.get(before + chr(code) + after, MISSING) for code in present]
        return table

    ids, inside = np.empty(len(codes), np.int32), id_by_code(prefix, "")
    for part in blocks(len(codes)):
        ids[part] = inside.take(codes[part])
    if prefix:
        ids[words.starts] = id_by_code("", "")[codes[words.starts]]
    if suffix:
        lasts = words.lengths.cumsum() - 1
        ids[lasts] = id_by_code("", suffix)[codes[lasts]]
    return ids
