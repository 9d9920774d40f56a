"""encode, decode and explain: the commands that use a tokenizer on one text."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import click

from minibpe.cli import terminal
from minibpe.cli.terminal import show, show_json, visible
from minibpe.corpora.charsets import decode_blocks, require_encoding
from minibpe.errors import MinibpeError, warn
from minibpe.formats.loading import load
from minibpe.steps import Symbol
from minibpe.text.unicode import replace_surrogates
from minibpe.trace import Explanation

PASTELS = (153, 223, 157, 218, 189, 229)  # of the 256 colours that terminals number
SOURCES = (
    "TOKENIZER is gpt2, gpt-4, gpt-4o, qwen, mistral, clip, t5, bert, an owner/name on the hub, "
    "a file or a folder."
)


def text_options(command: Callable[..., None]) -> Callable[..., None]:
    """What encode and explain both take."""
    for option in (
        terminal.as_json,
        terminal.split,
        click.option("--max-length", type=int, metavar="N", help="Give at most N IDs."),
        click.option("--allow-special", is_flag=True, help="Read special tokens in the text."),
        click.option("--no-special", is_flag=True, help="Add none, such as [CLS], around it."),
        terminal.encoding,
        click.option("--file", "-f", metavar="PATH", help="Read the text from this file."),
        click.argument("text", required=False),
        click.argument("source", metavar="TOKENIZER"),
    ):
        command = option(command)
    return command


def encode_arguments(options: dict[str, Any]) -> dict[str, Any]:
    return {
        "text": exact_text(options["text"], options["file"], options["encoding"]),
        "add_special_tokens": not options["no_special"],
        "allowed_special": "all" if options["allow_special"] else None,
        "max_length": options["max_length"],
    }


def exact_text(text: str | None, file: str | None, encoding: str | None) -> str:
    """The text with its line endings as they are, so that decoding gives the same bytes."""
    if text is not None and file is not None:
        raise click.UsageError("Give TEXT or --file, not both.")
    if text is not None and text != "-":
        if os.path.isfile(text):  # noqa: PTH113 (Path's raises on a long text)
            warn(f"The text is the name {text!r}. To read that file, put --file before it.")
        return replace_surrogates(text)
    require_encoding(encoding)
    path = None if file is None or file == "-" else Path(file)
    data = path.read_bytes() if path else terminal.standard_input("text").read()
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeError:
        raise MinibpeError(
            f"{path or 'Standard input'} is not {encoding or 'UTF-8'} text. "
            "Name its encoding with --encoding, such as gb18030, big5 or utf-16."
        ) from None


def coloured(tokens: Iterable[str]) -> str:
    return "".join(
        click.style(visible(token), fg=16, bg=colour) + ("\n" if token.endswith("\n") else "")
        for token, colour in zip(tokens, cycle(PASTELS))
    ).removesuffix("\n")


def readable(symbol: Symbol) -> str:
    """A byte that is only part of a character is written as \\xe6."""
    return symbol if isinstance(symbol, str) else symbol.decode(errors="backslashreplace")


@click.command(epilog=SOURCES)
@text_options
def encode(source: str, split: str | None, as_json: bool, **options: Any) -> None:
    """Turn text into IDs.

    Without TEXT, reads standard input. On a terminal, shows the tokens in colour too.

    \b
        minibpe encode gpt2 "Hello, world!"
    """
    tokenizer = load(source, split=split)
    ids = tokenizer.encode(**encode_arguments(options))
    if as_json:
        show_json({"ids": ids, "tokens": tokenizer.convert_ids_to_tokens(ids)})
        return
    if terminal.wants_colour():
        click.echo(coloured(readable(tokenizer.token_bytes(token_id)) for token_id in ids))
    click.echo(" ".join(map(str, ids)))


@click.command(epilog=SOURCES, context_settings={"ignore_unknown_options": True})  # an ID of -1
@click.argument("source", metavar="TOKENIZER")
@click.argument("ids", nargs=-1)
@click.option("--skip-special", is_flag=True, help="Leave special tokens out.")
@terminal.split
@terminal.as_json
def decode(
    source: str, ids: tuple[str, ...], skip_special: bool, split: str | None, as_json: bool
) -> None:
    """Turn IDs into text.

    Without IDS, reads standard input: numbers, a JSON list, or what `encode --json` prints.
    A pipe or a file gets the exact bytes, with no line break added.

    \b
        minibpe decode gpt2 15496 11 995 0
    """
    if unknown := [word for word in (source, *ids) if word.startswith("--")]:
        raise click.NoSuchOption(unknown[0])
    tokenizer = load(source, split=split)
    given = " ".join(ids)
    if given in ("", "-"):
        piped = terminal.standard_input("IDs").read()  # PowerShell's > writes UTF-16, with a mark
        given = "".join(decode_blocks(iter([piped]), "standard input", None))
    data = tokenizer.decode_bytes(parse_ids(given), skip_special_tokens=skip_special)
    if as_json:
        show_json({"text": data.decode(errors="replace")})
    elif sys.stdout.isatty():
        click.echo(visible(readable(data), keep="\n\t"), nl=not data.endswith(b"\n"))
    else:
        click.echo(data, nl=False)


def parse_ids(text: str) -> list[int]:
    """
    >>> parse_ids("1 2"), parse_ids("[1, 2]"), parse_ids('{"ids": [1, 2]}')
    ([1, 2], [1, 2], [1, 2])
    """
    text = text.strip()
    try:
        if text.startswith("{"):
            text = json.dumps(json.loads(text)["ids"])
        if text.startswith("[") and text.endswith("]"):
            text = text[1:-1]
        return [int(word) for word in text.replace(",", " ").split()]
    except (ValueError, KeyError, RecursionError):
        raise MinibpeError(
            f"Expected IDs, which are whole numbers such as 15496 11, not {text!r:.60}."
        ) from None


@click.command(epilog=SOURCES)
@text_options
def explain(source: str, split: str | None, as_json: bool, **options: Any) -> None:
    """Show each stage and each merge of one encoding.

    Without TEXT, reads standard input.

    \b
        minibpe explain gpt2 "Pineapple"
    """
    explanation = load(source, split=split).explain(**encode_arguments(options))
    if as_json:
        show_json(explanation_data(explanation))
        return
    if terminal.wants_colour():
        click.echo(coloured(readable(t.data) or t.token for t in explanation.tokens) + "\n")
    for line in [*str(explanation).split("\n"), *merge_lines(explanation), ""]:
        show(line)
    show(f"{'ID':>7}  {'span':<11}token")
    for token in explanation.tokens:
        span = "{}:{}".format(*token.span)
        kind = "" if token.kind == "ordinary" else f"  ({token.kind})"
        show(f"{token.id:>7}  {span:<11}{token.token}{kind}")


def merge_lines(explanation: Explanation) -> Iterable[str]:
    for word in {word.text: word for word in explanation.words if word.merges}.values():
        yield ""
        yield f"merges in {word.text!r}"
        for merge in word.merges:
            left, right = readable(merge.left), readable(merge.right)
            yield f"  rank {merge.rank:<7}'{left}' + '{right}'"


def explanation_data(explanation: Explanation) -> dict[str, object]:
    return {
        "text": explanation.text,
        "ids": explanation.ids,
        "stages": [stage._asdict() for stage in explanation.stages],
        "tokens": [
            {"id": token.id, "token": token.token, "span": token.span, "kind": token.kind}
            for token in explanation.tokens
        ],
        "merges": [
            {"word": word.text, "rank": rank, "left": readable(left), "right": readable(right)}
            for word in explanation.words
            for rank, _, left, right in word.merges
        ],
    }
