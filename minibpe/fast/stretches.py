"""Split a long text a stretch at a time, so that the work stays in the processor's cache."""

import re
from collections.abc import Iterator, Sequence

from minibpe.fast.gpt2_split import gpt2_split
from minibpe.fast.narrow_pattern import with_narrow_pattern
from minibpe.fast.rows import BLOCK_SIZE
from minibpe.text import split
from minibpe.text.split import FindAll, Splitter, split_in_turn

# Each of these ends a word wherever a space follows it, and looks no further back than that.
STOPPING_CLASSES = split.WhitespaceSplit, split.Whitespace, split.BertPreTokenizer
STOPPING_NAMES = "gpt2", "whitespace", "punctuation", "bert"
WHITESPACE_BEGINS = re.compile(r"(?<=\S)[ \n]")
REACH = 1000  # how far on to look for a place to cut


def split_in_stretches(
    splitters: Sequence[Splitter], text: str, at_start: bool
) -> Iterator[list[str]]:
    faster = [gpt2_split if name_of(splitter) == "gpt2" else splitter for splitter in splitters]
    faster = with_narrow_pattern(faster, [text])
    for index, stretch in enumerate(stretches_for(splitters, text)):
        yield split_in_turn(faster, stretch, at_start and index == 0)


def stretches_for(splitters: Sequence[Splitter], text: str) -> Iterator[str]:
    """Stretches that give the same words one by one as the text gives whole.

    Only the first splitter matters, since the others see just the pieces that it makes.
    """
    first, start = next(iter(splitters), None), 0
    if isinstance(first, STOPPING_CLASSES) or name_of(first) in STOPPING_NAMES:
        for near in range(BLOCK_SIZE, len(text), BLOCK_SIZE):
            if cut := WHITESPACE_BEGINS.search(text, near, near + REACH):
                yield text[start : cut.start()]
                start = cut.start()
    yield text[start:]


def name_of(splitter: Splitter | None) -> str:
    return splitter.name if isinstance(splitter, FindAll) else ""
