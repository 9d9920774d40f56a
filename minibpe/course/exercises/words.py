"""Words: longest match in both directions, and how much of a new text is unknown."""

from random import Random

from minibpe.course.exercises import Arguments, Exercise
from minibpe.text.segment import Dictionary, backward_match, forward_match

EXAMPLES = [("abc", ["a", "abc"]), ("dabcabcabcabcd", ["abc", "abcabcabcabc"]), ("ab", [])]


def some_text_and_words(random: Random, size: int) -> Arguments:
    """Words cut from the text itself, so that they overlap."""
    text = "".join(random.choices("abcd", k=size + 1))
    starts = random.choices(range(size), k=size)
    return text, sorted({text[start : start + random.randint(1, 5)] for start in starts})


def from_the_left(text: str, words: list[str]) -> list[str]:
    return forward_match(text, Dictionary(words))


def from_the_right(text: str, words: list[str]) -> list[str]:
    return backward_match(text, Dictionary(words))


longest_match = Exercise(
    "longest_match",
    from_the_left,
    some_text_and_words,
    examples=EXAMPLES,
    forbidden=[
        "minibpe.text.segment.forward_steps",
        "minibpe.text.segment.forward_match",
        "minibpe.models.wordpiece",
    ],
)


@longest_match.mistake(
    "The first word that fits is taken, which is the shortest. Try the longest stretch first."
)
def shortest_first(text: str, words: list[str]) -> list[str]:
    if not text:
        return []
    word = min((word for word in words if text.startswith(word)), key=len, default=text[0])
    return [word, *shortest_first(text[len(word) :], words)]


@longest_match.mistake(
    "A character that starts no word is lost. It should become a token by itself."
)
def unknown_characters_lost(text: str, words: list[str]) -> list[str]:
    return [word for word in from_the_left(text, words) if word in words]


@longest_match.mistake(
    "The word grows only while it is still a word. "
    "'abc' can be a word when 'ab' is not: start long and shorten."
)
def stops_at_first_miss(text: str, words: list[str]) -> list[str]:
    if not text:
        return []
    end = 1
    while end < len(text) and text[: end + 1] in words:
        end += 1
    return [text[:end], *stops_at_first_miss(text[end:], words)]


longest_match_backward = Exercise(
    "longest_match_backward",
    from_the_right,
    some_text_and_words,
    examples=EXAMPLES,
    forbidden=["minibpe.text.segment.backward_steps", "minibpe.text.segment.backward_match"],
)


@longest_match_backward.mistake(
    "The words are right, but in the order they were found. Return them in reading order."
)
def left_reversed(text: str, words: list[str]) -> list[str]:
    return from_the_right(text, words)[::-1]


@longest_match_backward.mistake(
    "This still reads from the left. Start with the longest word that ends the text."
)
def still_forward(text: str, words: list[str]) -> list[str]:
    return from_the_left(text, words)


def share_not_seen(training: list[str], held_out: list[str]) -> float:
    return sum(word not in training for word in held_out) / len(held_out)


def some_word_lists(random: Random, size: int) -> Arguments:
    words = ["a", "hen", "the", "sea", "rock"]
    return random.choices(words, k=random.randint(1, 4)), random.choices(words, k=size + 1)


unseen_share = Exercise("unseen_share", share_not_seen, some_word_lists)


@unseen_share.mistake(
    "Each different word is counted once. "
    "A word that occurs three times in the held-out text counts three times."
)
def distinct_words(training: list[str], held_out: list[str]) -> float:
    return len(set(held_out) - set(training)) / len(set(held_out))


@unseen_share.mistake("This is the share of known words. Count those that are `not in` training.")
def known_share(training: list[str], held_out: list[str]) -> float:
    return 1 - share_not_seen(training, held_out)


@unseen_share.mistake("This is a count. Divide it by the number of held-out words.")
def not_divided(training: list[str], held_out: list[str]) -> int:
    return sum(word not in training for word in held_out)
