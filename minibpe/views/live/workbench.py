"""Upload a file, train a tokenizer on it, step through the training, and save the result."""

import os
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import regex
import traitlets

from minibpe.corpora.reading import read_chunks
from minibpe.errors import MinibpeError, MinibpeWarning
from minibpe.formats.saving import save
from minibpe.support import limits
from minibpe.support.files import PathLike
from minibpe.support.language import N_, _
from minibpe.support.progress import progress_shown_by
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Trace
from minibpe.training.from_scratch import train
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.live.view import Screen
from minibpe.views.picture import Picture, save_page, static_file, surface, wake_hint
from minibpe.views.pictures.tokens import show_tokens
from minibpe.views.steppers.merge import MergeStepper
from minibpe.views.steppers.pruning import PruningStepper

ALGORITHMS: dict[str, dict[str, Any]] = {
    N_("BPE over bytes"): {},
    N_("BPE over characters"): {"alphabet": "chars", "split": "metaspace", "byte_fallback": True},
    N_("WordPiece"): {"algorithm": "wordpiece"},
    N_("Unigram"): {"algorithm": "unigram", "byte_fallback": True},
}
STEPS = (N_("1. Choose a file"), N_("2. Train"), N_("3. Save"))
FORMATS = N_("Plain text, CSV, TSV or JSON Lines, gzipped or not, or Parquet.")
MERGES_SHOWN = 200
SAMPLE_BYTES = 100
HAN = regex.compile(r"\p{Han}")


class Upload(anywidget.AnyWidget):
    """A file chooser that sends a file of any size, piece by piece."""

    _esm = static_file("upload.js")
    label = traitlets.Unicode().tag(sync=True)


