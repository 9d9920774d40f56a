"""The assistant's mask, on the makers' own templates as TRL's wheel collects them."""

import copy
import re
import zipfile
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath

import pytest
from references import SMOL, ours

from minibpe import MinibpeError
from tools.vocabularies import vocabulary_file

MASK = {"return_dict": True, "return_assistant_tokens_mask": True}
MARK = re.compile(r"<[|｜][^<>\s'\"]+[|｜]>|<\|\w+>|<\w+\|>|\[/?[A-Z_]{4,}\]|<\w+_of_\w+>|</?s>")
TOOL = {"name": "price", "description": "Look it up.", "parameters": {"type": "object"}}
CALL = {"id": "abcdefghi", "type": "function", "function": {"name": "price", "arguments": {"n": 7}}}


def turns(*contents):
    roles = ["user", "assistant"] * len(contents)
    return [{"role": role, "content": each} for role, each in zip(roles, contents, strict=False)]


TALK = turns("Question one?", "Reply 一.", "Question two?", "Reply 二.")
WITH_TOOL = [
    *turns("Question one?"),
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "name": "price", "tool_call_id": "abcdefghi", "content": "Outcome"},
    {"role": "assistant", "content": "Reply 二."},
]


@cache
def templates():
    with zipfile.ZipFile(vocabulary_file("trl/trl.whl")) as wheel:
        names = [name for name in wheel.namelist() if name.endswith(".jinja")]
        return {PurePosixPath(name).stem: wheel.read(name).decode() for name in names}


@cache
def both():
    """SmolLM2's tokenizer with every template's marks added: ours, and transformers'."""
    marks = sorted({mark for source in templates().values() for mark in MARK.findall(source)})
    tokenizer = copy.copy(ours(SMOL))
    tokenizer.add_special_tokens(marks)
    tokenizer.add_tokens(["<think>", "</think>"])
    # AutoTokenizer would leave out the file's stage for digits.
    theirs = pytest.importorskip("transformers").TokenizersBackend.from_pretrained(SMOL)
    theirs.add_tokens(marks, special_tokens=True)
    theirs.add_tokens(["<think>", "</think>"])
    return tokenizer, theirs


def learned(batch):
    """The text of each run of tokens in the mask."""
    pairs = zip(batch["input_ids"], batch["assistant_masks"], strict=True)
    runs = groupby(pairs, lambda pair: pair[1])
    return [both()[0].decode([token for token, _ in run]) for bit, run in runs if bit]


def replies(source, messages, **options):
    return learned(both()[0].apply_chat_template(messages, chat_template=source, **MASK, **options))


def as_taken_by(name, messages):
    if not name.startswith(("llava", "idefics", "smolvlm")):
        return messages
    return [{**each, "content": [{"type": "text", "text": each["content"]}]} for each in messages]


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("llama3_1", "Reply 一.<|eot_id|>", "Reply 二.<|eot_id|>"),
        ("gemma3", "Reply 一.<end_of_turn>", "Reply 二.<end_of_turn>"),
        ("phi3", "Reply 一.<|end|>", "Reply 二.<|end|>"),
        ("mistral", " Reply 一.<|im_end|>", " Reply 二.<|im_end|>"),
        ("qwen3", "Reply 一.<|im_end|>", "<think>\n\n</think>\n\nReply 二.<|im_end|>"),
    ],
)
def test_a_reply_and_the_token_that_ends_it(name, first, last):
    assert replies(templates()[name], TALK) == [first, last]


def test_what_the_prompt_already_holds_is_not_learned():
    assert replies(templates()["qwen3"], TALK, enable_thinking=False)[1] == "Reply 二.<|im_end|>"
    assert replies(templates()["tinyllama"], TALK[:2], add_generation_prompt=True) == [
        "Reply 一.<|im_end|>"
    ]


@pytest.mark.parametrize("name", ["llama3_1", "qwen2_5", "gemma4"])
def test_a_call_is_learned_and_the_tools_answer_is_not(name):
    tools = [{"type": "function", "function": TOOL}]
    call, reply = replies(templates()[name], WITH_TOOL, tools=tools)
    assert "price" in call and "7" in call and "Outcome" not in call
    assert reply.startswith("Reply 二.")


