"""evaluate: the command that measures several tokenizers on one corpus."""

import click

from minibpe.cli import terminal
from minibpe.cli.building import corpus_sources
from minibpe.cli.encoding import SOURCES
from minibpe.cli.terminal import show, show_json
from minibpe.formats.loading import load
from minibpe.training import evaluation

FORMATS = {
    "vocab_size": "{:,}",
    "tokens": "{:,}",
    "bytes_per_token": "{:.2f}",
    "tokens_per_word": "{:.2f}",
    "unknown_rate": "{:.2%}",
    "vocab_used": "{:.1%}",
    "round_trip": "{}",
}


@click.command(epilog=f"{SOURCES} CORPUS is a file, a folder, or - for standard input.")
@click.argument("sources", metavar="TOKENIZER...", nargs=-1)
@click.argument("corpus")
@terminal.encoding
@terminal.column
@terminal.split
@terminal.as_json
def evaluate(
    sources: tuple[str, ...],
    corpus: str,
    encoding: str | None,
    column: str | None,
    split: str | None,
    as_json: bool,
) -> None:
    """Measure tokenizers on one corpus.

    In Chinese, Japanese and other scripts without spaces, each character counts as a word.

    \b
        minibpe evaluate gpt2 gpt-4o mine.json novel.txt
    """
    if not sources:
        raise click.UsageError("Give one or more tokenizers, and then the corpus.")
    tokenizers = {
        name: load(name, split=split if name.lower().endswith(".tiktoken") else None)
        for name in sources
    }
    texts = corpus_sources((corpus,))
    rows = evaluation.evaluate(tokenizers, texts, encoding=encoding, column=column)
    if as_json:
        show_json(rows)
        return
    width = max(11, *map(len, tokenizers)) + 2
    show(" " * 15 + "".join(name.rjust(width) for name in tokenizers))
    for measure, form in FORMATS.items():
        cells = ["-" if row[measure] is None else form.format(row[measure]) for row in rows]
        show(measure.ljust(15) + "".join(cell.rjust(width) for cell in cells))
