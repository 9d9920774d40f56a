"""One sentence, taken for real through every stage between a text and a Transformer."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from minibpe.corpora.named import corpus
from minibpe.errors import MinibpeError
from minibpe.formats.loading import load
from minibpe.support.language import N_, _
from minibpe.tensors import Embedding, dropout, get_batch
from minibpe.tensors.embedding import Vectors
from minibpe.tensors.gpt2.transformer import block
from minibpe.tensors.gpt2.weights import BLOCK, WIDTH, Weights, block_weights
from minibpe.tokenizer import Tokenizer
from minibpe.training.from_scratch import train
from minibpe.views import draw
from minibpe.views.draw import Html, join, tag
from minibpe.views.live.portable import redrawn, saved_vocabulary
from minibpe.views.live.view import LiveView, Screen
from minibpe.views.picture import static_file
from minibpe.views.pictures.tokens import byte_chips, id_chips, shortened, tie, token_chips

MAX_CHARACTERS = 200
BLOCK_SIZE = 8
BATCH_SEED = 0
NUMBERS_SHOWN = 10
LINKS = static_file("lessons.js")
STAGES = {  # each one's lesson, and what it does
    N_("Text"): ("01_bytes_and_characters", N_("What you typed.")),
    N_("Tokens"): ("03_bpe_step_by_step", N_("Cut into known pieces.")),
    N_("IDs"): ("08_gpt2", N_("Each piece has a number.")),
    N_(".bin file"): ("11_ids_to_batches", N_("On disk, two bytes an ID.")),
    N_("Batch"): ("11_ids_to_batches", N_("x is the question, and y the answer: what comes next?")),
    N_("Tensor"): ("13_pytorch", N_("x, as a grid on a device.")),
    N_("wte + wpe"): ("12_embeddings", N_("{width} numbers a token. Here are the first {shown}.")),
    N_("Dropout"): ("12_embeddings", N_("In training, a random tenth is set to zero: ×.")),
    N_("Transformer"): ("12_embeddings", N_("Each token draws on itself and those before it.")),
}
STAND_INS = N_("This is not GPT-2, but a small tokenizer trained just now, and random numbers.")
NO_GPT2 = N_(
    "GPT-2 could not be loaded, so this uses a small tokenizer trained just now, and random "
    "numbers. To see why, run minibpe doctor in a terminal."
)
NO_VECTORS = N_(
    "These tokens' vectors could not be fetched. With no network, use Pipeline(pretrained=False)."
)


class Pipeline(LiveView):
    """Type a sentence, and follow it from its text to the end of GPT-2's first block.

    It downloads GPT-2's tokenizer, that block (28 MB), and 3 kB for each new token. If it cannot,
    or with `pretrained=False`, it runs the same stages on stand-ins. A `device`, such as "cuda",
    makes the batch a PyTorch tensor.

    >>> Pipeline("An apple", pretrained=False)
    <Pipeline: 'An apple'>
    """

    def __init__(
        self, text: str = "Hello, world!", *, pretrained: bool = True, device: Any = None
    ) -> None:
        self._device, parts = device, None
        self._source = draw.note(_(STAND_INS))
        if pretrained:
            try:
                parts = load("gpt2"), Embedding.pretrained("gpt2"), block_weights()
                self._source = Html()
            except MinibpeError:
                self._source = draw.problem(_(NO_GPT2))
        self._tokenizer, self._embedding, self._block = parts or stand_ins()
        super().__init__(self._picture, text, title=_("Pipeline"))
        if device is None and (vocabulary := saved_vocabulary(self._tokenizer)):
            self.description = {"kind": "pipeline", "vocabulary": vocabulary}

        # A new token's vector may have to be downloaded. Typing must not wait for that, so the
        # stages that need vectors have a screen and a thread of their own.
        self._upper, self._lower = Screen(), Screen()
        self._worker = ThreadPoolExecutor(1)
        self._drawn: Future[None] = Future()
        self.widget.children = [self.controls["text"], self._upper, self._lower]
        self.widget.layout.grid_gap = "0"
        self._redraw(None)

    def _picture(self, text: str) -> Html:
        upper, ids, chips = self._as_far_as_the_batch(text)
        return upper + tag("div", self._from_the_vectors_on(ids, chips), class_="minibpe-later")

    def _redraw(self, change: object) -> None:
        upper, ids, chips = self._as_far_as_the_batch(self.text)
        self._upper.show(upper)
        self._drawn.cancel()  # if it has not begun, it is out of date
        self._drawn = self._worker.submit(self._catch_up, ids, chips)

    def _catch_up(self, ids: list[int], chips: list[Html]) -> None:
        self._lower.show(self._from_the_vectors_on(ids, chips))

    def _as_far_as_the_batch(self, text: str) -> tuple[Html, list[int], list[Html]]:
        """The first six stages, and then the IDs in x, and their tokens as drawn."""
        text, warning = shortened(text, MAX_CHARACTERS)
        tokens = self._tokenizer.explain(text).tokens
        chips = token_chips(self._tokenizer, tokens, linked=True)
        typed = tag("div", draw.chip(text, "plain") if text else "", class_="minibpe-text")
        top = self._source + stage("Text", typed)
        tied = tie(self._tokenizer, tokens, chips)
        encoded = token_stages(warning, tied, id_chips(tokens, linked=True))
        if len(tokens) < 2:
            return top + redrawn(encoded, too_short()), [], []
        ids = [token.id for token in tokens]
        block_size = min(len(ids) - 1, BLOCK_SIZE)
        try:
            x, y = get_batch(ids, 1, block_size, seed=BATCH_SEED, device=self._device)
        except MinibpeError as error:
            return top + redrawn(encoded, draw.problem(error)), [], []
        on_disk = byte_chips(tokens, [each.to_bytes(2, "little") for each in ids])
        window = [*x[0].tolist(), int(y[0, -1])]
        start = next(i for i in range(len(ids)) if ids[i : i + len(window)] == window)
        chips = chips[start : start + len(window)]
        batch = draw.facing([text], x_and_y(chips))
        batched = batch_stages(on_disk, batch, x.tolist(), f"1 × {block_size}", x.device)
        return top + redrawn(encoded, batched), window[:-1], chips[:-1]

    def _from_the_vectors_on(self, ids: list[int], chips: list[Html]) -> Html:
        if not ids:
            return Html()
        try:
            what, where = self._embedding.wte[ids], self._embedding.wpe[: len(ids)]
        except MinibpeError:
            return draw.problem(_(NO_VECTORS))
        total = what + where
        dropped = dropout(total, 0.1, seed=0).astype(np.float32)
        output, attention = block(dropped, self._block)
        titles = ["", _("which token"), "", _("which place"), "", _("both")]
        shares = attention.mean(axis=0)  # over the heads
        sums, zeroed, mixed = [], [], []
        for i, chip in enumerate(chips):
            sums.append([chip, strip(what[i]), "+", strip(where[i]), "=", strip(total[i])])
            zeroed.append([chip, strip(dropped[i], width="0.9em")])
            mixed.append([chip, strip(output[i], 3), mixture(shares[i, : i + 1], chips)])
        embedded = stage("wte + wpe", aligned([titles, *sums]))
        attended = stage("Transformer", aligned([["", "", _("draws on")], *mixed]))
        return join([embedded, stage("Dropout", aligned(zeroed)), attended])

    def _standalone(self) -> Html:
        return self._still(self.picture(), script=f"{LINKS}\nlinkToPages();")


def stand_ins() -> tuple[Tokenizer, Embedding, Weights]:
    """The same three parts with no download: GPT-2 in miniature, before any training."""
    tokenizer = train([corpus("story-en"), corpus("story-zh-hans")], 2000)
    embedding = Embedding(tokenizer.vocab_size, WIDTH, BLOCK_SIZE, seed=0)
    embedding.wte, embedding.wpe = 5 * embedding.wte, 5 * embedding.wpe  # so that colours show
    normal, weights = np.random.default_rng(0).standard_normal, {}
    for name, shape in BLOCK.items():
        is_scale = name.startswith("ln_") and name.endswith("weight")  # a layer norm's starts at 1
        centre = 1.0 if is_scale else 0.0
        weights[name] = centre + 0.02 * normal(shape, dtype=np.float32)
    return tokenizer, embedding, weights


def stage(name: str, *content: object) -> Html:
    """One row: a link to the stage's lesson, what the stage made, and a few words about it."""
    lesson, words = STAGES[name]
    style = "font-weight:700;color:#2b87c4;text-decoration:underline"
    link = tag("a", _(name), style=style, href=f"{lesson}.ipynb", class_="minibpe-lesson")
    told = _(words).format(width=WIDTH, shown=NUMBERS_SHOWN)
    about = _("{what} Lesson\u00a0{number}.").format(what=told, number=int(lesson[:2]))
    named = tag("span", link, " ", style="width:7.6em;flex-shrink:0")
    aside = tag("span", about, style=f"{draw.SMALL};line-height:1.15;opacity:0.8")
    title = draw.flex(named, aside, style="align-items:center;width:21em")
    made = tag("div", *content, style="flex-grow:1;width:20em;min-width:0")
    rail = f"max-width:64em;border-left:3px solid {draw.BLUE};border-bottom:1px solid {draw.GREY}30"
    row = "flex-wrap:wrap;align-items:center;gap:0 0.5em;padding:1px 0 1px 0.6em"
    return draw.flex(title, made, style=f"{row};{rail}")


