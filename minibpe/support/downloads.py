"""Download a file once, and check it."""

import os
import re
from pathlib import Path

from minibpe.errors import MinibpeError
from minibpe.support.files import as_path


def cache_folder() -> Path:
    """Where downloads are kept: the folder that MINIBPE_CACHE names, else the system's cache."""
    import pooch

    return as_path(os.environ.get("MINIBPE_CACHE") or pooch.os_cache("minibpe"))


def download(name: str, url: str, sha256: str, file_name: str, save_as: str) -> Path:
    """The file in the cache. `save_as` tells a user where to put it, if it cannot be had."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    checksum, downloader = f"sha256:{sha256}", pooch.HTTPDownloader(timeout=30)
    try:
        return Path(pooch.retrieve(url, checksum, file_name, cache_folder(), downloader=downloader))
    except (OSError, ValueError) as error:
        is_wrong = "SHA256" in str(error)
        reason = "what arrived has the wrong checksum" if is_wrong else own_words(error)
        raise MinibpeError(
            f"Could not download {name} ({reason}). Fetch {url} some other way, "
            f"and save it as {save_as}."
        ) from error


def own_words(error: BaseException) -> str:
    """What a library said, on one line, without the password of any address in it.

    >>> own_words(ValueError("No way to\\n socks://me:secret@localhost."))
    'ValueError: No way to socks://localhost'
    """
    said = " ".join(str(error).split()).rstrip(".")
    return re.sub(r"(?<=://)[^/\s]*@", "", f"{type(error).__name__}: {said}")
