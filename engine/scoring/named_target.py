"""Reads a thread's scores again in the light of the target and the code names that a worker has given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from engine.assessments import MessageScore
from engine.text.mentions import CodeNames, Mentions
from engine.text.turns import turns_of
from engine.threads import Thread, is_crowd

# These may quote a code name, as in "stop calling her tuna".
_ON_THE_TARGETS_SIDE = ("defend", "comfort", "protest")


@dataclass(frozen=True, slots=True, kw_only=True)
class NamedTarget:
    """Holds whom a worker says is attacked. For someone who never writes, `author` is their `name`.

    `code_names` are the words and emoji that others mock them by.
    """

    author: str
    name: str
    code_names: tuple[str, ...] = ()


def aimed_at_target(
    thread: Thread,
    scores: Sequence[MessageScore],
    target: NamedTarget,
    *,
    accounts: Collection[str],
    mistaken: str | None,
    cleared: Collection[str],
) -> tuple[MessageScore, ...]:
    """Return the scores with the attacks on the target, whose `accounts` these are, flagged and aimed at them.

    A message with a code name is such an attack, unless it takes their side or a worker has `cleared` its id. Any
    other attack stays with someone else only if it names or answers that person, or comes straight after their
    message. The last is not enough for the target whom the model had `mistaken` for them.
    """
    code_names = CodeNames(target.code_names)
    own_name = Mentions({target.author: target.name}, crowd=is_crowd(thread))
    flagged = [at for at, score in enumerate(scores) if score.flagged]
    turns = dict(zip(flagged, turns_of(thread, flagged), strict=True))
    aimed = list(scores)
    for at, (message, score) in enumerate(zip(thread.messages, scores, strict=True)):
        if (
            message.writer in accounts
            or score.id in cleared
            or (score.flagged and score.aimed_at in accounts)
        ):
            continue
        coded = bool(code_names.spans(message.text))
        if not score.flagged:
            if coded and score.stance not in _ON_THE_TARGETS_SIDE:
                aimed[at] = replace(score, flagged=True, stance="attack", aimed_at=target.author)
            continue
        addressed = score.aimed_at in (turns[at].answered, *turns[at].named.surely)
        follows = at > 0 and thread.messages[at - 1].author == score.aimed_at != mistaken
        stays = addressed or (follows and not own_name.find(message.text).surely)
        if coded or not stays or score.aimed_at is None:
            aimed[at] = replace(score, aimed_at=target.author)
    return tuple(aimed)
