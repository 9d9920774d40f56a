"""A chat template that would take too much time or memory is stopped, before it has taken them."""

import tracemalloc

import pytest

from minibpe import MinibpeError
from minibpe.pipeline.chat.sandbox import render
from minibpe.support import limits

SET_UP = "{% set big = 'a' * 50000 %}{% set ns = namespace(x=big) %}"
GREEDY = [
    *("'a' * 10**9", "10**9 * [1]", "10**10**10", "[big] * 9999", "2**62 * 2**62"),
    *("'a'.center(10**9)", "'a'.zfill(10**9)", "'a' | center(10**9)", "'a\nb' | indent(10**9)"),
    *("big.replace('a', big)", "big | replace('a', big)", "big.join(big)", "big | join(big)"),
    *("'%999999999s' % 1", "'%*s' % (10**9, 1)", "'%999999999s' | format(1)"),
    *("'%999999999d' is odd", "'{:999999999}'.format(1)", "'{:{}}'.format(1, 10**9)"),
    *(
        "('{0}' * 9999).format(big)",
        "('%(a)s' * 9999) % {'a': big}",
        "[1] | batch(10**9, 0) | list",
    ),
    *("[[1]] | tojson(indent=10**9)", "['a'] | map('center', 10**9) | list"),
    *("range(9999) | map(attribute='x', default=big) | join", "{}.fromkeys(range(9999), big)"),
    *("big.strip(big)", "('a' | safe).ljust(10**9)", "('a' | attr('ljust'))(10**9)"),
    "[(big | safe).upper] * 9999",
    " ~ ".join(["big"] * 200),
]
LOOP = "{% for i in range(99999) %}BODY{% endfor %}"
BODIES = [
    *("{{ big }}", "{% set ns.x = ns.x ~ ns.x %}", "{% set ns.x = [ns.x, ns.x] %}"),
    *("{% set ns.x = namespace(x=ns.x, y=big[1:]) %}", LOOP.replace("BODY", "")),
    "{% set text %}{{ ns.x }}{{ ns.x }}{% endset %}{% set ns.x = text %}",
    "{% for c in big %}{% endfor %}",
]
RECURSIVE = [
    "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(50) }}",
    "{% macro f() %}{{ f(varargs, varargs) }}{% endmacro %}{{ f() }}",
    "{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}",
    "{{" + "(" * 9999 + "}}",
]


@pytest.mark.parametrize(
    "source",
    [
        *("{{ " + each + " }}" for each in GREEDY),
        *(LOOP.replace("BODY", body) for body in BODIES),
        *RECURSIVE,
        "a" * 100_001,
    ],
    ids=lambda source: source[:70],
)
def test_a_greedy_template_meets_a_limit(source, monkeypatch):
    monkeypatch.setattr(limits, "CHAT_SECONDS", 0.1)
    tracemalloc.start()
    try:
        with pytest.raises(MinibpeError, match="limit"):
            render(SET_UP + source, {})
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "source",
    [
        *("{{ ''.__class__.__mro__ }}", "{{ raise_exception.__globals__.keys() }}"),
        *("{{ messages.append(1) }}", "{% include 'a.txt' %}", "{% if %}", "{{ 1 // 0 }}"),
        *("{{ lipsum(10**9) }}", "{{ 1 | round(-10**9) }}", "{{ (1).to_bytes(10**9) }}"),
        *("{{ 'a'.expandtabs(9) }}", "{{ range(10**9) }}", "{{ [[1]] | sum(start=[]) }}"),
    ],
)
def test_what_is_not_offered_is_a_clear_error(source):
    with pytest.raises(MinibpeError, match="tokenizer.chat_template"):
        render(source, {"messages": []})


def test_a_long_conversation_is_within_the_limits():
    messages = [{"role": "user", "content": "word " * 400}] * 1000
    source = "{% for m in messages %}{{ m.role + m.content.replace('  ', ' ') | trim }}{% endfor %}"
    assert render(source, {"messages": messages}) == ("user" + ("word " * 400)[:-1]) * 1000
