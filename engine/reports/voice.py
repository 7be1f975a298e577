"""How a report words things: in which language, and with names or with pseudonyms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

import regex

from engine.assessments import CUE_NAMES, SEVERITY_NAMES, Cue
from engine.phrases import N_, Phrase, Translate
from engine.reports.pseudonyms import Pseudonyms
from engine.threads import Severity

# Controls that no page can show, and the two overrides that would print words backwards.
_UNPRINTABLE = regex.compile(r"(?![\t\n]|\r\n)[\p{Cc}\p{Cs}\u202d\u202e\ufffe\uffff]")


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


@dataclass(frozen=True)
class Voice:
    """All of users' text passes through `quote`, `author` or `worker`."""

    names: Mapping[str, str]
    translate: Translate = N_
    pseudonyms: Pseudonyms | None = None

    def say(self, template: str, **values: object) -> str:
        return self.translate(template).format(**values)

    def phrase(self, phrase: Phrase) -> str:
        """A phrase whose values may be users' text."""
        values = {
            name: self.phrase(value) if isinstance(value, Phrase) else self.quote(str(value))
            for name, value in phrase.params.items()
        }
        return self.say(phrase.template, **values)

    def quote(self, text: str) -> str:
        return _printable(self.pseudonyms.hide(text) if self.pseudonyms else text)

    def author(self, author: str | None) -> str:
        if author is None:
            return self.say(N_("Unknown author"))
        return self.pseudonyms.name(author) if self.pseudonyms else _printable(self.names.get(author, author))

    def worker(self, name: str) -> str:
        return self.pseudonyms.worker(name) if self.pseudonyms else _printable(name)

    def grade(self, severity: Severity | None) -> str:
        return self.say(SEVERITY_NAMES[severity] if severity else N_("Not assessed"))

    def cues(self, cues: Iterable[Cue]) -> list[str]:
        return [self.say(CUE_NAMES[cue]) for cue in cues]


def written_time(time: datetime) -> str:
    """As the source has it: with its seconds and its offset, where it has them."""
    clock = time.replace(tzinfo=None).isoformat(" ", "seconds" if time.second else "minutes")
    offset = f"{time:%z}"
    return f"{clock} {offset[:3]}:{offset[3:5]}" if offset else clock


def local_time(time: datetime) -> str:
    """When something happened in the workspace, on this computer's clock."""
    return written_time(time.astimezone().replace(second=0))


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: code_point(match[0]), text).replace("\r\n", "\n")
