"""load(): which reader a name, a path or a file's content calls for.

The less common ones are imported when they are needed, so that `import minibpe` stays quick.
"""

import os
import re
from pathlib import Path

from minibpe.errors import MinibpeError
from minibpe.formats import hub, vocab_files, well_known
from minibpe.formats.json_values import as_json
from minibpe.formats.reading import RANK_LINE, NotATokenizer, blaming, read_bytes
from minibpe.formats.saving import last_saved
from minibpe.formats.settings.applying import configure
from minibpe.formats.settings.files import read_settings
from minibpe.formats.tokenizer_json.document import from_document, warn_of_batch_settings
from minibpe.pipeline.attributes import refusing_unknown_options
from minibpe.support.files import PathLike, as_path
from minibpe.tokenizer import Tokenizer
from minibpe.training.splits import SplitChoice

# How each format begins. Names mislead: three of these are found as "tokenizer.model".
OPENINGS = {
    "minbpe": rb"minbpe v",
    "json": rb'\s*\{\s*"',
    "sentencepiece": rb"(?s)\n.\n",
    "tiktoken": rb"\s*%s[\r\n]" % RANK_LINE,
    "clip": rb'"bpe_simple_vocab',
}
# A file that begins as none of them is left to the reader that its suffix names.
SUFFIXES = {
    ".json": "json",
    ".tiktoken": "tiktoken",
    ".model": "sentencepiece",
    ".gz": "clip",
    ".txt": None,
    ".bpe": None,
}


@refusing_unknown_options
def load(source: PathLike | object, *, split: SplitChoice | None = None) -> Tokenizer:
    """Open a model such as "gpt2" or "gpt-4o", the hub's "owner/name", a file, a folder, or a
    tokenizer from tokenizers or transformers.

    `split` is for a .tiktoken file, which does not say how it splits text.

    >>> load("gpt2").encode("Hello, world!")
    [15496, 11, 995, 0]
    """
    if not isinstance(source, str | os.PathLike):
        from minibpe.formats.library_objects import from_object

        refuse_split(split, f"A {type(source).__name__}")
        return source if isinstance(source, Tokenizer) else from_object(source)
    path = locate(source)
    paths = files_of(last_saved(path)) if path.is_dir() else with_partner(path)
    kind = format_of(paths)
    if kind != "tiktoken":
        refuse_split(split, source)
    has_settings = path.is_dir() or kind in ("vocab and merges", "vocab")
    settings = read_settings(paths[0].parent) if has_settings else {}
    if isinstance(source, str) and source in hub.MODELS:
        settings.setdefault("model_type", source)

    with blaming(paths[0]):
        if kind == "vocab and merges":
            tokenizer = vocab_files.read_vocab_and_merges(paths[0], paths[1], settings)
        elif kind == "vocab":
            tokenizer = vocab_files.read_bert_vocab(paths[0], settings)
        else:
            tokenizer = read_file(paths[0], kind, split)
    if not settings:
        return tokenizer
    with blaming(paths[0].parent):
        return configure(tokenizer, settings, paths[0], paths[0].name == "tokenizer.json")


def refuse_split(split: SplitChoice | None, source: object) -> None:
    if split is not None:
        raise MinibpeError(f"{source} has a split of its own. Give split= only for .tiktoken.")


def locate(source: PathLike) -> Path:
    """The first four short names are always the models. Otherwise a path comes first."""
    if isinstance(source, str) and source in hub.MODELS:
        return hub.model_folder(source)
    path = as_path(source)
    if isinstance(source, str) and source in well_known.NAMES and not found_in(path):
        return well_known.rank_file_path(source)
    if source and os.path.exists(path):  # noqa: PTH110, as Path's own raises on too long a name
        return path
    if isinstance(source, str) and hub.is_model_name(source) and path.suffix not in SUFFIXES:
        return hub.model_folder(source)
    models = ", ".join([*hub.MODELS, *well_known.MODELS])
    raise MinibpeError(
        f"There is no file or folder {str(source)[:200]!r}. Check the path, or name a model: "
        f'{models}, or "owner/name" as on the Hugging Face hub.'
    )


def found_in(folder: Path) -> list[Path]:
    others = [*folder.glob("*.tiktoken"), *folder.glob("tokenizer.model.v*")]
    return hub.tokenizer_files(folder) or (others if len(others) == 1 else [])


def files_of(folder: Path) -> list[Path]:
    if paths := found_in(folder):
        return paths
    wanted = "; ".join(" and ".join(layout) for layout in hub.LAYOUTS)
    raise MinibpeError(
        f"{folder} holds no tokenizer. Name the file, or put there one of: {wanted}."
    )


def with_partner(path: Path) -> list[Path]:
    """A vocabulary and its merges go together, whichever of them is named."""
    pairs = [layout for layout in hub.PAIR_LAYOUTS if path.name in layout]
    return hub.tokenizer_files(path.parent, pairs) or [path]


def format_of(paths: list[Path]) -> str:
    path = paths[0]
    if len(paths) == 2:
        return "vocab and merges"
    if path.name == "vocab.txt":
        return "vocab"
    content = read_bytes(path)
    found = (kind for kind, opening in OPENINGS.items() if re.match(opening, content))
    suffix = ".json" if path.name.lower().endswith(".json.gz") else path.suffix.lower()
    if kind := next(found, SUFFIXES.get(suffix)):
        return kind
    raise MinibpeError(f"Cannot tell the format of {path}. {NotATokenizer.advice}")


def read_file(path: Path, kind: str, split: SplitChoice | None) -> Tokenizer:
    if kind == "tiktoken":
        from minibpe.formats.tiktoken_file import read_tiktoken

        return read_tiktoken(path, split)
    if kind == "sentencepiece":
        from minibpe.formats.sentencepiece.model import read_sentencepiece

        return read_sentencepiece(path)
    if kind == "minbpe":
        from minibpe.formats.minbpe_file import from_minbpe

        return from_minbpe(read_bytes(path))
    if kind == "clip":
        return vocab_files.read_clip_merges(path)
    document = as_json(read_bytes(path))
    if isinstance(document.get("config"), dict) and isinstance(document.get("vocab"), list):
        from minibpe.formats.tekken import from_tekken

        return from_tekken(document)
    tokenizer = from_document(document)
    warn_of_batch_settings(document, path)
    return tokenizer
