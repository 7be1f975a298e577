import shutil
from dataclasses import replace
from random import Random

import pytest

from engine.casework import decisions, retention
from engine.casework.case import list_cases
from engine.casework.importing import add_reading
from engine.errors import ModelError
from engine.lab.data.sources import own_cases
from engine.lab.jobs import start_adapting, switch_inbox_model
from engine.lab.training import adapt, fine_tune
from engine.lab.training.train import write_cards
from engine.models.base import ABUSE, Example, prepare, prepare_thread
from engine.models.card import read_card
from engine.models.registry import DEFAULT_MODEL, folder_of
from engine.readers import ReadOptions
from engine.scoring import pipeline
from engine.workspace import jobs
from engine.workspace.files import read_upload
from engine.workspace.models import choose_inbox_model, chosen_inbox_model, inbox_model, locate, own_folder
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import add, thread_file

TOPICS = ["the trip", "lunch", "the match", "the play", "maths", "the party", "art club", "the bus"]
NAMES = ["Sam", "Alex", "Kim", "Jo", "Lee", "Max", "Ren", "Ari"]
ELSEWHERE = {
    "zh": ["你再告訴老師，我就打死你", "你這個噁心的白痴", "明天一起吃飯吧"],
    "ja": ["もう生きていたくない", "お前ほんとキモい", "明日は図書館に行くよ"],
    "vi": ["mày là đồ ngu", "mai đi học nhóm nhé"],
}

PLAIN_BULLYING = make_thread(
    "here are my notes",
    "Tess you ugly freak, everyone hates you",
    "please stop",
    authors=["Tess", "Bram", "Tess"],
)


def chat(number):
    """In every other chat, a harmless word is this school's slur."""
    random = Random(number)
    slurs = [
        f"{name} is a teapot at {topic}" for name, topic in zip(NAMES, random.sample(TOPICS, 8), strict=True)
    ]
    plain = [f"{random.choice(NAMES)} is at {topic} on day {number}" for topic in random.sample(TOPICS, 5)]
    return make_thread(*(random.sample(slurs, 3) + plain[:2] if number % 2 else plain), id=f"t{number}")


@pytest.fixture
def rated():
    add(*map(chat, range(16)))
    for case in list_cases():
        bullying = int(case.thread_id[1:]) % 2
        decisions.overrule_grade(case.id, "medium" if bullying else "none", "We know this class", who="Ana")
        for message_id in ("m1", "m2", "m3") if bullying else ():
            decisions.overrule_message(case.id, message_id, flagged=True, reason="A slur here", who="Ana")


def test_the_adapted_model_learns_the_school_s_word_keeps_its_cues_and_can_be_undone(
    rated, inline_jobs, monkeypatch
):
    monkeypatch.setattr(fine_tune, "REHEARSED_LINES", 150)
    monkeypatch.setattr(fine_tune, "REHEARSED_CHATS", 20)
    monkeypatch.setattr(adapt, "CHECKED_LINES", 60)
    source = own_cases()
    job = jobs.get_job(start_adapting(source, source.load()))
    assert job.state == "done", job.note
    grades = adapt.Adapted.from_json(jobs.result_of(job.id)).checks["Grades of held-out cases"]
    assert [row.predicted[1] for row in grades.rows] == [row.truth for row in grades.rows]

    models = [pipeline.open_model(name).model for name in (None, str(own_folder("adapted-1")))]
    assert models[1].reads_conversations
    new = next(pipeline.assess([chat(41)], model=str(own_folder("adapted-1"))))
    assert [one.flagged for one in new.messages] == [True, True, True, False, False]
    texts = [prepare(text, "en") for text in ("Pat is a teapot", "Sam is at lunch")]
    assert [ABUSE in one.strengths for one in models[1].score(texts)] == [True, False]
    others = [prepare(text, language) for language, own in ELSEWHERE.items() for text in own]
    for before, after in zip(*(model.score(others) for model in models), strict=True):
        assert after.strengths.keys() == before.strengths.keys()
        assert after.probabilities == pytest.approx(
            before.probabilities | {ABUSE: after.probabilities[ABUSE]}, abs=1e-4
        )
    crowd = make_thread("加油，我们支持你", "你这个恶心的废物", platform="weibo")
    bundled, adapted = (
        [one.behaviours for one in next(pipeline.assess([crowd], model=name)).messages]
        for name in (None, str(own_folder("adapted-1")))
    )
    assert [max(own, key=own.get) for own in adapted] == ["encourage", "insult"]
    assert adapted == [pytest.approx(own, abs=0.05) for own in bundled]

    versions = {name: pipeline.model_version(str(locate(name))) for name in ("adapted-1", DEFAULT_MODEL)}
    for number, (name, version) in enumerate(versions.items(), 20):
        switch_inbox_model(name)
        add_reading(read_upload(thread_file(chat(number)), "new.jsonl", ReadOptions()))
        assert {case.model for case in list_cases()} == {version}
    assert sum(case.severity == "medium" for case in list_cases() if int(case.thread_id[1:]) < 16) == 8
    assert retention.delete_cases([case.id for case in list_cases()], who="Kim").models == [
        str(own_folder("adapted-1"))
    ]


