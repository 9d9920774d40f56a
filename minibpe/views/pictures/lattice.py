"""Every way to cut a text, and the search for the best: the word graph, and Unigram's lattice.

Both have a point between each two characters, and an edge for each word or piece. The word graph
is searched from the right, as in text/segment.py, and the lattice from the left.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import isfinite
from typing import NamedTuple

from minibpe.errors import MinibpeError
from minibpe.models import lattice
from minibpe.models.lattice import Edge, Scores
from minibpe.models.unigram import Unigram
from minibpe.support.language import _
from minibpe.text import segment
from minibpe.text.segment import Dictionary
from minibpe.tokenizer import Tokenizer
from minibpe.views import draw
from minibpe.views.draw import Html, counted, tag
from minibpe.views.picture import Picture
from minibpe.views.pictures.tokens import checked_tokenizer, require_short
from minibpe.views.reading_order import Sides, sides_of

Source = Dictionary | Tokenizer | Scores
MAX_CHARACTERS = 20
MAX_PART = 5  # the characters that a phone has room for
NARROWEST, WIDEST = 4.1, 4.8  # one character's width in em, where there is room
ROW = "height:2.2em"  # so that a lane keeps its level from one part to the next
TABLE = "border:0;border-collapse:collapse;table-layout:fixed;width:100%;margin:0;font-size:1em"
LOOKS = {
    **draw.TONES,
    "new": f"background:{draw.ORANGE}80;border:2px solid {draw.ORANGE}",
    "beaten": f"border:1px dashed {draw.GREY};opacity:0.85",
}


class Search(NamedTuple):
    """A finished search for the best path."""

    text: str
    ways: dict[int, list[Edge]]  # for each point, in the order visited, the edges to choose from
    chosen: dict[int, Edge]
    scores: dict[int, float]  # the best score at each point
    path: list[Edge]
    backward: bool

    @property
    def edges(self) -> list[Edge]:
        return [edge for edges in self.ways.values() for edge in edges]


def show_lattice(vocabulary: Source, text: str, *, path: Sequence[str] = ()) -> Picture:
    """The lattice or word graph of a text, with one split lit if `path` gives its pieces.

    >>> show_lattice(Dictionary(["北", "京", "北京"]), "北京", path=["北京"])
    <Picture: 3 edges, 2 paths>
    """
    search = search_of(vocabulary, text)
    by_end = {(edge.end, edge.piece): edge for edge in search.edges}
    wanted = list(zip(accumulate(map(len, path)), path, strict=True))
    if path and ("".join(path) != search.text or not by_end.keys() >= set(wanted)):
        raise MinibpeError(f"The path must spell {search.text!r} with edges that the picture has.")
    lit = [by_end[key] for key in wanted]
    paths = [1] + [0] * len(search.text)
    for edge in sorted(search.edges):
        paths[edge.end] += paths[edge.start]
    counts = {"edges": counted(len(search.edges), "edge"), "paths": counted(paths[-1], "path")}
    summary = _("{edges}, {paths}").format(**counts)
    score = number(sum(edge.score for edge in lit))
    told = _("{edges}, {paths}. The one that is lit scores {score}.").format(**counts, score=score)
    drawn = diagram(search, dict.fromkeys(lit, "new"), {})
    return Picture(drawn, draw.note(told if lit else summary), summary=summary)


def search_of(source: object, text: str) -> Search:
    require_short(text, MAX_CHARACTERS)
    if isinstance(source, Dictionary):
        return graph_search(source, text)
    if not isinstance(source, Mapping):
        tokenizer = checked_tokenizer(source)
        if isinstance(tokenizer.model, Unigram):
            if len(words := tokenizer.words(text)) != 1:
                raise MinibpeError(f"Each word has its own lattice. Give one, not {len(words)}.")
            return lattice_search(tokenizer.model.lattice(words[0]), words[0])
    elif all(
        isinstance(piece, str) and isinstance(score, int | float) and isfinite(score) and score <= 0
        for piece, score in source.items()
    ):
        return lattice_search(lattice.build_lattice(text, dict(source)), text)
    raise MinibpeError(
        "Give a Dictionary, a Unigram tokenizer, or a dict from each piece to the log of its "
        'probability, such as {"sea": -1.6}.'
    )


def graph_search(dictionary: Dictionary, text: str) -> Search:
    graph = segment.word_graph(text, dictionary)
    routes = segment.best_routes(graph)
    return Search(
        text,
        ways={point: [Edge(*edge) for edge in graph[point]] for point in routes},
        chosen={point: Edge(*edge) for point, (_, edge) in routes.items()},
        scores={len(text): 0.0} | {point: score for point, (score, _) in routes.items()},
        path=[Edge(*edge) for edge in segment.best_path(graph)],
        backward=True,
    )


def lattice_search(edges: lattice.Lattice, text: str) -> Search:
    best = lattice.best_so_far(edges)
    return Search(
        text,
        ways={point: ways for point, ways in enumerate(edges) if ways},
        chosen={point: way.edge for point, way in enumerate(best) if way.edge},
        scores={point: way.score for point, way in enumerate(best)},
        path=lattice.walk_back(best),
        backward=False,
    )


def diagram(search: Search, looks: dict[Edge, str], scores: dict[int, float]) -> Html:
    """The points and characters in a row, and under them each edge, from its start to its end.

    It is drawn in parts, which join up on a wide page and wrap on a narrow one.
    """
    parts, all_lanes, sides = [], lanes(search.edges), sides_of(search.text)
    for start, end in pairwise(cuts(search)):
        top = [letter(search.text, at, scores) for at in range(start, end)]
        here = [[e for e in edges if start < e.end and e.start < end] for edges in all_lanes]
        while here and not here[-1]:
            here.pop()
        rows = [top, *(lane(edges, start, end, looks, sides) for edges in here)]
        lines = (tag("tr", *cells, style="background:transparent") for cells in rows)
        table = tag("table", *lines, style=TABLE, border=1, cellpadding=4)
        size = end - start
        room = f"flex-grow:{size};width:{NARROWEST * size:.1f}em;max-width:{WIDEST * size:.1f}em"
        parts.append(tag("div", table, style=room))
    way = "rtl" if sides[0] == "right" else None
    overhang = "1.6em" if scores else "0.8em"  # half of the first and the last point
    return tag("div", draw.wrapping(*parts), style=f"padding:0 {overhang} 0.5em", dir=way)


def cuts(search: Search) -> list[int]:
    """Where the parts meet. Of the points in reach, each is the last that fewest edges cross."""
    crossed = Counter(at for edge in search.edges for at in range(edge.start + 1, edge.end))
    points = [0]
    while points[-1] < len(search.text):
        furthest = min(points[-1] + MAX_PART, len(search.text))
        in_reach = range(furthest, points[-1] + 1, -1)
        points.append(min(in_reach, key=lambda at: crossed[at], default=furthest))
    return points


def letter(text: str, at: int, scores: dict[int, float]) -> Html:
    """A character and the point after it. The first also has point 0 before it."""
    large = "flex-grow:1;font-size:1.4em;line-height:1.2"
    character = tag("span", draw.visible(text[at]), style=large)
    parts = [dot(0, scores) if at == 0 else "", character, dot(at + 1, scores)]
    height = "3.2em" if scores else "1.8em"
    return draw.cell(draw.flex(*parts, style=f"align-items:flex-end;height:{height}"))


def dot(point: int, scores: dict[int, float]) -> Html:
    """A point, under its best score. It takes no width, and so sits astride two columns."""
    colour = f"{draw.BLUE}4d" if point in scores else "transparent"
    ring = f"border:1px solid {draw.GREY};border-radius:50%;background:{colour}"
    size = f"width:1.4em;line-height:1.4;{draw.SMALL};margin:2px 0"
    circle = tag("sub", " ", point, " ", style=f"{size};{ring}")
    score = f"{number(scores[point])} " if point in scores else ""
    best = tag("b", score, style="font-size:0.9em", dir="ltr")
    stack = "display:flex;flex-direction:column-reverse;align-items:center;width:0"
    return tag("span", circle, best, style=stack)


def lane(
    edges: list[Edge], start: int, end: int, looks: dict[Edge, str], sides: Sides
) -> list[Html]:
    cells, at, empty = [], start, draw.cell(style=ROW)
    for edge in edges:
        first, last = max(edge.start, start), min(edge.end, end)
        drawn = brick(edge, looks.get(edge, "plain"), first, last, sides)
        cells += [empty] * (first - at)
        cells.append(draw.cell(drawn, span=last - first, style=f"{ROW};white-space:normal"))
        at = last
    return cells + [empty] * (end - at)


def brick(edge: Edge, look: str, first: int, last: int, sides: Sides) -> Html:
    """The part of an edge between two points. An arrow shows where it runs on into another part."""
    behind, ahead = sides
    corners = "0.2em 0.8em 0.8em 0.2em" if ahead == "right" else "0.8em 0.2em 0.2em 0.8em"
    style = f"display:block;margin:2px;line-height:1.4;border-radius:{corners};{LOOKS[look]}"
    small = f"{draw.SMALL};font-weight:400;white-space:nowrap"
    score = tag("span", number(edge.score), style=small, dir="ltr")
    content = [draw.visible(edge.piece), " ", score, draw.unstyled(" ✗" * (look == "beaten"))]
    if first > edge.start:
        style += draw.open_at(behind)
        content = ["… ", draw.visible(edge.piece[first - edge.start :])]
    if last < edge.end:
        style += draw.open_at(ahead)
        content += [" →" if ahead == "right" else " ←"]
    return tag("b" if look == "new" else "div", *content, style=style)


def lanes(edges: list[Edge]) -> list[list[Edge]]:
    """Rows in which no two edges overlap, with the shortest edges on top."""
    rows: list[list[Edge]] = []
    for edge in sorted(edges, key=lambda edge: (edge.end - edge.start, edge.start)):
        for row in rows:
            if all(other.end <= edge.start or edge.end <= other.start for other in row):
                row.append(edge)
                break
        else:
            rows.append([edge])
    return [sorted(row) for row in rows]


def number(score: float) -> str:
    return f"{score:z.1f}".replace("-", "−")
