"""What a vocabulary buys and costs: compression, coverage and the embedding table."""

from itertools import accumulate
from random import Random

from minibpe.course.exercises import Arguments, Exercise


def characters_per_token(texts: list[list[str]]) -> float:
    tokens = [token for text in texts for token in text]
    return len("".join(tokens)) / len(tokens)


def some_texts(random: Random, size: int) -> Arguments:
    def text() -> list[str]:
        return random.choices(["a", "an", "old", "果", "苹果"], k=random.randint(1, size))

    return ([text() for _ in range(random.randint(1, 3))],)


compression = Exercise("compression", characters_per_token, some_texts)


@compression.mistake("This is tokens per character. Turn the fraction over.")
def upside_down(texts: list[list[str]]) -> float:
    return 1 / characters_per_token(texts)


@compression.mistake(
    "Each text's ratio is averaged, so a short text weighs as much as a long one. "
    "Add up all the characters and all the tokens, and divide once."
)
def ratios_averaged(texts: list[list[str]]) -> float:
    return sum(characters_per_token([text]) for text in texts) / len(texts)


@compression.mistake("Bytes are counted. That is a fine measure too, but this one is characters.")
def bytes_counted(texts: list[list[str]]) -> float:
    return sum(len("".join(text).encode()) for text in texts) / sum(map(len, texts))


def first_to_cover(counts: list[int], percent: int) -> int:
    totals = enumerate(accumulate(counts), 1)
    return next(size for size, total in totals if 100 * total >= percent * sum(counts))


def fewest_words(word_counts: dict[str, int], percent: int) -> int:
    return first_to_cover(sorted(word_counts.values(), reverse=True), percent)


def some_counts(random: Random, size: int) -> Arguments:
    counts = {word: random.choice([1, 1, 2, 3, 8]) for word in "abcdefghi"[: size + 1]}
    return counts, random.choice([25, 50, 75, 100])


words_needed = Exercise("words_needed", fewest_words, some_counts)


@words_needed.mistake("The words are taken as they come. Take the commonest first.")
def not_sorted(word_counts: dict[str, int], percent: int) -> int:
    return first_to_cover(list(word_counts.values()), percent)


@words_needed.mistake("The rarest words are taken first. `sorted` needs `reverse=True`.")
def rarest_first(word_counts: dict[str, int], percent: int) -> int:
    return first_to_cover(sorted(word_counts.values()), percent)


@words_needed.mistake("This is the last word's index, counted from 0. Return how many words.")
def index_returned(word_counts: dict[str, int], percent: int) -> int:
    return fewest_words(word_counts, percent) - 1


def bytes_in_table(merges: int, specials: int, width: int) -> int:
    return (256 + merges + specials) * width * 4


table_bytes = Exercise(
    "table_bytes",
    bytes_in_table,
    lambda random, size: (random.randint(1, 9 * size), random.randint(0, 3), random.randint(1, 8)),
)


@table_bytes.mistake("The 256 single bytes are tokens too, and each needs a row.")
def alphabet_forgotten(merges: int, specials: int, width: int) -> int:
    return (merges + specials) * width * 4


@table_bytes.mistake("The special tokens have IDs, so they need rows as well.")
def specials_forgotten(merges: int, specials: int, width: int) -> int:
    return bytes_in_table(merges, 0, width)


@table_bytes.mistake("This is how many numbers the table holds. Each takes 4 bytes.")
def numbers_counted(merges: int, specials: int, width: int) -> int:
    return (256 + merges + specials) * width
