"""extend(): go on with BPE training where a tokenizer left off.

The old tokenizer encodes the new corpus, and its tokens take the place of the alphabet. From there
it is ordinary training. Each new merge ranks after every old one, so the encoder meets just what
the trainer saw, and every new token can be reached.
"""

from dataclasses import replace

from minibpe.corpora.reading import Corpus, documents
from minibpe.errors import MinibpeError, require_count
from minibpe.models.base import BYTE_TOKENS
from minibpe.models.bpe import BPE
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.support import limits
from minibpe.text.split import Metaspace, Splitter
from minibpe.text.unicode import unspell_bytes
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Trace
from minibpe.training.algorithms import ALGORITHMS
from minibpe.training.boundaries import cut_as_vocabulary_does
from minibpe.training.from_scratch import count_corpus, note_shortfall
from minibpe.training.merging import Outset, learn_merges, spelled_pairs
from minibpe.training.recipe import spells_mark
from minibpe.training.splits import SplitChoice, splitters_for


def extend(
    tokenizer: Tokenizer,
    corpus: Corpus,
    new_tokens: int,
    *,
    split: SplitChoice | None = None,
    encoding: str | None = None,
    column: str | None = None,
) -> Tokenizer:
    """A new tokenizer with more merges, whose IDs follow the old ones.

    New tokens keep the boundaries that the old ones keep, unless `split` sets others.

    >>> from minibpe import train
    >>> extend(train("old older", 258), "cold colder", 1).merges
    [(b'o', b'l'), (b'ol', b'd'), (b'c', b'old')]
    """
    if not isinstance(tokenizer, Tokenizer) or not isinstance(tokenizer.model, BPE):
        raise MinibpeError('extend continues BPE. Give it one such as minibpe.load("gpt2") first.')
    require_count("new_tokens", new_tokens, at_least=0)
    if tokenizer.vocab_size + new_tokens > limits.MAX_VOCAB_SIZE:
        raise MinibpeError(f"The limit is {limits.MAX_VOCAB_SIZE:,} tokens. Ask for fewer.")
    splitters = tokenizer.splitters if split is None else split_anew(tokenizer, split)
    pretokenizer = PreTokenizer(tokenizer.added_tokens, tokenizer.normalizers, splitters)
    texts = documents(corpus, encoding=encoding, column=column)
    word_counts, sample = count_corpus(texts, pretokenizer)
    if split is None:
        word_counts = cut_as_vocabulary_does(word_counts, tokenizer)

    old, known = tokenizer.model, tokenizer.get_vocab()
    old_tokens = [""] * tokenizer.vocab_size  # by ID, and some IDs may have no token
    for token, token_id in known.items():
        old_tokens[token_id] = token
    # These stand for other text than they spell, so joining them would make nonsense.
    stand_ins = {old.unk_token, *(BYTE_TOKENS if old.byte_fallback else ())}

    def may_merge(left: str, right: str, token: str) -> bool:
        is_new = token not in known and not spells_mark(right, token, old.end_of_word)
        return is_new and stand_ins.isdisjoint((left, right))

    alphabet = tuple(map(unspell_bytes, old_tokens) if tokenizer.byte_level else old_tokens)
    trace = Trace(
        "bpe", "first", sample, word_counts, alphabet, extends=True, earlier_merges=len(old.merges)
    )
    outset = Outset(ALGORITHMS["bpe"], old_tokens, tokenizer.byte_level, old.end_of_word, old)
    tokens, trace = learn_merges(outset, trace, new_tokens, may_merge)

    new_ids = {token: token_id for token_id, token in enumerate(tokens, tokenizer.vocab_size)}
    model = old.with_tables(old.vocab | new_ids, old.merges + spelled_pairs(tokens, trace))
    trace = note_shortfall(trace, len(tokens), new_tokens, "new tokens", ALGORITHMS["bpe"])
    roles = dict(tokenizer.special_tokens)
    return replace(tokenizer, model=model, splitters=splitters, special_tokens=roles, trace=trace)


def split_anew(tokenizer: Tokenizer, split: SplitChoice) -> tuple[Splitter, ...]:
    """A stage that writes a space or a ▁ stays, since decoding expects it. It no longer cuts."""
    if tokenizer.model.end_of_word:
        raise MinibpeError("This tokenizer marks each word's end, so it must keep its own split.")
    marking = [replace(s, split=False) for s in tokenizer.splitters if isinstance(s, Metaspace)]
    return (*marking, *splitters_for(split, tokenizer.byte_level))
