"""The launchers and the installer, in a small project with a stand-in for pip."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

import installer
from engine.errors import install_line

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They use .venv and stand-ins written for sh")

CHECKOUT = Path(__file__).parents[1]
LAUNCHERS = ("run", "run.command", "installer.py", "pyproject.toml", "constraints.txt")

# It notes its arguments and unpacks torch, half-way until the file "hold" is gone. The file "offline" fails it.
PIP = """
import os, pathlib, sys, sysconfig, time
here, line = pathlib.Path(__file__).parent, " ".join(sys.argv[1:])
with (here / "calls").open("a") as calls:
    print(line, file=calls)
if (here / "offline").exists():
    sys.exit("ERROR: no route to the index")
torch = pathlib.Path(sysconfig.get_path("purelib"), "torch-2.13.0.dist-info")
if ".[" in line and not torch.exists():
    print("  Downloading torch-2.13.0-cp311-cp311-win_amd64.whl (122.0 MB)")
    torch.mkdir()
    while (here / "hold").exists():
        time.sleep(0.02)
    (torch / "INSTALLER").touch()
"""
COMMAND = """
import json, os, sys
def main():
    where = {"folder": os.getcwd(), "code": __file__, "prefix": sys.prefix}
    print(json.dumps({"arguments": sys.argv[1:], "variables": dict(os.environ), **where}))
    sys.exit(7 if "fail" in sys.argv else 0)
"""


class Computer:
    def __init__(self, folder):
        self.folder, self.project = folder, folder / "R&D (學校) [1]"
        self.modules, self.programs = folder / "modules", folder / "programs"
        for each in (self.project / "engine", self.modules, self.programs):
            each.mkdir(parents=True)
        for name in LAUNCHERS:
            shutil.copy(CHECKOUT / name, self.project)
        (self.project / "engine/cli.py").write_text(COMMAND)
        (self.project / "engine/onnx_runtime.py").write_text("load_runtime = print")
        (self.modules / "engine").symlink_to(self.project / "engine")
        for name, text in {"pip": PIP, "ensurepip": "", "torch": ""}.items():
            (self.modules / f"{name}.py").write_text(text)
        for name in ("bash", "dirname", "uname"):
            (self.programs / name).symlink_to(shutil.which(name))
        (self.programs / "python3").symlink_to(Path(sys.executable).resolve())
        self.variables = {"PATH": str(self.programs), "HOME": str(folder), "PYTHONPATH": str(self.modules)}

    def program(self, name, script):
        (self.programs / name).unlink(missing_ok=True)
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def begin(self, *arguments, launcher="run"):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.project / launcher, *arguments]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.variables, text=True, process_group=0, **pipes
        )

    def run(self, *arguments, code=0, launcher="run"):
        process = self.begin(*arguments, launcher=launcher)
        out, self.said = process.communicate(timeout=120)
        assert process.returncode == code, self.said
        return json.loads(out) if out.startswith("{") else out

    def installs(self):
        """Return pip's calls since this was last asked, without those for the build tools."""
        with (self.modules / "calls").open("a+") as file:
            file.seek(0)
            lines = file.read().splitlines()
            file.truncate(0)
        return [line for line in lines if "hatchling" not in line]

    def begin_and_hold(self):
        (self.modules / "hold").touch()
        process = self.begin()
        assert any("downloading torch (122.0 MB)" in line for line in process.stderr)
        while not self.torch():
            time.sleep(0.02)
        return process

    def torch(self):
        return next(self.folder.glob("*/.venv/lib/*/site-packages/torch-*"), None)

    def move(self):
        self.project = self.project.rename(self.folder / "moved")
        (self.modules / "engine").unlink()
        (self.modules / "engine").symlink_to(self.project / "engine")


@pytest.fixture
def computer(tmp_path):
    computer = Computer(tmp_path.resolve())
    yield computer
    (computer.modules / "hold").unlink(missing_ok=True)


