"""Installs the tested packages into an environment of Upstander's own, and starts Upstander from it.

`run`, `run.cmd` and `run.command` only find a Python for this file, which uses the standard library alone.

    run [COMMAND…]                  starts the dashboard, or runs any other upstander command
    run install [EXTRA…] [--cpu]    only installs, and remembers the choices for later starts
    run test [ARGUMENT…]            runs the linters and the tests
"""

import argparse
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import tomllib
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import IO

PROJECT = Path(__file__).absolute().parent
WINDOWS, LINUX = sys.platform == "win32", sys.platform == "linux"
LAUNCHER = r".\run.cmd" if WINDOWS else "./run"

# The Pythons and processors for which every pinned package has a wheel.
PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14))
_OLDEST_GLIBC = (2, 28)
_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
_TEST_EXTRAS = ("cluster", "dev", "hub", "ja")

# Windows allows 259 characters in a path, and a licence in torch's wheel takes 167 below site-packages.
_LONGEST_FOLDER = 259 - 167 - len("/Lib/site-packages/")
_UNUSED_DAYS = 90

_LOCK, _LOG, _CHOICES = "install.lock", "install.log", "choices.json"


class InstallError(Exception):
    """Carries a sentence that says what the user can do."""


@dataclass(frozen=True)
class Choices:
    """Holds what a user asked to have installed."""

    extras: tuple[str, ...] = ("ocr",)
    cpu: bool = False

    def adding(self, extras: Sequence[str], cpu: bool) -> "Choices":
        return Choices(tuple(sorted({*self.extras, *extras})), self.cpu or cpu)


class Environment:
    """Locates the virtual environment, and its `home`, which has the lock, the log and the choices.

    On Linux both are the project's `.venv`. Elsewhere the project may be on a share, in OneDrive or too deep for
    Windows, and the Store's Python redirects AppData, so the home is `~/.upstander`. An environment there is named
    after its pins, not after the project's folder: a moved folder or a second copy finds it ready, and a new release
    changes no file that a running one has open.
    """

    def __init__(self) -> None:
        self.project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        self.constraints = (PROJECT / "constraints.txt").read_text(encoding="utf-8")
        self.pins = hashlib.sha256(json.dumps([self.project, self.constraints]).encode()).hexdigest()[:8]
        chosen = os.environ.get("UPSTANDER_ENVIRONMENTS")
        self.shared = bool(chosen) or not LINUX
        if self.shared:
            self.home = Path(chosen or "~/.upstander").expanduser().absolute()
            self.folder = self.home / self.pins
        else:
            self.home = self.folder = (PROJECT / ".venv").resolve()
        self.python = self.folder / ("Scripts/python.exe" if WINDOWS else "bin/python")
        self.stamp = self.folder / "installed"

    def choices(self) -> Choices:
        with suppress(ValueError):
            saved = json.loads(_read(self.home / _CHOICES))
            return Choices(tuple(saved["extras"]), saved["cpu"])
        return Choices()

    def remember(self, choices: Choices) -> None:
        (self.home / _CHOICES).write_text(json.dumps(asdict(choices)), encoding="utf-8")

    def description(self, choices: Choices) -> str:
        """Return what the stamp holds once an install with these choices has finished."""
        return json.dumps([self.pins, asdict(choices), None if self.shared else str(PROJECT)])

    def works(self) -> bool:
        """Return whether its Python still runs, and it is where it was made, which its scripts name in full."""
        if _read(self.folder / "made-at") not in ("", str(self.folder)):
            return False
        with suppress(OSError):
            return Path(sys.prefix) == self.folder or _succeeds(self.python, __file__, "--usable")
        return False

    def is_ready(self, choices: Choices) -> bool:
        return _read(self.stamp) == self.description(choices) and self.works()

    def installed(self, pattern: str = "*") -> list[Path]:
        """Return the metadata folders of the packages whose name and version match."""
        packages = "Lib/site-packages" if WINDOWS else "lib/python*/site-packages"
        return list(self.folder.glob(f"{packages}/{pattern}.dist-info"))


