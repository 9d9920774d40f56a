"""save(): one file in the format that its suffix names, or a folder for transformers."""

import os
from pathlib import Path

from minibpe.errors import MinibpeError, warn
from minibpe.formats.settings.files import CONFIG, settings_files
from minibpe.formats.tokenizer_json.document import tokenizer_json_content
from minibpe.pipeline.attributes import refusing_unknown_options
from minibpe.support.files import PathLike, as_path, cannot_write, write_atomically
from minibpe.tokenizer import Tokenizer

UNFINISHED = ".unfinished-save"
NOTICE = f"A save was stopped here. To finish it, copy the files of {UNFINISHED} into this folder."


@refusing_unknown_options
def save(tokenizer: Tokenizer, path: PathLike) -> None:
    """Write a tokenizer.json, a .tiktoken or a SentencePiece .model, as the suffix says.

    A folder gets tokenizer.json and tokenizer_config.json, which AutoTokenizer opens.
    """
    if not isinstance(tokenizer, Tokenizer) or not isinstance(path, str | os.PathLike):
        raise MinibpeError('save takes a Tokenizer and then a path: save(tokenizer, "my.json").')
    name, suffix = os.fspath(path), Path(path).suffix.lower()
    ends_in_slash = name.endswith(("/", os.sep))
    if suffix in (".json", ".tiktoken", ".model") and not ends_in_slash:
        write_atomically(path, file_content(tokenizer, suffix))
        warn_of_what_is_left_out(tokenizer, suffix)
    elif ends_in_slash or (name and not suffix) or os.path.isdir(path):  # noqa: PTH112
        try:
            save_folder(tokenizer, as_path(path))
        except OSError as error:
            raise cannot_write(path, error) from error
    else:
        raise MinibpeError(
            f"Cannot tell the format of {path}. End it in .json, .tiktoken or .model, or in / "
            "for a folder."
        )


def file_content(tokenizer: Tokenizer, suffix: str) -> bytes:
    if suffix == ".tiktoken":
        from minibpe.formats.tiktoken_file import tiktoken_content

        return tiktoken_content(tokenizer)
    if suffix == ".model":
        from minibpe.formats.sentencepiece.export import sentencepiece_content

        return sentencepiece_content(tokenizer)
    return tokenizer_json_content(tokenizer)


def warn_of_what_is_left_out(tokenizer: Tokenizer, suffix: str) -> None:
    has_template = tokenizer.chat_template or tokenizer.named_chat_templates
    lost = ["the chat template"] if has_template else []
    for step in ("padding", "truncation"):
        has_section = suffix == ".json" and step in tokenizer.carried.sections
        if getattr(tokenizer, f"{step}_side") == "left" and not has_section:
            lost.append(f'{step}_side="left"')
    if lost:
        warn(
            f"A {suffix} file leaves out {' and '.join(lost)}. To keep everything, save to a "
            "folder: end the name in /."
        )


def save_folder(tokenizer: Tokenizer, folder: Path) -> None:
    """Several files cannot be replaced at once, but one folder can be renamed.

    So the new files go into a subfolder. Once that has its name, `load` reads them from there,
    until every one has been copied out.
    """
    finish_save(folder)
    files = {"tokenizer.json": tokenizer_json_content(tokenizer)}
    files |= settings_files(tokenizer, folder)
    scratch = scratch_in(folder)
    try:
        for name, content in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        scratch.replace(folder / UNFINISHED)
    finally:
        remove(scratch)
    finish_save(folder)


def finish_save(folder: Path) -> None:
    saved = folder / UNFINISHED
    if not saved.is_dir():
        return
    others = [path for path in saved.rglob("*") if path.is_file() and path != saved / CONFIG]
    write_atomically(folder / CONFIG, NOTICE)  # not JSON, so no library opens a mix of old and new
    for path in [*others, saved / CONFIG]:
        write_atomically(folder / path.relative_to(saved), path.read_bytes())
    remove(saved.replace(scratch_in(folder)))


def scratch_in(folder: Path) -> Path:
    return folder / f".{os.urandom(4).hex()}.partial"


def remove(scratch: Path) -> None:
    import shutil  # only now, since it loads three compression libraries

    shutil.rmtree(scratch, ignore_errors=True)


def last_saved(folder: Path) -> Path:
    """Where the whole of a folder's tokenizer is."""
    if not (folder / UNFINISHED).is_dir():
        return folder
    warn(
        f"A save to {folder} was stopped, so its tokenizer is read from {UNFINISHED} there. "
        "Save it again before another program opens the folder."
    )
    return folder / UNFINISHED
