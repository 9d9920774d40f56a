"""BPE as tiktoken and sentencepiece store it: ranked tokens, and no list of merges.

They join whichever two neighbours make the best-ranked token. That looks freer than a merge table,
which allows only the pairs that it lists. But what happens inside a token never depends on the text
around it, so each token is always made from the same pair: the last one joined when the token is
encoded alone. Those pairs, in their tokens' order, are the merge table.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from minibpe.models.bpe import BPE, apply_merges
from minibpe.models.bpe_heap import NO_MERGE, Log, RankOf


def recover_merges(ranked: Sequence[str]) -> list[tuple[str, str]]:
    """The merges that these tokens imply, best first. A token that BPE never reaches has none.

    >>> recover_merges(["a", "b", "c", "bc", "ab", "abc", "ccc"])
    [('b', 'c'), ('a', 'b'), ('a', 'bc')]
    """
    rank_of_token = {token: rank for rank, token in enumerate(ranked)}
    ranks: dict[tuple[str, str], int] = {}
    for token in sorted(ranked, key=len):  # only shorter tokens can occur inside this one
        parts = apply_merges(list(token), ranks.get)
        if len(parts) == 2 and parts[0] in rank_of_token and parts[1] in rank_of_token:
            ranks[parts[0], parts[1]] = rank_of_token[token]
    return sorted(ranks, key=ranks.__getitem__)


class RankedBPE(BPE):
    """A token's ID is its rank. Encoding needs no merges, so they are worked out only if asked for.

    >>> model = RankedBPE({"a": 0, "b": 1, "c": 2, "bc": 3, "ab": 4})
    >>> model.encode_word("abc"), model.merges
    ([0, 3], [('b', 'c'), ('a', 'b')])
    """

    def __init__(self, vocab: dict[str, int], has_no_gaps: bool = False) -> None:
        """`has_no_gaps` says that the 256 bytes come first, and merge n makes token 256 + n."""
        self.vocab, self.whole_words_first, self.has_no_gaps = vocab, True, has_no_gaps

    @cached_property
    def merges(self) -> list[tuple[str, str]]:  # type: ignore[override]
        return recover_merges(sorted(self.vocab, key=self.vocab.__getitem__))

    @cached_property
    def rank_of(self) -> RankOf:
        id_of = self.vocab.get
        return lambda pair, default: id_of(pair[0] + pair[1], default)

    def place(self, left: str, right: str) -> int:
        """With no gaps, the token tells, and the other merges need not be worked out."""
        if not self.has_no_gaps:
            return super().place(left, right)
        log: Log = []
        apply_merges(list(left + right), self.rank_of, log)
        return self.vocab[left + right] - 256 if log[-1:] == [(0, left, right)] else NO_MERGE

    @property
    def merge_count(self) -> int:
        return len(self.vocab) - 256 if self.has_no_gaps else len(self.merges)

    def __getstate__(self) -> dict[str, Any]:
        return {"vocab": self.vocab, "whole_words_first": True, "has_no_gaps": self.has_no_gaps}
