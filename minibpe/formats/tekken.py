"""Mistral's tekken.json: a rank file in JSON, with its split. The special tokens come first."""

from minibpe.formats.json_values import Json, get
from minibpe.formats.reading import Malformed
from minibpe.formats.tiktoken_file import over_bytes, parse_ranks
from minibpe.formats.tokenizer_json.models import checked_vocab
from minibpe.formats.tokenizer_json.patterns import read_pattern, respelled_pattern
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.pipeline.added_tokens import guess_roles
from minibpe.support import limits
from minibpe.text.split import FindAll
from minibpe.tokenizer import Tokenizer

UNLISTED_SPECIALS = [  # those of the files that list none
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]"),
    *("[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),
    "[TOOL_CONTENT]",
]


def from_tekken(document: Json) -> Tokenizer:
    config = document["config"]
    size = get(config, "default_vocab_size", int)  # the file lists more tokens than are used
    offset = get(config, "default_num_special_tokens", int)
    listed = sorted(get(document, "special_tokens", list, []), key=lambda t: get(t, "rank", int))
    names = [get(token, "token_str", str) for token in listed] or UNLISTED_SPECIALS
    largest = min(offset + len(document["vocab"]), limits.MAX_VOCAB_SIZE)
    if len(names) > offset or offset > size or size > largest:
        raise Malformed("the sizes in its config do not fit its tokens")

    rows = document["vocab"][: size - offset]
    lines = (f"{get(row, 'token_bytes', str)} {get(row, 'rank', int) + offset}" for row in rows)
    vocab = parse_ranks("\n".join(lines).encode())
    fillers = [f"<SPECIAL_{token_id}>" for token_id in range(len(names), offset)]
    special = {token: token_id for token_id, token in enumerate(names + fillers)}
    checked_vocab(vocab | special)
    pattern = read_pattern({"Regex": respelled_pattern(get(config, "pattern", str), is_rust=True)})
    return over_bytes(RankedBPE(vocab), (FindAll(pattern),), special, guess_roles(names))
