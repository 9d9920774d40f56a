"""The added and special tokens that the settings list."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from minibpe.errors import warn
from minibpe.formats.json_values import Json, brief, get
from minibpe.formats.reading import Malformed, require_room
from minibpe.formats.roles import content
from minibpe.formats.tokenizer_json.document import read_added_token
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.pipeline.added_tokens import SINGLE_ROLES, AddedToken
from minibpe.tokenizer import Tokenizer


def with_added_tokens(tokenizer: Tokenizer, settings: Json, path: Path) -> Tokenizer:
    """A token that the file lacks gets the next ID. One that has a role is special."""
    listed = listed_tokens(settings)
    if isinstance(tokenizer.model, RankedBPE):
        tokenizer = with_listed_ids(tokenizer, listed)
    added = {token.content: token for token in tokenizer.added_tokens}
    id_of, next_id = tokenizer.get_vocab(), tokenizer.vocab_size

    def add(token: AddedToken) -> None:
        nonlocal next_id
        token_id = id_of.setdefault(token.content, next_id)
        added[token.content], next_id = replace(token, id=token_id), max(next_id, token_id + 1)

    for token in listed:
        add(token)
    if moved := [token for token in listed if id_of[token.content] != token.id]:
        warn(
            f"The settings beside {path} give {moved[0].content!r:.40} the ID {moved[0].id}, which "
            f"does not fit the file. As in transformers, it gets {id_of[moved[0].content]}."
        )
    for token in special_tokens(settings):
        add(replace(added.get(token.content, token), special=True))
    require_room(next_id)
    return replace(tokenizer, added_tokens=tuple(added.values()))


def with_listed_ids(tokenizer: Tokenizer, listed: list[AddedToken]) -> Tokenizer:
    """Beside a rank file, tokens keep their listed IDs, gaps and all, and replace earlier names."""
    vocab, taken = tokenizer.model.vocab, set(tokenizer.model.vocab.values())
    new = {t.id: t for t in listed if t.id not in taken and t.content not in vocab}
    contents = {token.content for token in new.values()}
    kept = [t for t in tokenizer.added_tokens if t.id not in new and t.content not in contents]
    known = contents | {token.content for token in kept}
    roles = {role: token for role, token in tokenizer.special_tokens.items() if str(token) in known}
    return replace(tokenizer, added_tokens=(*kept, *new.values()), special_tokens=roles)


def listed_tokens(settings: Json) -> list[AddedToken]:
    """The tokens that the settings give an ID, in its order."""
    special = {token.content for token in special_tokens(settings)}
    plain = get(settings, "added_tokens", dict, {})
    tokens = [as_token(text, get(plain, text, int), special=text in special) for text in plain]
    for key, entry in get(settings, "added_tokens_decoder", dict, {}).items():
        if not re.fullmatch(r"[0-9]{1,9}", key):
            raise Malformed(f'{brief(key)} in "added_tokens_decoder" is not an ID')
        tokens.append(as_token(entry, int(key), special=get(entry, "special", bool, False)))
    by_content = {token.content: token for token in tokens if token.content}
    return sorted(by_content.values(), key=lambda token: token.id)


def special_tokens(settings: Json) -> list[AddedToken]:
    """The tokens that the settings give a role, such as "pad_token" or "image_token"."""
    keys = [*(f"{role}_token" for role in SINGLE_ROLES), *settings]
    entries = [settings.get(key) for key in dict.fromkeys(keys) if key.endswith("_token")]
    for key in ("extra_special_tokens", "additional_special_tokens"):
        more = settings.get(key)
        entries += more.values() if isinstance(more, dict) else get(settings, key, list, [])
    named = [entry for entry in entries if isinstance(entry, str | dict) and content(entry)]
    return [as_token(entry, 0, special=True) for entry in named]


def as_token(entry: Any, token_id: int, special: bool) -> AddedToken:
    """An entry is a token's text, or an object with its text and some of its options."""
    usual = asdict(AddedToken(content(entry), token_id, special, normalized=not special))
    given = entry if isinstance(entry, dict) else {}
    options = ("normalized", "single_word", "lstrip", "rstrip") & given.keys()
    return read_added_token(usual | {key: given[key] for key in options})
