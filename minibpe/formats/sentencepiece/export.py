"""Write a tokenizer as a SentencePiece .model, or say why sentencepiece would not match it."""

from itertools import product
from typing import Any

from minibpe.errors import MinibpeError, warn
from minibpe.formats.ranked_tokens import first_disagreement, live_merges
from minibpe.formats.sentencepiece import proto
from minibpe.formats.sentencepiece.stages import Settings, symbol_score
from minibpe.models.base import BYTE_TOKENS
from minibpe.models.bpe import BPE
from minibpe.models.scored_bpe import ScoredBPE, every_cut
from minibpe.models.unigram import Unigram
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.text import normalize, split
from minibpe.text.pattern import Pattern
from minibpe.text.quirks.precompiled import Precompiled
from minibpe.text.split import METASPACE, WORD_PATTERNS
from minibpe.tokenizer import Tokenizer

TRAINED_SPLIT = split.FindAll(Pattern(WORD_PATTERNS["metaspace"]))
# Every arrangement of spaces that the stages which we accept can tell apart.
PROBES = ["".join(text) for size in range(1, 5) for text in product("a \n▁", repeat=size)]


def sentencepiece_content(tokenizer: Tokenizer) -> bytes:
    """The file with which sentencepiece gives this tokenizer's IDs."""
    model = tokenizer.model
    if not isinstance(model, BPE | Unigram) or tokenizer.byte_level:
        raise _refusal('it holds only BPE and Unigram over characters, with split="metaspace"')
    settings = _settings(tokenizer, _symbols(tokenizer))
    tokens = _tokens(tokenizer, model)
    special = {token.content for token in tokenizer.added_tokens} | {str(model.unk_token)}
    scores = model.pieces if isinstance(model, Unigram) else _bpe_scores(model, special, settings)
    scores = {token: score for token, score in scores.items() if token != model.unk_token}
    _require_free_cuts(tokenizer, model, scores)

    kinds = dict.fromkeys(special, proto.CONTROL) | dict.fromkeys(scores, proto.NORMAL)
    kinds |= dict.fromkeys(settings.symbols, proto.USER_DEFINED)
    kinds |= dict.fromkeys(BYTE_TOKENS if model.byte_fallback else (), proto.BYTE)
    kinds[str(model.unk_token)] = proto.UNKNOWN
    message = proto.model_message()()
    for token in tokens:
        kind = kinds.get(token, proto.UNUSED)
        message.pieces.add(piece=token.encode(), score=scores.get(token, 0.0), type=kind)
    _describe_model(message.trainer_spec, tokenizer, model)
    message.normalizer_spec.name = b"user_defined" if settings.table else b"identity"
    message.normalizer_spec.precompiled_charsmap = (
        settings.table.charsmap if settings.table else b""
    )
    message.normalizer_spec.add_dummy_prefix = settings.add_dummy_prefix
    message.normalizer_spec.remove_extra_whitespaces = settings.remove_extra_whitespaces
    _warn_of_template(tokenizer)
    return bytes(message.SerializeToString())


def _refusal(reason: str) -> MinibpeError:
    return MinibpeError(f"This cannot be a .model file: {reason}. Save it as .json instead.")


def _tokens(tokenizer: Tokenizer, model: BPE | Unigram) -> list[str]:
    """Every token, in order of ID."""
    vocab = model.vocab | {token.content: token.id for token in tokenizer.added_tokens}
    if added := [token.content for token in tokenizer.added_tokens if not token.special]:
        raise _refusal(
            f"sentencepiece would treat the text around the added {added[0]!r} otherwise"
        )
    if model.unk_token not in model.vocab:
        raise _refusal("sentencepiece needs an unknown token")
    if sorted(vocab.values()) != list(range(len(vocab))):
        raise _refusal("a piece's ID is its position, and these IDs have gaps")
    if any(not token or "\0" in token for token in vocab):
        raise _refusal("sentencepiece allows no piece that is empty or holds the character NUL")
    if model.byte_fallback and not all(token in model.vocab for token in BYTE_TOKENS):
        raise _refusal("byte fallback needs all 256 byte tokens")
    return sorted(vocab, key=vocab.__getitem__)


def _symbols(tokenizer: Tokenizer) -> tuple[str, ...]:
    """The user-defined symbols of a tokenizer that was read from a .model."""
    model = tokenizer.model
    if isinstance(model, Unigram):
        pieces = model.pieces.items()
        return tuple(piece for piece, score in pieces if abs(score - symbol_score(piece)) < 1e-9)
    if not isinstance(model, BPE) or not model.whole_words_first:
        return ()
    # Only a symbol is cut off from whatever follows it. No piece holds a NUL, so that is tried.
    cut = PreTokenizer(splitters=tokenizer.splitters).split
    return tuple(token for token in model.vocab if cut(token + "\0", False) == [token, "\0"])


