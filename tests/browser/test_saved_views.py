"""Views outlive their kernel: after a reload, a restart, or a night with JupyterLab shut."""

import re

import nbformat
import pytest
from jupyter_lab import running_lab

from minibpe.course.notebooks import WIDGET_VIEW

expect = pytest.importorskip("playwright.sync_api").expect

SETUP = """
import ipywidgets, minibpe
from minibpe.views import *
tokenizer = minibpe.train("old older oldest " * 3, 262)
"""
CELLS = [SETUP, "stepper = MergeStepper(tokenizer); stepper", "Playground(tokenizer, 'bold')"]
CELLS += ["Workbench()", "ipywidgets.IntText(7)"]


def run_and_save(lab, name):
    lab.write(name, *CELLS)
    lab.open(name)
    lab.run_all()
    expect(lab.output(2).locator("textarea")).to_have_value("bold")
    lab.command("docmanager:save")
    assert WIDGET_VIEW in nbformat.read(lab.folder / name, 4).cells[1].outputs[0].data


def expect_still_views(lab):
    expect(lab.output(1).locator(".jp-RenderedHTML .mb-bar")).to_be_visible()
    lab.output(1).get_by_role("slider").fill("0")
    lab.output(1).get_by_role("button", name="Next").click()
    expect(lab.output(1).locator("output")).to_have_text("1 / 6")
    expect(lab.output(2)).to_contain_text("2 tokens for 4 characters")
    for index in (2, 3):
        expect(lab.output(index).locator(".minibpe-wake")).to_contain_text("Run All Above")
        expect(lab.output(index).locator("textarea, input")).to_have_count(0)


def expect_live_views(lab):
    lab.output(2).locator("textarea").fill("older")
    expect(lab.output(2)).to_contain_text("for 5 characters")
    lab.output(1).get_by_role("slider").fill("4")
    expect(lab.run("stepper.step")).to_contain_text("4")


def test_tomorrow_the_views_show_with_no_cell_run_and_nothing_is_lost(browser, tmp_path):
    home, folder = tmp_path / "home", tmp_path / "course"
    folder.mkdir()
    with running_lab(browser, home, folder) as lab:
        run_and_save(lab, "lesson.ipynb")
    saved = (folder / "lesson.ipynb").read_bytes()
    with running_lab(browser, home, folder) as lab:
        lab.open("lesson.ipynb")
        expect_still_views(lab)
        assert (folder / "lesson.ipynb").read_bytes() == saved

        lab.command("docmanager:save")
        cells = nbformat.read(folder / "lesson.ipynb", 4).cells
        assert [cell.source for cell in cells] == CELLS
        has_widget = [WIDGET_VIEW in cell.outputs[0].data for cell in cells[1:]]
        assert has_widget == [False, False, False, True]  # the last is not ours
        lab.reload()
        lab.open("lesson.ipynb")
        expect_still_views(lab)  # so it is trusted yet

        # Run too early, the cell fails, and the one behind it is skipped. Both keep their picture.
        lab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 2")
        lab.command("notebook:run-all-below")
        expect(lab.output(2)).to_contain_text("NameError")
        expect_still_views(lab)
        lab.command("docmanager:save")
        for cell in nbformat.read(folder / "lesson.ipynb", 4).cells[2:4]:
            assert "minibpe-wake" in cell.outputs[-1].data["text/html"]

        lab.output(2).locator(".minibpe-wake").click()  # from here, just what the hint says
        lab.page.get_by_role("menuitem", name="Run", exact=True).click()
        lab.page.get_by_role("menuitem", name="Run All Above Selected Cell").click()
        lab.page.keyboard.press("Shift+Enter")
        expect_live_views(lab)
        expect(lab.output(2)).not_to_contain_text("NameError")


def test_views_stay_live_over_a_reload_and_turn_still_at_a_restart(lab):
    run_and_save(lab, "reloaded.ipynb")
    lab.reload()
    lab.open("reloaded.ipynb")
    expect_live_views(lab)
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect_still_views(lab)

    lab.command("docmanager:save")
    lab.run_all()
    expect(lab.output(2).locator("textarea")).to_be_visible()
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect_still_views(lab)


def test_a_stepper_that_is_shown_alone_follows_jslink_and_tells_observers(lab):
    lab.write("linked.ipynb", *CELLS[:2])
    lab.open("linked.ipynb")
    lab.run_all()
    box = lab.run(
        "seen = []; stepper.observe(lambda change: seen.append(change.new), 'step')\n"
        "box = ipywidgets.IntText(); ipywidgets.jslink((stepper, 'step'), (box, 'value')); box"
    ).get_by_role("spinbutton")
    lab.output(1).get_by_role("button", name="Next").click()
    expect(box).to_have_value("1")
    expect(lab.run("seen")).to_contain_text("[1]")
    box.fill("3")
    box.press("Enter")
    expect(lab.output(1).locator("output")).to_have_text(re.compile("^3 /"))
