"""The boundaries that a vocabulary keeps, though its file may not say so.

SentencePiece cuts words, digits and punctuation apart only while it trains. Llama 2's file has no
split at all: no token holds "12" or "of▁the", so none is needed. To train further in the same way,
we read the rules off the tokens.
"""

from collections import Counter

import regex

from minibpe.tokenizer import Tokenizer

# Each matches the place between two characters. "\0" parts one token from the next.
BOUNDARIES = {
    "before a space": r"(?<=[^\s▁\0])(?=[ ▁])",
    "at a line's edge": r"(?<=[^\s▁\0])(?=\n)|(?<=\n)(?=[^\s▁\0])",
    "between digits": r"(?<=[0-9０-９])(?=[0-9０-９])",
    "between a space and a digit": r"(?<=[ ▁])(?=[0-9０-９])",
    "at a number's edge": r"(?<=[0-9０-９])(?=[\p{L}\p{P}])|(?<=[\p{L}\p{P}])(?=[0-9０-９])",
    "between a letter and punctuation": r"(?<=\p{L})(?=\p{P})|(?<=\p{P})(?=\p{L})",
}
MANY_TOKENS = 10_000


def cut_as_vocabulary_does(word_counts: dict[str, int], tokenizer: Tokenizer) -> dict[str, int]:
    """Cut the words at each kind of boundary that no merge of the tokenizer crosses."""
    # A small vocabulary may just not have got that far. If its split has rules, they decide.
    has_rules = len(tokenizer.words("a,1")) > 1
    if tokenizer.model.end_of_word or (has_rules and len(tokenizer) < MANY_TOKENS):
        return word_counts
    made = [left + right for left, right in tokenizer.merges]
    tokens = b"\0".join(made).decode(errors="replace") if tokenizer.byte_level else "\0".join(made)
    kept = [boundary for boundary in BOUNDARIES.values() if not regex.search(boundary, tokens)]
    if not kept:
        return word_counts
    cuts = regex.compile("|".join(kept))
    counts: Counter[str] = Counter()
    for word, count in word_counts.items():
        for part in cuts.split(word):
            counts[part] += count
    return dict(counts)
