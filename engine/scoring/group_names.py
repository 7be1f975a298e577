"""Scores the names that people gave a group, since a name can be the abuse."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from engine.models.storage import SavedModel
from engine.scoring.pipeline import assess_with
from engine.threads import Marker, Message, Thread


def has_group_names(threads: Sequence[Thread]) -> bool:
    """Tell whether anyone named a group in these threads."""
    return any(map(_namings, threads))


def with_hurtful_names(saved: SavedModel, threads: Sequence[Thread]) -> list[Thread]:
    """Return the threads with each name that the model finds worrying as a message by whoever gave it.

    It is then graded, corrected and reported like any other. Its event stays, and a harmless name is only that.
    """
    names = {marker.label or "": None for thread in threads for marker in _namings(thread)}
    alone = [Thread(id=name, messages=(Message(id="1", text=name),)) for name in names]
    hurtful = {one.id for one in assess_with(saved, alone) if one.messages[0].is_worrying} if names else ()
    return [
        _with_messages(thread, [marker for marker in _namings(thread) if marker.label in hurtful])
        for thread in threads
    ]


def _namings(thread: Thread) -> list[Marker]:
    return [marker for marker in thread.markers if marker.kind == "renamed" and marker.label]


def _with_messages(thread: Thread, namings: Sequence[Marker]) -> Thread:
    if not namings:
        return thread
    taken = {message.id for message in thread.messages}
    following = defaultdict[str | None, list[Message]](list)
    for marker in namings:
        # The day is left out, so that another guess at its order changes no id.
        known_by = f"{marker.author}\0{marker.time and marker.time.time()}\0{marker.label}"
        id = "name-" + hashlib.sha256(known_by.encode()).hexdigest()[:12]
        if id not in taken:
            taken.add(id)
            name = Message(id=id, text=marker.label or "", author=marker.author, time=marker.time)
            following[marker.after if marker.after in taken else None].append(name)
    messages = [one for message in thread.messages for one in (message, *following[message.id])]
    return replace(thread, messages=(*following[None], *messages))
