"""Bytes to text: UTF-8, unless a mark or the caller says otherwise, or else chardet's guess.

One bare call of chardet would turn UTF-8 with a bad byte into mojibake, misread short files, and
call a file ASCII whose first 200 kB are.
"""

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
# Of each family, the member that Windows saves in. With rarer ones, short files go wrong.
CANDIDATES = (
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5", "cp932", "euc-jp", "iso-2022-jp", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r", "cp874"),
)
LONG_ASCII = re.compile(rb"([\t\n\r -~]{20})[\t\n\r -~]+([\t\n\r -~]{20})")  # and its two ends
REMEDY = "Name its encoding; if it is cut off, damaged or mixes encodings, mend it in an editor."


def decode_blocks(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    r"""Decode a stream, with every kind of line ending as "\n". `name` is for messages.

    >>> "".join(decode_blocks(iter([b"a\r", b"\n\xe6\x9e", b"\x9c"]), "fruit.txt", None))
    'a\n果'
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(newlines.decode, _decode(blocks, name, encoding))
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
    # ASCII says nothing about the encoding, so the choice waits for a block with something else.
    while not encoding and block and block.isascii() and _is_meant_as_utf8(block):
        yield block.decode("ascii")
        block, offset = next(blocks, b""), offset + len(block)
    block += next(blocks, b"")
    blocks = chain([block], blocks)
    if not encoding and not _is_meant_as_utf8(block):
        encoding = _guess(block, name)
        if encoding != "utf-8":
            blocks = _never_turning_utf8(blocks, name, offset)
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    try:
        for data in blocks:
            offset += len(data)
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            offset -= len(error.object) - error.start
        raise _invalid(name, encoding or "UTF-8", offset) from None


def _never_turning_utf8(blocks: Iterator[bytes], name: str, offset: int) -> Iterator[bytes]:
    """A guess can rest on one bad byte, megabytes before the first sign that the file is UTF-8."""
    first = next(blocks)
    yield first
    for block in blocks:
        if len(block) > 1000 and not block.isascii() and _is_meant_as_utf8(block):
            ascii_start = re.split(rb"[\x80-\xff]", first, maxsplit=1)[0]
            raise _invalid(name, "UTF-8", offset + len(ascii_start))
        yield block


def _invalid(name: str, encoding: str, offset: int) -> MinibpeError:
    return MinibpeError(f"{name} is not valid {encoding} at byte {offset:,}. {REMEDY}")


def _is_meant_as_utf8(data: bytes) -> bool:
    """Even with a few bad bytes, for which chardet would name a code page: all mojibake."""
    if data.count(0) * 20 > len(data) or b"\x1b$" in data:
        return False  # English in UTF-16, and ISO-2022-JP, are valid UTF-8 too
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return bad <= beyond_ascii / 2


def _guess(data: bytes, name: str) -> str:
    """A guess is reported, since a wrong one can decode too: most Big5 is valid GB18030."""
    import chardet

    part = _telling_part(data)
    found = chardet.detect(part, include_encodings=CANDIDATES, compat_names=False)["encoding"]
    if found is None:
        raise MinibpeError(f"{name} does not look like text. {REMEDY}")
    encoding = "cp950" if found == "big5hkscs" else found  # Windows's Big5, not Hong Kong's
    if encoding != "utf-8":
        message = f"{name} is not UTF-8. It was read as {encoding}, which is a guess."
        warn(f"{message} Name the encoding to be sure.")
    return encoding


def _telling_part(data: bytes) -> bytes:
    """The bytes that tell encodings apart: those near a zero for UTF-16, else those not ASCII."""
    if b"\0" in data:
        pieces = (data[start : start + 8] for start in range(0, len(data), 8))
        return b"".join(piece for piece in pieces if b"\0" in piece) * 4  # chardet needs 10 bytes
    return LONG_ASCII.sub(rb"\1\2", data)
