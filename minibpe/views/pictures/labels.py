"""A training example: its words above their tokens above their labels."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from minibpe.errors import MinibpeError
from minibpe.support.language import _
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, cell, tag
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer

IGNORED = -100  # the label that training skips
MAX_TOKENS = 200


def show_labels(
    tokenizer: Tokenizer,
    ids: Sequence[int],
    labels: Sequence[object],
    *,
    words: Sequence[str] = (),
    word_ids: Sequence[int | None] = (),
) -> Picture:
    """One row's tokens above their labels. Give `words` and `word_ids` to draw those too.

    >>> from minibpe import train
    >>> show_labels(train("old older", 258), [257, 101], [1, -100], words=["olde"], word_ids=[0, 0])
    <Picture: 2 tokens, of which 1 will be learned from>
    """
    tokenizer = checked_tokenizer(tokenizer)
    check_sizes(ids, labels, words, word_ids)
    tokens = [tokenizer.token_bytes(token_id) for token_id in ids]
    names = [_("word"), _("word ID")] if words else []
    blocks = []
    for word, places in places_of_words(word_ids or [None] * len(ids)):
        tone = "plain" if word is None else draw.CYCLE[word % 2]
        rows = [
            [cell(draw.chip(tokens[at], tone)) for at in places],
            [cell(label_chip(labels[at])) for at in places],
        ]
        if words:
            heading = "" if word is None else draw.chip(words[word], tone)
            numbers = [cell(draw.code(word)) for _at in places]
            rows = [[cell(heading, span=len(places))], numbers, *rows]
        blocks.append(rows)
    heights = [(name, "2.2em") for name in [*names, _("token"), _("label")]]
    summary = _("{tokens}, of which {count} will be learned from").format(
        tokens=draw.counted(len(ids), "token"), count=sum(label != IGNORED for label in labels)
    )
    table = draw.facing(tokens, draw.wrapping_table(heights, blocks))
    return Picture(draw.headline(summary), table, summary=summary)


def places_of_words(word_ids: Sequence[int | None]) -> Iterator[tuple[int | None, list[int]]]:
    """A word's tokens stay together on a line. A token of no word stands alone."""
    for word, places in groupby(range(len(word_ids)), key=word_ids.__getitem__):
        if word is None:
            yield from ((None, [place]) for place in places)
        else:
            yield word, list(places)


def label_chip(label: object) -> Html:
    if label == IGNORED:
        return tag("span", draw.code("−100"), style="opacity:0.7;padding:0 0.3em")
    return draw.bold(draw.chip(draw.code(label), "green"))


def check_sizes(
    ids: Sequence[int],
    labels: Sequence[object],
    words: Sequence[str],
    word_ids: Sequence[int | None],
) -> None:
    if not 0 < len(ids) <= MAX_TOKENS or len(labels) != len(ids):
        raise MinibpeError(
            f"Give one row of 1 to {MAX_TOKENS} IDs, and a label for each. These are {len(ids)} "
            f"IDs and {len(labels)} labels."
        )
    are_known = all(word is None or word in range(len(words)) for word in word_ids)
    if not are_known or (words and len(word_ids) != len(ids)):
        raise MinibpeError("Give both words, a list of them, and word_ids=batch.word_ids().")
