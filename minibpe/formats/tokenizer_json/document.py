"""Hugging Face's tokenizer.json, in and out. The files beside this handle its larger parts."""

import json
import re
from collections import ChainMap
from dataclasses import asdict, replace
from typing import Any

from minibpe.errors import MinibpeError, warn
from minibpe.formats.json_values import Json, brief, get, refuse_other_keys
from minibpe.formats.reading import Malformed, NotATokenizer, Unsupported, require_room
from minibpe.formats.roles import checked_roles, usual_roles
from minibpe.formats.tokenizer_json import stages
from minibpe.formats.tokenizer_json.models import NO_UNKNOWN, ROLES_KEY, read_model, write_model
from minibpe.formats.tokenizer_json.patterns import OUTER_WHITESPACE
from minibpe.formats.tokenizer_json.template import read_template, write_template
from minibpe.formats.tokenizer_json.version2 import as_version1
from minibpe.models.base import BYTE_TOKENS, Model
from minibpe.models.bpe import BPE
from minibpe.models.scored_bpe import ScoredBPE
from minibpe.models.unigram import Unigram
from minibpe.pipeline.added_tokens import AddedToken
from minibpe.pipeline.attributes import SIDES, Carried
from minibpe.pipeline.pretokenizer import PreTokenizer
from minibpe.text import decode
from minibpe.text.pattern import Pattern
from minibpe.text.unicode import BYTE_SPELLING, spell_bytes, unspell_bytes
from minibpe.tokenizer import Tokenizer

SECTIONS = {
    *("version", "truncation", "padding", "added_tokens", "normalizer", "pre_tokenizer"),
    *("post_processor", "decoder", "model"),
}
BATCH_SECTIONS = ("truncation", "padding")
TOKEN_OPTIONS = ("special", "normalized", "single_word", "lstrip", "rstrip")
# CLIP's file leaves </w> in decoded text. transformers takes it out in Python, as these do.
CLIP_DECODERS = (
    decode.ByteLevel(),
    decode.Replace(Pattern("</w>", is_regex=False), " "),
    decode.Replace(Pattern(OUTER_WHITESPACE), ""),
)


def warn_of_batch_settings(document: Json, source: object) -> None:
    if settings := [key for key in BATCH_SECTIONS if document.get(key)]:
        warn(
            f"{source} asks for {' and '.join(settings)}, which minibpe, like transformers, leaves "
            "to each call: tokenizer(texts, padding=True, truncation=True, max_length=...)."
        )


def from_document(document: Json) -> Tokenizer:
    if not isinstance(document.get("model"), dict):
        raise NotATokenizer('it has no "model", so it is not a tokenizer.json')
    version = get(document, "version", str, "1.0")
    if version not in ("1.0", "2.0"):
        raise Unsupported(f"version {brief(version)} of tokenizer.json")
    if version == "2.0":
        document = as_version1(document)
    refuse_other_keys(document, "tokenizer.json", SECTIONS)
    listed = [read_added_token(each) for each in get(document, "added_tokens", list, [])]
    model = read_model(document["model"], frozenset(t.content for t in listed if t.special))
    added = numbered(listed, model.vocab)
    moved = [token.content for token in listed if token.content and token not in added]
    if moved and version == "1.0":  # tokenizers 1.0 itself lists new tokens from 0
        warn(f"The added token {moved[0]!r} is listed wrongly. It gets the ID tokenizers gives it.")
    new_ids = [token.id for token in added if token.content not in model.vocab]
    ids = {*model.vocab.values(), *new_ids}
    if len(ids) < len(model.vocab) + len(new_ids):
        raise Malformed("an added token has the ID of another token")
    require_room(len(ids))

    splitters, byte_level = stages.read_splitters(document.get("pre_tokenizer"))
    tokenizer = Tokenizer(
        model,
        byte_level,
        tuple(added),
        stages.read_normalizers(document.get("normalizer")),
        splitters,
        read_template(document.get("post_processor"), ids),
    )
    if version == "2.0":  # the respelled post-processor is not fit to be written back
        tokenizer.template = replace(tokenizer.template, source=None)
    tokenizer.decoders = read_decoders(document.get("decoder"), tokenizer)
    known = ChainMap(model.vocab, {token.content: token.id for token in added})
    if (roles := get(document["model"], ROLES_KEY, dict, None)) is None:
        roles = usual_roles(tokenizer, pad=get(document.get("padding") or {}, "pad_token", str, ""))
    tokenizer.special_tokens = checked_roles(roles, known)
    return with_batch_sections(tokenizer, document)


def with_batch_sections(tokenizer: Tokenizer, document: Json) -> Tokenizer:
    """As in transformers, their directions hold for every call. The rest is only carried."""
    sections = {name: get(document, name, dict) for name in BATCH_SECTIONS if document.get(name)}
    for name, section in sections.items():
        if (side := get(section, "direction", str, "Right").lower()) not in SIDES:
            raise Malformed(f"the direction of its {name} cannot be {brief(side)}")
        setattr(tokenizer, f"{name}_side", side)
    return replace(tokenizer, carried=Carried({}, sections))


def batch_section(tokenizer: Tokenizer, name: str) -> Json | None:
    if not (section := tokenizer.carried.sections.get(name)):
        return None
    changed = {"direction": getattr(tokenizer, f"{name}_side").title()}
    if name == "padding" and tokenizer.pad_token:
        changed |= {"pad_token": tokenizer.pad_token, "pad_id": tokenizer.pad_token_id}
    return section | changed


