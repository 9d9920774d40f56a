"""One record for each algorithm, and which of train()'s options go with it."""

from collections.abc import Iterable, Mapping
from typing import Any

from minibpe.errors import MinibpeError, require_choice
from minibpe.fast.bpe_training import BpeTrainer
from minibpe.fast.wordpiece_training import ScoreTrainer
from minibpe.pipeline.added_tokens import ROLES, Roles, guess_roles
from minibpe.pipeline.adding import SpecialTokens
from minibpe.text.unicode import replace_surrogates, spell_bytes
from minibpe.training import alphabets, learning
from minibpe.training.recipe import Algorithm, Recipe
from minibpe.training.splits import SplitChoice

WORDPIECE = Algorithm(
    alphabets=("chars",),
    split="bert",
    unknown="[UNK]",
    choose_alphabet=alphabets.with_prefixed,
    learn=learning.learn_wordpiece,
    runs_out="no other pair occurs {} or more times",
    trainer=BpeTrainer,  # the commonest pair wins, as in tokenizers' WordPieceTrainer
    prefix="##",
    knows_word_edges=True,
    takes_byte_fallback=False,
)
ALGORITHMS = {
    "bpe": Algorithm(
        alphabets=("bytes", "chars"),
        split="gpt2",
        unknown=None,
        choose_alphabet=alphabets.every_symbol,
        learn=learning.learn_bpe,
        runs_out="no other pair occurs {} or more times",
        trainer=BpeTrainer,
        takes_end_of_word=True,
    ),
    "wordpiece": WORDPIECE,
    "wordpiece-score": WORDPIECE._replace(trainer=ScoreTrainer),
    "unigram": Algorithm(
        alphabets=("chars",),
        split="metaspace",
        unknown="<unk>",
        choose_alphabet=alphabets.every_symbol,
        learn=learning.learn_unigram,
        runs_out="no other piece occurs {} or more times",
    ),
    "word": Algorithm(
        alphabets=("chars",),
        split="whitespace",
        unknown="<unk>",
        choose_alphabet=alphabets.no_alphabet,
        learn=learning.learn_words,
        runs_out="no other word occurs {} or more times",
        knows_word_edges=True,
        takes_byte_fallback=False,
    ),
    # With no trainer, these two are BPE before its first merge.
    "char": Algorithm(
        alphabets=("chars",),
        split="gpt2",
        unknown="<unk>",
        choose_alphabet=alphabets.commonest_characters,
        learn=learning.learn_bpe,
        runs_out="that is the whole alphabet",
    ),
    "byte": Algorithm(
        alphabets=("bytes",),
        split="gpt2",
        unknown=None,
        choose_alphabet=alphabets.every_symbol,
        learn=learning.learn_bpe,
        runs_out="that is the whole alphabet",
    ),
}


def make_recipe(
    name: str,
    alphabet: str | None,
    split: SplitChoice | None,
    end_of_word: str | None,
    special_tokens: SpecialTokens,
    byte_fallback: bool,
) -> Recipe:
    require_choice("algorithm", name, ALGORITHMS)
    algorithm = ALGORITHMS[name]
    alphabet = algorithm.alphabets[0] if alphabet is None else alphabet
    split = algorithm.split if split is None else split
    require_choice(f"alphabet for {name}:", alphabet, algorithm.alphabets)
    if end_of_word is not None and not isinstance(end_of_word, str):
        raise MinibpeError(f'end_of_word must be a string such as "</w>", not {end_of_word!r}.')
    if end_of_word and not algorithm.takes_end_of_word:
        raise MinibpeError(f"Only BPE marks the end of a word. Leave the mark out for {name}.")
    if byte_fallback and not algorithm.takes_byte_fallback:
        raise MinibpeError(f"{name} has no byte fallback. Leave it out, or use bpe or unigram.")

    byte_level = alphabet == "bytes"
    specials, roles = read_special_tokens(special_tokens)
    unknown = algorithm.unknown
    if split == "metaspace" and not byte_level:
        unknown = unknown or "<unk>"  # SentencePiece cannot do without one
    if unknown and "unk" not in roles:
        specials, roles = [*specials, unknown], {**roles, "unk": unknown}
    mark = replace_surrogates(end_of_word or "")
    mark = spell_bytes(mark.encode()) if byte_level else mark
    fallback = bool(byte_fallback) and not byte_level  # with bytes, nothing is ever unknown
    distinct_specials = tuple(dict.fromkeys(specials))
    recipe = Recipe(algorithm, byte_level, split, mark, fallback, distinct_specials, roles)
    recipe.splitters()  # so that a wrong split is refused before any reading
    return recipe


def read_special_tokens(special_tokens: SpecialTokens) -> tuple[list[str], Roles]:
    """Take a list of tokens, whose spellings suggest their roles, or a dict of role → token."""
    if not isinstance(special_tokens, Mapping):
        tokens = token_list(special_tokens)
        return tokens, guess_roles(tokens)
    tokens, roles = [], Roles()
    for role, value in special_tokens.items():
        require_choice("special-token role", role, ROLES)
        given = token_list(value)
        if role != "additional" and len(given) != 1:
            raise MinibpeError(f'The role "{role}" takes one token. Put others under "additional".')
        roles[role] = given if role == "additional" else given[0]
        tokens += given
    return tokens, roles


def token_list(value: Any) -> list[str]:
    tokens = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(token, str) and token for token in tokens):
        raise MinibpeError(f'Special tokens must be strings such as "<unk>", not {value!r}.')
    in_order = sorted(tokens) if isinstance(value, set | frozenset) else tokens
    return list(dict.fromkeys(map(replace_surrogates, in_order)))
