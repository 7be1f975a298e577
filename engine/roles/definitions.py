"""The paper's nine roles, the target, and the three sides, each with its one colour."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from engine.assessments import ROLE_NAMES, shown_role
from engine.phrases import N_

Side = Literal["negative", "neutral", "positive"]

TARGET = "target"


@dataclass(frozen=True)
class Role:
    """Describes a role by its name, its side, its colour and what its people do."""

    name: str
    side: Side
    colour: str
    description: str


# In stacking order. Warm against blue tells the sides apart and lightness the roles within a side,
# so that the charts read with any kind of colour blindness.
ROLES: Mapping[str, Role] = {
    "purposeful_perpetrator": Role(
        ROLE_NAMES["purposeful_perpetrator"],
        "negative",
        "#6B1212",
        N_("Attacks again and again, across threads or in earlier posts."),
    ),
    "zealous_perpetrator": Role(
        ROLE_NAMES["zealous_perpetrator"], "negative", "#C62F1E", N_("Attacks with open insults or threats.")
    ),
    "controlled_perpetrator": Role(
        ROLE_NAMES["controlled_perpetrator"],
        "negative",
        "#F28522",
        N_("Attacks, but holds back the worst words."),
    ),
    "fueling_bystander": Role(
        ROLE_NAMES["fueling_bystander"], "negative", "#F9BE86", N_("Sneers, laughs along or eggs others on.")
    ),
    "spreader": Role(
        ROLE_NAMES["spreader"], "neutral", "#6E6E6E", N_("Carries the story to a wider audience.")
    ),
    "conforming_bystander": Role(
        ROLE_NAMES["conforming_bystander"],
        "neutral",
        "#C4C4C4",
        N_("Voices a common hope or demand, or takes no side."),
    ),
    TARGET: Role(ROLE_NAMES[TARGET], "neutral", "#FFF200", N_("The person whom the abuse seems aimed at.")),
    "calm_analyst": Role(
        ROLE_NAMES["calm_analyst"],
        "positive",
        "#8FCBF5",
        N_("Weighs facts and reasons without attacking anyone."),
    ),
    "sympathetic_bystander": Role(
        ROLE_NAMES["sympathetic_bystander"], "positive", "#3F8FE0", N_("Shows that they feel for the target.")
    ),
    "encouraging_bystander": Role(
        ROLE_NAMES["encouraging_bystander"],
        "positive",
        "#16479E",
        N_("Stands up for someone or cheers them on."),
    ),
}

_IN_A_CHAT = {
    "zealous_perpetrator": N_("Made attacks of their own."),
    "fueling_bystander": N_("Laughed along or added to others' attacks."),
    "conforming_bystander": N_("Wrote in the chat, and took no side."),
    "encouraging_bystander": N_("Objected, stood up for someone or comforted them."),
}


def role_description(role: str, *, in_chat: bool) -> str:
    """Return what a role's people do, untranslated. In a chat it covers all the roles that share its word."""
    shown = shown_role(role, in_chat=in_chat)
    return _IN_A_CHAT[shown] if in_chat and shown != TARGET else ROLES[role].description


SIDES: Mapping[Side, str] = {
    "negative": N_("Hostile"),
    "neutral": N_("Neutral"),
    "positive": N_("Supportive or calm"),
}

SIDE_OF: Mapping[str, Side] = {key: role.side for key, role in ROLES.items()}

# Every group that a chart can show: a role or a side.
GROUP_NAMES: Mapping[str, str] = {
    **{key: role.name for key, role in ROLES.items()},
    **{str(side): name for side, name in SIDES.items()},
}
COLOURS: Mapping[str, str] = {
    **{key: role.colour for key, role in ROLES.items()},
    "negative": "#D9541E",
    "neutral": "#A8A8A8",
    "positive": "#2A6BC4",
}
