"""Two pictures for the real tokenizers: GPT-2's spelling of bytes, and what truncation drops."""

from collections.abc import Sequence

from minibpe.support.language import _
from minibpe.text.unicode import BYTE_SPELLING
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Token
from minibpe.views import draw
from minibpe.views.draw import Html, counted, tag
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer, shortened, symbol_of

COLUMNS = 16


def show_byte_spelling() -> Picture:
    """The character that GPT-2's files write for each byte, with the stand-ins marked.

    >>> show_byte_spelling()
    <Picture: 188 bytes keep their own character, and 68 get a stand-in>
    """
    firsts = range(0, 256, COLUMNS)
    rows = [[draw.name_cell(at), *map(byte_cell, range(at, at + COLUMNS))] for at in firsts]
    halves = draw.bare_table(rows[:8]), draw.bare_table(rows[8:])
    own = sum(character == chr(byte) for byte, character in enumerate(BYTE_SPELLING))
    summary = _("{own} bytes keep their own character, and {others} get a stand-in").format(
        own=own, others=256 - own
    )
    key = _("{summary} (bold, on orange).").format(summary=summary)
    return Picture(draw.wrapping(*halves, gap="1.5em"), draw.note(key), summary=summary)


def byte_cell(byte: int) -> Html:
    character = BYTE_SPELLING[byte]
    element, tone = ("div", "plain") if character == chr(byte) else ("b", "orange")
    style = f"display:block;margin:1px;border-radius:0.2em;{draw.TONES[tone]}"
    box = tag(element, character, style=style)
    return draw.cell(box, style="width:1.5em", title=_("byte {byte}").format(byte=byte))


def show_cut(tokenizer: Tokenizer, text: str, max_length: int) -> Picture:
    """The tokens that `encode(text, max_length=...)` keeps, and those that it drops.

    >>> from minibpe import train
    >>> show_cut(train("old old", 258), "bold", 1)
    <Picture: 1 token kept, 1 dropped>
    """
    text, warning = shortened(text)
    tokenizer = checked_tokenizer(tokenizer)
    kept = tokenizer.explain(text, max_length=max_length).tokens
    own = tokenizer.explain(text, add_special_tokens=False).tokens
    dropped = own[len(kept) - len(tokenizer.encode("")) :]

    def section(title: str, tokens: Sequence[Token], tone: str) -> Html:
        tones = ["special" if token.kind == "special" else tone for token in tokens]
        chips = draw.chips([symbol_of(tokenizer, token) for token in tokens], tones)
        return draw.section(title.format(tokens=counted(len(tokens), "token")), chips)

    above = section(_("Kept: {tokens}"), kept, "blue")
    below = section(_("Dropped: {tokens}"), dropped, "orange")
    summary = _("{tokens} kept, {dropped:,} dropped").format(
        tokens=counted(len(kept), "token"), dropped=len(dropped)
    )
    return Picture(above, below, warning, summary=summary)
