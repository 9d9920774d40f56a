"""Embeddings and the first block: against transformers, and against a local server's byte count."""

import time
from dataclasses import replace
from functools import partial
from math import prod

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

from minibpe import MinibpeError, corpus, load, train
from minibpe.support import progress
from minibpe.tensors import Embedding, download_size, dropout, first_block, next_token_probabilities
from minibpe.tensors.gpt2 import on_the_hub, weights

HELLO = [15496, 11, 995, 0]
ROW = 768 * 4


def test_a_random_embedding_is_seeded_and_takes_batches():
    embedding = Embedding(10, 4, 3, seed=0)
    batch = embedding([[1, 2], [9, 0]])
    assert (batch.shape, batch.dtype) == ((2, 2, 4), np.float32)
    assert np.array_equal(batch[1, 1], embedding.wte[0] + embedding.wpe[1])
    assert np.array_equal(batch[0], Embedding(10, 4, 3, seed=0)([1, 2]))
    assert embedding([]).shape == (0, 4)
    assert np.array_equal(embedding([1, 2], dropout=0.5, seed=1), dropout(batch[0], 0.5, seed=1))


@pytest.mark.parametrize("ids", [[-1], [10], [2**70], [0] * 4, [1.5], "text", [[1], [1, 2]], None])
def test_bad_ids(ids):
    with pytest.raises(MinibpeError):
        Embedding(10, 4, 3)(ids)


def test_dropout():
    ones = np.ones(100_000, dtype=np.float32)
    dropped = dropout(ones, 0.2, seed=0)
    assert (set(dropped), dropped.dtype) == ({0, 1.25}, np.float32)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert dropout(ones, 0).all() and not dropout(ones, 1).any()
    with pytest.raises(MinibpeError, match="probability"):
        dropout(ones, 10)


def test_gpt2s_real_vectors():
    vectors = Embedding.pretrained("gpt2")(HELLO)
    assert vectors[0, :3] == pytest.approx([-0.08747, -0.33011, 0.01523], abs=1e-5)


def test_matches_transformers():
    torch = pytest.importorskip("torch")
    from transformers import GPT2Config, GPT2Model

    # Two blocks, since transformers normalises its last hidden state.
    config = GPT2Config(n_layer=2, attn_implementation="eager")
    model = GPT2Model.from_pretrained("openai-community/gpt2", config=config).eval()
    ids = [HELLO + [50256, 164, 246, 233], [40, 1101, 257, 3797, 13, 198, 198, 0]]
    with torch.no_grad():
        theirs = model(torch.tensor(ids), output_hidden_states=True, output_attentions=True)
    vectors = Embedding.pretrained("gpt2")(ids)
    hidden, attention = first_block(vectors)
    expected = theirs.hidden_states[1].numpy()
    assert np.abs(vectors - theirs.hidden_states[0].numpy()).max() < 1e-4
    assert (np.abs(hidden - expected).max(axis=-1) < 1e-4 * np.abs(expected).max(axis=-1)).all()
    assert np.abs(attention - theirs.attentions[0].numpy()).max() < 1e-4
    assert hidden.dtype == np.float32
    assert np.allclose(first_block(vectors[1])[0], hidden[1], atol=1e-3)


def test_the_block_refuses_other_widths():
    with pytest.raises(MinibpeError, match="768"):
        first_block(np.zeros((4, 16)))


@pytest.mark.slow
def test_next_token_probabilities_match_transformers():
    torch = pytest.importorskip("torch")
    from transformers import GPT2LMHeadModel

    model, gpt2 = GPT2LMHeadModel.from_pretrained("openai-community/gpt2").eval(), load("gpt2")
    texts = ["The United States of", "The link is http:", "a", "我有苹果", corpus("story-en")[:400]]
    for ids in [*map(gpt2.encode, texts), [50256]]:
        with torch.no_grad():
            theirs = model(torch.tensor([ids])).logits[0, -1].softmax(-1).numpy()
        ours = next_token_probabilities(ids)
        assert np.abs(ours - theirs).max() < 1e-4
        assert np.allclose(ours, theirs, rtol=1e-3, atol=1e-30)  # the unlikely ones too
    weights.all_weights.cache_clear()


