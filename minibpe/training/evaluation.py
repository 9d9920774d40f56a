"""evaluate(): how well each of several tokenizers suits one corpus."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import regex

from minibpe.corpora.reading import Corpus, documents
from minibpe.errors import MinibpeError
from minibpe.tokenizer import Tokenizer

# These scripts put no spaces between words, and dictionaries disagree about where words end.
# So each character counts as one, as a word processor counts Chinese.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
LETTERS = rf"[\w--{UNSPACED}]+"
WORD = rf"(?V1){UNSPACED}\p{{M}}*|{LETTERS}(?:['’]{LETTERS})*"


def evaluate(
    tokenizers: Mapping[str, Tokenizer],
    corpus: Corpus,
    *,
    encoding: str | None = None,
    column: str | None = None,
) -> list[dict[str, Any]]:
    """One row for each tokenizer, as `pd.DataFrame` takes them. No special tokens are added.

    In Chinese, `tokens_per_word` is tokens per character. To compare languages, count the
    `tokens` of a text and of its translation.

    >>> from minibpe import train
    >>> [row] = evaluate({"bytes": train("any text", 256)}, "two 梨")
    >>> row["tokens"], row["bytes_per_token"], row["tokens_per_word"], row["round_trip"]
    (7, 1.0, 3.5, True)
    """
    given = list(tokenizers.values()) if isinstance(tokenizers, Mapping) else []
    if not given or not all(isinstance(tokenizer, Tokenizer) for tokenizer in given):
        raise MinibpeError(
            'evaluate takes a dict of tokenizers first, such as {"GPT-2": minibpe.load("gpt2")}.'
        )
    uses: dict[str, Counter[int]] = {name: Counter() for name in tokenizers}
    comes_back = dict.fromkeys(tokenizers, True)
    size = words = 0
    for chunks in documents(corpus, encoding=encoding, column=column):
        text = "".join(chunks)
        size += len(text.encode())
        words += sum(1 for _ in regex.finditer(WORD, text))
        for name, tokenizer in tokenizers.items():
            try:
                ids = tokenizer.encode(text, add_special_tokens=False, allowed_special=())
            except MinibpeError as error:
                raise MinibpeError(f"{name} cannot encode this corpus. {error}") from error
            uses[name].update(ids)
            comes_back[name] = comes_back[name] and tokenizer.decode(ids) == text
    if not size:
        raise MinibpeError("The corpus is empty. Give some text, or the Path of a file with some.")

    rows = []
    for name, tokenizer in tokenizers.items():
        tokens, model = uses[name].total(), tokenizer.model
        unknown = uses[name][model.vocab.get(model.unk_token or "", -1)]
        rows.append(
            {
                "tokenizer": name,
                "vocab_size": tokenizer.vocab_size,
                "tokens": tokens,
                "bytes_per_token": size / tokens if tokens else None,
                "tokens_per_word": tokens / words if words else None,
                "unknown_rate": unknown / tokens if tokens else None,
                "vocab_used": len(uses[name]) / tokenizer.vocab_size,
                "round_trip": comes_back[name],
            }
        )
    return rows
