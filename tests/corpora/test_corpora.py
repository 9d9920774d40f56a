"""Texts by name. Downloads are tested against a local server."""

import hashlib

import pytest

from minibpe.corpora.named import BOOKS, Book, book_path, corpus, translations
from minibpe.errors import MinibpeError

CONTENT = "\ufeff第一回\r\n".encode()


@pytest.fixture
def served(server, tmp_path, monkeypatch):
    """The files of a local server, whose 1.txt is the book "sample"."""
    book = Book("A", f"{server.address}/1.txt", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(BOOKS, "sample", book)
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path))
    return server.files


def test_the_course_texts():
    assert corpus("story-en.txt") == corpus("story-en")
    assert len(corpus("story-en").split()) >= 8000
    assert len(corpus("story-zh-hans")) >= 12_000
    assert len(corpus("orchard-zh-hant")) >= 2000
    assert len(translations()) >= 12


@pytest.mark.parametrize("name", ["novel", "../README", None])
def test_an_unknown_name_lists_the_known(name):
    with pytest.raises(MinibpeError, match="story-en.*journey-to-the-west"):
        corpus(name)


def test_a_book_is_downloaded_once(served):
    served["1.txt"] = CONTENT
    assert corpus("sample") == "第一回\n"
    served.clear()
    assert corpus("sample.txt") == "第一回\n"


def test_a_damaged_copy_in_the_cache_is_downloaded_again(served):
    served["1.txt"] = CONTENT
    book_path("sample").write_bytes(b"damaged")
    assert corpus("sample") == "第一回\n"


def test_the_data_folder_comes_first(served, tmp_path):
    served["1.txt"] = CONTENT
    (tmp_path / "sample.txt").write_bytes(b"mine")
    assert corpus("sample") == "mine"


def test_a_wrong_download_is_not_kept(served, tmp_path):
    served["1.txt"] = b"Please log in"
    with pytest.raises(MinibpeError, match="checksum"):
        corpus("sample")
    assert not list((tmp_path / "cache").iterdir())


def test_a_failed_download_says_what_to_put_where(served, tmp_path):
    with pytest.raises(MinibpeError) as caught:
        corpus("sample")
    assert BOOKS["sample"].url in str(caught.value)
    assert f"sample.txt in {tmp_path}" in str(caught.value)