class Workbench:
    """A form that trains on an uploaded file, or on `path`. The result is `.tokenizer`.

    >>> path = getfixture("tmp_path") / "old.txt"
    >>> _ = path.write_text("old older oldest", encoding="utf-8")
    >>> bench = Workbench(path, vocab_size=258)
    >>> bench.controls["train"].click()
    >>> bench.tokenizer.merges
    [(b'o', b'l'), (b'ol', b'd')]
    """

    def __init__(self, path: PathLike | None = None, *, vocab_size: int = 3000) -> None:
        if not isinstance(path, str | os.PathLike | None) or not isinstance(vocab_size, int):
            raise MinibpeError(
                'Give a path and a whole number: Workbench("a.txt", vocab_size=500).'
            )
        self.tokenizer: Tokenizer | None = None
        self._path = None if path is None else Path(path)
        self._uploads = tempfile.TemporaryDirectory(prefix="minibpe-")
        self._report = Html()
        self._trained_from: object = None  # the file and settings behind the result on show
        self._saved_as: Path | None = None
        self._saved_note = Html()
        algorithms = [(_(name), name) for name in ALGORITHMS]
        self.controls = controls = {
            "file": Upload(label=_("The file to train on")),
            "encoding": field(ipywidgets.Text, _("Encoding"), placeholder=_("guess it")),
            "column": field(ipywidgets.Text, _("Column"), placeholder=_("find it")),
            "algorithm": field(ipywidgets.Dropdown, _("Algorithm"), options=algorithms),
            "vocab_size": field(ipywidgets.IntText, _("Vocabulary size"), value=vocab_size, step=1),
            "train": ipywidgets.Button(description=_("Train"), button_style="primary"),
            "name": field(ipywidgets.Text, _("File name"), value="my-tokenizer.json"),
            "save": ipywidgets.Button(description=_("Save")),
        }
        self._screens = {step: Screen() for step in ("file", "train", "save")}
        self._stepper = ipywidgets.VBox()
        titles = [Screen().show(draw.bold(_(step))) for step in STEPS]
        self.widget = ipywidgets.VBox(
            [
                *(titles[0], self._row("file", "encoding", "column"), self._screens["file"]),
                *(titles[1], self._row("algorithm", "vocab_size", "train"), self._screens["train"]),
                self._stepper,
                *(titles[2], self._row("name", "save"), self._screens["save"]),
            ]
        )
        self.widget.add_class("minibpe-live")
        self._check_file()
        self._clear_result()
        controls["file"].on_msg(self._receive)
        controls["train"].on_click(self._train)
        controls["save"].on_click(self._save_tokenizer)

    def _row(self, *names: str) -> Any:
        layout = {"flex_flow": "row wrap", "align_items": "center", "grid_gap": "0 1em"}
        return ipywidgets.HBox([self.controls[name] for name in names], layout=layout)

    def _say(self, step: str, *html: object) -> None:
        self._screens[step].show(*html)

    @contextmanager
    def _reporting(self, step: str) -> Iterator[list[Html]]:
        """Show the lines that a step adds, and its warnings; or else its error, in one line."""

        def line(sign: str, tone: str, message: object) -> Html:
            words = str(message).replace(self._uploads.name + os.sep, "")
            return draw.note(draw.chip(sign, tone), " ", words)

        lines: list[Html] = []
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", MinibpeWarning)
                yield lines
            notes = (str(each.message) for each in caught if each.category is MinibpeWarning)
            lines += [line(_("note"), "yellow", note) for note in dict.fromkeys(notes)]
        except MinibpeError as error:
            lines = [line("!", "bad", error)]
        except (MemoryError, KeyboardInterrupt):
            lines = [line("!", "bad", _("That did not finish. Try a smaller file or vocabulary."))]
        self._say(step, *lines)

    def _receive(self, upload: Any, about: dict[str, Any], pieces: list[memoryview]) -> None:
        with self._reporting("file") as lines:
            if self._path:  # what was typed there describes the file before this one
                self.controls["encoding"].value = self.controls["column"].value = ""
            if self._trained_from is None:  # an error there is about the file before this one
                self._say("train")
            self._path = None
            path = Path(self._uploads.name, Path(about["name"]).name)
            if about.get("unreadable"):
                advice = _("The browser cannot read {file}. Choose it again.")
                raise MinibpeError(advice.format(file=path.name))
            try:
                with path.open("ab" if about["start"] else "wb") as file:
                    file.write(b"".join(pieces))
                    done = file.tell()
            except OSError as error:
                advice = _("Cannot upload {file}: {reason}.")
                raise MinibpeError(advice.format(file=path.name, reason=error.strerror)) from error
            if done < about["size"]:
                upload.send({"upload": about["upload"], "start": done})
                uploading = draw.note(_("Uploading {file}…").format(file=path.name))
                lines += [uploading, draw.bar(done / about["size"])]
            else:
                self._path = path
        if self._path:
            self._check_file()

    def _reading(self) -> dict[str, Any]:
        encoding, column = self.controls["encoding"].value, self.controls["column"].value
        return {"encoding": encoding.strip() or None, "column": column or None}

    def _check_file(self) -> None:
        with self._reporting("file") as lines:
            lines += [draw.note(self._require_text(self._path) if self._path else _(FORMATS))]

    def _require_text(self, path: Path) -> str:
        """Read the file's start, and say that it is ready. Training repeats any warnings."""
        with warnings.catch_warnings(action="ignore"):
            if not any(chunk.strip() for chunk in read_chunks(path, **self._reading())):
                raise MinibpeError(_("{file} is empty. Choose another.").format(file=path.name))
        return _("Ready to train on {file}.").format(file=path.name)

    def _clear_result(self) -> None:
        """Save writes only the tokenizer that is on show."""
        for old in self._stepper.children:
            old.close()
        self._stepper.children, self._report = [], Html()
        self._trained_from = self._saved_as = None
        self.controls["save"].disabled = True
        self._say("save", draw.note(_("End the name in .json, .model or .tiktoken.")))

    def _train(self, button: Any) -> None:
        path, algorithm, size = self._path, self.controls["algorithm"], self.controls["vocab_size"]
        modified = path and os.path.exists(path) and path.stat().st_mtime_ns  # noqa: PTH110
        request = (path, modified, self._reading(), algorithm.value, size.value)
        if request == self._trained_from:  # the second half of a double click
            return
        self._clear_result()
        with self._reporting("train") as lines:
            if path is None:
                raise MinibpeError(_("Choose a file first, and wait until it is ready."))
            if not 0 < size.value <= limits.MAX_VOCAB_SIZE:
                advice = _("Set the vocabulary size to a number from 1 to {most}.")
                raise MinibpeError(advice.format(most=f"{limits.MAX_VOCAB_SIZE:,}"))
            self._say("file", draw.note(self._require_text(path)))
            self.tokenizer = self._learn(path, size.value, ALGORITHMS[algorithm.value])
            self._report = report(self.tokenizer, algorithm.label, path.name)
            self._say("train", self._report, draw.note(_("Drawing the steps…")))
            self._show_steps(self.tokenizer)
            self._trained_from, self.controls["save"].disabled = request, False
            lines += [self._report]

    def _learn(self, path: Path, size: int, options: dict[str, Any]) -> Tokenizer:
        def show(bar: str) -> None:
            busy = draw.note(_("Training on {file}…").format(file=path.name))
            self._say("train", busy, draw.code(bar))

        show("")
        self.controls["train"].disabled = True
        try:
            with progress_shown_by(show):
                return train(path, size, **self._reading(), **options)
        finally:
            self.controls["train"].disabled = False

    def _show_steps(self, tokenizer: Tokenizer) -> None:
        trace = tokenizer.trace
        if trace and trace.merges:
            self._stepper.children = [MergeStepper(tokenizer, stop=MERGES_SHOWN)]
        else:
            self._stepper.children = [PruningStepper(tokenizer)] if trace and trace.rounds else []

    def _save_tokenizer(self, button: Any) -> None:
        name = self.controls["name"].value.strip()
        path = Path.cwd() / os.path.expanduser(name)  # noqa: PTH111 (Path's raises on "~a")
        if path == self._saved_as and path.exists():  # the second half of a double click
            self._say("save", self._saved_note)
            return
        with self._reporting("save") as lines:
            if self.tokenizer is None or self._trained_from is None or not name:
                raise MinibpeError(_("Train a tokenizer, and name its file, such as mine.json."))
            if os.path.lexists(os.path.realpath(path)):
                advice = _("{file} exists, and is left as it is. Choose another name.")
                raise MinibpeError(advice.format(file=name))
            trace = self.tokenizer.trace
            if path.suffix.lower() == ".model" and trace and trace.split != "metaspace":
                raise MinibpeError(
                    _(
                        "This cannot be a .model file. End the name in .json, or set the algorithm "
                        "to BPE over characters or Unigram, and train again."
                    )
                )
            save(self.tokenizer, path)
            self._saved_as = path
            use = f"minibpe.load({name!r})"
            lines += [draw.note(_("Saved. To use it: {code}").format(code=use))]
        if self._saved_as == path:
            self._saved_note = join(lines)

    def picture(self) -> Picture:
        """The form's settings and its last result, as a still picture."""

        def settings(*names: str) -> Html:
            return join(setting(self.controls[name]) for name in names)

        rows = [
            draw.note(self._path.name if self._path else _(FORMATS))
            + settings("encoding", "column"),
            settings("algorithm", "vocab_size") + self._report,
            settings("name"),
        ]
        table = draw.table((), zip([draw.bold(_(step)) for step in STEPS], rows, strict=True))
        hint = wake_hint(_("This is a picture of the form."))
        return Picture(table, hint, summary="Workbench")

    def save(self, path: PathLike) -> None:
        """Write the still picture as one HTML file."""
        save_page(path, _("Workbench"), surface(self.picture()))

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        bundle = self.widget._repr_mimebundle_(**kwargs)
        return {**bundle, "text/plain": repr(self), "text/html": self.picture()._repr_html_()}

    def __repr__(self) -> str:
        return f"<Workbench: {self._path.name if self._path else 'no file yet'}>"


