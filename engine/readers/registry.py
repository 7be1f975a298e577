"""Lists the formats in the order in which they are offered a file. A new one needs a module and a line here."""

from engine.readers.base import RecordFormat, TextFormat
from engine.readers.formats import (
    convokit,
    dcard,
    discord,
    discord_html,
    discord_text,
    fivech,
    google_chat,
    imessage,
    instagram,
    line,
    mediacrawler,
    messenger,
    ptt,
    qq,
    reddit,
    sms,
    snapchat,
    telegram,
    telegram_html,
    thread_format,
    tiktok,
    transcripts,
    wechat,
    weibo,
    whatsapp,
    youtube,
)

JSON_FORMATS: tuple[RecordFormat, ...] = (
    snapchat.SNAPCHAT,
    tiktok.JSON,
    ptt.CRAWLER,
    discord.JSON,
    discord.PACKAGE,
    messenger.MESSENGER,
    messenger.ENCRYPTED,
    google_chat.GOOGLE_CHAT,
    telegram.TELEGRAM,
    reddit.LISTING,
    thread_format.THREADS,
    youtube.LIVE_CHAT,
    youtube.YT_DLP,
    youtube.DOWNLOADER,
    reddit.PUSHSHIFT,
    *mediacrawler.SITES,
    weibo.SPIDER,
    convokit.CONVOKIT,
)

TABLE_FORMATS: tuple[RecordFormat, ...] = (
    weibo.CRAWLER_COMMENTS,
    weibo.CRAWLER_POSTS,
    *mediacrawler.SITES,
    discord.CSV,
    discord.PACKAGE,
    wechat.WECHAT,
    dcard.DCARD,
)

PAGE_FORMATS: tuple[TextFormat, ...] = (
    sms.SMS,
    discord_html.HTML,
    telegram_html.TELEGRAM,
    instagram.INSTAGRAM,
)

TEXT_FORMATS: tuple[TextFormat, ...] = (
    ptt.PAGE,
    fivech.FIVECH,
    discord_text.TEXT,
    qq.QQ,
    tiktok.TEXT,
    line.LINE,
    whatsapp.WHATSAPP,
    imessage.IMESSAGE,
    ptt.PASTE,
    transcripts.CHAT,
)
