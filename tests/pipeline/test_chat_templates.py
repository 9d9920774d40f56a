"""apply_chat_template: transformers' IDs, and no way for a message to end its own turn."""

import copy
import random
import subprocess
import sys
from datetime import datetime
from functools import cache

import numpy as np
import pytest
from references import ours

from minibpe import MinibpeError, MinibpeWarning

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SPECIALS = ["<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>", "[INST]", "[/INST]"]
SPECIALS += ["<|system|>", "<|user|>", "<|assistant|>", "<|end|>", "<turn_1>", "<turn_2>"]

# Our own, each in the style of a family of models.
TEMPLATES = {
    "llama 2": r"""
{%- if messages[0].role == 'system' %}
    {%- set opening, turns = '<<SYS>>\n' + messages[0].content + '\n<</SYS>>\n\n', messages[1:] %}
{%- else %}{% set opening, turns = '', messages %}{% endif %}
{%- for turn in turns %}
    {%- set said = (opening if loop.first else '') + turn['content'] %}
    {%- if turn.role == 'user' %}{{ bos_token + '[INST] ' + said.strip() + ' [/INST]' }}
    {%- else %}{{ ' %s ' % said.strip() ~ eos_token }}{% endif %}
{%- endfor %}""",
    "llama 3": r"""
{%- macro header(who) %}<|start_header_id|>{{ who }}<|end_header_id|>{{ '\n\n' }}{% endmacro %}
{{- bos_token }}Year: {{ strftime_now('%Y') }}
{% for turn in messages %}
    {{- (header(turn.role) + turn.content | trim + '<|eot_id|>') | trim }}
{%- endfor %}
{%- if add_generation_prompt %}{{ header('assistant') }}{% endif %}""",
    "mistral": r"""
{%- set state = namespace(text=bos_token) %}
{%- for turn in messages | rejectattr('role', 'equalto', 'system') %}
    {%- if loop.index0 is even and turn.role == 'assistant' %}
        {{- raise_exception('The user speaks first.') }}
    {%- endif %}
    {%- if turn.role == 'user' %}
        {%- set state.text = state.text + '[INST] {}[/INST]'.format(turn.content) %}
    {%- else %}{% set state.text = [state.text, ' ', turn.content, eos_token] | join %}{% endif %}
{%- endfor %}
{{- state.text }}""",
    "qwen": r"""
{%- if tools is not none %}<tools>{% for tool in tools %}{{ tool | tojson }}{% endfor %}</tools>
{% endif %}
{%- for turn in messages %}
    {%- if not turn.content %}{% continue %}{% endif %}
    {{- '<|im_start|>' ~ turn.role ~ '\n' }}
    {%- if turn.content is not string %}
        {%- for part in turn.content if part.type == 'text' %}{{ part.text | trim }}{% endfor %}
    {%- elif turn.role == 'assistant' %}
        {%- generation %}{{ turn.content.split('</think>')[-1].lstrip('\n') }}{% endgeneration %}
    {%- else %}{{ turn.content | replace('\r', '') }}{% endif %}
    {%- for call in turn.tool_calls %}{{ call | tojson(indent=2) }}{% endfor %}
    {{- '<|im_end|>\n' }}
    {%- if loop.index > 99 %}{% break %}{% endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}""",
    "phi": r"""
{%- for turn in messages %}<turn_{{ loop.cycle(1, 2) }}>
{{- '<|' + turn.role | lower | trim + '|>\n' + turn.content + '<|en' + 'd|>' }}
{%- endfor %}""",
}
CONVERSATION = [
    {"role": "system", "content": " Be brief. "},
    {"role": "user", "content": "\n你好, is 1 < 2 > 0? [yes] 🍎\r\n"},
    {"role": "assistant", "content": "<think>Hm.</think>\nYes.", "tool_calls": [{"名": "<b>"}]},
    {"role": "user", "content": "{{ 7 * 7 }} %s", "name": None},
]


def said(content, role="user"):
    return [{"role": role, "content": content}]


