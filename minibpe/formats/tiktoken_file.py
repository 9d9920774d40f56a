"""tiktoken's rank files. Each line is a token's bytes in base64, a space, and its rank and ID.

That is all that the file holds: tiktoken's users pass the split and the special tokens in code.
"""

import re
from base64 import b64encode
from binascii import a2b_base64
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

from minibpe.errors import MinibpeError, warn
from minibpe.formats.ranked_tokens import first_disagreement, live_merges
from minibpe.formats.reading import RANK_LINE, Damaged, Malformed, TooLarge, blaming, read_bytes
from minibpe.formats.roles import with_the_rest
from minibpe.formats.well_known import recognise
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.pipeline.added_tokens import AddedToken, Roles
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.support import limits
from minibpe.support.files import PathLike
from minibpe.text import decode
from minibpe.text.pattern import Pattern
from minibpe.text.split import WORD_PATTERNS, FindAll, Splitter
from minibpe.text.unicode import BYTE_SPELLING, spell_bytes, unspell_bytes
from minibpe.tokenizer import Tokenizer
from minibpe.training.splits import SplitChoice, splitters_for

LINES = re.compile(rb"(?:%s(?:[\r\n]|\Z)|[ \t]*+[\r\n])*+" % RANK_LINE)
GUESSES = {"gpt2": "GPT-2", "gpt4": "GPT-4", "gpt4o": "GPT-4o"}
# A token can be a part of a word that is not one word by itself, as 'l is of 'll.
SURROUNDINGS = list(product(["", "."], ["", "s", "l", "e"]))


def read_tiktoken(path: PathLike, split: SplitChoice | None = None) -> Tokenizer:
    """Without `split`, a published file gets its maker's. Any other's is guessed."""
    content = read_bytes(Path(path))
    with blaming(Path(path)):
        vocab = parse_ranks(content)
    if known := recognise(content):
        own_split = (FindAll(Pattern(known.pattern)),)
        model = RankedBPE(vocab, known.has_no_gaps)
        tokenizer = over_bytes(model, own_split, known.special_tokens, known.roles)
        return tokenizer if split is None else replace(tokenizer, splitters=_splitters(split))
    splitters = _splitters(_guess_split(vocab, path) if split is None else split)
    return over_bytes(RankedBPE(vocab), splitters, {}, {})


def over_bytes(
    model: BPE, splitters: tuple[Splitter, ...], special: dict[str, int], roles: Roles
) -> Tokenizer:
    return Tokenizer(
        model,
        byte_level=True,
        added_tokens=tuple(AddedToken(token, special[token], special=True) for token in special),
        splitters=splitters,
        decoders=(decode.ByteLevel(),),
        special_tokens=with_the_rest(roles, list(special)),
    )


def parse_ranks(content: bytes) -> dict[str, int]:
    """The vocabulary, in order of rank. As in tiktoken, a token listed twice has its later rank."""
    sound_part = next(LINES.finditer(content))[0]
    if content[len(sound_part) :].strip():
        number = len(sound_part.splitlines()) + 1
        raise Damaged(f"it is cut off, or line {number} is not a base64 token and a rank")
    fields = content.split()
    ranks = list(map(int, fields[1::2]))
    try:
        vocab = dict(zip(map(spell_bytes, map(a2b_base64, fields[::2])), ranks, strict=True))
    except ValueError as error:
        raise Malformed(f"a token is not in base64 ({error})") from None
    if len(vocab) < 256:
        missing = set(BYTE_SPELLING) - vocab.keys()
        raise Damaged(f"it is cut off: it lacks {len(missing)} of the 256 bytes")
    if min(ranks) < 0 or max(ranks) >= limits.MAX_VOCAB_SIZE:
        raise TooLarge(f"the limit is {limits.MAX_VOCAB_SIZE:,} tokens, ranked from 0")
    ids = list(vocab.values())
    if len(set(ids)) < len(ids):
        raise Malformed(f"two tokens share the rank {Counter(ids).most_common(1)[0][0]}")
    return vocab if ids == sorted(ids) else dict(sorted(vocab.items(), key=lambda item: item[1]))


def _splitters(split: SplitChoice) -> tuple[Splitter, ...]:
    return splitters_for(split, byte_level=True)


