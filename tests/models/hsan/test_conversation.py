from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

import engine
from engine.lab.data.school import everyday_lines
from engine.lab.training.loop import TrainingLoop
from engine.models.base import (
    ABUSE,
    OUTPUTS,
    Conversation,
    ConversationSet,
    Corpus,
    Example,
    MessageSet,
    TurnLabel,
    prepare_thread,
)
from engine.models.hsan.conversation import structure_of
from engine.models.hsan.conversation_network import batch_of, network_of
from engine.models.hsan.model import HsanEncoder
from engine.models.registry import settings_for
from engine.scoring.pipeline import episode_input, open_model
from tests.builders import make_thread
from tests.tiny_models import CRUEL, KIND, separable_threads, write_tiny_bert

PROTEST, LAUGH = KIND[:2]


def test_the_structure_knows_who_answers_and_who_is_named():
    thread = make_thread(
        "hi", "oi mei", "yes you", "what", authors=["Mei", "Bo", "Bo", "Mei"], minutes=[0, 1, 2, 600]
    )
    structure = structure_of(episode_input(thread, prepare_thread(thread), ()))
    same_author, next_answer, prompt, about = (
        structure.relations[..., at].astype(int).tolist() for at in range(4)
    )
    assert structure.people == ["Mei", "Bo"]
    assert same_author[1] == [0, 1, 1, 0]
    assert (next_answer[0], prompt[2]) == ([0, 1, 0, 0], [1, 0, 0, 0])
    assert next_answer[2] == [0, 0, 0, 0], "ten hours later is no answer"
    assert about[1] == [1, 0, 0, 1]


def paired_chat(random, bullying):
    """The same rude line is an attack if its addressee protests, and banter if they laugh."""
    first, second, third = random.sample("abcde", 3)
    texts = [
        random.choice(KIND[2:]),
        random.choice(CRUEL),
        PROTEST if bullying else LAUGH,
        random.choice(KIND[2:]),
    ]
    labels = [TurnLabel(targets=dict.fromkeys(OUTPUTS, False), stance="neutral")] * 4
    labels[1] = TurnLabel(
        targets={ABUSE: bullying}, stance="attack" if bullying else "banter", aimed_at=second
    )
    thread = make_thread(
        *texts, authors=[third, first, second, third], severity="medium" if bullying else "none"
    )
    return Conversation(
        thread=thread, language="zh", kind="pair", labels=labels, target=second if bullying else None
    )


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    random = Random(0)
    chats = [paired_chat(random, bool(number % 2)) for number in range(160)]
    lines = [
        Example(text=text, language="zh", targets=dict.fromkeys(OUTPUTS, text in CRUEL))
        for text in KIND + CRUEL
    ]
    corpus = Corpus(
        train=separable_threads(8),
        validation=separable_threads(4, 1),
        message_sets=[MessageSet(name="lines", train=lines * 5, validation=lines)],
        conversations=ConversationSet(
            train=chats[8:], validation=chats[:8], plain=(), ordinary=(), vary=lambda chat, _: chat
        ),
    )
    base = write_tiny_bert(tmp_path_factory.mktemp("hub") / "bert")
    return HsanEncoder.fit(corpus, TrainingLoop(), settings_for("hsan-encoder", "quick", {"base": str(base)}))


def episode(model, thread):
    messages = prepare_thread(thread)
    return episode_input(thread, messages, model.score(messages))


@pytest.mark.parametrize("bullying", [True, False])
def test_it_learns_that_the_answer_decides_and_survives_saving(tiny, bullying):
    chat = paired_chat(Random(9), bullying)
    model = HsanEncoder.from_state(tiny.state())
    (grade,) = model.grade([episode(model, chat.thread)])
    rude = grade.in_context[1]
    assert (ABUSE in rude.strengths, rude.stance) == (bullying, chat.labels[1].stance)
    assert rude.aimed_at == chat.labels[1].aimed_at
    assert (grade.probabilities[0] < 0.5) == bullying


