"""transformers' tokenizer classes, and what each adds to a vocabulary file."""

from typing import NamedTuple

from minibpe.formats.json_values import Json, get
from minibpe.formats.well_known import QWEN_PATTERN
from minibpe.text.normalize import NormalForm, Normalizer

END_OF_TEXT = "<|endoftext|>"


class Family(NamedTuple):
    classes: tuple[str, ...]  # tokenizer_config.json's "tokenizer_class", less "Tokenizer"
    model_types: tuple[str, ...]  # config.json's "model_type", which counts if no class is named
    roles: dict[str, str]
    processor: tuple[str, str, str] | None = None  # its type, and the roles around a text
    normalizers: tuple[Normalizer, ...] = ()
    pattern: str | None = None  # in place of GPT-2's


GPT_ROLES = {"bos": END_OF_TEXT, "eos": END_OF_TEXT, "unk": END_OF_TEXT}
LLAMA_ROLES = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
ROBERTA_ROLES = LLAMA_ROLES | {"sep": "</s>", "pad": "<pad>", "cls": "<s>", "mask": "<mask>"}
BERT_ROLES = {"unk": "[UNK]", "sep": "[SEP]", "pad": "[PAD]", "cls": "[CLS]", "mask": "[MASK]"}
AS_ROBERTA = ("RobertaProcessing", "cls", "sep")

PLAIN = Family(("PreTrained", "TokenizersBackend"), (), {})  # takes a tokenizer.json as it is
BERT = Family(
    ("Bert", "DistilBert", "Electra", "MobileBert", "SqueezeBert"),
    ("bert", "distilbert", "electra", "mobilebert", "squeezebert"),
    BERT_ROLES,
    ("BertProcessing", "cls", "sep"),
)
MPNET = Family(("MPNet",), ("mpnet",), ROBERTA_ROLES | {"unk": "[UNK]"}, AS_ROBERTA)
T5 = Family(("T5",), ("t5", "mt5"), {"eos": "</s>", "unk": "<unk>", "pad": "<pad>"})
LLAMA = Family(("Llama",), ("llama",), LLAMA_ROLES)
XLM_ROBERTA = Family(("XLMRoberta",), ("xlm-roberta",), ROBERTA_ROLES, AS_ROBERTA)
FAMILIES = (
    *(PLAIN, BERT, MPNET, T5, LLAMA, XLM_ROBERTA),
    Family(("GPT2",), ("gpt2", "gpt_neo", "gptj", "opt"), GPT_ROLES),
    Family(
        ("GPTNeoX",),
        ("gpt_neox",),
        GPT_ROLES | {"pad": "<|padding|>"},
        normalizers=(NormalForm("NFC"),),
    ),
    Family(
        ("Qwen2",),
        ("qwen2", "qwen2_moe", "qwen3", "qwen3_moe"),
        {"eos": END_OF_TEXT, "unk": END_OF_TEXT, "pad": END_OF_TEXT},
        normalizers=(NormalForm("NFC"),),
        pattern=QWEN_PATTERN,
    ),
    Family(
        ("Roberta", "Bart", "Longformer"),
        ("roberta", "bart", "longformer"),
        ROBERTA_ROLES,
        AS_ROBERTA,
    ),
    Family(
        ("CLIP",),
        ("clip",),
        GPT_ROLES | {"bos": "<|startoftext|>", "pad": END_OF_TEXT},
        ("RobertaProcessing", "bos", "eos"),
    ),
    Family(
        ("Gemma",),
        ("gemma", "gemma2"),
        {"bos": "<bos>", "eos": "<eos>", "unk": "<unk>", "pad": "<pad>", "mask": "<mask>"},
    ),
)

CLASS_DEFAULTS: dict[str, Json] = {
    "llama": {"padding_side": "left"},
    "gemma": {"padding_side": "left"},
    "gemma2": {"padding_side": "left"},
    "distilbert": {"model_input_names": ["input_ids", "attention_mask"]},
}


def class_defaults(settings: Json) -> Json:
    """The settings that a class has without their being written down."""
    name = class_name(settings).lower() or get(settings, "model_type", str, "")
    return dict(CLASS_DEFAULTS.get(name, {}))


def class_name(settings: Json) -> str:
    name: str = get(settings, "tokenizer_class", str, "")
    return name.removesuffix("Fast").removesuffix("Tokenizer")


def family_of(settings: Json) -> Family | None:
    """None if the settings name no class, or one that is not here.

    >>> family_of({"tokenizer_class": "DistilBertTokenizerFast"}) is BERT
    True
    """
    if name := class_name(settings):
        return next((family for family in FAMILIES if name in family.classes), None)
    model_type = get(settings, "model_type", str, "t5" if "extra_ids" in settings else "")
    return next((family for family in FAMILIES if model_type in family.model_types), None)
