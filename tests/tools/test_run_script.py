"""run.py installs when it must, and only then. `.ci/run` runs it for real."""

import importlib.util
import os
import re
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run as real_run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A copy of run.py whose `log` lists the programs that it would have started."""
    for name in ("run.py", "constraints.txt", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.log, script.uv, script.pip = [], lambda: 0, lambda: 0

    def call(command, **options):
        script.log.append("get uv" if command[-1] == "uv" else command[2])
        script.PYTHON.parent.mkdir(exist_ok=True)
        script.PYTHON.touch()
        return 0 if command[2] == "venv" else getattr(script, command[2])()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(script.subprocess, "call", call)
    script.pip_settings = lambda python: {}
    script.hand_over = lambda command: script.log.append(" ".join(command[2:]))
    return script


def test_the_second_start_installs_nothing(run):
    run.main([])
    run.main(["--no-browser"])
    assert run.log == ["venv", "get uv", "uv", "minibpe lab", "minibpe lab --no-browser"]


def test_testing_adds_the_tools_once(run):
    run.main([])
    run.log.clear()
    run.main(["test", "-x"])
    run.main([])
    tests = "pytest --nbval --nbval-current-env -n auto --maxprocesses=4 -x"
    assert run.log == ["get uv", "uv", tests, "minibpe lab"]


def test_new_pins_are_installed(run):
    run.main(["setup"])
    (run.ROOT / "constraints.txt").write_bytes(b"numpy==2.0.0")
    run.main(["setup"])
    assert run.log == ["venv", "get uv", "uv", "get uv", "uv"]


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("pip", [interrupt, lambda: 1])
def test_an_unfinished_install_starts_over(run, pip):
    run.pip = pip
    with pytest.raises((KeyboardInterrupt, SystemExit)):
        run.main(["setup"])
    (run.VENV / "half a package").mkdir()
    run.pip = lambda: 0
    run.log.clear()
    run.main(["setup"])
    assert run.log == ["venv", "get uv", "uv"]
    assert not (run.VENV / "half a package").exists()


def test_pip_takes_over_where_uv_fails(run):
    run.uv = lambda: 1
    run.main(["setup"])
    run.main(["setup"])
    assert run.log == ["venv", "get uv", "uv", "pip"]


def test_a_failed_install_is_not_blamed_on_the_network(run):
    run.pip = lambda: 1
    with pytest.raises(SystemExit, match="could not be built") as stop:
        run.main([])
    assert "network" not in str(stop.value)


def test_an_environment_whose_python_is_gone_is_rebuilt(run):
    run.main(["setup"])
    run.PYTHON.unlink()
    run.main(["setup"])
    assert run.log == ["venv", "get uv", "uv"] * 2


def test_someone_elses_environment_is_left_alone(run):
    (run.VENV / "mine").mkdir(parents=True)
    with pytest.raises(SystemExit, match="Rename or delete"):
        run.main([])
    assert list(run.VENV.iterdir()) == [run.VENV / "mine"]


def test_torch_goes_into_the_same_environment_and_a_failure_spoils_nothing(run):
    run.main(["torch"])
    run.pip = lambda: 1
    with pytest.raises(SystemExit, match="no build for this system"):
        run.main(["torch"])
    run.main([])
    assert run.log == ["venv", "get uv", "uv", "pip", "pip", "minibpe lab"]


def test_an_intel_mac_is_told_why_it_gets_no_torch(run, monkeypatch):
    monkeypatch.setattr(run.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(run.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        run.main(["torch"])
    assert run.log == []


def test_the_newest_torch_that_students_get_is_the_one_that_ci_tests():
    tested = re.search(r"torch==(\S+)", (ROOT / ".ci" / "run").read_text("utf-8"))[1]
    assert real_run.TORCH.endswith(f"<={tested}")


def test_a_mistyped_command_installs_nothing(run):
    with pytest.raises(SystemExit, match="Choose one of"):
        run.main(["tset"])
    assert run.log == []


@pytest.fixture
def mirror(tmp_path):
    """A package index in a folder, with one package that no other index has."""
    folder = tmp_path / "index" / "only-on-our-mirror"
    folder.mkdir(parents=True)
    wheel, info = "only_on_our_mirror-1.0-py3-none-any.whl", "only_on_our_mirror-1.0.dist-info"
    with zipfile.ZipFile(folder / wheel, "w") as file:
        file.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: only-on-our-mirror\nVersion: 1.0"
        )
        file.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        file.writestr(f"{info}/RECORD", "")
    (folder / "index.html").write_text(f'<a href="{wheel}">{wheel}</a>', "utf-8")
    return folder


@pytest.mark.parametrize(
    "file, variables",
    [
        ("[global]\nindex-url = {index}\nquiet = 1", {}),
        ("[install]\nindex-url = {index}\n[global]\nindex-url = {empty}", {}),
        ("[install]\nindex-url = {empty}", {"PIP_INDEX_URL": "{index}"}),
        ("[global]\nindex-url = {empty}\nextra-index-url =\n  {empty}\n  {index}", {}),
        ("", {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "{empty} {files}"}),
    ],
)
def test_uv_installs_from_pips_mirror(mirror, tmp_path, monkeypatch, file, variables):
    pytest.importorskip("uv")
    (tmp_path / "empty").mkdir()
    places = {"index": mirror.parent, "files": mirror, "empty": tmp_path / "empty"}
    places = {name: path.as_uri() for name, path in places.items()}
    (tmp_path / "pip.conf").write_text(file.format(**places), "utf-8")
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(**places))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setattr(real_run, "PYTHON", Path(sys.executable))
    options = ["--offline", "--no-cache", "--target", str(tmp_path / "target")]
    assert real_run.uv_install(real_run.PYTHON, [*options, "only-on-our-mirror"]) == 0
    assert (tmp_path / "target" / "only_on_our_mirror-1.0.dist-info").is_dir()


def requirements(*extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    optional = [line for extra in extras for line in project["optional-dependencies"][extra]]
    lines = project["dependencies"] + optional
    return [Requirement(line) for line in lines if not line.startswith("minibpe[")]


def test_the_lessons_libraries_have_upper_bounds():
    for requirement in set(requirements("lessons", "course", "torch")) - set(requirements()):
        assert {"<", "=="} & {clause.operator for clause in requirement.specifier}, requirement


def test_every_dependency_is_pinned():
    pins = re.findall(r"(?m)^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text("utf-8"))
    for requirement in requirements("lessons", "course", "dev"):
        versions = [pin for name, pin in pins if name == canonicalize_name(requirement.name)]
        assert list(requirement.specifier.filter(versions)), requirement


def test_conda_users_get_every_library_of_the_course():
    listed = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    lines = listed[:-1] + listed[-1]["pip"][:-1]  # the very last installs the project
    conda = [Requirement(line.replace("-base", "")) for line in lines]
    course = requirements("lessons", "course")
    assert {library for library in course if not library.marker} <= set(conda)
