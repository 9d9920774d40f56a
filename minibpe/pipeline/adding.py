"""Give a tokenizer more tokens: ordinary ones, or special ones with their roles."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from minibpe.errors import MinibpeError, require_choice
from minibpe.pipeline.added_tokens import SINGLE_ROLES, AddedToken, Roles, with_additional
from minibpe.pipeline.pretokenizer import checked_tokens
from minibpe.pipeline.vocabulary import Vocabulary
from minibpe.support import limits
from minibpe.text.unicode import unspell_bytes

SpecialTokens = str | Iterable[str] | Mapping[str, str | Iterable[str]]

ROLE_OF_KEY = {  # the keys are those of transformers
    **{f"{role}_token": role for role in SINGLE_ROLES},
    **dict.fromkeys(["additional_special_tokens", "extra_special_tokens"], "additional"),
}


def with_tokens(
    vocabulary: Vocabulary, tokens: list[str], *, byte_level: bool, special: bool
) -> tuple[AddedToken, ...]:
    """The added tokens, with these among them. One that has an ID already keeps it."""
    added = {token.content: token for token in vocabulary.pretokenizer.added_tokens}
    next_id = vocabulary.size
    for content in filter(None, tokens):
        if content in added:
            if special and not added[content].special:
                added[content] = replace(added[content], special=True, normalized=False)
            continue
        token_id = vocabulary.own.get(content, next_id)
        if token_id < next_id and byte_level and unspell_bytes(content) != content.encode():
            raise MinibpeError(
                f"{content!r} already spells the bytes {unspell_bytes(content)!r} in this "
                "vocabulary, so it would not decode. Add it with a neighbouring character."
            )
        next_id = max(next_id, token_id + 1)
        added[content] = AddedToken(content, token_id, special=special, normalized=not special)
    if next_id > limits.MAX_VOCAB_SIZE:
        raise MinibpeError(f"The limit is {limits.MAX_VOCAB_SIZE:,} tokens. Add fewer.")
    return tuple(added.values())


def with_roles(roles: Roles, tokens: SpecialTokens) -> tuple[Roles, list[str]]:
    """The roles after these tokens have taken theirs, and the tokens as a plain list.

    >>> with_roles({"eos": "</s>"}, {"pad_token": "</s>"})
    ({'eos': '</s>', 'pad': '</s>'}, ['</s>'])
    """
    by_key = tokens if isinstance(tokens, Mapping) else {"additional_special_tokens": tokens}
    named = {role: token for role, token in roles.items() if role != "additional"}
    given: list[str] = []
    for key, value in by_key.items():
        require_choice("role", key, ROLE_OF_KEY)
        role, listed = ROLE_OF_KEY[key], checked_tokens(value)
        if "" in listed or (role != "additional" and len(listed) != 1):
            raise MinibpeError(f'{key} cannot be {value!r:.40}. Give a token such as "<pad>".')
        if role != "additional":
            named[role] = listed[0]
        given += listed
    every = [token for value in roles.values() for token in checked_tokens(value)] + given
    return with_additional(named, every), given
