"""The stages before the model: added tokens → normalise → split."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.fast.stretches import split_in_stretches
from minibpe.pipeline.added_tokens import AddedToken, TokenFinder
from minibpe.support import limits
from minibpe.text.normalize import Normalizer
from minibpe.text.split import Splitter, split_in_turn
from minibpe.text.unicode import replace_surrogates

Allowed = Collection[str] | str  # special tokens, or "all"
Finders = tuple[TokenFinder, TokenFinder]  # for the original text, and for the normalised text

LONG_TEXT = 10_000  # characters. On fewer, NumPy's overhead outweighs its speed
MAX_CACHED_FINDERS = 16


@dataclass(frozen=True)
class PreTokenizer:
    added_tokens: tuple[AddedToken, ...] = ()
    normalizers: tuple[Normalizer, ...] = ()
    splitters: tuple[Splitter, ...] = ()
    _finders: dict[frozenset[str] | str, Finders] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __call__(self, text: str, allowed_special: Allowed = ()) -> list[str | int]:
        """The words of the text, with an ID in place of each added token."""
        words: list[str | int] = []
        for part, at_start in self.parts(checked_text(text), self.finders(allowed_special)):
            words += [part] if isinstance(part, int) else self.split(part, at_start)
        return words

    def pieces(self, text: str, allowed_special: Allowed = ()) -> Iterable[str | int]:
        """The same for a long text: made as they are needed, so never all there at once."""
        runs: list[Iterable[Sequence[str | int]]] = []
        for part, at_start in self.parts(checked_text(text), self.finders(allowed_special)):
            if isinstance(part, int):
                runs.append([[part]])
            else:
                runs.append(split_in_stretches(self.splitters, part, at_start))
        return chain.from_iterable(chain.from_iterable(runs))

    def parts(self, text: str, finders: Finders) -> list[tuple[str | int, bool]]:
        """Added tokens' IDs and the normalised text between, and whether each opens the text."""
        if text and not any(finders):
            return [(self.normalize(text), True)]
        before_normalizing, after_normalizing = finders
        parts: list[tuple[str | int, bool]] = []
        for start, end, token in before_normalizing.cut(text):
            if token:
                parts.append((token.id, start == 0))
                continue
            normalized = self.normalize(text[start:end])
            for left, right, token in after_normalizing.cut(normalized):
                parts.append((token.id if token else normalized[left:right], start == left == 0))
        return parts

    def normalize(self, text: str) -> str:
        length = len(text)
        for normalizer in self.normalizers:
            text = normalizer(text)
            require_modest_growth(length, len(text), "normalisers")
        return text

    def spelling(self, token: AddedToken) -> str:
        """What an added token is found as, and so decodes to: "<Sks>" is "<sks>" to CLIP."""
        return self.normalize(token.content) if token.normalized else token.content

    def split(self, text: str, at_start: bool) -> list[str]:
        return split_in_turn(self.splitters, text, at_start)

    def finders(self, allowed_special: Allowed) -> Finders:
        key = checked_allowed(allowed_special)
        finders = self._finders.get(key)
        if finders is None:
            live = [
                t for t in self.added_tokens if not t.special or key == "all" or t.content in key
            ]
            if unlisted := (set() if key == "all" else set(key) - {t.content for t in live}):
                raise MinibpeError(
                    f"{min(map(repr, unlisted))} in allowed_special is not a special token of "
                    "this tokenizer. Its .special_tokens lists them."
                )
            if len(self._finders) >= MAX_CACHED_FINDERS:
                self._finders.clear()
            finders = self._finders[key] = (
                TokenFinder({t.content: t for t in live if not t.normalized}),
                TokenFinder({self.spelling(t): t for t in live if t.normalized}),
            )
        return finders


def checked_allowed(allowed: Any) -> frozenset[str] | str:
    if isinstance(allowed, str) and allowed == "all":
        return allowed
    try:
        if not isinstance(allowed, str):
            return frozenset(() if allowed is None or allowed is False else allowed)
    except TypeError:
        pass
    example = allowed if isinstance(allowed, str) else "<|endoftext|>"
    raise MinibpeError(f'allowed_special takes "all" or a collection, such as {{{example!r}}}.')


def checked_tokens(tokens: str | Iterable[str]) -> list[str]:
    """One token, or several. A set is sorted, or its tokens would get other IDs on every run."""
    listed = (
        list(tokens) if isinstance(tokens, Iterable) and not isinstance(tokens, str) else [tokens]
    )
    for token in listed:
        if not isinstance(token, str):
            raise MinibpeError(
                f'Expected a token such as "cat", or a list of them, not {token!r:.40}.'
            )
    in_order = sorted(listed) if isinstance(tokens, set | frozenset) else listed
    return list(map(replace_surrogates, in_order))


def checked_text(text: object) -> str:
    return replace_surrogates(require_str(text))


def require_str(text: object) -> str:
    if not isinstance(text, str):
        raise MinibpeError(
            f"Expected text (a str), not {type(text).__name__}. "
            "Pass one string at a time, decoding bytes first."
        )
    return text


def is_keyed(texts: object) -> bool:
    """Looping over a dict or a DataFrame would give its keys, and not its text."""
    return isinstance(texts, Mapping) or hasattr(texts, "columns")


def refuse_table(texts: object) -> None:
    if is_keyed(texts):
        raise MinibpeError(
            f'Expected texts, not a {type(texts).__name__}. Give its column, as in table["text"].'
        )


def require_modest_growth(before: int, after: int, stages: str) -> None:
    """Thirty stages that each double the text would fill the memory."""
    if after > limits.MAX_GROWTH * (before + 10):
        raise MinibpeError(
            f"This tokenizer's {stages} make the text over {limits.MAX_GROWTH} times longer, "
            "which is the limit. Mend its file, or use another tokenizer."
        )
