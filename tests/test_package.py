import ast
import json
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import engine
from engine.assets import ASSETS
from tests.builders import make_thread
from tests.cases import thread_file

CHECKOUT = Path(__file__).parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

FROM_THE_WHEEL = """
import json, socket, sys
sys.path.insert(0, sys.argv[1])
socket.socket.connect = None
import engine
(result,) = engine.score([engine.Thread(id="t", messages=(engine.Message(id="m", text="你這個噁心的白痴"),))])
from engine.errors import install_line
print(json.dumps([engine.__file__, result.messages[0].flagged, install_line("ocr")]))
"""


def test_the_wheel_carries_its_weights_and_settings_and_scores_from_another_folder(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    assert (site / "dashboard/.streamlit/config.toml").is_file()
    assert (site / "engine/_assets/demo/threads.jsonl").is_file()
    run = subprocess.run(
        [sys.executable, "-c", FROM_THE_WHEEL, site], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    file, flagged, line = json.loads(run.stdout)
    assert (file, flagged) == (str(site / "engine/__init__.py"), True)
    assert sys.executable in line and line.endswith(' -m pip install "upstander[ocr]"')


@pytest.mark.parametrize(
    ("folders", "left_out"),
    [(("engine", "dashboard"), ("dev", "benchmarks")), (("tests", "benchmarks", "docs", "examples"), ())],
)
def test_whatever_is_imported_is_declared(folders, left_out):
    extras = (own for name, own in PROJECT["optional-dependencies"].items() if name not in left_out)
    listed = [*PROJECT["dependencies"], *(line for own in extras for line in own)]
    declared = {canonicalize_name(Requirement(line).name) for line in listed}
    files = [file for folder in folders for file in (CHECKOUT / folder).rglob("*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    providers = packages_distributions()
    imported = {name for module in modules for name in providers.get(module.partition(".")[0], ())}
    assert set(map(canonicalize_name, imported)) - declared <= {"upstander"}


def test_every_package_that_the_tests_run_on_is_pinned_at_that_version():
    lines = (CHECKOUT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    pinned = {pin.name: pin.specifier for pin in pins if not pin.marker or pin.marker.evaluate()}
    extras = (PROJECT["optional-dependencies"][name] for name in ("cluster", "dev", "hub", "ja", "ocr"))
    waiting = [(line, "") for own in (PROJECT["dependencies"], *extras) for line in own]
    seen, unpinned = set(), set()
    while waiting:
        line, extra = waiting.pop()
        needed = Requirement(line)
        if line in seen or (needed.marker and not needed.marker.evaluate({"extra": extra})):
            continue
        seen.add(line)
        name, found = canonicalize_name(needed.name), distribution(needed.name)
        if name not in pinned or found.version not in pinned[name] & needed.specifier:
            unpinned.add(f"{name}=={found.version}")
        waiting += [(own, extra) for own in found.requires or () for extra in ("", *needed.extras)]
    assert len(seen) > 150 and unpinned == set()


def test_the_bundled_weights_stay_within_60_mb():
    assert sum(file.stat().st_size for file in (ASSETS / "models").rglob("*")) < 60e6


def test_the_public_functions_read_and_score_a_file(tmp_path):
    (tmp_path / "chat.jsonl").write_bytes(thread_file(make_thread("謝謝你", "你這個噁心的白痴")))
    (result,) = engine.score(engine.read(tmp_path / "chat.jsonl"))
    assert [message.flagged for message in result.messages] == [False, True]