def _settings(tokenizer: Tokenizer, symbols: tuple[str, ...]) -> Settings:
    """The settings under which sentencepiece prepares text as this tokenizer does."""
    tables = (step for step in tokenizer.normalizers if isinstance(step, Precompiled))
    table = next(tables, None)
    flags = product([True, False], repeat=2)
    candidates = [Settings(table, prefix, tidy, symbols) for prefix, tidy in flags]
    for settings in candidates:
        own_splitters = settings.splitters(tokenizer.model)
        if (settings.normalizers(), own_splitters) == (tokenizer.normalizers, tokenizer.splitters):
            return settings
    _require_known_stages(tokenizer, candidates[0])

    ours = PreTokenizer(normalizers=tokenizer.normalizers, splitters=tokenizer.splitters)
    prepared = ["".join(map(str, ours(text))) for text in PROBES]
    differences = []
    for settings in candidates:
        theirs = PreTokenizer(normalizers=settings.normalizers()).normalize
        differing = [text for text, p in zip(PROBES, prepared, strict=True) if theirs(text) != p]
        if not differing:
            return settings
        differences.append(differing)
    if table and all(text[-1] != "a" for text in differences[0]):
        raise _refusal("sentencepiece drops whitespace at the end of a text, and this keeps it")
    fewest = min(differences, key=len)
    example = next((text for text in fewest if "a" in text), fewest[0])
    closest = PreTokenizer(normalizers=candidates[differences.index(fewest)].normalizers())
    raise _refusal(
        f"sentencepiece marks spaces differently. It would turn {example!r} into "
        f"{closest.normalize(example)!r}, where this tokenizer has "
        f"{prepared[PROBES.index(example)]!r}"
    )


def _require_known_stages(tokenizer: Tokenizer, settings: Settings) -> None:
    """Beside the table, only stages that look at nothing but whitespace can be probed."""
    for step in tokenizer.normalizers:
        is_about_spaces = isinstance(step, normalize.Prepend | normalize.Strip) or (
            isinstance(step, normalize.Replace) and step.pattern.source in (" ", " {2,}")
        )
        if step is not settings.table and not is_about_spaces:
            raise _refusal(f"sentencepiece has no {type(step).__name__} normaliser like this one")
    for splitter in tokenizer.splitters:
        is_known = splitter in (TRAINED_SPLIT, split.WhitespaceSplit())
        if not is_known and not isinstance(splitter, split.Metaspace):
            raise _refusal('sentencepiece cannot split by a pattern; train with split="metaspace"')
    if isinstance(tokenizer.model, BPE) and tokenizer.model.whole_words_first:
        raise _refusal("sentencepiece never looks a whole word up before merging")


def _bpe_scores(model: BPE, special: set[str], settings: Settings) -> dict[str, float]:
    """sentencepiece makes the piece with the best score first, so the score is minus the rank."""
    if isinstance(model, ScoredBPE):
        if set(model.merges) != set(every_cut(list(model.scores))):
            raise _refusal("sentencepiece would join pieces that this merge table leaves apart")
        return model.scores
    if model.end_of_word:
        raise _refusal("it has no end-of-word mark")
    if not model.fuse_unknown and not model.byte_fallback:
        raise _refusal("sentencepiece makes one token of a run of unknown characters")
    merges = live_merges(model)
    made = [left + right for left, right in merges]
    characters = [token for token in model.vocab if len(token) == 1 and token != model.unk_token]
    if clashes := special.intersection([*characters, *made]):
        raise _refusal(f"the special token {min(clashes)!r} is also a piece of ordinary text")
    hidden = {*made, *special, *settings.symbols, *(BYTE_TOKENS if model.byte_fallback else ())}
    ranked = made + [token for token in model.vocab if token not in hidden]
    if (odd := first_disagreement(merges, ranked)) is not None:
        raise _refusal(
            f"it ranks pieces and lists no merges, so sentencepiece would treat {odd!r:.40} "
            "otherwise than this merge table does"
        )
    if missing := set("".join(ranked)) - model.vocab.keys():
        raise _refusal(f"{min(missing)!r} is part of a piece, but is not a piece itself")
    return {token: -float(rank) for rank, token in enumerate(ranked)}


def _require_free_cuts(
    tokenizer: Tokenizer, model: BPE | Unigram, scores: dict[str, float]
) -> None:
    """sentencepiece does not split. That matters if a token could straddle one of our cuts."""
    cutters = [
        s for s in tokenizer.splitters if s == TRAINED_SPLIT or isinstance(s, split.Metaspace)
    ]
    cut = PreTokenizer(splitters=tuple(cutters)).split
    for piece in scores:
        if (METASPACE in piece[1:] or "\n" in piece) and len(cut(piece, False)) > 1:
            raise _refusal(f"sentencepiece would use {piece!r:.40}, which this split cuts in two")
    for mark in (METASPACE, "\n"):
        if mark not in scores and not model.byte_fallback and len(cut(f"a{mark}", False)) > 1:
            raise _refusal(f"{mark!r} is unknown, and sentencepiece would fuse it with other text")


def _describe_model(spec: Any, tokenizer: Tokenizer, model: BPE | Unigram) -> None:
    spec.model_type = proto.BPE if isinstance(model, BPE) else proto.UNIGRAM
    spec.vocab_size, spec.byte_fallback = tokenizer.vocab_size, model.byte_fallback
    roles = {**tokenizer.special_tokens, "unk": model.unk_token}
    for role in ("unk", "bos", "eos", "pad"):
        token = roles.get(role)
        if isinstance(token, str):
            setattr(spec, f"{role}_piece", token.encode())
        token_id = tokenizer.convert_tokens_to_ids(token) if isinstance(token, str) else -1
        setattr(spec, f"{role}_id", token_id)
    spec.unk_surface = tokenizer.decode_bytes([spec.unk_id])


def _warn_of_template(tokenizer: Tokenizer) -> None:
    if around := [*tokenizer.template.before, *tokenizer.template.after]:
        warn(
            f"A .model file leaves out the {' and '.join(tokenizer.convert_ids_to_tokens(around))} "
            "put around each text. sentencepiece adds such tokens with add_bos and add_eos."
        )
