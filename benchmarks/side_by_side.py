"""Times scoring beside two earlier commits: the first release, and the last one whose 8-bit layers ran in torch.

Each is unpacked from git and run by this Python. They take turns, so that all meet the same machine.
"""

import argparse
import json
import subprocess
import sys
import tarfile
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from unittest.mock import patch

import numpy as np
from playwright.sync_api import Browser

from benchmarks.results import publish
from benchmarks.scoring_speed import write
from benchmarks.serving import chromium, dashboard, empty_workspace, private_link
from engine.lab.data.corpora import sccd
from engine.onnx_runtime import load_runtime
from engine.scoring.pipeline import assess, model_version
from engine.workspace.files import read_files, threads_in

FIRST_RELEASE, TORCH_PATH = "89cc06a", "9abe963"
RUNS = 5

# A quick person's time to find the file.
_FINDING_SECONDS = 2
_ROOT = Path(__file__).parents[1]
_CHAT = """13/03/2026, 16:01 - Maya: did anyone do the maths
13/03/2026, 16:02 - Tilly: yes it was ok
13/03/2026, 16:03 - Josh: nobody asked you tilly, you ugly freak
13/03/2026, 16:04 - Tilly: please stop
13/03/2026, 16:05 - Josh: i'll beat you up after school tomorrow
13/03/2026, 16:06 - Maya: leave her alone josh
"""
_WARM_SCORING = """
import json, sys, time, engine
threads = engine.read(sys.argv[1])
engine.score(threads[:2])
start = time.perf_counter()
results = engine.score(threads)
seconds = time.perf_counter() - start
messages = [one for result in results for one in result.messages]
found = {"abuse": [one.abuse for one in messages], "flags": [one.flagged for one in messages]}
print(json.dumps(found | {"rate": len(messages) / seconds, "grades": [one.severity for one in results]}))
"""


def main() -> None:
    """Time the three versions, profile the present one, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    threads = sccd(parser.parse_args().data)
    with TemporaryDirectory() as scratch, empty_workspace():
        folder = Path(scratch)
        release, in_torch = (unpacked(commit, folder) for commit in (FIRST_RELEASE, TORCH_PATH))
        chat, sample = folder / "chat.txt", write(folder / "sample.jsonl", threads[::8])
        chat.write_text(_CHAT, encoding="utf-8")
        versions = {"first_release": release, "now": _ROOT}
        figures = {"version": model_version(), "runs": RUNS}
        figures["command_seconds"] = in_turns(partial(command_seconds, chat), versions)
        with chromium() as browser:
            for name, pause in (("upload_seconds", _FINDING_SECONDS), ("upload_at_once_seconds", 0)):
                figures[name] = in_turns(partial(upload_seconds, browser, chat, pause), versions)
        figures["warm"] = warm_scoring(sample, {"torch": in_torch, "now": _ROOT})
        figures["encoder_profile"] = profile(sample, folder)
    publish("side_by_side", figures)


def unpacked(commit: str, folder: Path) -> Path:
    """Return a new folder with a commit's files."""
    archive = folder / f"{commit}.tar"
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=_ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder / commit, filter="data")
    return folder / commit


def in_turns(measure: Callable[[Path], float], versions: Mapping[str, Path]) -> dict[str, float]:
    """Return each version's median, and the second's share of the first's. A first round only fills caches."""
    _, *rounds = ([measure(checkout) for checkout in versions.values()] for _ in range(RUNS + 1))
    before, after = map(median, zip(*rounds, strict=True))
    return dict(zip([*versions, "share"], np.round([before, after, after / before], 2).tolist(), strict=True))


def command_seconds(chat: Path, checkout: Path) -> float:
    """Time `upstander score` from the start of the process to its end."""
    start = perf_counter()
    subprocess.run(
        [sys.executable, "-m", "engine.cli", "score", chat], cwd=checkout, check=True, capture_output=True
    )
    return perf_counter() - start


def upload_seconds(browser: Browser, chat: Path, pause: float, checkout: Path) -> float:
    """Time a fresh server's first upload, from choosing the file until its case is drawn in the inbox.

    The file is chosen `pause` seconds after the dialog for it opens.
    """
    with empty_workspace(), dashboard(checkout) as url, browser.new_context() as context:
        page = context.new_page()
        page.goto(private_link(url))
        page.locator(".up-welcome").wait_for()
        page.goto(f"{url}/add")
        with page.expect_file_chooser() as choosing:
            page.get_by_test_id("stFileUploaderDropzone").filter(visible=True).click()
        sleep(pause)
        start = perf_counter()
        choosing.value.set_files(chat)
        for label in ("Add to the inbox", "Go to the inbox"):
            button = f"[...document.querySelectorAll('button:enabled')].find(one => one.innerText.includes('{label}'))"
            page.wait_for_function(f"(found => found && !found.click())({button})")
        page.wait_for_function("document.querySelector('.up-entry')")
        return perf_counter() - start


def warm_scoring(sample: Path, versions: Mapping[str, Path]) -> dict[str, object]:
    """Return messages a second with the model loaded, and how far the two versions' results differ."""
    results: dict[Path, dict] = {}

    def rate(checkout: Path) -> float:
        arguments = [sys.executable, "-c", _WARM_SCORING, sample]
        results[checkout] = json.loads(subprocess.check_output(arguments, cwd=checkout))
        return results[checkout]["rate"]

    rates = in_turns(rate, versions)
    before, after = results.values()
    gaps = np.abs(np.subtract(before["abuse"], after["abuse"]))
    changed = {name: int(np.not_equal(before[name], after[name]).sum()) for name in ("flags", "grades")}
    return {
        "messages_a_second": rates,
        "messages": len(gaps),
        "threads": len(after["grades"]),
        "changed": changed,
        "abuse_difference": {"mean": round(gaps.mean(), 4), "largest": round(gaps.max(), 4)},
    }


def profile(sample: Path, folder: Path) -> dict[str, float]:
    """Return each operator's share of the encoder's time, from ONNX Runtime's own profiler."""
    runtime, sessions = load_runtime(), []
    open_session = runtime.InferenceSession

    def profiled(model: bytes, options, **settings):
        options.enable_profiling, options.profile_file_prefix = True, str(folder / "profile")
        sessions.append(open_session(model, options, **settings))
        return sessions[-1]

    with patch.object(runtime, "InferenceSession", profiled):
        list(assess(threads_in(read_files([sample]))))
    times: Counter[str] = Counter()
    for event in json.loads(Path(sessions[0].end_profiling()).read_text(encoding="utf-8")):
        if event["cat"] == "Node":
            times[event["args"]["op_name"]] += event["dur"]
    return {operator: round(time / times.total(), 3) for operator, time in times.most_common()}


if __name__ == "__main__":
    main()
