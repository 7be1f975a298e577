"""Says what a marker stands for: a picture that wasn't read, or something that happened in the group."""

from collections.abc import Callable, Mapping

from engine.phrases import N_, Phrase
from engine.threads import Marker, MarkerKind

_UNREAD: Mapping[MarkerKind, str] = {
    "sticker": N_("Sticker, not read"),
    "media": N_("Picture, video or voice, not read"),
    "unsent": N_("Unsent message"),
}


def is_event(marker: Marker) -> bool:
    """Tell whether a marker's sentence names who did it, and holds its label."""
    return marker.kind not in _UNREAD


def describe_marker(marker: Marker, name: Callable[[str], str], quote: Callable[[str], str]) -> Phrase:
    """Word a marker. `name` gives what to call an author, and `quote` what to show of its label."""
    someone = Phrase(N_("Someone"))
    who = name(marker.author) if marker.author else someone
    whom = name(marker.subject) if marker.subject else Phrase(N_("someone"))
    label = quote(marker.label or "")
    match marker.kind:
        case "removed" if marker.subject and not marker.author:
            return Phrase(N_("{name} was removed from the group"), {"name": whom})
        case "removed":
            return Phrase(N_("{name} removed {other} from the group"), {"name": who, "other": whom})
        case "joined" if marker.author and marker.subject not in (None, marker.author):
            return Phrase(N_("{name} added {other} to the group"), {"name": who, "other": whom})
        case "joined":
            return Phrase(N_("{name} joined the group"), {"name": whom if marker.subject else who})
        case "left":
            return Phrase(N_("{name} left the group"), {"name": whom if marker.subject else who})
        case "renamed" if label:
            return Phrase(N_("{name} renamed the group “{title}”"), {"name": who, "title": label})
        case "renamed":
            return Phrase(N_("{name} renamed the group"), {"name": who})
        case "reaction":
            return Phrase(N_("{name} reacted: {emoji}"), {"name": who, "emoji": label})
        case _:
            return Phrase(_UNREAD[marker.kind])
