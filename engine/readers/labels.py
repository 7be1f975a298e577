"""Reads training labels as people write them. One that isn't understood is reported, never guessed."""

from collections.abc import Iterable

from engine.phrases import N_
from engine.readers.builder import Collector
from engine.readers.values import as_flag, as_text, folded
from engine.threads import Severity

_NAMES: dict[Severity, str] = {
    "none": "none,no,0,無,无,なし,không",
    "slight": "slight,low,mild,1,輕微,轻微,輕度,轻度,輕,轻,低,軽度,軽微,nhẹ",
    "medium": "medium,moderate,2,中等,中度,中,中程度,vừa,trung bình",
    "serious": "serious,high,severe,3,嚴重,严重,重度,重,高,深刻,nặng,nghiêm trọng",
}
_SEVERITIES = {name: severity for severity, names in _NAMES.items() for name in names.split(",")}
_UNKNOWN = N_("Some labels were not understood and are left empty; the docs list the known ones.")


def severity_named(name: str) -> Severity | None:
    """Return the severity that a word or number names, or None."""
    return _SEVERITIES.get(folded(name))


def read_severity(value: object, collector: Collector) -> Severity | None:
    """Return the severity that a cell names, and warn of one that is not understood."""
    severity = severity_named(written := as_text(value))
    if written.strip() and not severity:
        collector.warn(_UNKNOWN)
    return severity


def read_abusive(values: Iterable[object], collector: Collector) -> bool | None:
    """Return the majority of one or more labellers' votes, or None for a tie."""
    votes = [as_flag(value) for value in values if as_text(value).strip()]
    if None in votes:
        collector.warn(_UNKNOWN)
    lead = votes.count(True) - votes.count(False)
    return lead > 0 if lead else None
