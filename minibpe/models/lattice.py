"""All the ways to split one word into pieces, and what Unigram asks of them.

Each piece has a score, the log of its probability, and a split scores the sum of its pieces.
A word has exponentially many splits, but they share their pieces. So draw a point between each two
characters and an edge for each piece. That is the lattice, and a split is a path across it.

    viterbi           the best path
    best_splits       the n best
    sample_split      a random one, the better the likelier
    expected_counts   how often each piece is used, averaged over all paths

unigram.py adds the IDs. For long input and for training, fast/lattice_batch.py does this in NumPy.
"""

import math
import random
from heapq import nlargest
from typing import NamedTuple

from minibpe.errors import MinibpeError, require_count

Scores = dict[str, float]  # piece -> log probability
UNKNOWN_PENALTY = 10.0  # an unknown character scores this far below the rarest piece


class Edge(NamedTuple):
    start: int
    end: int
    piece: str  # word[start:end]
    score: float


class Best(NamedTuple):
    """The best way to reach one position."""

    score: float
    edge: Edge | None  # the back-pointer: the last edge of that way. None at position 0


class Way(NamedTuple):
    """One of several ways to reach a position: an earlier way, and one more edge."""

    score: float
    edge: Edge | None
    earlier: "Way | None"

    def pieces(self) -> list[str]:
        way, pieces = self, []
        while way.edge and way.earlier:
            pieces.append(way.edge.piece)
            way = way.earlier
        return pieces[::-1]


class Split(NamedTuple):
    pieces: list[str]
    score: float


Lattice = list[list[Edge]]  # for each position, the edges that end there, longest first


def build_lattice(
    word: str, scores: Scores, longest: dict[str, int] | None = None, unknown: float | None = None
) -> Lattice:
    """Find every piece in the word. A character that is no piece gets a costly edge of its own.

    `longest` (see longest_pieces) and `unknown` (that cost) save a look at every piece.

    >>> lattice = build_lattice("abc", {"a": -1.0, "b": -2.0, "ab": -2.5})
    >>> [[(edge.piece, edge.score) for edge in edges] for edges in lattice]
    [[], [('a', -1.0)], [('ab', -2.5), ('b', -2.0)], [('c', -12.5)]]
    """
    longest = longest_pieces(scores) if longest is None else longest
    unknown = unknown_score(scores) if unknown is None else unknown
    lattice: Lattice = [[] for _ in range(len(word) + 1)]
    for end in range(1, len(word) + 1):
        last = word[end - 1]
        for start in range(max(end - longest.get(last, 0), 0), end):
            piece = word[start:end]
            if piece in scores:
                lattice[end].append(Edge(start, end, piece, scores[piece]))
        if last not in scores:
            lattice[end].append(Edge(end - 1, end, last, unknown))
    return lattice


def longest_pieces(scores: Scores) -> dict[str, int]:
    """For each character, the length of the longest piece that ends with it."""
    return {piece[-1:]: len(piece) for piece in sorted(scores, key=len)}


def unknown_score(scores: Scores) -> float:
    return min(scores.values(), default=0.0) - UNKNOWN_PENALTY


def best_so_far(lattice: Lattice) -> list[Best]:
    """From left to right, the best way to each position. Of equals, the longest last piece wins.

    >>> best = best_so_far(build_lattice("ab", {"a": -1.0, "b": -2.0, "ab": -2.5}))
    >>> [(way.edge.piece, way.score) for way in best[1:]]
    [('a', -1.0), ('ab', -2.5)]
    """
    best = [Best(0.0, None)]  # position 0 is reached by no edge, and at no cost
    for edges in lattice[1:]:  # the edges that end at position 1, then at 2, and so on
        ways = [Best(best[edge.start].score + edge.score, edge) for edge in edges]
        best.append(max(ways, key=lambda way: way.score))
    return best


def walk_back(best: list[Best]) -> list[Edge]:
    """Follow the back-pointers from the end of the word to its start."""
    path = []
    edge = best[-1].edge
    while edge is not None:
        path.append(edge)
        edge = best[edge.start].edge
    return path[::-1]


