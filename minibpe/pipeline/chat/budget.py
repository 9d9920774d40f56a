"""The time and memory that one run of a chat template may use."""

import time
from collections.abc import Collection, Mapping
from typing import TypeVar

from minibpe.errors import MinibpeError
from minibpe.support import limits

Value = TypeVar("Value")

ITEM_SIZE = 8  # an item of a list takes about as much memory as this many characters
INTEGER_BITS = 64


class Budget:
    def __init__(self, characters: int) -> None:
        """A longer conversation gets a larger budget."""
        self.seconds = limits.CHAT_SECONDS + limits.CHAT_SECONDS_PER_CHARACTER * characters
        self.deadline = time.thread_time() + self.seconds  # a busy machine does not use it up
        self.earliest_deadline = time.monotonic() + self.seconds  # this clock is quicker to read
        self.largest = limits.CHAT_SIZE + limits.CHAT_SIZE_PER_CHARACTER * characters
        self.left = limits.CHAT_WORK * self.largest

    def check_time(self) -> None:
        if time.monotonic() > self.earliest_deadline and time.thread_time() > self.deadline:
            raise over_limit(f"runs for longer than the limit of {self.seconds:.0f} seconds")

    def check_size(self, size: int) -> None:
        if size > self.largest:
            raise over_limit(f"makes a value longer than the limit of {self.largest:,} characters")

    def check_work(self, size: int) -> None:
        if size > self.left:
            most = limits.CHAT_WORK * self.largest
            raise over_limit(f"works through more than the limit of {most:,} characters")

    def charge(self, size: int) -> None:
        self.check_time()
        self.check_work(size)
        self.left -= size

    def spend(self, value: Value) -> Value:
        """Pay for a value that the template has made, and hand it back."""
        # Nearly every value is a short text, which needs no more than this.
        if isinstance(value, str) and len(value) <= self.largest <= self.left:
            self.check_time()
            self.left -= len(value)
        else:
            self.charge(self.measure(value))
        return value

    def measure(self, value: object) -> int:
        """About how long the value is in print. A list that is held twice counts twice."""
        size, waiting = 0, [value]
        while waiting:
            item = waiting.pop()
            if isinstance(item, str):
                size += len(item)
            elif isinstance(item, int):
                check_bits(item.bit_length())
                size += 1
            elif isinstance(item, Collection):
                size += ITEM_SIZE * len(item)
                waiting += [*item, *item.values()] if isinstance(item, Mapping) else item
            else:
                size += len(repr(item))
            self.check_size(size)
        return size


def check_bits(bits: int) -> None:
    if bits > INTEGER_BITS:
        raise over_limit(f"makes a number larger than the limit of {INTEGER_BITS} bits")


def over_limit(what: str) -> MinibpeError:
    return MinibpeError(f"The chat template {what}. Mend tokenizer.chat_template.")
