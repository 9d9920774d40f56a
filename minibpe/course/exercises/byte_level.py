"""Byte-level BPE: bytes_of_id, next_merge and stream_text."""

import codecs
from itertools import pairwise
from random import Random

from minibpe import steps
from minibpe.course.exercises import Arguments, Exercise
from minibpe.steps import Pair, Word


def some_word(random: Random, size: int) -> str:
    return "".join(random.choices("aabc", k=size + 1))


def some_merges(random: Random, count: int) -> list[Pair]:
    words = {some_word(random, 6): random.randint(1, 5) for _ in range(4)}
    return steps.learn_merges(steps.build_vocab(words, as_bytes=True), count, min_frequency=1)


def some_id_and_merges(random: Random, size: int) -> Arguments:
    merges = some_merges(random, 1 + size // 2)
    return random.choice([random.randrange(256), 256 + random.randrange(len(merges))]), merges


def looked_up(token_id: int, merges: list[tuple[bytes, bytes]]) -> bytes:
    table = [bytes([byte]) for byte in range(256)] + [left + right for left, right in merges]
    return table[token_id]


bytes_of_id = Exercise("bytes_of_id", looked_up, some_id_and_merges, [(3, []), (255, [])])


@bytes_of_id.mistake("`bytes(3)` is three zero bytes. The one byte with value 3 is `bytes([3])`.")
def zero_bytes(token_id: int, merges: list[Pair]) -> bytes:
    return bytes(token_id) if token_id < 256 else looked_up(token_id, merges)


@bytes_of_id.mistake(
    "The ID is taken for a code point, which needs two bytes from 128 on. "
    "An ID below 256 is itself one byte: `bytes([token_id])`."
)
def as_code_point(token_id: int, merges: list[Pair]) -> bytes:
    return chr(token_id).encode() if token_id < 256 else looked_up(token_id, merges)


@bytes_of_id.mistake("This is the merge's pair. Its token is the two halves joined.")
def pair_returned(token_id: int, merges: list[Pair]) -> object:
    return looked_up(token_id, merges) if token_id < 256 else merges[token_id - 256]


def lowest_rank(symbols: Word, merges: list[Pair]) -> Pair | None:
    return next((pair for pair in merges if pair in pairwise(symbols)), None)


def some_symbols_and_merges(random: Random, size: int) -> Arguments:
    merges = some_merges(random, size + 1)
    done = merges[: random.randint(0, size // 2)]
    return tuple(steps.tokenize(some_word(random, size), done, as_bytes=True)), merges


next_merge = Exercise("next_merge", lowest_rank, some_symbols_and_merges)


@next_merge.mistake("The leftmost pair that fits is chosen. Rank decides, not position.")
def leftmost(symbols: Word, merges: list[Pair]) -> Pair | None:
    return next((pair for pair in pairwise(symbols) if pair in merges), None)


@next_merge.mistake("The merge that was learned last is chosen. The lowest rank wins.")
def highest_rank(symbols: Word, merges: list[Pair]) -> Pair | None:
    return lowest_rank(symbols, merges[::-1])


@next_merge.mistake(
    "The two symbols are in the word, but not side by side in this order. Look among its pairs."
)
def not_neighbours(symbols: Word, merges: list[Pair]) -> Pair | None:
    return next(((a, b) for a, b in merges if a in symbols and b in symbols), None)


def some_byte_tokens(random: Random, size: int) -> Arguments:
    data = "".join(random.choices("aé蘋果🍎", k=1 + size // 2)).encode()
    cuts = [0, *(at for at in range(1, len(data)) if random.random() < 0.5), len(data)]
    return ([data[start:end] for start, end in pairwise(cuts)],)


def once_all_is_whole(tokens: list[bytes]) -> list[str]:
    shown, waiting = [], b""
    for token in tokens:
        waiting += token
        try:
            shown.append(waiting.decode())
            waiting = b""
        except UnicodeDecodeError:
            shown.append("")
    return shown


def at_the_first_chance(tokens: list[bytes]) -> list[str]:
    return list(map(codecs.getincrementaldecoder("utf-8")().decode, tokens))


stream_text = Exercise(
    "stream_text",
    once_all_is_whole,
    some_byte_tokens,
    accepts=lambda answer, tokens: answer == at_the_first_chance(tokens),
)


@stream_text.mistake(
    "Each token is decoded alone, so part of a character becomes U+FFFD. "
    "Keep its bytes until the rest arrives."
)
def decoded_alone(tokens: list[bytes]) -> list[str]:
    return [token.decode(errors="replace") for token in tokens]


@stream_text.mistake(
    "Part of a character is thrown away. Keep its bytes, and put the next token after them."
)
def parts_dropped(tokens: list[bytes]) -> list[str]:
    return [token.decode(errors="ignore") for token in tokens]


@stream_text.mistake("Text is shown again and again. Empty the waiting bytes once they are shown.")
def never_emptied(tokens: list[bytes]) -> list[str]:
    shown = once_all_is_whole(tokens)
    return ["".join(shown[: at + 1]) if text else "" for at, text in enumerate(shown)]


@stream_text.mistake('A token that has to wait gives nothing. Give "" for it: one string a token.')
def waits_left_out(tokens: list[bytes]) -> list[str]:
    return [text for text in once_all_is_whole(tokens) if text]
