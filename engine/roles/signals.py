"""Reads each message once, for its words, its model scores and whom it names or answers."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.assessments import Assessment, MessageScore
from engine.roles.lexicon import Lexicon, lexicon_for
from engine.scoring.patterns import with_stances
from engine.scoring.pipeline import with_behaviours
from engine.text import language_of, message_languages
from engine.text.cleaning import searchable
from engine.text.turns import turns_of
from engine.threads import Message, Severity, Thread, is_crowd


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal:
    """Holds what is known of one message.

    `groups` has a word group for each match. `parent` is the position of the message that this answers.
    `ruling` is whether a worker found the message abusive, where one overruled the model.
    """

    message: Message
    score: MessageScore
    groups: tuple[str, ...]
    named: tuple[str, ...]
    parent: int | None
    ruling: bool | None

    def has(self, *groups: str) -> bool:
        return any(group in self.groups for group in groups)

    def shows(self, *behaviours: str) -> float:
        """Return how strongly the message shows the strongest of these behaviours."""
        shown = self.score.behaviours or {}
        return max(shown.get(behaviour, 0.0) for behaviour in behaviours)


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadThread:
    """Holds a thread with its messages' signals, and its assessment's `severity` and `target`.

    `key` is unique in the scenario. `negative_history` is each author's share of hostile earlier posts.
    """

    key: str
    thread: Thread
    severity: Severity | None
    target: str | None
    is_chat: bool
    signals: tuple[Signal, ...]
    negative_history: Mapping[str, float]


def read_thread(
    key: str, thread: Thread, assessment: Assessment, extended: Lexicon, rulings: Mapping[str, bool]
) -> ReadThread:
    """Read a thread's signals. `assessment` already has a worker's `rulings`, which are flags by message id."""
    scores = with_stances(thread, with_behaviours(thread, assessment).messages)
    positions = {message.id: position for position, message in enumerate(thread.messages)}
    signals = []
    for message, score, turn, language in zip(
        thread.messages, scores, turns_of(thread), message_languages(thread), strict=True
    ):
        text, ruling = searchable(message.text), rulings.get(message.id)
        if message.forwarded_from is not None:
            # The words are someone else's, and the sender may be reporting them.
            text, ruling, score = "", None, MessageScore(id=message.id, abuse=0.0, behaviours={})
        signals.append(
            Signal(
                message=message,
                score=score,
                groups=lexicon_for(assessment.language, language).groups_in(text) + extended.groups_in(text),
                named=turn.named.surely,
                parent=positions.get(message.reply_to) if message.reply_to else None,
                ruling=ruling,
            )
        )
    return ReadThread(
        key=key,
        thread=thread,
        severity=assessment.severity,
        target=assessment.target,
        is_chat=not is_crowd(thread),
        signals=tuple(signals),
        negative_history={
            author: sum(map(_is_negative, profile.history)) / len(profile.history)
            for author, profile in thread.profiles.items()
            if profile.history
        },
    )


def _is_negative(post: str) -> bool:
    groups = lexicon_for(language_of(post)).groups_in(searchable(post))
    against = sum(group in ("insult", "menace", "anger", "disgust") for group in groups)
    return against > sum(group in ("happy", "good") for group in groups)
