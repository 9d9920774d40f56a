"""In Chinese, no view and no verdict shows an English word that the catalogue did not put there.

Every input is Chinese, and the translations lose their own Latin letters. So a word that is left
was never marked, or is missing from the catalogue. test_site_languages.py covers the site.
"""

import gettext
import json
import re
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

import minibpe
from minibpe import MinibpeError, steps, views
from minibpe.corpora.named import translations
from minibpe.course import Assignment, Exercise, check
from minibpe.course.exercises import all_exercises
from minibpe.course.notebooks import find_notebooks
from minibpe.course.publishing.pages import in_language
from minibpe.support import language
from minibpe.tensors import Vocab
from minibpe.text.segment import Dictionary
from minibpe.views import plots
from minibpe.views.live import pipeline
from minibpe.views.live.next_token import likeliest
from minibpe.views.live.split_pattern import REAL_PATTERNS
from minibpe.views.live.workbench import ALGORITHMS

TEXT = "研究生命 研究生 生命 研究 研究生命起源 起源 生命 命名"
WORDS = Dictionary(["研究", "研究生", "生命"])
BPE = minibpe.train(TEXT, 266)
WORDPIECE = minibpe.train(TEXT, 19, algorithm="wordpiece", split="whitespace")
UNIGRAM = minibpe.train(TEXT, 270, algorithm="unigram", byte_fallback=True)
CHAT = minibpe.train(TEXT, 260, special_tokens=["<|终|>"])
CHAT.chat_template = "{% for m in messages %}{{ m.role }}：{{ m.content }}<|终|>{% endfor %}"
SAID = [{"role": "甲", "content": "你好<|终|>"}]
TABLES = {"表": ({"命".encode(): 0}, {})}

WORD = re.compile(r"\b[A-Za-z]{2,}\b", re.ASCII)
HEX = re.compile(r"\b[A-F]+\b", re.ASCII)
QUOTED_PATTERN = re.compile(r"\\p\{\w+\}|'?(?:ll|ve|re)\b|sdmt")
NAMES = {"GPT", "Qwen", "UTF", "UNK", "ids", "utf", "gbk", "cpu", "None", "raise", "ValueError"}


class WithoutLatin(gettext.NullTranslations):
    chinese = language.catalogue("zh-Hans")

    def gettext(self, message):
        return self.stripped(message, self.chinese.gettext(message))

    def ngettext(self, singular, plural, count):
        return self.stripped((singular, 0), self.chinese.ngettext(singular, plural, count))

    def stripped(self, key, translation):
        if key not in self.chinese._catalog:
            return translation
        return re.sub(r"(\{.*?\}|</?b>)|[A-Za-z]+", lambda match: match[1] or "＊", translation)


@pytest.fixture(autouse=True)
def chinese(monkeypatch, tmp_path):
    monkeypatch.setattr(language, "catalogue", lambda name: WithoutLatin())
    monkeypatch.chdir(tmp_path)
    with in_language("zh-Hans"):
        yield


def in_html(html):
    page = BeautifulSoup(str(html), "html.parser")
    for element in page.select("[data-labels]"):
        labels = json.loads(element["data-labels"])
        del labels["language"]
        yield from [*labels.pop("tips").values(), *labels.values()]
    for name in ("title", "alt", "aria-label", "placeholder"):
        yield from (element[name] for element in page.select(f"[{name}]"))
    yield from page.stripped_strings


def in_widget(widget):
    for name in ("description", "placeholder", "tooltip", "label"):
        yield getattr(widget, name, None) or ""
    yield from dict(getattr(widget, "options", ()))
    yield from in_html(getattr(widget, "html", ""))
    for html, question in getattr(widget, "frames", ()):
        yield from in_html(html + (question or ""))
    for child in getattr(widget, "children", ()):
        yield from in_widget(child)


def shown(view):
    """All that a view says, live and as a saved page."""
    view.save("page.html")
    yield from in_html(Path("page.html").read_text("utf-8").replace("<title>minibpe<", "<title><"))
    yield from in_widget(getattr(view, "widget", view))


def english(texts, *names):
    texts = list(texts)
    assert re.search("[一-鿿]", "".join(texts))
    texts = [QUOTED_PATTERN.sub("", text) for text in texts]
    return {text for text in texts if set(WORD.findall(HEX.sub("", text))) - NAMES - set(names)}


def 出错(文):
    raise ValueError("错")


def rarest(pair_counts):
    return min(pair_counts, key=pair_counts.get)