def test_it_installs_once_warns_of_cuda_and_passes_on_arguments_and_the_exit_code(computer):
    ran = computer.run("score", "a b&c.txt", "")
    assert (ran["arguments"], ran["folder"]) == (["score", "a b&c.txt", ""], str(computer.folder))
    assert ran["prefix"] == str(computer.project / ".venv")
    assert "CUDA" in computer.said and "./run install --cpu" in computer.said
    (call,) = computer.installs()
    assert (
        "--constraint constraints.txt" in call and call.endswith("--editable .[ocr]") and "http" not in call
    )
    computer.run("fail", code=7, launcher="run.command")
    assert (computer.installs(), computer.said) == ([], "")


def test_new_pins_are_installed_and_the_choices_outlast_them_and_a_move(computer):
    assert computer.run("install", "hub", "--cpu") == f"{computer.project}/.venv/bin/python\n"
    chosen = computer.installs()
    assert chosen[0].endswith("--index-url https://download.pytorch.org/whl/cpu torch==2.13.0+cpu")
    assert chosen[1].endswith(".[hub,ocr]") and "CUDA" not in computer.said
    with (computer.project / "constraints.txt").open("a") as file:
        file.write("example==1\n")
    (computer.torch() / "old").touch()
    computer.run()
    assert computer.installs() == chosen and (computer.torch() / "old").exists()
    computer.move()
    computer.run()
    assert computer.installs() == chosen and not (computer.torch() / "old").exists()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_package_that_was_stopped_half_way_is_installed_again(computer, stop, code):
    process = computer.begin_and_hold()
    os.killpg(process.pid, stop)
    assert "Traceback" not in process.communicate(timeout=120)[1] and process.returncode == code
    (computer.modules / "hold").unlink()
    assert computer.run()["arguments"] == []
    assert (computer.torch() / "INSTALLER").exists()


def test_a_second_start_waits_for_the_first_one_s_install(computer):
    first = computer.begin_and_hold()
    second = computer.begin()
    assert "another window" in second.stderr.readline()
    (computer.modules / "hold").unlink()
    assert [json.loads(each.communicate()[0])["arguments"] for each in (first, second)] == [[], []]
    assert len(computer.installs()) == 1


def test_a_failed_install_shows_why_and_its_choices_are_not_asked_for_again(computer):
    (computer.modules / "offline").touch()
    computer.run("install", "hub", "--cpu", code=2)
    assert "no route to the index" in computer.said and "Check the internet connection" in computer.said
    (computer.modules / "offline").unlink()
    computer.run()
    (call,) = computer.installs()
    assert call.endswith(".[ocr]")


def test_the_line_for_a_missing_extra_is_the_launcher_s_own(computer, monkeypatch):
    monkeypatch.setattr(os, "environ", computer.run()["variables"])
    assert install_line("hub") == "./run install hub"


def test_an_unknown_extra_is_refused_before_anything_is_installed(computer):
    computer.run("install", "hubb", code=2)
    assert "no extra called hubb" in computer.said and not (computer.project / ".venv").exists()


def test_an_install_whose_torch_does_not_load_is_not_taken_for_done(computer):
    (computer.modules / "torch.py").write_text("raise OSError('c10.dll')")
    for _ in range(2):
        computer.run(code=2)
        assert "c10.dll" in computer.said


@pytest.mark.parametrize("python", ["removed", "upgraded"])
def test_the_environment_is_made_anew_when_its_python_changes(computer, python):
    computer.run()
    (computer.torch() / "old").touch()
    if python == "removed":
        (link := computer.project / ".venv/bin/python").unlink()
        link.symlink_to("/nowhere/python")
    else:
        settings = computer.project / ".venv/pyvenv.cfg"
        settings.write_text(re.sub(r"version = .*", "version = 3.10.4", settings.read_text()))
    computer.run()
    assert [file.name for file in computer.torch().iterdir()] == ["INSTALLER"]


