"""GPT-2 in NumPy: what happens to the vectors inside the model.

This is the forward pass only, with no dropout and no padding mask.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minibpe.errors import MinibpeError
from minibpe.tensors.embedding import Vectors, checked_ids
from minibpe.tensors.gpt2.weights import (
    BLOCK,
    BLOCKS,
    POSITIONS,
    TOKENS,
    WIDTH,
    Weights,
    all_weights,
    block_weights,
)
from minibpe.tensors.transforms import as_array

HEADS = 12


def next_token_probabilities(ids: ArrayLike) -> Vectors:
    """GPT-2's 50,257 probabilities for the token after these IDs. It downloads 548 MB, once."""
    ids = checked_prompt(ids)
    weights = all_weights()
    wte, wpe = weights["wte.weight"], weights["wpe.weight"]

    x = wte[ids] + wpe[: len(ids)]  # a vector for each token, and for where it stands
    for number in range(BLOCKS):
        own_weights = {name: weights[f"h.{number}.{name}"] for name in BLOCK}
        x, _ = block(x, own_weights)

    last = layer_norm(x[-1], weights, "ln_f")  # only the last token's vector has seen them all
    scores = wte @ last  # the same table again: how well does each token's row match it?
    return softmax(scores)


def checked_prompt(given: ArrayLike) -> NDArray[np.int64]:
    ids = checked_ids(given, TOKENS, POSITIONS)
    if ids.ndim != 1 or ids.size == 0:
        raise MinibpeError(
            "Give one list of at least one ID. To start from no text, give [50256], the ID of "
            "<|endoftext|>."
        )
    return ids


def first_block(vectors: ArrayLike) -> tuple[Vectors, Vectors]:
    """Pass embedded tokens, shaped (tokens, 768) or a batch of such, through GPT-2's first block.

    Returns the new vectors, and the attention weights, shaped (12 heads, tokens, tokens): row i
    says how much token i takes from each token up to itself. The first call downloads 28 MB.
    """
    x = as_array(vectors)
    if x.ndim < 2 or x.shape[-1] != WIDTH or x.size == 0 or x.dtype.kind not in "iuf":
        raise MinibpeError(
            f"GPT-2's block takes one or more vectors of {WIDTH} numbers, not the shape {x.shape}. "
            'Make them with Embedding.pretrained("gpt2")(ids).'
        )
    return block(x.astype(np.float32), block_weights())


def block(x: Vectors, weights: Weights) -> tuple[Vectors, Vectors]:
    """Attention, then a small network on each token alone. Each result is added to its input."""
    gathered, attention = attend(layer_norm(x, weights, "ln_1"), weights)
    x = x + gathered
    hidden = gelu(linear(layer_norm(x, weights, "ln_2"), weights, "mlp.c_fc"))
    return x + linear(hidden, weights, "mlp.c_proj"), attention


def attend(x: Vectors, weights: Weights) -> tuple[Vectors, Vectors]:
    """Each token's query is matched with the keys so far, and takes that mix of their values."""
    all_three = linear(x, weights, "attn.c_attn")
    query, key, value = (split_heads(part) for part in np.split(all_three, 3, axis=-1))

    scores = query @ key.mT  # every query with every key: .mT swaps rows and columns
    scores = scores / query.shape[-1] ** 0.5  # or longer vectors would give larger scores
    may_see = np.tri(x.shape[-2], dtype=bool)  # itself and the tokens before it
    attention = softmax(np.where(may_see, scores, -np.inf))

    mixed = join_heads(attention @ value)
    return linear(mixed, weights, "attn.c_proj"), attention


def split_heads(x: Vectors) -> Vectors:
    """(tokens, 768) becomes (12 heads, tokens, 64)."""
    return x.reshape(*x.shape[:-1], HEADS, -1).swapaxes(-2, -3)


def join_heads(x: Vectors) -> Vectors:
    """(12 heads, tokens, 64) becomes (tokens, 768) again."""
    by_token = x.swapaxes(-2, -3)
    return by_token.reshape(*by_token.shape[:-2], -1)


def linear(x: Vectors, weights: Weights, name: str) -> Vectors:
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def layer_norm(x: Vectors, weights: Weights, name: str) -> Vectors:
    """Give each vector mean 0 and variance 1, then a learned scale and shift."""
    centred = x - x.mean(axis=-1, keepdims=True)
    standard: Vectors = centred / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)
    return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def gelu(x: Vectors) -> Vectors:
    """A smooth max(x, 0), in the approximation that GPT-2 was trained with."""
    gate: Vectors = (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x))) / 2
    return x * gate


def softmax(scores: Vectors) -> Vectors:
    """Turn each row of scores into shares that add up to 1.

    >>> softmax(np.array([0.0, 0.0, -np.inf]))
    array([0.5, 0.5, 0. ])
    """
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = powers / powers.sum(axis=-1, keepdims=True)
    return shares