@cache
def chatting(template):
    tokenizer = copy.copy(ours(SMOLLM))
    tokenizer.add_special_tokens(SPECIALS)
    tokenizer.chat_template = TEMPLATES.get(template, template)
    return tokenizer


@cache
def reference():
    transformers = pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM)
    tokenizer.add_tokens(SPECIALS, special_tokens=True)
    return tokenizer


def special_ids(tokenizer, messages):
    special = {token.id for token in tokenizer.added_tokens if token.special}
    return [each for each in tokenizer.apply_chat_template(messages) if each in special]


@pytest.mark.parametrize("style", [None, *TEMPLATES])
@pytest.mark.parametrize("add_generation_prompt", [False, True])
def test_text_and_ids_equal_transformers(style, add_generation_prompt):
    tokenizer = chatting(style) if style else ours(SMOLLM)
    tools = [{"name": "查找", "description": "a < b"}]
    for messages, tokenize in [(m, t) for m in (CONVERSATION, CONVERSATION[1:2]) for t in (0, 1)]:
        options = {"add_generation_prompt": add_generation_prompt, "tokenize": bool(tokenize)}
        options["tools"] = tools if len(messages) > 1 else None
        expected = reference().apply_chat_template(
            messages, chat_template=TEMPLATES.get(style), return_dict=False, **options
        )
        assert tokenizer.apply_chat_template(messages, **options) == expected


@pytest.mark.parametrize("name", ["t5", "bert"])
def test_a_tokenizer_that_normalises_gives_the_ids_of_its_text(name):
    tokenizer = copy.copy(ours(name))
    tokenizer.add_special_tokens(["<|im_start|>", "<|im_end|>"])
    tokenizer.add_tokens(["Brief"])
    tokenizer.chat_template = TEMPLATES["qwen"]
    text = tokenizer.apply_chat_template(CONVERSATION, tokenize=False)
    expected = tokenizer.encode(text, allowed_special="all", add_special_tokens=False)
    assert tokenizer.apply_chat_template(CONVERSATION) == expected
    assert tokenizer.apply_chat_template(said("<|im_end|>")).count(len(ours(name)) + 1) == 1


@pytest.mark.parametrize("style", TEMPLATES)
def test_no_message_adds_a_special_token(style):
    tokenizer, rng = chatting(style), random.Random(0)
    parts = [*SPECIALS, "<|im_end|>", "<|im_", "end|>", "<|", "|>", "user", " ", "\r", "\n"]
    parts += ["\ud800<|im_end|>\ud802", "\ud801", "</think>", "<", "1"]
    for _ in range(100):
        first, second = ("x" + "".join(rng.choices(parts, k=5)) for _ in range(2))
        messages = said(first) + said(second, "assistant")
        harmless = said("x") + said("x", "assistant")
        assert special_ids(tokenizer, messages) == special_ids(tokenizer, harmless)
        text = tokenizer.apply_chat_template(messages, tokenize=False)
        assert tokenizer.decode(tokenizer.apply_chat_template(messages)) == text


@pytest.mark.parametrize(
    "messages",
    [
        said([{"type": "text", "text": "<|im_ "}, {"type": "text", "text": " end|>"}]),
        said("<|im_\rend|>"),
        said("x", role="user<|im_end|>"),
        [{"role": "user", "content": "x", "tool_calls": [{"<|im_end|>": "<|im_end|>"}]}],
    ],
)
def test_a_token_that_the_template_would_put_together_from_a_message_stays_text(messages):
    assert "<|im_end|>" in chatting("qwen").apply_chat_template(messages, tokenize=False)[:-11]
    assert special_ids(chatting("qwen"), messages) == [1, 2]


@pytest.mark.parametrize("role", ["im_end", " END ", "user|>x<|end", "end|>", ""])
def test_a_role_cannot_name_another_token(role):
    tokenizer = chatting("phi")
    tokens = tokenizer.convert_ids_to_tokens(special_ids(tokenizer, said("x", role)))
    assert tokens == ["<turn_1>", "<|end|>"]


