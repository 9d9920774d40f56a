"""A conversation as its tokens: which are the template's, which the speakers', which learned."""

from collections import Counter
from collections.abc import Callable, Mapping
from os.path import commonprefix
from typing import Any, NamedTuple

import ipywidgets

from minibpe.errors import MinibpeError
from minibpe.pipeline.chat.conversation import Chat, Messages
from minibpe.pipeline.chat.ids import PromptReader, overlapping
from minibpe.pipeline.chat.replies import STAND_IN
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Span, Token
from minibpe.views import draw
from minibpe.views.draw import Html, counted, tag
from minibpe.views.live.view import LiveView, text_box
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer, shortened, symbol_of, tie, title

MAX_MESSAGES, MAX_CHARACTERS, MAX_TOKENS = 50, 1000, 2000
TONE_OF_ROLE = {"user": "blue", "assistant": "green", "system": "yellow"}  # any other is orange


class Spoken(NamedTuple):
    token: Token
    role: str | None  # None if the template wrote it
    is_learned: bool = False


def show_chat(
    tokenizer: Tokenizer,
    messages: Messages,
    *,
    add_generation_prompt: bool = False,
    trust_messages: bool = False,
) -> Picture:
    """A row for each turn that the model will see, with a line under what fine-tuning teaches.

    `trust_messages` shows what happens if a special token's spelling counts even in a message.
    """
    tokenizer = checked_tokenizer(tokenizer)
    tokens = spoken_tokens(tokenizer, messages, add_generation_prompt, trust_messages)
    notes = []
    try:
        tokens = with_learned(tokens, Chat(tokenizer, add_generation_prompt), messages)
    except MinibpeError as error:
        notes.append(draw.note(error))
    own = sum(each.role is None for each in tokens)
    summary = _("{tokens}: {own} from the template, {said} from the speakers").format(
        tokens=counted(len(tokens), "token"), own=own, said=len(tokens) - own
    )
    rows = [[turn_row(tokenizer, turn)] for turn in turns(tokens[:MAX_TOKENS])]
    parts = [draw.headline(summary), draw.table((), rows), legend(tokens), *notes]
    if len(tokens) > MAX_TOKENS:
        parts.append(draw.note(_("Only the first {limit:,} are drawn.").format(limit=MAX_TOKENS)))
    if any(map(is_forged, tokens)):
        warning = _("A speaker has made special tokens. The model takes them for the template's.")
        parts.append(draw.problem(warning))
    return Picture(*parts, summary=summary)


class ChatPlayground(LiveView):
    """Write a conversation, turn by turn, and see every token that the model is given."""

    def __init__(self, tokenizer: Tokenizer, messages: Messages | str = "你好") -> None:
        self._tokenizer = checked_tokenizer(tokenizer)
        if isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        Chat(self._tokenizer).text(messages)  # a mistake is raised now
        self._turns = [TurnEditor(each, self._redraw, self._remove) for each in messages]
        self._adder = ipywidgets.Button(description=_("Add a turn"), icon="plus")
        self._adder.on_click(self._add)
        self._options = {
            "add_generation_prompt": checkbox(_("Open the assistant's turn"), True),
            "trust_messages": checkbox(_("Allow special tokens in messages (unsafe)"), False),
        }
        super().__init__(self._picture, "", title=_("Chat"), **self._options)
        self._lay_out()

    def _picture(self, last_text: str, **options: bool) -> Html:
        messages = [turn.message() for turn in self._turns]
        warnings = {shortened(turn.box.value, MAX_CHARACTERS)[1] for turn in self._turns}
        return draw.join([show_chat(self._tokenizer, messages, **options), *sorted(warnings)])

    def _add(self, button: object) -> None:
        role = "assistant" if self._turns[-1].role.value == "user" else "user"
        self._turns.append(TurnEditor({"role": role, "content": ""}, self._redraw, self._remove))
        self._lay_out()
        self._redraw(None)

    def _remove(self, turn: "TurnEditor") -> None:
        if turn in self._turns and len(self._turns) > 1:  # a quick second click can still arrive
            self._turns.remove(turn)
            self._lay_out()
            self._redraw(None)

    def _lay_out(self) -> None:
        self.controls["text"] = self._turns[-1].box  # so that `text` is the last message
        self._adder.disabled = len(self._turns) >= MAX_MESSAGES
        for turn in self._turns:
            turn.remover.disabled = len(self._turns) == 1
        rows = [turn.widget for turn in self._turns]
        self.widget.children = [*rows, self._adder, *self._options.values(), self._screen]


