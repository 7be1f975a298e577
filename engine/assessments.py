"""What the machine says of a thread. It points a person to the thread; it never decides."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from engine.phrases import N_, Phrase
from engine.threads import Severity

Cue = Literal["threat", "incitement", "self_harm", "private_info", "exclusion"]
CUES: tuple[Cue, ...] = get_args(Cue)

# The cues that can make a case urgent. Exclusion does its harm slowly.
DANGER_CUES: tuple[Cue, ...] = ("threat", "incitement", "self_harm", "private_info")

Stance = Literal["neutral", "attack", "join", "protest", "submit", "defend", "comfort", "banter", "argue"]
STANCES: tuple[Stance, ...] = get_args(Stance)
# The stances that are abuse.
HOSTILE: tuple[Stance, ...] = ("attack", "join")

# What a comment in a crowd does, after the roles paper. It may do several of these, or none.
BEHAVIOURS = ("insult", "sneer", "encourage", "sympathise", "analyse", "expect", "spread")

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

# A grade as people see it, from the most pressing down.
ShownGrade = Severity | Literal["danger", "not_assessed"]

GRADE_NAMES: Mapping[ShownGrade, str] = {
    "serious": SEVERITY_NAMES["serious"],
    "medium": SEVERITY_NAMES["medium"],
    "slight": SEVERITY_NAMES["slight"],
    "danger": N_("Possible danger, no bullying seen"),
    "none": SEVERITY_NAMES["none"],
    "not_assessed": N_("Not assessed"),
}

CUE_NAMES: Mapping[Cue, str] = {
    "threat": N_("Threat"),
    "incitement": N_("Urging someone to die"),
    "self_harm": N_("Self-harm or distress"),
    "private_info": N_("Private details exposed"),
    "exclusion": N_("Exclusion"),
}

STANCE_NAMES: Mapping[Stance, str] = {
    "neutral": N_("Neutral"),
    "attack": N_("Attacks"),
    "join": N_("Joins in"),
    "protest": N_("Protests"),
    "submit": N_("Plays along or gives in"),
    "defend": N_("Defends"),
    "comfort": N_("Comforts"),
    "banter": N_("Banter"),
    "argue": N_("Argues"),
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

# A school has five words for the roles in a chat. Each role that is missing here shares another's word.
CHAT_ROLE_NAMES: Mapping[str, str] = {
    "zealous_perpetrator": N_("Led the attack"),
    "fueling_bystander": N_("Joined in"),
    "conforming_bystander": N_("Looked on"),
    "target": ROLE_NAMES["target"],
    "encouraging_bystander": N_("Defended"),
}
_SHARES_WORD_WITH = {
    "purposeful_perpetrator": "zealous_perpetrator",
    "controlled_perpetrator": "zealous_perpetrator",
    "spreader": "conforming_bystander",
    "calm_analyst": "encouraging_bystander",
    "sympathetic_bystander": "encouraging_bystander",
}


def shown_role(role: str, *, in_chat: bool) -> str:
    """Return the role to count and colour this one under. In a chat, roles that share a word are one group."""
    return _SHARES_WORD_WITH.get(role, role) if in_chat else role


def role_name(role: str, *, in_chat: bool) -> str:
    """Return a role's words on screen, untranslated: a school's in a chat, and the roles paper's in a crowd.

    Only a worker makes a chat's member a spreader or an analyst, and no school word says what they meant.
    """
    if not in_chat or role in ("spreader", "calm_analyst"):
        return ROLE_NAMES[role]
    return CHAT_ROLE_NAMES[shown_role(role, in_chat=True)]


# Counts follow a colon or stay above one, so that no sentence needs a plural form.
REASONS: Mapping[str, str] = {
    "threat": N_("Someone may be threatened or blackmailed. Messages: {count}."),
    "incitement": N_("Someone may be urged to die or vanish. Messages: {count}."),
    "self_harm": N_("Someone may be in distress or at risk of harming themselves. Messages: {count}."),
    "private_info": N_("Someone's phone number, address or ID may be exposed. Messages: {count}."),
    "exclusion": N_("Someone may be shut out on purpose. Messages: {count}."),
    "pile_on": N_("{people} people wrote abusive messages."),
    "campaign": N_("{people} people attacked {name} on {days} days."),
    "one_target": N_("{people} people attacked {name}."),
    "persistent": N_("One person attacked {name} on {days} days."),
    "one_attacker": N_("One person attacked {name}. Messages: {count}."),
    "asked_to_stop": N_("Times that {name} objected or asked them to stop: {count}."),
    "growing": N_("The attacks are becoming more frequent."),
    "gone_quiet": N_("Since the attacks began, {name} has gone quiet."),
    "banter": N_("The rough words read as play between friends. Messages: {count}."),
    "quarrel": N_("Two people traded abuse, which looks like a quarrel."),
    "repeated": N_("The abuse came back on {days} different days."),
    "abusive_share": N_("Messages that look abusive: {flagged} of {messages}."),
    "hostile_tone": N_("No single message stands out, but the tone as a whole is hostile."),
    "nothing_found": N_("No abusive message was found. Pictures, voice and in-jokes are not read."),
    "unvalidated": N_("The model was never tested in this language, so read the thread yourself."),
    "unread_messages": N_("Messages in a language that the model can't read: {count}."),
    "cut_short": N_("This model stops before the end of a long thread. Messages left unread: {count}."),
    "not_assessed": N_("The model can't read this thread's language, so a person must."),
    "no_text": N_("There are no words to assess, so a person must look."),
}


def shown_grade(severity: Severity | None, cues: Iterable[Cue]) -> ShownGrade:
    """Return the grade to show for a thread with these cues. Beside a danger cue it is never plain `none`."""
    if severity == "none" and any(cue in DANGER_CUES for cue in cues):
        return "danger"
    return severity or "not_assessed"


@dataclass(frozen=True, slots=True, kw_only=True)
class WordWeight:
    """How much one word mattered to its message's score.

    `attention` is unsigned, 0 to 1. `attribution` is signed: the word's term in its message's abuse log-odds.
    """

    start: int
    end: int
    attention: float
    attribution: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceWeight:
    """How much one sentence mattered to the grade, with its words.

    Offsets, here and in `words`, index the message's original text.
    """

    start: int
    end: int
    attention: float
    words: tuple[WordWeight, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class MessageScore:
    """What a model says of one message, in its context. What the model can't give is None.

    `urgent_cues` are those `cues` that pass the stricter threshold. `aimed_at` is the author whom the `stance`
    concerns: the one attacked, teased, protested to, defended or comforted, if that person writes in the thread.
    In a crowd, `behaviours` has the strength of each of `BEHAVIOURS` that the message shows at all.
    """

    id: str
    abuse: float | None = None
    flagged: bool | None = None
    cues: tuple[Cue, ...] | None = None
    urgent_cues: tuple[Cue, ...] = ()
    stance: Stance | None = None
    aimed_at: str | None = None
    labels: Mapping[str, float] | None = None
    behaviours: Mapping[str, float] | None = None
    sentences: tuple[SentenceWeight, ...] | None = None

    @property
    def is_worrying(self) -> bool:
        """Whether the message is flagged or has a cue."""
        return bool(self.flagged or self.cues)

    @property
    def is_dangerous(self) -> bool:
        """Whether the message has a danger cue."""
        return any(cue in DANGER_CUES for cue in self.cues or ())

    @property
    def gravity(self) -> tuple[bool, bool, bool, float]:
        """The message's rank for quoting: urgent cues first, then danger cues, any cue, and abuse."""
        return bool(self.urgent_cues), self.is_dangerous, bool(self.cues), self.abuse or 0.0

    def stance_towards(self, name: str | None) -> Phrase | None:
        """Return what the message does, and to whom if `aimed_at` has a `name`. A neutral one gives None."""
        if self.stance in (None, "neutral"):
            return None
        stance = Phrase(STANCE_NAMES[self.stance])
        return Phrase(N_("{stance} → {name}"), {"stance": stance, "name": name}) if name else stance


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode:
    """A run of messages, by the ids of its first and last, judged without the rest of its thread."""

    first: str
    last: str
    severity: Severity
    priority: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Reason:
    """One ground for a verdict. The person whom some reasons speak of is the assessment's `target`."""

    code: str
    params: Mapping[str, int]
    message_ids: tuple[str, ...] = ()

    @property
    def phrase(self) -> Phrase:
        """The reason as a sentence that names nobody."""
        return self.about(None)

    def about(self, name: str | None) -> Phrase:
        """Return the reason as a sentence that calls the target by `name`."""
        template = REASONS[self.code]
        person = {"name": name or Phrase(N_("someone"))} if "{name}" in template else {}
        return Phrase(template, {**self.params, **person})


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    """One thread's result, with `messages` in the thread's order. `model` is `name@weights.policy`.

    `target` is the author who is most attacked, or None if there is none or they never write. A thread that is
    `not_assessed` has no severity, probabilities or priority, which never means safe.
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
    target: str | None = None
    episodes: tuple[Episode, ...] = ()
    reasons: tuple[Reason, ...] = ()

    @property
    def cues(self) -> tuple[Cue, ...]:
        """The cues that any of its messages has."""
        present = {cue for score in self.messages for cue in score.cues or ()}
        return tuple(cue for cue in CUES if cue in present)

    @property
    def worst_episode(self) -> Episode | None:
        """The episode with the highest priority, if there is any."""
        return max(self.episodes, key=lambda episode: episode.priority, default=None)