@pytest.mark.parametrize("ids", [[], 5, [[1, 2]], "text", [-1], [50257], [0] * 1025, None])
def test_a_bad_prompt_is_refused_before_any_download(hub, ids):
    with pytest.raises(MinibpeError):
        next_token_probabilities(ids)
    assert not hub.requests


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    """The local server, with a small model file."""
    server.wte, server.wpe = (np.random.default_rng(n).random((n, 768), "f") for n in (50, 8))
    tensors = {"wte.weight": server.wte, "wpe.weight": server.wpe}
    server.files["model.safetensors"] = server.file = safetensors.numpy.save(tensors)
    monkeypatch.setattr(weights, "SHAPES", {name: each.shape for name, each in tensors.items()})
    monkeypatch.setenv("MINIBPE_DATA", str(tmp_path / "data"))
    weights.all_weights.cache_clear()
    yield server
    weights.all_weights.cache_clear()


def sent(hub):
    """The bytes of weights, without the header."""
    return sum(size for first, size in hub.ranges if first > 8)


def test_the_size_is_said_before_the_whole_file_comes_and_only_then(hub, monkeypatch):
    always_shown = partial(progress.bar_class(), disable=False)
    monkeypatch.setattr(progress, "bar_class", lambda: always_shown)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    shown = []
    with progress.progress_shown_by(lambda line: shown.append((line, len(hub.requests)))):
        assert np.array_equal(weights.all_weights()["wte.weight"], hub.wte)
        assert shown[0] == ("Downloading GPT-2's weights: 548 MB, this once.", 0)
        assert any("model.safetensors:   0%" in line for line, _ in shown) and not shown[-1][0]
        shown.clear(), hub.requests.clear(), weights.all_weights.cache_clear()
        assert np.array_equal(weights.all_weights()["wpe.weight"], Embedding.pretrained().wpe)
    assert not shown and not hub.requests


def test_four_ids_cost_four_rows_once(hub):
    ids = [40, 11, 12, 0]
    assert np.array_equal(Embedding.pretrained()(ids), hub.wte[ids] + hub.wpe[:4])
    assert sent(hub) == download_size(tokens=4, positions=4) == 8 * ROW
    assert len(hub.requests) == len(hub.ranges) + 2  # the repository and the file are looked up
    hub.takes_ranges = False
    assert np.array_equal(Embedding.pretrained()(ids), hub.wte[ids] + hub.wpe[:4])


def test_a_table_indexes_like_an_array(hub):
    table = Embedding.pretrained().wte
    s = np.s_
    keys = [3, -1, s[:5], s[9:2:-2], s[3, :4], s[:4, 7], s[:3, [1, 2]], s[[4, 1], [0, 5]], s[:0]]
    for key in [*keys, [[2, 2], [0, 1]], hub.wte[:, 0] > 0.5, s[..., 0]]:
        assert np.array_equal(table[key], hub.wte[key])
    assert np.array_equal(table @ hub.wpe[0], hub.wte @ hub.wpe[0])
    assert np.array_equal(table.T, hub.wte.T)
    assert sent(hub) == 50 * ROW


