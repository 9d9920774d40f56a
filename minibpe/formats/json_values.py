"""Values out of JSON that anyone may have written: each is checked before it is used."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

from minibpe.formats.reading import (
    Damaged,
    Malformed,
    NotATokenizer,
    TooLarge,
    Unsupported,
    as_text,
    blaming,
    read_bytes,
)
from minibpe.support import limits

Json = dict[str, Any]
REQUIRED: Any = object()
NESTING = {dict, list}


def read_json(path: Path) -> Json:
    with blaming(path):
        return as_json(read_bytes(path))


def as_json(content: bytes) -> Json:
    too_deep = TooLarge(f"it nests deeper than the limit of {limits.MAX_TOKENIZER_NESTING} levels")
    try:
        document = json.loads(as_text(content))
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Damaged(f"it is cut off, or is not JSON ({str(error)[:80]})") from None
    if not isinstance(document, dict):
        raise NotATokenizer("it is JSON, but not a tokenizer's")
    level: list[Any] = [document]
    for _ in range(limits.MAX_TOKENIZER_NESTING):
        groups = [each.values() if type(each) is dict else each for each in level]
        if NESTING.isdisjoint(map(type, chain.from_iterable(groups))):  # as in a vocabulary
            return document
        level = [item for items in groups for item in items if type(item) in NESTING]
    raise too_deep


def get(part: Any, key: str, kind: type, default: Any = REQUIRED) -> Any:
    """part[key], which must be of this kind. Null counts as absent.

    >>> get({"lstrip": None}, "lstrip", bool, False)
    False
    """
    if not isinstance(part, dict):
        raise Malformed(f'{brief(part)} stands where an object with "{key}" should')
    value = part.get(key)
    if value is None and default is REQUIRED:
        raise Malformed(f'"{key}" is missing')
    if value is None:
        return default
    if type(value) is not kind or (type(value) is int and value < 0):
        raise Malformed(f'"{key}" cannot be {brief(value)}')
    if isinstance(value, str):
        require_unicode(value)
    return value


def require_unicode(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Malformed("it holds half of a surrogate pair, which is not a character") from None


def refuse_other_keys(part: Json, name: str, known: set[str]) -> None:
    for key in sorted(part.keys() - known - {"type"}):
        if part[key] is not None:
            raise Unsupported(f"the option {brief(key)} of {name}")


def brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return text if len(text) <= 40 else text[:40] + "…"
