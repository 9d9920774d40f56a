"""The capstone, from splitting a text to matching GPT-2. capstone_speed.py has the last stages."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from random import Random

import regex

from minibpe import corpus, load, simple, steps
from minibpe.course.exercises import Arguments, Exercise, Function
from minibpe.formats.hub import vocab_and_merges
from minibpe.steps import Pair, Word
from minibpe.support.language import _
from minibpe.text.unicode import spell_bytes, unspell_bytes

Ids = dict[bytes, int]
Ranks = dict[Pair, int]

READY_MADE = ["minibpe", "tiktoken", "tokenizers", "transformers", "sentencepiece"]


def some_text(random: Random, size: int) -> Arguments:
    pieces = ["a", "It", "果", "é", "1", "42", "²", " ", " ", " ", "\n", "!", "_", "'", "🍎"]
    ending = random.choice(["'s", "'t", "'re", "'ve", "'m", "'ll", "'d"])
    return ("".join(random.choices([*pieces, ending], k=size)),)


def words_of(text: str) -> list[str]:
    return simple.split(text)


split_text = Exercise(
    "split_text",
    words_of,
    some_text,
    examples=["", "I'd", "I'm", "don't", "we'll", "we've", "we're", "IT'S", "a\tb", "a 12345"],
    forbidden=READY_MADE,
)


@split_text.mistake("`split` throws the spaces away. Use `regex.findall` with the six parts.")
def cut_at_spaces(text: str) -> list[str]:
    return text.split()


@split_text.mistake(
    "A run of spaces is kept whole, so the next word does not get its space. "
    "Part 5 must be there, and must come before part 6."
)
def spaces_kept_whole(text: str) -> list[str]:
    return regex.findall(simple.PATTERN.replace(r"\s+(?!\S)|", ""), text)


@split_text.mistake("A lone tab or newline before a word is lost. Part 6 is there to catch it.")
def last_part_missing(text: str) -> list[str]:
    return regex.findall("|".join(simple.PARTS[:-1]), text)


@split_text.mistake(
    "Every ending, such as `'s`, is cut in two. Part 1 must be there, and must come first."
)
def endings_missing(text: str) -> list[str]:
    return regex.findall("|".join(simple.PARTS[1:]), text)


@split_text.mistake(
    "Most words come out empty. If a pattern has plain brackets, `findall` returns only what is "
    "inside them. Write `(?:...)` in place of `(...)`."
)
def group_captured(text: str) -> list[str]:
    return regex.findall(simple.PATTERN.replace("(?:", "("), text)


def some_word(random: Random, size: int) -> str:
    return "".join(random.choices("aaabbcé", k=size + 1))


def some_corpus(random: Random, size: int) -> str:
    return " ".join(some_word(random, random.randint(0, size // 2)) for _ in range(size))


def some_symbols_and_pair(random: Random, size: int) -> Arguments:
    symbols = tuple(random.choices([b"a", b"a", b"b", b"ab"], k=size))
    return symbols, random.choice([*pairwise(symbols), (b"a", b"b")])


def pair_joined(symbols: Word, pair: Pair) -> Word:
    return steps.merge_word(symbols, pair)


join_pair = Exercise("join_pair", pair_joined, some_symbols_and_pair, forbidden=READY_MADE)


@join_pair.mistake("Only the first occurrence is joined. Go on to the end of the word.")
def only_first_joined(symbols: Word, pair: Pair) -> Word:
    end = [*pairwise(symbols), pair].index(pair) + 2
    return pair_joined(symbols[:end], pair) + symbols[end:]


@join_pair.mistake("The last symbol is lost unless it is joined. The loop stops one too early.")
def last_symbol_lost(symbols: Word, pair: Pair) -> Word:
    joined = pair_joined(symbols, pair)
    return joined[:-1] if joined[-1] == symbols[-1] else joined


def spelled_words(words: Iterable[str]) -> steps.Spellings:
    return steps.build_vocab(Counter(words), as_bytes=True)


def merges_learned(text: str, num_merges: int) -> list[Pair]:
    return steps.learn_merges(spelled_words(words_of(text)), num_merges, tie_break="greatest")


train_bpe = Exercise(
    "train_bpe",
    merges_learned,
    lambda random, size: (some_corpus(random, size), random.randint(1, size)),
    examples=[("", 1), ("aaa", 0), ("a!a!a!", 2), ("old old older", 9)],
    forbidden=READY_MADE,
)


@train_bpe.mistake(
    "A tie goes to the pair that was met first. Here it must go to the greatest pair."
)
def first_pair_wins(text: str, num_merges: int) -> list[Pair]:
    return steps.learn_merges(spelled_words(words_of(text)), num_merges)


@train_bpe.mistake("Pairs that occur only once are merged. Stop when the best count is 1.")
def never_stops(text: str, num_merges: int) -> list[Pair]:
    return steps.learn_merges(spelled_words(words_of(text)), num_merges, 1, "greatest")


@train_bpe.mistake("Each different word counts once. Add the word's count to its pairs, not 1.")
def frequencies_ignored(text: str, num_merges: int) -> list[Pair]:
    return steps.learn_merges(spelled_words(set(words_of(text))), num_merges, 2, "greatest")


@train_bpe.mistake("The words have lost their spaces. Use `split_text(text)`, not `split()`.")
def spaces_lost(text: str, num_merges: int) -> list[Pair]:
    return steps.learn_merges(spelled_words(text.split()), num_merges, 2, "greatest")


@train_bpe.mistake(
    "The same pair wins every time. Keep the joined words, and count the pairs afresh."
)
def words_never_change(text: str, num_merges: int) -> list[Pair]:
    return merges_learned(text, 1) * num_merges


def some_merges(random: Random, size: int) -> list[Pair]:
    return merges_learned(some_corpus(random, 8), size)


def numbered(merges: list[Pair]) -> Ids:
    tokens = [bytes([byte]) for byte in range(256)] + [left + right for left, right in merges]
    return {token: token_id for token_id, token in enumerate(tokens)}


make_vocab = Exercise(
    "make_vocab",
    numbered,
    lambda random, size: (some_merges(random, size // 2),),
    forbidden=READY_MADE,
)


@make_vocab.mistake("The dict is the wrong way round. The tokens are the keys.")
def inverted(merges: list[Pair]) -> dict[int, bytes]:
    return {token_id: token for token, token_id in numbered(merges).items()}


@make_vocab.mistake("`bytes(3)` is three zero bytes. The byte with value 3 is `bytes([3])`.")
def zero_bytes(merges: list[Pair]) -> Ids:
    return {bytes(n) if n < 256 else token: n for token, n in numbered(merges).items()}


@make_vocab.mistake(
    "From 128 on, `chr(n).encode()` gives two bytes. The byte with value n is `bytes([n])`."
)
def code_points_used(merges: list[Pair]) -> Ids:
    return {chr(n).encode() if n < 256 else token: n for token, n in numbered(merges).items()}


def some_ranks(random: Random, size: int) -> Ranks:
    """Not listed in order of rank, which an answer might otherwise rely on."""
    ranked = [(pair, rank) for rank, pair in enumerate(some_merges(random, size))]
    return dict(random.sample(ranked, len(ranked)))


def tokens_of(word: str, ranks: Ranks) -> list[bytes]:
    return list(simple.merge_by_rank(steps.spell(word, as_bytes=True), ranks))


merge_by_rank = Exercise(
    "merge_by_rank",
    tokens_of,
    lambda random, size: (some_word(random, size), some_ranks(random, size + 1)),
    examples=[("a", {}), ("abc", {(b"a", b"b"): 1, (b"b", b"c"): 0})],
    forbidden=READY_MADE,
)


@merge_by_rank.mistake("The highest rank goes first. The lowest must: `min`, not `max`.")
def highest_first(word: str, ranks: Ranks) -> list[bytes]:
    return tokens_of(word, {pair: -rank for pair, rank in ranks.items()})


@merge_by_rank.mistake("The leftmost known pair goes first. Rank decides, not position.")
def leftmost_first(word: str, ranks: Ranks) -> list[bytes]:
    return tokens_of(word, dict.fromkeys(ranks, 0))


@merge_by_rank.mistake("It stops after one merge. Go on until no pair is in `ranks`.")
def one_merge_only(word: str, ranks: Ranks) -> list[bytes]:
    symbols = steps.spell(word, as_bytes=True)
    known = sorted((pair for pair in pairwise(symbols) if pair in ranks), key=ranks.__getitem__)
    return list(pair_joined(symbols, known[0]) if known else symbols)


def with_tables(random: Random, size: int, text: str, specials: Iterable[str] = ()) -> Arguments:
    """The text, a vocab just large enough for it, and ranks. The IDs follow no rule."""
    ranks = some_ranks(random, size // 2 + 1)
    tokens = {bytes([byte]) for byte in text.encode()} | {left + right for left, right in ranks}
    tokens |= {special.encode() for special in specials}
    vocab = dict(zip(sorted(tokens), random.sample(range(99), len(tokens)), strict=True))
    return text, vocab, ranks


def ids_of(text: str, vocab: Ids, ranks: Ranks) -> list[int]:
    return [vocab[token] for word in words_of(text) for token in tokens_of(word, ranks)]


encode_text = Exercise(
    "encode_text",
    ids_of,
    lambda random, size: with_tables(random, size, some_corpus(random, size // 2 + 1)),
    examples=[("", {}, {}), ("a! a", {b"a": 1, b"!": 2, b" ": 3, b"a!": 4}, {(b"a", b"!"): 0})],
    forbidden=READY_MADE,
)


@encode_text.mistake("There is one list for each word. Return one flat list of IDs.")
def one_list_per_word(text: str, vocab: Ids, ranks: Ranks) -> list[list[int]]:
    return [ids_of(word, vocab, ranks) for word in words_of(text)]


@encode_text.mistake("These are the tokens. Look each one up in `vocab`, to get its ID.")
def not_looked_up(text: str, vocab: Ids, ranks: Ranks) -> list[bytes]:
    return [token for word in words_of(text) for token in tokens_of(word, ranks)]


@encode_text.mistake("The text is not split first, so a token can cross from word to word.")
def not_split(text: str, vocab: Ids, ranks: Ranks) -> list[int]:
    return [vocab[token] for token in tokens_of(text, ranks)] if text else []


def some_ids(random: Random, size: int) -> Arguments:
    data = "".join(random.choices("a é果", k=size // 2 + 1)).encode()
    cuts = [0, *(at for at in range(1, len(data)) if random.random() < 0.6), len(data)]
    tokens = [data[start:end] for start, end in pairwise(cuts)]
    vocab = dict(zip(tokens, random.sample(range(99), len(tokens)), strict=True))
    return [vocab[token] for token in tokens], vocab


def bytes_of(ids: list[int], vocab: Ids) -> list[bytes]:
    tokens = {token_id: token for token, token_id in vocab.items()}
    return [tokens[token_id] for token_id in ids]


def text_of(ids: list[int], vocab: Ids) -> str:
    return b"".join(bytes_of(ids, vocab)).decode(errors="replace")


decode_ids = Exercise(
    "decode_ids",
    text_of,
    some_ids,
    examples=[([], {}), ([7, 5], {b"\xe6": 5, b"a": 7})],
    forbidden=READY_MADE,
)


@decode_ids.mistake(
    "Each token is decoded alone, but a token can hold just a part of a character. "
    "Join all the bytes first, and decode once."
)
def decoded_alone(ids: list[int], vocab: Ids) -> str:
    return "".join(token.decode(errors="replace") for token in bytes_of(ids, vocab))


@decode_ids.mistake('These IDs end inside a character. Decode with `errors="replace"`.')
def decoded_strictly(ids: list[int], vocab: Ids) -> str:
    return b"".join(bytes_of(ids, vocab)).decode()


@decode_ids.mistake("These are the right bytes. Now decode them, to get a str.")
def left_as_bytes(ids: list[int], vocab: Ids) -> bytes:
    return b"".join(bytes_of(ids, vocab))


def some_text_with_specials(random: Random, size: int) -> Arguments:
    specials = ["<|e|>", "[ab]"]
    text = "".join(random.choices([*specials, "a", "ab", " ", "e"], k=size // 2 + 1))
    allowed = random.sample(specials, random.randint(0, 2))
    return *with_tables(random, size // 2, text, specials), allowed


def ids_with_specials(text: str, vocab: Ids, ranks: Ranks, allowed: list[str]) -> list[int]:
    for special in allowed:
        before, found, after = text.partition(special)
        if found:
            left, right = (ids_with_specials(t, vocab, ranks, allowed) for t in (before, after))
            return [*left, vocab[special.encode()], *right]
    return ids_of(text, vocab, ranks)


encode_special = Exercise(
    "encode_special", ids_with_specials, some_text_with_specials, forbidden=READY_MADE
)


@encode_special.mistake(
    "An allowed special token is spelled out as ordinary text. It must become its one ID."
)
def never_special(text: str, vocab: Ids, ranks: Ranks, allowed: list[str]) -> list[int]:
    return ids_of(text, vocab, ranks)


@encode_special.mistake(
    "The special tokens are cut out, and their IDs are missing. Put each ID in its place."
)
def specials_dropped(text: str, vocab: Ids, ranks: Ranks, allowed: list[str]) -> list[int]:
    dropped = [vocab[special.encode()] for special in allowed]
    return [n for n in ids_with_specials(text, vocab, ranks, allowed) if n not in dropped]


@encode_special.mistake(
    "With nothing allowed, the pattern is empty, and cuts between all the characters. "
    "Treat an empty `allowed` as a case of its own."
)
def empty_pattern(text: str, vocab: Ids, ranks: Ranks, allowed: list[str]) -> list[int]:
    parts = [text] if allowed else list(text)
    return [n for part in parts for n in ids_with_specials(part, vocab, ranks, allowed)]


@encode_special.mistake(
    "In a pattern, `|` and `[` have a meaning. Put each special token through `regex.escape`."
)
def not_escaped(text: str, vocab: Ids, ranks: Ranks, allowed: list[str]) -> list[int]:
    parts = regex.split(f"({'|'.join(allowed)})", text) if allowed else [text]
    return [n for part in parts for n in ids_with_specials(part, vocab, ranks, allowed)]


def files_of(vocab: Ids, merges: Iterable[Pair]) -> Arguments:
    spelled = {spell_bytes(token): token_id for token, token_id in vocab.items()}
    lines = [f"{spell_bytes(left)} {spell_bytes(right)}\n" for left, right in merges]
    return json.dumps(spelled, ensure_ascii=False), "".join(["#version: 0.2\n", *lines])


def some_files(random: Random, size: int) -> Arguments:
    edges = [0, 10, 32, 33, 35, 97, 126, 127, 128, 160, 161, 172, 173, 174, 255]
    tokens = [bytes([byte]) for byte in random.sample(edges, min(size, 3))]
    pairs = [(random.choice(tokens), random.choice(tokens)) for _ in range(size // 3 + 1)]
    tokens += [left + right for left, right in pairs]
    vocab = dict(zip(tokens, random.sample(range(99), len(tokens)), strict=True))
    return files_of(vocab, dict.fromkeys(pairs))


def tables_in(vocab_text: str, merges_text: str) -> tuple[Ids, Ranks]:
    vocab = {unspell_bytes(token): token_id for token, token_id in json.loads(vocab_text).items()}
    merges = [line.split() for line in merges_text.splitlines()[1:]]
    return vocab, {(unspell_bytes(a), unspell_bytes(b)): n for n, (a, b) in enumerate(merges)}


read_gpt2 = Exercise("read_gpt2", tables_in, some_files, forbidden=READY_MADE)


@read_gpt2.mistake(
    "Every line that starts with `#` is skipped, but `#` is a token too. "
    "Skip the first line, and no other."
)
def hashes_skipped(vocab_text: str, merges_text: str) -> tuple[Ids, Ranks]:
    return tables_in(vocab_text, regex.sub(r"\n#.*", "", merges_text))


@read_gpt2.mistake("The ranks start at 1. The line after the header has rank 0.")
def header_counted(vocab_text: str, merges_text: str) -> tuple[Ids, Ranks]:
    vocab, ranks = tables_in(vocab_text, merges_text)
    return vocab, {pair: rank + 1 for pair, rank in ranks.items()}


@read_gpt2.mistake(
    "`encode` gives the bytes of the spelling, and not the bytes that it stands for. "
    "Look each character up in your table: `Ġ` is byte 32."
)
def spelling_encoded(vocab_text: str, merges_text: str) -> tuple[Ids, Ranks]:
    vocab = {token.encode(): token_id for token, token_id in json.loads(vocab_text).items()}
    merges = [line.split() for line in merges_text.splitlines()[1:]]
    return vocab, {(a.encode(), b.encode()): n for n, (a, b) in enumerate(merges)}


class OnWholeStories(Exercise):
    """Its inputs are made when they are needed, since GPT-2's files may have to be downloaded."""

    def inputs(self) -> list[Arguments]:
        stories = [corpus("orchard-zh-hant"), corpus("story-en")]
        return [(story, *vocab_and_merges("gpt2")) for story in stories]

    def input_size(self, arguments: Arguments) -> int:
        return 100_000  # the tokens and merges in the two files

    def review(self, function: Function) -> tuple[bool, str]:
        return True, _("Every ID is the same as GPT-2's, in both stories.")


def gpt2_ids(text: str, vocab_file: Path, merges_file: Path) -> list[int]:
    return load("gpt2").encode(text)


encode_like_gpt2 = OnWholeStories("encode_like_gpt2", gpt2_ids, forbidden=READY_MADE)


@encode_like_gpt2.mistake(
    "The single bytes have the IDs that `make_vocab` gives them. "
    "GPT-2 lists them in another order: use the vocab from its file."
)
def bytes_in_order(text: str, vocab_file: Path, merges_file: Path) -> list[int]:
    gpt2 = load("gpt2")
    return [gpt2.token_bytes(n)[0] if n < 256 else n for n in gpt2.encode(text)]
