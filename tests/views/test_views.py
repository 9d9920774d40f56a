import html
import inspect
import json
import os
import random
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import minibpe
from minibpe import MinibpeError, steps, train
from minibpe.views import (
    EncodeStepper,
    Frame,
    MergeStepper,
    Picture,
    Playground,
    Stepper,
    compare,
    draw,
    plots,
    show_source,
    show_stages,
    show_tokens,
)
from minibpe.views.live import comparison
from minibpe.views.steppers import history
from minibpe.views.steppers.packing import pack

pytestmark = pytest.mark.filterwarnings("ignore::minibpe.MinibpeWarning")

APPLES = "我有一顆蘋果，蘋果很甜。 I have an apple, a sweet apple.\n" * 3
MARKUP = '<b>x</b> </script><!-- <img src=x> $x$ &amp; "q" \''
OPTIONS = [
    {},
    {"split": "none"},
    {"split": "metaspace", "alphabet": "chars"},
    {"split": "whitespace", "alphabet": "chars", "end_of_word": "</w>"},
    {"end_of_word": "</w>"},
    {"alphabet": "chars", "byte_fallback": True},
    {"algorithm": "wordpiece"},
    {"algorithm": "wordpiece-score"},
]


@pytest.fixture(scope="module")
def tokenizer():
    return train(APPLES, 300)


def text_of(markup):
    """What is seen where styles are kept."""
    hidden_or_tag = r'<span style="display:none">[^<]*</span>|<[^>]*>'
    return html.unescape(re.sub(hidden_or_tag, "", str(markup)))


def html_of(view):
    if isinstance(view, Picture):
        return view._repr_html_()
    bundle = view._repr_mimebundle_()
    return (bundle[0] if isinstance(bundle, tuple) else bundle)["text/html"]


def test_unseen_characters_are_drawn():
    assert text_of(draw.visible(" \n\t\r\u200d\u3000\ud800a")) == "␣↵⇥U+000DU+200DU+3000U+D800a"


def test_any_cut_through_a_text_keeps_each_character_in_sight():
    rng = random.Random(0)
    text = "a蘋果é𠮷🍎b"
    data = text.encode()
    for _ in range(200):
        cuts = [0, *sorted(rng.sample(range(1, len(data)), rng.randrange(10))), len(data)]
        shown = text_of(draw.chips([data[a:b] for a, b in zip(cuts, cuts[1:], strict=False)]))
        assert set(text) <= set(shown) <= set(text + "0123456789ABCDEF ")


def test_bytes_are_bracketed_over_their_character():
    assert text_of(draw.chips([b"\xe8\x98", b"\x8b", "果".encode()])) == "E8 988B蘋果"


def test_packing_loses_nothing():
    rng = random.Random(0)
    parts = ["<b>", "</b>", "a", "蘋", "<", ">", "</script>"]
    frames = ["".join(rng.choices(parts, k=rng.randrange(60))) for _ in range(200)]
    frames += ["<i>" * 100, "", frames[-1]]
    packed = pack(frames)
    assert "<" not in packed
    data, seen = json.loads(packed), []
    for frame, numbers in zip(frames, data["frames"], strict=True):
        start, numbers = len(seen), iter(numbers)
        for number in numbers:
            for _ in range(1 if number >= 0 else next(numbers)):
                seen.append(data["fragments"][number] if number >= 0 else seen[number])
        assert "".join(seen[start:]) == frame


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_every_step_highlights_its_token_and_shows_no_mojibake(options):
    trained = train(APPLES, 600, **options)
    stepper = MergeStepper(trained)
    assert len(stepper.frames) == len(trained.trace.merges) + 1 > 5
    for frame, merge in zip(stepper.frames[1:], trained.trace.merges, strict=True):
        assert draw.chip(merge.token, "new") in frame.html
        assert draw.TONES["new"] not in frame.question
        assert f"{merge.corpus_tokens:,} tokens" in text_of(frame.html)
        assert not re.search("[Ġ\ufffdèĺ]", frame.html + frame.question)


@pytest.mark.parametrize("options", OPTIONS[:-2], ids=str)
def test_the_sample_is_cut_as_the_tokenizer_cuts_it_at_each_step(options):
    trained, sample = train(APPLES, 600, **options), "蘋果很甜。 a sweet apple."
    record = history.of_tokenizer(trained, trained.trace, 3, 500, sample)
    assert record.moments
    for count, moment in enumerate(record.moments, 4):
        assert sum(map(len, moment.sample)) == len(trained.with_merges(count).encode(sample))
        assert moment.contest[0].token in moment.example


