"""What the machine says of a thread. It points a person to the thread; it never decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from engine.phrases import N_, Phrase
from engine.threads import Severity

Cue = Literal["threat", "incitement", "self_harm", "private_info", "exclusion"]
CUES: tuple[Cue, ...] = get_args(Cue)

LABELS = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")

Validity = Literal["validated", "unvalidated", "not_assessed"]

# Urgent threads, and only they, have this priority or more.
URGENT = 0.8

SEVERITY_NAMES: Mapping[Severity, str] = {
    "none": N_("No bullying found"),
    "slight": N_("Slight"),
    "medium": N_("Medium"),
    "serious": N_("Serious"),
}

CUE_NAMES: Mapping[Cue, str] = {
    "threat": N_("Threat"),
    "incitement": N_("Urging someone to die"),
    "self_harm": N_("Self-harm or distress"),
    "private_info": N_("Private details exposed"),
    "exclusion": N_("Exclusion"),
}

# Cases store confirmed roles under these keys. `engine.roles` defines the roles themselves.
ROLE_NAMES: Mapping[str, str] = {
    "purposeful_perpetrator": N_("Purposeful perpetrator"),
    "zealous_perpetrator": N_("Zealous perpetrator"),
    "controlled_perpetrator": N_("Controlled perpetrator"),
    "fueling_bystander": N_("Fuelling bystander"),
    "spreader": N_("Spreader"),
    "conforming_bystander": N_("Conforming bystander"),
    "target": N_("Target"),
    "calm_analyst": N_("Calm analyst"),
    "sympathetic_bystander": N_("Sympathetic bystander"),
    "encouraging_bystander": N_("Encouraging bystander"),
}

# Counts follow a colon or stay above one, so that no sentence needs a plural form.
REASONS: Mapping[str, str] = {
    "threat": N_("Someone may be threatened or blackmailed. Messages: {count}."),
    "incitement": N_("Someone may be urged to die or vanish. Messages: {count}."),
    "self_harm": N_("Someone may be in distress or at risk of harming themselves. Messages: {count}."),
    "private_info": N_("Someone's phone number, address or ID may be exposed. Messages: {count}."),
    "exclusion": N_("Someone may be shut out on purpose. Messages: {count}."),
    "pile_on": N_("{people} people wrote abusive messages."),
    "one_target": N_("{people} people aimed abuse at one person, who did little or nothing in return."),
    "quarrel": N_("Two people traded abuse, which looks like a quarrel."),
    "repeated": N_("The abuse came back on {days} different days."),
    "abusive_share": N_("Messages that look abusive in the worst stretch: {flagged} of {messages}."),
    "hostile_tone": N_("No single message stands out, but the tone as a whole is hostile."),
    "nothing_found": N_("No abusive message was found. Pictures, voice and in-jokes are not read."),
    "unvalidated": N_("The model was never tested in this language, so read the thread yourself."),
    "unread_messages": N_("Messages in a language that the model can't read: {count}."),
    "cut_short": N_("This model stops before the end of a long thread. Messages left unread: {count}."),
    "not_assessed": N_("The model can't read this thread's language, so a person must."),
    "no_text": N_("There are no words to assess, so a person must look."),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class WordWeight:
    """`attention` is unsigned, 0 to 1. `attribution` is signed: the word's term in its message's abuse log-odds."""

    start: int
    end: int
    attention: float
    attribution: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceWeight:
    """Offsets, here and in `words`, index the message's original text."""

    start: int
    end: int
    attention: float
    words: tuple[WordWeight, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class MessageScore:
    """What a model can't give is None. `urgent_cues` are those `cues` that pass the stricter threshold."""

    id: str
    abuse: float | None = None
    flagged: bool | None = None
    cues: tuple[Cue, ...] | None = None
    urgent_cues: tuple[Cue, ...] = ()
    labels: Mapping[str, float] | None = None
    sentences: tuple[SentenceWeight, ...] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode:
    """A run of messages, by the ids of its first and last. A thread ranks by its highest `priority`."""

    first: str
    last: str
    severity: Severity
    priority: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Reason:
    code: str
    params: Mapping[str, int]
    message_ids: tuple[str, ...] = ()

    @property
    def phrase(self) -> Phrase:
        return Phrase(REASONS[self.code], self.params)


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    """One thread's result, with `messages` in the thread's order. `model` is `name@version`.

    A thread that is `not_assessed` has no severity, probabilities or priority, which never means safe.
    """

    id: str
    model: str
    language: str
    validity: Validity
    messages: tuple[MessageScore, ...]
    severity: Severity | None = None
    probabilities: Mapping[Severity, float] | None = None
    priority: float | None = None
    urgent: bool = False
    episodes: tuple[Episode, ...] = ()
    reasons: tuple[Reason, ...] = ()

    @property
    def worst_episode(self) -> Episode | None:
        return max(self.episodes, key=lambda episode: episode.priority, default=None)
