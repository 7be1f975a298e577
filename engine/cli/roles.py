"""Defines `upstander roles`."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.assessments import role_name
from engine.cli.models import ModelOption
from engine.cli.output import JsonOption, print_json_lines, print_table, scoring_progress, tell
from engine.cli.reading import (
    ColumnOption,
    DayOrderOption,
    EncodingOption,
    Files,
    YearOption,
    read_options,
    reading_files,
)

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
    with reading_files(files, read_options(encoding, day_order, year, column)) as parsed_files:
        from engine.roles.records import participant_records
        from engine.roles.scenarios import analyse_files

        with scoring_progress() as progress:
            threads, analysis = analyse_files(parsed_files, model=model, seed=seed, progress=progress)
        tell(*map(str, analysis.notes))
        records = _timeline(analysis) if timeline else participant_records(analysis, threads)
        if as_json:
            print_json_lines(records)
        elif timeline:
            rows = _timeline_rows(records, in_chat=analysis.is_chat)
            print_table(["Time", "Role", "Comments" if analysis.counts_comments else "People", "Share"], rows)
        else:
            print_table(
                ["Participant", "Suggested role", "Side", "Messages", "Attacks", "Evidence"],
                (
                    (
                        r["name"],
                        role_name(r["role"], in_chat=analysis.is_chat),
                        r["side"],
                        r["messages"],
                        r["attacks"],
                        " ".join(r["evidence"]),
                    )
                    for r in records
                ),
            )


def _timeline_rows(records: Sequence[dict[str, Any]], *, in_chat: bool) -> list[tuple[str, str, int, str]]:
    """Return the timeline's rows for people to read, with the roles that share a word added up."""
    people, totals = Counter[tuple[str, str]](), Counter[str]()
    for record in records:
        people[record["time"], role_name(record["role"], in_chat=in_chat)] += record["people"]
        totals[record["time"]] += record["people"]
    return [(time, name, count, f"{count / totals[time]:.0%}") for (time, name), count in people.items()]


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