def read_added_token(part: Any) -> AddedToken:
    content, token_id = get(part, "content", str), get(part, "id", int)
    refuse_other_keys(part, "an added token", {"content", "id", *TOKEN_OPTIONS})
    return AddedToken(content, token_id, **{key: get(part, key, bool) for key in TOKEN_OPTIONS})


def numbered(tokens: list[AddedToken], vocab: dict[str, int]) -> dict[AddedToken, None]:
    """tokenizers disregards the listed IDs: a token has its ID in the model, or the next one."""
    by_content = {token.content: token for token in tokens if token.content}
    new = [content for content in by_content if content not in vocab]
    id_of = ChainMap(vocab, {content: len(vocab) + index for index, content in enumerate(new)})
    return dict.fromkeys(replace(token, id=id_of[key]) for key, token in by_content.items())


def tokenizer_json_content(tokenizer: Tokenizer) -> bytes:
    added = sorted(tokenizer.added_tokens, key=lambda token: token.id)
    every_token = tokenizer.model.vocab | {token.content: token.id for token in added}
    # Where tokenizers would number the added tokens otherwise, the model has to hold them.
    vocab = tokenizer.model.vocab
    vocab = vocab if list(numbered(added, vocab)) == added else every_token
    vocab = dict(sorted(vocab.items(), key=lambda item: item[1]))
    endings = ("", tokenizer.model.end_of_word)
    has_bytes = all(byte + ending in vocab for byte in BYTE_SPELLING for ending in endings)
    knows_every_text = isinstance(tokenizer.model, BPE) and tokenizer.byte_level and has_bytes
    unknown = tokenizer.model.unk_token or (None if knows_every_text else NO_UNKNOWN)
    model = write_model(model_to_write(tokenizer), vocab, unknown)
    document = {
        "version": "1.0",
        "truncation": batch_section(tokenizer, "truncation"),
        "padding": batch_section(tokenizer, "padding"),
        "added_tokens": [asdict(token) for token in added],
        "normalizer": stages.sequence(
            [*map(stages.write_stage, tokenizer.normalizers)], "normalizers"
        ),
        "pre_tokenizer": stages.write_splitters(tokenizer.splitters, tokenizer.byte_level),
        "post_processor": write_template(
            tokenizer.template, {i: t for t, i in every_token.items()}
        ),
        "decoder": write_decoders(tokenizer),
        "model": {"type": model["type"], ROLES_KEY: tokenizer.special_tokens, **model},
    }
    return json.dumps(document, ensure_ascii=False, indent=2).encode() + b"\n"


def model_to_write(tokenizer: Tokenizer) -> Model:
    """tokenizers lets the text "<0x41>" match that byte token, unless its score rules it out."""
    model = tokenizer.model
    if isinstance(model, ScoredBPE):
        if loose := {part for pair in model.merges for part in pair} - model.vocab.keys():
            raise MinibpeError(
                f"This cannot be a tokenizer.json: {min(loose)!r} is part of a piece, but is not "
                "a piece itself. Append it to the .model as a piece, and load that again."
            )
        warn(
            "A tokenizer.json cannot give two merges one rank. Where pieces of equal score "
            "overlap, it will give other IDs than this tokenizer. A .model keeps the ties."
        )
    if not (isinstance(model, Unigram) and model.byte_fallback and tokenizer.trace):
        return model
    hopeless = len("<0x41>") * min(model.scores.values()) // 1 - 1
    return replace(model, scores=model.scores | dict.fromkeys(BYTE_TOKENS, hopeless))


def write_decoders(tokenizer: Tokenizer) -> Json | None:
    if tokenizer.decoders is None:
        return None
    parts = [stages.write_stage(decoder) for decoder in tokenizer.decoders]
    if decode.ByteLevel() in tokenizer.decoders:
        parts = [*respellings(tokenizer).values(), *parts]
    return stages.sequence(parts, "decoders") or {"type": "Fuse"}


def read_decoders(part: Any, tokenizer: Tokenizer) -> tuple[decode.Decoder, ...] | None:
    if part is not None and get(part, "type", str, "") == "Sequence":
        ours = respellings(tokenizer)
        listed = get(part, "decoders", list)
        rest = [each for each in listed if each != ours.get(get(each, "content", str, ""))]
        part = {**part, "decoders": rest}
    decoders = stages.read_decoders(part)
    model = tokenizer.model
    is_clip = model.end_of_word == "</w>" and "<|startoftext|>" in model.vocab
    return CLIP_DECODERS if is_clip and decoders == CLIP_DECODERS[:1] else decoders


def respellings(tokenizer: Tokenizer) -> dict[str, Json]:
    """Decoders that only tokenizers needs: it takes the é of an added "café" for a byte."""
    pretokenizer, parts = PreTokenizer(normalizers=tokenizer.normalizers), {}
    for token in tokenizer.added_tokens if tokenizer.byte_level else ():
        text = pretokenizer.spelling(token)
        is_plain = token.special or token.content not in tokenizer.model.vocab
        if is_plain and unspell_bytes(text) != text.encode():
            exactly, spelled = Pattern(rf"\A{re.escape(text)}\z"), spell_bytes(text.encode())
            parts[spelled] = stages.write_stage(decode.Replace(exactly, spelled))
    return parts
