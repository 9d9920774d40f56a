"""Bytes to text. Where a file is not UTF-8, and nothing names its encoding, chardet guesses."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain

from minibpe.errors import MinibpeError, warn

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16's, with which it starts
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"\x84\x31\x95\x33": "gb18030",
}
# Of each family, the member that Windows saves in. Rarer ones make short files go wrong.
CANDIDATES = (
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5", "cp932", "euc-jp", "iso-2022-jp", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r", "cp874"),
)
LONG_ASCII = re.compile(rb"([\t\n\r -~]{20})[\t\n\r -~]+([\t\n\r -~]{20})")  # and its two ends
SAMPLE_BYTES = 4096
JAPANESE_ESCAPE = b"\x1b$"  # ISO-2022-JP is all ASCII bytes, and this starts its Japanese


def decode_blocks(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    r"""Decode a stream, with every kind of line ending as "\n". `name` is for messages.

    >>> "".join(decode_blocks(iter([b"a\r", b"\n\xe6\x9e", b"\x9c"]), "fruit.txt", None))
    'a\n果'
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decode(blocks, name, encoding):
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def require_encoding(encoding: str | None) -> None:
    try:
        if encoding is not None:
            "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise MinibpeError(
            f"Unknown encoding {encoding!r}. Common ones are utf-8, utf-16, gb18030, big5, "
            "shift_jis and cp1252."
        ) from None


def _decode(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    block, offset = next(blocks, b""), 0
    for mark, marked_encoding in BYTE_ORDER_MARKS.items():
        while block.startswith(mark):
            block, offset, encoding = block[len(mark) :], offset + len(mark), marked_encoding
    # The guess waits for the first block that is not plain ASCII, however late that comes.
    while not encoding and block.isascii() and b"\0" not in block and JAPANESE_ESCAPE not in block:
        if not block:
            return
        yield block.decode("ascii")
        block, offset = next(blocks, b""), offset + len(block)
    block += next(blocks, b"")
    if encoding is None:
        encoding = "utf-8" if _is_utf8(block) else guess_encoding(block, name)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for data in chain([block], blocks):
            offset += len(data)
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            offset -= len(error.object) - error.start
        raise MinibpeError(
            f"{name} is not valid {encoding} at byte {offset:,}. Name its encoding; "
            "if it is cut off, damaged or mixes encodings, mend it in an editor."
        ) from None


def _is_utf8(data: bytes) -> bool:
    """English in UTF-16, and ISO-2022-JP, are valid UTF-8 too, but were not meant as that."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeError:
        return False
    return data.count(0) * 20 <= len(data) and JAPANESE_ESCAPE not in data


def guess_encoding(data: bytes, name: str) -> str:
    """A guess is reported, since a wrong one can decode too: most Big5 is valid GB18030."""
    import chardet

    found = chardet.detect(
        _sample(data), max_bytes=SAMPLE_BYTES, include_encodings=CANDIDATES, compat_names=False
    )["encoding"]
    if found is None:
        raise MinibpeError(
            f"{name} does not look like text. Save it as UTF-8, or name its encoding, such as "
            "utf-16-le or gb18030."
        )
    encoding = "cp950" if found == "big5hkscs" else found  # Windows's Big5, not Hong Kong's
    if encoding != "utf-8":
        message = f"{name} is not UTF-8. It was read as {encoding}, which is a guess."
        warn(f"{message} Name the encoding to be sure.")
    return encoding


def _sample(data: bytes) -> bytes:
    """The bytes that tell encodings apart: those near a zero for UTF-16, else those not ASCII."""
    if b"\0" in data:
        pieces = (data[start : start + 8] for start in range(0, len(data), 8))
        return b"".join(piece for piece in pieces if b"\0" in piece) * 4  # chardet needs 10 bytes
    return LONG_ASCII.sub(rb"\1\2", data)
