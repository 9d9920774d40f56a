"""Bytes and characters: count_characters, utf8_encode and mend_mojibake."""

from random import Random

from minibpe.course.exercises import Arguments, Exercise

# An encoding's name is enough to have Python do the work, as in str(data, "utf-8").
CODECS = ["codecs", "_codecs", "utf-8", "utf8", "utf_8", "UTF-8", "UTF8"]


def decoded_length(data: bytes) -> int:
    return len(data.decode())


count_characters = Exercise(
    "count_characters",
    decoded_length,
    lambda random, size: ("".join(random.choices("aZé蘋果苹𠮷🍎", k=size)).encode(),),
    examples=[b"", "\x7f\x80ÿ".encode()],
    forbidden=["decode", *CODECS],
)


@count_characters.mistake("Every byte is counted. Skip those that start with the bits 10.")
def bytes_counted(data: bytes) -> int:
    return len(data)


@count_characters.mistake(
    "Only one-byte characters are counted. A byte that starts with 11 opens a character too."
)
def ascii_counted(data: bytes) -> int:
    return sum(byte < 0x80 for byte in data)


@count_characters.mistake(
    "Only characters of several bytes are counted. A byte that starts with 0 is a character too."
)
def leads_counted(data: bytes) -> int:
    return sum(byte >= 0xC0 for byte in data)


@count_characters.mistake("These are the bytes that continue a character. Count the others.")
def continuations_counted(data: bytes) -> int:
    return sum(byte >> 6 == 0b10 for byte in data)


def some_code_point(random: Random, size: int) -> Arguments:
    ranges = [(0x20, 0x80), (0x80, 0x800), (0x800, 0xD800), (0x10000, 0x110000)]
    return (random.randrange(*ranges[(size - 1) // 2]),)


def in_utf8(code_point: int) -> bytes:
    return chr(code_point).encode()


utf8_encode = Exercise(
    "utf8_encode",
    in_utf8,
    some_code_point,
    examples=[(edge,) for edge in (0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF)],
    accepts=lambda answer, point: answer in ([*in_utf8(point)], in_utf8(point)),
    forbidden=["encode", *CODECS],
)


def dealt(code_point: int, length: int) -> bytes:
    """The code point in UTF-8's pattern for `length` bytes, whether or not it belongs there."""
    first, *rest = (code_point >> 6 * place for place in reversed(range(length)))
    marker = (0x00, 0xC0, 0xE0, 0xF0)[length - 1]
    return bytes([(marker | first) & 0xFF, *(0x80 | bits & 0x3F for bits in rest)])


@utf8_encode.mistake(
    "One byte is used up to 255. The marker 0 leaves it only 7 bits, so two bytes start at 128."
)
def one_byte_to_255(code_point: int) -> bytes:
    return bytes([code_point]) if code_point < 0x100 else in_utf8(code_point)


@utf8_encode.mistake(
    "A limit is off by one. "
    "0x80, 0x800 and 0x10000 are the first that need another byte: `<`, not `<=`."
)
def limits_included(code_point: int) -> bytes:
    return dealt(code_point, 1 + sum(code_point > limit for limit in (0x80, 0x800, 0x10000)))


@utf8_encode.mistake("The later bytes lack their marker. Each of them starts with the bits 10.")
def no_continuation_marker(code_point: int) -> bytes:
    first, *rest = in_utf8(code_point)
    return bytes([first, *(byte & 0x3F for byte in rest)])


@utf8_encode.mistake("Three bytes hold only 16 bits. From 0x10000 on, as for 𠮷, it takes four.")
def three_bytes_at_most(code_point: int) -> bytes:
    return dealt(code_point, min(len(in_utf8(code_point)), 3))


def mended(garbled: str) -> str:
    return garbled.encode("cp1252").decode("utf-8")


mend_mojibake = Exercise(
    "mend_mojibake",
    mended,
    lambda random, size: (some_readable_text(random, size).encode().decode("cp1252"),),
)


def some_readable_text(random: Random, size: int) -> str:
    """cp1252 has no character for five of the bytes, so these characters avoid them."""
    return "".join(random.choices("aé蘋果苹我有", k=size))


@mend_mojibake.mistake(
    "This makes the same mistake once more. Undo it: encode as cp1252, then decode as UTF-8."
)
def garbled_again(garbled: str) -> str:
    return garbled.encode("utf-8").decode("cp1252", errors="replace")


@mend_mojibake.mistake("These are the right bytes. Now decode them as UTF-8.")
def left_as_bytes(garbled: str) -> bytes:
    return garbled.encode("cp1252")


@mend_mojibake.mistake(
    "The text is unchanged. Encoding and decoding with one encoding is a round trip: use two."
)
def round_trip(garbled: str) -> str:
    return garbled.encode().decode()
