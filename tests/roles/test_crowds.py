from dataclasses import replace

import pandas as pd
import pytest

from engine.roles.analysis import assign_roles, differences, typical_messages
from engine.roles.features import CATEGORICAL, TRAIT_NAMES
from engine.threads import Profile
from tests.scenarios import CROWD_LINES, analysed, crowd, scored


def varied_crowd():
    thread, assessment = scored(crowd(**dict.fromkeys(CROWD_LINES, 9)))
    messages = tuple(replace(message, likes=index % 4) for index, message in enumerate(thread.messages))
    return replace(thread, messages=messages), assessment


@pytest.mark.parametrize("seed", [0, 1])
def test_clusters_take_the_roles_that_their_members_were_written_for(seed):
    analysis = analysed(varied_crowd(), seed=seed)
    assert list(analysis.people.role) == [person.split("-")[0] for person in analysis.people.index]
    assert (analysis.people.cluster >= 0).mean() > 0.8
    assert analysis.notes == ()


def test_nobody_becomes_a_perpetrator_by_sharing_a_cluster_with_some():
    traits = pd.DataFrame(0.0, index=list("abcd"), columns=list(TRAIT_NAMES))
    traits.loc[["a", "b", "c"], ["attack", "rudeness"]] = 0.9
    roles = assign_roles(traits, pd.Series(0, index=traits.index))
    assert list(roles.role) == ["zealous_perpetrator"] * 3 + ["conforming_bystander"]
    assert list(roles.cluster) == [0, 0, 0, -1]


def test_purpose_needs_a_hostile_history_or_several_threads():
    filler, insult = crowd(conforming_bystander=20), CROWD_LINES["zealous_perpetrator"]
    history = {"old": Profile(history=("what an idiot", "I hate her"))}
    first = scored([*filler, *((name, *insult) for name in ("once", "twice", "old"))], profiles=history)
    roles = analysed(first, scored([*filler, ("twice", *insult)])).people.role
    assert list(roles[["once", "twice", "old"]]) == ["zealous_perpetrator", *["purposeful_perpetrator"] * 2]


def test_a_poster_whom_the_crowd_attacks_is_the_target():
    lines = [("poster", "my song", 0.0), *crowd(zealous_perpetrator=5, conforming_bystander=15)]
    people = analysed(scored(lines, id="m1")).people
    assert (people.role["poster"], people.attacked["poster"]) == ("target", 5)
    assert "target" not in set(analysed(scored(lines, id="comments only")).people.role)


def test_features_keep_the_papers_shape_and_leave_the_unknown_unknown():
    profile = Profile(gender="f", verified=True, followers=99)
    lines = [("a", "you ugly fat idiot, I hate you", 0.9), ("b", "so happy", 0.0)]
    features = analysed(scored(lines, profiles={"a": profile})).features
    assert list(features.loc["a", list(CATEGORICAL[:4])]) == ["negative", "disgust", "f", "yes"]
    counts = features.loc["a", ["core_insults", "pronouns", "appearance_words", "followers"]].astype(float)
    assert list(counts) == pytest.approx([1.0986, 1.3863, 0.6931, 4.6052], abs=1e-4)  # ln 3, 4, 2 and 100
    assert features.sentiment_score.tolist() == [-3 / 4, 1 / 2]
    assert features.loc["b", ["gender", "verified", "followers", "likes", "negative_history"]].isna().all()


def test_a_role_shows_what_sets_it_apart_and_its_own_messages():
    analysis = analysed(scored(crowd(sympathetic_bystander=5, conforming_bystander=15)))
    (difference,) = differences(analysis, "sympathetic_bystander")
    assert (difference.name, difference.inside, difference.outside) == ("Sympathy", 1, 0)
    assert set(typical_messages(analysis, "sympathetic_bystander").text) == {"I feel sorry for her"}


@pytest.mark.parametrize(
    ("lines", "people", "note"),
    [
        ([("a", "hello", 0.0)] * 3, 1, "only one participant"),
        ([(None, "hello", 0.0), (None, "idiot", 0.9)], 2, "Comments without an author: 2"),
        (crowd(conforming_bystander=60), 60, "too alike to cluster"),
        (crowd(conforming_bystander=12), 12, "Too few participants to cluster"),
        ([(f"p{number}", "안녕", None) for number in range(12)], 12, "only word lists were used: 12"),
        ([("a", "안녕", None), ("b", "안녕", None)], 2, "which count for no role: 2"),
    ],
)
def test_thin_input_gives_a_note(lines, people, note):
    analysis = analysed(scored(lines))
    assert len(analysis.people) == people
    assert note in " ".join(map(str, analysis.notes))
