"""The steps of BPE: count_pairs, find_max, merge and tokenize."""

from collections import Counter
from itertools import pairwise
from random import Random

from minibpe import steps
from minibpe.course.exercises import Arguments, Exercise
from minibpe.steps import Pair, Spellings, Symbol, Word


def some_text(random: Random, size: int) -> str:
    """Words over three letters, so that repeats, overlaps and ties are common."""
    lengths = [random.randint(1, size + 1) for _ in range(random.randint(1, size))]
    return " ".join("".join(random.choices("aabc", k=length)) for length in lengths)


def some_vocab(random: Random, size: int) -> Spellings:
    """A vocabulary part of the way through training, so that some symbols are long."""
    words = some_text(random, size).split()
    vocab = steps.build_vocab({word: random.randint(1, 5) for word in words})
    for pair in steps.learn_merges(vocab, random.randint(0, size // 2)):
        vocab = steps.merge(vocab, pair)
    return vocab


count_pairs = Exercise(
    "count_pairs", steps.count_pairs, lambda random, size: (some_vocab(random, size),)
)


@count_pairs.mistake(
    "Word frequencies are ignored. "
    "A word that occurs 5 times holds each of its pairs 5 times: add the word's count, not 1."
)
def frequencies_ignored(vocab: Spellings) -> dict[Pair, int]:
    return Counter(pair for word in vocab for pair in pairwise(word))


@count_pairs.mistake("A pair's count is overwritten when the pair is met again. Add to it instead.")
def counts_overwritten(vocab: Spellings) -> dict[Pair, int]:
    return {pair: count for word, count in vocab.items() for pair in pairwise(word)}


@count_pairs.mistake("The last pair of each word is missed. A word of n symbols has n - 1 pairs.")
def last_pair_missed(vocab: Spellings) -> dict[Pair, int]:
    return Counter(p for word, count in vocab.items() for p in [*pairwise(word[:-1])] * count)


@count_pairs.mistake(
    "Each pair is joined into one string. Keep it as a tuple of two symbols: "
    "('ab', 'c') and ('a', 'bc') are different pairs."
)
def pairs_joined(vocab: Spellings) -> dict[str, int]:
    return Counter(a + b for word, count in vocab.items() for a, b in [*pairwise(word)] * count)


@count_pairs.mistake(
    "Each pair is written as one string with a space in it. A key must be a tuple of two symbols."
)
def pairs_spaced(vocab: Spellings) -> dict[str, int]:
    return {" ".join(pair): count for pair, count in steps.count_pairs(vocab).items()}


def some_pair_counts(random: Random, size: int) -> Arguments:
    pairs = [(random.choice("abc"), random.choice("abc")) for _ in range(size + 1)]
    return ({pair: random.randint(1, 4) for pair in pairs},)


find_max = Exercise(
    "find_max", steps.find_max, some_pair_counts, examples=[{("a", "b"): 9, ("ab", "ca"): 10}]
)


@find_max.mistake("This is the rarest pair. BPE merges the most frequent one: `max`, not `min`.")
def rarest(pair_counts: dict[Pair, int]) -> Pair:
    return min(pair_counts, key=lambda pair: pair_counts[pair])


@find_max.mistake("The pair is joined into one string. Return it as it is, a tuple of two symbols.")
def winner_joined(pair_counts: dict[Pair, int]) -> str:
    return "".join(steps.find_max(pair_counts))


@find_max.mistake(
    "The pairs are compared by their spelling. Compare their counts: `max` takes a `key`."
)
def greatest_spelling(pair_counts: dict[Pair, int]) -> Pair:
    return max(pair_counts)


@find_max.mistake("This is the highest count. Return the pair that has it.")
def count_returned(pair_counts: dict[Pair, int]) -> int:
    return max(pair_counts.values())


@find_max.mistake("This is the pair together with its count. Return the pair alone.")
def item_returned(pair_counts: dict[Pair, int]) -> tuple[Pair, int]:
    return max(pair_counts.items(), key=lambda item: item[1])


@find_max.mistake("A tie goes to the last pair. The one listed first should win: `>`, not `>=`.")
def last_tie_wins(pair_counts: dict[Pair, int]) -> Pair:
    return max(reversed(pair_counts), key=lambda pair: pair_counts[pair])


def some_vocab_and_pair(random: Random, size: int) -> Arguments:
    vocab = some_vocab(random, size)
    return vocab, random.choice([*steps.count_pairs(vocab), ("a", "b")])


merge = Exercise(
    "merge",
    steps.merge,
    some_vocab_and_pair,
    examples=[
        ({("a", "a", "a"): 1}, ("a", "a")),
        ({("ca", "b"): 1}, ("a", "b")),
        ({("ab", "c"): 1}, ("a", "bc")),
    ],
)


@merge.mistake(
    "Overlapping pairs are merged twice. In `a a a` the middle symbol can join only one neighbour: "
    "after a merge, move on by two symbols."
)
def overlaps_merged_twice(vocab: Spellings, pair: Pair) -> Spellings:
    def merge_word(word: Word) -> Word:
        starts = {i for i, neighbours in enumerate(pairwise(word)) if neighbours == pair}
        kept = [i for i in range(len(word)) if i in starts or i - 1 not in starts]
        return tuple(pair[0] + pair[1] if i in starts else word[i] for i in kept)

    return {merge_word(word): count for word, count in vocab.items()}


@merge.mistake("Only the first occurrence in each word is merged. Go on to the end of the word.")
def only_first_merged(vocab: Spellings, pair: Pair) -> Spellings:
    def merge_word(word: Word) -> Word:
        for i, neighbours in enumerate(pairwise(word)):
            if neighbours == pair:
                return (*word[:i], pair[0] + pair[1], *word[i + 2 :])
        return word

    return {merge_word(word): count for word, count in vocab.items()}


@merge.mistake(
    "Parts of symbols are matched, as `str.replace` would. "
    "Compare whole symbols: ('ca', 'b') does not hold the pair ('a', 'b')."
)
def replaced_as_text(vocab: Spellings, pair: Pair) -> Spellings:
    old, new = " ".join(pair), "".join(pair)
    return {tuple(" ".join(word).replace(old, new).split()): n for word, n in vocab.items()}


@merge.mistake("A word's last symbol is lost unless it is merged. The loop stops one too early.")
def last_symbol_lost(vocab: Spellings, pair: Pair) -> Spellings:
    merged = [(steps.merge_word(word, pair), word, count) for word, count in vocab.items()]
    return {new[:-1] if new[-1] == old[-1] else new: count for new, old, count in merged}


@merge.mistake(
    "Each word is joined into one string, which forgets where its symbols end. "
    "A key must be a tuple of symbols: `tuple(symbols)`."
)
def words_joined(vocab: Spellings, pair: Pair) -> dict[str, int]:
    return {"".join(word): count for word, count in vocab.items()}


@merge.mistake(
    "Each word is written as one string with spaces in it. "
    "A key must be a tuple of symbols: `tuple(symbols)`."
)
def words_spaced(vocab: Spellings, pair: Pair) -> dict[str, int]:
    return {" ".join(word): count for word, count in steps.merge(vocab, pair).items()}


@merge.mistake(
    "The words that do not hold the pair are dropped. "
    "They are still part of the corpus: copy them into the new vocab as they are."
)
def other_words_dropped(vocab: Spellings, pair: Pair) -> Spellings:
    return steps.merge({word: n for word, n in vocab.items() if pair in pairwise(word)}, pair)


def some_text_and_merges(random: Random, size: int) -> Arguments:
    end_of_word = random.choice(["</w>", "</w>", "_"])
    vocab = steps.build_vocab(steps.count_words(some_text(random, 8)), end_of_word)
    return some_text(random, size), steps.learn_merges(vocab, size, min_frequency=1), end_of_word


def tokenize_words(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    return steps.tokenize(text, merges, end_of_word)


tokenize = Exercise(
    "tokenize",
    tokenize_words,
    some_text_and_merges,
    examples=[("abc", [("b", "c</w>"), ("a", "b")], "</w>"), ("a b a", [], "</w>")],
    forbidden=["minibpe.steps.tokenize", "minibpe.simple.merge_by_rank", "minibpe.models"],
)


@tokenize.mistake(
    "The mark is always `</w>`. These merges were learned with another: use `end_of_word`."
)
def end_of_word_fixed(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    return steps.tokenize(text, merges, "</w>")


@tokenize.mistake(
    "There is one list for each word. Return one flat list: `tokens += symbols`, not `append`."
)
def one_list_per_word(text: str, merges: list[Pair], end_of_word: str) -> list[list[Symbol]]:
    return [steps.tokenize(word, merges, end_of_word) for word in text.split()]


@tokenize.mistake(
    "Every word but the last is dropped. Add each word's symbols to the tokens inside the loop."
)
def last_word_only(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    return steps.tokenize(text.split()[-1], merges, end_of_word)


@tokenize.mistake("Every word but the first is dropped. Is your `return` inside the loop?")
def first_word_only(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    return steps.tokenize(text.split()[0], merges, end_of_word)


@tokenize.mistake(
    "A word is dropped when it comes a second time. "
    "Training counts each word once, but tokenizing must go through all of `text.split()`."
)
def repeated_words_dropped(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    return steps.tokenize(" ".join(steps.count_words(text)), merges, end_of_word)


@tokenize.mistake(
    "This is longest match instead of rank. BPE does not look for the longest token: "
    "it replays the merges in the order they were learned."
)
def longest_match(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    known = {left + right for left, right in merges}
    tokens = []
    for word in text.split():
        rest = steps.spell(word, end_of_word)
        while rest:
            end = max(n for n in range(1, len(rest) + 1) if n == 1 or "".join(rest[:n]) in known)
            tokens.append("".join(rest[:end]))
            rest = rest[end:]
    return tokens


@tokenize.mistake(
    "`</w>` is forgotten. Attach `end_of_word` to each word's last symbol before merging, or every "
    "merge that holds it is out of reach."
)
def end_of_word_forgotten(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    return steps.tokenize(text, merges)


@tokenize.mistake(
    "`</w>` is a symbol of its own. "
    "These merges were learned with it attached to the word's last character, as in `d</w>`."
)
def end_of_word_apart(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    words = [steps.tokenize(word, merges) for word in text.split()]
    return [token for tokens in words for token in [*tokens, end_of_word]]


@tokenize.mistake(
    "The leftmost pair that can be merged goes first. Rank decides, not position: "
    "apply the first merge everywhere, then the second, and so on."
)
def leftmost_first(text: str, merges: list[Pair], end_of_word: str) -> list[Symbol]:
    tokens: list[Symbol] = []
    for word in text.split():
        symbols = steps.spell(word, end_of_word)
        while pair := next((pair for pair in pairwise(symbols) if pair in merges), None):
            symbols = steps.merge_word(symbols, pair)
        tokens += symbols
    return tokens
