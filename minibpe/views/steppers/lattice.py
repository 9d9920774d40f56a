"""Watch the search for the best path, through a word graph or Unigram's lattice."""

from collections.abc import Iterator
from typing import Any

from minibpe.models.lattice import Edge
from minibpe.support.language import _
from minibpe.views import draw
from minibpe.views.draw import Html, join, tag
from minibpe.views.pictures.lattice import Search, Source, diagram, number, search_of
from minibpe.views.steppers.stepper import Frame, Stepper


class LatticeStepper(Stepper):
    """Step through the search, with a `Dictionary`, a Unigram tokenizer or a dict of scores.

    >>> LatticeStepper({"a": -1.0, "b": -2.0, "ab": -2.5}, "aba")
    <The best path through “aba”: 5 steps>
    """

    def __init__(self, vocabulary: Source, text: str, **options: Any) -> None:
        drawn = frames(search_of(vocabulary, text))
        title = _("The best path through “{text}”").format(text=text)
        super().__init__(drawn, title=title, **options)


def frames(search: Search) -> Iterator[Frame]:
    origin = len(search.text) if search.backward else 0
    if search.backward:
        ask = _("Which is the best way onward from point {point}?")
        best = _("The best way onward from point {point} is by {piece}")
        only = _("The only way onward from point {point} is by {piece}")
    else:
        ask = _("Which is the best way to point {point}?")
        best = _("The best way to point {point} is by {piece}")
        only = _("The only way to point {point} is by {piece}")
    known = {origin: 0.0}
    looks: dict[Edge, str] = {}

    def picture(headline: str, now: dict[Edge, str], *under: Html) -> Html:
        return join([draw.headline(headline), diagram(search, looks | now, known), *under])

    opening = _("Start at point {point}, with a score of 0").format(point=origin)
    rule = draw.note(_("A path scores the sum of its edges. The nearer to 0, the more probable."))
    yield Frame(picture(opening, {}, rule))
    for point, ways in search.ways.items():
        winner = search.chosen[point]
        asked = dict.fromkeys(ways, "yellow")
        question = picture(ask.format(point=point), asked, sums(search, ways, None))
        known[point] = search.scores[point]
        looks |= dict.fromkeys(ways, "beaten") | {winner: "blue"}
        piece = draw.chip(winner.piece, "new")
        told = draw.fill(best if len(ways) > 1 else only, point=point, piece=piece)
        answer = picture(told, {winner: "new"}, sums(search, ways, winner))
        yield Frame(answer, question if len(ways) > 1 else None)
    end = len(search.text) - origin
    follow = _("Follow the blue edges from point {point}. Which path is that?")
    question = picture(follow.format(point=end), {})
    pieces = draw.chips([edge.piece for edge in search.path], "new")
    score = number(known[end])
    told = draw.fill(_("Best path: {pieces} scores {score}"), pieces=pieces, score=score)
    how = _("From point {end}, follow the edge that each point kept, to point {origin}.")
    note = draw.note(how.format(end=end, origin=origin))
    yield Frame(picture(told, dict.fromkeys(search.path, "new"), note), question)


def sums(search: Search, ways: list[Edge], winner: Edge | None) -> Html:
    """Each way's arithmetic. Without a winner, as a question."""
    cards = []
    others = "plain" if winner else "yellow"
    for edge in ways:
        other = edge.end if search.backward else edge.start
        total = number(search.scores[other] + edge.score) if winner else "?"
        look = "new" if edge == winner else others
        figures = f"{number(search.scores[other])} + ({number(edge.score)}) = "
        point = _("point {point}").format(point=other)
        name = tag("div", point, " + ", draw.chip(edge.piece, look))
        cards.append(tag("div", name, figures, draw.bold(total)))
    return draw.flex(*cards, style="flex-wrap:wrap;gap:0.3em 2em;margin:0 2px")