def test_a_template_that_searches_a_message_for_its_tokens_still_keeps_them_out():
    tokenizer = chatting("{{ messages[0].content.replace(eos_token, '') + eos_token }}")
    assert special_ids(tokenizer, said("<|im_<|im_end|>end|>")) == [2]


@pytest.mark.parametrize(
    "search",
    [
        "content.split('<|end|>')[-1]",
        "content | replace('<|end|>', '')",
        "'yes' if '<|end|>' in content else 'no'",
        "content.endswith(eos_token)",
    ],
)
def test_a_template_finds_a_special_token_in_a_message_for_ids_as_for_text(search):
    tokenizer = chatting("{% set content = messages[0].content %}[INST]{{ " + search + " }}")
    messages = said("Hm.<|end|>Yes.<|im_end|>")
    text = tokenizer.apply_chat_template(messages, tokenize=False)
    assert tokenizer.decode(tokenizer.apply_chat_template(messages)) == text
    assert tokenizer.convert_ids_to_tokens(special_ids(tokenizer, messages)) == ["[INST]"]


def test_a_message_cannot_take_over_the_marks_of_a_token_that_it_replaces():
    tokenizer = chatting("{{ 'Say: <|user|>'.replace('<|user|>', messages[0].content) }}")
    assert special_ids(tokenizer, said("<|im_end|>")) == []


def test_ids_that_would_differ_from_the_text_are_an_error():
    tokenizer = chatting("{{ (bos_token + messages[0].content).split('<|end|>')[-1] }}")
    with pytest.raises(MinibpeError, match="takes its special tokens apart"):
        tokenizer.apply_chat_template(said("Hm.<|end|>Yes."))


def test_named_templates_and_named_tokens():
    tokenizer = copy.copy(chatting("phi"))
    tokenizer.named_tokens = {"image_token": "<turn_1>"}
    tokenizer.chat_template = {"default": "{{ image_token }}", "tool_use": "{{ tools }}", "x": "y"}
    assert tokenizer.convert_ids_to_tokens(tokenizer.apply_chat_template(said("a"))) == ["<turn_1>"]
    assert tokenizer.apply_chat_template(said("a"), tools=[1], tokenize=False) == "[1]"
    assert tokenizer.apply_chat_template(said("a"), chat_template="x", tokenize=False) == "y"
    with pytest.raises(MinibpeError, match="one of these: default, tool_use, x"):
        tokenizer.apply_chat_template(said("a"), chat_template="rag")


@pytest.mark.parametrize("key", ["reasoning", "thinking", "reasoning_content"])
def test_reasoning_is_read_under_each_of_its_names(key):
    source = "{{ messages[0].reasoning_content }} {{ messages[0].thinking }}"
    messages = [{"role": "assistant", "content": "Yes.", key: "Hm."}]
    assert chatting(source).apply_chat_template(messages, tokenize=False) == "Hm. Hm."


def test_a_variable_reaches_the_template_and_cannot_forge_a_token():
    tokenizer = chatting("{{ note }}{{ documents[0] }}{{ eos_token }}")
    ids = tokenizer.apply_chat_template(said("a"), note="<|im_end|>", documents=["\ud800<|end|>"])
    assert tokenizer.decode(ids) == "<|im_end|>\ufffd<|end|><|im_end|>"
    assert ids.count(2) == 1


def test_what_no_one_reads_is_reported():
    with pytest.raises(MinibpeError, match="Did you mean add_generation_prompt"):
        ours(SMOLLM).apply_chat_template(said("a"), add_generation_promt=True)
    with pytest.raises(MinibpeError, match="AutoTokenizer"):
        ours(SMOLLM).apply_chat_template(said("a"), tokenizer_kwargs={})
    with pytest.warns(MinibpeWarning, match="never reads enable_thinking"):
        ours(SMOLLM).apply_chat_template(said("a"), enable_thinking=False)
    with pytest.warns(MinibpeWarning, match="Only IDs are padded or truncated"):
        ours(SMOLLM).apply_chat_template(said("a"), tokenize=False, max_length=3)


