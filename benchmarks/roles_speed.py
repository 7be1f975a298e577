"""The role stage alone, from scored comments to timelines, on scenarios generated from the demo's lines."""

import argparse
import random
import time
from dataclasses import replace
from datetime import datetime, timedelta

from benchmarks.results import peak_memory_mb, publish
from engine.assessments import Assessment
from engine.demo import SCENARIOS_FOLDER
from engine.roles.scenarios import analyse_scored
from engine.roles.timeline import message_times, sensible_step, timeline
from engine.scoring.pipeline import assess
from engine.threads import Thread
from engine.workspace.files import read_files, threads_in

SCENARIOS = 10
THREAD_SIZE = 500
START = datetime(2025, 1, 1)


def generated(
    model: tuple[Thread, Assessment], comments: int, chance: random.Random
) -> list[tuple[Thread, Assessment]]:
    """Threads that deal out a scored thread's lines to a crowd, three comments a person on average.

    If that thread has a target, each of these has its first writer as one.
    """
    thread, assessment = model
    lines = list(zip(thread.messages, assessment.messages, strict=True))
    scenario = []
    for number in range(comments // THREAD_SIZE):
        drawn = chance.choices(lines, k=THREAD_SIZE)
        messages = tuple(
            replace(
                message,
                id=f"m{index}",
                author=f"u{chance.randrange(comments // 3)}",
                time=START + timedelta(hours=number, seconds=20 * index),
                reply_to=f"m{chance.randrange(index)}" if index and message.reply_to else None,
            )
            for index, (message, _) in enumerate(drawn)
        )
        scores = tuple(replace(score, id=f"m{index}") for index, (_, score) in enumerate(drawn))
        scored = replace(assessment, messages=scores, target=assessment.target and messages[0].author)
        scenario.append((Thread(id=f"t{number}", messages=messages), scored))
    return scenario


def main() -> None:
    """Time the role analysis of ten large generated scenarios, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=1_470_000, help="in all, over ten scenarios")
    size = parser.parse_args().comments // SCENARIOS
    threads = threads_in(read_files(sorted(SCENARIOS_FOLDER.glob("*.jsonl"))))
    models = list(zip(threads, assess(threads), strict=True))
    chance = random.Random(0)
    seconds, comments, participants = 0.0, 0, 0
    for number in range(SCENARIOS):
        scenario = generated(models[number % len(models)], size, chance)
        started = time.perf_counter()
        analysis = analyse_scored(scenario)
        times = message_times(analysis)
        timeline(analysis, times, sensible_step(times))
        seconds += time.perf_counter() - started
        comments += len(analysis.messages)
        participants += len(analysis.people)
    figures = {"comments": comments, "participants": participants, "seconds": round(seconds, 1)}
    publish("roles_speed", figures | {"peak_memory_mb": peak_memory_mb()})


if __name__ == "__main__":
    main()
