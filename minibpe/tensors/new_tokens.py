"""Which old tokens is each token of an extended tokenizer made of?"""

from minibpe.errors import MinibpeError
from minibpe.tokenizer import Tokenizer


def parts_of_new_tokens(old: Tokenizer, new: Tokenizer) -> dict[int, list[int]]:
    """New ID → old IDs: those that its merges joined, or else the old encoding of its text.

    >>> from minibpe import train
    >>> parts_of_new_tokens(train("ab ab", 256), train("abc abc", 258))
    {256: [97, 98], 257: [97, 98, 99]}
    """
    if not isinstance(old, Tokenizer) or not isinstance(new, Tokenizer):
        raise MinibpeError("Give the old tokenizer and then the new one, which extends it.")
    old_ids, new_ids = old.get_vocab(), new.get_vocab()
    if moved := [token for token in old_ids if new_ids.get(token) != old_ids[token]]:
        raise MinibpeError(
            f"The new tokenizer does not keep the ID of {moved[0]!r}, so it does not extend the "
            "old one. Give the old one first, and make the new one with extend or add_tokens."
        )
    added = {token.content for token in new.added_tokens}
    pair_of: dict[str, tuple[str, str]] = {}
    for left, right in getattr(new.model, "merges", ()):
        pair_of.setdefault(left + right, (left, right))

    def parts(token: str) -> list[int]:
        if token in old_ids:
            return [old_ids[token]]
        if token in pair_of:
            left, right = pair_of[token]
            return parts(left) + parts(right)
        text = token if token in added else new.decode([new_ids[token]])
        try:
            return old.encode(text, add_special_tokens=False, allowed_special=())
        except MinibpeError:  # a new character, where the old tokenizer has no unknown token
            return []

    found = {new_ids[token]: parts(token) for token in new_ids if token not in old_ids}
    # What has no parts, such as a gap in the IDs, starts in the middle of all the old tokens.
    everything = list(range(old.vocab_size))
    new_rows = sorted({*found, *range(old.vocab_size, new.vocab_size)})
    return {token_id: found.get(token_id) or everything for token_id in new_rows}
