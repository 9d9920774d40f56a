"""A student who has only the site can run a lesson, in a Jupyter that knows nothing of minibpe.

This installs the lessons' libraries with pip, and runs only when named.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from unittest.mock import patch

import pytest
from jupyter_lab import SETTINGS, wait_for_server
from playwright.sync_api import expect, sync_playwright
from test_install import LESSON, git_url, run

from minibpe.course.notebooks import lessons_folder
from minibpe.course.publishing.export import export
from run import uv_install

PATIENCE = 900_000  # milliseconds: pip is slow
PYTHON = "Scripts/python.exe" if os.name == "nt" else "bin/python"


def environment(folder, *libraries):
    """These libraries and nothing else, not even pip."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    with patch("run.PYTHON", sys.executable):
        assert uv_install(sys.executable, ["--prefix", str(folder), *libraries]) == 0
    return folder / PYTHON


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture(scope="module")
def downloaded(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecturer")
    with pytest.warns(match="is not among the lessons"):
        export(folder / "site", lessons_folder() / LESSON, project=git_url(folder / "source"))
    handler = partial(SimpleHTTPRequestHandler, directory=folder / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/{LESSON.replace('ipynb', 'html')}")
        with page.expect_download() as download:
            page.get_by_role("link", name="Notebook", exact=True).click()
        download.value.save_as(folder / LESSON)
        server.shutdown()
    return folder / LESSON


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return environment(tmp_path_factory.mktemp("kernel"), "ipykernel")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """With ipywidgets, it tries to draw a widget and fails. Without, it would show the HTML."""
    return environment(tmp_path_factory.mktemp("host"), "notebook", "ipywidgets")


@contextmanager
def serving(host, kernel, home):
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    variables = os.environ | {name: str(home / name) for name in places}
    variables |= {"PYTHONPATH": "", "JUPYTER_PREFER_ENV_PATH": "0", "JUPYTER_TOKEN": "test"}
    variables |= {"PIP_COMPILE": "0"}
    subprocess.run([kernel, "-m", "ipykernel", "install", "--user"], env=variables, check=True)
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"]
    options += ["--port=0", "--LabApp.extension_manager=readonly"]
    with (home / "log").open("wb") as log:
        command = [host, "-m", "notebook", *options, "--LabApp.expose_app_in_browser=True"]
        server = subprocess.Popen(command, cwd=home, env=variables, stdout=log, stderr=log)
    try:
        yield wait_for_server(server, home)
    finally:
        server.terminate()
        server.wait()


@pytest.mark.parametrize("front_end", ["lab/tree", "notebooks"], ids=["JupyterLab", "Notebook"])
def test_a_download_sets_itself_up(browser, downloaded, kernel, host, tmp_path, front_end):
    run(sys.executable, "-m", "uv", "pip", "uninstall", "--python", kernel, "minibpe", "anywidget")
    settings = tmp_path / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab"
    for plugin, values in SETTINGS.items():
        (settings / plugin).parent.mkdir(parents=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(json.dumps(values))
    shutil.copy(downloaded, tmp_path)
    with serving(host, kernel, tmp_path) as url:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(f"{url}{front_end}/{LESSON}?token=test")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            "?.connectionStatus === 'connected'"
        )
        answers = page.locator(".jp-OutputArea details")
        answers.first.wait_for(state="attached")
        assert not page.locator(".jp-OutputArea details[open]").count()

        def command(name):
            page.evaluate("async (name) => { await jupyterapp.commands.execute(name) }", name)

        command("notebook:run-all-cells")
        set_up = page.locator(".jp-Cell").first
        expect(set_up.locator(".jp-OutputArea")).to_contain_text("reload this page")
        cells = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert [output for output in outputs if output["output_type"] == "error"] == []
        stepper = page.locator(".minibpe:has(.mb-bar)").first
        stepper.get_by_role("button", name="Next").click()
        expect(stepper.locator("output")).to_contain_text("1 /")

        set_up.locator(".jp-InputPrompt").click()
        command("notebook:run-cell")
        expect(set_up.locator(".jp-OutputArea")).to_have_text("")
        page.close()
    assert not list(kernel.parents[1].glob("**/site-packages/jupyterlab"))
