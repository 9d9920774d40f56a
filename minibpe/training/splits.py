"""What `split=` means, to train, load and extend alike."""

import re
from typing import TypeAlias

import regex

from minibpe.errors import MinibpeError
from minibpe.text.pattern import Pattern
from minibpe.text.quirks.python_pattern import in_oniguruma
from minibpe.text.split import (
    METASPACE,
    SPLITS_THAT_DROP_WHITESPACE,
    WORD_PATTERNS,
    FindAll,
    Split,
    Splitter,
)

SplitChoice: TypeAlias = str | re.Pattern[str] | regex.Pattern  # type: ignore[type-arg]


def splitters_for(
    split: SplitChoice, byte_level: bool, drops_whitespace: bool = False
) -> tuple[Splitter, ...]:
    """With a pattern of your own, the text between two matches is a word too.

    >>> [digits] = splitters_for(re.compile("[0-9]"), byte_level=True)
    >>> digits(["in 42 days"], at_start=True)
    ['in ', '4', '2', ' days']
    """
    if isinstance(split, re.Pattern | regex.Pattern):
        own = Pattern(in_oniguruma(split), foreign=True)
        own.spans("")  # so that one that a file could not keep is refused now
        return (Split(own, "Isolated"),)
    if not isinstance(split, str) or split not in WORD_PATTERNS:
        raise MinibpeError(
            f"Unknown split {split!r}. Choose one of: {', '.join(WORD_PATTERNS)}. "
            "In Python, a pattern of your own goes through regex.compile first."
        )
    if split == "none":
        return ()
    pattern = WORD_PATTERNS[split]
    if split in SPLITS_THAT_DROP_WHITESPACE and not drops_whitespace:
        pattern += r"|\s"
    if byte_level:
        pattern = pattern.replace(METASPACE, " ")
    return (FindAll(Pattern(pattern), split),)
