"""From word counts to a model: how each algorithm learns up to `room` tokens beyond `base`."""

from collections import Counter
from dataclasses import replace
from itertools import islice

from minibpe.fast.unigram_training import train_unigram
from minibpe.models.base import Model
from minibpe.models.bpe import BPE
from minibpe.models.lookup import Lookup
from minibpe.models.unigram import Unigram
from minibpe.models.wordpiece import WordPiece
from minibpe.trace import Trace
from minibpe.training.merging import Outset, learn_merges, spelled_pairs
from minibpe.training.recipe import Recipe

Learned = tuple[Model, Trace]


def learn_words(recipe: Recipe, trace: Trace, base: list[str], room: int) -> Learned:
    frequent = (
        word
        for word, count in Counter(trace.word_counts).most_common()
        if count >= trace.min_frequency and word not in recipe.specials
    )
    vocab = recipe.numbered(list(islice(frequent, room)))
    return Lookup(vocab, recipe.unk_token, frozenset(recipe.specials)), trace


def learn_unigram(recipe: Recipe, trace: Trace, base: list[str], room: int) -> Learned:
    scores, rounds, length = train_unigram(
        trace.word_counts,
        base,
        len(base) + room,
        min_frequency=trace.min_frequency,
        allowed=lambda piece: not recipe.is_reserved(piece),
    )
    vocab = recipe.numbered(base + [piece for piece in scores if len(piece) > 1])
    scores = dict.fromkeys(vocab, 0.0) | scores
    reserved = frozenset(recipe.specials)
    model = Unigram(vocab, scores, recipe.unk_token, recipe.byte_fallback, reserved)
    return model, replace(trace, rounds=tuple(rounds), tokens_after_pruning=length)


def learn_wordpiece(recipe: Recipe, trace: Trace, base: list[str], room: int) -> Learned:
    tokens, trace = merges_from(recipe, trace, base, room)
    vocab = recipe.numbered(base + tokens)
    return WordPiece(vocab, recipe.unk_token, reserved=frozenset(recipe.specials)), trace


def learn_bpe(recipe: Recipe, trace: Trace, base: list[str], room: int) -> Learned:
    tokens, trace = (
        merges_from(recipe, trace, base, room) if recipe.algorithm.trainer else ([], trace)
    )
    model = BPE(
        recipe.numbered(base + tokens),
        spelled_pairs(tokens, trace),
        recipe.unk_token,
        recipe.end_of_word,
        recipe.byte_fallback,
        fuse_unknown=recipe.marks_spaces,  # as SentencePiece does
    )
    return model, trace


def merges_from(
    recipe: Recipe, trace: Trace, base: list[str], room: int
) -> tuple[list[str], Trace]:
    outset = Outset(recipe.algorithm, base, recipe.byte_level, recipe.end_of_word)
    return learn_merges(outset, trace, room, recipe.may_merge)