def is_usable() -> bool:
    """Return whether the pinned packages can be installed for the Python that runs this."""
    if sys.prefix != sys.base_prefix:
        # An upgrade of the system can put another Python under an environment.
        made_with = re.search(r"(?m)^version\w* = (\d+)\.(\d+)", _read(Path(sys.prefix, "pyvenv.cfg")))
        if not made_with or tuple(map(int, made_with.groups())) != sys.version_info[:2]:
            return False
    return (
        sys.version_info[:2] in PYTHONS
        and sys.implementation.name == "cpython"
        and sys.maxsize > 2**32
        and not sysconfig.get_config_var("Py_GIL_DISABLED")
        and (sys.platform != "darwin" or platform.machine() == "arm64")
        and (not WINDOWS or sysconfig.get_platform() == "win-amd64")
        and all(find_spec(module) for module in ("ensurepip", "_ssl", "_sqlite3"))
    )


def prepare(environment: Environment, extras: Sequence[str] = (), cpu: bool = False) -> None:
    """Install whatever is missing. Of two starts at once, the second waits for the first."""
    if environment.is_ready(environment.choices().adding(extras, cpu)):
        return
    _check_machine(environment)
    environment.folder.mkdir(parents=True, exist_ok=True)
    with _locked(environment.home / _LOCK) as lock:
        before = environment.choices()
        choices = before.adding(extras, cpu)
        if environment.is_ready(choices):
            return
        # An interrupted install must not go on with CUDA, and a choice that fails must not block later starts.
        environment.remember(replace(before, cpu=choices.cpu))
        try:
            _install(environment, choices, lock)
        except InstallError:
            if not environment.installed("torch-*+cpu"):
                environment.remember(before)
            raise
        environment.remember(choices)
        environment.stamp.write_text(environment.description(choices), encoding="utf-8")
        if environment.shared:
            _remove_unused(environment.home)


def _check_machine(environment: Environment) -> None:
    """Refuse what would only fail after a long download. The launchers check Macs and Windows' processors."""
    if LINUX:
        name, version = platform.libc_ver()
        glibc = tuple(map(int, version.split(".")[:2])) if name == "glibc" else ()
        if glibc < _OLDEST_GLIBC or platform.machine() not in ("x86_64", "aarch64"):
            raise InstallError(
                "On Linux, Upstander needs an x86-64 or Arm64 processor and glibc 2.28 or later."
            )
    if WINDOWS and len(str(environment.folder)) > _LONGEST_FOLDER:
        raise InstallError(
            f"{environment.home} is too long a path for Upstander's packages. Set the environment variable "
            r"UPSTANDER_ENVIRONMENTS to a short folder of yours, such as C:\upstander, and start again."
        )


@contextmanager
def _locked(path: Path) -> Iterator[IO[bytes]]:
    """Hold a lock that the system releases however this process ends."""
    with path.open("ab") as file:
        if not _try_to_lock(file):
            _say("Upstander is being installed in another window. Waiting for it to finish.")
            while not _try_to_lock(file):
                time.sleep(0.5)
        yield file


def _try_to_lock(file: IO[bytes]) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _install(environment: Environment, choices: Choices, lock: IO[bytes]) -> None:
    _say(f"Installing Upstander into {environment.folder}")
    _say("The first time needs the internet and several minutes. If it is stopped, just start it again.")
    environment.stamp.unlink(missing_ok=True)
    (environment.home / _LOG).write_bytes(b"")
    _repair(environment)

    def step(title: str, *arguments: str, advice: str = "") -> None:
        advice = advice or "Check the internet connection and the free disk space, then start again."
        _run_step(environment, lock, title, arguments, advice)

    pip = ("-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--progress-bar=off")
    pinned = (*pip, "--constraint", "constraints.txt")
    if not environment.installed("pip-*"):
        step("Setting up pip", "-m", "ensurepip")
    # jieba has no wheel. An isolated build would take the newest tools, not the pinned ones.
    step("Getting the build tools", *pinned, "hatchling", "editables", "setuptools")
    (torch,) = re.findall(r"(?m)^torch==(\S+)", environment.constraints)
    if LINUX and choices.cpu:
        advice = f"Check that {_CPU_INDEX} can be reached, and run the same command again."
        cpu_only = ("--no-deps", "--index-url", _CPU_INDEX, f"torch=={torch}+cpu")
        step("Getting torch for the CPU", *pip, *cpu_only, advice=advice)
    elif LINUX and not environment.installed(f"torch-{torch}*"):
        _say("PyPI's torch for Linux brings about 3 GB of CUDA libraries, which only an NVIDIA GPU can use.")
        _say(f"To do without them, press Ctrl+C and run: {LAUNCHER} install --cpu")
    # An editable install names one folder, in a file that Python 3.11 on Windows misreads unless it is ASCII.
    project = (*(() if environment.shared else ("--editable",)), f".[{','.join(choices.extras)}]")
    step("Getting the packages", *pinned, "--no-build-isolation", *project)
    advice = f"Delete {environment.folder} and start again."
    if WINDOWS:
        advice = (
            "If the lines above name a DLL, this computer lacks Microsoft's Visual C++ Redistributable: have "
            f"https://aka.ms/vs/17/release/vc_redist.x64.exe installed. Otherwise, d{advice[1:]}"
        )
    step("Checking", "-c", "import torch, engine.onnx_runtime as onnx; onnx.load_runtime()", advice=advice)
    _install_tesseract()


