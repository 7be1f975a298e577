"""Labelling sets for tests, sorted by a stand-in whose scores are written in the messages."""

import re
from unittest.mock import patch

from engine.assessments import Assessment, MessageScore
from engine.lab.labelling import sets
from engine.workspace import job_process, jobs
from engine.workspace.accounts import SOLE_USER


def _assess(threads, **options):
    """A message that holds "40%" scores 0.4, and any other 0."""
    for thread in threads:
        shares = [re.search(r"(\d+)%", one.text) for one in thread.messages]
        scores = tuple(
            MessageScore(id=one.id, abuse=int(share[1]) / 100 if share else 0.0)
            for one, share in zip(thread.messages, shares, strict=True)
        )
        yield Assessment(
            id=thread.id, model="written@1", language="en", validity="validated", messages=scores
        )


def scoring_as_written():
    return patch("engine.scoring.pipeline.assess", _assess)


def sort(set_id, account=SOLE_USER):
    with scoring_as_written(), patch.object(jobs, "_spawn", job_process.run):
        sets.start_sorting(set_id, account)
    return set_id


def sorted_set(*threads, account=SOLE_USER):
    return sort(sets.make_set("Year 8", threads, account, who=account.name or "Rei"), account)
