"""Recognises English by its frequent words."""

from collections.abc import Sequence

# Frequent in English chat and rare in Vietnamese and the large European languages.
_COMMON = frozenset(
    """about all and are aren't arent at be because been but can can't cant could did didn't didnt does don't
    dont everyone for from get go going gonna good got had has have her here him his how i'll i'm idk if im
    is isn't it it's its just know like lol lmao look me my never no nobody not now of omg one our out people
    please pls really she should shut so stop such thanks that that's thats the their them there they think
    this to today tomorrow too u up ur us very wanna want was we were what when where who why will with would
    yeah yes you you're your youre yourself""".split()  # noqa: SIM905
)


def likeness(words: Sequence[str]) -> float:
    """Return the share of these folded words that are frequent in English."""
    return sum(word in _COMMON for word in words) / len(words)
