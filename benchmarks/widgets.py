"""How fast the widgets answer, in real JupyterLab in Chromium."""

import shutil
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.measuring import judged, print_header, print_row
from tests.browser.jupyter_lab import running_lab

SETUP = """import minibpe
from minibpe.views import MergeStepper, NextToken, Playground
novel = minibpe.train(minibpe.corpus("journey-to-the-west"), 756)
gpt2 = minibpe.load("gpt2")"""

# Each gives the milliseconds from an action until the frame that shows its result is painted.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
STEP = f"""async (area) => {{
    const start = performance.now();
    area.querySelector("[name=next]").click();
    {PAINTED}
    return performance.now() - start;
}}"""
KEYSTROKE = f"""async (area, letter) => {{
    const box = area.querySelector("textarea"), start = performance.now();
    box.value += letter;
    box.dispatchEvent(new Event("input", {{ bubbles: true }}));
    while (!area.textContent.includes(`for ${{box.value.length}} characters`))
        await new Promise((done) => setTimeout(done, 2));
    {PAINTED}
    return performance.now() - start;
}}"""
NEW_ANSWER = f"""async (area, letter) => {{
    const box = area.querySelector("textarea"), old = area.textContent, start = performance.now();
    box.value += letter;
    box.dispatchEvent(new Event("input", {{ bubbles: true }}));
    while (area.textContent === old) await new Promise((done) => setTimeout(done, 2));
    {PAINTED}
    return performance.now() - start;
}}"""


def report(repeats: int, only: str) -> None:
    with sync_playwright() as playwright, TemporaryDirectory() as a, TemporaryDirectory() as b:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        with running_lab(browser, Path(a), Path(b)) as lab:
            lab.write("widgets.ipynb", SETUP)
            lab.open("widgets.ipynb")
            lab.run_all()
            lab.run("print(6 * 7)").get_by_text("42").wait_for()  # the set-up has finished

            def paced(area, script, argument=None):
                lab.page.wait_for_timeout(250)
                return area.evaluate(script, argument)

            start = time.perf_counter()
            stepper = lab.run("MergeStepper(novel)")
            stepper.get_by_role("slider").wait_for()
            opening = time.perf_counter() - start
            stepper.get_by_role("slider").fill("250")
            step = median(paced(stepper, STEP) for _ in range(30))

            playground = lab.run('Playground(gpt2, "Hello, ")')
            playground.locator("textarea").scroll_into_view_if_needed()
            typed = "world! 我有一顆蘋果, and a pineapple."
            keystroke = median(paced(playground, KEYSTROKE, letter) for letter in typed)

            next_token = lab.run('NextToken("The capital of the United States of")')
            next_token.get_by_text("Click a token").wait_for(timeout=120_000)
            answer = median(paced(next_token, NEW_ANSWER, letter) for letter in " America is")

    print_header("Wait", "Milliseconds", "At most")
    for wait, milliseconds, limit in [
        ("`MergeStepper` opens 500 merges of journey-to-the-west", opening * 1000, 5000),
        ("one step of it", step, 50),
        ("a keystroke in GPT-2's `Playground`", keystroke, 100),
        ("a keystroke in `NextToken`", answer, 500),
    ]:
        print_row(wait, *judged(milliseconds, limit, digits=0))
