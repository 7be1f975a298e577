"""What each kind of event in a case's log says, in words."""

from typing import cast

from engine.assessments import CUE_NAMES, SEVERITY_NAMES
from engine.phrases import N_, Phrase
from engine.threads import Severity
from engine.workspace.log import Event
from engine.workspace.overrules import FLAGGED
from engine.workspace.records import STATUS_NAMES, Status
from engine.workspace.verdicts import cues_from


def describe(event: Event) -> Phrase:
    """What happened. Who, when and why are the event's `who`, `at` and `text`."""
    value = event.value
    match event.kind:
        case "decision":
            return Phrase(N_("Decision: {status}"), {"status": Phrase(STATUS_NAMES[cast(Status, value)])})
        case "note":
            return Phrase(N_("Note"))
        case "assignment":
            return Phrase(N_("Assigned to {name}"), {"name": value}) if value else Phrase(N_("Unassigned"))
        case "hold":
            return Phrase(N_("Put on hold against deletion") if value else N_("Hold lifted"))
        case "grade" if value:
            return Phrase(
                N_("Grade set to: {grade}"), {"grade": Phrase(SEVERITY_NAMES[cast(Severity, value)])}
            )
        case "grade":
            return Phrase(N_("Back to the model's grade"))
        case "flag":
            return Phrase(
                N_("Message marked as abusive") if value == FLAGGED else N_("Message marked as not abusive")
            )
        case "cues" if value:
            names: dict[str, Phrase] = {cue: Phrase(CUE_NAMES[cue]) for cue in cues_from(value)}
            listed = Phrase(" · ".join(f"{{{cue}}}" for cue in names), names)
            return Phrase(N_("Message's cues set to: {cues}"), {"cues": listed})
        case "cues":
            return Phrase(N_("Message's cues dismissed"))
        case "rating" if value:
            return Phrase(N_("Rated intent, repetition and aggression: {scores}"), {"scores": value})
        case "rating":
            return Phrase(N_("Rated as not bullying"))
        case "returned":
            return Phrase(N_("Back in the inbox, since new lines may be abusive"))
        case "merged":
            return Phrase(N_("Case {id} was merged into this one"), {"id": value})
