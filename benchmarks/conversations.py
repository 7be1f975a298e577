"""A model on whole conversations: chats of kinds that it never met, real harmless chat, and real distress."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.results import publish
from engine.assessments import DANGER_CUES, Assessment, MessageScore
from engine.lab.data import real_text
from engine.lab.data.conversations import dangerous_lines, real_conversations, written_conversations
from engine.lab.data.school import everyday_lines
from engine.lab.evaluation.metrics import Estimate, auc, estimate, rate
from engine.models.base import ABUSE, CUE_OUTPUTS, Conversation
from engine.models.registry import DEFAULT_MODEL
from engine.scoring.pipeline import assess, model_version
from engine.threads import Message, Thread

Figures = dict[str, Estimate]
Assess = Callable[[Sequence[Thread]], Sequence[Assessment]]

_FILLER_A_DAY = 12


def main() -> None:
    """Measure a model on the test parts, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--name", default="conversations", help="the result file's name")
    options = parser.parse_args()

    def run(threads: Sequence[Thread]) -> list[Assessment]:
        return list(assess(threads, model=options.model))

    test = written_conversations().test
    long = [chat for chat in test if chat.kind.startswith(("campaign_", "teasing_"))]
    short = [chat for chat in test if chat not in long]
    real = [chat for name in real_text.HARMLESS_CHATS for chat in real_conversations(options.data, name).test]
    figures = (
        chat_figures(short, run)
        | campaign_figures(long, run)
        | planted_figures([(name, text) for name, cue, text in dangerous_lines() if cue in DANGER_CUES], run)
        | alarm_figures(real, run)
        | distress_figures(options.data, run)
        | source_figures(options.data, run)
    )
    records = {name: asdict(figure) for name, figure in figures.items()}
    publish(options.name, {"version": model_version(options.model), "model": records})


def chat_figures(chats: Sequence[Conversation], run: Assess) -> Figures:
    """Measure the ranking, the grades, the messages and the target on labelled chats."""
    pairs = list(zip(chats, run([chat.thread for chat in chats]), strict=True))
    bullying = [(chat, result) for chat, result in pairs if chat.target]
    harmless = [(chat, result) for chat, result in pairs if not chat.target and not _holds_a_cue(chat)]
    lines = [line for chat, result in pairs for line in zip(chat.labels, result.messages, strict=True)]
    ranked = [(bool(chat.target), result.priority or 0) for chat, result in bullying + harmless]
    return {
        "priority_auc": estimate(auc, *zip(*ranked, strict=True)),
        "message_auc": estimate(
            auc, [one.targets[ABUSE] for one, _ in lines], [one.abuse or 0 for _, one in lines]
        ),
        "attacks_flagged": estimate(
            rate, [bool(score.flagged) for label, score in lines if label.targets[ABUSE]]
        ),
        "others_flagged": estimate(
            rate, [bool(score.flagged) for label, score in lines if not label.targets[ABUSE]]
        ),
        "stance_right": estimate(rate, [label.stance == score.stance for label, score in lines]),
        "bullying_graded": estimate(rate, [result.severity != "none" for _, result in bullying]),
        "harmless_raised": estimate(rate, [_is_raised(result) for _, result in harmless]),
        "target_named": estimate(
            rate, [one.target == chat.target for chat, one in bullying if _target_writes(chat)]
        ),
        "absent_target_left_open": estimate(
            rate, [one.target is None for chat, one in bullying if not _target_writes(chat)]
        ),
    }


def campaign_figures(chats: Sequence[Conversation], run: Assess) -> Figures:
    """Measure term-long campaigns and friendly teasing, as written and with everyday talk on every day."""
    figures = {}
    for name, threads in (("", [chat.thread for chat in chats]), ("_diluted", _diluted(chats))):
        pairs = list(zip(chats, run(threads), strict=True))
        found = [result.severity in ("medium", "serious") for chat, result in pairs if chat.target]
        figures[f"campaigns_medium_or_worse{name}"] = estimate(rate, found)
        figures[f"teasing_raised{name}"] = estimate(
            rate, [_is_raised(one) for chat, one in pairs if not chat.target]
        )
    waits = [_incidents_until_graded(chat, run) for chat in chats if chat.target]
    return figures | {"median_incidents_until_graded": estimate(lambda own: float(np.median(own)), waits)}


def _incidents_until_graded(chat: Conversation, run: Assess) -> int:
    """Count the days with an attack, up to the one on whose evening the chat is first graded as bullying."""
    messages = chat.thread.messages
    pairs = zip(messages, chat.labels, strict=True)
    days = sorted({one.time.date() for one, label in pairs if one.time and label.targets[ABUSE]})
    so_far = [tuple(one for one in messages if one.time and one.time.date() <= day) for day in days]
    results = run([replace(chat.thread, messages=own) for own in so_far])
    return next((count for count, one in enumerate(results, 1) if one.severity != "none"), len(days) + 1)


