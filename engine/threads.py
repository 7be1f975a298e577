"""Threads, messages and profiles: what every other part of the engine speaks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, get_args

# What whoever exported a chat is called, where the export lacks their name. In a message it is only a word.
OWNER = "Me"

Severity = Literal["none", "slight", "medium", "serious"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

MarkerKind = Literal["sticker", "media", "unsent", "joined", "left", "removed", "renamed", "reaction"]
EVENTS: tuple[MarkerKind, ...] = ("joined", "left", "removed", "renamed", "reaction")


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One thing that somebody wrote.

    `id` is unique in its thread, and `text` is the original, unchanged.

    `time` has an offset when the source gives one, and is otherwise the wall clock as written. `abusive` is a
    known label for training and evaluation: prediction never reads it.

    A forward's `author` is who passed it on, and `forwarded_from` names who wrote it, or is "" if that is unknown.
    """

    id: str
    text: str
    author: str | None = None
    time: datetime | None = None
    reply_to: str | None = None
    likes: int | None = None
    reposts: int | None = None
    abusive: bool | None = None
    time_guessed: bool = False
    transcribed: bool = False
    forwarded_from: str | None = None

    @property
    def writer(self) -> str | None:
        """The author whose words these are. A forward has none, since its sender may be the one it attacks."""
        return self.author if self.forwarded_from is None else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Marker:
    """A sticker, a photo, an unsent message or an event: no text to score, but it may be the abuse.

    `author` did it, and `subject` is who was removed or added. Whoever left, or joined unasked, is the `author`.
    `label` describes an attachment, or is a group's new name or a reaction's emoji. `after` is the id of the
    message that it follows or reacts to, or None at the start of the thread.
    """

    kind: MarkerKind
    author: str | None = None
    time: datetime | None = None
    after: str | None = None
    label: str | None = None
    subject: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """What a source says of someone. `history` holds earlier posts; the totals are what those received."""

    name: str | None = None
    gender: str | None = None
    age: int | None = None
    location: str | None = None
    description: str | None = None
    verified: bool | None = None
    level: int | None = None
    followers: int | None = None
    following: int | None = None
    posts: int | None = None
    total_likes: int | None = None
    total_reposts: int | None = None
    total_comments: int | None = None
    history: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """The file that a thread came from, its SHA-256 and the reader that opened it."""

    file: str
    hash: str
    reader: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Thread:
    """A post with its comments, or a whole chat. `severity` is a known label, like `Message.abusive`."""

    id: str
    messages: tuple[Message, ...]
    title: str | None = None
    platform: str | None = None
    scenario: str | None = None
    severity: Severity | None = None
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    markers: tuple[Marker, ...] = ()
    source: Source | None = None

    def name_of(self, author: str) -> str:
        """Return an author's display name, or else their id."""
        profile = self.profiles.get(author)
        return profile.name if profile and profile.name else author


def by_writers(thread: Thread) -> Thread:
    """Return the thread with its forwards under nobody's name, for working out who did what to whom."""
    if all(message.forwarded_from is None for message in thread.messages):
        return thread
    return replace(thread, messages=tuple(replace(one, author=one.writer) for one in thread.messages))


_CHAT_APPS = frozenset(
    {"whatsapp", "line", "messenger", "instagram", "telegram", "discord", "snapchat", "tiktok"}
    | {"wechat", "qq", "imessage", "sms", "google chat"}
)
_FORUMS = frozenset(
    {"weibo", "ptt", "reddit", "youtube", "5ch", "douyin", "bilibili", "tieba", "xiaohongshu", "dcard"}
)


def is_crowd(thread: Thread) -> bool:
    """Tell a crowd, whose many members mostly comment once, from a chat between people who keep talking.

    A known platform decides. Otherwise the authors do, and each message without one counts as another person.
    """
    platform = (thread.platform or "").lower()
    if platform in _CHAT_APPS | _FORUMS:
        return platform in _FORUMS
    people = len({message.author or index for index, message in enumerate(thread.messages)})
    return people >= 10 and len(thread.messages) < people * (3 if people >= 25 else 1.7)


def instant(time: datetime) -> float:
    """Return seconds on one scale for times with and without an offset. A wall clock counts as UTC."""
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
