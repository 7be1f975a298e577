"""Turns the labels of someone else's system into the labels of the data, where their names make that plain."""

import re
from collections.abc import Collection, Mapping, Sequence

from engine.errors import InputError
from engine.models.base import ABUSE
from engine.readers.labels import severity_named
from engine.readers.values import as_flag, folded
from engine.threads import SEVERITIES

# Their label, and the label of ours that it stands for.
LabelMap = Mapping[str, str]
# Each of the data's labels, and the places of the system's labels that add up to it.
Columns = dict[str, list[int]]

SCORE = "score"
HARMLESS = "none"

_GENERAL = {ABUSE, "abusive", "toxic", "toxicity", "offensive", "bullying", "cyberbullying", "harmful"}
_KINDS = {"hate", "hateful", "hate_speech", "hatespeech", "harassment", "insult", "offensive_language"}
_NEUTRAL = {"neutral", "neither", "harmless", "safe", "benign", "nothate"}
_NEGATION = re.compile("^(?:not?|non)_?")


def is_abusive(label: str) -> bool:
    """Tell whether a label's name plainly means abuse, as `toxic` and `1` do, and `LABEL_1` doesn't."""
    return _key(label) in _GENERAL | _KINDS or as_flag(label) is True


def is_harmless(label: str) -> bool:
    """Tell whether a label's name plainly means that there is no abuse."""
    key = _key(label)
    return key in _NEUTRAL or as_flag(label) is False or _NEGATION.sub("", key) in (_GENERAL | _KINDS) - {key}


def renamed(labels: Sequence[str], label_map: LabelMap) -> list[str]:
    """Return the labels with those in the map replaced. Case and spacing don't matter."""
    keyed = {_key(theirs): ours for theirs, ours in label_map.items()}
    return [keyed.get(_key(label), label) for label in labels]


def abuse_columns(labels: Sequence[str], *, exclusive: bool) -> list[int]:
    """Return the places of the labels that mean abuse.

    Exclusive ones all count. Among others a general label stands alone, as `toxic` does beside `insult`.
    """
    found = [at for at, label in enumerate(labels) if is_abusive(label)]
    if exclusive:
        return found
    named = ([at for at in found if _key(labels[at]) in names] for names in ({ABUSE}, _GENERAL))
    return next(filter(None, named), found)


def match_labels(
    theirs: Sequence[str], ours: Sequence[str], *, theirs_exclusive: bool, ours_exclusive: bool
) -> Columns | None:
    """Return which of their labels give each of ours, or None if that isn't plain.

    One exclusive class of ours may be left out of the result, and then takes whatever probability remains.
    """
    if tuple(ours) == SEVERITIES and not all(as_flag(label) is not None for label in theirs):
        theirs = [severity_named(label) or label for label in theirs]
    columns = {label: [at for at, own in enumerate(theirs) if _key(own) == _key(label)] for label in ours}
    harmless = [label for label in ours if ours_exclusive and is_harmless(label)][:1]
    for label in harmless:
        columns[label] = [at for at, own in enumerate(theirs) if is_harmless(own)]
    others = [label for label in ours if label not in harmless]
    if len(others) == 1:
        if list(map(_key, theirs)) == [SCORE]:
            columns[others[0]] = [0]
        elif is_abusive(others[0]) and (theirs_exclusive or not columns[others[0]]):
            columns[others[0]] = abuse_columns(theirs, exclusive=theirs_exclusive)
        elif not columns[others[0]] and all(as_flag(label) is not None for label in theirs):
            columns[others[0]] = [at for at, own in enumerate(theirs) if as_flag(own)]
    unmatched = [label for label in ours if not columns[label]]
    unused = [own for at, own in enumerate(theirs) if not any(at in places for places in columns.values())]
    if not ours_exclusive:
        # A system that only ever said "no" has no name for the label.
        never_said = theirs_exclusive and all(map(is_harmless, unused))
        return columns if not unmatched or never_said else None
    if theirs_exclusive and not unused:
        return columns
    if theirs_exclusive and not unmatched:
        return None
    remainder = unmatched if len(unmatched) < 2 else [label for label in harmless if label in unmatched]
    if unmatched and not (remainder and len(unmatched) < len(ours)):
        return None
    return {label: places for label, places in columns.items() if label not in remainder}


def check_map(label_map: LabelMap, theirs: Collection[str], ours: Collection[str]) -> None:
    """Raise an error if the map names a label that no system has, or one that means nothing in the data."""
    for own, label in label_map.items():
        if _key(own) not in map(_key, theirs):
            raise InputError(
                "{label} can't be mapped, since no classifier, function or file of predictions here gives it (--map). "
                "They give: {labels}.",
                label=own,
                labels=listed(theirs),
            )
        if not (_key(label) in map(_key, ours) or is_abusive(label) or is_harmless(label)):
            raise InputError(
                "Nothing can be mapped to {label} (--map). The data's labels are: {labels}.",
                label=label,
                labels=listed(ours),
            )


def listed(labels: Collection[str]) -> str:
    """Return the first few labels, for an error."""
    return ", ".join(label[:40] for label in list(labels)[:12]) + ", …" * (len(labels) > 12) or "nothing"


def _key(label: str) -> str:
    return re.sub(r"[\s_-]+", "_", folded(label))
