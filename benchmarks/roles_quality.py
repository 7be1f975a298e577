"""How well roles agree with known labels in crowds, chats and role plays, and what the clustering adds."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.results import publish
from engine.assessments import BEHAVIOURS, HOSTILE, Assessment
from engine.lab.clustering.compare import compare, elbow_curve
from engine.lab.clustering.methods import METHODS
from engine.lab.clustering.table import MixedTable
from engine.lab.data import behaviours, corpora, real_text
from engine.lab.data.conversations import written_conversations
from engine.lab.data.dataset import thread_folds
from engine.models.base import Conversation, Example, MessageScorer, prepare
from engine.roles.analysis import Analysis
from engine.roles.clusters import assign_roles, cluster_roles
from engine.roles.conduct import CLEAR
from engine.roles.features import CATEGORICAL, nearest_roles
from engine.roles.scenarios import analyse_scored
from engine.scoring.pipeline import assess, model_version, open_model
from engine.threads import SEVERITIES, Message, Thread
from engine.workspace.files import read_files, threads_in

OWN_CHATS = Path(__file__).parent / "data" / "school_chats.jsonl"
# The roles that agree with each of our labels for a comment.
ROLES_OF = {
    "insult": {"zealous_perpetrator", "controlled_perpetrator", "purposeful_perpetrator"},
    "sneer": {"fueling_bystander"},
    "encourage": {"encouraging_bystander"},
    "sympathise": {"sympathetic_bystander"},
    "analyse": {"calm_analyst"},
    "expect": {"conforming_bystander"},
    "spread": {"spreader"},
    "none": {"conforming_bystander"},
}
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


def crowd(scored: Sequence[Scored]) -> dict[str, object]:
    """Compare the sides with the abusive commenters, taking the threads as one scenario."""
    abusers = {message.author for thread, _ in scored for message in thread.messages if message.abusive}
    people, again = (analyse_scored(scored, seed=seed).people for seed in (0, 1))
    negative, abusive = people.side == "negative", people.author.isin(abusers)
    return {
        "threads": len(scored),
        "participants": len(people),
        "abusive_share": abusive.mean(),
        "negative_share": negative.mean(),
        "negative_who_were_abusive": abusive[negative].mean(),
        "abusive_who_are_negative": negative[abusive].mean(),
        "two_seeds_agree": (people.role == again.role).mean(),
        "roles": people.role.value_counts(normalize=True).to_dict(),
        "clusters": people.member_of.max().item() + 1,
        "role_came_from_cluster": (people.cluster >= 0).mean(),
    }


def comment_behaviours(examples: Sequence[Example]) -> dict[str, object]:
    """Compare the head with our labels, in each language. The baseline gives a behaviour to every comment."""
    saved, messages = open_model(), [prepare(one.text, one.language) for one in examples]
    assert saved.behaviours and isinstance(saved.model, MessageScorer)
    shown = saved.behaviours.predict(messages, saved.model.score(messages))
    found = np.array([[own.get(name, 0) >= CLEAR for name in BEHAVIOURS] for own in shown])
    known = np.array([[one.targets[name] for name in BEHAVIOURS] for one in examples])
    columns = ["precision", "recall", "f1", "comments"]
    table = pd.DataFrame(
        dict(zip(columns, precision_recall_fscore_support(known, found), strict=True)), BEHAVIOURS
    )
    languages = np.array([one.language for one in examples])
    return {
        "comments": dict(Counter(languages.tolist())),
        "by_behaviour": table.assign(baseline_f1=2 / (1 + 1 / known.mean(axis=0))).round(3).to_dict("index"),
        "micro_f1_by_language": {
            str(name): precision_recall_fscore_support(known[own], found[own], average="micro")[2]
            for name in np.unique(languages)
            for own in [languages == name]
        },
    }


def ablation(scenarios: Iterable[Sequence[Scored]]) -> dict[str, object]:
    """Give roles with parts of the method taken away.

    `labels_agree` is over those whose only comment has one of our labels.
    """
    labels = real_text.own_labels("sccd", behaviours.FOLDER / "labels")
    tables = []
    for scored in scenarios:
        analysis = analyse_scored(scored)
        people = analysis.people[analysis.people.role != "target"]
        traits, rows = analysis.traits.loc[people.index], analysis.messages
        shuffled = people.member_of.groupby(traits.attack > 0).transform(np.random.default_rng(0).permutation)
        unread = [
            (thread, replace(one, messages=tuple(replace(own, behaviours={}) for own in one.messages)))
            for thread, one in scored
        ]
        only = rows.drop_duplicates("person", keep=False)
        known = [
            labels.get((scored[int(key)][0].id, id_)) for key, id_ in zip(only.thread, only.id, strict=True)
        ]
        variants = {
            "whole": people.role,
            "without_dek": nearest_roles(traits),
            "random_clusters": assign_roles(traits, shuffled, _roles_of(traits, shuffled).tolist()).role,
            "clusters_alone": people.member_of.map(_roles_of(traits, people.member_of)).fillna(people.role),
            "without_behaviours": analyse_scored(unread).people.role,
        }
        tables.append(pd.DataFrame({**variants, "known": pd.Series(known, only.person)}).loc[people.index])
    table = pd.concat(tables, ignore_index=True)
    labelled = table.dropna(subset="known")
    return {"people": len(table), "labelled": len(labelled)} | {
        name: {
            "roles_changed": (table[name] != table.whole).mean(),
            "conforming": (table[name] == "conforming_bystander").mean(),
            "labels_agree": np.mean(
                [
                    any(role in ROLES_OF[label] for label in known.split())
                    for role, known in zip(labelled[name], labelled.known, strict=True)
                ]
            ),
        }
        for name in table.columns.drop("known")
    }


def _roles_of(traits: pd.DataFrame, members: pd.Series) -> pd.Series:
    return cluster_roles(traits[members >= 0], members[members >= 0])


def table_5(analysis: Analysis, seeds: int) -> dict[str, object]:
    """Compare the paper's methods on all of a scenario's people together, as it does, with K from the elbow."""
    features = analysis.features.loc[:, analysis.features.nunique() > 1].reset_index(drop=True)
    table = MixedTable("scenario", features, [name for name in CATEGORICAL if name in features])
    clusters = elbow_curve(table, seed=0, progress=lambda *_: None).clusters
    methods = [method for method in METHODS.values() if not method.slow]
    medians = compare(table, methods, clusters=clusters, seeds=seeds, progress=lambda *_: None).medians
    indices = medians.set_index("method")[["davies_bouldin", "silhouette", "dunn", "smallest", "cost"]]
    return {"people": len(features), "clusters": clusters, "medians": indices.round(3).to_dict("index")}


@dataclass(frozen=True)
class Expected:
    """Holds the authors who are known to have each part in a chat."""

    target: str | None
    aggressors: Sequence[str]
    defenders: Sequence[str]


def expected_in(chat: Conversation) -> Expected:
    """Read the parts off a chat's stances. An aggressor attacks or joins in more than they defend and comfort."""
    if chat.thread.severity == "none":
        return Expected(None, (), ())
    lines = list(zip(chat.thread.messages, chat.labels, strict=True))
    attacks, defences = (
        Counter(str(message.author) for message, label in lines if label.stance in stances)
        for stances in (HOSTILE, ("defend", "comfort"))
    )
    aggressors = [name for name in attacks - defences if name != chat.target]
    defenders = [name for name in defences if name not in (*aggressors, chat.target)]
    writes = any(message.author == chat.target for message, _ in lines)
    return Expected(chat.target if writes else None, aggressors, defenders)


