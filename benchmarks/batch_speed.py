"""CHNCI from files to role timelines, whole and a tenth of it, against `upstander score` on that tenth."""

import argparse
import csv
import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.results import publish
from engine.scoring.pipeline import model_version

ENCODING = "gb18030"
ESTIMATED = (1_470_000, 100_000_000)
SAMPLE_SECONDS = 0.25


def cut(source: Path, target: Path, share: float) -> Path:
    """The first rows of every incident."""
    target.mkdir()
    for file in sorted(source.rglob("*.csv")):
        with file.open(encoding=ENCODING, newline="") as text:
            headings, *rows = csv.reader(text)
        with (target / file.name).open("w", encoding=ENCODING, newline="") as text:
            csv.writer(text).writerows([headings, *rows[: max(round(share * len(rows)), 1)]])
    return target


def measure(scratch: Path, *arguments: object) -> tuple[float, int, str]:
    """A command's seconds, its peak of resident megabytes over all its processes together, and its output."""
    command = [sys.executable, "-m", "engine.cli", *map(str, arguments)]
    environment = os.environ | {"UPSTANDER_WORKSPACE": str(scratch / "workspace")}
    peak, start = 0, time.perf_counter()
    with (scratch / "out").open("w") as out, (scratch / "err").open("w") as err:
        process = psutil.Popen(command, stdout=out, stderr=err, env=environment)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in tree))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise RuntimeError((scratch / "err").read_text(encoding="utf-8")[-2000:])
    seconds = time.perf_counter() - start
    print(f"{arguments[0]}: {seconds:.1f} s, {peak / 1e6:.0f} MB", file=sys.stderr)
    return seconds, round(peak / 1e6), (scratch / "out").read_text(encoding="utf-8")


def to_timelines(files: Path, out: Path) -> dict[str, float]:
    """Run `batch` and then `roles --timeline` on the files, and return their counts, time and memory."""
    scoring, scoring_peak, _ = measure(out.parent, "batch", files, "--out", out)
    roles, roles_peak, timeline = measure(out.parent, "roles", out, "--timeline", "--json")
    totals = json.loads((out / "batch.json").read_text(encoding="utf-8"))["totals"]
    return {
        "threads": totals["threads"],
        "comments": totals["messages"],
        "set_aside": sum(totals["set_aside"].values()),
        "comments_in_timeline": sum(json.loads(line)["people"] for line in timeline.splitlines()),
        "batch_seconds": round(scoring, 1),
        "batch_peak_mb": scoring_peak,
        "roles_seconds": round(roles, 1),
        "roles_peak_mb": roles_peak,
        "seconds": round(scoring + roles, 1),
        "comments_a_second": round(totals["messages"] / (scoring + roles)),
        "output_mb": round(sum(file.stat().st_size for file in out.rglob("*.parquet")) / 1e6, 1),
    }


def plain_score(files: Path, batch: Path) -> dict[str, float]:
    """Its start is taken off its time, as it would hardly count over the whole set."""
    (line := batch.parent / "line.csv").write_text("text\n明天的集合是幾點\n", encoding="utf-8")
    start, _, _ = measure(batch.parent, "score", line, "--json")
    seconds, peak, printed = measure(batch.parent, "score", *sorted(files.iterdir()), "--json")
    # A batch scores a repeated thread once.
    threads = [json.loads(line) for line in dict.fromkeys(printed.splitlines())]
    comments = sum(len(json.loads(line)["messages"]) for line in printed.splitlines())
    abuse = pd.Series([message["abuse"] for thread in threads for message in thread["messages"]], dtype=float)
    severities = pd.read_parquet(batch / "threads").severity.fillna("")
    return {
        "seconds": round(seconds, 1),
        "start_seconds": round(start, 1),
        "peak_mb": peak,
        "comments_a_second": round(comments / (seconds - start)),
        "largest_difference_from_batch": round(
            (pd.read_parquet(batch / "messages").abuse - abuse).abs().max(), 6
        ),
        "grades_that_differ": int((severities != [thread["severity"] or "" for thread in threads]).sum()),
    }


def main() -> None:
    """Measure the way from CHNCI's files to role timelines, and publish the figures of a whole run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds chnci/")
    parser.add_argument("--share", type=float, default=1, help="try it on less, and publish nothing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, files = Path(folder), arguments.data / "chnci"
        if arguments.share < 1:
            files = cut(files, scratch / "files", arguments.share)
        tenth = to_timelines(cut(files, scratch / "tenth-files", 0.1), scratch / "tenth")
        score = plain_score(scratch / "tenth-files", scratch / "tenth")
        whole = to_timelines(files, scratch / "whole")
        figures = {
            "model": model_version(),
            "whole": whole,
            "tenth": tenth,
            "score_on_tenth": score,
            "share_of_score_s_speed": round(whole["comments_a_second"] / score["comments_a_second"], 2),
            "times_as_long_as_tenth": round(whole["seconds"] / tenth["seconds"], 1),
            "estimated_hours": {
                size: round(size / whole["comments_a_second"] / 3600, 1) for size in ESTIMATED
            },
        }
        publish("batch_speed", figures, *[scratch] * (arguments.share < 1))


if __name__ == "__main__":
    main()
