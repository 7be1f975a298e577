"""Lists the formats in the order in which they are offered a file. A new one needs a module and a line here."""

from engine.readers.base import RecordFormat, TextFormat
from engine.readers.formats import (
    convokit,
    discord,
    fivech,
    line,
    messenger,
    ptt,
    reddit,
    telegram,
    thread_format,
    transcripts,
    weibo,
    whatsapp,
    youtube,
)

JSON_FORMATS: tuple[RecordFormat, ...] = (
    ptt.CRAWLER,
    discord.JSON,
    messenger.MESSENGER,
    telegram.TELEGRAM,
    reddit.LISTING,
    thread_format.THREADS,
    youtube.YT_DLP,
    youtube.DOWNLOADER,
    reddit.PUSHSHIFT,
    weibo.MEDIACRAWLER,
    weibo.SPIDER,
    convokit.CONVOKIT,
)

TABLE_FORMATS: tuple[RecordFormat, ...] = (
    weibo.CRAWLER_COMMENTS,
    weibo.CRAWLER_POSTS,
    weibo.MEDIACRAWLER,
    discord.CSV,
)

TEXT_FORMATS: tuple[TextFormat, ...] = (
    ptt.PAGE,
    fivech.FIVECH,
    line.LINE,
    whatsapp.WHATSAPP,
    ptt.PASTE,
    transcripts.CHAT,
)
