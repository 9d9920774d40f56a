"""Still pictures of one encoding: its tokens, and the stages that led to them."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.formats.loading import load
from minibpe.pipeline.pretokenizer import Allowed, checked_text
from minibpe.steps import Symbol
from minibpe.support.language import N_, _
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Token
from minibpe.views import draw
from minibpe.views.draw import Html, counted
from minibpe.views.picture import Picture

MAX_CHARACTERS = 2000
TONE_OF_KIND = {"unknown": "bad", "special": "special", "added": "special"}
STAGE_NAMES = (N_("added tokens"), N_("normalise"), N_("split"), N_("model"), N_("template"))


def show_tokens(
    tokenizer: Tokenizer, text: str, *, ids: bool = True, allowed_special: Allowed = ()
) -> Picture:
    """A text as its tokens, each with its ID underneath.

    >>> from minibpe import train
    >>> show_tokens(train("old older oldest", 258), "bold")
    <Picture: 2 tokens for 4 characters>
    """
    text, warning = shortened(text)
    tokenizer = checked_tokenizer(tokenizer)
    tokens = tokenizer.explain(text, allowed_special=allowed_special).tokens
    summary = _("{tokens} for {characters}").format(
        tokens=counted(len(tokens), "token"), characters=counted(len(text), "character")
    )
    row = draw.sized(1.15, token_row(tokenizer, tokens, ids=ids))
    return Picture(row, draw.note(summary), warning, summary=summary)


def show_stages(
    tokenizer: Tokenizer,
    text: str,
    *,
    allowed_special: Allowed = (),
    max_length: int | None = None,
) -> Picture:
    """`tokenizer.explain(text)` as a picture: what each stage hands to the next."""
    text, warning = shortened(text)
    tokenizer = checked_tokenizer(tokenizer)
    explanation = tokenizer.explain(text, allowed_special=allowed_special, max_length=max_length)
    uncut = tokenizer.explain(text, allowed_special=allowed_special, add_special_tokens=False)
    rows: list[tuple[object, object]] = [(draw.bold(_("text")), draw.chips([text], "plain"))]
    previous: tuple[str, ...] = (text,)
    for name, output in explanation.stages:
        if name in ("model", "template"):
            tokens = uncut.tokens if name == "model" else explanation.tokens
            drawn = token_row(tokenizer, tokens)
        else:
            drawn = draw.chips(output, "plain")
        if output == previous and name != "model":
            drawn = draw.note(_("no change"))
        rows.append((draw.bold(_(name)), drawn))
        previous = output
    rows.append((draw.bold(_("IDs")), id_chips(explanation.tokens)))
    summary = _("{tokens}, stage by stage").format(tokens=counted(len(explanation.tokens), "token"))
    return Picture(draw.table((), rows), warning, summary=summary)


def checked_tokenizer(tokenizer: Any) -> Tokenizer:
    """One of ours as it is, and one from tokenizers or transformers as one of ours."""
    if isinstance(tokenizer, str | PathLike):  # most likely the text, in the tokenizer's place
        raise MinibpeError(
            f"Give a tokenizer from minibpe.train() or minibpe.load(), not {tokenizer!r:.40}."
        )
    return tokenizer if isinstance(tokenizer, Tokenizer) else load(tokenizer)


def shortened(text: str, limit: int = MAX_CHARACTERS) -> tuple[str, Html]:
    """As much of a text as can be drawn, and a note if that is not all of it."""
    text = checked_text(text)
    if len(text) <= limit:
        return text, Html()
    warning = _("Only the first {limit:,} of {length:,} characters are used.")
    return text[:limit], draw.note(warning.format(limit=limit, length=len(text)))


def require_short(text: str, limit: int) -> None:
    if not 0 < len(checked_text(text)) <= limit:
        raise MinibpeError(f"Give a text of 1 to {limit} characters.")


def symbol_of(tokenizer: Tokenizer, token: Token) -> Symbol:
    """What to write on a token: bytes where it stands for bytes, so never the Ġ spelling."""
    if token.kind != "ordinary":
        return token.token
    if tokenizer.byte_level:
        return tokenizer.token_bytes(token.id)
    is_fallback = len(token.data) == 1 and token.token == f"<0x{token.data[0]:02X}>"
    return token.data if is_fallback else token.token


def tone_of(token: Token, index: int) -> str:
    return TONE_OF_KIND.get(token.kind, draw.CYCLE[index % len(draw.CYCLE)])


def token_chips(tokenizer: Tokenizer, tokens: Sequence[Token], linked: bool = False) -> list[Html]:
    chips = []
    for at, token in enumerate(tokens):
        link = at if linked else None
        chips.append(draw.chip(symbol_of(tokenizer, token), tone_of(token, at), title(token), link))
    return chips


def token_row(
    tokenizer: Tokenizer, tokens: Sequence[Token], *, ids: bool = False, linked: bool = False
) -> Html:
    chips = token_chips(tokenizer, tokens, linked)
    if ids:
        chips = [draw.captioned(chip, token.id) for chip, token in zip(chips, tokens, strict=True)]
    return tie(tokenizer, tokens, chips)


def id_chips(tokens: Sequence[Token], linked: bool = False) -> Html:
    return draw.parted(
        draw.chip(draw.code(token.id), tone_of(token, i), link=i if linked else None)
        for i, token in enumerate(tokens)
    )


def byte_chips(tokens: Sequence[Token], data: Sequence[bytes]) -> Html:
    """Each token's bytes, linked to the token."""
    return draw.parted(
        draw.chip(draw.code(its_bytes.hex(" ").upper() or _("none")), tone_of(token, i), link=i)
        for i, (token, its_bytes) in enumerate(zip(tokens, data, strict=True))
    )


def tie(tokenizer: Tokenizer, tokens: Sequence[Token], drawn: Sequence[Html]) -> Html:
    return draw.tied([symbol_of(tokenizer, token) for token in tokens], drawn)


def title(token: Token) -> str:
    words = _("ID {id}, bytes {bytes}") if token.data else _("ID {id}")
    return words.format(id=token.id, bytes=token.data.hex(" ").upper())
