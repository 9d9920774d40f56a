"""Cut Chinese, which is written without spaces, into the words of a dictionary.

    forward_match, backward_match   greedy: always take the longest word that fits
    most_probable                   weigh every way to cut, and take the likeliest

The functions that they are built on return each step, for drawing. This file leaves out what jieba
adds: rules for Latin letters and digits, and a hidden Markov model that guesses new words.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from importlib.util import find_spec
from math import log
from pathlib import Path
from typing import NamedTuple

from minibpe.errors import MinibpeError

__all__ = [
    "Dictionary",
    "backward_match",
    "forward_match",
    "jieba_dictionary",
    "most_probable",
    "word_graph",
]


class Dictionary:
    """Words and how often each occurs. Of a plain list of words, each counts once.

    >>> Dictionary({"北京": 3, "大学": 1})
    <Dictionary of 2 words>
    """

    def __init__(self, words: Mapping[str, int] | Iterable[str]) -> None:
        is_a_collection = isinstance(words, Iterable) and not isinstance(words, str)
        counts = Counter(words) if is_a_collection else None
        if counts is None or not all(isinstance(word, str) for word in counts):
            raise MinibpeError("A dictionary is a list of words, or a dict from word to count.")
        self.counts = {word: count for word, count in counts.items() if count > 0}
        self.total = sum(self.counts.values()) or 1
        self.longest = max(map(len, self.counts), default=0) or 1

    @cached_property
    def beginnings(self) -> set[str]:
        """What a longer word starts with."""
        return {word[:size] for word in self.counts for size in range(1, len(word))}

    def __contains__(self, word: str) -> bool:
        return word in self.counts

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<Dictionary of {len(self):,} words>"

    def log_probability(self, word: str) -> float:
        """An unknown character counts as seen once."""
        return log(self.counts.get(word, 1)) - log(self.total)


Words = Dictionary | Mapping[str, int] | Iterable[str]


def as_dictionary(words: Words) -> Dictionary:
    return words if isinstance(words, Dictionary) else Dictionary(words)


class Step(NamedTuple):
    """One word of a longest match: text[start:end], and the candidates tried, that word last."""

    start: int
    end: int
    word: str
    tried: tuple[str, ...]


class Edge(NamedTuple):
    """A word of the graph: text[start:end], which leads from one gap to a later one."""

    start: int
    end: int
    word: str
    log_probability: float


def forward_match(text: str, dictionary: Words) -> list[str]:
    """From the left, take the longest word that fits.

    >>> forward_match("研究生命", Dictionary(["研究", "研究生", "生命"]))
    ['研究生', '命']
    """
    return [step.word for step in forward_steps(text, dictionary)]


def backward_match(text: str, dictionary: Words) -> list[str]:
    """From the right, take the longest word that fits.

    >>> backward_match("研究生命", Dictionary(["研究", "研究生", "生命"]))
    ['研究', '生命']
    """
    return [step.word for step in reversed(backward_steps(text, dictionary))]


def forward_steps(text: str, dictionary: Words) -> list[Step]:
    """Drop the candidate's last character until it is a word, or only one is left.

    >>> forward_steps("北京人", Dictionary(["北京", "大学生"]))[0]
    Step(start=0, end=2, word='北京', tried=('北京人', '北京'))
    """
    dictionary = as_dictionary(dictionary)
    steps, start = [], 0
    while start < len(text):
        tried = [text[start : start + dictionary.longest]]
        while tried[-1] not in dictionary and len(tried[-1]) > 1:
            tried.append(tried[-1][:-1])
        word = tried[-1]
        steps.append(Step(start, start + len(word), word, tuple(tried)))
        start += len(word)
    return steps


def backward_steps(text: str, dictionary: Words) -> list[Step]:
    """Drop the candidate's first character until it is a word, or only one is left.

    >>> backward_steps("去北京", Dictionary(["北京", "大学生"]))[0]
    Step(start=1, end=3, word='北京', tried=('去北京', '北京'))
    """
    dictionary = as_dictionary(dictionary)
    steps, end = [], len(text)
    while end > 0:
        tried = [text[max(0, end - dictionary.longest) : end]]
        while tried[-1] not in dictionary and len(tried[-1]) > 1:
            tried.append(tried[-1][1:])
        word = tried[-1]
        steps.append(Step(end - len(word), end, word, tuple(tried)))
        end -= len(word)
    return steps


def word_graph(text: str, dictionary: Words) -> list[list[Edge]]:
    """For each position, the words that start there; or, if none does, the character itself.

    >>> graph = word_graph("研究生", Dictionary(["研究", "研究生"]))
    >>> [[edge.word for edge in edges] for edges in graph]
    [['研究', '研究生'], ['究'], ['生']]
    """
    dictionary = as_dictionary(dictionary)
    graph = []
    for start in range(len(text)):
        end = start + 1
        while end < len(text) and text[start:end] in dictionary.beginnings:
            end += 1
        candidates = (text[start:stop] for stop in range(start + 1, end + 1))
        words = [word for word in candidates if word in dictionary.counts] or [text[start]]
        graph.append([Edge(start, start + len(w), w, dictionary.log_probability(w)) for w in words])
    return graph


def best_routes(graph: list[list[Edge]]) -> dict[int, tuple[float, Edge]]:
    """From each point, the best score to the end of the text, and the edge to take for it."""
    onward = {len(graph): 0.0}  # at the last point, nothing is left to cut
    routes = {}
    for start in reversed(range(len(graph))):
        choices = []
        for edge in graph[start]:
            score = edge.log_probability + onward[edge.end]
            choices.append((score, edge))
        best_score, best_edge = max(choices)  # a tie goes to the longer word
        onward[start] = best_score
        routes[start] = (best_score, best_edge)
    return routes


def best_path(graph: list[list[Edge]]) -> list[Edge]:
    """Follow the best routes from the start of the text to its end."""
    routes = best_routes(graph)
    path, position = [], 0
    while position < len(graph):
        _, edge = routes[position]
        path.append(edge)
        position = edge.end
    return path


def most_probable(text: str, dictionary: Words) -> list[str]:
    """The cut whose words' probabilities have the greatest product.

    >>> most_probable("研究生命", Dictionary({"研究": 50, "研究生": 5, "生命": 40, "命": 5}))
    ['研究', '生命']
    """
    return [edge.word for edge in best_path(word_graph(text, dictionary))]


@cache
def jieba_dictionary() -> Dictionary:
    """The dictionary that comes with jieba. Only its data file is read."""
    package = find_spec("jieba")
    if package is None or package.origin is None:
        raise MinibpeError("jieba is not installed. Run: pip install jieba")
    lines = Path(package.origin).with_name("dict.txt").read_text(encoding="utf-8").splitlines()
    counts, total = {}, 0
    for word, count, _part_of_speech in map(str.split, lines):
        counts[word] = int(count)
        total += counts[word]
    dictionary = Dictionary(counts)
    dictionary.total = total  # a word that is listed twice counts twice here, as in jieba
    return dictionary