def test_a_tie_is_announced_only_when_there_is_one():
    first, second, third = MergeStepper(train("ab\nab\nab\ncd\ncd\nef\nef", 259)).frames[1:]
    assert "Tie: 2 pairs are level" in text_of(second.html)
    assert "Tie" not in text_of(first.html + third.html)


def test_a_question_does_not_put_the_winner_first_or_show_counts():
    stepper = MergeStepper(train("zy\n" * 777 + "ab\nab", 257), step=1, predict=True)
    shown = text_of(stepper.picture().html)
    assert shown.index("a+b") < shown.index("z+y")
    assert "777" not in shown
    stepper.predict = False
    assert "777" in text_of(stepper.picture().html)


def test_a_range_starts_from_the_state_that_the_whole_run_reaches(tokenizer):
    whole = MergeStepper(tokenizer, sample="蘋果")
    assert MergeStepper(tokenizer, sample="蘋果", start=4, stop=7).frames[1:] == whole.frames[5:8]


def test_a_students_functions_drive_the_stepper():
    text = "old older oldest bold bold"
    right = MergeStepper.from_functions(text)
    merges = steps.learn_merges(steps.build_vocab(steps.count_words(text)), 30)
    for frame, (left, other) in zip(right.frames[1:], merges, strict=True):
        assert f"{left}+{other} → {left}{other}" in text_of(frame.html)
    wrong = MergeStepper.from_functions(text, find_max=lambda counts: min(counts, key=counts.get))
    assert "passed over a better pair" in text_of(wrong.frames[1].html)


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        ([], "The one that comes first in the text wins."),
        (["merge"], "The one that comes first in the text wins."),
        (["count_pairs"], "The one that your count_pairs lists first wins."),
        (["find_max"], "Your find_max chose this one."),
        (["count_pairs", "find_max"], "Your find_max chose this one."),
    ],
)
def test_a_tie_is_put_down_to_whatever_settled_it(own, reason):
    functions = {name: lambda *given, name=name: getattr(steps, name)(*given) for name in own}
    first_merge = MergeStepper.from_functions("old old", **functions).frames[1]
    assert f"2 pairs are level. {reason}" in text_of(first_merge.html)


def test_words_are_underlined_where_no_space_parts_them():
    def underlined(stepper):
        parts = re.split(r"<span[^>]*border-bottom[^>]*>", str(stepper.frames[0].html))
        return [text_of(part) for part in parts[1:]]

    wordpiece = train("old older oldest", 16, algorithm="wordpiece")
    assert underlined(MergeStepper(wordpiece, sample="old older")) == ["o##l##d", "o##l##d##e##r"]
    assert underlined(MergeStepper.from_functions("old older")) == ["old", "older"]
    assert underlined(MergeStepper(train("old older", 257))) == []


@pytest.mark.parametrize("name", ["count_pairs", "find_max", "merge"])
@pytest.mark.parametrize("result", [None, "ol", {"old": 1}])
def test_a_function_that_returns_the_wrong_thing_is_named(name, result):
    with pytest.raises(MinibpeError, match=f"Your {name} returned"):
        MergeStepper.from_functions("old old", **{name: lambda *arguments: result})


def test_encoding_goes_by_rank_and_ends_at_the_tokenizers_ids(tokenizer):
    text = "an apple, 蘋果 apple"
    shown = [text_of(frame.html) for frame in EncodeStepper(tokenizer, text).frames]
    ranks = [int(re.match(r"Rank (\d+)", frame)[1]) for frame in shown[1:-1]]
    assert ranks == sorted({merge.rank for merge in tokenizer.explain(text).merges})
    ids = tokenizer.encode(text)
    assert f"{len(ids)} tokens" in shown[-2]
    last = EncodeStepper(tokenizer, text, step=-1).picture().html
    assert [int(number) for number in re.findall(r"ID (\d+)", last)] == ids


def test_the_playground_follows_its_text_and_its_slider(tokenizer):
    playground = Playground(tokenizer, "x")
    playground.text = " apple"
    assert "1 token for" in text_of(playground.picture().html)
    playground.controls["vocab_size"].value = 256
    assert "6 tokens for" in text_of(playground.picture().html)


