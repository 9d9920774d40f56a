"""Conversations → the model's chat template → text, IDs and a mask."""

import inspect
import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from minibpe.errors import MinibpeError, warn
from minibpe.pipeline.attributes import unknown
from minibpe.pipeline.chat.ids import Prompt, PromptReader
from minibpe.pipeline.chat.marks import marker_for
from minibpe.pipeline.chat.replies import STAND_IN, reply_spans
from minibpe.pipeline.chat.sandbox import render
from minibpe.pipeline.chat.turns import Watcher
from minibpe.pipeline.model_inputs import Batch, batch_of_ids
from minibpe.pipeline.shape import Shape
from minibpe.text.unicode import replace_surrogates

Messages = Sequence[Mapping[str, Any]]

EXAMPLE = '[{"role": "user", "content": "Hello"}]'
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
NOT_OFFERED = {
    *("add_special_tokens", "allowed_special", "padding_side", "return_offsets_mapping"),
    *("sanitize_control_tokens", "tokenizer_kwargs", "truncation_side"),
}


class Chat:
    """A tokenizer's template, and all that it can read but the messages."""

    def __init__(
        self,
        tokenizer: Any,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Sequence[Any] | None = None,
        chat_template: str | None = None,
        variables: Mapping[str, Any] = {},
    ) -> None:
        if continue_final_message and add_generation_prompt:
            raise MinibpeError(
                "continue_final_message goes on with the last turn, and add_generation_prompt "
                "opens a new one. Give one of them."
            )
        self.tokenizer = tokenizer
        self.open_key = "content" if continue_final_message is True else continue_final_message
        self.source = chosen_template(tokenizer, chat_template, has_tools=tools is not None)
        check_variables(tokenizer, variables, self.source)
        self.marker = marker_for(frozenset(t.content for t in tokenizer.added_tokens if t.special))
        roles = tokenizer.special_tokens
        self.variables = plain_data(
            {
                **{f"{role}_token": roles[role] for role in roles if role != "additional"},
                **tokenizer.named_tokens,
                "add_generation_prompt": bool(add_generation_prompt),
                "tools": tools,
                "documents": None,
                **variables,
            }
        )

    def texts(self, given: Any) -> str | list[str]:
        return self.text(given) if is_one_conversation(given) else list(map(self.text, given))

    def batch(self, given: Any, shape: Shape, with_mask: bool, tensors: str | None) -> Batch:
        is_one = is_one_conversation(given)
        prompts = [self.prompt(each, with_mask) for each in ([given] if is_one else given)]
        reader = PromptReader(self.tokenizer)
        if with_mask:
            columns = reader.ids_and_masks(prompts)
        else:
            columns = {"input_ids": list(map(reader.ids, prompts))}
        return batch_of_ids(shape, columns, is_one, tensors)

    def require_mask_is_possible(self, gives_dict: bool) -> None:
        if not gives_dict:
            raise MinibpeError(
                "The assistant's mask comes in a dict, beside the IDs. Give return_dict=True, and "
                "leave tokenize on."
            )
        if self.open_key:
            raise MinibpeError(
                "The assistant's mask is for finished replies. Leave out continue_final_message."
            )

    def text(self, messages: Messages) -> str:
        text = render(self.source, self.variables_for(messages))
        return up_to_stand_in(text) if self.open_key else text

    def prompt(self, messages: Messages, find_replies: bool = False) -> Prompt:
        """The template runs twice: as it is, and with its special tokens marked."""
        variables = self.variables_for(messages)
        seen = Watcher() if find_replies else None
        text = render(self.source, variables, watcher=seen)
        marked = render(self.source, self.marker.mark_variables(variables), self.marker)
        same_text, special = self.marker.read(marked)
        if same_text != text:
            raise MinibpeError(
                "This chat template takes its special tokens apart, so minibpe cannot tell them "
                "from a message's words. If you trust the messages, get the text with "
                'tokenize=False, and encode it with allowed_special="all".'
            )
        replies = reply_spans(self.source, variables, text, seen) if seen else []
        if self.open_key:
            text = up_to_stand_in(text)
            special = frozenset((start, end) for start, end in special if end <= len(text))
        return Prompt(text, special, replies)

    def variables_for(self, messages: Messages) -> dict[str, Any]:
        copies = checked_messages(messages)
        if self.open_key:
            add_stand_in(copies[-1], self.open_key)
        return {**self.variables, "messages": list(map(with_reasoning_keys, copies))}


