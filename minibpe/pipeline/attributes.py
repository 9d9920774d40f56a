"""What is assigned to a tokenizer, or passed to its methods, is obeyed or refused by name."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from minibpe.errors import MinibpeError, require_choice, require_count
from minibpe.pipeline.added_tokens import with_additional

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

SIDES = ("right", "left")


class Carried(NamedTuple):
    """What a tokenizer's files said that is no business of ours. `save` writes it back."""

    settings: dict[str, Any]  # of tokenizer_config.json
    sections: dict[str, dict[str, Any]]  # "padding" and "truncation", of tokenizer.json


class Role:
    """The attribute `pad_token` reads and writes special_tokens["pad"], and likewise the rest."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.role = name, name.partition("_")[0]


class RoleToken(Role):
    def __get__(self, tokenizer: Any, owner: type) -> str | None:
        return cast(str | None, tokenizer and tokenizer.special_tokens.get(self.role))

    def __set__(self, tokenizer: Any, token: Any) -> None:
        if token is not None and not (isinstance(token, str) and token in tokenizer.get_vocab()):
            raise MinibpeError(
                f"{self.name} must be a token of this vocabulary, and {token!r:.40} is not. To add "
                f'one, call tokenizer.add_special_tokens({{"{self.name}": "<{self.role}>"}}).'
            )
        roles = tokenizer.special_tokens | {self.role: token}
        additional = roles.pop("additional", [])
        if token is None:
            del roles[self.role]
        specials = [added.content for added in tokenizer.added_tokens if added.special]
        tokenizer.special_tokens = with_additional(roles, additional + specials)


class RoleId(Role):
    def __get__(self, tokenizer: Any, owner: type) -> int | None:
        token = tokenizer and tokenizer.special_tokens.get(self.role)
        return None if token is None else int(tokenizer.convert_tokens_to_ids(token))

    def __set__(self, tokenizer: Any, token_id: Any) -> None:
        token = None if token_id is None else tokenizer.convert_ids_to_tokens(token_id)
        setattr(tokenizer, f"{self.role}_token", token)


def check_assignment(owner: type, name: str, value: object) -> None:
    roles = [each for each, member in vars(owner).items() if isinstance(member, Role)]
    known = [*inspect.get_annotations(owner), *roles]
    if name not in known:
        raise unknown(f"A tokenizer has no setting {name!r}.", name, known)
    if name in ("padding_side", "truncation_side"):
        require_choice(name, value, SIDES)
    if name == "model_max_length" and value is not None:
        require_count(name, value, at_least=1)


def refusing_unknown_options(function: Function) -> Function:
    """In place of Python's TypeError, say where an option of transformers can be had."""
    parameters = inspect.signature(function).parameters
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return function
    known = [name for name in parameters if name != "self"]

    @wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        for name in options:
            if name not in known:
                raise unknown(f"{function.__qualname__} has no option {name!r}.", name, known)
        return function(*arguments, **options)

    return cast(Function, checked)


def methods_refuse_unknown_options(owner: Class) -> Class:
    for name, member in list(vars(owner).items()):
        if inspect.isfunction(member) and (name == "__call__" or not name.startswith("_")):
            setattr(owner, name, refusing_unknown_options(member))
    return owner


def unknown(problem: str, name: str, known: list[str]) -> MinibpeError:
    from difflib import get_close_matches

    guesses = [f" Did you mean {each}?" for each in get_close_matches(name, known, 1, cutoff=0.85)]
    return MinibpeError(
        f"{problem}{''.join(guesses)} For what only transformers has, call minibpe.save(tokenizer, "
        '"folder/"), and open that with AutoTokenizer.from_pretrained("folder/").'
    )
