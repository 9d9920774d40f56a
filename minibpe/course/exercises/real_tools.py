"""What real tools do to a text: normalising it, falling back to bytes, and decoding ▁."""

import unicodedata
from random import Random

from minibpe.course.exercises import Arguments, Exercise


def changed_by_nfkc(text: str) -> dict[str, str]:
    forms = {character: unicodedata.normalize("NFKC", character) for character in text}
    return {character: form for character, form in forms.items() if form != character}


nfkc_changes = Exercise(
    "nfkc_changes",
    changed_by_nfkc,
    lambda random, size: ("".join(random.choices("a好。，！…²", k=size)),),
    examples=[("",), ("…好",), ("é",), ("ﬁ①Ａ",)],
)


@nfkc_changes.mistake("Every character is listed. Keep only those that NFKC changes.")
def unchanged_listed(text: str) -> dict[str, str]:
    return {character: unicodedata.normalize("NFKC", character) for character in text}


@nfkc_changes.mistake("Nothing is found. Is your form NFKC? NFC leaves these characters alone.")
def nfc_used(text: str) -> dict[str, str]:
    return {c: form for c in text if (form := unicodedata.normalize("NFC", c)) != c}


@nfkc_changes.mistake(
    "The two texts are compared place by place. "
    "But … becomes three full stops, which shifts the rest. Normalise one character at a time."
)
def zipped(text: str) -> dict[str, str]:
    pairs = zip(text, unicodedata.normalize("NFKC", text), strict=False)
    return {before: after for before, after in pairs if before != after}


def with_byte_fallback(text: str, known: list[str]) -> list[str]:
    tokens = []
    for character in text:
        in_bytes = [f"<0x{byte:02X}>" for byte in character.encode()]
        tokens += [character] if character in known else in_bytes
    return tokens


def some_text_and_alphabet(random: Random, size: int) -> Arguments:
    return "".join(random.choices("abé果🍎\n", k=size)), random.sample("abé果", k=2)


fall_back = Exercise("fall_back", with_byte_fallback, some_text_and_alphabet)


@fall_back.mistake(
    "This is the code point. Only 256 byte tokens exist: "
    "`encode` the character, and give one token for each of its bytes."
)
def code_point_used(text: str, known: list[str]) -> list[str]:
    return [c if c in known else f"<0x{ord(c):02X}>" for c in text]


@fall_back.mistake("Known characters become bytes too. Fall back only for the unknown ones.")
def always_bytes(text: str, known: list[str]) -> list[str]:
    return with_byte_fallback(text, [])


@fall_back.mistake("The hex digits must be capitals, as in <0xE6>: format with `02X`.")
def small_letters(text: str, known: list[str]) -> list[str]:
    return [token.lower() for token in with_byte_fallback(text, known)]


@fall_back.mistake("A byte always has two hex digits, as in <0x0A>: format with `02X`.")
def one_digit(text: str, known: list[str]) -> list[str]:
    return [token.replace("0x0", "0x") for token in with_byte_fallback(text, known)]


def joined(tokens: list[str]) -> str:
    return "".join(tokens).replace("▁", " ").removeprefix(" ")


def some_pieces(random: Random, size: int) -> Arguments:
    first = random.choice(["▁an", "▁"])
    return ([first, *random.choices(["▁app", "le", "▁", "果"], k=size - 1)],)


join_pieces = Exercise(
    "join_pieces", joined, some_pieces, examples=[([],)], forbidden=["minibpe.text.decode"]
)


@join_pieces.mistake(
    "Spaces are put between the tokens, as tokenizers does with no decoder. "
    "The ▁ marks already say where the spaces are: join with the empty string."
)
def joined_by_spaces(tokens: list[str]) -> str:
    return " ".join(tokens).replace("▁", " ").removeprefix(" ")


@join_pieces.mistake("The ▁ that encoding put before the text is still there. Remove that space.")
def prefix_kept(tokens: list[str]) -> str:
    return "".join(tokens).replace("▁", " ")


@join_pieces.mistake(
    "`strip` also removes spaces that were really in the text. "
    "Remove only the first one: `removeprefix`."
)
def stripped(tokens: list[str]) -> str:
    return "".join(tokens).replace("▁", " ").strip()
