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
from minibpe.support.language import N_
from minibpe.support.progress import ProgressBar
from minibpe.trace import Merge, Trace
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
    tokens, trace = learn_merges(trace, room)
    vocab = recipe.numbered(base + tokens)
    return WordPiece(vocab, recipe.unk_token, reserved=frozenset(recipe.specials)), trace


def learn_bpe(recipe: Recipe, trace: Trace, base: list[str], room: int) -> Learned:
    tokens, trace = learn_merges(trace, room) if recipe.algorithm.trainer else ([], trace)
    model = BPE(
        recipe.numbered(base + tokens),
        spelled_pairs(tokens, trace),
        recipe.unk_token,
        recipe.end_of_word,
        recipe.byte_fallback,
        fuse_unknown=recipe.marks_spaces,  # as SentencePiece does
    )
    return model, trace


def learn_merges(trace: Trace, room: int) -> tuple[list[str], Trace]:
    """The new tokens, as the model spells them, and the trace with the merges that made them."""
    trainer = trace.recipe.trainer(trace)
    known = len(trainer.tokens)
    merges: list[Merge] = []
    with ProgressBar(N_("Merging"), total=room, unit=N_(" merges")) as bar:
        while len(merges) < room and (made := trainer.step(at_most=room - len(merges))):
            merges += made
            bar.update(len(made))
    return trainer.tokens[known:], replace(trace, merges=tuple(merges))


def spelled_pairs(tokens: list[str], trace: Trace) -> list[tuple[str, str]]:
    """A trace's merges may be bytes. The model spells each byte with one character."""
    cuts = (len(merge.left) for merge in trace.merges)
    return [(token[:cut], token[cut:]) for token, cut in zip(tokens, cuts, strict=True)]