def chats(threads: Sequence[Thread], expectations: Iterable[Expected]) -> dict[str, str]:
    """Compare the roles found in chats with those that are expected."""
    outcomes: list[tuple[str, bool]] = []
    for pair, expected in zip(score(threads), expectations, strict=True):
        people = analyse_scored([pair]).people.set_index("author")
        negative = people.side == "negative"
        target = [expected.target] if expected.target else []
        outcomes += [("targets_found", people.role[name] == "target") for name in target]
        outcomes += [("aggressors_negative", negative[name]) for name in expected.aggressors]
        outcomes += [
            ("targets_and_defenders_negative", negative[name]) for name in (*target, *expected.defenders)
        ]
        if not expected.aggressors:
            outcomes.append(("friendly_chats_with_a_perpetrator", negative.any()))
    hits, totals = Counter(key for key, hit in outcomes if hit), Counter(key for key, _ in outcomes)
    return {key: f"{hits[key]} of {total}" for key, total in totals.items()}


def school_chats(path: Path) -> dict[str, str]:
    """Measure on a file of chats, each of which says what it expects."""
    records = [json.loads(line)["expect"] for line in path.read_text(encoding="utf-8").splitlines()]
    expected = (Expected(one["target"], one["aggressors"], one["defenders"]) for one in records)
    return chats(threads_in(read_files([path])), expected)


