"""After tokens: vocabularies, transforms, token files, batches, embeddings and GPT-2 itself."""

from minibpe.tensors.embedding import Embedding, dropout
from minibpe.tensors.gpt2.transformer import first_block, next_token_probabilities
from minibpe.tensors.gpt2.weights import download_size
from minibpe.tensors.sampling import get_batch
from minibpe.tensors.token_files import write_bin
from minibpe.tensors.transforms import (
    AddToken,
    PadTransform,
    Sequential,
    ToTensor,
    Truncate,
    VocabTransform,
    attention_mask,
    to_tensor,
)
from minibpe.tensors.vocabulary import Vocab, build_vocab_from_iterator, get_tokenizer, vocab

__all__ = [
    "AddToken",
    "Embedding",
    "PadTransform",
    "Sequential",
    "ToTensor",
    "Truncate",
    "Vocab",
    "VocabTransform",
    "attention_mask",
    "build_vocab_from_iterator",
    "download_size",
    "dropout",
    "first_block",
    "get_batch",
    "get_tokenizer",
    "next_token_probabilities",
    "to_tensor",
    "vocab",
    "write_bin",
]
