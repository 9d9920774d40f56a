"""Training Unigram: begin with far too many pieces, and drop those that are missed least.

    seed_pieces   take the commonest substrings of the words
    estimate      EM: count each piece over all splits, and make the counts probabilities   <-+
    losses        ask how much less likely the corpus would be without each piece             |
    prune         drop the quarter that would be missed least                               --+

Single characters are never dropped, so every word can always be spelled. A piece is its index
in `pieces`, and in each array: with pieces a, b and ab, `scores` might be [-1.0, -2.0, -inf] once
ab has been dropped.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import compress, islice

import numpy as np

from minibpe.errors import MinibpeError
from minibpe.fast.flat import codes_of
from minibpe.fast.lattice_batch import (
    LONGEST_WORD,
    Batch,
    Floats,
    build_batches,
)
from minibpe.fast.rows import Ints
from minibpe.models.lattice import Scores
from minibpe.support.language import N_
from minibpe.support.progress import progress_bar
from minibpe.trace import PruningRound

GAP = 0x110000  # follows each word, and is no character
LONGEST_PIECE = 16
SEEDS_PER_PIECE = 10
FEWEST_SEEDS = 10_000
KEEP = 0.75  # the share of the learned pieces that survives a round
EM_STEPS = 2
SCORE_STEP = 2**-14
LEAST_COUNT = 0.01  # so that no piece becomes impossible
TOKEN_COST = 1.0  # what one more token in the corpus adds to a loss
EXAMPLES = 8  # how many dropped and kept pieces each round records


def train_unigram(
    word_counts: dict[str, int],
    alphabet: list[str],
    size: int,
    *,
    min_frequency: int = 2,
    allowed: Callable[[str], bool] = lambda piece: True,
) -> tuple[Scores, list[PruningRound], int]:
    """Learn `size` pieces, the alphabet among them, best first. Fewer if too few substrings recur.

    Also gives a record of each round, and the corpus's length in the pieces that are left.

    >>> scores, rounds, length = train_unigram({"hug": 10, "pug": 5, "hugs": 5}, list("ghpsu"), 7)
    >>> list(scores)[:3], length
    (['hug', 'pug', 's'], 25)
    """
    alphabet = list(dict.fromkeys(alphabet))
    if size < len(alphabet):
        raise MinibpeError(f"The alphabet alone takes {len(alphabet)} tokens. Ask for more.")
    words = short_words(word_counts, alphabet)
    wanted = size - len(alphabet)
    most = max(SEEDS_PER_PIECE * wanted, FEWEST_SEEDS)
    seeds = seed_pieces(words, most, min_frequency, allowed)
    pieces = [*alphabet, *seeds]
    corpus = build_batches(words, pieces)
    spellings = [other_spellings(batch) for batch in build_batches(dict.fromkeys(seeds, 1), pieces)]
    scores = to_scores(occurrences(corpus, len(pieces)))

    rounds = []
    learned = np.arange(len(alphabet), len(pieces), dtype=np.int64)  # those that are still in
    targets = schedule(len(seeds), wanted)
    with progress_bar(N_("Pruning pieces"), total=len(targets), unit=N_(" rounds")) as bar:
        for target in targets:
            scores, counts, log_likelihood = estimate(corpus, scores)
            loss = losses(spellings, scores, counts)
            # Rounded, so that the last bits of a sum, which vary by machine, decide nothing.
            ranked = learned[np.argsort(-loss[learned].astype(np.float32), kind="stable")]
            rounds.append(
                PruningRound(
                    size_before=len(alphabet) + len(learned),
                    size_after=len(alphabet) + target,
                    log_likelihood=log_likelihood,
                    corpus_tokens=corpus_tokens(corpus, scores),
                    removed=examples(ranked[target:][::-1], pieces, loss),
                    kept=examples(ranked[:target], pieces, loss),
                )
            )
            learned = np.sort(ranked[:target])
            scores[ranked[target:]] = -np.inf
            prune(corpus, scores)
            prune(spellings, scores)
            bar.update(1)
    scores = rounded(estimate(corpus, scores)[0])
    return best_first(pieces, scores), rounds, corpus_tokens(corpus, scores)


def short_words(word_counts: dict[str, int], alphabet: list[str]) -> dict[str, int]:
    """Cut the words at each character outside the alphabet, and wherever they grow too long."""
    if not alphabet:
        return {}
    stretch = re.compile(f"[{re.escape(''.join(alphabet))}]{{1,{LONGEST_WORD}}}")
    words: Counter[str] = Counter()
    for word, count in word_counts.items():
        for part in stretch.findall(word):
            words[part] += count
    return words


def seed_pieces(
    word_counts: dict[str, int],
    most: int,
    min_frequency: int = 2,
    allowed: Callable[[str], bool] = lambda piece: True,
) -> dict[str, int]:
    """The `most` commonest substrings of two characters or more, with their counts.

    They are counted length by length. A substring is no commoner than its prefix, so ever fewer
    starting points need a look.

    >>> seed_pieces({"hug": 3, "pug": 1}, most=10)
    {'ug': 4, 'hu': 3, 'hug': 3}
    """
    if not word_counts:
        return {}
    text = " ".join(word_counts) + " "
    lengths = np.fromiter(map(len, word_counts), np.int64) + 1
    characters = codes_of(text).copy()
    characters[lengths.cumsum() - 1] = GAP
    weight = np.repeat(np.fromiter(word_counts.values(), np.int64), lengths)
    start = np.flatnonzero(characters != GAP)
    number = characters[start]  # equal substrings have equal numbers
    seeds: list[tuple[str, int]] = []
    for length in range(2, LONGEST_PIECE + 1):
        ending = characters[start + length - 1]
        keys = number * np.int64(GAP + 1) + ending  # one number for a prefix and what follows it
        start, keys = start[ending != GAP], keys[ending != GAP]
        distinct, number = np.unique(keys, return_inverse=True)
        count, example = np.zeros((2, len(distinct)), dtype=np.int64)
        np.add.at(count, number, weight[start])
        example[number] = start

        frequent = np.flatnonzero(count >= min_frequency)
        commonest = frequent[np.argsort(-count[frequent], kind="stable")]
        found = ((text[example[i] : example[i] + length], int(count[i])) for i in commonest)
        seeds += islice((seed for seed in found if allowed(seed[0])), most)
        seeds = sorted(seeds, key=lambda seed: -seed[1])[:most]
        if seeds and len(seeds) == most:  # from now on, a newcomer must beat the last
            min_frequency = seeds[-1][1] + 1
        promising = count[number] >= min_frequency
        start, number = start[promising], number[promising]
    return dict(seeds)


def schedule(seeds: int, wanted: int) -> list[int]:
    """How many learned pieces are left after each round.

    >>> schedule(100, 50)
    [75, 56, 50]
    """
    sizes = []
    while seeds > wanted:
        seeds = max(int(seeds * KEEP), wanted)
        sizes.append(seeds)
    return sizes


def occurrences(corpus: list[Batch], pieces: int) -> Floats:
    counts = np.zeros(pieces)
    for batch in corpus:
        np.add.at(counts, batch.piece, batch.weight[batch.word_at(batch.end)])
    return np.maximum(counts, LEAST_COUNT)


def estimate(corpus: list[Batch], scores: Floats) -> tuple[Floats, Floats, float]:
    """Better scores, the expected counts behind them, and the log likelihood on the way."""
    for _ in range(EM_STEPS):
        counts, log_likelihood = np.zeros(len(scores)), 0.0
        for batch in corpus:
            more, likelihood = batch.expected_counts(scores)
            counts += more
            log_likelihood += likelihood
        scores = to_scores(np.where(np.isfinite(scores), np.maximum(counts, LEAST_COUNT), 0))
    return scores, counts, log_likelihood


def to_scores(counts: Floats) -> Floats:
    with np.errstate(divide="ignore"):  # a dropped piece scores minus infinity
        scores: Floats = np.log(counts / counts.sum())
    return scores


def other_spellings(batch: Batch) -> Batch:
    """The lattices of the pieces themselves, less the edge that spells each in one go."""
    word = batch.word_at(batch.end)
    return batch.keep_edges((batch.start != batch.first[word]) | (batch.end != batch.last[word]))


def losses(spellings: list[Batch], scores: Floats, counts: Floats) -> Floats:
    """How far the log likelihood would fall without each seed. The seeds are the last pieces.

    Each use of the piece would go to its best split into other pieces, which become commoner.
    The extra tokens are charged for too: likelihood alone cares little for a piece such as "an"
    whose parts are common anyway, and spends a few per cent more tokens on small vocabularies.
    """
    counts = np.maximum(counts, np.finfo(np.float32).tiny)
    total = counts.sum()
    loss = np.zeros(len(scores))
    stop = len(scores)
    for batch in reversed(spellings):
        these = slice(stop - len(batch.first), stop)
        uses = counts[these]
        seed, part = batch.best_paths(scores)
        extra_tokens = uses * (np.bincount(seed) - 1)
        part_scores = np.log((counts[part] + uses[seed]) / (total + extra_tokens[seed]))
        loss[these] = uses * (np.log(uses / total) - np.bincount(seed, part_scores))
        loss[these] += TOKEN_COST * extra_tokens
        stop = these.start
    return loss


def prune(batches: list[Batch], scores: Floats) -> None:
    """Take out the edges of dropped pieces, one batch at a time so that memory never doubles."""
    alive = np.isfinite(scores)
    for index, batch in enumerate(batches):
        batches[index] = batch.keep_edges(alive.take(batch.piece))


def corpus_tokens(corpus: list[Batch], scores: Floats) -> int:
    return sum(int(batch.weight[batch.best_paths(scores)[0]].sum()) for batch in corpus)


def examples(ranked: Ints, pieces: list[str], loss: Floats) -> tuple[tuple[str, float], ...]:
    return tuple((pieces[index], float(loss[index])) for index in ranked[:EXAMPLES])


def rounded(scores: Floats) -> Floats:
    """To steps that every file holds exactly, and that add up exactly.

    Otherwise each library's rounding errors would choose between splits that tie.
    """
    return np.round(scores / SCORE_STEP) * SCORE_STEP


def best_first(pieces: list[str], scores: Floats) -> Scores:
    kept = compress(zip(pieces, scores.tolist(), strict=True), np.isfinite(scores))
    return dict(sorted(kept, key=lambda item: (-item[1], item[0])))
