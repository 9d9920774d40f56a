"""Watch BPE or WordPiece learn its vocabulary, one merge at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from minibpe import steps
from minibpe.errors import MinibpeError, require_count
from minibpe.pipeline.pretokenizer import checked_text
from minibpe.replay.moments import RIVALS, Moment, merge_trace
from minibpe.steps import Symbol, Word
from minibpe.support.language import N_, _
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Merge
from minibpe.views import draw
from minibpe.views.draw import Html, counted, join, tag
from minibpe.views.pictures.tokens import checked_tokenizer
from minibpe.views.reading_order import as_text
from minibpe.views.steppers.history import History, of_functions, of_tokenizer
from minibpe.views.steppers.stepper import Frame, Stepper

DEFAULT_MERGES = 500
NEWEST_SHOWN = 40
SHELF = "display:flex;flex-wrap:wrap;align-content:flex-start;height:7.4em;overflow:hidden"
UNDERLINED = f"display:inline-block;margin:0 1em 0.2em 0;border-bottom:2px solid {draw.GREY}"
REGULAR = "font-weight:400"
TIE_RULES = {
    "first": N_("The one that comes first in the text wins."),
    "lowest_ids": N_("The one with the lowest IDs wins."),
    "greatest": N_("The one that sorts last wins."),
    "count_pairs": N_("The one that your count_pairs lists first wins."),
    "find_max": N_("Your find_max chose this one."),
}


class MergeStepper(Stepper):
    """Step through the training of a BPE or WordPiece tokenizer, from merge `start` to `stop`.

    Step 0 is the state after `start` merges. `sample` is the text to watch. For a tokenizer from
    `extend`, only its new merges are shown, and counted by `start` and `stop`.

    >>> from minibpe import train
    >>> MergeStepper(train("old older oldest", 258))
    <MergeStepper: 3 steps>
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        *,
        start: int = 0,
        stop: int | None = None,
        sample: str | None = None,
        **options: Any,
    ) -> None:
        trace = merge_trace(checked_tokenizer(tokenizer))
        require_count("start", start, at_least=0)
        stop = start + DEFAULT_MERGES if stop is None else stop
        require_count("stop", stop, at_least=start)
        if start > len(trace.merges):
            raise MinibpeError(f"start can be {len(trace.merges)} at most: training ended there.")
        sample = None if sample is None else checked_text(sample)
        history = of_tokenizer(tokenizer, trace, start, stop, sample)
        self._show(history, **options)

    @classmethod
    def from_functions(
        cls,
        text: str,
        *,
        count_pairs: Callable[..., Any] = steps.count_pairs,
        find_max: Callable[..., Any] = steps.find_max,
        merge: Callable[..., Any] = steps.merge,
        stop: int = 30,
        sample: str | None = None,
        end_of_word: str = "",
        as_bytes: bool = False,
        **options: Any,
    ) -> "MergeStepper":
        """Step through what your own three functions, shaped like those of steps.py, learn."""
        require_count("stop", stop, at_least=0)
        functions = {"count_pairs": count_pairs, "find_max": find_max, "merge": merge}
        sample = None if sample is None else checked_text(sample)
        history = of_functions(checked_text(text), functions, stop, sample, end_of_word, as_bytes)
        stepper = cls.__new__(cls)
        stepper._show(history, **options)
        return stepper

    def _show(self, history: History, **options: Any) -> None:
        size = counted(history.corpus_tokens, "token")
        name = _("Merges learned from a text of {tokens}").format(tokens=size)
        super().__init__(Painter(history).frames(), title="MergeStepper", name=name, **options)


