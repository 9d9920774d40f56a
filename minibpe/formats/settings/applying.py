"""The settings, applied as AutoTokenizer applies them.

A tokenizer.json is complete, so only a setting that is spelled out changes it. The older files hold
a vocabulary and little else, and get the rest from their family.
"""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from minibpe.errors import warn
from minibpe.formats.json_values import Json, brief, get
from minibpe.formats.reading import Malformed, require_room
from minibpe.formats.settings import families
from minibpe.formats.settings.calls import with_call_settings
from minibpe.formats.settings.families import Family, family_of
from minibpe.formats.settings.tokens import with_added_tokens
from minibpe.formats.tokenizer_json.template import around
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.pipeline.added_tokens import AddedToken
from minibpe.pipeline.template import Template
from minibpe.text import decode, normalize, split
from minibpe.text.pattern import Pattern
from minibpe.tokenizer import Tokenizer

NOT_IMPLEMENTED = ("fix_mistral_regex", "never_split", "sp_model_kwargs")
BERT_OPTIONS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
LLAMA_NORMALIZERS = (
    normalize.Prepend(split.METASPACE),
    normalize.Replace(Pattern(" ", False), split.METASPACE),
)


def configure(tokenizer: Tokenizer, settings: Json, path: Path, is_complete: bool) -> Tokenizer:
    """`tokenizer` is what the file at `path` gives by itself."""
    family = family_of(settings)
    warn_of_what_is_not_implemented(settings, family, path, is_complete)
    if family and not is_complete:
        tokenizer, settings = as_family(tokenizer, settings, family)
    names_class = settings.get("tokenizer_class") or settings.get("model_type")
    if not is_complete or (names_class and family is not families.PLAIN):
        tokenizer = with_prefix_space(tokenizer, settings, family, is_complete)
        tokenizer = with_bert_options(tokenizer, settings)
    tokenizer = with_call_settings(with_added_tokens(tokenizer, settings, path), settings)
    return tokenizer if is_complete else with_template(tokenizer, settings, family)


def warn_of_what_is_not_implemented(
    settings: Json, family: Family | None, path: Path, is_complete: bool
) -> None:
    parts = [f'the setting "{key}"' for key in NOT_IMPLEMENTED if settings.get(key)]
    name, model_type = settings.get("tokenizer_class"), settings.get("model_type")
    if family is None or (family is families.XLM_ROBERTA and not is_complete):
        if name:
            parts.append(f"the tokenizer_class {brief(name)}")
        elif model_type and not is_complete:
            parts.append(f"the tokenizer of the model_type {brief(model_type)}")
    if parts:
        warn(
            f"minibpe does not implement {' or '.join(parts)}, and follows {path} without it. The "
            "IDs may differ from AutoTokenizer's. For those, give load() the AutoTokenizer itself."
        )


def as_family(tokenizer: Tokenizer, settings: Json, family: Family) -> tuple[Tokenizer, Json]:
    """The family replaces whatever was guessed from the vocabulary alone."""
    vocab = tokenizer.model.vocab
    roles = {f"{role}_token": token for role, token in family.roles.items() if token in vocab}
    settings = roles | settings
    if tokenizer.byte_level and not isinstance(tokenizer.model, RankedBPE):
        own_split = (split.FindAll(Pattern(family.pattern)),) if family.pattern else ()
        tokenizer = replace(
            tokenizer,
            added_tokens=(),
            special_tokens={},
            template=Template(),
            normalizers=family.normalizers or tokenizer.normalizers,
            splitters=own_split or tokenizer.splitters,
        )
    if family is families.T5:  # its sentinels follow the vocabulary, counting down
        count = get(settings, "extra_ids", int, 100)
        require_room(len(vocab) + count)
        sentinels = [f"<extra_id_{number}>" for number in range(count)]
        new = enumerate((token for token in sentinels[::-1] if token not in vocab), len(vocab))
        added = tuple(AddedToken(token, token_id, special=True) for token_id, token in new)
        tokenizer = replace(tokenizer, added_tokens=tokenizer.added_tokens + added)
        settings = {"additional_special_tokens": sentinels} | settings
        settings |= {"add_bos_token": False, "add_eos_token": True}
    return tokenizer, settings


