"""The first lesson's view shows what each stage really makes, with or without a network."""

import re
import threading

import numpy as np
import pytest

from minibpe.errors import MinibpeError
from minibpe.tensors import Embedding, dropout, first_block, write_bin
from minibpe.views import Pipeline
from minibpe.views.live import pipeline


@pytest.fixture(scope="module")
def stand_in():
    return Pipeline(pretrained=False)


def on_screen(view):
    view._drawn.result()
    return view._upper.html + view._lower.html


def test_hello_world_through_gpt2():
    view = Pipeline()
    html = view.picture().html
    assert "[[15496, 11, 995]]" in html
    assert re.findall(r">(\w\w \w\w)<", html) == ["88 3C", "0B 00", "E3 03", "00 00"]
    assert "not GPT-2" not in html and "could not" not in html

    vectors = Embedding.pretrained("gpt2")([15496, 11, 995])
    output, _ = first_block(dropout(vectors, 0.1, seed=0))
    numbers = np.array(re.findall(r'title="(-?\d+\.\d\d)"', html), float).reshape(-1, 10)
    assert numbers[2, :3].tolist() == [-0.09, -0.33, 0.02]
    assert np.allclose(numbers[-3:], output[:, :10], atol=0.006)


@pytest.mark.parametrize("failing", ["load", "block_weights"])
def test_with_nothing_to_download_it_says_so_and_still_works(monkeypatch, failing):
    def fail(*arguments):
        raise MinibpeError("Cannot download.")

    monkeypatch.setattr(pipeline, failing, fail)
    view = Pipeline()
    view.text = "我有一顆蘋果"
    assert "GPT-2 could not be loaded" in on_screen(view)
    assert on_screen(view).count("minibpe-lesson") == len(pipeline.STAGES)


@pytest.mark.parametrize("text", ["<b>$x$</script>", "a.txt", "\r\n \r", "🍎" * 999, "a a a " * 9])
def test_any_text_passes_every_stage(stand_in, text, recwarn):
    stand_in.text = text
    html = on_screen(stand_in)
    assert html.count("minibpe-lesson") == len(pipeline.STAGES)
    assert "<b>" not in html and "</script>" not in html and not recwarn


@pytest.mark.parametrize("text", ["", "a"])
def test_too_short_for_a_batch(stand_in, text):
    stand_in.text = text
    assert "Type some more" in on_screen(stand_in) and "Dropout" not in on_screen(stand_in)


def test_typing_does_not_wait_for_vectors(stand_in):
    download = threading.Event()
    stand_in._worker.submit(download.wait, 60)
    stand_in.text = "xq"
    stand_in.text = "§§ zq"
    assert "§" in stand_in._upper.html and ">z<" not in stand_in._lower.html
    download.set()
    stand_in._drawn.result()
    assert ">z<" in stand_in._lower.html


def test_a_device_that_is_not_there_is_one_line():
    html = Pipeline(pretrained=False, device="abacus").picture().html
    assert "torch" in html.lower() and "Dropout" not in html


def test_the_bytes_on_show_are_those_that_write_bin_writes(stand_in, tmp_path):
    stand_in.text = "The keeper's lamp"
    write_bin(stand_in._tokenizer, stand_in.text, tmp_path, val_fraction=0)
    shown = re.findall(r">([0-9A-F]{2} [0-9A-F]{2})<", stand_in._upper.html)
    assert bytes.fromhex(" ".join(shown)) == (tmp_path / "train.bin").read_bytes()
