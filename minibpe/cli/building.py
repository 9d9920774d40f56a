"""train, convert and prepare: the commands that write a tokenizer or token files."""

import glob
import os
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import click

from minibpe.cli import terminal
from minibpe.cli.encoding import SOURCES
from minibpe.cli.terminal import show, show_json
from minibpe.corpora.folders import require_outside
from minibpe.errors import MinibpeError
from minibpe.fast.merge_training import TIE_BREAKS
from minibpe.formats.loading import load
from minibpe.formats.saving import save
from minibpe.support.files import as_path, cannot_write
from minibpe.tensors import write_bin
from minibpe.text.split import WORD_PATTERNS
from minibpe.tokenizer import Tokenizer
from minibpe.training import from_scratch as training
from minibpe.training.algorithms import ALGORITHMS

CORPORA = (
    "CORPUS is a file (text, CSV, TSV, JSON, Parquet or Arrow, compressed or not) or a folder of "
    "them. Without one, standard input is read."
)


def corpus_sources(names: tuple[str, ...]) -> list[Path | BinaryIO]:
    if "" in names:
        raise click.UsageError("The name of a CORPUS is empty.")
    found = [match for name in names for match in expanded(name)] or ["-"]
    return [terminal.standard_input("corpus") if name == "-" else Path(name) for name in found]


def expanded(name: str) -> list[str]:
    """Windows leaves *.txt to the program. click would expand texts too, such as "Why?"."""
    if os.path.lexists(name):
        return [name]
    return sorted(glob.glob(name)) or [name]  # noqa: PTH207


def save_and_say(tokenizer: Tokenizer, path: str, as_json: bool) -> None:
    save(tokenizer, path)
    model = tokenizer.model.name
    if as_json:
        show_json({"path": path, "model": model, "vocab_size": tokenizer.vocab_size})
    else:
        show(f"Wrote {path}: {model}, {tokenizer.vocab_size:,} tokens.")


@click.command(epilog=CORPORA)
@click.argument("corpus", nargs=-1)
@click.option("--vocab-size", "-n", type=int, required=True, help="Tokens of all kinds.")
@click.option(
    "--output", "-o", required=True, metavar="PATH", help="A .json, .tiktoken, .model or folder/."
)
@click.option("--algorithm", type=click.Choice(list(ALGORITHMS)), default="bpe")
@click.option("--alphabet", type=click.Choice(["bytes", "chars"]), help="BPE's default is bytes.")
@click.option("--split", type=click.Choice(list(WORD_PATTERNS)), help="BPE's default is gpt2.")
@click.option("--end-of-word", metavar="MARK", help="Such as </w>.")
@click.option(
    "--special-token", "special_tokens", multiple=True, metavar="TOKEN", help="Repeat for more."
)
@click.option("--byte-fallback", is_flag=True, help="Spell unknown characters in bytes.")
@click.option("--min-frequency", type=int, default=2, help="Learn nothing rarer than this.")
@click.option("--tie-break", type=click.Choice(list(TIE_BREAKS)), default="first")
@terminal.encoding
@terminal.column
@terminal.as_json
def train(
    corpus: tuple[str, ...], vocab_size: int, output: str, as_json: bool, **options: Any
) -> None:
    """Learn a tokenizer from a corpus.

    \b
        minibpe train novel.txt --vocab-size 5000 -o novel.json
    """
    if output.endswith(("/", os.sep)):
        files = [Path(output, name) for name in ("tokenizer.json", "tokenizer_config.json")]
    else:
        files = [Path(output)]
    sources = corpus_sources(corpus)
    require_outside(sources, [as_path(file) for file in files])
    require_format(str(files[0]), options["algorithm"], options["alphabet"])
    require_writable(files[0])
    tokenizer = training.train(sources, vocab_size, **options)
    try:
        save_and_say(tokenizer, output, as_json)
    except MinibpeError as error:  # some tokenizers turn out not to fit their format
        spare = Path(f"{output}.json")
        if files[0].suffix == ".json" or spare.exists():
            raise
        save(tokenizer, spare)
        raise MinibpeError(f"{error} The training is kept in {spare}.") from error


def require_writable(path: Path) -> None:
    """Find out now, and leave no trace, whether the file could be written later."""
    target = as_path(path).resolve()
    try:
        if target.is_dir():
            raise MinibpeError(f"{path} is a folder. Name a file, or end a folder's name in /.")
        nearest_folder = next(parent for parent in target.parents if parent.exists())
        TemporaryFile(dir=nearest_folder).close()
    except OSError as error:
        raise cannot_write(path, error) from error


def require_format(output: str, algorithm: str, alphabet: str | None) -> None:
    """So that an hour's training does not end in a refusal to save."""
    over_bytes = (alphabet or ALGORITHMS[algorithm].alphabets[0]) == "bytes"
    suffixes = (".json", ".tiktoken" if over_bytes else ".model")
    if Path(output).suffix.lower() not in suffixes:
        raise MinibpeError(
            f"A tokenizer over {'bytes' if over_bytes else 'characters'} cannot be saved as "
            f"{output}. End the name in {' or '.join(suffixes)}."
        )


@click.command(epilog=SOURCES)
@click.argument("source", metavar="TOKENIZER")
@click.argument("output")
@terminal.split
@terminal.as_json
def convert(source: str, output: str, split: str | None, as_json: bool) -> None:
    """Save a tokenizer in another format.

    The end of OUTPUT chooses it: .json, .tiktoken, .model, or / for a folder that
    transformers opens.

    \b
        minibpe convert t5 t5.model
    """
    save_and_say(load(source, split=split), output, as_json)


@click.command(epilog=f"{SOURCES} {CORPORA}")
@click.argument("source", metavar="TOKENIZER")
@click.argument("corpus", nargs=-1)
@click.option("--output", "-o", required=True, metavar="FOLDER", help="Where the files go.")
@click.option("--val-fraction", type=float, default=0.1, help="The share that goes to val.bin.")
@click.option(
    "--end-of-document", metavar="TOKEN", help="A special token to put after each file or row."
)
@click.option("--allow-special", is_flag=True, help="Read special tokens in the text.")
@terminal.encoding
@terminal.column
@terminal.split
@terminal.as_json
def prepare(
    source: str,
    corpus: tuple[str, ...],
    output: str,
    split: str | None,
    allow_special: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Encode a corpus as nanoGPT's train.bin and val.bin.

    \b
        minibpe prepare gpt2 novel.txt -o tokens
        minibpe prepare gpt2 stories -o tokens --end-of-document "<|endoftext|>"
    """
    tokenizer = load(source, split=split)
    allowed = "all" if allow_special else None
    meta = write_bin(tokenizer, corpus_sources(corpus), output, allowed_special=allowed, **options)
    if as_json:
        show_json(meta)
        return
    for part in ("train", "val"):
        show(f"Wrote {Path(output, part)}.bin: {meta[f'{part}_tokens']:,} tokens, {meta['dtype']}.")
