"""A conversation as its tokens: which are the template's, and which are the speakers'."""

from collections import Counter
from os.path import commonprefix
from typing import NamedTuple

import ipywidgets

from minibpe.errors import MinibpeError
from minibpe.pipeline.chat import Messages, chat_prompt, template_variables
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Span, Token
from minibpe.views import draw
from minibpe.views.draw import Html, counted, tag
from minibpe.views.live.view import LiveView
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer, shortened, symbol_of, tie, title

MAX_MESSAGES, MAX_CHARACTERS, MAX_TOKENS = 50, 1000, 2000
TONE_OF_ROLE = {"user": "blue", "assistant": "green", "system": "yellow"}  # any other is orange
STAND_IN = "\U000f0000"  # a character that no template writes


class Spoken(NamedTuple):
    token: Token
    role: str | None  # None if the template wrote it


def show_chat(
    tokenizer: Tokenizer,
    messages: Messages,
    *,
    add_generation_prompt: bool = False,
    trust_messages: bool = False,
) -> Picture:
    """A row for each turn that the model will see.

    `trust_messages` shows what happens if a special token's spelling counts even in a message.
    """
    tokenizer = checked_tokenizer(tokenizer)
    tokens = spoken_tokens(tokenizer, messages, add_generation_prompt, trust_messages)
    own = sum(role is None for _token, role in tokens)
    summary = _("{tokens}: {own} from the template, {said} from the speakers").format(
        tokens=counted(len(tokens), "token"), own=own, said=len(tokens) - own
    )
    rows = [[turn_row(tokenizer, turn)] for turn in turns(tokens[:MAX_TOKENS])]
    parts = [draw.headline(summary), draw.table((), rows), legend(tokens)]
    if len(tokens) > MAX_TOKENS:
        parts.append(draw.note(_("Only the first {limit:,} are drawn.").format(limit=MAX_TOKENS)))
    if any(map(is_forged, tokens)):
        warning = _("A speaker has made special tokens. The model takes them for the template's.")
        parts.append(draw.problem(warning))
    return Picture(*parts, summary=summary)


class ChatPlayground(LiveView):
    """Type the last message of a conversation, and see every token that the model is given."""

    def __init__(self, tokenizer: Tokenizer, messages: Messages | str = "你好") -> None:
        self._tokenizer = checked_tokenizer(tokenizer)
        if isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        self._tokenizer.apply_chat_template(messages, tokenize=False)  # a mistake is raised now
        *self._earlier, self._last = map(dict, messages)
        super().__init__(
            self._picture,
            self._last.get("content", ""),
            title=_("Chat"),
            add_generation_prompt=checkbox(_("Open the assistant's turn"), True),
            trust_messages=checkbox(_("Allow special tokens in messages (unsafe)"), False),
        )

    def _picture(self, text: str, **options: bool) -> Html:
        text, warning = shortened(text, MAX_CHARACTERS)
        messages = [*self._earlier, {**self._last, "content": text}]
        return draw.join([show_chat(self._tokenizer, messages, **options), warning])


def checkbox(description: str, value: bool) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(
        value, description=description, indent=False, layout={"width": "auto"}
    )


def spoken_tokens(
    tokenizer: Tokenizer, messages: Messages, add_generation_prompt: bool, trust_messages: bool
) -> list[Spoken]:
    """The prompt's tokens. One that holds any of a message's text is that speaker's."""
    variables = template_variables(messages, tokenizer.special_tokens, add_generation_prompt, None)
    if len(messages) > MAX_MESSAGES:
        raise MinibpeError(f"That is too much to draw. Give messages[:{MAX_MESSAGES}].")
    text, pretokenizer = chat_prompt(tokenizer.chat_template, tokenizer._pretokenizer, variables)
    if trust_messages:
        tokens = tokenizer._locate(text, tokenizer._pretokenizer, "all")
    else:
        tokens = tokenizer._locate(text, pretokenizer)
    role_at: list[str | None] = [None] * len(text)
    for index, message in enumerate(messages):
        without = with_stand_in(messages, index)
        other = tokenizer.apply_chat_template(
            without, add_generation_prompt=add_generation_prompt, tokenize=False
        )
        start, end = difference(text, other)
        role_at[start:end] = [message["role"]] * (end - start)
    return [Spoken(each, next(filter(None, role_at[slice(*each.span)]), None)) for each in tokens]


def with_stand_in(messages: Messages, index: int) -> Messages:
    """Changing one message shows where the template has put it."""
    content = messages[index].get("content")
    if not content:
        return messages
    stand_in = STAND_IN if isinstance(content, str) else [{"type": "text", "text": STAND_IN}]
    return [*messages[:index], {**messages[index], "content": stand_in}, *messages[index + 1 :]]


def difference(text: str, other: str) -> Span:
    """The part of `text` that lies between what the two share at each end.

    >>> difference("a cat!", "a ?!")
    (2, 5)
    """
    start = len(commonprefix([text, other]))
    shared_end = commonprefix([text[start:][::-1], other[start:][::-1]])
    return start, len(text) - len(shared_end)


def turns(tokens: list[Spoken]) -> list[list[Spoken]]:
    """One turn ends and the next begins where two special tokens have at most spaces between."""
    rows: list[list[Spoken]] = []
    after_special = False
    for each in tokens:
        is_special = each.token.kind == "special"
        if not rows or (is_special and after_special):
            rows.append([])
        rows[-1].append(each)
        after_special = is_special or (after_special and each.token.data.isspace())
    return rows


def is_forged(spoken: Spoken) -> bool:
    return spoken.role is not None and spoken.token.kind == "special"


def turn_row(tokenizer: Tokenizer, turn: list[Spoken]) -> Html:
    drawn = []
    for spoken in turn:
        token = spoken.token
        chip = styled(symbol_of(tokenizer, token), spoken.role, token.kind, title(token))
        number = tag("span", token.id, style="padding:0 0.25em")  # or two IDs can read as one
        drawn.append(draw.captioned(chip, number))
    return tie(tokenizer, [token for token, _role in turn], drawn)


def styled(label: str | bytes, role: str | None, kind: str, hover: str = "") -> Html:
    """A speaker's token is bold as well as coloured."""
    if role is None:
        return draw.chip(label, "special" if kind == "special" else "plain", hover)
    tone = "bad" if kind == "special" else TONE_OF_ROLE.get(role, "orange")
    return tag("b", draw.chip(label, tone, hover))


def legend(tokens: list[Spoken]) -> Html:
    own = [token.kind for token, role in tokens if role is None]
    said = Counter(role for _token, role in tokens if role is not None)
    keys = [
        (
            styled(draw.join([_("template's special tokens")]), None, "special"),
            own.count("special"),
        ),
        (styled(draw.join([_("template's text")]), None, ""), len(own) - own.count("special")),
        *((styled(role, role, ""), count) for role, count in said.items()),
    ]
    entries = (tag("span", key, f" {count} ") for key, count in keys)
    return draw.note(draw.wrapping(*entries, gap="1.2em"))
