"""Set up a private environment in .venv, if need be, and then:

python run.py [JupyterLab options]    open your own copy of the course, in minibpe-lessons
python run.py --lang zh-Hans          the same, in Chinese; `lab --help` lists more options
python run.py torch                   add PyTorch, which lesson 13 needs
python run.py test [pytest options]   run the quick tests, and every English lesson under nbval
python run.py test --all              add the slow, whole-book and browser tests, and translations
python run.py refresh [notebooks]     run notebooks afresh and leave them fit to commit
python run.py setup                   only install, the development tools too
"""

import ast
import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
STAMP = VENV / "installed-by-run.txt"  # empty until an install has finished
MODULES = {
    "lab": ["minibpe", "lab"],
    "test": ["pytest", "--nbval", "--nbval-current-env", "-n", "auto", "--maxprocesses=4"],
    "refresh": ["tools.refresh"],
    "setup": [],
    "torch": [],
}
TORCH = "torch>=2.4,<=2.13.0"  # the newest that is tested, or an older one for an older system
# uv does not read pip's settings, so each of these is passed on under the name that uv knows.
UV_VARIABLES = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_INDEX"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    "timeout": ["UV_HTTP_TIMEOUT"],
    "default-timeout": ["UV_HTTP_TIMEOUT"],
}


def install(extras: "list[str]") -> None:
    """Do nothing if the stamp shows these extras, installed in this place from today's pins."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("constraints.txt", "pyproject.toml"))
    wanted = [str(ROOT), hashlib.sha256(pins).hexdigest(), *extras]
    if not STAMP.exists() and any(VENV.glob("*")):
        sys.exit(f"run.py did not make {VENV}, and leaves it alone. Rename or delete it.")
    found = STAMP.read_text("utf-8").splitlines() if STAMP.exists() and PYTHON.exists() else []
    if set(wanted) <= set(found):
        return

    print("Installing into .venv. This is needed only once.", flush=True)
    VENV.mkdir(exist_ok=True)
    STAMP.write_text("", "utf-8")
    if str(ROOT) not in found:  # new, interrupted or moved: nothing in it can be relied on
        create_environment()
    pinned = ["--constraint", "constraints.txt"]
    project = [*pinned, "--editable", f".[{','.join(extras)}]"]
    if subprocess.call([*PIP, "--quiet", *pinned, "uv"], cwd=ROOT) or uv_install(PYTHON, project):
        print("uv could not install it. Trying pip, which takes a few minutes.", flush=True)
        if subprocess.call(PIP + project, cwd=ROOT):
            sys.exit(
                "The install failed, and the lines above say why. If a package could not be "
                "built, see 'Where it installs' in docs/development.md."
            )
    STAMP.write_text("\n".join(wanted), "utf-8")


def install_torch() -> None:
    without_it = "You can read lesson 13 with its saved results, and no other lesson needs PyTorch."
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit(
            "PyTorch stopped making builds for Intel Macs, and its last one cannot use NumPy 2. "
            f"{without_it} On Apple silicon, install an arm64 Python, and delete .venv."
        )
    install(["course"])
    if platform.system() == "Linux":
        print("On Linux, PyTorch usually brings several gigabytes of GPU libraries.", flush=True)
    if subprocess.call([*PIP, "--no-compile", "--constraint", "constraints.txt", TORCH], cwd=ROOT):
        sys.exit(
            "PyTorch could not be installed. If the lines above say that no version matches, it "
            f"has no build for this system and this Python. {without_it}"
        )
    print("PyTorch is installed. If lesson 13 is open, restart its kernel.")


def uv_install(python: Path, arguments: "list[str]") -> int:
    """`pip install`, several times faster, and from the places where pip would look."""
    settings = pip_settings(python)
    environment = {"UV_SYSTEM_CERTS": "true", **os.environ}
    for name, value in settings.items():
        for variable in UV_VARIABLES.get(name, []):
            environment[variable] = value.replace("\n", " ").strip()
    options = ["--python", str(python), "--index-strategy=unsafe-best-match"]  # as pip chooses
    for name in ("find-links", "constraint"):
        options += [f"--{name}={place}" for place in settings.get(name, "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    command = [str(PYTHON), "-m", "uv", "pip", "install", *options, *arguments]
    return subprocess.call(command, cwd=ROOT, env=environment)


def pip_settings(python: Path) -> "dict[str, str]":
    """What `pip install` takes from its configuration files and the PIP_ variables."""
    listing = subprocess.run(
        [str(python), "-m", "pip", "config", "list"],
        env={**os.environ, "PIP_QUIET": "0", "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    settings = {}
    for section in ("global.", "install.", ":env:."):  # a later one wins
        for line in listing.stdout.splitlines():  # global.index-url='https://...'
            name, _, quoted = line.partition("=")
            if name.startswith(section) and quoted != "''":
                settings[name.removeprefix(section)] = ast.literal_eval(quoted)
    return settings


def create_environment() -> None:
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry != STAMP:
            entry.unlink()
    # The base interpreter, because this script may have been started from inside .venv.
    python = getattr(sys, "_base_executable", sys.executable)
    if subprocess.call([os.path.realpath(python), "-m", "venv", str(VENV)]):
        sys.exit("Python cannot make an environment. On Debian or Ubuntu, install python3-venv.")


def hand_over(command: "list[str]") -> None:
    """Become the command, as if .venv were activated, so that Ctrl+C is its to handle."""
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"minibpe needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lab", *arguments]
    name, *options = arguments
    if name not in MODULES:
        sys.exit(f"Unknown command {name!r}. Choose one of: {', '.join(MODULES)}.")
    if name == "torch":
        install_torch()
        return
    install(["course"] if name == "lab" else ["course", "dev"])
    if name in ("lab", "test"):
        os.chdir(ROOT)
    if MODULES[name]:
        hand_over([str(PYTHON), "-m", *MODULES[name], *options])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command again to start over.")
    except OSError as error:
        sys.exit(f"{error}. Mend that, or delete .venv, and run this command again.")