def _guess_split(vocab: dict[str, int], path: PathLike) -> str:
    """The first of the usual splits that can have made every token."""
    for split, model in GUESSES.items():
        if (token := _token_cut_by(split, vocab)) is None:
            warn(
                f"{path} does not name its split, so {model}'s is used, which fits its tokens. "
                f'So may others, with other IDs. To be sure, name one, such as split="{split}".'
            )
            return split
    raise MinibpeError(
        f"{path} does not name its split, and no usual one makes all its tokens, such as "
        f"{token!r:.40}. Give split=: {', '.join(WORD_PATTERNS)}, or a pattern."
    )


def _token_cut_by(split: str, vocab: dict[str, int]) -> str | None:
    cut = PreTokenizer(splitters=_splitters(split)).split
    for token in vocab:
        text = unspell_bytes(token).decode(errors="replace")
        words = (before + text + after for before, after in SURROUNDINGS)
        if "\ufffd" not in text and all(len(cut(word, at_start=True)) > 1 for word in words):
            return text
    return None


def tiktoken_content(tokenizer: Tokenizer) -> bytes:
    """The rank file that makes tiktoken encode as this tokenizer does, given the same split.

    >>> from minibpe import train
    >>> tiktoken_content(train("old older oldest", 258)).splitlines()[-2:]
    [b'b2w= 256', b'b2xk 257']
    """
    vocab = _ranks(tokenizer)
    _warn_of_losses(tokenizer)
    encoded = (b64encode(unspell_bytes(token)) or b"=" for token in vocab)  # "=" is an empty token
    return b"".join(b"%s %d\n" % line for line in zip(encoded, vocab.values(), strict=True))


def _ranks(tokenizer: Tokenizer) -> dict[str, int]:
    model = tokenizer.model
    if not isinstance(model, BPE) or not tokenizer.byte_level:
        raise _refusal("it holds only BPE over bytes")
    if model.end_of_word:
        raise _refusal("it has no end-of-word mark")
    if tokenizer.normalizers:
        raise _refusal("it has no normaliser, and this tokenizer rewrites the text")
    if added := [token.content for token in tokenizer.added_tokens if not token.special]:
        raise _refusal(f"it has no added tokens, such as {added[0]!r}")
    if "".join(tokenizer.words(sample := "One,  two\n")) != sample:
        raise _refusal("it cannot add or drop spaces, as this tokenizer's split does")

    if missing := [byte for byte in BYTE_SPELLING if byte not in model.vocab]:
        raise _refusal(f"it needs all 256 bytes, and this vocabulary lacks {len(missing)}")
    is_among_ranks = any(token.content in model.vocab for token in tokenizer.added_tokens)
    if isinstance(model, RankedBPE) and not is_among_ranks:  # it encodes as tiktoken does already
        return model.vocab

    merges = live_merges(model)
    made = {*BYTE_SPELLING, *map("".join, merges)}
    special = {token.content for token in tokenizer.added_tokens} - made
    ranked = sorted(model.vocab.keys() - special, key=model.vocab.__getitem__)
    odd = first_disagreement(merges, ranked)
    if odd is None and not model.whole_words_first:
        odd = next((token for token in ranked if token not in made), None)
    if odd is not None:
        raise _refusal(
            "it ranks tokens by ID and lists no merges, so tiktoken would treat "
            f"{unspell_bytes(odd)!r:.40} otherwise than this merge table does"
        )
    return {token: model.vocab[token] for token in ranked}


def _refusal(reason: str) -> MinibpeError:
    return MinibpeError(f"This cannot be a .tiktoken file: {reason}. Save it as .json instead.")


def _warn_of_losses(tokenizer: Tokenizer) -> None:
    losses = []
    split = next((name for name in WORD_PATTERNS if _splitters(name) == tokenizer.splitters), None)
    if split is None:
        losses.append("the split (give tiktoken this tokenizer's own pattern)")
    elif split != "gpt2":
        losses.append(f'the split (load it with split="{split}")')
    if special := {token.content: token.id for token in tokenizer.added_tokens}:
        more = ", …" if len(special) > 5 else ""
        listed = ", ".join(f"{token!r}: {special[token]}" for token in list(special)[:5])
        losses.append(f"the special tokens (give tiktoken special_tokens={{{listed}{more}}})")
    if losses:
        message = f"A .tiktoken file leaves out {' and '.join(losses)}. A .json holds everything."
        warn(message)
