"""Defines `upstander roles`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli.models import ModelOption
from engine.cli.output import JsonOption, print_json_lines, print_table, scoring_progress, tell
from engine.cli.reading import ColumnOption, DayOrderOption, EncodingOption, Files, YearOption, reading_files
from engine.roles.definitions import ROLES, TARGET
from engine.threads import Thread

if TYPE_CHECKING:
    from engine.roles.analysis import Analysis

app = typer.Typer()


@app.command()
def roles(
    files: Files,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The clustering's random seed.")] = 0,
    timeline: Annotated[bool, typer.Option("--timeline", help="Count each role over time instead.")] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
) -> None:
    """Suggest a role for each participant of the files, taken as one scenario. Stores nothing."""
    with reading_files(files, encoding, day_order, year, column) as parsed_files:
        from engine.roles.scenarios import analyse_files

        with scoring_progress() as progress:
            threads, analysis = analyse_files(parsed_files, model=model, seed=seed, progress=progress)
        tell(*map(str, analysis.notes))
        records = _timeline(analysis) if timeline else _participants(analysis, threads)
        if as_json:
            print_json_lines(records)
        elif timeline:
            rows = ((r["time"], ROLES[r["role"]].name, r["people"], f"{r['share']:.0%}") for r in records)
            print_table(["Time", "Role", "Comments" if analysis.counts_comments else "People", "Share"], rows)
        else:
            print_table(
                ["Participant", "Suggested role", "Side", "Messages", "Attacks", "Evidence"],
                (
                    (
                        r["name"],
                        ROLES[r["role"]].name,
                        r["side"],
                        r["messages"],
                        r["attacks"],
                        " ".join(r["evidence"]),
                    )
                    for r in records
                ),
            )


def _participants(analysis: "Analysis", threads: Sequence[Thread]) -> list[dict[str, Any]]:
    evidence = defaultdict(list)
    for person, key, message_id in analysis.evidence().itertuples(index=False):
        evidence[person].append((threads[int(key)].id, message_id))
    return [
        {
            "author": row.author if isinstance(row.author, str) else None,
            "name": row.name if isinstance(row.name, str) else None,
            "role": row.role,
            "side": row.side,
            "target": row.role == TARGET,
            "evidence": [message_id for _, message_id in evidence[row.Index]],
            "evidence_threads": [thread_id for thread_id, _ in evidence[row.Index]],
            "messages": row.messages,
            "attacks": row.attacks,
            "cluster": row.cluster if row.cluster >= 0 else None,
        }
        for row in analysis.people.itertuples()
    ]


def _timeline(analysis: "Analysis") -> list[dict[str, Any]]:
    from engine.roles.timeline import message_times, sensible_step, timeline

    times = message_times(analysis)
    if times.empty:
        return []
    return [
        {
            "time": time.replace(tzinfo=analysis.zone).isoformat(),
            "role": role,
            "people": people,
            "share": share,
        }
        for time, role, people, share in timeline(analysis, times, sensible_step(times)).itertuples(
            index=False
        )
    ]