def test_padding_changes_no_result(tiny):
    short = episode(tiny, paired_chat(Random(1), True).thread)
    long = episode(tiny, make_thread(*KIND, *CRUEL, authors="abcdefgabc"))
    with torch.no_grad():
        alone, together = (
            network_of(tiny.conversation)(batch_of(batch)[0]) for batch in ([short], [short, long])
        )
    assert together.judged[0, :4].numpy() == pytest.approx(alone.judged[0].numpy(), abs=1e-3)
    assert together.aims[0, :4, :4].softmax(1).numpy() == pytest.approx(
        alone.aims[0].softmax(1).numpy(), abs=1e-3
    )
    assert together.grades[0].numpy() == pytest.approx(alone.grades[0].numpy(), abs=1e-3)


def chat_of(*lines):
    authors, texts = zip(*(line.split(": ", 1) for line in lines), strict=True)
    return make_thread(*texts, authors=authors, minutes=range(len(lines)))


def test_the_default_model_tells_play_from_bullying_by_how_the_others_answer():
    opening = ("Nia: i got 4 out of 20 on the test", "Rex: nia you are so thick")
    play = chat_of(
        *opening, "Nia: says the boy who got 3 😂", "Rex: fair lol", "Nia: revise at mine?", "Rex: yes ❤️"
    )
    hurt = chat_of(
        *opening,
        "Nia: please stop saying that",
        "Joss: he's right, you're useless",
        "Rex: go cry about it",
        "Nia: why me",
    )
    friendly, cruel = engine.score([play, replace(hurt, id="hurt")])
    assert (friendly.severity, friendly.messages[1].flagged, friendly.messages[1].stance) == (
        "none",
        False,
        "banter",
    )
    assert (cruel.target, cruel.messages[1].aimed_at, cruel.messages[2].stance) == ("Nia", "Nia", "protest")
    assert cruel.severity != "none"


def test_the_default_model_reads_a_threat_that_is_split_over_short_lines():
    chat = chat_of(
        "Kip: tomorrow",
        "Kip: after school",
        "Kip: behind the gym",
        "Kip: you're dead",
        "Ola: please leave me alone",
    )
    (result,) = engine.score([chat])
    assert (result.urgent, result.target, result.reasons[0].code) == (True, "Ola", "threat")


def test_a_lone_message_and_a_crowd_are_judged_by_their_own_words():
    text = "you are a worthless idiot"
    crowd = make_thread(text, *["nice photo"] * 11, authors="abcdefghijkl", id="crowd")
    lone, many = (result.messages[0] for result in engine.score([make_thread(text), crowd]))
    own = open_model().model.score(prepare_thread(crowd)[:1])[0].probabilities[ABUSE]
    assert np.allclose([lone.abuse, many.abuse], own)
    assert (lone.flagged, lone.stance, lone.cues, many.stance) == (True, "attack", (), "attack")


@pytest.mark.parametrize("language", ["en", "ja", "vi"])
def test_a_harmless_crowd_is_not_graded_for_its_length(language):
    texts = [line.example.text for line in everyday_lines().validation if line.written_in == language][
        300:600
    ]
    (result,) = engine.score([make_thread(*texts, authors=[f"p{at}" for at in range(300)])])
    assert result.probabilities["none"] > 0.8


def test_the_default_model_finds_distress_in_the_middle_of_a_long_post():
    opening = "We moved house in the spring and I started at a new school, where the lessons are mostly fine."
    closing = "Anyway, my sister is back from college at the weekend and we are supposed to paint the hall."
    middles = (
        "Lately I keep thinking that I would rather be dead.",
        "Lately I keep forgetting my locker key.",
    )
    results = engine.score([f"{opening} {middle} {closing}" for middle in middles])
    assert [result.messages[0].cues for result in results] == [("self_harm",), ()]
