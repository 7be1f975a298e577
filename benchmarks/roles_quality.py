"""How well sides and targets agree with known labels: Weibo crowds, school chats and French role plays."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.results import publish
from engine.assessments import Assessment
from engine.lab.data import corpora
from engine.lab.data.dataset import thread_folds
from engine.roles.scenarios import analyse_scored
from engine.scoring.pipeline import assess, model_version
from engine.threads import Message, Thread
from engine.workspace.files import read_files, threads_in

OWN_CHATS = Path(__file__).parent / "data" / "school_chats.jsonl"
KNOWN_SIDES = {
    "bully": "negative",
    "bully_support": "negative",
    "victim": "target",
    "victim_support": "other",
    "conciliator": "other",
}

Scored = tuple[Thread, Assessment]


def score(threads: Sequence[Thread]) -> list[Scored]:
    """Return each thread with the default model's assessment of it."""
    return list(zip(threads, assess(threads), strict=True))


def crowd(scored: Sequence[Scored]) -> dict[str, float]:
    """The threads as one scenario, and each as a scenario of its own."""
    abusers = {message.author for thread, _ in scored for message in thread.messages if message.abusive}
    people, again = (analyse_scored(scored, seed=seed).people for seed in (0, 1))
    negative, abusive = people.side == "negative", people.author.isin(abusers)
    alone = [[analyse_scored([pair], seed=seed).people.role for seed in (0, 1)] for pair in scored[:20]]
    return {
        "threads": len(scored),
        "participants": len(people),
        "abusive_share": abusive.mean(),
        "negative_share": negative.mean(),
        "negative_who_were_abusive": abusive[negative].mean(),
        "abusive_who_are_negative": negative[abusive].mean(),
        "two_seeds_agree": (people.role == again.role).mean(),
        "roles": people.role.nunique(),
        "role_came_from_cluster": (people.cluster >= 0).mean(),
        "single_threads_two_seeds_agree": pd.concat([one == other for one, other in alone]).mean(),
        "single_threads_median_roles": np.median([one.nunique() for one, _ in alone]),
    }


def school_chats(path: Path) -> dict[str, str]:
    """Compare the roles found in school chats with those that each chat expects."""
    expectations = [json.loads(line)["expect"] for line in path.read_text(encoding="utf-8").splitlines()]
    outcomes: list[tuple[str, bool]] = []
    for pair, expected in zip(score(threads_in(read_files([path]))), expectations, strict=True):
        people = analyse_scored([pair]).people.set_index("author")
        negative = people.side == "negative"
        target = [expected["target"]] if expected["target"] else []
        outcomes += [("targets_found", people.role[name] == "target") for name in target]
        outcomes += [("aggressors_negative", negative[name]) for name in expected["aggressors"]]
        outcomes += [
            ("targets_and_defenders_negative", negative[name]) for name in target + expected["defenders"]
        ]
        if not expected["aggressors"]:
            outcomes.append(("friendly_chats_with_a_perpetrator", negative.any()))
    hits, totals = Counter(key for key, hit in outcomes if hit), Counter(key for key, _ in outcomes)
    return {key: f"{hits[key]} of {total}" for key, total in totals.items()}


def role_plays(path: Path) -> dict[str, object]:
    """Compare the roles found in role-played chats with those that the players had."""
    lines = pd.read_csv(path, dtype=str).dropna(subset=["NAME", "TEXT", "ROLE"])
    chats = dict(list(lines.groupby("chat")))
    threads = [
        Thread(
            id=name,
            messages=tuple(
                Message(id=str(row.Index), author=row.NAME, text=row.TEXT) for row in chat.itertuples()
            ),
        )
        for name, chat in chats.items()
    ]
    scored = score(threads)
    frames = []
    for thread, assessment in scored:
        people = analyse_scored([(thread, assessment)]).people.set_index("author")
        found = people.side.where(people.side == "negative", "other").mask(people.role == "target", "target")
        known = chats[thread.id].groupby("NAME").ROLE.first().map(KNOWN_SIDES)
        frames.append(pd.DataFrame({"found": found, "known": known}))
    both = pd.concat(frames)
    return {
        "participants": len(both),
        "chats_that_the_model_read": sum(assessment.validity != "not_assessed" for _, assessment in scored),
        "agreement": (both.found == both.known).mean(),
        "majority_baseline": both.known.value_counts(normalize=True).max(),
        "found_by_known": pd.crosstab(both.found, both.known).to_dict(),
    }


def main() -> None:
    """Measure the quality of the roles on each source, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds sccd/ and cyberagression/")
    parser.add_argument("--chats", type=Path, help="more school chats, each with an `expect` key")
    arguments = parser.parse_args()
    # The bundled models never saw the first fold's test threads.
    sccd = thread_folds(corpora.sccd(arguments.data))[0].test
    figures = {
        "model": model_version(),
        "sccd_serious": crowd(score([thread for thread in sccd if thread.severity == "serious"])),
        "sccd_harmless": crowd(score([thread for thread in sccd if thread.severity == "none"])),
        "own_chats": school_chats(OWN_CHATS),
        "other_chats": school_chats(arguments.chats) if arguments.chats else None,
        "cyberagression": role_plays(arguments.data / "cyberagression" / "messages.csv"),
    }
    publish("roles_quality", figures)


if __name__ == "__main__":
    main()
