"""Works out what each message does to other people: in a chat by its stance, and in a crowd by its behaviours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.roles.signals import ReadThread, Signal
from engine.threads import Thread

ATTACK = 0.5

# From here up a message, or a person, plainly shows a behaviour.
CLEAR = 0.4

# The same comment is likelier to be abuse in a thread that is heated as a whole.
_CLIMATE = {None: 0.0, "none": -0.1, "slight": 0.03, "medium": 0.1, "serious": 0.1}
# The behaviours catch sneers without a rude word, but were learned from far fewer comments than abuse was.
_HARSH = 0.45


@dataclass(frozen=True, slots=True)
class Conduct:
    """Describes what a message does. `attack` is 0, or from `ATTACK` to 1, and `at` is the person whom it concerns."""

    attack: float = 0.0
    defends: bool = False
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Cast:
    """Holds the `people` behind a thread's authors, each message's speaker, and whom it names, with aliases merged."""

    people: Mapping[str, str]
    speakers: Sequence[str]
    named: Sequence[tuple[str, ...]]

    def addressee(self, position: int, signal: Signal) -> str | None:
        """Return the first other person whom the message names or answers."""
        answered = () if signal.parent is None else (self.speakers[signal.parent],)
        others = (
            person for person in (*self.named[position], *answered) if person != self.speakers[position]
        )
        return next(others, None)


def chat_conduct(read: ReadThread, cast: Cast) -> list[Conduct]:
    """Return each message's conduct just as the assessment gives it.

    An attack on someone who has attacked the target, by someone who hasn't, also defends.
    """
    conducts, bullies = [], set[str]()
    for position, signal in enumerate(read.signals):
        score = signal.score
        at, speaker = cast.people.get(score.aimed_at or ""), cast.speakers[position]
        if score.flagged:
            hits_back = at in bullies and speaker not in bullies
            conducts.append(Conduct(max(score.abuse or 0.0, ATTACK), defends=hits_back, at=at))
            if read.target and score.aimed_at == read.target:
                bullies.add(speaker)
        else:
            defends = score.stance in ("defend", "comfort")
            conducts.append(Conduct(defends=defends, at=at or cast.addressee(position, signal)))
    return conducts


def crowd_conduct(read: ReadThread, cast: Cast) -> list[Conduct]:
    """Return each comment's conduct, from its score and its behaviours."""
    poster = cast.speakers[0] if _opens_with_a_post(read.thread) else None
    conducts = []
    for position, signal in enumerate(read.signals):
        at = cast.addressee(position, signal)
        if at is None and signal.parent is None and signal.has("second_person"):
            at = poster
        kind, harsh = signal.shows("encourage", "sympathise"), signal.shows("insult", "sneer")
        hostility = min(max(signal.score.abuse or 0.0, _HARSH * harsh) + _CLIMATE[read.severity], 1.0)
        # Pity and defence speak of the abuse, and so score like it.
        defends = kind >= CLEAR and kind > harsh and not signal.score.urgent_cues
        conducts.append(Conduct(hostility if hostility >= ATTACK and not defends else 0.0, defends, at))
    return conducts


def _opens_with_a_post(thread: Thread) -> bool:
    """Tell a post, which readers give the id of its thread, from the first of a list of comments."""
    return any(message.id == thread.id and message.author for message in thread.messages[:1])
