"""Offsets under stages that no well-known model combines, against tokenizers."""

from itertools import product

import pytest
import tokenizers
from tokenizers import Regex, models
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

from minibpe import load

TEXTS = ["a--b  -a", "Ab, ba 12", "ﬁ b果果a", "é a\nb"]
NORMALIZERS = [
    norm.NFKC(),
    norm.Lowercase(),
    norm.BertNormalizer(),
    norm.Replace(Regex(r"\s"), " "),
]
SPLITTERS = {
    "bert": [pre.BertPreTokenizer()],
    "removed": [pre.Split("-", "removed")],
    "metaspace": [pre.Metaspace()],
    "unsplit": [pre.Metaspace(prepend_scheme="first", split=False)],
    "dropped, then marked": [pre.WhitespaceSplit(), pre.Metaspace()],
    "marked, then dropped": [pre.Metaspace(), pre.Whitespace()],
    "bytes": [pre.ByteLevel(add_prefix_space=True)],
}


@pytest.mark.parametrize("splitters", SPLITTERS.values(), ids=SPLITTERS)
def test_offsets_equal_those_of_tokenizers(splitters):
    tokens = dict.fromkeys(["<unk>", "▁", "▁b", *sorted(pre.ByteLevel.alphabet())])
    vocab = {token: token_id for token_id, token in enumerate(tokens)}
    for normalizer, fuse_unk in product(NORMALIZERS, (False, True)):
        theirs = tokenizers.Tokenizer(
            models.BPE(vocab, [("▁", "b")], unk_token="<unk>", fuse_unk=fuse_unk)
        )
        theirs.normalizer, theirs.pre_tokenizer = normalizer, pre.Sequence(splitters)
        batch = load(theirs)(TEXTS, return_offsets_mapping=True)
        assert batch["offset_mapping"] == [each.offsets for each in theirs.encode_batch(TEXTS)]