def token_stages(warning: Html, tokens: Html, ids: Html) -> Html:
    return join([warning, stage("Tokens", tokens), stage("IDs", ids)])


def batch_stages(on_disk: Html, batch: Html, x: object, shape: str, device: object) -> Html:
    where = _("{shape}, on the device “{device}”").format(shape=shape, device=device)
    aside = tag("span", where, style=f"{draw.SMALL};opacity:0.8")
    tensor = stage("Tensor", draw.chip(draw.code(x), "plain"), " ", aside)
    return join([stage(".bin file", on_disk), stage("Batch", batch), tensor])


def too_short() -> Html:
    return draw.note(_("Type some more: a batch needs two tokens."))


def x_and_y(chips: list[Html]) -> Html:
    columns = [[draw.cell(x), draw.cell(y)] for x, y in pairwise(chips)]
    return draw.wrapping_table([("x", "1.8em"), ("y", "1.8em")], draw.in_blocks(columns, 3))


def aligned(rows: list[list[Any]]) -> Html:
    style = "text-align:left;white-space:normal;padding-right:0.3em;line-height:1.2"
    cells = ([draw.cell(each, style=style) for each in row] for row in rows)
    return draw.bare_table(cells, draw.SMALL)


def strip(vector: Vectors, full: float = 0.3, width: str = "0.55em") -> Html:
    """A vector's first numbers: orange above zero and blue below, and solid at `full`."""
    values = vector[:NUMBERS_SHOWN].tolist()
    cells = []
    for value in values:
        strength = 15 + 30 * round(8 * min(abs(value) / full, 1))
        colour = f"{draw.ORANGE if value > 0 else draw.BLUE}{strength:02x}" if value else "none"
        style = f"width:{width};height:1.2em;text-align:center;background:{colour}"
        cells.append(tag("span", "" if value else "×", style=style, title=f"{value:.2f}"))
    figures = draw.unstyled(" ", " ".join(f"{value:.2f}" for value in values[:3]), " …")
    return draw.flex(*cells, figures)


def mixture(shares: Vectors, chips: list[Html]) -> Html:
    """The three tokens with the greatest shares, in the order of the text."""
    top = sorted(np.argsort(-shares, kind="stable")[:3].tolist())
    parts = (tag("span", chips[i], f" {shares[i]:.0%}", style="white-space:nowrap") for i in top)
    return join(parts, " ")
