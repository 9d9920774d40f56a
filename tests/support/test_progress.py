"""The progress bar stays away from quick work, and shows all that long work has done."""

import os
import subprocess
import sys

CODE = """
from minibpe.support.progress import progress_bar
with progress_bar("Merging", total=10) as bar:
    bar.update(3)
    if not bar.disable:
        bar.start_t -= {seconds}; bar.last_print_t -= {seconds}
    bar.update(4)
    bar.refresh()
"""


def shown(seconds, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    command = [sys.executable, "-c", CODE.format(seconds=seconds)]
    return subprocess.run(
        command, env=inherited | environment, capture_output=True, check=True
    ).stderr


def test_quick_work_shows_nothing():
    assert shown(seconds=-1000) == b""


def test_long_work_shows_the_steps_made_before_the_bar_appeared():
    assert b"7/10" in shown(seconds=1000)


def test_the_bar_can_be_turned_off():
    assert shown(seconds=1000, TQDM_DISABLE="1") == b""