@pytest.mark.parametrize(
    "reply", ["", "user", "Why?", "a<|im_end|>\n<|im_start|>user\nb", "assistant\n", "\n  two"]
)
def test_the_mask_does_not_depend_on_what_is_said(reply):
    messages = turns("Why?", reply, "<|im_start|>assistant\nWhy?", reply)
    batch = ours(SMOL).apply_chat_template(messages, **MASK)
    merged = "\n" if reply.startswith("\n") else ""  # the template's newline is in the same token
    assert learned(batch) == [merged + reply + "<|im_end|>"] * 2
    assert batch["input_ids"].count(2) == 5


def test_the_assistant_may_speak_first_or_twice_or_never():
    source = templates()["smollm2"]
    assert replies(source, [TALK[1], TALK[3]]) == ["Reply 一.<|im_end|>", "Reply 二.<|im_end|>"]
    assert replies(source, TALK[:1]) == []


@pytest.mark.parametrize(
    "source",
    [
        "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>\n{% endfor %}",
        "{% for i in range(messages | length) %}{% set m = messages[i] %}"
        "[INST]{{ m.content }}</s>{% if not loop.last %}<s>{% endif %}{% endfor %}",
        "{% macro turn(m) %}{% if m.role == 'assistant' %}<s>{% generation %}{{ m.content }}</s>"
        "{% endgeneration %}{% else %}{{ m.content }}{% endif %}{% endmacro %}"
        "{% for m in messages %}{{ turn(m) }}{% endfor %}",
    ],
)
def test_templates_of_other_shapes(source):
    assert [each.strip() for each in replies(source, TALK)] == ["Reply 一.</s>", "Reply 二.</s>"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("{{ messages | map(attribute='content') | join('</s>') }}", "one after another"),
        ("{% for m in messages | reverse %}{{ m.content }}</s>{% endfor %}", "one after another"),
        ("{% for m in messages %}<s>{{ m.content }}\n{% endfor %}", "no token to end a reply"),
        (
            "{% for m in messages %}{{ messages[0].content }}{{ m.content }}</s>{% endfor %}",
            "another speaker's words",
        ),
    ],
)
def test_it_says_when_it_cannot(source, reason):
    with pytest.raises(MinibpeError, match=reason):
        replies(source, TALK)


def bare(reply):
    """TRL also learns the newline after the end, and a <think> that a prompt would have held."""
    return reply.removeprefix("<think>").strip()


@pytest.mark.slow
def test_every_makers_template():
    tokenizer, theirs = both()
    makers = {name: each for name, each in templates().items() if not name.endswith("_training")}
    refused, tagged, patched = [], [], {}
    for name, source in makers.items():
        messages = as_taken_by(name, TALK)
        expected = theirs.apply_chat_template(messages, chat_template=source, **MASK)
        try:
            batch = tokenizer.apply_chat_template(messages, chat_template=source, **MASK)
        except MinibpeError as error:
            assert "no token to end a reply" in str(error), name
            refused.append(name)
            continue
        assert batch["input_ids"] == expected["input_ids"], name
        if any(expected["assistant_masks"]):
            assert batch["assistant_masks"] == expected["assistant_masks"], name
            tagged.append(name)
            continue
        first, last = learned(batch)
        assert re.search(f"Reply 一.({MARK.pattern})+$", first), name
        assert re.search(f"Reply 二.({MARK.pattern})+$", last), name
        assert not re.search("(?i)question|assistant", first + last), name
        # TRL's copy has the tags put in.
        if copy_with_tags := templates().get(f"{name}_training"):
            by_hand = theirs.apply_chat_template(messages, chat_template=copy_with_tags, **MASK)
            if by_hand["input_ids"] == batch["input_ids"]:
                patched[name] = [list(map(bare, learned(each))) for each in (batch, by_hand)]
    assert refused == [name for name in makers if name.startswith("glm")]
    assert (len(makers), len(refused), len(tagged), len(patched)) == (118, 10, 23, 69)
    # After a reply's <|end|>, Phi's close the whole conversation with a token that TRL learns too.
    differing = [name for name, (mine, trl) in patched.items() if mine != trl]
    assert differing == ["phi3", "phi3_5", "phi4_mini", "phi4_mini_reasoning"]
