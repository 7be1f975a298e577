"""What leaves casework for the rest of a team: threads for the lab, and scenarios' names for anyone."""

from collections.abc import Iterable, Sequence

from engine.phrases import N_, Translate
from engine.reports.pseudonyms import Pseudonyms
from engine.services import sign_in
from engine.services.cases import scenario_names
from engine.services.scenario_memory import LABELS
from engine.threads import Message, Thread
from engine.workspace import people
from engine.workspace.database import reading


def for_the_lab(thread: Thread) -> Thread:
    """Under sign-in the lab gets only this copy, so no model, chart or file of its can hold more.

    The copy is built from the fields that the lab needs. Its messages are in the same order, with new ids,
    since a platform's own would lead to the post.
    """
    if not sign_in.is_on():
        return thread
    authors = [
        *(one.author for one in thread.messages),
        *(one.author for one in thread.markers),
        *thread.profiles,
    ]
    hidden = Pseudonyms({author: thread.name_of(author) for author in authors if author})
    ids = {message.id: f"m{number}" for number, message in enumerate(thread.messages, 1)}
    messages = tuple(
        Message(
            id=ids[message.id],
            text=hidden.hide(message.text),
            author=message.author and hidden.name(message.author),
            time=message.time,
            reply_to=ids.get(message.reply_to or ""),
            abusive=message.abusive,
        )
        for message in thread.messages
    )
    return Thread(id=thread.id, messages=messages, severity=thread.severity)


def scenario_labels() -> dict[str, str]:
    """By each scenario's name, a label of its own in which no participant is named."""
    names = scenario_names()
    return dict(zip(names, told_apart(without_names(name, [name])[0] for name in names), strict=True))


def without_names(scenario: str, texts: Sequence[str], translate: Translate = N_) -> Sequence[str]:
    """What workers typed about a scenario, such as its name and its events, for an audience."""
    with reading() as db:
        names = people.names_in_scenario(db, scenario)
    key, basis = (scenario, *texts, translate(N_("Person {number}"))), hash(tuple(names.items()))
    hidden, known = LABELS.get(key, ((), None))
    if known != basis:
        hidden = tuple(map(Pseudonyms(names, translate).hide, texts))
        LABELS[key] = hidden, basis
    return hidden


def told_apart(labels: Iterable[str]) -> list[str]:
    """Hiding can make two labels equal, so a repeat gets its place in the list."""
    apart: list[str] = []
    for label in labels:
        apart.append(f"{label} ({len(apart) + 1})" if label in apart else label)
    return apart
