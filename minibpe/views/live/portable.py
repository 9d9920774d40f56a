"""What a live view saves, so that an exported page can redraw it with no kernel.

Chiefly that is a byte-level BPE tokenizer as plain data, for course/publishing/static/typing.js.
"""

import json
import re
from hashlib import sha256
from typing import Any

from minibpe.formats.well_known import LLAMA3_PATTERN, QWEN_PATTERN
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.text.split import WORD_PATTERNS, FindAll
from minibpe.text.unicode import BYTE_SPELLING
from minibpe.tokenizer import Tokenizer
from minibpe.views.draw import Html, tag

Tables = dict[str, Any]

MAX_SAVED_MERGES = 16_384  # a merge adds about 8 bytes to the notebook
PUBLISHED = {  # the names that load() knows, and the checksum of each one
    "gpt2": "6c5a2a8ed51035e2",
    "gpt-4": "060c87e3e1c715da",
    "gpt-4o": "499f115bf090cbaf",
    "qwen": "c2496ead089a23c3",
}
EXACT_SPLITS = {  # the patterns that mean just the same after `in_javascript`
    *(WORD_PATTERNS[name] for name in ("gpt2", "gpt4", "gpt4o", "none")),
    *(LLAMA3_PATTERN, QWEN_PATTERN),
}


def redrawn(*children: object) -> Html:
    """The part of a picture that a page draws again as the reader types."""
    return tag("div", *children, class_="minibpe-redrawn")


def saved_vocabulary(tokenizer: Tokenizer) -> Tables | str | None:
    """What a saved output carries: small tables whole, published ones by name, and no others."""
    model = tokenizer.model
    is_small = isinstance(model, BPE) and model.merge_count <= MAX_SAVED_MERGES
    return tables_of(tokenizer) if is_small else published_name(tokenizer)


def published_name(tokenizer: Tokenizer) -> str | None:
    """Ranked tokens decide their merges, which take a second to work out."""
    model = tokenizer.model
    is_ranked = isinstance(model, RankedBPE) and only_merges_bytes(tokenizer, model)
    content = [split_of(tokenizer), model.vocab] if is_ranked else tables_of(tokenizer)
    checksum = sha256(json.dumps(content).encode()).hexdigest()[:16]
    return next((name for name, known in PUBLISHED.items() if known == checksum), None)


def tables_of(tokenizer: Tokenizer) -> Tables | None:
    """None, unless splitting and merging bytes is all that the tokenizer does.

    Tokens are numbered as they are made: the 256 bytes, and then one for each merge. "merges" is
    those numbers in pairs, in hex. "ids" is their IDs in that order, as runs of [first, last].

    >>> from minibpe import train
    >>> tables = tables_of(train("old older oldest", 258))
    >>> tables["merges"], tables["ids"]
    ('6f 6c 100 64', [[0, 257]])
    """
    model, split = tokenizer.model, split_of(tokenizer)
    if not isinstance(model, BPE) or split is None or not only_merges_bytes(tokenizer, model):
        return None
    tokens = [*BYTE_SPELLING, *(left + right for left, right in model.merges)]
    number_of = {token: number for number, token in reversed(list(enumerate(tokens)))}
    pairs: list[int] = []
    for made, pair in enumerate(model.merges, start=len(BYTE_SPELLING)):
        numbers = [number_of.get(part, made) for part in pair]
        if max(numbers) >= made:  # a hand-made table may use a token before it makes it
            return None
        pairs += numbers
    if not all(token in model.vocab for token in tokens):
        return None
    return {
        "split": in_javascript(split),
        "merges": " ".join(f"{number:x}" for number in pairs),
        "ids": runs([model.vocab[token] for token in tokens]),
    }


def only_merges_bytes(tokenizer: Tokenizer, model: BPE) -> bool:
    bytes_and_merges = len(BYTE_SPELLING) + model.merge_count
    reaches_every_token = isinstance(model, RankedBPE) and len(model.vocab) == bytes_and_merges
    return (
        tokenizer.byte_level
        and all(token.special for token in tokenizer.added_tokens)
        and not (tokenizer.normalizers or tokenizer.template.before or tokenizer.template.after)
        and not model.end_of_word
        and (reaches_every_token or not model.whole_words_first)
    )


def split_of(tokenizer: Tokenizer) -> str | None:
    match tokenizer.splitters:
        case ():
            return WORD_PATTERNS["none"]
        case (FindAll(pattern),) if pattern.is_regex and pattern.source in EXACT_SPLITS:
            return pattern.source
    return None


def in_javascript(pattern: str) -> str:
    r"""There, \s takes in U+FEFF and leaves out U+0085, and older browsers have no (?i:...).

    >>> print(in_javascript(r"(?i:'s|'t)|\s+"))
    (?:'[sSſ]|'[tT])|\p{White_Space}+
    """
    pattern = pattern.replace("[sdmt]", "s|d|m|t")
    pattern = re.sub(r"\(\?i:(.*?)\)", lambda group: f"(?:{in_any_case(group[1])})", pattern)
    return pattern.replace(r"\s", r"\p{White_Space}").replace(r"\S", r"\P{White_Space}")


def in_any_case(letters: str) -> str:
    either = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", letters)
    return either.replace("[sS]", "[sSſ]")  # the long s is an s too


def runs(ids: list[int]) -> list[list[int]]:
    """
    >>> runs([5, 6, 7, 0, 1])
    [[5, 7], [0, 1]]
    """
    found: list[list[int]] = []
    for token_id in ids:
        if found and found[-1][1] == token_id - 1:
            found[-1][1] = token_id
        else:
            found.append([token_id, token_id])
    return found