VIEWS = {
    "ChatPlayground": [(CHAT, SAID)],
    "EncodeStepper": [(BPE, "研究生命起源")],
    "LatticeStepper": [(WORDS, "研究生命"), ({"生": -1, "命": -2, "生命": -2}, "生命")],
    "LiveView": [(出错, "命")],
    "MatchStepper": [(WORDS, "研究生命好"), (WORDPIECE, "研究生命起源起源起源起源 好")],
    "MergeStepper": [(BPE,), (WORDPIECE,)],
    "OwnPlayground": [
        (lambda *_: [0], lambda *_: "命", TABLES, "命"),
        (lambda *_: [0], lambda *_: "名", TABLES, "命"),
        (lambda *_: None, lambda *_: "命", TABLES, "命"),
    ],
    "Playground": [(BPE, "命"), (WORDPIECE, "好")],
    "PruningStepper": [(UNIGRAM,)],
    "Stepper": [(["一", "二"],)],
    "WindowStepper": [(BPE, BPE.encode("研究生命起源"))],
    "compare": [("生命", {"甲": BPE, "乙": UNIGRAM})],
    "show_batch": [([[1, 0]], Vocab(["空", "命"]), [[1, 0]])],
    "show_byte_spelling": [()],
    "show_chat": [(CHAT, SAID)],
    "show_cut": [(BPE, "生命起源", 1)],
    "show_graphemes": [("命\u200d" * 7,)],
    "show_labels": [(BPE, [0, 1], [1, -100])],
    "show_lattice": [(WORDS, "生命")],
    "show_neighbours": [(BPE, ["好"], lambda token_id: [token_id + 1])],
    "show_pair_index": [(BPE,)],
    "show_readings": [("命".encode(), ["utf-8", "gbk"])],
    "show_rows": [({"甲": ["命"]},)],
    "show_split": [("命 12", name) for name in REAL_PATTERNS],
    "show_stages": [(BPE, "命"), (CHAT, "命<|终|>"), (WORDPIECE, "命"), (UNIGRAM, "命")],
    "show_token_file": [(BPE, bytes(2))],
    "show_tokens": [(BPE, "命")],
    "show_utf8": [("命",)],
}
WITH_OPTIONS = {
    "backward": lambda: views.MatchStepper(WORDS, "研究生命", backward=True),
    "extended": lambda: views.MergeStepper(minibpe.extend(BPE, "你好你好你好", 2)),
    "forged": lambda: views.show_chat(CHAT, SAID, trust_messages=True),
    "own find_max": lambda: views.MergeStepper.from_functions(TEXT, find_max=rarest, stop=3),
    "own functions": lambda: views.MergeStepper.from_functions(TEXT, merge=steps.merge, stop=5),
    "own unit": lambda: views.show_rows({"甲": ["生", "命"]}, unit="个字"),
    "path": lambda: views.show_lattice(WORDS, "生命", path=["生命"]),
    "no pattern": lambda: views.show_split("命", re.compile("")),
    "large dictionary": lambda: views.MatchStepper(Dictionary(map(str, range(999))), "命"),
    "own pattern": lambda: views.show_split("命 12", re.compile("[0-9]")),
    "resumed": lambda: views.MergeStepper(BPE, start=8),
}


def test_no_view_is_forgotten_here():
    tested_below = {"Pipeline", "Workbench", "plot_heat_maps", "plot_map", "show_attention"}
    tested_below |= {"language_name", "NextToken", "show_next_tokens"}
    with_no_words = {"Frame", "Picture", "draw", "plots", "show_source", "training_work"}
    assert set(views.__all__) - tested_below - with_no_words == set(VIEWS)


@pytest.mark.parametrize("name", VIEWS)
def test_each_view(name):
    for arguments in VIEWS[name]:
        assert english(shown(getattr(views, name)(*arguments))) == set()


@pytest.mark.parametrize("name", WITH_OPTIONS)
def test_each_option(name):
    assert english(shown(WITH_OPTIONS[name]())) == set()


def test_a_word_that_is_not_in_the_catalogue_is_caught():
    forgotten = language._("Never extracted")
    frame = views.Frame("一", question=views.draw.chip("二", title="Unmarked"))
    assert english(shown(views.Stepper([frame], name=forgotten))) == {forgotten, "Unmarked"}


def test_attention():
    view = views.show_attention(minibpe.load("gpt2"), "")
    assert english(shown(view)) == set()
    view.text = "!?, " * 20
    assert english(shown(view)) == set()


@pytest.mark.slow
def test_the_next_token():
    gpt2, prompt = minibpe.load("gpt2"), "1, 2, 3,"
    likely = [gpt2.decode([i]).strip() for i, _ in likeliest(tuple(gpt2.encode(prompt)))]
    for other in ["", "🍎" * 99]:
        assert english(shown(views.NextToken(prompt, other)), *likely) == set()
    assert english(shown(views.show_next_tokens({"甲": prompt})), *likely) == set()


