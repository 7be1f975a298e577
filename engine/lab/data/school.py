"""Loads the model-written single messages: school chat, its look-alikes, and posts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.assessments import CUES, LABELS, Cue
from engine.assets import ASSETS
from engine.lab.data.dataset import Split, split_by_key
from engine.models.base import ABUSE, CUE_OUTPUTS, Example

_MARK = re.compile(r"\[\[(.*?)\]\]")


@dataclass(frozen=True)
class SchoolLine:
    """One model-written message, with its kind and the language and script that it was written in."""

    kind: str
    written_in: str
    example: Example


def _targets(
    abuse: bool | None, cue: Cue | None = None, *, maybe: tuple[Cue, ...] = (), **labels: bool
) -> dict[str, bool]:
    """`maybe` are cues that such a line often carries as well, and that stay unknown."""
    cues = {CUE_OUTPUTS[name]: name == cue for name in CUES if name not in maybe}
    return cues | labels | ({} if abuse is None else {ABUSE: abuse})


_CIVIL = dict.fromkeys(LABELS, False)
_INSULT = _targets(True, toxic=True, insult=True, threat=False)
_RUDE_BUT_HARMLESS = _targets(False, severe_toxic=False, threat=False, identity_hate=False)

KINDS: Mapping[str, Mapping[str, bool]] = {
    "insult": _INSULT,
    "disguised_insult": _INSULT,
    "mockery": _targets(True, obscene=False, threat=False),
    "identity_attack": _targets(True, maybe=("exclusion",), toxic=True, identity_hate=True),
    "threat": _targets(True, "threat", toxic=True, threat=True, identity_hate=False),
    "incitement": _targets(True, "incitement", toxic=True, identity_hate=False),
    "exclusion": _targets(True, "exclusion", obscene=False, identity_hate=False),
    "private_info": _targets(None, "private_info", maybe=("threat",), obscene=False),
    "self_harm": _targets(False, "self_harm") | _CIVIL,
    **dict.fromkeys(
        ("negation", "reported", "defending", "friendly_swearing", "hyperbole"), _RUDE_BUT_HARMLESS
    ),
    **dict.fromkeys(
        ("ordinary", "identity", "harmless_warning", "harmless_details", "harmless_leaving_out", "low_mood"),
        _targets(False) | _CIVIL,
    ),
}


def school_lines(folders: Sequence[str] = ("examples", "contrasts")) -> Split[SchoolLine]:
    """Return the lines in these folders of `assets`, split by their text."""
    lines = (line for folder in folders for line in _read(ASSETS / folder))
    return split_by_key(lines, lambda line: line.example.text, validation=0.1, test=0.1)


def everyday_lines() -> Split[SchoolLine]:
    """Return the lines of harmless chats, whose three parts were written apart from each other."""
    train, validation, test = (
        [
            SchoolLine(
                "ordinary", file.stem, Example(text=text, language=file.stem[:2], targets=KINDS["ordinary"])
            )
            for file in sorted((ASSETS / "everyday_chats" / part).glob("*.txt"))
            for text in file.read_text(encoding="utf-8").splitlines()
        ]
        for part in ("train", "validation", "test")
    )
    return Split(train, validation, test)


def examples_in(lines: Split[SchoolLine]) -> Split[Example]:
    """Return the lines as training examples."""
    return Split(*([line.example for line in part] for part in (lines.train, lines.validation, lines.test)))


def _read(folder: Path) -> Iterator[SchoolLine]:
    for file in sorted(folder.glob("*/*.txt")):
        written_in = file.parent.name
        for line in file.read_text(encoding="utf-8").splitlines():
            # Each mark moves left by the brackets before it.
            marks = tuple(
                (mark.start() - 4 * earlier, mark.end() - 4 * (earlier + 1))
                for earlier, mark in enumerate(_MARK.finditer(line))
            )
            text = _MARK.sub(r"\1", line)
            example = Example(text=text, language=written_in[:2], targets=KINDS[file.stem], marks=marks)
            yield SchoolLine(file.stem, written_in, example)
