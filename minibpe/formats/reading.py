"""Reading a file that may be cut off, malformed, or not a tokenizer at all."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minibpe.errors import MinibpeError
from minibpe.support import limits

RANK_LINE = rb"[ \t]*+[A-Za-z0-9+/=]++[ \t]++-?[0-9]{1,18}+[ \t]*+"  # base64, and a number


class Malformed(Exception):
    """What is wrong with a file. `blaming` adds the file's name and the advice."""

    advice = "Correct the file, or save it again with the program that made it."


class Damaged(Malformed):
    advice = "Download or save it again."


class Unsupported(Malformed):
    def __init__(self, part: str, library: str = "tokenizers") -> None:
        super().__init__(f"minibpe does not implement {part}")
        self.advice = f"Use the {library} library for this one."


class TooLarge(Malformed):
    advice = "Check that it is the right file."


class NotATokenizer(Malformed):
    advice = "Give a tokenizer.json, a .tiktoken or .model file, or the folder of a model."


@contextmanager
def blaming(source: Path | str) -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise MinibpeError(f"Cannot load {source}: {error}. {error.advice}") from None


def require_room(size: int) -> None:
    if size > limits.MAX_VOCAB_SIZE:
        raise TooLarge(f"its vocabulary is over the limit of {limits.MAX_VOCAB_SIZE:,} tokens")


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped, without the mark that Notepad puts first."""
    limit = limits.MAX_TOKENIZER_FILE_BYTES
    with blaming(path):
        try:
            with path.open("rb") as file:
                is_gzipped = file.peek(2).startswith(b"\x1f\x8b")
                content = (gzip.open(file) if is_gzipped else file).read(limit + 1)  # noqa: SIM115
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise Damaged("it is cut off, so it cannot be unpacked") from None
        except OSError as error:
            raise MinibpeError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        if len(content) > limit:
            raise TooLarge(f"it is over the limit of {limit:,} bytes for a tokenizer")
        if content.startswith(b"version https://git-lfs"):
            raise Damaged("it is a Git LFS pointer, not the file itself")
    return content.removeprefix(codecs.BOM_UTF8)


def as_text(content: bytes) -> str:
    """UTF-8, or the UTF-16 that PowerShell writes."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_utf16 else "utf-8")
    except UnicodeDecodeError:
        raise Damaged("it is cut off, or is not text in UTF-8") from None


def as_lines(content: bytes) -> list[str]:
    """Not splitlines(), which also cuts at characters that are tokens, such as U+2028."""
    text = as_text(content).replace("\r\n", "\n").rstrip("\n")
    return text.split("\n") if text else []
