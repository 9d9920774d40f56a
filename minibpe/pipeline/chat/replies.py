"""Where a conversation's text holds what the assistant wrote: the part that fine-tuning teaches.

A template can say so itself, with a {% generation %} tag. Most do not. Then a reply is the
assistant's turn, less the opening that a prompt would hold, and less the spaces after its end:

    <|im_start|>assistant↵An apple.<|im_end|>↵
    └────── opening ─────┘└───── reply ─────┘
"""

import json
import re
from functools import lru_cache
from itertools import dropwhile, groupby
from os.path import commonprefix
from typing import Any, NamedTuple

from minibpe.errors import MinibpeError
from minibpe.pipeline.chat.sandbox import render
from minibpe.pipeline.chat.turns import Turn, Watcher
from minibpe.trace import Span

Message = dict[str, Any]

GENERATION_TAG = re.compile(r"\{%[-+]?\s*generation\s*[-+]?%\}")
STAND_IN, OTHER_STAND_IN = "\U000f0000", "\U000f0001"  # characters that no template writes
UNIT = re.compile(r"<[^<>\s]*>|\[[^\[\]\s]*\]|\w+|.", re.DOTALL)  # a mark, a word or a character
INSTRUCTIONS = ("system", "developer")  # a template may write these anywhere, or not at all
OPEN, CLOSED = {"add_generation_prompt": True}, {"add_generation_prompt": False}


class Frame(NamedTuple):
    """What a template puts round its reply to a user."""

    opening: str
    ending: str


def reply_spans(source: str, variables: dict[str, Any], text: str, seen: Watcher) -> list[Span]:
    """`text` is what the template made of these variables, as `seen` watched."""
    if GENERATION_TAG.search(source):
        return [tagged_span(text, place, reply) for place, reply in seen.tagged]
    messages, turns = variables["messages"], seen.turns
    if alternation([turn.message for turn in turns]) != alternation(messages):
        raise cannot("does not write these messages one after another, each in its own turn")
    if not any(map(is_reply, messages)):
        return []

    frame = usual_frame(
        source,
        json.dumps(variables | {"messages": None}),
        has_system=messages[0]["role"] == "system",
        in_parts=isinstance(messages[-1].get("content"), list),
    )
    # By who spoke before, since a template may open a reply to a tool in another way.
    openings = dict.fromkeys(["user", "assistant", *INSTRUCTIONS], frame.opening)
    for index, message in enumerate(messages[1:], start=1):
        if is_reply(message) and (role := messages[index - 1]["role"]) not in openings:
            openings[role] = opening_after(source, variables, messages[:index]) or frame.opening

    spans, speaker = [], "user"
    for turn in turns:
        if is_reply(turn.message):
            start = turn.start
            if turn is turns[0] and is_reply(messages[0]):
                start = first_opening(text, turn, frame.opening)
            start = after_opening(text, start, openings.get(speaker, frame.opening))
            spans.append((start, end_of_reply(text, turn, frame.ending)))
        speaker = turn.message["role"]
    return spans


def tagged_span(text: str, place: int, reply: str) -> Span:
    start = text.find(reply, place)  # it comes later than `place` if a macro held it back
    if start < 0:
        raise cannot("changes what its generation tag holds")
    return start, start + len(reply)


def is_reply(message: Message) -> bool:
    return bool(message["role"] == "assistant")


def alternation(messages: list[Message]) -> list[bool]:
    """From the first reply on, whether each run of messages is the assistant's or the others'."""
    spoken = (message for message in messages if message["role"] not in INSTRUCTIONS)
    sides = (side for side, _run in groupby(spoken, is_reply))
    return list(dropwhile(lambda side: not side, sides))


@lru_cache(maxsize=16)
def usual_frame(source: str, variables_as_json: str, has_system: bool, in_parts: bool) -> Frame:
    """Try the template on one question and one reply."""
    said = {"system": OTHER_STAND_IN, "user": OTHER_STAND_IN, "assistant": STAND_IN}
    messages = [
        {"role": role, "content": [{"type": "text", "text": words}] if in_parts else words}
        for role, words in said.items()
        if has_system or role != "system"
    ]
    variables, seen = json.loads(variables_as_json), Watcher()
    text = render(source, variables | {"messages": messages} | CLOSED, watcher=seen)
    written = "".join(text[turn.start : turn.end] for turn in seen.turns if is_reply(turn.message))
    before, _reply, after = written.partition(STAND_IN)
    if OTHER_STAND_IN in written:
        raise cannot("writes another speaker's words in the assistant's turn")
    if not after.strip():
        raise cannot("writes no token to end a reply, so a model would not learn to stop")
    if (eos := variables.get("eos_token")) and eos in after:
        after = after[: after.index(eos)] + eos
    return Frame(opening_after(source, variables, messages[:-1]) or before, after.strip())


def opening_after(source: str, variables: dict[str, Any], messages: list[Message]) -> str:
    """What a prompt holds after the last of these messages, for the assistant to go on from."""
    seen = Watcher()
    prompt = render(source, variables | {"messages": messages} | OPEN, watcher=seen)
    closed = render(source, variables | {"messages": messages} | CLOSED)
    start = len(commonprefix([closed, prompt]))
    if seen.turns and seen.turns[-1].message["role"] == messages[-1]["role"]:
        start = min(start, seen.turns[-1].end)
    return prompt[start:]


def after_opening(text: str, start: int, opening: str) -> int:
    """An opening may go further than this turn does, as with a <think> that old turns lose."""
    opening = opening.lstrip()
    while opening and text[start].isspace():
        start += 1
    if text.startswith(opening, start):
        return start + len(opening)
    for expected, unit in zip(UNIT.findall(opening), UNIT.finditer(text, start), strict=False):
        if unit[0] != expected:
            break
        start = unit.end()
    return start


def first_opening(text: str, turn: Turn, opening: str) -> int:
    """The first turn may come with a start token, or with a system message of the template's."""
    first = UNIT.findall(opening.lstrip())[:1]
    units = UNIT.finditer(text, turn.start, turn.end)
    if not (places := [unit.start() for unit in units if unit[0] in first]):
        raise cannot("does not show where a reply begins when the assistant speaks first")
    return max(places, key=lambda place: after_opening(text, place, opening) - place)


def end_of_reply(text: str, turn: Turn, ending: str) -> int:
    """Some templates go on to open the next turn. Some end the earlier replies in another way."""
    written = text[turn.start : turn.end].rstrip()
    if not written.endswith(ending) and written.count(ending) > str(turn.message).count(ending):
        return turn.start + written.rindex(ending) + len(ending)
    return turn.start + len(written)


def cannot(reason: str) -> MinibpeError:
    return MinibpeError(
        f"minibpe cannot make the assistant's mask: this chat template {reason}. Use a copy of "
        "it with {% generation %} and {% endgeneration %} around each reply and its end token. "
        "TRL keeps such copies for many models."
    )
