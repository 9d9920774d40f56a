"""Run a training again, and record what it had no time to note."""

from minibpe.errors import MinibpeError
from minibpe.tokenizer import Tokenizer
from minibpe.trace import Merge, Trace

RIVALS = 5


def merge_trace(tokenizer: Tokenizer) -> Trace:
    trace = tokenizer.trace
    if trace is None or trace.recipe.algorithm.trainer is None:
        raise MinibpeError(
            "This replays training: give it a BPE or WordPiece tokenizer from minibpe.train() or "
            "minibpe.extend(). To watch a loaded one, use EncodeStepper."
        )
    return trace


def rivals(tokenizer: Tokenizer, start: int, stop: int, top: int = RIVALS) -> list[list[Merge]]:
    """For each merge from `start` to `stop`, the best pairs at that moment, the winner first.

    Training does not stop to list the losers, so this runs it again from the word counts.
    """
    trace = merge_trace(tokenizer)
    trainer = trace.recipe.trainer(trace)
    start, stop, _ = slice(start, stop).indices(len(trace.merges))
    done = 0
    while done < start:
        done += len(trainer.step(at_most=start - done))
    contests = []
    for winner in trace.merges[start:stop]:
        losers = [merge for merge in trainer.rivals(top) if merge[:2] != winner[:2]]
        contests.append([winner, *losers[: top - 1]])
        trainer.step(at_most=1)
    return contests
