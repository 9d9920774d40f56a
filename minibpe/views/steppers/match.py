"""Watch longest match: try the longest stretch of the text, and shorten it until it is known."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from minibpe.errors import MinibpeError
from minibpe.models.wordpiece import WordPiece, longest_match
from minibpe.support.language import _
from minibpe.text.segment import Dictionary, backward_steps, forward_steps
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Span
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.pictures.tokens import checked_tokenizer, require_short
from minibpe.views.reading_order import is_right_to_left
from minibpe.views.steppers.stepper import Frame, Stepper

MAX_CHARACTERS = 30
TRIES_SHOWN = 5
ENTRIES_SHOWN = 30


class Match(NamedTuple):
    """The search for one token."""

    tried: list[tuple[Span, str]]  # longest first, each with the mark that goes before it
    found: bool  # whether the last of them is known
    token: str
    span: Span  # what the token covers


class MatchStepper(Stepper):
    """Step through longest match, with a `Dictionary`, a WordPiece tokenizer or a set of pieces.

    >>> MatchStepper(Dictionary(["北京", "大学"]), "北京大学", backward=True)
    <Longest match from the right in “北京大学”: 3 steps>
    >>> MatchStepper({"photo", "##graph", "##s"}, "photographs")
    <Longest match from the left in “photographs”: 4 steps>
    """

    def __init__(
        self,
        vocabulary: Dictionary | Tokenizer | Collection[str],
        text: str,
        *,
        backward: bool = False,
        **options: Any,
    ) -> None:
        require_short(text, MAX_CHARACTERS)
        from_the_right = backward != is_right_to_left(text)
        if isinstance(vocabulary, Dictionary):
            matches = word_matches(vocabulary, text, backward)
            drawn = frames(text, matches, vocabulary.counts, from_the_right, of_words=True)
        elif backward:
            raise MinibpeError("WordPiece reads from the left. Use backward with a Dictionary.")
        else:
            if isinstance(vocabulary, set | frozenset | list | tuple | dict):
                model, words = wordpiece_model(vocabulary), text.split()
            else:
                tokenizer = checked_tokenizer(vocabulary)
                model, words = wordpiece_model(tokenizer.model), tokenizer.words(text)
            matches = piece_matches(model, words)
            drawn = frames(" ".join(words), matches, model.vocab, from_the_right, of_words=False)
        title = _("Longest match from the left in “{text}”")
        if from_the_right:
            title = _("Longest match from the right in “{text}”")
        super().__init__(drawn, title=title.format(text=text), **options)


def wordpiece_model(source: object) -> WordPiece:
    if isinstance(source, WordPiece):
        return source
    if isinstance(source, Collection) and all(isinstance(piece, str) for piece in source):
        return WordPiece({piece: index for index, piece in enumerate(sorted(source))})
    raise MinibpeError(
        'Give a Dictionary, a WordPiece tokenizer, or a set of pieces such as {"pine", "##apple"}.'
    )


def word_matches(dictionary: Dictionary, text: str, backward: bool) -> Iterator[Match]:
    steps = (backward_steps if backward else forward_steps)(text, dictionary)
    for start, end, word, tried in steps:
        spans = [(end - len(t), end) if backward else (start, start + len(t)) for t in tried]
        yield Match([(span, "") for span in spans], word in dictionary, word, (start, end))


@dataclass
class Lookups:
    """A vocabulary that notes what it is asked, so that the real `longest_match` can be watched."""

    pieces: Collection[str]
    asked: list[str] = field(default_factory=list)

    def __contains__(self, piece: object) -> bool:
        self.asked.append(str(piece))
        return piece in self.pieces


def piece_matches(model: WordPiece, words: list[str]) -> Iterator[Match]:
    """Spans are in the words joined by spaces."""
    first = 0
    for word in words:
        lookups = Lookups(model.matchable)
        longest_match(word, lookups, model.prefix)
        start, mark, tried = first, "", []
        for piece in lookups.asked:
            end = start + len(piece) - len(mark)
            tried.append(((start, end), mark))
            if piece in model.matchable:
                yield Match(tried, True, piece, (start, end))
                start, mark, tried = end, model.prefix, []
        if tried:
            yield Match(tried, False, model.unk_token or "[UNK]", (first, first + len(word)))
        first += len(word) + 1


def frames(
    text: str,
    matches: Iterable[Match],
    entries: Collection[str],
    from_the_right: bool,
    of_words: bool,
) -> Iterator[Frame]:
    if of_words:
        name, size = _("The dictionary"), _("The dictionary has {count:,} entries")
        nothing_fits = _("Nothing fits, so {token} stands alone")
    else:
        name, size = _("The vocabulary"), _("The vocabulary has {count:,} entries")
        nothing_fits = _("Nothing fits, so the whole word is {token}")
    if from_the_right:
        opening = _("From the right: take the longest entry that fits")
        ask = _("Which comes next, from the right?")
    else:
        opening = _("From the left: take the longest entry that fits")
        ask = _("Which comes next, from the left?")

    def shelf(new: Match | None) -> Html:
        if len(entries) > ENTRIES_SHOWN:
            return draw.section(size.format(count=len(entries)))
        drawn = (draw.chip(e, "new" if new and e == new.token else "plain") for e in entries)
        return draw.section(name, draw.parted(drawn))

    def picture(headline: str, done: list[Match], new: Match | None, *under: Html) -> Html:
        tones = [tone_of(match, new) for match in done]
        tokens = draw.chips([match.token for match in done], tones) or draw.NO_BREAK_SPACE
        runs = [(match.span, tone) for match, tone in zip(done, tones, strict=True)]
        board = draw.facing([text], ruler(text, runs), *under)
        board = tag("div", board, style="font-size:1.2em;overflow-x:auto")
        so_far = draw.section(counted(len(done), "token"), tag("div", tokens))
        return join([draw.headline(headline), shelf(new), so_far, board])

    done: list[Match] = []
    yield Frame(picture(opening, done, None))
    for match in matches:
        question = picture(ask, done, None)
        # An unknown word swallows the pieces that were already found in it.
        done = [m for m in done if not match.span[0] <= m.span[0] < match.span[1]]
        done = sorted([*done, match], key=lambda m: m.span)
        told = _("{token} is the longest entry that fits") if match.found else nothing_fits
        verdict = draw.fill(told, token=draw.chip(match.token, tone_of(match, match)))
        yield Frame(picture(verdict, done, match, *tries(text, match)), question)


def tone_of(match: Match, newest: Match | None) -> str:
    if match is not newest:
        return "blue"
    return "new" if match.found else "bad"


def ruler(text: str, runs: list[tuple[Span, str]]) -> Html:
    """The text, with a colour on each stretch that has become a token."""
    parts, at = [], 0
    for (start, end), tone in runs:
        parts += [cells(text, at, start), cells(text, start, end, draw.TONES[tone])]
        at = end
    parts.append(cells(text, at, len(text)))
    rule = f"border-bottom:2px solid {draw.GREY}80;padding-bottom:0.3em"
    return tag("div", line(margin(text, 0), draw.parted(filter(None, parts))), style=rule)


def tries(text: str, match: Match) -> list[Html]:
    """Each stretch that was looked up, under its place in the text."""
    rows = []
    for (start, end), mark in match.tried:
        hit = match.found and (start, end) == match.tried[-1][0]
        stretch = cells(text, start, end, draw.TONES["new" if hit else "plain"])
        answer = _("✓ yes") if hit else _("✗ no")
        rows.append(line(margin(text, start, mark), stretch, aside(answer)))
    if len(rows) <= TRIES_SHOWN:
        return rows
    last = rows[-(TRIES_SHOWN - 2) :]  # leaving a line for the first, and one for the count
    more = _("⋮ {count} more misses").format(count=len(rows) - len(last) - 1)
    (start, _end), _mark = match.tried[-1]
    return [rows[0], line(margin(text, start), aside(more)), *last]


def aside(words: str) -> Html:
    return tag("span", " ", words, style="font-size:0.75em;margin:0 0.6em", dir="ltr")


def line(*parts: Html) -> Html:
    style = "align-items:center;white-space:nowrap;margin:4px 0;line-height:1.3"
    return draw.flex(*parts, style=style)


def cell_width(text: str) -> float:
    """In em. Every character of a text gets the same, so that rows line up."""
    return 0.7 if text.isascii() else 1.25


def margin(text: str, characters: int, mark: str = "") -> Html:
    width = f"min-width:{1.3 + characters * cell_width(text):.2f}em"
    return draw.flex(draw.code(mark, "1em"), style=f"{width};justify-content:flex-end")


def cells(text: str, start: int, end: int, tone: str = "") -> Html:
    cell = f"width:{cell_width(text)}em;text-align:center;overflow:hidden"
    drawn = [tag("span", draw.visible(character), style=cell) for character in text[start:end]]
    style = f"display:flex;flex-shrink:0;border-radius:0.3em;{draw.MONO};{tone}"
    return tag("span", *drawn, style=style) if drawn else Html()
