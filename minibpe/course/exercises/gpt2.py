"""GPT-2's files and its special token: the Ġ spelling, encoder.json, and <|endoftext|>."""

from random import Random

from minibpe.course.exercises import Arguments, Exercise
from minibpe.text.unicode import BYTE_SPELLING, spell_bytes

Merges = list[tuple[str, str]]


def spelled(text: str) -> str:
    return spell_bytes(text.encode())


gpt2_spelling = Exercise(
    "gpt2_spelling",
    spelled,
    lambda random, size: ("".join(random.choices("ab \né果中", k=size)),),
    examples=["\x00", "!", "~", "\x7f", "\x80", "\xa0", "¡", "¬", "®"],  # the edges of each range
    forbidden=["minibpe.text.unicode", "minibpe.simple.byte_of_character"],
)


@gpt2_spelling.mistake(
    "Only whitespace is respelled. Go through the text's UTF-8 bytes, all of them."
)
def only_whitespace(text: str) -> str:
    return text.replace(" ", "Ġ").replace("\n", "Ċ")


@gpt2_spelling.mistake(
    "A hidden byte b becomes chr(256 + b), which is right only up to the space. "
    "Add the byte's place in the list of hidden bytes, not its value."
)
def value_added(text: str) -> str:
    return "".join(chr(b if BYTE_SPELLING[b] == chr(b) else 256 + b) for b in text.encode())


@gpt2_spelling.mistake("Every byte keeps its own character. The hidden ones need their stand-ins.")
def no_stand_ins(text: str) -> str:
    return text.encode().decode("latin-1")


def numbered(tokens: list[str], start: int = 0) -> dict[str, int]:
    return {token: token_id for token_id, token in enumerate(tokens, start)}


def encoder_of(alphabet: list[str], merges: Merges) -> dict[str, int]:
    return numbered([*alphabet, *map("".join, merges), "<|endoftext|>"])


def some_merges(random: Random, size: int) -> Arguments:
    alphabet = random.sample("abc", random.randint(1, 3))
    tokens, merges = list(alphabet), []
    for _ in range(min(size, 4)):
        left, right = random.choices(tokens, k=2)
        if left + right not in tokens:
            tokens.append(left + right)
            merges.append((left, right))
    return alphabet, merges


build_encoder = Exercise("build_encoder", encoder_of, some_merges)


@build_encoder.mistake("`<|endoftext|>` is missing. No merge makes it: it is added last, by hand.")
def special_forgotten(alphabet: list[str], merges: Merges) -> dict[str, int]:
    return numbered([*alphabet, *map("".join, merges)])


@build_encoder.mistake("The IDs start at 1. They start at 0, so the largest is the size minus 1.")
def counted_from_one(alphabet: list[str], merges: Merges) -> dict[str, int]:
    return numbered(list(encoder_of(alphabet, merges)), 1)


@build_encoder.mistake("The merges' IDs start at 256. This alphabet is shorter: use its length.")
def always_256(alphabet: list[str], merges: Merges) -> dict[str, int]:
    return numbered(alphabet) | numbered(list(encoder_of([], merges)), 256)


def documents_joined(documents: list[list[int]], end: int) -> list[int]:
    return [token_id for document in documents for token_id in [*document, end]]


def some_documents(random: Random, size: int) -> Arguments:
    lengths = [random.randint(1, 3) for _ in range(random.randint(1, min(size, 4)))]
    return [random.choices(range(9), k=length) for length in lengths], random.choice([9, 50256])


join_documents = Exercise(
    "join_documents", documents_joined, some_documents, examples=[([[1], [], [2]], 7)]
)


@join_documents.mistake("The last document has no end token. It goes after each, not only between.")
def only_between(documents: list[list[int]], end: int) -> list[int]:
    return documents_joined(documents, end)[:-1]


@join_documents.mistake("There is one end token for the whole list. Each document needs its own.")
def only_at_the_end(documents: list[list[int]], end: int) -> list[int]:
    return [*(token_id for document in documents for token_id in document), end]


@join_documents.mistake("The result is a list of lists. Use `extend` or `+=`, for one flat list.")
def not_flat(documents: list[list[int]], end: int) -> list[list[int]]:
    return [[*document, end] for document in documents]
