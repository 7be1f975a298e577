"""Every format, in the order in which it is offered a file. A new one is a module and a line here."""

from engine.readers import ptt, ptt_screen, thread_format
from engine.readers.formats import RecordFormat, TextFormat

JSON_FORMATS: tuple[RecordFormat, ...] = (
    ptt.CRAWLER,
    thread_format.THREADS,
)

TABLE_FORMATS: tuple[RecordFormat, ...] = ()

TEXT_FORMATS: tuple[TextFormat, ...] = (
    ptt_screen.PAGE,
    ptt_screen.PASTE,
)