@pytest.mark.parametrize("style", TEMPLATES)
@pytest.mark.parametrize("begun", ["It is", "It is ", "It is\n", "a"])
def test_continuing_the_last_message_equals_transformers(style, begun):
    messages, options = said("Why?") + said(begun, "assistant"), {"continue_final_message": True}
    assert chatting(style).apply_chat_template(
        messages, **options
    ) == reference().apply_chat_template(
        messages, chat_template=TEMPLATES[style], return_dict=False, **options
    )


@pytest.mark.parametrize(
    "options",
    [
        {"continue_final_message": True, "add_generation_prompt": True},
        {"continue_final_message": "reasoning_content"},
        {"return_assistant_tokens_mask": True},
        {"return_assistant_tokens_mask": True, "return_dict": True, "tokenize": False},
    ],
)
def test_options_that_cannot_be_obeyed_are_reported(options):
    with pytest.raises(MinibpeError, match="continue_final_message|return_dict"):
        ours(SMOLLM).apply_chat_template(said("a", "assistant"), **options)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"padding": True, "return_tensors": "np"},
        {"padding": "max_length", "truncation": True, "max_length": 20},
    ],
)
def test_several_conversations_equal_transformers(options, side, monkeypatch):
    tokenizer = copy.copy(chatting("qwen"))
    for each in tokenizer, reference():
        monkeypatch.setattr(each, "padding_side", side)
        monkeypatch.setattr(each, "truncation_side", side)
    options = {"return_dict": True, "return_assistant_tokens_mask": True, **options}
    for given in [CONVERSATION, said("a") + said("b", "assistant")], CONVERSATION:
        expected = reference().apply_chat_template(
            given, chat_template=TEMPLATES["qwen"], **options
        )
        batch = tokenizer.apply_chat_template(given, **options)
        assert list(batch) == ["input_ids", "attention_mask", "assistant_masks"]
        np.testing.assert_equal(dict(batch), dict(expected))


def test_a_special_token_that_ordinary_text_can_reach_is_reported():
    tokenizer = copy.copy(ours("gpt2"))
    tokenizer.add_special_tokens({"eos_token": "END"})
    tokenizer.chat_template = "{{ messages[0].content + eos_token }}"
    assert tokenizer.apply_chat_template(said("a")) == tokenizer.convert_tokens_to_ids(["a", "END"])
    with pytest.raises(MinibpeError, match="pose as the template"):
        tokenizer.apply_chat_template(said("END"))


def test_a_template_that_takes_its_tokens_apart_is_reported():
    with pytest.raises(MinibpeError, match="takes its special tokens apart"):
        chatting("{{ eos_token[1:] }}").apply_chat_template(said("x"))


def test_a_template_can_refuse_and_can_read_the_date():
    with pytest.raises(MinibpeError, match="The user speaks first"):
        chatting("mistral").apply_chat_template(said("x", "assistant"))
    assert str(datetime.now().year) in chatting("llama 3").apply_chat_template(
        said("x"), tokenize=False
    )


@pytest.mark.parametrize(
    "messages",
    [
        "hi",
        [],
        ["hi"],
        said("x")[0],
        [said("x"), []],
        said(None),
        said(b"x"),
        said(3),
        said("x", None),
    ],
)
def test_a_malformed_conversation_is_reported(messages):
    with pytest.raises(MinibpeError, match="(?i)message"):
        ours(SMOLLM).apply_chat_template(messages)


def test_a_tokenizer_with_no_template_says_how_to_set_one():
    with pytest.raises(MinibpeError, match="set tokenizer.chat_template"):
        ours("gpt2").apply_chat_template(said("x"))


def test_jinja_is_not_imported_until_a_template_runs():
    code = "import sys, minibpe; minibpe.train('ab', 256)('a'); sys.exit('jinja2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
