import json
from dataclasses import replace

import pandas as pd
import pytest

from engine.assessments import Episode
from engine.casework.case import load_case
from engine.casework.naming import name_target
from engine.roles.analysis import differences, typical_messages
from engine.roles.clusters import Clustering, assign_roles
from engine.roles.features import CATEGORICAL, TRAIT_NAMES
from engine.roles.scenarios import analyse_scored, open_scenario
from engine.scoring.pipeline import assess
from engine.threads import Profile
from tests.builders import make_thread
from tests.cases import add_scored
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


def test_the_elbow_finds_as_many_clusters_as_there_are_kinds_of_people():
    thread, assessment = scored(crowd(spreader=20, calm_analyst=20, sympathetic_bystander=20))
    scores = tuple(
        replace(one, abuse=0.02 * (at % 20 == 0) + at / 1e5) for at, one in enumerate(assessment.messages)
    )
    clusters = analysed((thread, replace(assessment, messages=scores))).clustering.clusters
    assert sorted(one.role for one in clusters) == ["calm_analyst", "spreader", "sympathetic_bystander"]


def test_clusters_that_were_written_down_give_the_same_roles():
    first = analysed(varied_crowd())
    kept = Clustering.from_json(json.loads(json.dumps(first.clustering.to_json(), allow_nan=False)))
    assert kept == first.clustering
    assert analysed(varied_crowd(), clustering=kept, seed=7).people.equals(first.people)


@pytest.mark.parametrize(
    ("shown", "of_cluster", "role"),
    [
        ({}, "zealous_perpetrator", "conforming_bystander"),
        ({"attack": 0.55, "rudeness": 0.4}, "fueling_bystander", "fueling_bystander"),
        ({"attack": 0.9, "rudeness": 0.9}, "fueling_bystander", "zealous_perpetrator"),
        ({"attack": 0.55}, "purposeful_perpetrator", "controlled_perpetrator"),
        ({"reasoning": 0.25}, "calm_analyst", "calm_analyst"),
        ({"sympathy": 0.9}, "calm_analyst", "sympathetic_bystander"),
        ({"sympathy": 0.4}, "conforming_bystander", "sympathetic_bystander"),
    ],
)
def test_a_cluster_settles_unclear_roles_but_makes_no_perpetrator_and_hides_nobody(shown, of_cluster, role):
    traits = pd.DataFrame([shown], columns=list(TRAIT_NAMES), dtype=float).fillna(0.0)
    (found,) = assign_roles(traits, pd.Series([0]), [of_cluster]).itertuples(index=False)
    assert found == (role, 0 if role == of_cluster else -1)


def test_pity_that_scores_like_abuse_is_no_attack():
    people = analysed(scored([("kind", "I feel sorry for her", 0.7), *crowd(conforming_bystander=12)])).people
    assert (people.role["kind"], people.attacks["kind"]) == ("sympathetic_bystander", 0)


def test_a_forward_is_not_held_against_its_sender():
    thread, assessment = scored(crowd(zealous_perpetrator=2, conforming_bystander=12))
    messages = (replace(thread.messages[0], forwarded_from=""), *thread.messages[1:])
    people = analysed((replace(thread, messages=messages), assessment)).people
    assert list(people.side[:2]) == ["neutral", "negative"]


@pytest.mark.parametrize(("others", "target"), [(6, "Hiyo"), (20, None)])
def test_a_crowd_s_target_is_its_case_s_and_nobody_else(others, target):
    """Among twenty attacks on nobody present, three on one commenter make no target, whoever rallies round."""
    named = [(f"foe{at}", "@Hiyo you loser", 0.9) for at in range(3)]
    kind = [(f"friend{at}", "@Hiyo stay strong", 0.0) for at in range(2)]
    lines = [*crowd(zealous_perpetrator=others), ("Hiyo", "please stop", 0.0), *named, *kind]
    thread, assessment = scored(lines, scenario="Crowd")
    episode = Episode(first="m1", last=thread.messages[-1].id, severity="medium", priority=0.5)
    case_id = add_scored(thread, replace(assessment, episodes=(episode,)))

    def targets():
        people = open_scenario("Crowd").analysis.people
        return load_case(case_id).assessment.target, *people.author[people.role == "target"]

    assert targets() == ((target, target) if target else (None,))
    name_target(case_id, "friend0", who="Ana")
    assert targets() == ("friend0", "friend0")


