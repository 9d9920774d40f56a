"""Ask the hub for a model's files, and say in plain words why it failed if it does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from pathlib import Path
from textwrap import shorten
from typing import Any
from urllib.request import getproxies

from huggingface_hub import HfApi, constants, errors, hf_hub_download, utils

from minibpe.errors import MinibpeError
from minibpe.support.downloads import own_words
from minibpe.support.progress import progress_bar

LOG_IN = "log in with `hf auth login`, or set HF_TOKEN"


def list_files(repository: str) -> tuple[str, list[str]]:
    """The newest commit, and its files. This is tried once: with no network, we know at once."""
    info = HfApi().model_info(repository, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    return str(info.sha), [file.rfilename for file in info.siblings or []]


def download_file(repository: str, file: str) -> Path:
    bar: Any = None if utils.are_progress_bars_disabled() else progress_bar  # type: ignore[attr-defined]
    return Path(hf_hub_download(repository, file, tqdm_class=bar))


def range_reader(repository: str, file: str) -> Callable[[int, int], bytes]:
    """Reads `size` bytes from `start`. Threads share it, so that the file is looked up once."""
    from huggingface_hub import HfFileSystem

    files = HfFileSystem()

    def read(start: int, size: int) -> bytes:
        with files.open(f"{repository}/{file}", cache_type="none") as remote:
            remote.seek(start)
            data: bytes = remote.read(size)
        if len(data) != size:
            raise MinibpeError("the server did not send the range of bytes that was asked for")
        return data

    return read


@contextmanager
def explaining(repository: str, by_hand: str) -> Iterator[None]:
    """Any failure in the block gets its cause, a remedy, and the way to do without the hub."""
    try:
        yield
    except Exception as error:  # the hub's HTTP library, and so its errors, differ by version
        raise MinibpeError(f"Cannot download {repository}: {why(error)}. Or {by_hand}.") from error


def why(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError) and error.__cause__:  # the client's word for any fault
        error = error.__cause__
    status, said = None, own_words(error)
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        message = error.server_message or error.response.reason_phrase  # it can be a whole page
        said = f"HTTP {status}: {shorten(message, 200)}"
    if isinstance(error, MinibpeError):
        return str(error)
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "offline mode is on. Unset HF_HUB_OFFLINE"
    if isinstance(error, errors.GatedRepoError):
        return f"it is gated ({said}). Accept its terms on its page on the hub, and {LOG_IN}"
    if isinstance(error, errors.FileMetadataError | JSONDecodeError) or status in (407, 511):
        return "another page answered for the hub, such as a network's sign-in page. Sign in there"
    if status in (401, 404):
        return f"it does not exist, or is private ({said}). Check the name, or {LOG_IN}"
    if status == 429:
        return f"the hub's rate limit is reached ({said}). Wait a few minutes, or {LOG_IN}"
    if status == 403:
        return f"the hub, a mirror or a proxy refuses it ({said}). Check HF_TOKEN and HF_ENDPOINT"
    if status:
        return f"the hub has an outage ({said}). Try again later"
    if isinstance(error, OSError) and error.errno:
        return f"the hub's cache cannot be written ({said}). Set HF_HOME to another place"
    if proxies := [f"{kind}_proxy" for kind in ("https", "all") if kind in getproxies()]:
        return (
            f"the hub cannot be reached through the proxy ({said}). Check that it is running, and "
            f"that {' and '.join(proxies)} names it, with http:// or socks5:// in front"
        )
    return f"the hub cannot be reached ({said}). Check the network, or set HF_ENDPOINT to a mirror"
