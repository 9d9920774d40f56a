"""Unigram: the score of a split, Viterbi, and the counts that EM needs."""

import math
from collections import Counter
from random import Random

from minibpe.course.exercises import Arguments, Exercise
from minibpe.models import lattice
from minibpe.models.lattice import Scores
from minibpe.support.language import N_
from minibpe.text.segment import Dictionary, forward_match

Splits = list[tuple[list[str], float]]  # each split of one word, with its probability


def some_split(random: Random, size: int) -> Arguments:
    pieces = random.choices(["s", "e", "sea", "al"], k=size + 1)
    return pieces, {piece: random.randint(1, 5) / 20 for piece in dict.fromkeys(pieces)}


def score_of(pieces: list[str], probabilities: dict[str, float]) -> float:
    return sum(math.log(probabilities[piece]) for piece in pieces)


split_score = Exercise("split_score", score_of, some_split)


@split_score.mistake("This is the split's probability. Its score is the log of that.")
def no_log(pieces: list[str], probabilities: dict[str, float]) -> float:
    return math.prod(probabilities[piece] for piece in pieces)


@split_score.mistake("The logs are multiplied. Probabilities multiply, so their logs add.")
def logs_multiplied(pieces: list[str], probabilities: dict[str, float]) -> float:
    return math.prod(math.log(probabilities[piece]) for piece in pieces)


@split_score.mistake("The probabilities are added before the log. Take each log first, then add.")
def log_of_sum(pieces: list[str], probabilities: dict[str, float]) -> float:
    return math.log(sum(probabilities[piece] for piece in pieces))


def some_word_and_scores(random: Random, size: int) -> Arguments:
    """Every character is a piece. Whole-number scores keep a failing case easy to add up."""
    word = "".join(random.choices("abc", k=size + 1))
    longer = [word[at : at + random.randint(2, 4)] for at in random.choices(range(size), k=size)]
    scores = {piece: -random.randint(1, 3 * len(piece) + 1) for piece in [*word, *longer]}
    return word, dict(sorted(scores.items()))


def best_pieces(word: str, scores: Scores) -> list[str]:
    return lattice.viterbi(word, scores).pieces


def scores_as_well(answer: object, word: str, scores: Scores) -> bool:
    return (
        isinstance(answer, list | tuple)
        and all(isinstance(piece, str) and piece in scores for piece in answer)
        and "".join(answer) == word
        and sum(scores[piece] for piece in answer) == lattice.viterbi(word, scores).score
    )


viterbi = Exercise(
    "viterbi",
    best_pieces,
    some_word_and_scores,
    examples=[("aaaaaaaaa", {"a": -0.5, "aaaaaaaaa": -4.25})],
    accepts=scores_as_well,
    forbidden=[
        "minibpe.models.lattice.viterbi",
        "minibpe.models.lattice.best_so_far",
        "minibpe.models.lattice.best_splits",
        "minibpe.fast",
    ],
)


@viterbi.mistake(
    "This is longest match, which ignores the scores. Keep the best total at each point instead."
)
def longest_first(word: str, scores: Scores) -> list[str]:
    return forward_match(word, Dictionary(list(scores)))


@viterbi.mistake("This is the least probable split. Scores are negative: the greatest is the best.")
def worst_split(word: str, scores: Scores) -> list[str]:
    return best_pieces(word, {piece: -score for piece, score in scores.items()})


@viterbi.mistake("The pieces are back to front. Walking back finds the last one first.")
def not_reversed(word: str, scores: Scores) -> list[str]:
    return best_pieces(word, scores)[::-1]


@viterbi.mistake(
    "Each point keeps the piece with the best score of its own. Compare totals: "
    "the best score at the piece's start, plus the piece's score."
)
def totals_ignored(word: str, scores: Scores) -> list[str]:
    if not word:
        return []
    endings = [word[start:] for start in range(len(word)) if word[start:] in scores]
    last = max(endings, key=scores.__getitem__)
    return [*totals_ignored(word[: -len(last)], scores), last]


def some_splits(random: Random, size: int) -> Arguments:
    word, scores = some_word_and_scores(random, min(size, 4))
    splits = lattice.best_splits(word, scores, 3)
    return ([(split.pieces, random.randint(1, 4) / 20) for split in splits],)


def counts_unscaled(splits: Splits) -> dict[str, float]:
    counts: dict[str, float] = {}
    for pieces, probability in splits:
        for piece in pieces:
            counts[piece] = counts.get(piece, 0) + probability
    return counts


def counts_by_share(splits: Splits) -> dict[str, float]:
    total = sum(probability for _, probability in splits)
    return {piece: count / total for piece, count in counts_unscaled(splits).items()}


expected_uses = Exercise("expected_uses", counts_by_share, some_splits)
expected_uses.mistake(
    N_(
        "The probabilities are used as they are. Divide each by their total, so that the shares of "
        "the splits add up to 1."
    )
)(counts_unscaled)


@expected_uses.mistake("Every split counts as 1. Add the split's share instead.")
def shares_ignored(splits: Splits) -> dict[str, int]:
    return Counter(piece for pieces, _ in splits for piece in pieces)


@expected_uses.mistake("A piece that a split uses twice is counted once. Add the share each time.")
def repeats_ignored(splits: Splits) -> dict[str, float]:
    return counts_by_share([(list(dict.fromkeys(pieces)), p) for pieces, p in splits])
