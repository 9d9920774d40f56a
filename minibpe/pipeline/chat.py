"""A conversation → the model's chat template → one text, and the special tokens in it.

In the finished text, an <|im_end|> that the template wrote looks just like one that a user typed.
So we mark the template's own special tokens before it runs, and afterwards trust only those.
However a message spells one, whole or in pieces, it has no mark, and stays text.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from minibpe.errors import MinibpeError
from minibpe.pipeline.added_tokens import AddedToken, Roles, TokenFinder
from minibpe.pipeline.pretokenizer import Allowed, Finders, PreTokenizer
from minibpe.pipeline.sandbox import render
from minibpe.text.unicode import replace_surrogates
from minibpe.trace import Span

Messages = Sequence[Mapping[str, Any]]

# The marks are halves of UTF-16 pairs. Those are not characters, so no message can hold one.
START, GAP, END = "\ud800", "\ud801", "\ud802"
MARK = re.compile(f"[{START}{GAP}{END}]")
# Some templates build a token, as in '<|' + role + '|>'. Only a usual role or a number may fill
# that gap, or the role "end" would make <|end|>.
FILLING = r"system|developer|user|human|assistant|model|tool|function|ipython|observation|\d*"
UNMARKED = f"[^{START}{GAP}{END}]*"
MARKED_TOKEN = re.compile(f"({START}{UNMARKED}(?:{GAP}(?i:{FILLING}){GAP}{UNMARKED})?{END})")
EXAMPLE = '[{"role": "user", "content": "Hello"}]'


class Prompt(NamedTuple):
    text: str
    special: frozenset[Span]  # where the template itself wrote a special token


class ChatTemplate:
    def __init__(self, source: str, special_tokens: frozenset[str]) -> None:
        self.source, self.special_tokens = source, special_tokens
        longest_first = sorted(special_tokens, key=len, reverse=True)
        self.finder = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")  # or no match
        self.longest = max(map(len, special_tokens), default=0)
        cuts = [(token, cut) for token in special_tokens for cut in range(1, len(token))]
        self.heads = {token[:cut] for token, cut in cuts}
        self.tails = {token[cut:] for token, cut in cuts}

    def text(self, variables: dict[str, Any]) -> str:
        return replace_surrogates(render(self.source, variables))

    def prompt(self, variables: dict[str, Any]) -> Prompt:
        text = self.text(variables)
        tokens = {name: self.mark(variables[name]) for name in variables if name.endswith("_token")}
        prompt = self.unmark(render(self.source, variables | tokens, self.mark))
        # The marks may change the text if the template searches a message for a special token.
        messages = json.dumps(variables["messages"], ensure_ascii=False)
        if prompt.text != text and not self.finder.search(messages):
            raise MinibpeError(
                "This chat template takes its special tokens apart, so minibpe cannot tell them "
                "from a message's words. If you trust the messages, get the text with "
                'tokenize=False, and encode it with allowed_special="all".'
            )
        return prompt

    def mark(self, text: str) -> str:
        """Mark the special tokens in a piece of the template, and a part of one at either end."""
        text = self.finder.sub(lambda match: START + match[0] + END, text)
        lengths = range(min(len(text), self.longest), 0, -1)
        if head := next((text[-n:] for n in lengths if text[-n:] in self.heads), ""):
            text = text.removesuffix(head) + START + head + GAP
        if tail := next((text[:n] for n in lengths if text[:n] in self.tails), ""):
            text = GAP + tail + END + text.removeprefix(tail)
        return text

    def unmark(self, marked: str) -> Prompt:
        parts, special, position = [], set(), 0
        for index, marked_part in enumerate(MARKED_TOKEN.split(marked)):  # text, token, text, ...
            part = replace_surrogates(MARK.sub("", marked_part))
            if index % 2 and part in self.special_tokens:
                special.add((position, position + len(part)))
            parts.append(part)
            position += len(part)
        return Prompt("".join(parts), frozenset(special))


@dataclass(frozen=True)
class PromptPreTokenizer(PreTokenizer):
    """Finds a special token only in the places where the template wrote one."""

    special: frozenset[Span] = frozenset()

    def finders(self, allowed_special: Allowed) -> Finders:
        tokens = {t.content: t for t in self.added_tokens if t.special or not t.normalized}
        return TokenFinder(tokens, self.special), super().finders(())[1]

    def require_no_other_special(self, text: str, ids: list[int], unknown: str | None) -> None:
        """An ordinary token that was later made special can still come out of the model."""
        made, written = Counter(ids), Counter(text[start:end] for start, end in self.special)
        for token in self.added_tokens:
            is_guarded = token.special and token.content != unknown
            if is_guarded and made[token.id] > written[token.content]:
                raise MinibpeError(
                    f"{token.content!r} is a special token, but also what this vocabulary makes "
                    "of ordinary text, so a message could pose as the template. Take it out of "
                    "the messages, or use a special token that is new to the vocabulary."
                )


def chat_template(source: str | None, added_tokens: Sequence[AddedToken]) -> ChatTemplate:
    if not isinstance(source, str) or not source:
        raise MinibpeError(
            "This tokenizer has no chat template. Load a chat model's, such as "
            '"HuggingFaceTB/SmolLM2-135M-Instruct", or set tokenizer.chat_template to the '
            "Jinja text in the model's chat_template.jinja or tokenizer_config.json."
        )
    return prepared(source, frozenset(token.content for token in added_tokens if token.special))


prepared = lru_cache(maxsize=8)(ChatTemplate)  # so that each is compiled only once


def chat_prompt(
    source: str | None, stages: PreTokenizer, variables: dict[str, Any]
) -> tuple[str, PromptPreTokenizer]:
    """The finished text, and these stages as they must be to read it."""
    text, special = chat_template(source, stages.added_tokens).prompt(variables)
    return text, PromptPreTokenizer(
        stages.added_tokens, stages.normalizers, stages.splitters, special
    )


def template_variables(
    messages: Messages, roles: Roles, add_generation_prompt: bool, tools: Sequence[Any] | None
) -> dict[str, Any]:
    """What a template can read: the conversation, and bos_token, eos_token and the like."""
    is_list = isinstance(messages, list | tuple)
    if not is_list or not messages or not all(isinstance(each, Mapping) for each in messages):
        raise MinibpeError(f"A conversation is a list of one or more messages, such as {EXAMPLE}.")
    filled = [{key: each[key] for key in each if each[key] is not None} for each in messages]
    for number, message in enumerate(filled, start=1):
        if not isinstance(message.get("role"), str) or len(message) < 2:
            raise MinibpeError(f'Message {number} needs a "role" and a "content", as in {EXAMPLE}.')
    return {
        **{f"{role}_token": token for role, token in roles.items() if role != "additional"},
        "messages": plain_data(filled),
        "tools": plain_data(tools),
        "documents": None,
        "add_generation_prompt": bool(add_generation_prompt),
    }


def plain_data(value: object) -> Any:
    """A copy that holds no marks, and no object whose methods a template could call."""
    try:
        return json.loads(replace_surrogates(json.dumps(value, ensure_ascii=False)))
    except (TypeError, ValueError, RecursionError) as error:
        raise MinibpeError(
            f"Messages and tools may hold only text, numbers, lists and dicts. {error}."
        ) from None
