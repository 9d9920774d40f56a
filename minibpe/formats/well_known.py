"""Published vocabularies, and what their makers keep in code: the split and the special tokens."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from minibpe.corpora.named import GITHUB
from minibpe.errors import MinibpeError
from minibpe.formats.reading import read_bytes
from minibpe.pipeline.added_tokens import Roles
from minibpe.support.downloads import download
from minibpe.support.files import data_folder
from minibpe.text.split import CONTRACTION, GPT2_PATTERN, GPT4_PATTERN, GPT4O_PATTERN

OPENAI = "https://openaipublic.blob.core.windows.net/encodings"
MISTRAL_COMMON = f"{GITHUB}/mistralai/mistral-common/87c65673473b2222de89388b9851662a068f1a45"
QWEN_AGENT = f"{GITHUB}/QwenLM/Qwen-Agent/31a4d36d123688581a9e9744427272b33ce940e0"

# GPT-4's pattern, except that whitespace at the very end of a text is cut like any other.
LLAMA3_PATTERN = (
    CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
QWEN_PATTERN = LLAMA3_PATTERN.replace(r"\p{N}{1,3}", r"\p{N}")  # one digit at a time


class RankFile(NamedTuple):
    sha256: str
    pattern: str
    special_tokens: dict[str, int]
    roles: Roles
    url: str = ""  # only of those that load() knows by name
    has_no_gaps: bool = True  # a merge makes every token but the bytes


def special(first_id: int, *names: str) -> dict[str, int]:
    """Special tokens with consecutive IDs.

    >>> special(7, "start", *series("extra", range(2)))
    {'<|start|>': 7, '<|extra_0|>': 8, '<|extra_1|>': 9}
    """
    return {f"<|{name}|>": token_id for token_id, name in enumerate(names, start=first_id)}


def series(name: str, numbers: Iterable[int]) -> list[str]:
    return [f"{name}_{number}" for number in numbers]


RESERVED = "reserved_special_token"
FILL_IN = ("fim_prefix", "fim_middle", "fim_suffix")
LLAMA3_NAMES = [
    *("begin_of_text", "end_of_text", *series(RESERVED, [0, 1]), "finetune_right_pad_id"),
    *("step_id", "start_header_id", "end_header_id", "eom_id", "eot_id", "python_tag", "image"),
    *series(RESERVED, range(2, 246)),
]
LLAMA4_NAMES = [
    *("begin_of_text", "end_of_text", *FILL_IN, "header_start", "header_end", "eom", "eot", "step"),
    *series(f"text_post_train_{RESERVED}", range(6)),
    *("python_start", "python_end", "finetune_right_pad"),
    *series(f"text_post_train_{RESERVED}", range(8, 69)),
    *("image_start", "image_end", *series(f"vision_{RESERVED}", [0, 1])),
    *("tile_x_separator", "tile_y_separator", *series(f"vision_{RESERVED}", range(2, 6))),
    *("image", f"vision_{RESERVED}_6", "patch", *series(f"vision_{RESERVED}", range(7, 1048))),
    *series(f"reasoning_{RESERVED}", range(8)),
    *("reasoning_thinking_start", "reasoning_thinking_end", *series(RESERVED, range(904))),
]
GPT_ROLES: Roles = {"eos": "<|endoftext|>"}
LLAMA_ROLES: Roles = {"bos": "<|begin_of_text|>", "eos": "<|end_of_text|>"}

RANK_FILES = {
    "r50k_base": RankFile(
        "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
        GPT2_PATTERN,
        special(50256, "endoftext"),
        GPT_ROLES,
    ),
    "cl100k_base": RankFile(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        GPT4_PATTERN,
        special(100257, "endoftext", *FILL_IN) | special(100276, "endofprompt"),
        GPT_ROLES,
        f"{OPENAI}/cl100k_base.tiktoken",
    ),
    "o200k_base": RankFile(
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        GPT4O_PATTERN,
        special(199999, "endoftext") | special(200018, "endofprompt"),
        GPT_ROLES,
        f"{OPENAI}/o200k_base.tiktoken",
    ),
    "qwen": RankFile(
        "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186",
        QWEN_PATTERN,
        special(151643, "endoftext", "im_start", "im_end", *series("extra", range(205))),
        GPT_ROLES,
        f"{QWEN_AGENT}/qwen_agent/utils/qwen.tiktoken",
    ),
    "llama3": RankFile(
        "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
        LLAMA3_PATTERN,
        special(128000, *LLAMA3_NAMES),
        LLAMA_ROLES | {"pad": "<|finetune_right_pad_id|>"},
        has_no_gaps=False,
    ),
    "llama4": RankFile(
        "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed",
        GPT4O_PATTERN,
        special(200000, *LLAMA4_NAMES),
        LLAMA_ROLES | {"pad": "<|finetune_right_pad|>"},
        has_no_gaps=False,
    ),
}


class Download(NamedTuple):
    place: str  # in the MINIBPE_DATA folder
    url: str
    sha256: str


def rank_file(name: str) -> Download:
    return Download(f"{name}/{name}.tiktoken", RANK_FILES[name].url, RANK_FILES[name].sha256)


MODELS = {
    "gpt-4": rank_file("cl100k_base"),
    "gpt-4o": rank_file("o200k_base"),
    "qwen": rank_file("qwen"),
    "mistral": Download(  # Mistral 7B's SentencePiece model, which is of Llama 2's kind
        "mistral/tokenizer.model.v1",
        f"{MISTRAL_COMMON}/src/mistral_common/data/tokenizer.model.v1",
        "dadfd56d766715c61d2ef780a525ab43b8e6da4de6865bda3d95fdef5e134055",
    ),
}
NAMES = MODELS | {"cl100k_base": MODELS["gpt-4"], "o200k_base": MODELS["gpt-4o"]}


def checksums(content: bytes) -> Iterator[str]:
    """Of a file as it is, and as it was before Git gave it Windows' line ends."""
    import hashlib  # slow to import, and only these files need it

    yield hashlib.sha256(content).hexdigest()
    yield hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def recognise(content: bytes) -> RankFile | None:
    """Which published rank file this is."""
    known = {file.sha256: file for file in RANK_FILES.values()}
    return next((known[each] for each in checksums(content) if each in known), None)


def require_intact(path: Path, name: str) -> Path:
    """A file that is cut off between two tokens would still load, and give other IDs."""
    if NAMES[name].sha256 not in checksums(read_bytes(path)):
        raise MinibpeError(
            f"{path} is cut off or changed: it has the wrong checksum for {name}. "
            "`minibpe fetch` replaces it. To use it as it is, load it by its path."
        )
    return path


def rank_file_path(name: str) -> Path:
    """Where the file is: in the MINIBPE_DATA folder, else in the cache, downloaded if need be."""
    file, data = NAMES[name], data_folder()
    place = (data or Path("<MINIBPE_DATA>")) / file.place
    if data and place.is_file():
        return require_intact(place, name)
    save_as = f"{place} (the environment variable MINIBPE_DATA names the outer folder)"
    return download(name, file.url, file.sha256, place.name, save_as)
