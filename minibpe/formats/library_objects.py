"""A tokenizer from tokenizers or transformers, by way of the tokenizer.json that it would save."""

from dataclasses import replace
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.formats.json_values import Json, as_json
from minibpe.formats.reading import blaming
from minibpe.formats.settings.calls import ROLE_KEYS, with_call_settings
from minibpe.formats.tokenizer_json.document import from_document, warn_of_batch_settings
from minibpe.models.unigram import Unigram
from minibpe.pipeline.attributes import Carried
from minibpe.tokenizer import Tokenizer

ASSIGNABLE = (
    *("chat_template", "padding_side", "truncation_side", "model_max_length"),
    *("model_input_names", "clean_up_tokenization_spaces"),
)


def from_object(source: Any) -> Tokenizer:
    name, backend = type(source).__name__, getattr(source, "backend_tokenizer", source)
    if not hasattr(backend, "to_str"):
        raise MinibpeError(
            'load takes a name such as "gpt2", a path, a tokenizers.Tokenizer, or a transformers '
            f"tokenizer that is built on one, not {name}."
        )
    try:
        saved = backend.to_str()
    except Exception as error:  # tokenizers raises no narrower kind
        raise MinibpeError(
            f"Cannot load this {name}: {error}. Take out the stages that are written in Python."
        ) from error
    with blaming(f"this {name}"):
        document = as_json(saved.encode())
        tokenizer = from_document(document)
        if isinstance(tokenizer.model, Unigram):  # these scores are exact, unlike a file's
            tokenizer.model = replace(tokenizer.model, scores=dict(document["model"]["vocab"]))
        if backend is source:  # in transformers, they are only left over from the last call
            warn_of_batch_settings(document, f"This {name}")
            return tokenizer
        return with_call_settings(replace(tokenizer, carried=Carried({}, {})), settings_of(source))


def settings_of(source: Any) -> Json:
    """What a tokenizer of transformers was made with, and then whatever was assigned to it."""
    made_with = {key: value for key, value in source.init_kwargs.items() if is_json(value)}
    assigned = {name: getattr(source, name) for name in ASSIGNABLE}
    return made_with | assigned | dict.fromkeys(ROLE_KEYS) | dict(source.special_tokens_map)


def is_json(value: object) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(is_json, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)
