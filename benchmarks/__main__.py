"""python -m benchmarks: minibpe beside its peers, in one run. The tables are Markdown."""

import os
import platform
from importlib.metadata import version

import click

from benchmarks import calls, everyday, feel, growth, memory, speed, summary, widgets

SECTIONS = {
    "speed": speed,
    "everyday": everyday,
    "calls": calls,
    "growth": growth,
    "memory": memory,
    "feel": feel,
    "widgets": widgets,
    "summary": summary,
}
PACKAGES = ("numpy", "tiktoken", "tokenizers", "sentencepiece", "rustbpe", "transformers")


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--repeats", default=3, show_default=True, type=click.IntRange(1))
@click.option("--only", default="", help="Run only the rows whose name holds each of these words.")
def main(sections: tuple[str, ...], repeats: int, only: str) -> None:
    os.environ["TQDM_DISABLE"] = "1"
    os.environ["PYTHONWARNINGS"] = "ignore:Training stopped"
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
    for name in sections or SECTIONS:
        print(f"\n## {name.capitalize()}\n")
        SECTIONS[name].report(repeats, only)


if __name__ == "__main__":
    main()
