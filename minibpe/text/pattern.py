"""Something to look for in text: a fixed string or a regular expression."""

from dataclasses import dataclass, field
from functools import cached_property

import regex

from minibpe.text.quirks.foreign_pattern import compile_foreign, foreign_spans, within_time
from minibpe.trace import Span

AT_THE_START = r"\A"
AT_THE_END = r"(?![\s\S])"  # \Z means something else to other libraries


@dataclass(frozen=True)
class Pattern:
    source: str
    is_regex: bool = True
    foreign: bool = field(default=False, repr=False, compare=False)  # see foreign_pattern.py

    @cached_property
    def compiled(self) -> "regex.Pattern[str]":
        if self.foreign:
            return compile_foreign(self.source)
        return regex.compile(self.source if self.is_regex else regex.escape(self.source))

    def spans(self, text: str) -> list[Span]:
        if self.foreign:
            return foreign_spans(self.compiled, text)
        return [match.span() for match in self.compiled.finditer(text)]

    def matches(self, text: str) -> list[str]:
        if self.compiled.groups:
            return [text[start:end] for start, end in self.spans(text)]
        if self.foreign:
            return within_time(self.compiled, text, self.compiled.findall)
        return self.compiled.findall(text, concurrent=False)  # handing over the GIL is slow

    def replace(self, text: str, content: str) -> str:
        if not text:
            return text
        if not self.is_regex:
            return text.replace(self.source, content)
        if not self.foreign:
            return self.compiled.sub(content.replace("\\", r"\\"), text)
        kept, position = [], 0
        for start, end in self.spans(text):
            kept.append(text[position:start])
            position = end
        return content.join([*kept, text[position:]])