def _repair(environment: Environment) -> None:
    """Make the environment anew if it doesn't work, and have pip redo any package that it left half done."""
    if not environment.works():
        for path in environment.folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name not in (_LOCK, _LOG, _CHOICES):
                path.unlink()
        venv.create(environment.folder, symlinks=not WINDOWS)
    (environment.folder / "made-at").write_text(str(environment.folder), encoding="utf-8")
    for metadata in environment.installed():
        # pip takes any such folder for a whole package, but writes INSTALLER only after the package's last file.
        if not (metadata / "INSTALLER").exists():
            shutil.rmtree(metadata)


def _run_step(
    environment: Environment, lock: IO[bytes], title: str, arguments: Sequence[str], advice: str
) -> None:
    """Run the environment's Python with its output in the log, and keep one line of progress up to date."""
    log, progress, started = environment.home / _LOG, _ProgressLine(), time.time()
    earlier = len(_read(log))
    with log.open("ab") as output:
        process = subprocess.Popen(
            [environment.python, "-u", "-P", *arguments],
            cwd=PROJECT,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # A pip that outlives this process keeps the lock.
            pass_fds=() if WINDOWS else (lock.fileno(),),
        )
    try:
        while process.returncode is None:
            progress.show(title + _activity(_read(log)[earlier:], environment, started))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
    finally:
        process.terminate()
        process.wait()
        progress.end(title + ("." if process.returncode else ": done."))
    if process.returncode:
        last_lines = "\n".join(_read(log)[earlier:].splitlines()[-8:])
        raise InstallError(f"\n{last_lines}\n\nThe install didn't finish. {advice}\nThe details are in {log}")


def _activity(output: str, environment: Environment, started: float) -> str:
    """Return what pip is doing, which it doesn't say itself during the minutes of unpacking."""
    if unpacking := re.search(r"Installing collected packages: (.+)", output):
        with suppress(FileNotFoundError):
            done = sum(metadata.stat().st_mtime >= started for metadata in environment.installed())
            return f": unpacked {done} of {len(unpacking[1].split(','))}"
    files = re.findall(r"(?m)^ *(?:Downloading|Using cached) (?:\S+/)?([\w.]+)-\S+ (\(.+\))", output)
    return f": downloading {' '.join(files[-1])}" if files else ""


class _ProgressLine:
    """Rewrites one line with a running clock in a terminal, and elsewhere prints each change."""

    def __init__(self) -> None:
        self._started, self._last = time.monotonic(), ""

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            width = shutil.get_terminal_size().columns - 1
            print(
                f"{minutes}:{seconds:02} {text}"[:width].ljust(width), end="\r", file=sys.stderr, flush=True
            )
        elif text != self._last:
            _say(text)
        self._last = text

    def end(self, text: str) -> None:
        self.show(text)
        if sys.stderr.isatty():
            _say("")


def _remove_unused(home: Path) -> None:
    """Remove other releases' environments that nobody has started for a long time."""
    for stamp in home.glob("[0-9a-f]" * 8 + "/installed"):
        if time.time() - stamp.stat().st_mtime > _UNUSED_DAYS * 86400:
            stamp.unlink()
            shutil.rmtree(stamp.parent, ignore_errors=True)


def _install_with_apt(*packages: str) -> bool:
    """Install Debian's packages if this runs as root with apt, and return whether that worked."""
    if sys.platform != "linux" or not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    _say(f"Installing {', '.join(packages)} with apt.")
    apt = ("env", "DEBIAN_FRONTEND=noninteractive", "apt-get")
    return _succeeds(*apt, "update") and _succeeds(
        *apt, "install", "-y", "--no-install-recommends", *packages
    )


