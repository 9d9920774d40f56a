"""A hub on this computer that fails in each way, and then recovers."""

import hashlib
import json
import select
import socket
import socketserver
import time
import warnings
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants
from server import running

from minibpe import MinibpeError, MinibpeWarning, load, train
from minibpe.formats.hub import fetch_model
from minibpe.formats.tokenizer_json.document import tokenizer_json_content
from minibpe.support.downloads import download

NAME = "someone/model"
VOCAB = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nhello\nHello\n"
CASED = json.dumps({"do_lower_case": False}).encode()
TWO_FILES = {
    "tokenizer.json": tokenizer_json_content(train("aa aa", 257)),
    "spiece.model": (Path(__file__).parents[1] / "stored" / "sample-bpe.model").read_bytes(),
}


@pytest.fixture
def hub(server, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between the client's retries
    return server


@pytest.mark.parametrize("status", [403, 429, 503])
def test_a_passing_failure_is_not_a_missing_file(hub, status):
    hub.files, hub.failures = TWO_FILES, {"tokenizer.json": (status, {})}
    with pytest.raises(MinibpeError, match=str(status)):
        load(NAME)
    hub.failures = {}
    assert load(NAME).encode("aa") == [256]


def test_nor_is_it_missing_settings_and_then_the_cache_is_enough(hub):
    hub.files = {"vocab.txt": VOCAB, "tokenizer_config.json": CASED}
    hub.failures = {"tokenizer_config.json": (503, {})}
    with pytest.raises(MinibpeError, match="outage"):
        load(NAME)
    hub.failures = {}
    assert load(NAME).tokenize("Hello") == ["Hello"]
    hub.requests.clear()
    assert (load(NAME).tokenize("Hello"), hub.requests) == (["Hello"], [])


def test_a_cache_that_another_program_filled_in_part(hub):
    hub.files = TWO_FILES
    huggingface_hub.hf_hub_download(NAME, "spiece.model")
    hub.failures = {"*": (503, {})}
    with pytest.raises(MinibpeError, match="outage"):
        load(NAME)
    hub.failures = {}
    assert load(NAME).encode("aa") == [256]


def test_a_cached_tokenizer_json_serves_offline_and_says_if_it_may_lack_settings(hub, monkeypatch):
    hub.files = TWO_FILES | {"tokenizer_config.json": b"{}"}
    huggingface_hub.hf_hub_download(NAME, "tokenizer.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.warns(MinibpeWarning, match="may lack settings.*offline mode"):
        assert load(NAME).encode("aa") == [256]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    huggingface_hub.hf_hub_download(NAME, "tokenizer_config.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with warnings.catch_warnings(action="error"):
        assert load(NAME).encode("aa") == [256]


@pytest.mark.parametrize(
    ("status", "headers", "named"),
    [
        (401, {"X-Error-Code": "GatedRepo"}, "gated.*hf auth login"),
        (403, {"X-Error-Code": "GatedRepo"}, "gated.*hf auth login"),
        (401, {"X-Error-Code": "RepoNotFound"}, "or is private.*Check the name"),
        (429, {"Retry-After": "300"}, "rate limit"),
        (500, {}, "outage"),
        (200, {"Content-Type": "text/html"}, "sign-in page"),
        (511, {}, "sign-in page"),
    ],
)
def test_each_cause_is_named_after_one_request(hub, status, headers, named):
    hub.failures = {"*": (status, headers)}
    with pytest.raises(MinibpeError, match=named):
        load(NAME)
    assert len(hub.requests) == 1


def test_no_files_no_answer_and_offline_mode(hub, monkeypatch):
    with pytest.raises(MinibpeError, match="Check the name"):
        load(NAME)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
        with pytest.raises(MinibpeError, match="cannot be reached.*timed out"):
            load(NAME)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(MinibpeError, match="offline mode is on"):
        load(NAME)


def test_the_servers_own_words_are_kept(hub):
    hub.failures = {"*": (403, {"X-Error-Message": "Not from this campus"})}
    with pytest.raises(MinibpeError, match="Not from this campus"):
        load(NAME)


def test_named_chat_templates_come_too_and_the_clients_notes_are_left_alone(hub, tmp_path):
    template = "additional_chat_templates/tool_use.jinja"
    hub.files = TWO_FILES | {"chat_template.jinja": b"plain", template: b"tools"}
    assert (fetch_model(NAME, tmp_path / "data") / template).read_bytes() == b"tools"
    assert not list(Path(constants.HF_HUB_CACHE).rglob(".no_exist"))


class Socks(socketserver.BaseRequestHandler):
    """Enough of SOCKS5 (RFC 1928) to pass every connection on to the test's own server."""

    def handle(self):
        client = self.request
        client.recv(257)
        client.sendall(b"\5\0")
        client.recv(262)
        client.sendall(b"\5\0\0\1" + bytes(6))
        self.server.connections += 1
        with socket.create_connection(self.server.target) as target:
            other = {client: target, target: client}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


def test_downloads_go_through_a_socks_proxy(hub, monkeypatch):
    hub.files = TWO_FILES | {"book": b"text"}
    with running(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks)) as proxy:
        proxy.target, proxy.connections = hub.server_address, 0
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert load(NAME).encode("aa") == [256]
        checksum = hashlib.sha256(b"text").hexdigest()
        assert download("A", f"{hub.address}/book", checksum, "a", "a").read_bytes() == b"text"
        assert proxy.connections == len(hub.requests) > 2


@pytest.mark.parametrize(("scheme", "said"), [("socks5", "refused"), ("socks", "Unknown scheme")])
def test_a_proxy_that_fails_is_named_without_its_password(hub, monkeypatch, scheme, said):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("all_proxy", f"{scheme}://me:secret@127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(MinibpeError, match=f"{said}.*all_proxy") as from_hub:
            load(NAME)
        with pytest.raises(MinibpeError, match="SOCKS") as from_elsewhere:
            download("A", f"{hub.address}/book", "0" * 64, "a", "a")
    both = f"{from_hub.value} {from_elsewhere.value}"
    assert "secret" not in both and "mirror" not in both