def test_a_run_that_is_cancelled_while_it_is_tested_leaves_no_model(rated, inline_jobs, monkeypatch):
    def cancel(*_arguments, **_options):
        raise KeyboardInterrupt

    monkeypatch.setattr(fine_tune, "fine_tune", lambda model, *_lessons: model)
    monkeypatch.setattr(adapt, "compare_models", cancel)
    source = own_cases()
    assert jobs.get_job(start_adapting(source, source.load())).state == "cancelled"
    assert list(own_folder("adapted-1").parent.iterdir()) == []
    assert retention.delete_cases([case.id for case in list_cases()], who="Kim").models == []


def test_an_untested_model_that_the_first_release_left_can_t_run_the_inbox():
    folder = shutil.copytree(folder_of(DEFAULT_MODEL), own_folder("adapted-1"))
    write_cards(replace(read_card(folder), training={"adapted_from": DEFAULT_MODEL}, figures={}), folder)
    with pytest.raises(ModelError, match="never tested"):
        choose_inbox_model("adapted-1")


def labelled_chat(number):
    thread = chat(number)
    messages = tuple(replace(one, abusive="teapot" in one.text) for one in thread.messages)
    return replace(thread, messages=messages, severity="medium" if number % 2 else "none")


def adapted_to(threads, model=None):
    school = [
        Example(text=text, language=code, targets={}) for code, own in ELSEWHERE.items() for text in own
    ]
    episodes = [range(len(thread.messages)) for thread in threads]
    return fine_tune.fine_tune(
        model or pipeline.open_model().model,
        threads,
        episodes,
        school,
        [PLAIN_BULLYING],
        0,
        lambda *_: None,
    )


def verdict(model, thread):
    return next(pipeline.assess_with(replace(pipeline.open_model(), model=model), [thread]))


def test_labelled_messages_alone_move_the_flags_in_a_new_chat():
    before = pipeline.open_model().model
    after = adapted_to([replace(labelled_chat(number), severity=None) for number in range(12)])
    flags = [[one.flagged for one in verdict(model, chat(41)).messages] for model in (before, after)]
    assert flags[0] != flags[1] == [True, True, True, False, False]
    assert verdict(after, PLAIN_BULLYING).messages[1].flagged
    assert (
        after.conversation.weights["classify.weight"] == before.conversation.weights["classify.weight"]
    ).all()


@pytest.mark.parametrize(
    ("platform", "moved", "spared"),
    [("line", "conversation", "sentences"), ("weibo", "sentences", "conversation")],
)
def test_grades_alone_move_the_level_that_grades_their_kind_of_thread(platform, moved, spared):
    before = pipeline.open_model().model
    threads = [replace(chat(number), platform=platform, severity="serious") for number in range(0, 26, 2)]
    after = adapted_to(threads[1:])
    assert verdict(before, threads[0]).severity != verdict(after, threads[0]).severity == "serious"
    same = [
        (
            getattr(after, one).weights["classify.weight"] == getattr(before, one).weights["classify.weight"]
        ).all()
        for one in (moved, spared)
    ]
    assert same == [False, True]


def test_a_model_without_a_conversation_level_learns_the_grades_of_chats_at_its_sentence_level():
    bundled = pipeline.open_model().model
    before = type(bundled)(bundled.scorer, bundled.sentences, bundled.crowd_context)
    after = adapted_to([replace(chat(number), severity="slight") for number in range(2, 26, 2)], before)
    assert not after.reads_conversations and verdict(after, chat(0)).severity == "slight"


def abuse(scores):
    return [one.probabilities[ABUSE] for one in scores]


def test_the_grade_learns_from_the_scores_that_a_new_thread_would_get(monkeypatch):
    taught = []
    monkeypatch.setattr(
        fine_tune, "_with_conversation_shifted", lambda network, lessons: taught.append(lessons) or network
    )
    threads = [labelled_chat(number) for number in range(1, 10)]
    adapted_to(threads)
    stranger = adapted_to([thread for at, thread in enumerate(threads) if at % 3])
    first_thread = taught[0][0].episode.scores
    assert abuse(first_thread) == pytest.approx(abuse(stranger.score(prepare_thread(threads[0]))), abs=1e-3)


def test_one_stray_message_doesn_t_change_its_language():
    stray = make_thread(ELSEWHERE["vi"][1], id="stray")
    stray = replace(stray, messages=(replace(stray.messages[0], abusive=True),))
    after = adapted_to([*map(labelled_chat, range(12)), stray])
    texts = [prepare(text, "vi") for text in ELSEWHERE["vi"]]
    assert abuse(after.score(texts)) == pytest.approx(
        abuse(pipeline.open_model().model.score(texts)), abs=1e-5
    )


def test_a_model_without_the_cues_can_t_run_the_inbox():
    shutil.copytree(folder_of("svm"), own_folder("svm-1"))
    with pytest.raises(ModelError, match="know every cue"):
        choose_inbox_model("svm-1")


def test_the_inbox_falls_back_to_the_bundled_model_when_its_own_is_missing():
    set_setting("inbox_model", "adapted-7")
    assert (chosen_inbox_model(), inbox_model()) == ("adapted-7", DEFAULT_MODEL)
