"""A short text goes through text/ and models/, and enters nothing in fast/. A long one agrees."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

import minibpe
from minibpe.models.bpe import BPE
from minibpe.models.ranked_bpe import RankedBPE
from minibpe.models.scored_bpe import ScoredBPE
from minibpe.pipeline.pretokenizer import LONG_TEXT

PACKAGE = Path(minibpe.__file__).parent
SHORT = "The old orchard's pineapples, 42 of them: 苹果熟了。 " + "ab" * 200
MERGE_LOOP = "models/bpe.py apply_merges"


def calls_of(function, *arguments):
    """Each function of the package that runs, as "models/bpe.py apply_merges"."""
    entered = set()
    sys.setprofile(lambda frame, event, _: event == "call" and entered.add(frame.f_code))
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return {
        f"{Path(code.co_filename).relative_to(PACKAGE).as_posix()} {code.co_name}"
        for code in entered
        if Path(code.co_filename).is_relative_to(PACKAGE)
    }


def through_a_file(path, **options):
    minibpe.save(minibpe.train(minibpe.corpus("story-en"), 500, **options), path)
    return minibpe.load(path, **({"split": "gpt2"} if path.suffix == ".tiktoken" else {}))


def sentencepiece_bpe(folder):
    options = {"alphabet": "chars", "split": "metaspace", "byte_fallback": True}
    return through_a_file(folder / "bpe.model", **options)


def with_tied_scores(folder):
    tokenizer = sentencepiece_bpe(folder)
    vocab, merges = tokenizer.model.vocab, tokenizer.model.merges
    model = ScoredBPE(vocab, merges, "<unk>", byte_fallback=True, scores=dict.fromkeys(vocab, 0.0))
    return replace(tokenizer, model=model)


CASES = {
    "gpt2": (lambda _: minibpe.load("gpt2"), BPE, MERGE_LOOP),
    "clip": (lambda _: minibpe.load("clip"), BPE, MERGE_LOOP),
    "trained": (lambda folder: through_a_file(folder / "bpe.json"), BPE, MERGE_LOOP),
    "ranked": (lambda folder: through_a_file(folder / "bpe.tiktoken"), RankedBPE, MERGE_LOOP),
    "sentencepiece": (sentencepiece_bpe, BPE, MERGE_LOOP),
    "tied scores": (with_tied_scores, ScoredBPE, MERGE_LOOP),
    "bert": (lambda _: minibpe.load("bert"), object, "models/wordpiece.py longest_match"),
    "t5": (lambda _: minibpe.load("t5"), object, "models/lattice.py best_so_far"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_short_text_takes_the_plain_way_and_a_long_one_gets_the_same_ids(name, tmp_path):
    make, model_class, loop = CASES[name]
    tokenizer = make(tmp_path)
    assert isinstance(tokenizer.model, model_class)

    long_text = minibpe.corpus("story-en")[:LONG_TEXT] + minibpe.corpus("story-zh-hans")[:5000]
    assert "fast/bulk.py encode" in calls_of(tokenizer.encode, long_text)
    plainly = tokenizer._encoder.encode_words(tokenizer._pretokenizer(long_text))
    same = tokenizer.encode(long_text, add_special_tokens=False) == plainly
    assert same

    def in_a_batch(text):
        return tokenizer.encode_batch([text, text])

    def streamed(text):
        return list(tokenizer.encode_stream([text, text, text]))

    for call in (tokenizer.encode, tokenizer.explain, tokenizer, in_a_batch, streamed):
        tokenizer._encoder.cache.clear()
        entered = calls_of(call, SHORT)
        assert {loop, "text/split.py __call__"} <= entered
        assert not [function for function in entered if function.startswith("fast/")]