def viterbi(word: str, scores: Scores) -> Split:
    """The most probable split.

    >>> viterbi("aba", {"a": -1.0, "b": -2.0, "ab": -2.5})
    Split(pieces=['ab', 'a'], score=-3.5)
    """
    best = best_so_far(build_lattice(word, scores))
    return Split([edge.piece for edge in walk_back(best)], best[-1].score)


def best_splits(word: str, scores: Scores, n: int) -> list[Split]:
    """The n most probable splits, best first: Viterbi, keeping n ways to each position.

    >>> best_splits("ab", {"a": -1.0, "b": -2.0, "ab": -2.5}, 5)
    [Split(pieces=['ab'], score=-2.5), Split(pieces=['a', 'b'], score=-3.0)]
    """
    require_count("n", n, at_least=1)
    ways = [[Way(0.0, None, None)]]  # for each position, the n best ways to it
    for edges in build_lattice(word, scores)[1:]:
        longer = [
            Way(earlier.score + edge.score, edge, earlier)
            for edge in edges
            for earlier in ways[edge.start]
        ]
        ways.append(nlargest(n, longer, key=lambda way: way.score))
    return [Split(way.pieces(), way.score) for way in ways[-1]]


def forward(lattice: Lattice, alpha: float = 1.0) -> list[float]:
    """For each position, the log of the total probability of all the paths that lead to it.

    This is Viterbi with a sum in place of the maximum. `alpha` multiplies every score.
    """
    before = [0.0]
    for edges in lattice[1:]:
        before.append(log_sum([before[edge.start] + alpha * edge.score for edge in edges]))
    return before


def backward(lattice: Lattice) -> list[float]:
    """For each position, the log of the total probability of all the paths from it to the end."""
    after = [-math.inf] * (len(lattice) - 1) + [0.0]
    for edges in reversed(lattice):
        for edge in edges:
            after[edge.start] = log_sum([after[edge.start], edge.score + after[edge.end]])
    return after


def expected_counts(word: str, scores: Scores) -> dict[str, float]:
    """How often each piece is used, when every split counts in proportion to its probability.

    >>> scores = {"a": math.log(0.5), "b": math.log(0.2), "ab": math.log(0.3)}
    >>> {piece: round(count, 2) for piece, count in expected_counts("ab", scores).items()}
    {'a': 0.25, 'ab': 0.75, 'b': 0.25}
    """
    lattice = build_lattice(word, scores)
    before, after = forward(lattice), backward(lattice)
    counts: dict[str, float] = {}
    for edges in lattice:
        for edge in edges:
            through_edge = before[edge.start] + edge.score + after[edge.end]
            counts[edge.piece] = counts.get(edge.piece, 0.0) + math.exp(through_edge - before[-1])
    return counts


def sample_split(word: str, scores: Scores, alpha: float = 1.0, seed: int | None = None) -> Split:
    """Draw one split, with a chance proportional to its probability to the power `alpha`.

    With alpha 0 all splits are equally likely. The greater it is, the more often the best is drawn.

    >>> scores = {"a": -1.0, "b": -2.0, "ab": -2.5}
    >>> [sample_split("ab", scores, seed=seed).pieces for seed in range(2)]
    [['a', 'b'], ['ab']]
    """
    if not isinstance(alpha, int | float) or not 0 <= alpha < math.inf:
        raise MinibpeError(f"alpha must be a number, 0 or more, not {alpha!r}. Try 0.1.")
    lattice = build_lattice(word, scores)
    before = forward(lattice, alpha)
    generator = random.Random(seed)
    path: list[Edge] = []
    end = len(word)
    while end > 0:
        edges = lattice[end]
        through_each = [before[edge.start] + alpha * edge.score for edge in edges]
        chances = [math.exp(through - before[end]) for through in through_each]
        path += generator.choices(edges, chances)
        end = path[-1].start
    path.reverse()
    return Split([edge.piece for edge in path], math.fsum(edge.score for edge in path))


def log_sum(logs: list[float]) -> float:
    """Add probabilities that are given as logs, and may be too small to be written otherwise."""
    top = max(logs)
    if top == -math.inf:
        return top
    return top + math.log(sum(math.exp(value - top) for value in logs))
