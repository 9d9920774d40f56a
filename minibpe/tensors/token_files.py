"""nanoGPT's token files: the IDs of a whole corpus in a row."""

import json
import os
import tempfile
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from numbers import Real
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from minibpe.corpora.reading import Corpus, documents
from minibpe.errors import MinibpeError, warn
from minibpe.pipeline.pretokenizer import Allowed
from minibpe.support.files import PathLike, as_path, cannot_write
from minibpe.support.language import N_
from minibpe.support.progress import progress_bar
from minibpe.tensors.sampling import DTYPES, FORMAT_VERSION

if TYPE_CHECKING:
    from minibpe.tokenizer import Tokenizer

FILES = ("train.bin", "val.bin", "meta.json")
CHUNK_CHARACTERS = 2**20
CUT_LEEWAY = 0.1  # the share by which the smaller file may change, to keep a document whole


def write_bin(
    tokenizer: "Tokenizer",
    corpus: Corpus,
    folder: PathLike,
    *,
    val_fraction: float = 0.1,
    encoding: str | None = None,
    column: str | None = None,
    end_of_document: str | None = None,
    allowed_special: Allowed | None = None,
) -> dict[str, Any]:
    r"""Write train.bin, val.bin and meta.json, and return what meta.json holds.

    The last `val_fraction` of the characters go to val.bin. The documents are joined by "\n",
    unless `end_of_document` spells a special token to put after each: after each str of a list,
    each file of a folder and each row of a table. `allowed_special` is as in `encode`.
    """
    if not hasattr(tokenizer, "encode_stream"):
        raise MinibpeError("write_bin takes a tokenizer first: see minibpe.load and minibpe.train.")
    if not isinstance(folder, str | os.PathLike):
        raise MinibpeError(f"write_bin needs the path of a folder, not {folder!r:.40}.")
    if not isinstance(val_fraction, Real) or not 0 <= float(val_fraction) < 1:
        raise MinibpeError(f"val_fraction must be at least 0 and under 1, not {val_fraction!r}.")
    tokenizer.encode("", allowed_special=allowed_special)  # refuses a wrong one before any reading
    end_id = None if end_of_document is None else _special_id(tokenizer, end_of_document)
    target = as_path(folder)
    outputs = [target / name for name in FILES]
    texts = documents(
        corpus, encoding=encoding, column=column, apart=end_id is not None, outputs=outputs
    )
    try:
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=target) as scratch:
            meta = _write_files(
                tokenizer, texts, Path(scratch), val_fraction, end_id, allowed_special
            )
            _swap_in(Path(scratch), target)
    except OSError as error:
        raise cannot_write(folder, error) from error
    _warn_about_nanogpt(target, meta["dtype"])
    return meta


def _special_id(tokenizer: "Tokenizer", spelling: str) -> int:
    specials = {token.content: token.id for token in tokenizer.added_tokens if token.special}
    if not isinstance(spelling, str) or spelling not in specials:
        known = ", ".join(map(repr, list(specials)[:10])) or "none, so train it with one"
        raise MinibpeError(
            f"The end of a document is marked by a special token, and {spelling!r} is not one. "
            f"This tokenizer has {known}."
        )
    return specials[spelling]


def _write_files(
    tokenizer: "Tokenizer",
    texts: Iterator[Iterator[str]],
    scratch: Path,
    val_fraction: float,
    end_id: int | None,
    allowed_special: Allowed | None,
) -> dict[str, Any]:
    dtype = "uint16" if tokenizer.vocab_size <= 2**16 else "uint32"
    meta = {"format_version": FORMAT_VERSION, "dtype": dtype, "vocab_size": tokenizer.vocab_size}
    # Where to cut is known only at the end, and a generator can be read only once: so keep a copy.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=scratch) as text:
        ends = _copy(texts, text, joined=end_id is None)
        total = ends[-1]
        cut = _choose_cut(ends, val_fraction)
        if allowed_special and cut not in ends:
            cut = _past_special_token(text, cut, [t.content for t in tokenizer.added_tokens])
        text.seek(0)
        with progress_bar(N_("Encoding the corpus"), total, unit=N_(" characters")) as bar:
            for part, start, stop in (("train", 0, cut), ("val", cut, total)):
                edges = [start, *(end for end in ends if start < end <= stop), stop]
                with (scratch / f"{part}.bin").open("wb") as file:
                    for ids in _encoded(tokenizer, text, edges, end_id, allowed_special, bar):
                        file.write(np.array(ids, dtype=DTYPES[dtype]).tobytes())
                    meta[f"{part}_tokens"] = file.tell() // np.dtype(dtype).itemsize
                meta[f"{part}_characters"] = stop - start
    if end_id is not None:
        meta |= {"end_of_document": end_id, "documents": len(ends)}
    (scratch / "meta.json").write_bytes(json.dumps(meta, indent=2).encode() + b"\n")
    return meta


