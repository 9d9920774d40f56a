"""Which special token plays which role. A tokenizer.json does not say, but its neighbours may."""

from collections import ChainMap
from collections.abc import Container
from typing import Any

from minibpe.formats.json_values import Json, brief, get
from minibpe.formats.reading import Malformed
from minibpe.formats.settings.families import END_OF_TEXT
from minibpe.pipeline.added_tokens import ROLES, SINGLE_ROLES, Roles, guess_roles, with_additional
from minibpe.tokenizer import Tokenizer


def usual_roles(tokenizer: Tokenizer, pad: str = "") -> Roles:
    """The roles that transformers gives to each family's tokens. A file may name its `pad`."""
    specials = [token.content for token in tokenizer.added_tokens if token.special]
    roles = guess_roles(specials)
    around = tokenizer.template.before + tokenizer.template.after
    template = [tokenizer.convert_ids_to_tokens(token_id) for token_id in around]
    if roles.get("eos") == END_OF_TEXT:  # GPT-2 and CLIP
        roles = {"bos": END_OF_TEXT, "unk": END_OF_TEXT, **roles}
    if template == ["<|startoftext|>", END_OF_TEXT]:  # CLIP
        roles = {"pad": END_OF_TEXT, **roles}
    if template == ["<s>", "</s>"]:  # RoBERTa and XLM-R
        roles = {"cls": "<s>", "sep": "</s>", **roles}
    if tokenizer.model.unk_token:
        roles["unk"] = tokenizer.model.unk_token
    if pad and pad in tokenizer.get_vocab():
        roles["pad"] = pad
    return with_the_rest(roles, specials)


def configured_roles(tokenizer: Tokenizer, settings: Json) -> Roles:
    """The tokenizer's roles, overruled by the settings wherever they name one of its tokens."""
    known = ChainMap(tokenizer.model.vocab, {t.content: t.id for t in tokenizer.added_tokens})
    roles = dict(tokenizer.special_tokens)
    for role in SINGLE_ROLES:
        if settings.get(f"{role}_token", "") is None:
            roles.pop(role, None)
        elif (token := content(settings.get(f"{role}_token", ""))) and token in known:
            roles[role] = token
    listed = settings.get("additional_special_tokens") or settings.get("extra_special_tokens")
    named = map(content, listed) if isinstance(listed, list) else ()
    in_order = [token for token in named if token in known]
    specials = [token.content for token in tokenizer.added_tokens if token.special]
    return with_the_rest(roles, [*in_order, *specials])


def content(token: Any) -> str:
    return token if isinstance(token, str) else get(token, "content", str)


def with_the_rest(roles: Roles, specials: list[str]) -> Roles:
    """The roles in their usual order, and then the additional tokens."""
    named = {role: roles[role] for role in SINGLE_ROLES if role in roles}
    return with_additional(named, specials)


def checked_roles(roles: Json, known: Container[str]) -> Roles:
    for role, value in roles.items():
        tokens = get(roles, role, list) if role == "additional" else [value]
        if role not in ROLES or not all(isinstance(t, str) and t in known for t in tokens):
            raise Malformed(f"the role {brief(role)} cannot go to {brief(value)}")
    return roles