def test_copies_share_an_environment_and_each_runs_its_own_code(computer):
    computer.variables["UPSTANDER_ENVIRONMENTS"] = str(home := computer.folder / "short")
    for name, days in {"0000000a": 91, "0000000b": 89, "someone's": 91}.items():
        (home / name).mkdir(parents=True)
        (home / name / "installed").touch()
        os.utime(home / name / "installed", (time.time() - days * 86400,) * 2)
    first = computer.run()
    assert "--editable" not in computer.installs()[0]
    kept = {each.name for each in home.iterdir() if each.is_dir()}
    assert kept == {Path(first["prefix"]).name, "0000000b", "someone's"}
    computer.project = shutil.copytree(computer.project, computer.folder / "copy")
    second = computer.run()
    assert (second["prefix"], computer.installs()) == (first["prefix"], [])
    assert second["code"] == str(computer.project / "engine/cli.py")


def test_a_python_that_does_not_work_is_passed_over_and_without_any_it_says_what_to_get(computer):
    computer.program("python3", "exit 1")
    computer.run(code=2)
    assert "3.11 to 3.14" in computer.said and "python3-venv" in computer.said
    (computer.programs / "python3.12").symlink_to(Path(sys.executable).resolve())
    computer.variables["PYTHON"] = "python3"
    computer.run(code=2)
    assert "PYTHON is set to python3" in computer.said
    del computer.variables["PYTHON"]
    assert computer.run()["arguments"] == []


@pytest.mark.parametrize(
    ("apple_chip", "macos", "reason"),
    [("", "15.1", "Intel processor"), (1, "13.7.2", "this Mac has 13.7.2"), (1, "26.0", "downloads/macos")],
)
def test_a_mac_is_told_what_it_lacks_and_apple_s_python_is_left_alone(computer, apple_chip, macos, reason):
    for name, answer in {"uname": "Darwin", "sysctl": apple_chip, "sw_vers": macos}.items():
        computer.program(name, f"echo {answer}")
    # Any Python that was tried would be taken, the one in /usr/bin too.
    (computer.project / "installer.py").write_text("")
    (computer.programs / "python3").unlink()
    computer.run(code=2, launcher="run.command")
    assert reason in computer.said
    computer.variables["PYTHON"] = "/usr/bin/python3"
    computer.run(code=2, launcher="run.command")


@pytest.mark.parametrize(
    ("version", "usable"), [((3, 10), False), ((3, 11), True), ((3, 14), True), ((3, 15), False)]
)
def test_the_launchers_and_the_package_agree_on_which_pythons_work(monkeypatch, version, usable):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert ("{}.{}".format(*version) in SpecifierSet(project["requires-python"])) == usable
    with monkeypatch.context() as python:
        python.setattr(sys, "prefix", sys.base_prefix)
        python.setattr(sys, "version_info", version)
        assert installer.is_usable() == usable
    words = "from {}.{} to {}.{}".format(*installer.PYTHONS[0], *installer.PYTHONS[-1])
    assert all(words in (CHECKOUT / name).read_text() for name in ("run", "run.cmd"))


@pytest.mark.parametrize(
    ("windows", "libc", "reason"),
    [(True, None, "UPSTANDER_ENVIRONMENTS"), (False, ("glibc", "2.17"), "2.28"), (False, ("", ""), "2.28")],
)
def test_too_deep_a_folder_or_too_old_a_linux_is_refused_at_once(
    monkeypatch, tmp_path, capsys, windows, libc, reason
):
    monkeypatch.setenv("UPSTANDER_ENVIRONMENTS", str(home := tmp_path / ("x" * 60)))
    monkeypatch.setattr(installer, "WINDOWS", windows)
    monkeypatch.setattr(installer, "LINUX", not windows)
    monkeypatch.setattr(installer.platform, "libc_ver", lambda: libc)
    assert installer.main(["install"]) == 2
    assert reason in capsys.readouterr().err and not home.exists()


def test_each_launcher_has_the_line_endings_that_its_shell_needs():
    windows = (CHECKOUT / "run.cmd").read_bytes()
    assert windows.isascii() and windows.count(b"\n") == windows.count(b"\r\n")
    assert not any(b"\r" in (CHECKOUT / name).read_bytes() for name in ("run", "run.command"))