def chosen_template(tokenizer: Any, asked_for: str | None, has_tools: bool) -> str:
    named = {"default": tokenizer.chat_template, **tokenizer.named_chat_templates}
    name = asked_for or ("tool_use" if has_tools and "tool_use" in named else "default")
    source = name if "{" in str(name) else named.get(str(name))  # Jinja, or a template's name
    if isinstance(source, str) and source:
        return source
    if names := [name for name in named if named[name]]:
        raise MinibpeError(
            f"This tokenizer has no chat template named {name!r:.40}. Give chat_template= one "
            f"of these: {', '.join(names)}."
        )
    raise MinibpeError(
        "This tokenizer has no chat template. Load a chat model's, such as "
        '"HuggingFaceTB/SmolLM2-135M-Instruct", or set tokenizer.chat_template to the '
        "Jinja text in the model's chat_template.jinja or tokenizer_config.json."
    )


def check_variables(tokenizer: Any, variables: Mapping[str, Any], source: str) -> None:
    """Any name can be a template's variable, so a misspelled option would pass for one."""
    unread = [name for name in variables if name not in source]
    for name in unread:
        options = list(inspect.signature(tokenizer.apply_chat_template).parameters)
        if name in NOT_OFFERED or get_close_matches(name, options, cutoff=0.85):
            raise unknown(f"apply_chat_template has no option {name!r}.", name, options)
        warn(f"This chat template never reads {name}, so giving it changes nothing.")


def is_one_conversation(given: object) -> bool:
    return not (isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple))


def checked_messages(messages: Messages) -> list[dict[str, Any]]:
    """A copy, without the keys whose value is None."""
    is_list = isinstance(messages, list | tuple)
    if not is_list or not messages or not all(isinstance(each, Mapping) for each in messages):
        raise MinibpeError(f"A conversation is a list of one or more messages, such as {EXAMPLE}.")
    filled = [{key: each[key] for key in each if each[key] is not None} for each in messages]
    for number, message in enumerate(filled, start=1):
        if not isinstance(message.get("role"), str) or len(message) < 2:
            raise MinibpeError(f'Message {number} needs a "role" and a "content", as in {EXAMPLE}.')
    return list(plain_data(filled))


def with_reasoning_keys(message: dict[str, Any]) -> dict[str, Any]:
    """Reasoning comes under three names. Most templates read the first, and some the second."""
    for key in REASONING_KEYS:
        if key in message:
            return {"thinking": message[key], **message, "reasoning_content": message[key]}
    return message


def plain_data(value: object) -> Any:
    """A copy that holds no marks, and no object whose methods a template could call."""
    try:
        return json.loads(replace_surrogates(json.dumps(value, ensure_ascii=False)))
    except (TypeError, ValueError, RecursionError) as error:
        raise MinibpeError(
            "Messages, tools and a template's variables may hold only text, numbers, lists and "
            f"dicts. {error}."
        ) from None


def add_stand_in(message: dict[str, Any], key: str) -> None:
    """Put a character after the message's last words, to find their end in the finished text."""
    holder = message
    if isinstance(message.get(key), list):
        texts = [part for part in message[key] if isinstance(part, dict) and "text" in part]
        holder, key = texts[-1] if texts else {}, "text"
    if not isinstance(holder.get(key), str):
        raise MinibpeError(f"continue_final_message needs a last message with a {key} to continue.")
    holder[key] += STAND_IN + " "


def up_to_stand_in(text: str) -> str:
    before, found, after = text.rpartition(STAND_IN)
    if not found:
        raise MinibpeError(
            "This chat template leaves out the last message, so that cannot be continued. Check "
            "its role, or use add_generation_prompt=True."
        )
    is_trimmed = not after.startswith(" ")
    return before.rstrip() if is_trimmed else before
