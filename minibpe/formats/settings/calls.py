"""The settings that leave a text's IDs alone: those for batches and chats, and those we carry."""

from dataclasses import replace

from minibpe.formats.json_values import Json, brief, get
from minibpe.formats.reading import Malformed
from minibpe.formats.roles import configured_roles, content
from minibpe.formats.settings.families import LLAMA, class_defaults, family_of
from minibpe.pipeline.added_tokens import SINGLE_ROLES
from minibpe.pipeline.attributes import SIDES
from minibpe.tokenizer import Tokenizer

NO_LIMIT = 10**20  # transformers writes 1e30 where a model has no known length
ROLE_KEYS = {f"{role}_token" for role in SINGLE_ROLES}
# A tokenizer holds these in its own fields, or they say only where it was loaded from.
NOT_CARRIED = {
    *("added_tokens", "added_tokens_decoder", "additional_special_tokens", "extra_special_tokens"),
    *("model_specific_special_tokens", "chat_template", "model_max_length", "max_len"),
    *("padding_side", "truncation_side", "model_type", "name_or_path", "is_local"),
    *("local_files_only", "vocab", "merges", *ROLE_KEYS),
}


def with_call_settings(tokenizer: Tokenizer, settings: Json) -> Tokenizer:
    defaults = class_defaults(settings)
    # AutoTokenizer passes over Llama's class where a file works over bytes, as DeepSeek's does.
    is_misnamed = tokenizer.byte_level and family_of(settings) is LLAMA
    if is_misnamed or "padding" in tokenizer.carried.sections:  # the file's direction comes first
        defaults.pop("padding_side", None)
    settings = defaults | settings
    if not all(isinstance(name, str) for name in get(settings, "model_input_names", list, [])):
        raise Malformed('"model_input_names" must be a list of names')
    templates, tokens = chat_templates(settings), named_tokens(settings)
    unread = {
        key: value
        for key, value in settings.items()
        if key not in NOT_CARRIED and key not in tokens and not key.endswith("_file")
    }
    return replace(
        tokenizer,
        special_tokens=configured_roles(tokenizer, settings),
        named_tokens=tokens,
        chat_template=templates.pop("default", None),
        named_chat_templates=templates,
        padding_side=side(settings, "padding_side", tokenizer.padding_side),
        truncation_side=side(settings, "truncation_side", tokenizer.truncation_side),
        model_max_length=longest_input(settings),
        carried=tokenizer.carried._replace(settings=unread),
    )


def side(settings: Json, key: str, default: str) -> str:
    found: str = get(settings, key, str, default)
    if found not in SIDES:
        raise Malformed(f'"{key}" cannot be {brief(found)}')
    return found


def longest_input(settings: Json) -> int | None:
    length = settings.get("model_max_length", settings.get("max_len"))
    if length is not None and type(length) not in (int, float):
        raise Malformed(f'"model_max_length" cannot be {brief(length)}')
    return int(length) if length is not None and 1 <= length <= NO_LIMIT else None


def chat_templates(settings: Json) -> dict[str, str]:
    """By name. A template with no name is the "default"."""
    found = settings.get("chat_template")
    if isinstance(found, list):
        return {get(each, "name", str): get(each, "template", str) for each in found}
    if isinstance(found, dict):
        return {name: get(found, name, str) for name in found}
    return {} if found is None else {"default": get(settings, "chat_template", str)}


def named_tokens(settings: Json) -> dict[str, str]:
    """Those whose role is the model's own, as in {"image_token": "<image>"}."""
    named = {key: settings[key] for key in settings if key.endswith("_token")}
    for key in ("model_specific_special_tokens", "extra_special_tokens"):
        if isinstance(settings.get(key), dict):
            named |= settings[key]
    return {
        key: content(token)
        for key, token in named.items()
        if key not in ROLE_KEYS and isinstance(token, str | dict)
    }
