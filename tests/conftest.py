import os
from pathlib import Path

import pytest
from hypothesis import settings
from server import Server, running

from minibpe import read_text
from minibpe.support.files import data_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

BOOKS = ["journey-to-the-west", "pride-and-prejudice", "tiny-shakespeare"]
SHARED = Path(__file__).parents[2] / "shared"  # where CI is given the books, if it is


@pytest.fixture(scope="session")
def read_book():
    def read(name):
        folder = data_folder()
        path = folder and folder / f"{name.removesuffix('.txt')}.txt"
        if not path or not path.exists():
            stop = pytest.fail if os.environ.get("CI") and SHARED.is_dir() else pytest.skip
            stop(f"{name} is not in the MINIBPE_DATA folder; `minibpe fetch` brings it")
        return read_text(path)

    return read


@pytest.fixture(scope="session", params=BOOKS)
def book(request, read_book):
    """The text of each real book in turn."""
    return read_book(request.param)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local server as the hub, and empty caches, for this process and those that it starts."""
    from huggingface_hub import HfFileSystem, close_session, constants

    with running(Server()) as server:
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE"):
            monkeypatch.setattr(constants, name, str(tmp_path / name))
            monkeypatch.setenv(name, str(tmp_path / name))
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
        monkeypatch.setenv("MINIBPE_CACHE", str(tmp_path / "cache"))
        close_session()  # a new one reads the proxies
        yield server
        close_session()
        HfFileSystem.clear_instance_cache()