def field(kind: Any, name: str, **options: Any) -> Any:
    style = {"description_width": "initial"}
    return kind(description=name, style=style, layout={"width": "18em"}, **options)


def setting(control: Any) -> Html:
    value = getattr(control, "label", control.value) or getattr(control, "placeholder", "")
    style = "display:inline-block;margin-right:1.5em"
    named = draw.fill(_("{setting}: {value}"), setting=control.description, value=draw.bold(value))
    return tag("span", named, " ", style=style)


def report(tokenizer: Tokenizer, algorithm: str, file: str) -> Html:
    """What was trained, and the start of the text: proof that the file was read rightly."""
    assert tokenizer.trace, "training leaves one"
    size = draw.bold(counted(tokenizer.vocab_size, "token"))
    title = draw.fill(_("{algorithm} on {file}: {size}"), algorithm=algorithm, file=file, size=size)
    opening = tokenizer.trace.sample.lstrip().encode()[:SAMPLE_BYTES].decode(errors="ignore")
    start = draw.section(_("How your text begins"), show_tokens(tokenizer, opening, ids=False))
    return join([draw.headline(title), why_no_chinese_words(tokenizer.trace), start])


def why_no_chinese_words(trace: Trace) -> Html:
    words = trace.word_counts
    alone = sum(count for word, count in words.items() if HAN.fullmatch(word))
    if trace.split != "bert" or alone < sum(words.values()) / 4:
        return Html()
    return draw.note(
        _(
            "WordPiece learns no Chinese words. Like BERT, it makes each Chinese character a word "
            "of its own, and no merge crosses from one word to the next. Try BPE or Unigram."
        )
    )