def test_the_playground_says_when_a_text_cannot_be_encoded():
    playground = Playground(train("old old", 10, alphabet="chars"), "蘋")
    assert "is not in this tokenizer's vocabulary" in text_of(playground.picture().html)


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram", "word", "char", "byte"])
@pytest.mark.parametrize("text", ["", " ", "an  apple 蘋果🍎\n", APPLES * 2])
def test_a_comparison_draws_every_token_once(tokenizer, algorithm, text):
    both = {"ours": tokenizer, "other": train(APPLES, 270, algorithm=algorithm)}
    drawn = re.findall(r'title="ID (\d+)', compare(text, both).picture().html)
    assert sorted(map(int, drawn)) == sorted(i for t in both.values() for i in t.encode(text))


def test_a_comparison_puts_tokens_under_their_characters(tokenizer):
    row = comparison.cells(tokenizer, "顥 apple")
    assert [(cell.start, cell.end) for cell in row] == [(1, 2), (2, 8)]
    assert len(row[0].chips) > 1


def every_view(text):
    trained = train(text * 2, 300, split="none")
    return [
        MergeStepper(trained, step=-1),
        MergeStepper.from_functions(text * 2, step=-1),
        EncodeStepper(trained, text),
        Playground(trained, text),
        compare(text, {text: trained}),
        show_tokens(trained, text),
        show_stages(trained, text),
        Picture(text, draw.table([text], [[text]]), draw.bars([(text, 1, text)]), summary=text),
        Stepper([text, Frame(text, text)], title=text),
    ]


def test_text_stays_text(tmp_path):
    for view in every_view(MARKUP):
        view.save(tmp_path / "view.html")
        page = (tmp_path / "view.html").read_text(encoding="utf-8")
        assert page.count("<script") == page.count("</script>")
        assert not re.search("<img|<!--|<b>x</b>", page)
        assert not re.search(r"https?://", page)


def test_outputs_are_the_same_in_every_process():
    code = (
        "import hashlib, test_views as t\n"
        "for view in t.every_view(t.APPLES[:40]):\n"
        "    print(ascii(view), hashlib.sha256(t.html_of(view).encode()).hexdigest())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-W", "ignore", "-c", code],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=Path(__file__).parent,
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_source_is_the_real_source():
    assert inspect.getsource(steps.merge_word) in text_of(show_source(steps.merge_word).html)
    assert "def merges" in text_of(show_source(minibpe.Tokenizer.merges).html)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda t: MergeStepper("some text"), "Give a tokenizer from"),
        (lambda t: MergeStepper(train(APPLES, 60, algorithm="unigram")), "BPE or WordPiece"),
        (lambda t: MergeStepper(train(APPLES, 256, algorithm="byte")), "BPE or WordPiece"),
        (lambda t: MergeStepper(t, start=10_000), r"start can be \d+ at most"),
        (lambda t: MergeStepper(t, start=5, stop=2), "stop must be a whole number, 5 or more"),
        (lambda t: MergeStepper(t, sample="a" * 1000), "The sample is over 600 symbols"),
        (lambda t: MergeStepper(t, step="1"), "step must be a whole number"),
        (lambda t: MergeStepper.from_functions(" "), "The text is empty"),
        (lambda t: EncodeStepper(train(APPLES, 60, algorithm="wordpiece"), "a"), "use show_stages"),
        (lambda t: EncodeStepper(t, "a" * 1000), "The text is over 400 bytes"),
        (lambda t: show_tokens(t, b"bytes"), "not bytes"),
        (lambda t: show_tokens("text", t), "not Tokenizer"),
        (lambda t: Playground(t, None), "must be a str, not NoneType"),
        (lambda t: compare("a", t), "Give the tokenizers to compare"),
        (lambda t: compare("a", []), "Give the tokenizers to compare"),
        (lambda t: show_source(len), "source"),
        (lambda t: Stepper([]), "at least one frame"),
    ],
)
def test_mistakes_get_a_clear_error(tokenizer, mistake, advice):
    with pytest.raises(MinibpeError, match=advice):
        mistake(tokenizer)


@pytest.mark.parametrize("chinese_font", [True, False])
def test_plots_never_miss_a_glyph(monkeypatch, tmp_path, chinese_font):
    if not chinese_font:
        monkeypatch.setattr(plots, "fonts", lambda: ("DejaVu Sans",))
        assert plots.label("蘋 a") == r"\u860b␣a"
    plots.pyplot.switch_backend("agg")
    with plots.pyplot.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("error")
        figure, axes = plots.figure()
        labels = ["蘋果", "𠮷🍎", b"\xe8\x98", "$x^$", "\n\x00"]
        axes.barh([plots.label(text) for text in labels], range(5))
        figure.savefig(tmp_path / "plot.png")
        plots.pyplot.close(figure)
    assert (tmp_path / "plot.png").stat().st_size