RolePlay = tuple[Thread, Mapping[str, str]]


def cyberagression(data: Path) -> list[RolePlay]:
    """Load the French role plays, each with its players' roles."""
    lines = pd.read_csv(data / "cyberagression" / "messages.csv", dtype=str).dropna(
        subset=["NAME", "TEXT", "ROLE"]
    )
    return [
        (
            _thread(str(name), zip(chat.NAME, chat.TEXT, strict=True)),
            chat.groupby("NAME").ROLE.first().to_dict(),
        )
        for name, chat in lines.groupby("chat")
    ]


def whatsapp_it(data: Path) -> list[RolePlay]:
    """Load the Italian role plays, each with its players' roles."""
    return [
        (_thread(chat["id"], ((one.get("author"), one["text"]) for one in chat["messages"])), chat["roles"])
        for chat in real_text.records(data, "whatsapp-it")
    ]


def _thread(name: str, lines: Iterable[tuple[str | None, str]]) -> Thread:
    messages = (Message(id=str(at), author=author, text=text) for at, (author, text) in enumerate(lines))
    return Thread(id=name, messages=tuple(messages))


def role_plays(plays: Sequence[RolePlay]) -> dict[str, object]:
    """Compare the roles found in role-played chats with those that the players had."""
    frames = []
    for pair, (_, roles) in zip(score([thread for thread, _ in plays]), plays, strict=True):
        people = analyse_scored([pair]).people.dropna(subset="author").set_index("author")
        found = people.side.where(people.side == "negative", "other").mask(people.role == "target", "target")
        frames.append(pd.DataFrame({"found": found, "played": pd.Series(roles)}).dropna())
    both = pd.concat(frames, ignore_index=True)
    known = both.played.map(KNOWN_SIDES)
    return {
        "participants": len(both),
        "agreement": (both.found == known).mean(),
        "majority_baseline": known.value_counts(normalize=True).max(),
        "found_by_played": pd.crosstab(both.found, both.played).to_dict(),
    }


def main() -> None:
    """Measure the quality of the roles on each source, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the public sets")
    parser.add_argument("--chats", type=Path, help="more school chats, each with an `expect` key")
    parser.add_argument("--seeds", type=int, default=5, help="for each method of Table 5")
    arguments = parser.parse_args()
    data, unseen = arguments.data, written_conversations().test
    # Neither the word level nor the behaviours learned from the first fold's test threads.
    sccd = score(thread_folds(corpora.sccd(data))[0].test)
    by_grade = {grade: [pair for pair in sccd if pair[0].severity == grade] for grade in SEVERITIES}
    bullying = [pair for pair in sccd if pair[0].severity != "none"]
    largest = sorted(bullying, key=lambda pair: -len({one.author for one in pair[0].messages}))[:6]
    scenarios = {
        **{f"sccd, every {grade} thread": by_grade[grade] for grade in SEVERITIES[1:]},
        **{f"sccd, {pair[0].id}": [pair] for pair in largest},
        "ptt": score(threads_in(read_files([data / "ptt" / "gossiping.json"]))),
    }
    figures = {
        "model": model_version(),
        "sccd_serious": crowd(by_grade["serious"]),
        "sccd_harmless": crowd(by_grade["none"]),
        "behaviours": comment_behaviours(behaviours.labelled_comments(data).test),
        "ablation": ablation(by_grade.values()),
        "unseen_chats": chats([chat.thread for chat in unseen], map(expected_in, unseen)),
        "own_chats": school_chats(OWN_CHATS),
        "other_chats": school_chats(arguments.chats) if arguments.chats else None,
        "cyberagression": role_plays(cyberagression(data)),
        "whatsapp_it": role_plays(whatsapp_it(data)),
        "table_5": {name: table_5(analyse_scored(one), arguments.seeds) for name, one in scenarios.items()},
    }
    publish("roles_quality", figures)


if __name__ == "__main__":
    main()
