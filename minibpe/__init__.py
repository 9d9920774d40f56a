"""A course on tokenization, and the small, real tokenizer behind it. Start with steps.py."""

from minibpe.corpora.named import corpus
from minibpe.corpora.reading import read_text
from minibpe.errors import MinibpeError, MinibpeWarning
from minibpe.formats.loading import load
from minibpe.formats.saving import save
from minibpe.support.language import set_language
from minibpe.tokenizer import Tokenizer
from minibpe.training.evaluation import evaluate
from minibpe.training.extension import extend
from minibpe.training.from_scratch import train

__all__ = [
    "MinibpeError",
    "MinibpeWarning",
    "Tokenizer",
    "corpus",
    "evaluate",
    "extend",
    "load",
    "read_text",
    "save",
    "set_language",
    "train",
]
