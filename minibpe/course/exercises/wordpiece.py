"""WordPiece: the score of a pair, encoding one word, and decoding."""

from collections import Counter
from random import Random

from minibpe.course.exercises import Arguments, Exercise
from minibpe.models.wordpiece import longest_match
from minibpe.steps import Pair, Spellings, count_pairs


def some_vocab(random: Random, size: int) -> Arguments:
    vocab = {}
    for _ in range(random.randint(1, size)):
        first, *rest = random.choices("abc", k=random.randint(2, 4))
        vocab[first, *("##" + letter for letter in rest)] = random.randint(1, 5)
    return (vocab,)


def symbol_counts(vocab: Spellings) -> Counter[str]:
    return Counter(symbol for word, count in vocab.items() for symbol in word * count)


def scores_of_pairs(vocab: Spellings) -> dict[Pair, float]:
    counts = symbol_counts(vocab)
    return {(a, b): n / (counts[a] * counts[b]) for (a, b), n in count_pairs(vocab).items()}


wordpiece_scores = Exercise("wordpiece_scores", scores_of_pairs, some_vocab)


@wordpiece_scores.mistake("These are BPE's counts. Divide each by the counts of its two symbols.")
def counts_alone(vocab: Spellings) -> dict[Pair, int]:
    return count_pairs(vocab)


@wordpiece_scores.mistake(
    "Word frequencies are ignored when the symbols are counted. Add the word's count, not 1."
)
def frequencies_ignored(vocab: Spellings) -> dict[Pair, float]:
    counts = symbol_counts(dict.fromkeys(vocab, 1))
    return {(a, b): n / (counts[a] * counts[b]) for (a, b), n in count_pairs(vocab).items()}


@wordpiece_scores.mistake("Brackets are missing: `n / a * b` multiplies by b. Write `n / (a * b)`.")
def brackets_missing(vocab: Spellings) -> dict[Pair, float]:
    counts = symbol_counts(vocab)
    return {(a, b): n / counts[a] * counts[b] for (a, b), n in count_pairs(vocab).items()}


def some_word_and_pieces(random: Random, size: int) -> Arguments:
    """A split of the word, now and then with a hole in it, and some rival pieces."""
    word = "".join(random.choices("abc", k=size + 1))
    cuts = sorted({0, *random.choices(range(len(word)), k=size // 2 + 1)})
    spans = [s for s in zip(cuts, [*cuts[1:], len(word)], strict=True) if random.random() < 0.9]
    spans += [(start, start + random.randint(1, 3)) for start in random.choices(cuts, k=2)]
    return word, sorted({"##" * (start > 0) + word[start:end] for start, end in spans})


def encode_word(word: str, pieces: list[str]) -> list[str]:
    return longest_match(word, pieces) or ["[UNK]"]


wordpiece_encode = Exercise(
    "wordpiece_encode",
    encode_word,
    some_word_and_pieces,
    examples=[("abcabcabcabca", ["a", "abcabcabcabc", "##a"])],
    forbidden=["minibpe.models.wordpiece"],
)


@wordpiece_encode.mistake(
    "`##` is forgotten. Every piece but the first is looked up, and returned, with `##` before it."
)
def prefix_forgotten(word: str, pieces: list[str]) -> list[str]:
    return longest_match(word, pieces, prefix="") or ["[UNK]"]


@wordpiece_encode.mistake(
    "The pieces found so far are kept. If any part of a word fails, the whole word is one `[UNK]`."
)
def pieces_kept(word: str, pieces: list[str]) -> list[str]:
    tokens: list[str] = []
    while word:
        mark = "##" if tokens else ""
        end = max((n for n in range(1, len(word) + 1) if mark + word[:n] in pieces), default=0)
        if not end:
            return [*tokens, "[UNK]"]
        tokens.append(mark + word[:end])
        word = word[end:]
    return tokens


@wordpiece_encode.mistake("An unknown word gives None. Return a list of one token, `['[UNK]']`.")
def none_returned(word: str, pieces: list[str]) -> list[str] | None:
    return longest_match(word, pieces)


def some_tokens(random: Random, size: int) -> Arguments:
    return (["sea", *random.choices(["sea", "sky", "##l", "##s"], k=size - 1)],)


def join_tokens(tokens: list[str]) -> str:
    return " ".join(tokens).replace(" ##", "")


wordpiece_decode = Exercise(
    "wordpiece_decode",
    join_tokens,
    some_tokens,
    examples=[["c", "#"], ["pine", "##apple"]],
    forbidden=["minibpe.text.decode"],
)


@wordpiece_decode.mistake("The words run together. A token without `##` needs a space before it.")
def no_spaces(tokens: list[str]) -> str:
    return "".join(tokens).replace("##", "")


@wordpiece_decode.mistake("`##` is gone, but the space before it is left. Remove both.")
def spaces_left(tokens: list[str]) -> str:
    return " ".join(tokens).replace("##", "")


@wordpiece_decode.mistake("The text starts with a space. The first word needs none.")
def leading_space(tokens: list[str]) -> str:
    return " " + join_tokens(tokens)