@pytest.mark.parametrize("pretrained", [False, True])
def test_the_pipeline_on_stand_ins(monkeypatch, pretrained):
    def offline(name):
        raise MinibpeError("No network.")

    monkeypatch.setattr(pipeline, "load", offline)
    view = views.Pipeline("我有一个苹果", pretrained=pretrained)
    assert english(shown(view)) == set()
    view.text = ""
    assert english(shown(view)) == set()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_workbench_in_every_state(algorithm):
    bench = views.Workbench()
    said = list(shown(bench))

    def upload(data, **about):
        about = {"upload": 1, "name": "文", "size": len(data), "start": 0, **about}
        bench.controls["file"]._handle_custom_msg(about, [memoryview(data)])
        said.extend(in_widget(bench.widget))

    def press(button, **values):
        for name, value in values.items():
            bench.controls[name].value = value
        bench.controls[button].click()
        said.extend(in_widget(bench.widget))

    press("train")
    press("save")
    upload(b"", unreadable=True)
    upload(b"")
    upload(b" ", size=9)
    upload(TEXT.encode() * 3)
    press("train", vocab_size=0)
    size = {"BPE over bytes": 260, "WordPiece": 8}.get(algorithm, 270)
    press("train", vocab_size=size, algorithm=algorithm)
    assert bench.tokenizer
    for name in ("甲.json", "乙.model", "甲.json"):
        bench.controls["name"].value = name
        bench.controls["save"].click()
        said.extend(in_html(bench._screens["save"].html))
    names = ["my", "tokenizer", "json", "model", "minibpe", "load"]
    assert english([*said, *shown(bench)], *names) == set()


def 倒(文):
    return 文[::-1]


def 未写(文): ...


def 不停(文):
    while True:
        pass


def 打印(文):
    print(文)


def 改动(文):
    文.clear()


@pytest.mark.parametrize(
    "answer",
    [倒, 未写, 不停, 打印, 改动, list, lambda: 0, lambda 文: tuple(reversed(文)), 出错],
)
def test_each_kind_of_verdict(answer):
    result = check(answer, Exercise("倒", 倒, examples=[["生", "命"]], forbidden=["reversed"]))
    said = [*in_html(result._repr_html_()), repr(result)]
    assert english(said, "reversed") == set()


@pytest.mark.parametrize(
    ("right", "wrong"), [(("生",), ["生"]), (bytes(1), [0]), (1, 1.0), ("生", "命")]
)
def test_wrong_types_and_a_diagnosis(right, wrong):
    exercise = Exercise("题", lambda 文: right, examples=["命"])
    exercise.mistake("写错了")(lambda 文: wrong)
    result = check(lambda 文: wrong, exercise)
    assert not result and english(in_html(result._repr_html_()), "bytes") == set()


def test_an_assignment(capsys):
    homework = Assignment(Exercise("倒", 倒, examples=["生命"]))
    homework.ready("倒")
    said = [capsys.readouterr().out, repr(homework)]
    homework.check(lambda 文: 文[::-1], "倒")
    assert english([*said, repr(homework)]) == set()


def test_every_diagnosis():
    mistakes = [mistake for each in all_exercises().values() for mistake in each.mistakes]
    assert english(language._(mistake.diagnosis) for mistake in mistakes) == set()


def test_plots_labels_and_descriptions(monkeypatch):
    said = []

    def show(description):
        labels = plots.pyplot.gcf().findobj(plots.matplotlib.text.Text)
        said.extend([description, *(label.get_text() for label in labels)])
        plots.pyplot.close()

    monkeypatch.setattr(plots, "show", show)
    plots.pyplot.switch_backend("agg")
    views.plot_heat_maps({"表": np.eye(2)}, ["1", "2"])
    views.plot_map([[0, 0], [1, 1]], ["1", "2"])
    assert "维度" in said and english(said) == set()


@pytest.mark.filterwarnings("error")
def test_with_no_chinese_font_a_plot_numbers_its_labels_and_gives_a_key(monkeypatch):
    outputs = []

    def display(output, **options):
        if isinstance(output, dict):
            outputs.append(" ".join(in_html(output["text/html"])))
        else:
            output.savefig("plot.png")  # warns of any character that its fonts lack
            outputs.append(output)

    monkeypatch.setattr(plots, "fonts", lambda: ("DejaVu Sans",))
    monkeypatch.setattr(plots, "display", display)
    plots.pyplot.switch_backend("agg")
    with plots.pyplot.rc_context():
        _figure, axes = plots.figure()
        axes.barh(["中文", "GPT-2"], [1, 2], label="留出文本")
        axes.set(xlabel="词元数")
        axes.legend()
        monkeypatch.setattr(plots.matplotlib, "get_backend", lambda: "inline")
        plots.show("两根柱子。")
    key = outputs[1]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["[1]", "GPT-2"]
    assert "[1] 中文" in key and f"{axes.get_xlabel()} 词元数" in key
    assert f"{axes.get_legend().texts[0].get_text()} 留出文本" in key


def test_the_chinese_readme_links_every_lesson_and_no_dead_page():
    root = Path(__file__).parents[1]
    links = re.findall(r"\]\(([^)#]+)", (root / "README.zh-Hans.md").read_text("utf-8"))
    lessons = {f"notebooks/zh-Hans/{path.name}" for path in find_notebooks()}
    assert {link for link in links if link.endswith(".ipynb")} == lessons
    assert [link for link in set(links) - lessons if not (root / link).exists()] == []


def test_each_language_of_the_paragraph_has_a_name():
    assert english(" ".join(map(views.language_name, translations()))) == set()