def with_prefix_space(
    tokenizer: Tokenizer, settings: Json, family: Family | None, is_complete: bool
) -> Tokenizer:
    wanted = get(settings, "add_prefix_space", bool, None)
    if tokenizer.byte_level:
        if wanted is None or family is families.LLAMA or tokenizer.model.end_of_word:
            return tokenizer
        if wanted == (split.PREFIX_SPACE in tokenizer.splitters):
            return tokenizer
        others = tuple(each for each in tokenizer.splitters if each != split.PREFIX_SPACE)
        if wanted and family and family.pattern:  # there, transformers gives every word a space
            return replace(tokenizer, splitters=(*others, split.PREFIX_SPACE))
        return replace(tokenizer, splitters=(split.PREFIX_SPACE, *others) if wanted else others)

    legacy = get(settings, "legacy", bool, is_complete)
    if wanted is False and family in (families.LLAMA, families.XLM_ROBERTA):
        return with_metaspace(tokenizer, "never")
    if family is families.LLAMA and not legacy:  # no ▁ after a special token
        return with_metaspace(tokenizer, "first")
    if family is families.LLAMA and not is_complete:
        return with_metaspace(tokenizer, "always")
    return tokenizer


def with_metaspace(tokenizer: Tokenizer, scheme: Literal["always", "first", "never"]) -> Tokenizer:
    """Change where a ▁ is put before the text, whichever stage of the file puts it there."""
    normalizers, splitters = tokenizer.normalizers, tokenizer.splitters
    if normalizers in (LLAMA_NORMALIZERS, LLAMA_NORMALIZERS[1:]):
        normalizers, splitters = (), (split.Metaspace(split=False), *splitters)
    elif not any(isinstance(each, split.Metaspace) for each in splitters):
        warn('"legacy" and "add_prefix_space" do not fit this file, so they are passed over.')
        return tokenizer
    splitters = tuple(
        replace(each, prepend_scheme=scheme) if isinstance(each, split.Metaspace) else each
        for each in splitters
    )
    decoders = tokenizer.decoders
    if scheme == "never":  # so decoding must not take the first space off
        spaces = decode.Replace(Pattern(split.METASPACE, False), " ")
        decoders = (spaces, decode.ByteFallback(), decode.Fuse())
    return replace(tokenizer, normalizers=normalizers, splitters=splitters, decoders=decoders)


def with_bert_options(tokenizer: Tokenizer, settings: Json) -> Tokenizer:
    def changed(step: normalize.BertNormalizer) -> normalize.BertNormalizer:
        options = {name: get(settings, key, bool, None) for key, name in BERT_OPTIONS.items()}
        return replace(step, **{name: on for name, on in options.items() if on is not None})

    steps = tokenizer.normalizers
    steps = tuple(changed(s) if isinstance(s, normalize.BertNormalizer) else s for s in steps)
    return replace(tokenizer, normalizers=steps)


def with_template(tokenizer: Tokenizer, settings: Json, family: Family | None) -> Tokenizer:
    roles, vocab = tokenizer.special_tokens, tokenizer.get_vocab()
    if family and family.processor:
        kind, first, last = family.processor
        if first not in roles or last not in roles:
            raise Malformed(f"its tokenizer_class needs a {first}_token and a {last}_token")
        return replace(tokenizer, template=around(kind, str(roles[first]), str(roles[last]), vocab))

    def ids(role: str) -> tuple[int, ...]:
        is_wanted = get(settings, f"add_{role}_token", bool, False) and role in roles
        return (vocab[str(roles[role])],) if is_wanted else ()

    template = Template(ids("bos"), ids("eos"))
    return tokenizer if template == Template() else replace(tokenizer, template=template)
