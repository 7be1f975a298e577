"""Scores what a notebook hands over, and returns assessments and roles as DataFrames."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import fields
from os import PathLike
from typing import Any

import pandas as pd

from engine.assessments import Assessment, MessageScore
from engine.errors import InputError
from engine.lab.outside_models import open_any_model
from engine.notebook.arguments import as_list, is_several, one_of, path_of, refusal, threads_of
from engine.notebook.display import ShownAssessment, ShownAssessments
from engine.scoring.group_names import with_hurtful_names
from engine.scoring.pipeline import assess_with
from engine.scoring.records import message_record, thread_record
from engine.threads import Thread


def assessed(given: Any, model: object, columns: Mapping[str, str], *, explain: bool) -> ShownAssessments:
    """Return the assessments of strings, rows or threads, each with its thread."""
    name = None if model is None else path_of("model", model, "a model's name or folder")
    threads, saved = threads_of("threads", given, columns), open_any_model(name)
    threads = with_hurtful_names(saved, threads)
    results = assess_with(saved, threads, detail="attribution" if explain else "scores")
    return ShownAssessments(
        ShownAssessment(
            **{one.name: getattr(result, one.name) for one in fields(result)}, thread=thread, scored_by=name
        )
        for thread, result in zip(threads, results, strict=True)
    )


def assessment_frame(given: Any, level: object) -> pd.DataFrame:
    """Return a row for each message or each thread, with the fields of `score --json`."""
    one_of("level", level, ("message", "thread"))
    results = list(given) if is_several(given) else [given]
    for result in (one for one in results if not isinstance(one, Assessment)):
        raise refusal("assessments", result, "what `engine.score` returns")
    explained = any(score.sentences for result in results for score in result.messages)
    # An empty frame still has its columns.
    blank = Assessment(id="", model="", language="", validity="not_assessed", messages=(MessageScore(id=""),))
    rows = [row for result in results for row in _rows(result, level == "thread", explained)]
    return pd.DataFrame(rows, columns=list(next(_rows(blank, level == "thread", explained))))


def _rows(result: Assessment, as_thread: bool, explained: bool) -> Iterator[dict[str, Any]]:
    thread = getattr(result, "thread", None) or Thread(id=result.id, messages=())
    if as_thread:
        yield thread_record(thread, result, explained=explained)
        return
    for at, score in enumerate(result.messages):
        message = thread.messages[at] if thread.messages else None
        written = {"author": message and message.author, "text": message and message.text}
        yield {"thread": result.id, "id": score.id, **written, **message_record(score, explained)}


def role_frame(given: Any, model: object, columns: Mapping[str, str], *, seed: int) -> pd.DataFrame:
    """Return a row for each participant of some files, rows or threads, with the fields of `roles --json`."""
    from engine.readers import ReadOptions
    from engine.roles.records import participant_records
    from engine.roles.scenarios import analyse_files, analyse_scored
    from engine.workspace.cases import author_scope
    from engine.workspace.files import read_files
    from engine.workspace.models import locate

    folder = None if model is None else str(locate(path_of("model", model, "a model's name or folder")))
    parts = as_list(given)
    if parts and all(isinstance(one, str | PathLike) for one in parts):
        files = list(read_files([path_of("threads", one) for one in parts], ReadOptions(columns=columns)))
        threads, analysis = analyse_files(files, model=folder, seed=seed, progress=lambda *_: None)
    else:
        results = assessed(
            given if isinstance(given, pd.DataFrame) else parts, folder, columns, explain=False
        )
        scored = [(result.thread, result) for result in results if result.thread]
        threads = [thread for thread, _ in scored]
        if not any(len(thread.messages) > 1 for thread in threads):
            raise InputError(
                "Roles need a conversation: give threads, or a DataFrame with `thread` and `author`."
            )
        scopes = [
            author_scope(one, one.source.hash if one.source else "", platform_wide=False) for one in threads
        ]
        analysis = analyse_scored(scored, scopes=scopes, seed=seed)
    for note in analysis.notes:
        warnings.warn(str(note), stacklevel=3)
    return pd.DataFrame(participant_records(analysis, threads))
