"""Cut a text into slices that each fit a number of tokens.

Slicing the IDs can cut a character in half. Slicing the text at offsets does not, but a slice
may then encode as more tokens than it had in its place. So offsets only propose where to cut,
and each slice is encoded again to check it.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

import regex

from minibpe.errors import MinibpeError, require_count
from minibpe.pipeline.align import Spans
from minibpe.pipeline.encoded import Reader
from minibpe.pipeline.template import Template
from minibpe.trace import Span

# Where whitespace begins. Chinese has none, so also after 。or ，and whatever closes with it.
STOP = r"[\p{Terminal_Punctuation}--\p{ASCII}]"
CLOSING = r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{M}]"
BETWEEN_WORDS = rf"(?V1)(?<=\S)(?=\s)|(?<={STOP}{CLOSING}{{0,3}})(?!{CLOSING})"
LONGEST_GRAPHEME = 32  # a letter with its marks, or an emoji of several parts


def cut_into_chunks(text: str, reader: Reader, max_tokens: int, overlap: int) -> list[str]:
    own = len(reader.template.before + reader.template.after)
    require_count("max_tokens", max_tokens, at_least=own + 1)
    require_count("overlap", overlap, at_least=0)
    room = max_tokens - own
    if overlap >= room:
        raise MinibpeError(f"A chunk has room for {room} tokens of text. Make overlap less.")
    [whole] = reader._replace(template=Template()).texts([text], with_offsets=True)
    if not whole.offsets:  # it has no tokens
        return [text] if text else []
    cutter = Cutter(text, whole.offsets.spans, overlap)
    chunks: list[str] = []
    last = (0, 0)
    usual = room  # how many of the whole text's tokens a chunk is given
    budget = usual  # and the next one, which gets fewer each time that it does not fit
    how_many = len(text)  # checking many at once is faster, but those after a misfit are wasted
    while last[1] < len(text):
        spans = list(islice(cutter.spans_after(last, budget), how_many))
        how_many = 2 * len(spans)
        slices = [text[start:end] for start, end in spans]
        lengths = map(len, reader.encoder.encode_each(slices, reader.pretokenizer))
        for span, chunk, length in zip(spans, slices, lengths, strict=True):
            if length <= room:
                chunks.append(chunk)
                last, budget = span, usual
                continue
            if len(chunk) == 1:
                raise MinibpeError(
                    f"{chunk!r} alone takes {length} tokens, and a chunk has room for {room}. "
                    "Raise max_tokens."
                )
            budget -= length - room
            usual = max(room - 1, 1)  # it will happen again, as when every chunk gains a ▁
            how_many = 1
            break
    return chunks


class Cutter:
    def __init__(self, text: str, offsets: Spans, overlap: int) -> None:
        self.text, self.overlap = text, overlap
        self.starts, self.ends = offsets  # of each token
        self.next_gap = regex.compile(BETWEEN_WORDS).search
        self.last_gap = regex.compile(BETWEEN_WORDS, regex.REVERSE).search
        self.graphemes = regex.compile(r"\X").finditer

    def spans_after(self, last: Span, budget: int) -> Iterator[Span]:
        """Chunks that held at most `budget` tokens in the whole text. Each gets further."""
        start, done = last
        if budget < 1:  # not even a letter with its marks has fitted
            yield done, done + 1
            return
        while done < len(self.text):
            start = self.start_of_overlap(start, done) if self.overlap else done
            if self.limit(start, budget) <= done:  # the overlap would be all that it held
                start = done
            done = self.end_within(done, self.limit(start, budget))
            yield start, done

    def token_at(self, position: int) -> int:
        """The first token that ends after this position."""
        return int(self.ends.searchsorted(position, side="right"))

    def limit(self, start: int, budget: int) -> int:
        """Where the first token begins that a chunk from `start` has no room for."""
        token = self.token_at(start) + budget
        return int(self.starts[token]) if token < len(self.starts) else len(self.text)

    def start_of_overlap(self, start: int, done: int) -> int:
        """Where to begin again, within the last tokens of text[start:done]."""
        unshared = self.token_at(done) - self.overlap - 1
        earliest = max(int(self.ends[unshared]) if unshared >= 0 else 0, start + 1)
        if earliest >= done:
            return done
        gap = self.next_gap(self.text, earliest, done)
        if gap and gap.start() < done:
            return gap.start()
        ends = (each.end() for each in self.graphemes(self.text, start, done))
        return next(end for end in ends if end >= earliest)

    def end_within(self, done: int, limit: int) -> int:
        """The last gap between words up to the limit, or else the last whole character."""
        if limit == len(self.text):
            return limit
        gap = self.last_gap(self.text, done + 1, limit + 1)
        if gap and gap.start() > limit:  # a match at the edge cannot see what follows it
            gap = self.last_gap(self.text, done + 1, limit)
        if gap and limit > done:
            return gap.start()
        reach = max(limit, done) + LONGEST_GRAPHEME
        ends = [each.end() for each in self.graphemes(self.text, done, reach)]
        return ends[max(bisect_right(ends, limit) - 1, 0)]
