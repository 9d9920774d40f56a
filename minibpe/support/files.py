"""Where minibpe's files are, and how it writes one without ever leaving half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minibpe.errors import MinibpeError

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """With ~ as the home folder. Path's own method raises on a name such as "~draft.json"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def bundled(folder: str) -> Path:
    """The project's "data" or "notebooks" folder: in the checkout, else inside the package."""
    package = Path(__file__).parents[1]
    in_wheel = package / "_bundled" / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder


def data_folder() -> Path | None:
    """The folder that MINIBPE_DATA names, which is searched before anything is downloaded."""
    folder = os.environ.get("MINIBPE_DATA")
    return as_path(folder) if folder else None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a scratch file to write. It takes the place of `path` only if the block succeeds."""
    target = as_path(path).resolve()
    scratch = target.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: PathLike, error: OSError) -> MinibpeError:
    return MinibpeError(f"Cannot write {path}: {error.strerror or error}. Choose another place.")


def write_atomically(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
