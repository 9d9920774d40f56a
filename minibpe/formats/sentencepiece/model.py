"""Read and write SentencePiece's .model files. Writing is in export.py."""

import math
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from minibpe.errors import MinibpeError
from minibpe.formats.reading import read_bytes
from minibpe.formats.sentencepiece import proto
from minibpe.formats.sentencepiece.stages import Settings, symbol_score
from minibpe.models.base import BYTE_TOKENS
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import recover_merges
from minibpe.models.scored_bpe import ScoredBPE, every_cut, order_of
from minibpe.models.unigram import Unigram
from minibpe.pipeline.added_tokens import AddedToken, Roles, with_additional
from minibpe.support import limits
from minibpe.support.files import PathLike
from minibpe.text.quirks.precompiled import Precompiled
from minibpe.text.split import METASPACE
from minibpe.tokenizer import Tokenizer


class Entry(NamedTuple):
    text: str
    score: float
    kind: int


def read_sentencepiece(path: PathLike) -> Tokenizer:
    """A tokenizer that encodes and decodes as sentencepiece does with this file."""
    message, entries = _parse(read_bytes(Path(path)), path)
    _require_intact(message, entries, path)
    _require_supported(message, entries, path)
    trainer, normalizer = message.trainer_spec, message.normalizer_spec
    charsmap = normalizer.precompiled_charsmap
    try:
        table = Precompiled(charsmap) if charsmap else None
    except MinibpeError:
        raise _damaged(path, "its normalisation table is broken") from None
    symbols = tuple(_texts(entries, proto.USER_DEFINED))
    settings = Settings(
        table, normalizer.add_dummy_prefix, normalizer.remove_extra_whitespaces, symbols
    )
    [unknown] = _texts(entries, proto.UNKNOWN)
    build = _unigram if trainer.model_type == proto.UNIGRAM else _bpe
    model = build(entries, unknown, trainer.byte_fallback)
    special = _texts(entries, proto.UNKNOWN, proto.CONTROL)
    shown = trainer.unk_surface.decode(errors="replace")
    return Tokenizer(
        model,
        added_tokens=tuple(AddedToken(text, model.vocab[text], special=True) for text in special),
        normalizers=settings.normalizers(),
        splitters=settings.splitters(model),
        decoders=settings.decoders(unknown, shown, trainer.byte_fallback),
        special_tokens=_roles(trainer, unknown, special),
    )


def _parse(content: bytes, path: PathLike) -> tuple[Any, list[Entry]]:
    from google.protobuf.message import DecodeError

    try:
        message = proto.model_message().FromString(content)
        if len(message.pieces) > limits.MAX_VOCAB_SIZE:
            raise MinibpeError(
                f"{path} is over the limit of {limits.MAX_VOCAB_SIZE:,} tokens. "
                "Use a smaller vocabulary."
            )
        return message, [Entry(p.piece.decode(), p.score, p.type) for p in message.pieces]
    except (DecodeError, UnicodeDecodeError):
        raise _damaged(path, "it does not parse") from None


def _texts(entries: list[Entry], *kinds: int) -> list[str]:
    return [entry.text for entry in entries if entry.kind in kinds]


def _require_intact(message: Any, entries: list[Entry], path: PathLike) -> None:
    if not message.HasField("trainer_spec") or not message.HasField("normalizer_spec"):
        raise _damaged(path, "its settings are missing")
    counts = Counter(entry.text for entry in entries)
    if odd := [text for text, count in counts.items() if count > 1 or not text]:
        raise MinibpeError(
            f"{path} has a piece that is empty or listed twice: {odd[0]!r:.40}. Take it out."
        )
    if not all(math.isfinite(e.score) and proto.NORMAL <= e.kind <= proto.BYTE for e in entries):
        raise _damaged(path, "a piece has an impossible score or type")
    if len(_texts(entries, proto.UNKNOWN)) != 1:
        raise _damaged(path, "it needs exactly one unknown piece")
    expected_bytes = BYTE_TOKENS if message.trainer_spec.byte_fallback else ()
    if set(_texts(entries, proto.BYTE)) != set(expected_bytes):
        raise _damaged(path, "its byte pieces do not match its settings")


def _damaged(path: PathLike, reason: str) -> MinibpeError:
    return MinibpeError(
        f"{path} is cut off, or is not a SentencePiece model: {reason}. Download or save it again."
    )


def _require_supported(message: Any, entries: list[Entry], path: PathLike) -> None:
    kind = message.trainer_spec.model_type
    is_known = kind in (proto.UNIGRAM, proto.BPE, proto.CHAR)
    features = {
        "a model type other than bpe, unigram and char": not is_known,
        "treat_whitespace_as_suffix": message.trainer_spec.treat_whitespace_as_suffix,
        "spaces that are not written ▁": not message.normalizer_spec.escape_whitespaces,
        "denormalisation rules": message.denormalizer_spec.precompiled_charsmap,
        "BPE with a restricted vocabulary": kind == proto.BPE and _texts(entries, proto.UNUSED),
    }
    for feature, is_used in features.items():
        if is_used:
            raise MinibpeError(
                f"{path} uses {feature}, which minibpe lacks. Run it with sentencepiece."
            )


def _unigram(entries: list[Entry], unknown: str, byte_fallback: bool) -> Unigram:
    vocab = {entry.text: token_id for token_id, entry in enumerate(entries)}
    scores = {text: score if kind == proto.NORMAL else 0.0 for text, score, kind in entries}
    scores |= {symbol: symbol_score(symbol) for symbol in _texts(entries, proto.USER_DEFINED)}
    reserved = frozenset(_texts(entries, proto.UNKNOWN, proto.CONTROL, proto.UNUSED))
    return Unigram(vocab, scores, unknown, byte_fallback, reserved)


def _bpe(entries: list[Entry], unknown: str, byte_fallback: bool) -> BPE:
    """A character model is the same, with no piece to merge into."""
    vocab = {entry.text: token_id for token_id, entry in enumerate(entries)}
    # Llama's runs of ▁ tie. sentencepiece then merges from the left, so the longer run wins.
    by_score = sorted(entries, key=lambda entry: (order_of(entry.score), -len(entry.text)))
    ranked = _texts(by_score, proto.NORMAL)
    symbols = _texts(entries, proto.USER_DEFINED)
    options: dict[str, Any] = {
        "unk_token": unknown,
        "byte_fallback": byte_fallback,
        "fuse_unknown": True,
        "whole_words_first": bool(symbols),
    }
    scores = {entry.text: entry.score for entry in entries if entry.kind == proto.NORMAL}
    made = [piece for piece in ranked if len(piece) > 1 and piece.strip(METASPACE)]
    has_ties = len({order_of(scores[piece]) for piece in made}) < len(made)
    if has_ties or set("".join(ranked)) - {*ranked, *symbols}:
        return ScoredBPE(vocab, every_cut(ranked), scores=scores, **options)
    return BPE(vocab, recover_merges(ranked), **options)


def _roles(trainer: Any, unknown: str, special: list[str]) -> Roles:
    named = {role: getattr(trainer, f"{role}_piece") for role in ("bos", "eos", "pad")}
    spelled = {role: piece.decode(errors="replace") for role, piece in named.items()}
    roles: Roles = {"unk": unknown, **{r: text for r, text in spelled.items() if text in special}}
    return with_additional(roles, special)
