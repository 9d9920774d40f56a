"""Text to IDs: split it into words, and have the model encode each word that is new."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise

from minibpe.errors import MinibpeError
from minibpe.fast.bulk import BulkEncoder, copied_out
from minibpe.models.base import Model, UnknownText
from minibpe.models.bpe import BPE
from minibpe.pipeline.pretokenizer import LONG_TEXT, Allowed, PreTokenizer, require_str
from minibpe.pipeline.split_texts import split_texts
from minibpe.text.unicode import BYTE_SPELLING, spell_bytes, unspell_bytes

MAX_CACHED_WORDS = 50_000
MAX_CACHED_WORD_LENGTH = 64
CONTINUATION_BYTES = range(0x80, 0xC0)  # in UTF-8, these never begin a character


class Encoder:
    def __init__(self, model: Model, byte_level: bool) -> None:
        self.model, self.byte_level = model, byte_level
        self.cache: dict[str | int, list[int]] = {}  # in real text, most words have come before

    def encode(self, text: str, pretokenizer: PreTokenizer, allowed: Allowed = ()) -> list[int]:
        if len(require_str(text)) >= LONG_TEXT:
            return self.bulk.encode(pretokenizer.pieces(text, allowed))
        return self.encode_words(pretokenizer(text, allowed))

    def encode_each(
        self, texts: Iterable[str], pretokenizer: PreTokenizer, allowed: Allowed = ()
    ) -> list[list[int]]:
        """Many short texts make a long input too."""
        texts = list(map(require_str, texts))
        if sum(map(len, texts)) >= LONG_TEXT:
            words = split_texts(texts, pretokenizer, allowed).words
            return self.bulk.encode_each(words.with_ids(), words.bounds[1:])
        return [self.encode(text, pretokenizer, allowed) for text in texts]

    def encode_streamed(self, words: Iterator[str | int]) -> list[int]:
        """A stream gives words, and not their text. Their length tells if they are a long input."""
        first = list(islice(words, LONG_TEXT))
        if sum(map(len, map(str, first))) >= LONG_TEXT:
            return self.bulk.encode(chain(first, words))
        return self.encode_words(first)

    def encode_words(self, words: Iterable[str | int]) -> list[int]:
        """An added token's ID may stand in place of a word."""
        ids: list[int] = []
        cached = self.cache.get
        for word in words:
            ids += cached(word) or self.encode_new_word(word)
        return ids

    def encode_and_count(
        self, words: Sequence[str | int], is_long: bool
    ) -> tuple[list[int], list[int]]:
        """The IDs, and how many of them each word has."""
        if is_long:
            table, rows = self.bulk.table_for(words)
            return copied_out(table, rows), table.lengths.take(rows).tolist()
        each = [self.cache.get(word) or self.encode_new_word(word) for word in words]
        return list(chain.from_iterable(each)), list(map(len, each))

    def encode_new_word(self, word: str | int) -> list[int]:
        if isinstance(word, int):
            return [word]
        try:
            if self.byte_level and self.joins_no_characters(word):
                ids = self.encode_words(word)  # a character at a time, which the cache will know
            else:
                spelled = spell_bytes(word.encode()) if self.byte_level else word
                ids = self.model.encode_word(spelled)
        except UnknownText as error:
            raise (missing_byte(word, error) if self.byte_level else error) from None
        if len(self.cache) >= MAX_CACHED_WORDS:
            self.cache.clear()
        if len(word) <= MAX_CACHED_WORD_LENGTH:
            self.cache[word] = ids
        return ids

    def joins_no_characters(self, word: str) -> bool:
        """True of most Chinese words in GPT-2. They seldom come twice, but their characters do."""
        if len(word) == 1 or word.isascii() or self.seams is None:
            return False
        return self.seams.isdisjoint(pairwise(word.encode()))

    @cached_property
    def seams(self) -> set[tuple[int, int]] | None:
        """The bytes that meet where a merge joins two characters. None unless merges do it all."""
        model = self.model
        if not isinstance(model, BPE) or model.whole_words_first or model.end_of_word:
            return None
        if not model.characters.issuperset(BYTE_SPELLING):
            return None
        meeting = {left[-1] + right[0] for left, right in model.merges}
        pairs = (unspell_bytes(two) for two in meeting)
        return {(pair[0], pair[1]) for pair in pairs if pair[1] not in CONTINUATION_BYTES}

    @cached_property
    def bulk(self) -> BulkEncoder:
        return BulkEncoder(self.model, self.byte_level, self.encode_words)


def missing_byte(word: str, error: UnknownText) -> MinibpeError:
    """The model knows only the byte's spelling, such as Ą. The user typed a character."""
    byte = unspell_bytes(error.text)[0]
    character = next(character for character in word if byte in character.encode())
    return MinibpeError(
        f"This tokenizer cannot encode {character!r} (U+{ord(character):04X}): its vocabulary has "
        f"no token for the byte {byte:02X}. Take that character out, or use another tokenizer."
    )
