"""Data for fine-tuning: tags for tokens, the assistant's mask, and chunks of whole words."""

from random import Random

from minibpe.course.exercises import Arguments, Exercise

WordIds = list[int | None]
Labels = list[str | int]
Words = list[list[str]]

IGNORED = -100


def first_tags(word_ids: WordIds, tags: list[str]) -> Labels:
    return [IGNORED if word is None else tags[word] for word in word_ids]


def spread(word_ids: WordIds, tags: list[str]) -> Labels:
    labels = first_tags(word_ids, tags)
    for at in range(1, len(word_ids)):
        word = word_ids[at]
        if word is not None and word == word_ids[at - 1]:
            labels[at] = tags[word].replace("B-", "I-")
    return labels


def some_tagged_words(random: Random, size: int) -> Arguments:
    tags: list[str] = []
    while len(tags) < min(size, 4):
        tags += random.choice([["O"], ["B-PER"], ["B-LOC"], ["B-PER", "I-PER"]])
    word_ids = [word for word in range(len(tags)) for _ in range(random.randint(1, 3))]
    return [None, *word_ids, None], tags


spread_tags = Exercise("spread_tags", spread, some_tagged_words)


@spread_tags.mistake(
    "Every token of a word has its `B-` tag, so one name reads as several. Only the word's first "
    "token begins the name."
)
def begins_again(word_ids: WordIds, tags: list[str]) -> Labels:
    return first_tags(word_ids, tags)


@spread_tags.mistake("A word's later tokens get −100. Here they are to get a tag too.")
def later_tokens_ignored(word_ids: WordIds, tags: list[str]) -> Labels:
    pairs = zip([None, *word_ids], word_ids, strict=False)
    return [IGNORED if word in (None, before) else tags[word or 0] for before, word in pairs]


@spread_tags.mistake("Word 0 is taken for no word, because 0 is false. Ask `word is None`.")
def word_0_lost(word_ids: WordIds, tags: list[str]) -> Labels:
    return spread([word or None for word in word_ids], tags)


@spread_tags.mistake("The tokens of no word are left out. Each needs a label too: −100.")
def marks_left_out(word_ids: WordIds, tags: list[str]) -> Labels:
    return [label for label in spread(word_ids, tags) if label != IGNORED]


@spread_tags.mistake("`O` has no `B-` to change. It stays `O` on all of its word's tokens.")
def outside_changed(word_ids: WordIds, tags: list[str]) -> Labels:
    labels = spread(word_ids, tags)
    again = [at > 0 and word == word_ids[at - 1] for at, word in enumerate(word_ids)]
    return ["I-" if label == "O" and again[at] else label for at, label in enumerate(labels)]


def replies_marked(tokens: list[str]) -> list[int]:
    mask, is_reply = [], False
    for token in tokens:
        mask.append(int(is_reply))
        is_reply = token == "<assistant>" or (is_reply and token != "<end>")
    return mask


def some_chat(random: Random, size: int) -> Arguments:
    tokens = []
    for role in ["<user>", "<assistant>", "<user>", "<assistant>"][: 1 + size // 2]:
        tokens += [role, *random.choices(["Hi", "yes", "?"], k=random.randint(1, 2)), "<end>"]
    return (tokens,)


reply_mask = Exercise("reply_mask", replies_marked, some_chat)


def with_bit(tokens: list[str], token: str, bit: int) -> list[int]:
    mask = replies_marked(tokens)
    return [bit if each == token else mask[at] for at, each in enumerate(tokens)]


@reply_mask.mistake(
    "A reply's `<end>` is not learned, so this model would not learn to stop. Give it a 1."
)
def never_stops(tokens: list[str]) -> list[int]:
    return with_bit(tokens, "<end>", 0)


@reply_mask.mistake("`<assistant>` is learned. But it is part of the prompt: we write it.")
def opening_learned(tokens: list[str]) -> list[int]:
    return with_bit(tokens, "<assistant>", 1)


@reply_mask.mistake(
    "The mask is one place early: `<assistant>` is learned, and `<end>` is not. Write a token's 0 "
    "or 1 first, and only then look at whether it opens or ends a reply."
)
def one_place_early(tokens: list[str]) -> list[int]:
    return [*replies_marked(tokens)[1:], 0]


@reply_mask.mistake("Every `<end>` is learned, the user's too. Only one that ends a reply counts.")
def every_end(tokens: list[str]) -> list[int]:
    return with_bit(tokens, "<end>", 1)


@reply_mask.mistake("The first reply never ends, so the user's next turn is learned too.")
def never_closed(tokens: list[str]) -> list[int]:
    return [int("<assistant>" in tokens[:at]) for at in range(len(tokens))]


@reply_mask.mistake("Only the first reply is learned. A conversation can hold several.")
def first_reply_only(tokens: list[str]) -> list[int]:
    mask = replies_marked(tokens)
    return [bit * (tokens[:at].count("<assistant>") == 1) for at, bit in enumerate(mask)]


def packed(words: Words, limit: int) -> Words:
    chunks: Words = [[]]
    for word in words:
        if len(chunks[-1]) + len(word) > limit:
            chunks.append([])
        chunks[-1] += word
    return chunks


def some_words(random: Random, size: int) -> Arguments:
    words = [["a"], ["the"], ["pine", "apple"], ["sea", "s"], ["un", "hap", "py"]]
    return [list(word) for word in random.choices(words, k=size)], random.randint(3, 5)


pack_words = Exercise("pack_words", packed, some_words)


@pack_words.mistake("The last chunk is lost. After the loop, it still has to be added.")
def last_lost(words: Words, limit: int) -> Words:
    return packed(words, limit)[:-1]


@pack_words.mistake("A chunk is closed too early. It may hold exactly `limit` tokens.")
def one_short(words: Words, limit: int) -> Words:
    return packed(words, limit - 1)


@pack_words.mistake("A word is cut in two. If it does not fit whole, it starts the next chunk.")
def word_cut(words: Words, limit: int) -> Words:
    return packed([[token] for word in words for token in word], limit)


@pack_words.mistake("The word that does not fit is lost. It must start the next chunk.")
def misfit_lost(words: Words, limit: int) -> Words:
    chunks: Words = [[]]
    for word in words:
        if len(chunks[-1]) + len(word) > limit:
            chunks.append([])
        else:
            chunks[-1] += word
    return chunks


@pack_words.mistake("A chunk is too long. Ask whether the word fits before you add it, not after.")
def asked_too_late(words: Words, limit: int) -> Words:
    chunks: Words = [[]]
    for word in words:
        if len(chunks[-1]) >= limit:
            chunks.append([])
        chunks[-1] += word
    return chunks