def _install_tesseract() -> None:
    if program := shutil.which("tesseract"):
        languages = subprocess.run([program, "--list-langs"], capture_output=True).stdout
        if b"vie" in languages.split():
            return
    if not _install_with_apt("tesseract-ocr", "tesseract-ocr-vie"):
        _say("Vietnamese screenshots can't be read until you install Tesseract with its Vietnamese data.")


def run_tests(environment: Environment, arguments: Sequence[str]) -> int:
    """Run the linters and then pytest, and return the exit code of the first that fails."""
    prepare(environment, _TEST_EXTRAS)
    if not (
        shutil.which("chromium") or _install_with_apt("chromium", "fonts-noto-cjk", "libgl1", "libglib2.0-0")
    ):
        _say(
            f"The browser tests need chromium on the PATH, or: {environment.python} -m playwright install chromium"
        )
    office = shutil.which("soffice") and shutil.which("pdftoppm")
    if not (office or _install_with_apt("libreoffice-impress", "poppler-utils", "fonts-noto-cjk")):
        _say("The test that draws slides is skipped without LibreOffice Impress and Poppler.")
    for tool, *options in (
        ("ruff", "check", "."),
        ("ruff", "format", "--check", "."),
        ("lint-imports", "--no-cache"),
        ("mypy",),
        ("pytest", "--numprocesses", "2", "--dist", "loadfile", *arguments),
    ):
        variables = _variables(environment) | {"OMP_NUM_THREADS": "1"}
        if code := subprocess.call([environment.python.parent / tool, *options], cwd=PROJECT, env=variables):
            return code
    return 0


def install_only(environment: Environment, arguments: Sequence[str]) -> int:
    """Add extras or choose torch for the CPU, without starting Upstander."""
    offered = list(environment.project["optional-dependencies"])
    parser = argparse.ArgumentParser(f"{LAUNCHER} install", description=install_only.__doc__)
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help=", ".join(offered))
    parser.add_argument("--cpu", action="store_true", help=f"on Linux, take torch from {_CPU_INDEX}")
    options = parser.parse_intermixed_args(arguments)
    if unknown := [extra for extra in options.extras if extra not in offered]:
        parser.error(f"there is no extra called {unknown[0]}, only {', '.join(offered)}")
    prepare(environment, options.extras, options.cpu)
    _say("Upstander is installed, with this Python:")
    # A Windows pipe's code page may lack the letters of the user's name.
    sys.stdout.buffer.write(os.fsencode(environment.python) + b"\n")
    return 0


def start(environment: Environment, arguments: Sequence[str]) -> int:
    """Hand over to the `upstander` command."""
    prepare(environment)
    with suppress(OSError):
        environment.stamp.touch()
    if not arguments:
        _say("Starting Upstander. Keep this window open while you work.")
    command = [str(environment.python), "-P", "-c", "from engine.cli import main; main()", *arguments]
    variables = _variables(environment) | {"UPSTANDER_LAUNCHER": LAUNCHER}
    if not WINDOWS:
        os.execve(environment.python, command, variables)
    # Windows has no exec. Ctrl+C reaches both processes, and is the command's to answer.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call(command, env=variables)


def _variables(environment: Environment) -> dict[str, str]:
    """Return environment variables under which a shared environment runs this folder's code, not its own copy."""
    if not environment.shared:
        return dict(os.environ)
    paths = filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def _succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def _read(path: Path) -> str:
    """Return a file's text, or nothing if it doesn't exist."""
    with suppress(FileNotFoundError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main(arguments: Sequence[str]) -> int:
    """Do what a launcher was asked to, and return the exit code."""
    try:
        match arguments:
            case ["--usable"]:
                return 0 if is_usable() else 1
            case ["install", *rest]:
                return install_only(Environment(), rest)
            case ["test", *rest]:
                return run_tests(Environment(), rest)
            case _:
                return start(Environment(), arguments)
    except InstallError as error:
        _say(str(error))
    except OSError as error:
        _say(f"Upstander can't be installed or started: {error}")
    except KeyboardInterrupt:
        _say("Stopped. Start it again to continue.")
        return 130
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
