"""The model of a tokenizer.json, in and out."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from minibpe.errors import MinibpeError
from minibpe.formats.json_values import Json, brief, get, refuse_other_keys, require_unicode
from minibpe.formats.reading import Malformed, Unsupported, require_room
from minibpe.models.base import Model
from minibpe.models.bpe import BPE
from minibpe.models.lookup import Lookup
from minibpe.models.unigram import Unigram
from minibpe.models.wordpiece import WordPiece

ROLES_KEY = "special_token_roles"  # ours. The model is where tokenizers lets an extra key pass
KIND_BY_KEY = {"merges": "BPE", "unk_id": "Unigram", "max_input_chars_per_word": "WordPiece"}
# With no unknown token, tokenizers silently drops unknown characters. With an absent one it raises.
NO_UNKNOWN = "<this tokenizer has no unknown token>"


def read_model(part: Json, reserved: frozenset[str]) -> Model:
    """Ordinary text never matches the `reserved` tokens."""
    untyped = next((name for key, name in KIND_BY_KEY.items() if key in part), "WordLevel")
    name = get(part, "type", str, untyped)  # older files do not say
    if name not in KINDS:
        raise Unsupported(f"the model {brief(name)}")
    refuse_other_keys(part, name, {*KINDS[name].options, "vocab", ROLES_KEY})
    return KINDS[name].read(part, reserved)


def write_model(model: Model, vocab: dict[str, int], unknown: str | None) -> Json:
    for name, kind in KINDS.items():
        if isinstance(model, kind.model):
            return {"type": name, **kind.write(model, vocab, unknown)}
    raise MinibpeError(f"tokenizer.json has no model like {type(model).__name__}.")


def vocab_and_unknown(part: Json) -> tuple[dict[str, int], str | None]:
    vocab, unknown = checked_vocab(get(part, "vocab", dict)), get(part, "unk_token", str, None)
    return vocab, unknown if unknown in vocab else None


def read_lookup(part: Json, reserved: frozenset[str]) -> Lookup:
    return Lookup(*vocab_and_unknown(part), reserved)


def read_wordpiece(part: Json, reserved: frozenset[str]) -> WordPiece:
    prefix = get(part, "continuing_subword_prefix", str)
    longest = get(part, "max_input_chars_per_word", int)
    return WordPiece(*vocab_and_unknown(part), prefix, longest, reserved)


def read_bpe(part: Json, reserved: frozenset[str]) -> BPE:
    vocab, unknown = vocab_and_unknown(part)
    for option in ("dropout", "continuing_subword_prefix"):
        if part.get(option):
            raise Unsupported(f'the option "{option}" of BPE')
    model = BPE(
        vocab,
        read_merges(get(part, "merges", list), allow_empty="" in vocab),
        unknown,
        end_of_word=get(part, "end_of_word_suffix", str, ""),
        byte_fallback=get(part, "byte_fallback", bool, False),
        fuse_unknown=get(part, "fuse_unk", bool, False),
        whole_words_first=get(part, "ignore_merges", bool, False),
    )
    return checked_bpe(model)


def read_unigram(part: Json, reserved: frozenset[str]) -> Unigram:
    rows = get(part, "vocab", list)
    for row in rows:
        match row:
            case [str(), float() | int() as score] if abs(score) < 1e300:
                pass
            case _:
                raise Malformed(f"{brief(row)} in the vocabulary is not a token and its score")
    tokens = [token for token, _ in rows]
    vocab = checked_vocab({token: token_id for token_id, token in enumerate(tokens)})
    if len(vocab) < len(tokens):
        repeated = Counter(tokens).most_common(1)[0][0]
        raise Unsupported(f"a vocabulary that lists {brief(repeated)} twice")
    unknown_id = get(part, "unk_id", int, None)
    if unknown_id is not None and unknown_id >= len(tokens):
        raise Malformed('"unk_id" is outside the vocabulary')
    unknown = None if unknown_id is None else tokens[unknown_id]
    scores = {token: as_tokenizers_reads(score) for token, score in rows}
    return Unigram(vocab, scores, unknown, get(part, "byte_fallback", bool, False), reserved)


def as_tokenizers_reads(score: float) -> float:
    """Its JSON parser rounds twice, and the last bit decides between splits that tie.

    >>> as_tokenizers_reads(-10.819671630859375)
    -10.819671630859377
    """
    whole, point, decimals = repr(score).partition(".")
    if not point or "e" in decimals:
        return float(score)
    return float(whole + decimals) / 10.0 ** len(decimals)


def score_to_write(score: float) -> float:
    if as_tokenizers_reads(score) == score:
        return score
    nearby = (score + steps * math.ulp(score) for steps in (-1, 1, -2, 2))
    return next((each for each in nearby if as_tokenizers_reads(each) == score), score)


def checked_vocab(vocab: dict[str, Any]) -> dict[str, int]:
    ids = vocab.values()
    if set(map(type, ids)) - {int} or min(ids, default=0) < 0:
        raise Malformed("the vocabulary's IDs are not all whole numbers from 0 up")
    require_room(max(ids, default=0) + 1)
    if len(set(ids)) < len(vocab):
        raise Unsupported(f"two tokens that share the ID {Counter(ids).most_common(1)[0][0]}")
    require_unicode("".join(vocab))
    return vocab


def read_merges(rows: list[Any], allow_empty: bool = False) -> list[tuple[str, str]]:
    """A merge is written "a b" or ["a", "b"]. "#version: 0.2" is a header, and "# #" a merge."""
    merges = []
    for row in rows:
        if type(row) is str and "#" in row and row.startswith("#version"):  # `in` is quicker
            continue
        match row.split(" ") if type(row) is str else row:
            case [left, right] if left and right and type(left) is type(right) is str:
                merges.append((left, right))
            case [str(), str()] if allow_empty:
                pass  # no text holds an empty token, so its merges never apply
            case _:
                raise Malformed(f"the merge {brief(row)} is not a pair of tokens")
    return merges


def checked_bpe(model: BPE) -> BPE:
    try:
        _ = model.merge_ids
    except KeyError as error:
        token = brief(error.args[0])
        raise Malformed(f"a merge needs {token}, which is not in the vocabulary") from None
    return model


def write_lookup(model: Lookup, vocab: dict[str, int], unknown: str) -> Json:
    return {"unk_token": unknown, "vocab": vocab}


def write_wordpiece(model: WordPiece, vocab: dict[str, int], unknown: str) -> Json:
    return {
        "unk_token": unknown,
        "continuing_subword_prefix": model.prefix,
        "max_input_chars_per_word": model.max_word_length,
        "vocab": vocab,
    }


def write_bpe(model: BPE, vocab: dict[str, int], unknown: str | None) -> Json:
    return {
        "dropout": None,
        "unk_token": unknown,
        "continuing_subword_prefix": None,
        "end_of_word_suffix": model.end_of_word or None,
        "fuse_unk": model.fuse_unknown,
        "byte_fallback": model.byte_fallback,
        "ignore_merges": model.whole_words_first,
        "vocab": vocab,
        "merges": model.merges,
    }


def write_unigram(model: Unigram, vocab: dict[str, int], unknown: str) -> Json:
    if list(vocab.values()) != list(range(len(vocab))):
        raise MinibpeError("tokenizer.json cannot hold this Unigram model's IDs, which have gaps.")
    return {
        "unk_id": vocab.get(unknown),
        "byte_fallback": model.byte_fallback,
        "vocab": [(token, score_to_write(model.scores.get(token, 0.0))) for token in vocab],
    }


class Kind(NamedTuple):
    model: type[Model]
    read: Callable[[Json, frozenset[str]], Model]
    write: Callable[..., Json]
    options: set[str]


BPE_OPTIONS = {
    *("merges", "dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix"),
    *("fuse_unk", "byte_fallback", "ignore_merges"),
}
WORDPIECE_OPTIONS = {"unk_token", "continuing_subword_prefix", "max_input_chars_per_word"}
KINDS = {
    "BPE": Kind(BPE, read_bpe, write_bpe, BPE_OPTIONS),
    "Unigram": Kind(Unigram, read_unigram, write_unigram, {"unk_id", "byte_fallback"}),
    "WordPiece": Kind(WordPiece, read_wordpiece, write_wordpiece, WORDPIECE_OPTIONS),
    "WordLevel": Kind(Lookup, read_lookup, write_lookup, {"unk_token"}),
}
