"""Every format, in the order in which it is offered a file. A new one is a module and a line here."""

from engine.readers import (
    convokit,
    discord,
    fivech,
    line,
    messenger,
    ptt,
    ptt_screen,
    reddit,
    telegram,
    thread_format,
    weibo,
    whatsapp,
    youtube,
)
from engine.readers.formats import RecordFormat, TextFormat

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
    ptt_screen.PAGE,
    fivech.FIVECH,
    line.LINE,
    whatsapp.WHATSAPP,
    ptt_screen.PASTE,
)