SAID = {
    "zealous_perpetrator": ["what a stupid ugly loser", "你这个恶心的废物"],
    "encouraging_bystander": ["keep going, we are proud of you", "加油，我们支持你"],
    "sympathetic_bystander": ["poor kid, I hope he has someone with him", "かわいそうに、つらかったよね"],
    "calm_analyst": ["客观来说，目前没有证据，只是一方的说法"],
    "spreader": ["已转发，让更多人看到", "mọi người chia sẻ bài này đi"],
    "conforming_bystander": ["希望警方严查", "明日って何曜日だっけ"],
}


@pytest.mark.parametrize("model", [None, "svm"], ids=["with a head", "without one"])
def test_a_real_model_s_crowd_gets_roles_from_what_each_comment_does(model):
    texts = [text for own in SAID.values() for text in own]
    thread = make_thread(*texts, authors=[f"p{at}" for at in range(len(texts))], platform="weibo")
    (assessment,) = assess([thread], model=model)
    assert all((one.behaviours is None) == bool(model) for one in assessment.messages)
    roles = analyse_scored([(thread, replace(assessment, severity="medium"))]).people.role
    assert list(roles) == [role for role, own in SAID.items() for _ in own]


def test_purpose_needs_a_hostile_history_or_several_threads():
    filler, insult = crowd(conforming_bystander=20), CROWD_LINES["zealous_perpetrator"]
    history = {"old": Profile(history=("what an idiot", "I hate her"))}
    first = scored([*filler, *((name, *insult) for name in ("once", "twice", "old"))], profiles=history)
    roles = analysed(first, scored([*filler, ("twice", *insult)])).people.role
    assert list(roles[["once", "twice", "old"]]) == ["zealous_perpetrator", *["purposeful_perpetrator"] * 2]


def test_a_comment_s_you_is_the_poster():
    lines = [("poster", "my song", 0.0), *crowd(zealous_perpetrator=5, conforming_bystander=15)]
    analysis = analysed(scored(lines, id="m1"))
    assert list(analysis.messages.query("attack > 0")["at"]) == ["poster"] * 5
    assert "target" not in set(analysis.people.role), "the assessment names none"
    assert "poster" not in set(analysed(scored(lines, id="comments only")).messages["at"])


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
    members = analysis.people.role == "sympathetic_bystander"
    (difference,) = differences(analysis, members)
    assert (difference.name, difference.inside, difference.outside) == ("Sympathy", 1, 0)
    assert set(typical_messages(analysis, members).text) == {"I feel sorry for her"}


@pytest.mark.parametrize(
    ("lines", "people", "note"),
    [
        ([("a", "hello", 0.0)] * 3, 1, "only one participant"),
        ([(None, "hello", 0.0), (None, "idiot", 0.9)], 2, "Comments without an author: 2"),
        (crowd(conforming_bystander=60), 60, "too alike to cluster"),
        (crowd(conforming_bystander=12), 12, "Too few participants to cluster"),
        ([(f"p{number}", "안녕", None) for number in range(12)], 12, "which count for no role: 12"),
        ([("a", "안녕", None), ("b", "안녕", None)], 2, "which count for no role: 2"),
    ],
)
def test_thin_input_gives_a_note(lines, people, note):
    analysis = analysed(scored(lines))
    assert len(analysis.people) == people
    assert note in " ".join(map(str, analysis.notes))
