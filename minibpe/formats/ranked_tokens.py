"""Whether a merge table can be written as ranked tokens, which models/ranked_bpe.py explains."""

from collections.abc import Sequence

from minibpe.models.bpe import BPE, apply_merges
from minibpe.models.bpe_heap import Log
from minibpe.models.ranked_bpe import recover_merges

Pair = tuple[str, str]


def live_merges(model: BPE) -> list[Pair]:
    """The merges that some text can trigger. A hand-made table may list others too.

    >>> vocab = {"a": 0, "b": 1, "c": 2, "bc": 3, "ab": 4, "abc": 5}
    >>> live_merges(BPE(vocab, [("b", "c"), ("a", "b"), ("ab", "c")]))
    [('b', 'c'), ('a', 'b')]
    """
    live: set[int] = set()
    for token in {left + right for left, right in model.merges}:
        if all(character in model.vocab for character in token):
            log: Log = []
            apply_merges(list(token), model.ranks.get, log)
            live.update(model.ranks[left, right] for _, left, right in log)
    return [model.merges[rank] for rank in sorted(live)]


def first_disagreement(merges: Sequence[Pair], ranked: Sequence[str]) -> str | None:
    """A token that ranking would make otherwise than the live `merges` do, if there is one.

    >>> first_disagreement([("b", "c"), ("a", "b")], ["a", "b", "c", "bc", "ab", "abc"])
    'abc'
    """
    implied = recover_merges(ranked)
    if unshared := set(merges) ^ set(implied):
        return min((left + right for left, right in unshared), key=lambda t: (len(t), t))
    out_of_order = (ours for ours, theirs in zip(merges, implied, strict=True) if ours != theirs)
    return next(map("".join, out_of_order), None)