def test_the_token_is_sent_and_retry_after_is_honoured(hub, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    hub.refusals = [None, None, (429, {"Retry-After": "7"})]
    assert np.array_equal(Embedding.pretrained().wte[3], hub.wte[3])
    assert {headers["Authorization"] for headers in hub.requests} == {"Bearer hf_made_up"}
    assert len(waits) == 1 and 7 <= waits[0] <= 8
    hub.failures = {"*": (503, {})}
    with pytest.raises(MinibpeError, match="outage.*503"):
        Embedding.pretrained().wte[4]


def test_the_hub_clients_own_copy_is_used(hub):
    huggingface_hub.hf_hub_download("openai-community/gpt2", "model.safetensors")
    hub.requests.clear()
    assert np.array_equal(Embedding.pretrained().wte[[3, 1]], hub.wte[[3, 1]])
    assert Embedding.pretrained()([]).shape == (0, 768)
    assert not hub.requests


def test_a_broken_download_goes_on_where_it_stopped(hub, monkeypatch):
    monkeypatch.setattr(on_the_hub, "REQUEST_BYTES", 10 * ROW)
    monkeypatch.setattr(on_the_hub, "CONNECTIONS", 1)
    Embedding.pretrained().wpe[:0]  # the header
    hub.refusals = [None] * 4 + [(403, {})]  # the last of the table's five
    with pytest.raises(MinibpeError, match="403"):
        np.asarray(Embedding.pretrained().wte)
    assert np.array_equal(Embedding.pretrained().wte, hub.wte)
    assert sent(hub) == 50 * ROW


@pytest.mark.parametrize("seed", range(5))
def test_scattered_rows_take_a_few_dozen_requests(seed):
    ids = np.unique(np.random.default_rng(seed).zipf(1.2, 1024) % 50257)
    starts = (100 + ids * ROW).tolist()
    runs = on_the_hub._runs(starts, ROW)
    covered = [start for run in runs for start in run]
    assert len(ids) > 300 and len(runs) <= 48
    assert set(starts) <= set(covered) and len(set(covered)) == len(covered) < 50257 * 0.6


def test_new_rows_are_the_means_of_their_parts():
    old, new = train("abc abc", 257), train("abc abc abcd abcd", 259)
    assert new.merges == [(b"a", b"b"), (b"ab", b"c"), (b" ", b"abc")]
    new.add_tokens(["cab"])
    before = Embedding(257, 4, 3, seed=0)
    after, wte = before.extended(old, new), before.wte
    assert (type(after.wte), after.wte.shape, wte.shape) == (np.ndarray, (260, 4), (257, 4))
    assert np.array_equal(after.wte[:257], wte) and np.array_equal(after.wpe, before.wpe)
    for row, parts in {257: [256, 99], 258: [32, 256, 99], 259: [99, 256]}.items():
        assert np.allclose(after.wte[row], wte[parts].mean(axis=0))
    with pytest.raises(MinibpeError, match="does not extend"):
        before.extended(new, old)
    with pytest.raises(MinibpeError, match="10 rows"):
        Embedding(10, 4).extended(old, new)


def test_growing_the_real_table_fetches_only_the_parts(hub):
    old = train("".join(map(chr, range(65, 65 + 49))), 50, algorithm="char")
    new = replace(old)
    new.add_tokens(["AC"])
    grown = Embedding.pretrained().extended(old, new)
    assert sent(hub) == 0
    mean = hub.wte[old.encode("AC")].mean(axis=0)
    assert np.allclose(grown.wte[50], mean) and sent(hub) == 2 * ROW
    assert np.allclose(grown.wte, [*hub.wte, mean])


def test_a_0_d_tensor_is_an_id(hub):
    torch = pytest.importorskip("torch")
    embedding, three = Embedding.pretrained(), torch.tensor(3)
    assert np.array_equal(embedding.wte[three], hub.wte[3])
    assert np.array_equal(embedding(three), hub.wte[3] + hub.wpe[0])
    assert np.array_equal(embedding([three, three]), embedding([3, 3]))


def test_a_server_that_ignores_ranges_is_refused(hub):
    hub.takes_ranges = False
    with pytest.raises(MinibpeError, match="range of bytes.*put model.safetensors.*gpt2"):
        Embedding.pretrained()([1])


@pytest.mark.parametrize(
    ("file", "prefix"), [("first-block.safetensors", ""), ("model.safetensors", "transformer.")]
)
def test_weights_in_the_data_folder_need_no_network(hub, tmp_path, file, prefix):
    (tmp_path / "data" / "gpt2").mkdir(parents=True)
    tensors = {f"{prefix}wte.weight": hub.wte, f"{prefix}wpe.weight": hub.wpe}
    safetensors.numpy.save_file(tensors, tmp_path / "data" / "gpt2" / file)
    assert np.array_equal(Embedding.pretrained()([49]), hub.wte[[49]] + hub.wpe[:1])
    assert not hub.requests


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file[:-1],
        lambda file: file.replace(b"[50,768]", b"[768,50]"),
        lambda file: b"<html>" * 100,
    ],
)
def test_a_damaged_local_file(hub, tmp_path, damage):
    (tmp_path / "data" / "gpt2").mkdir(parents=True)
    (tmp_path / "data" / "gpt2" / "model.safetensors").write_bytes(damage(hub.file))
    with pytest.raises(MinibpeError, match="Delete"):
        Embedding.pretrained()([49])


def test_download_sizes():
    assert download_size(tokens=10**6) == prod(weights.SHAPES["wte.weight"]) * 4 == 154_389_504
    assert download_size(first_block=True) == 28_351_488