class Painter:
    """Draws a history. Little changes from step to step, so most parts are drawn only once."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.by_score = history.by_score
        self.merges = list(history.earlier)
        self.learned = {merge.token for merge in self.merges}
        symbols = [symbol for word in history.sample for symbol in word]
        self.text = b"".join(s for s in symbols if isinstance(s, bytes)) + history.corpus
        self.pair_of, self.word = cache(draw.pair), cache(draw_word)
        self.whole, self.entry = cache(self._whole), cache(self._entry)

    def frames(self) -> Iterator[Frame]:
        sample = self.sample(self.history.sample, None)
        progress = self.progress(None)
        yield Frame(layout(draw.bold(self.opening()), "", sample, self.rule(), progress))
        for moment in self.history.moments:
            rank = self.history.inherited_merges + len(self.merges)
            number = draw.step_name(_("Merge {number}").format(number=f"{rank + 1:,}"))
            ask = join([number, _("Which pair wins?")])
            question = layout(ask, "", sample, self.candidates(moment.contest), progress)
            winner = moment.contest[0]
            self.merges.append(winner)
            self.learned.add(winner.token)
            made = join([number, self.pair(winner), " → ", draw.chip(winner.token, "new")])
            if self.history.inherited_merges:
                new_id = self.history.alphabet_size + len(self.merges) - 1
                made = join([made, " ", faint(_("ID {id}").format(id=new_id))])
            now = self.sample(moment.sample, winner.token)
            why = self.contest(moment.contest)
            answer = layout(made, self.example(moment), now, why, self.progress(winner))
            yield Frame(answer, question)
            sample, progress = self.sample(moment.sample, None), self.progress(None)

    def opening(self) -> str:
        done = self.history.inherited_merges + len(self.merges)
        if not done:
            return _("Before any merge")
        return _("After {merges}").format(merges=counted(done, "merge"))

    def rule(self) -> Html:
        rule = _("Each step joins the pair of neighbours that occurs most often.")
        if self.by_score:
            rule = _("Each step joins the pair of neighbours that has the highest score.")
        if self.history.inherited_merges:
            rule += " " + _("Training goes on from the old tokens, and new IDs follow the old.")
        return draw.section(_("What happens"), rule)

    def tones(self, word: Word, new: Symbol | None) -> tuple[str, ...]:
        return tuple("new" if s == new else "blue" if s in self.learned else "plain" for s in word)

    def sample(self, words: list[Word], new: Symbol | None) -> Html:
        size = counted(sum(map(len, words)), "token")
        underlined = self.history.drops_spaces
        drawn = (self.word(word, self.tones(word, new), underlined) for word in words)
        row = draw.in_reading_order([as_text(*word) for word in words], drawn)
        return draw.section(_("A sample of the text: {tokens}").format(tokens=size), row)

    def example(self, moment: Moment) -> Html:
        """The sample may not hold the new token, so show it in a word that does."""
        word, token = moment.example, moment.contest[0].token
        if token not in word or len(word) == 1:
            return Html()
        start = end = word.index(token)
        while start > 0 and (end - start < 2 or draw.begins_inside_a_character(word[start])):
            start -= 1
        end += 1
        while end < len(word) and (end - start < 5 or draw.begins_inside_a_character(word[end])):
            end += 1
        part = word[start:end]
        drawn = self.word(part, self.tones(part, token))
        drawn = draw.facing(part, "…" * (start > 0), drawn, "…" * (end < len(word)))
        return draw.fill(_("as in {word}"), word=drawn)

    def pair(self, merge: Merge) -> Html:
        return self.pair_of(merge.left, merge.right, self.tones(merge[:2], None))

    def named_pair(self, merge: Merge) -> Html:
        broken = is_partial(merge.left) or is_partial(merge.right)
        return join([self.pair(merge), self.whole(merge.token) if broken else ""])

    def _whole(self, token: bytes) -> Html:
        """The characters that some bytes spell, or the first in the text that they are part of."""
        start = max(self.text.find(token), 0)
        end = start + len(token)
        while start > 0 and draw.is_continuation(self.text[start]):
            start -= 1
        while end < len(self.text) and draw.is_continuation(self.text[end]):
            end += 1
        characters = draw.visible(self.text[start:end].decode(errors="ignore"))
        sentence = _("of {characters}") if is_partial(token) else "= {characters}"
        return " " + tag("span", draw.fill(sentence, characters=characters), style=REGULAR)

    def contest(self, contest: list[Merge]) -> Html:
        rows = [(self.named_pair(merge), merge.score, self.figures(merge)) for merge in contest]
        title = _("Why: the most frequent pairs")
        if self.by_score:
            title = _("Why: count(pair) ÷ (count(left) × count(right))")
        return draw.section(title, draw.bars(rows, best=0), self.verdict(contest))

    def figures(self, merge: Merge) -> str:
        sentence = _("{score} (seen {count}×)") if self.by_score else "{count}"
        return sentence.format(score=f"{merge.score:.3g}", count=f"{merge.count:,}")

    def verdict(self, contest: list[Merge]) -> Html:
        if any(merge.score > contest[0].score for merge in contest):
            return draw.problem(_("Your find_max passed over a better pair."))
        tied = sum(merge.score == contest[0].score for merge in contest)
        if tied == 1:
            return draw.note(draw.NO_BREAK_SPACE)
        level = _("{count} pairs are level.")
        if tied == RIVALS:
            level = _("{count} or more pairs are level.")
        told = draw.sentences(level.format(count=tied), _(TIE_RULES[self.history.tie_break]))
        return draw.note(draw.bold(_("Tie: ")), told)

    def candidates(self, contest: list[Merge]) -> Html:
        unranked = sorted(contest, key=lambda merge: merge[:2])
        lines = (tag("div", self.named_pair(merge)) for merge in unranked)
        return draw.section(_("The front runners, in no order of merit"), *lines)

    def progress(self, new: Merge | None) -> Html:
        history, merges = self.history, self.merges
        lengths = [history.corpus_tokens, *(merge.corpus_tokens or 0 for merge in merges[-2:])]
        change = lengths[-1] - lengths[-2] if new else None
        share = lengths[-1] / history.corpus_tokens
        left = faint(_("{share} of the start").format(share=f"{share:.0%}"))
        size = counted(lengths[-1], "token")
        corpus = draw.gauge(_("The whole text"), size, change, share, draw.GREEN, left)
        newest = [
            self.entry(merge.token, "new" if merge is new else "blue")
            for merge in reversed(merges[-NEWEST_SHOWN:])
        ]
        title = _("Vocabulary: {given} symbols + {learned} learned")
        if history.inherited_merges:
            title = _("Vocabulary: {given} old tokens + {learned} new")
        title = title.format(given=f"{history.alphabet_size:,}", learned=f"{len(merges):,}")
        shelf = tag("div", *newest, style=SHELF)
        return join([corpus, draw.section(title, shelf)])

    def _entry(self, token: Symbol, tone: str) -> Html:
        label = draw.label(token) + (self.whole(token) if is_partial(token) else "")
        return tag("div", draw.chip(label, tone), style="height:1.85em;white-space:nowrap")


def layout(headline: Html, example: object, sample: Html, why: Html, progress: Html) -> Html:
    style = "font-size:1.35em;margin-right:1.2em"
    headline = tag("div", headline, style=style, class_="minibpe-headline")
    beside = tag("div", example, style="padding-top:0.3em")
    top = draw.flex(headline, beside, style="flex-wrap:wrap;min-height:3.3em")
    return join([top, draw.columns(why, progress), sample])


def draw_word(word: Sequence[Symbol], tones: Sequence[str], underlined: bool = False) -> Html:
    """No merge crosses from one word to the next, so words stand a little apart.

    Where no ␣ parts them, a gap alone is easily missed, so a line runs under each word.
    """
    style = UNDERLINED if underlined else "margin-right:0.45em"
    return tag("span", draw.chips(word, tones), style=style)


def faint(text: str) -> Html:
    return tag("span", text, style="opacity:0.7;font-size:0.85em;font-weight:400")


def is_partial(token: Symbol) -> bool:
    return isinstance(token, bytes) and token.decode(errors="ignore").encode() != token