def _encoded(
    tokenizer: "Tokenizer",
    text: IO[str],
    edges: list[int],
    end_id: int | None,
    allowed: Allowed | None,
    bar: Any,
) -> Iterator[list[int]]:
    """The IDs of each stretch from one edge to the next, with `end_id` between them.

    Stretches that lie within one chunk of the text go together. Any other is streamed.
    """
    between = [] if end_id is None else [end_id]
    groups = groupby(pairwise(edges), lambda span: [edge // CHUNK_CHARACTERS for edge in span])
    for number, (_, spans) in enumerate(groups):
        stretches = [_next_characters(text, right - left, bar) for left, right in spans]
        if number > 0:
            yield between
        if len(stretches) == 1:
            yield from tokenizer.encode_stream(stretches[0], allowed_special=allowed)
        else:
            texts = map("".join, stretches)
            rows = tokenizer.encode_batch(texts, add_special_tokens=False, allowed_special=allowed)
            ids = list(rows[0])
            for row in rows[1:]:
                ids += between + row
            yield ids


def _copy(texts: Iterator[Iterator[str]], file: IO[str], joined: bool) -> list[int]:
    """Write the documents, and say where each ends. Joined by line breaks, they are just one."""
    ends, characters, breaks = [], 0, 0
    for number, chunks in enumerate(texts):
        if joined and number:
            breaks += file.write("\n")
        length = sum(map(file.write, chunks))
        characters += length
        if length and not joined:
            ends.append(characters)
    if not characters:
        raise MinibpeError("The corpus is empty. Give some text, or the Path of a file with some.")
    return [characters + breaks] if joined else ends


def _choose_cut(ends: Sequence[int], val_fraction: float) -> int:
    """Where val.bin starts: at the end of a document, if one is near enough.

    >>> _choose_cut([400, 905, 1000], 0.1), _choose_cut([400, 1000], 0.1)
    (905, 900)
    """
    cut = int(ends[-1] * (1 - val_fraction))
    after = bisect_left(ends, cut)
    nearest = min(ends[max(after - 1, 0) : after + 1], key=lambda end: abs(end - cut))
    return nearest if abs(nearest - cut) <= CUT_LEEWAY * min(cut, ends[-1] - cut) else cut


def _past_special_token(file: IO[str], cut: int, spellings: Collection[str]) -> int:
    """If the cut falls inside a token's spelling, move it to the end of that."""
    reach = max(map(len, spellings), default=0)
    start = max(cut - reach, 0)
    file.seek(0)
    for done in range(0, start, CHUNK_CHARACTERS):  # a text file cannot seek by characters
        file.read(min(CHUNK_CHARACTERS, start - done))
    nearby = file.read(2 * reach)
    for at in range(start, cut):
        for spelling in spellings:
            if at + len(spelling) > cut and nearby.startswith(spelling, at - start):
                return at + len(spelling)
    return cut


def _next_characters(file: IO[str], count: int, bar: Any) -> Iterator[str]:
    for done in range(0, count, CHUNK_CHARACTERS):
        chunk = file.read(min(CHUNK_CHARACTERS, count - done))
        yield chunk
        bar.update(len(chunk))


def _warn_about_nanogpt(folder: Path, dtype: str) -> None:
    if dtype != "uint16":
        warn(
            f"This tokenizer has over 65,536 tokens, so the IDs are {dtype}. nanoGPT always reads "
            f"uint16: change that to np.{dtype} in its get_batch, and set its vocab_size."
        )
    if (folder / "meta.pkl").exists():
        warn(
            f"nanoGPT will take its vocabulary from {folder / 'meta.pkl'}, which minibpe did not "
            "write. Unless it describes this tokenizer, delete it."
        )


def _swap_in(scratch: Path, target: Path) -> None:
    """Replace all three files or none. At no moment is a .bin beside another's meta.json."""
    for name in FILES:
        if (target / name).is_dir():
            raise MinibpeError(f"{target / name} is a folder. Move it, or choose another place.")
    moves = [(target / name, scratch / f"old-{name}") for name in FILES if (target / name).exists()]
    moves += [(scratch / name, target / name) for name in reversed(FILES)]
    try:
        for source, destination in moves:
            source.replace(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if destination.exists() and not source.exists():
                destination.rename(source)
        raise
