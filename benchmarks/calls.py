"""The calls that prepare a model's inputs, beside transformers'.

Importing that takes seconds, so these runs share a process. Each gets a newly loaded tokenizer,
which has encoded one line.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import minibpe
from benchmarks.contestants import LINE, warmed_up
from benchmarks.measuring import Job, measure_here
from benchmarks.races import PRIDE, Race, on_every_book, report_races
from minibpe.formats import hub
from minibpe.tensors import next_token_probabilities

MODELS = {
    "GPT-2": "openai-community/gpt2",
    "BERT": "google-bert/bert-base-uncased",
    "T5": "google-t5/t5-small",
    "XLM-R": "FacebookAI/xlm-roberta-base",
    "ModernBERT": "answerdotai/ModernBERT-base",
}
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# transformers finds the assistant's tokens only where the template tags them.
TAGGED_TEMPLATE = (
    "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' }}"
    "{% if message.role == 'assistant' %}"
    "{% generation %}{{ message.content + '<|im_end|>' }}{% endgeneration %}"
    "{% else %}{{ message.content + '<|im_end|>' }}{% endif %}{{ '\\n' }}{% endfor %}"
)
UNTAGGED_TEMPLATE = re.sub(r"{% (end)?generation %}", "", TAGGED_TEMPLATE)
STREAMED_IDS = 30_000
PROMPT_TOKENS = 32

Load = Callable[[str], Any]


def in_transformers(model: str) -> Any:
    from transformers import PreTrainedTokenizerFast

    file = str(hub.model_folder(model) / "tokenizer.json")
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=file)
    tokenizer(LINE)
    return tokenizer


def paragraphs(book: str) -> list[str]:
    return re.split(r"\n\s*\n", minibpe.corpus(book).strip())[:2000]


def batch(load: Load, book: str, model: str, **options: Any) -> Job:
    texts, tokenizer = paragraphs(book), load(model)
    keys = "input_ids", "offset_mapping", "overflow_to_sample_mapping"
    return Job(lambda: tokenizer(texts, **options), lambda found: [found.get(key) for key in keys])


def lines_with_offsets(load: Load, book: str) -> Job:
    lines, tokenizer = minibpe.corpus(book).splitlines()[:2000], load(MODELS["BERT"])
    return Job(
        lambda: [tokenizer(line, return_offsets_mapping=True)["offset_mapping"] for line in lines],
        list,
    )


def one_more_token(load: Load, book: str) -> Job:
    words, tokenizer = minibpe.corpus(book).split()[:200], load(MODELS["XLM-R"])
    return Job(lambda: [tokenizer.add_tokens(f"<{word}>") for word in dict.fromkeys(words)], list)


def saving(load: Load, book: str, model: str) -> Job:
    tokenizer = load(model)
    save = getattr(tokenizer, "save_pretrained", partial(minibpe.save, tokenizer))

    def run() -> None:
        with TemporaryDirectory() as folder:
            save(folder)

    return Job(run)


def word_ids(load: Load, book: str) -> Job:
    sentences, tokenizer = [text.split() for text in paragraphs(book)], load(MODELS["BERT"])

    def run() -> list[list[int | None]]:
        encoded = tokenizer(sentences, is_split_into_words=True)
        return [encoded.word_ids(row) for row in range(len(sentences))]

    return Job(run, list)


def chats(load: Load, book: str, template: str = TAGGED_TEMPLATE) -> Job:
    roles, tokenizer = ("user", "assistant"), load(CHAT_MODEL)
    turns = [{"role": roles[n % 2], "content": text} for n, text in enumerate(paragraphs(book))]
    conversations = [turns[start : start + 4] for start in range(0, len(turns) - 3, 4)]
    tokenizer.chat_template = template
    options = {"return_dict": True, "return_assistant_tokens_mask": True}
    tokenizer.apply_chat_template(conversations[0], **options)
    return Job(
        lambda: tokenizer.apply_chat_template(conversations, **options),
        lambda found: (found["input_ids"], found["assistant_masks"]),
    )


def streamed_ids(book: str) -> list[int]:
    """Whole characters only: DecodeStream never gives up an unfinished one."""
    gpt2 = minibpe.load("gpt2")
    ids = gpt2.encode(minibpe.corpus(book))[:STREAMED_IDS]
    return gpt2.encode(gpt2.decode(ids).rstrip("\ufffd"))


def our_stream(book: str) -> Job:
    ids, tokenizer = streamed_ids(book), warmed_up("gpt2")
    list(tokenizer.decode_stream(ids[:10]))
    return Job(lambda: list(tokenizer.decode_stream(ids)), "".join)


def tokenizers_stream(book: str) -> Job:
    from tokenizers.decoders import DecodeStream

    ids, tokenizer = streamed_ids(book), in_transformers("gpt2").backend_tokenizer
    stream = DecodeStream(skip_special_tokens=False)
    return Job(lambda: [stream.step(tokenizer, token_id) or "" for token_id in ids], "".join)


def our_chunks(book: str) -> Job:
    text, tokenizer = minibpe.corpus(book), warmed_up("gpt2")
    return Job(lambda: tokenizer.chunk(text, 512))


def our_ids(book: str) -> Job:
    text, tokenizer = minibpe.corpus(book), warmed_up("gpt2")
    return Job(lambda: tokenizer.encode(text))


def prompt(book: str) -> list[int]:
    return minibpe.load("gpt2").encode(minibpe.corpus(book)[:1000])[:PROMPT_TOKENS]


def our_next_token(book: str) -> Job:
    ids = prompt(book)
    next_token_probabilities(ids[-2:])  # reads the weights
    return Job(lambda: next_token_probabilities(ids), lambda found: int(found.argmax()))


def transformers_next_token(book: str) -> Job:
    import torch
    from transformers import GPT2LMHeadModel

    ids, model = torch.tensor([prompt(book)]), GPT2LMHeadModel.from_pretrained(MODELS["GPT-2"])

    @torch.no_grad()
    def run() -> Any:
        return model(ids, logits_to_keep=1).logits[0, -1].softmax(-1)

    run()
    return Job(run, lambda found: int(found.argmax()))


def against_transformers(
    work: str, job: Callable[..., Job], limit: float | None, **options: Any
) -> Race:
    ours, peer = partial(job, warmed_up, **options), partial(job, in_transformers, **options)
    return Race(work, ours, "transformers", peer, on_every_book(limit))


def each_race() -> Iterator[Race]:
    for name in ("BERT", "XLM-R"):
        yield against_transformers(f"paragraphs, {name}", batch, 1, model=MODELS[name])
    for name, model in MODELS.items():
        work = f"paragraphs with offsets, {name}"
        yield against_transformers(work, batch, 1.5, model=model, return_offsets_mapping=True)
    yield against_transformers("line by line with offsets, BERT", lines_with_offsets, None)
    yield against_transformers("word_ids, BERT", word_ids, 1.5)
    windows = {
        "max_length": 64,
        "stride": 16,
        "truncation": True,
        "return_overflowing_tokens": True,
    }
    yield against_transformers("windows, BERT", batch, 1.5, model=MODELS["BERT"], **windows)
    tagged = against_transformers("chats with the assistant's mask", chats, 1.5)
    yield tagged
    untagged = partial(chats, warmed_up, template=UNTAGGED_TEMPLATE)
    yield tagged._replace(work="chats with the mask, our template untagged", ours=untagged)
    work = f"decode_stream, {STREAMED_IDS:,} IDs"
    yield Race(work, our_stream, "tokenizers", tokenizers_stream, on_every_book(3))
    yield Race(
        "chunk, GPT-2", our_chunks, "our encode", our_ids, on_every_book(3), must_agree=False
    )
    adding = against_transformers("add_tokens one by one, XLM-R", one_more_token, None)
    yield adding._replace(limits={PRIDE: None})
    for name in ("GPT-2", "XLM-R"):
        race = against_transformers(f"save a folder, {name}", saving, None, model=MODELS[name])
        yield race._replace(limits={"": None}, must_agree=False)
    work = f"next_token_probabilities, {PROMPT_TOKENS} tokens"
    yield Race(work, our_next_token, "transformers", transformers_next_token, {PRIDE: None})


def races() -> list[Race]:
    return [race._replace(measure=measure_here) for race in each_race()]


def report(repeats: int, only: str) -> None:
    report_races(races(), repeats, only)
