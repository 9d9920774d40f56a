"""Lists of tokens, one above another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

from minibpe.errors import MinibpeError
from minibpe.steps import Symbol
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted, tag
from minibpe.views.guarded import guarded
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer

MAX_TOKENS = 200


def show_rows(rows: Mapping[str, Sequence[Symbol]], *, unit: str = "token") -> Picture:
    """Each list as a named row of chips, with its length in `unit`s. `unit=""` leaves that out.

    >>> show_rows({"before": ["o", "l", "d"], "after": ["ol", "d"]})
    <Picture: before: o|l|d; after: ol|d>
    """
    if not isinstance(rows, Mapping) or not all(map(is_tokens, rows.values())):
        raise MinibpeError('Give a dict of lists of tokens, as in {"old": ["ol", "d"]}.')
    lines, summaries = [], []
    for name, tokens in rows.items():
        length = counted(len(tokens), unit) if unit else ""
        room = f"min-width:{min(len(str(name)), 7)}em" if " " in str(name) else "white-space:nowrap"
        left = tag("div", draw.bold(name), style=room)
        lines.append([left, row_of(tokens), tag("div", length, style="white-space:nowrap")])
        summaries.append(f"{name}: {spelled(tokens)}")
    return Picture(draw.table((), lines), summary="; ".join(summaries))


def show_neighbours(
    tokenizer: Tokenizer, words: Sequence[str], neighbours: Callable[[int], Iterable[int]]
) -> Picture:
    """Each token of each word, beside the tokens whose IDs `neighbours(its_id)` gives.

    Only a token has a vector, so a word of several tokens gets a row for each, and a note.

    >>> from minibpe import train
    >>> show_neighbours(train("old older oldest", 258), ["bold"], lambda token_id: [token_id - 1])
    <Picture: b: a; old: ol>
    """
    tokenizer = checked_tokenizer(tokenizer)
    if isinstance(words, str) or not callable(neighbours):
        raise MinibpeError(
            "Give a list of words, and a function from an ID to its neighbours' IDs."
        )
    lines, summaries = [], []
    for word in words:
        ids = tokenizer.encode(word, add_special_tokens=False, allowed_special=())
        for token_id in ids:
            token = tokenizer.token_bytes(token_id)
            found = neighbours_of(tokenizer, token_id, neighbours)
            name = draw.bold(draw.label(token), style="white-space:nowrap")
            if len(ids) > 1:
                part = _("one of {tokens} in {word}")
                told = draw.fill(part, tokens=counted(len(ids), "token"), word=draw.visible(word))
                name += tag("div", told, style=draw.SMALL)
            lines.append([name, row_of(found)])
            summaries.append(f"{spelled([token])}: {spelled(found)}")
    return Picture(draw.table((), lines), summary="; ".join(summaries))


def neighbours_of(
    tokenizer: Tokenizer, token_id: int, neighbours: Callable[[int], Iterable[int]]
) -> list[bytes]:
    call = _("Your function was called with the ID {id}.").format(id=token_id)
    with guarded(neighbours, tokenizer.vocab_size, call):
        found = neighbours(token_id)
        ids = list(islice(found, MAX_TOKENS + 1)) if isinstance(found, Iterable) else None
    if ids is None:
        wrong = _("It returned {value}, and should return a list of IDs.")
        raise MinibpeError(draw.sentences(call, wrong.format(value=f"{found!r:.40}")))
    return [tokenizer.token_bytes(other) for other in ids]


def row_of(tokens: Sequence[Symbol]) -> Html:
    more = "…" if len(tokens) > MAX_TOKENS else ""
    return draw.sized(1.2, draw.chips(tokens[:MAX_TOKENS]), more)


def spelled(tokens: Sequence[Symbol]) -> str:
    return "|".join(draw.label(token).striptags() for token in tokens[:MAX_TOKENS])


def is_tokens(tokens: object) -> bool:
    return isinstance(tokens, Sequence) and all(isinstance(t, str | bytes) for t in tokens)
