"""A chat template's output → IDs, with special tokens only where the template wrote them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

from minibpe.errors import MinibpeError
from minibpe.pipeline.added_tokens import TokenFinder
from minibpe.pipeline.pretokenizer import Allowed, Finders, PreTokenizer
from minibpe.pipeline.split_texts import SplitTexts
from minibpe.trace import Span


class Prompt(NamedTuple):
    text: str
    special: frozenset[Span]  # where the template itself wrote a special token
    replies: list[Span]  # what the assistant wrote, if that was asked for


@dataclass(frozen=True)
class PromptPreTokenizer(PreTokenizer):
    """Has its finders made for it, so that it can be told where special tokens may stand."""

    given: Finders = (TokenFinder({}), TokenFinder({}))

    def finders(self, allowed_special: Allowed) -> Finders:
        return self.given


class PromptReader:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer, self.stages = tokenizer, tokenizer._pretokenizer
        tokens = tokenizer.added_tokens
        self.finder = TokenFinder({t.content: t for t in tokens if t.special or not t.normalized})
        self.guarded = {
            t.id: t.content for t in tokens if t.special and t.content != tokenizer.model.unk_token
        }

    def finders_for(self, prompt: Prompt) -> Finders:
        """They find a special token only where the template wrote one."""
        finder = copy(self.finder)
        finder.places = prompt.special
        return finder, self.stages.finders(())[1]

    def stages_for(self, prompt: Prompt) -> PreTokenizer:
        stages = self.stages
        return PromptPreTokenizer(
            stages.added_tokens, stages.normalizers, stages.splitters, self.finders_for(prompt)
        )

    def ids(self, prompt: Prompt) -> list[int]:
        ids: list[int] = self.tokenizer._encoder.encode(prompt.text, self.stages_for(prompt))
        self.require_no_other_special(prompt, ids)
        return ids

    def require_no_other_special(self, prompt: Prompt, ids: list[int]) -> None:
        """An ordinary token that was later made special can still come out of the model."""
        made = Counter(filter(None, map(self.guarded.get, ids)))
        written = Counter(prompt.text[start:end] for start, end in prompt.special)
        if forged := list(made - written):
            raise MinibpeError(
                f"{forged[0]!r} is a special token, but also what this vocabulary makes of "
                "ordinary text, so a message could pose as the template. Take it out of the "
                "messages, or use a special token that is new to the vocabulary."
            )

    def ids_and_masks(self, prompts: list[Prompt]) -> dict[str, list[list[int]]]:
        finders = list(map(self.finders_for, prompts))
        split = SplitTexts([prompt.text for prompt in prompts], self.stages, finders)
        encoded = self.tokenizer._reader().encode(split, with_offsets=True)
        rows, masks = [], []
        for prompt, each in zip(prompts, encoded, strict=True):
            self.require_no_other_special(prompt, each.ids)
            rows.append(each.ids)
            starts, ends = each.offsets.spans if each.ids else ([], [])
            masks.append(overlapping(starts, ends, prompt.replies))
        return {"input_ids": rows, "assistant_masks": masks}


def overlapping(starts: Sequence[int], ends: Sequence[int], spans: list[Span]) -> list[int]:
    """For tokens that start and end at these places, 1 for each that holds any of the spans.

    >>> overlapping([0, 2, 5, 6], [2, 5, 6, 9], [(3, 6)])
    [0, 1, 1, 0]
    """
    mask = [0] * len(starts)
    for start, end in spans:
        first, after_last = bisect_right(ends, start), bisect_left(starts, end)
        mask[first:after_last] = [1] * (after_last - first)
    return mask
