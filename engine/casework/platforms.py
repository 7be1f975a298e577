"""Spells the name of a case's platform, which readers store in lower case."""

from collections.abc import Callable

_SPELLINGS = {
    name.lower(): name
    for name in ("PTT", "LINE", "WhatsApp", "WeChat", "YouTube", "TikTok", "QQ", "SMS", "iMessage")
}


def platform_name(platform: str | None, quote: Callable[[str], str] = str) -> str:
    """Return what to call a platform. A file may give any text as one, which goes through `quote`."""
    if not platform or platform in _SPELLINGS:
        return _SPELLINGS.get(platform or "", "")
    shown = quote(platform)
    return shown.title() if shown == platform and platform.islower() else shown
