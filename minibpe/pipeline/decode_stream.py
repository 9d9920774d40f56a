"""Decode IDs as they arrive, into the very text that decoding them all at once would give.

A token cannot be decoded alone: it may hold half of a character, and a decoder may look at its
neighbours. So we decode the last few tokens together, and give out only what is new.

Most decoders, though, treat only the start of a text specially. After that, a token always
stands for the same bytes, and all that is left is to wait for whole characters.
"""

import codecs
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from minibpe.errors import MinibpeError
from minibpe.text.decode import (
    ByteFallback,
    ByteLevel,
    Decoder,
    Fuse,
    Metaspace,
    Replace,
    Strip,
    WordPiece,
)

CONTEXT = 8  # how many tokens are kept from before the newest


def stream_text(
    tokens: Iterator[str], decode: Callable[[list[str]], bytes], decoders: Sequence[Decoder]
) -> Iterator[str]:
    marks = [
        d.pattern.source for d in decoders if isinstance(d, Replace) and not d.pattern.is_regex
    ]
    openings = {mark[:cut] for mark in marks for cut in range(1, len(mark))}
    is_simple = ignore_neighbours(decoders)
    window: list[str] = []
    sent, next_try = "", 0  # `sent` is as much of the window's text as has been given out
    for token in tokens:
        window.append(token)
        if len(window) < next_try:
            continue
        data = decode(window)
        text = settled(data, openings)
        if not sent.startswith(text):
            yield after(sent, text)
            sent = text
        if is_simple and sent and sent.encode() == data:
            yield from token_by_token(tokens, decode)
            return
        if len(window) > 2 * CONTEXT and text == sent:
            context = settled(decode(window[-CONTEXT:]), openings)
            if context and context[-1] == sent[-1:]:
                window, sent = window[-CONTEXT:], context
        # While tokens add no text, decoding them again after each would take quadratic time.
        next_try = 2 * len(window) if len(window) > 8 * CONTEXT else 0
    if rest := after(sent, decode(window).decode(errors="replace")):
        yield rest


def ignore_neighbours(decoders: Sequence[Decoder]) -> bool:
    """Whether they rewrite each token by itself, then only join them, and strip the start."""
    rest = list(decoders)
    while rest and isinstance(rest[0], WordPiece | Metaspace | Replace):
        rest.pop(0)
    if rest[-2:-1] == [Fuse()] and isinstance(rest[-1], Strip) and not rest[-1].stop:
        rest.pop()
    return rest in ([], [Fuse()], [ByteLevel()], [ByteFallback()], [ByteFallback(), Fuse()])


def token_by_token(tokens: Iterator[str], decode: Callable[[list[str]], bytes]) -> Iterator[str]:
    @cache
    def bytes_of(token: str) -> bytes:
        return decode(["x", token]).removeprefix(decode(["x"]))  # as it is after any other

    waiting = b""
    for token in tokens:
        waiting += bytes_of(token)
        text, used = codecs.utf_8_decode(waiting, "replace", False)
        ready = text if used == len(waiting) else text.rstrip()  # a space waits with its character
        waiting = text[len(ready) :].encode() + waiting[used:]
        if ready:
            yield ready
    if waiting:
        yield waiting.decode(errors="replace")


def settled(data: bytes, openings: set[str]) -> str:
    r"""The text, without an end that the next token may change.

    >>> settled(b"a\xe6\x9e", set()), settled(b"a</", {"<", "</", "</w"})
    ('a', 'a')
    """
    text, used = codecs.utf_8_decode(data, "replace", False)
    if used < len(data):  # the unfinished character may be a space, and some decoders strip those
        text = text.rstrip()
    unfinished = max((len(opening) for opening in openings if text.endswith(opening)), default=0)
    return text[: len(text) - unfinished].rstrip() if unfinished else text


def after(sent: str, text: str) -> str:
    if not text.startswith(sent):
        raise MinibpeError(
            "This tokenizer's decoders rewrite text that has already been given out, so it "
            "cannot be decoded as a stream. Use decode."
        )
    return text[len(sent) :]