class TurnEditor:
    """One message: who speaks, what they say, and a button that removes it."""

    def __init__(
        self, given: Mapping[str, Any], changed: Callable[..., None], remove: Callable[..., None]
    ) -> None:
        self._given, content = given, given.get("content") or ""
        names = {"system": _("system"), "user": _("user"), "assistant": _("assistant")}
        names.setdefault(given["role"], given["role"])
        roles = [(name, role) for role, name in names.items()]
        self.role = ipywidgets.Dropdown(options=roles, value=given["role"], tooltip=_("Who speaks"))
        self.box = text_box(str(content), placeholder=_("Type any text"))
        self.box.disabled = not isinstance(content, str)  # it is a list of texts and images
        self.remover = ipywidgets.Button(description=_("Remove"))
        self.role.layout = self.remover.layout = {"width": "auto", "flex": "none"}
        self.box.layout.flex = "1"
        self.widget = ipywidgets.HBox([self.role, self.box, self.remover])
        self.role.observe(changed, "value")
        self.box.observe(changed, "value")
        self.remover.on_click(lambda button: remove(self))

    def message(self) -> dict[str, Any]:
        typed = {} if self.box.disabled else {"content": self.box.value[:MAX_CHARACTERS]}
        return {**self._given, "role": self.role.value, **typed}


def checkbox(description: str, value: bool) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(
        value, description=description, indent=False, layout={"width": "auto"}
    )


def spoken_tokens(
    tokenizer: Tokenizer, messages: Messages, add_generation_prompt: bool, trust_messages: bool
) -> list[Spoken]:
    """The prompt's tokens. One that holds any of a message's text is that speaker's."""
    chat = Chat(tokenizer, add_generation_prompt)
    prompt = chat.prompt(messages)
    if len(messages) > MAX_MESSAGES:
        raise MinibpeError(f"That is too much to draw. Give messages[:{MAX_MESSAGES}].")
    if trust_messages:
        tokens = tokenizer._locate(prompt.text, tokenizer._pretokenizer, "all")
    else:
        tokens = tokenizer._locate(prompt.text, PromptReader(tokenizer).stages_for(prompt))
    role_at: list[str | None] = [None] * len(prompt.text)
    for index, message in enumerate(messages):
        start, end = difference(prompt.text, chat.text(with_stand_in(messages, index)))
        role_at[start:end] = [message["role"]] * (end - start)
    return [Spoken(each, next(filter(None, role_at[slice(*each.span)]), None)) for each in tokens]


def with_learned(tokens: list[Spoken], chat: Chat, messages: Messages) -> list[Spoken]:
    """Say of each token whether it is in the assistant's mask."""
    replies = chat.prompt(messages, find_replies=True).replies
    starts, ends = ([each.token.span[side] for each in tokens] for side in (0, 1))
    mask = overlapping(starts, ends, replies)
    return [each._replace(is_learned=bool(bit)) for each, bit in zip(tokens, mask, strict=True)]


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
        chip = underlined(chip) if spoken.is_learned else chip
        number = tag("span", token.id, style="padding:0 0.25em")  # or two IDs can read as one
        drawn.append(draw.captioned(chip, number))
    return tie(tokenizer, [each.token for each in turn], drawn)


def styled(label: str | bytes, role: str | None, kind: str, hover: str = "") -> Html:
    """A speaker's token is bold as well as coloured."""
    if role is None:
        return draw.chip(label, "special" if kind == "special" else "plain", hover)
    tone = "bad" if kind == "special" else TONE_OF_ROLE.get(role, "orange")
    return tag("b", draw.chip(label, tone, hover))


def underlined(chip: Html) -> Html:
    line = f"display:inline-block;text-decoration:none;border-bottom:0.25em solid {draw.GREEN}"
    return tag("u", chip, style=line)


def legend(tokens: list[Spoken]) -> Html:
    own = [each.token.kind for each in tokens if each.role is None]
    said = Counter(each.role for each in tokens if each.role is not None)
    keys = [
        (
            styled(draw.join([_("template's special tokens")]), None, "special"),
            own.count("special"),
        ),
        (styled(draw.join([_("template's text")]), None, ""), len(own) - own.count("special")),
        *((styled(role, role, ""), count) for role, count in said.items()),
    ]
    if learned := sum(each.is_learned for each in tokens):
        keys.append((underlined(draw.join([_("learned in fine-tuning")])), learned))
    entries = (tag("span", key, f" {count} ") for key, count in keys)
    return draw.note(draw.wrapping(*entries, gap="1.2em"))