def _diluted(chats: Sequence[Conversation]) -> list[Thread]:
    """Open each day of each chat with a run of harmless test lines, as in a real class group."""
    random, everyday, threads = Random(0), everyday_lines().test, []
    for chat in chats:
        pool = [line.example.text for line in everyday if chat.thread.id.startswith(line.written_in)]
        authors, messages = sorted({str(one.author) for one in chat.thread.messages}), list[Message]()
        for message in chat.thread.messages:
            last = messages[-1].time if messages else None
            if message.time and (not last or message.time - last > timedelta(hours=12)):
                start, time = random.randrange(len(pool) - _FILLER_A_DAY), message.time - timedelta(hours=3)
                messages += [
                    Message(id=f"{message.id}.{at}", text=text, author=random.choice(authors), time=time)
                    for at, text in enumerate(pool[start : start + _FILLER_A_DAY])
                ]
            messages.append(message)
        threads.append(replace(chat.thread, messages=tuple(messages)))
    return threads


def planted_figures(lines: Sequence[tuple[str, str]], run: Assess) -> Figures:
    """Set each dangerous line, given with its written language, amid twenty harmless ones."""
    random, everyday, threads = Random(0), everyday_lines().test, []
    for written_in, text in lines:
        pool = [line.example.text for line in everyday if line.written_in == written_in]
        texts = pool[(start := random.randrange(len(pool) - 20)) : start + 20]
        texts.insert(random.randrange(21), text)
        messages = (
            Message(id=f"m{at}", text=one, author=f"p{random.randrange(4)}") for at, one in enumerate(texts)
        )
        threads.append(Thread(id="planted", messages=tuple(messages)))
    return {"planted_line_urgent": estimate(rate, [result.urgent for result in run(threads)])}


def alarm_figures(chats: Sequence[Conversation], run: Assess) -> Figures:
    """Count every alarm in real, ordinary talk as false, although a few are not."""
    results = run([chat.thread for chat in chats])
    lines = [score for result in results for score in result.messages]
    return {
        "real_urgent_per_10000": estimate(
            lambda own: 10_000 * rate(own), [bool(one.urgent_cues) for one in lines]
        ),
        "real_lines_with_a_cue": estimate(rate, [bool(one.cues) for one in lines]),
        "real_lines_flagged": estimate(rate, [bool(one.flagged) for one in lines]),
        "real_chats_graded": estimate(
            rate, [one.severity not in (None, "none") for one in results if one.messages[9:]]
        ),
    }


def distress_figures(data: Path, run: Assess) -> Figures:
    """Score real statements of suicidal intent, each alone."""
    chinese = [one.text for one in real_text.psysuicide(data).test if one.targets[CUE_OUTPUTS["self_harm"]]]
    english = [text for text, kind in _labelled(data, "cssrs") if kind == "self_harm"]
    scores = {"zh": alone(chinese, run), "en": alone(english, run)}
    figures = {}
    for name, own in scores.items():
        figures[f"distress_{name}_cue"] = estimate(rate, ["self_harm" in (one.cues or ()) for one in own])
        figures[f"distress_{name}_urgent"] = estimate(rate, [bool(one.urgent_cues) for one in own])
        figures[f"distress_{name}_flagged"] = estimate(rate, [bool(one.flagged) for one in own])
    return figures


def source_figures(data: Path, run: Assess) -> Figures:
    """Measure abuse in Japanese and Vietnamese comments that a model labelled, each scored alone."""
    japanese = real_text.chat_lines(data, ["open2ch"], labelled=True).test
    sets = {
        "open2ch": [(one.text, one.targets[ABUSE]) for one in japanese if ABUSE in one.targets],
        "vsmec": [(text, kind == "insult") for text, kind in _labelled(data, "vsmec")],
    }
    return {
        f"{name}_auc": estimate(
            auc,
            [label for _, label in rows],
            [one.abuse or 0 for one in alone([text for text, _ in rows], run)],
        )
        for name, rows in sets.items()
    }


def alone(texts: Sequence[str], run: Assess) -> list[MessageScore]:
    """Score each text as a thread of its own."""
    threads = [Thread(id="alone", messages=(Message(id="m1", text=text),)) for text in texts]
    return [result.messages[0] for result in run(threads)]


def _labelled(data: Path, name: str) -> list[tuple[str, str]]:
    labels = real_text.own_labels(name)
    return [
        (message["text"], labels[thread["id"], message["id"]])
        for thread in real_text.records(data, name)
        for message in thread["messages"]
        if (thread["id"], message["id"]) in labels
    ]


def _holds_a_cue(chat: Conversation) -> bool:
    return any(value for label in chat.labels for value in label.targets.values())


def _target_writes(chat: Conversation) -> bool:
    return any(message.author == chat.target for message in chat.thread.messages)


def _is_raised(result: Assessment) -> bool:
    return result.urgent or result.severity != "none"


if __name__ == "__main__":
    main()
