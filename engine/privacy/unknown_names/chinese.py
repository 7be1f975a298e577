"""Finds Chinese names by cutting a text into words and names, and keeping the most probable cut.

A word is as probable as jieba's dictionary says. A name is as probable as its characters are in names, and more
so beside a word such as 跟 or 说.
"""

from collections.abc import Iterator
from functools import cache
from math import log

import regex

from engine.privacy.name_lists import characters, listed
from engine.privacy.unknown_names.candidates import Candidate
from engine.text import Aligned, Span
from engine.text.lang import zh

_RUN = regex.compile(r"\p{Han}(?:[xo○〇*](?=\p{Han})|\p{Han})*")
_TITLE = regex.compile("同学|老师|主任|教官|教练|校长|阿姨|叔叔|先生|小姐|妈妈|爸爸|学[长姐姊弟妹]")
_BEFORE_A_NAME = regex.compile("(?r)(?:[跟和同与找叫问给让被是俾把]|还有|告诉|喜欢|讨厌|带上)")
_AFTER_A_NAME = regex.compile("[跟和同说讲也又你他她的在才都]|已经|今天|刚|学[长姐]")
_PERSONAL = regex.compile("说|讲|让|[他她你]|[跟和][我你他她]|也(?:不?喜欢|讨厌|说|在)")
_TO_A_PERSON = regex.compile("(?r)(?:[跟找问]|告诉|发给|传给)")
_GRAMMAR = frozenset(
    "的了是不我你他她们吗呢吧啊啦喔哦欸嘛呀什么这那很在个没要就都也还又跟说去有到把被给让对会想谁啥太真别再咗佢嚟㗎啲喺嘅哋攞攰嬲唔冇咁系"
)
_LONGEST_WORD = 6
# How much more probable than jieba's newspapers say a word of chat is, and a name that is only possible.
_CHAT_WORD, _BENEFIT_OF_DOUBT = 2e-5, 40
_NEIGHBOUR = 12


def find_chinese_names(folded: Aligned) -> Iterator[Candidate]:
    """Yield the spans that are, or may be, someone's name."""
    for run in _RUN.finditer(folded.text):
        possible = _names_in(run[0], _BENEFIT_OF_DOUBT)
        likely = _names_in(run[0], 1) if possible else []
        found = (
            dict.fromkeys(possible, False)
            | dict(_wordlike_names(run[0], likely))
            | dict.fromkeys(likely, True)
        )
        for (start, end), is_likely in found.items():
            yield Candidate(*folded.original(run.start() + start, run.start() + end), is_likely)


def _wordlike_names(run: str, names: list[Span]) -> Iterator[tuple[Span, bool]]:
    """Yield the words that are also names, and whether each stands where a person would."""
    spans = [(at, at + 2) for at in range(len(run) - 1) if _is_built_like_a_name(run[at : at + 2])]
    starts, ends = ({span[side] for span in (*names, *spans)} for side in (0, 1))
    for start, end in spans:
        before, after = run[start - 1 : start], run[end : end + 1]
        paired = (end + 1 in starts and after in "跟和与同") or (start - 1 in ends and before in "跟和与同")
        opens = start == 0 or bool(_BEFORE_A_NAME.match(run, 0, start))
        personal = bool(_PERSONAL.match(run, end)) or (start > 0 and bool(_TO_A_PERSON.match(run, 0, start)))
        if paired or (opens and (personal or run[start:end] in listed("zh", "wordlike_names"))):
            yield (start, end), paired or personal


def _is_built_like_a_name(word: str) -> bool:
    if word in listed("zh", "wordlike_names"):
        return True
    if word in listed("zh", "chat_words") or word in listed("zh", "everyday_words"):
        return False
    first, last = word[0], word[1]
    opens = first in _given_characters() or first in _surnames()
    return opens and last in _given_characters() and _GRAMMAR.isdisjoint(word) and zh.frequency(word) < 4e-5


def _names_in(run: str, favour: float) -> list[Span]:
    """Return the names on the most probable path through a run of characters, by Viterbi's algorithm."""
    best = [(0.0, 0, False)]
    for end in range(1, len(run) + 1):
        steps = []
        for start in range(max(end - _LONGEST_WORD, 0), end):
            as_word, as_name = _word_probability(run[start:end]), favour * _name_probability(run, start, end)
            if as_word or as_name:
                steps.append((best[start][0] + log(max(as_word, as_name)), start, as_name > as_word))
        best.append(max(steps))
    names, end = [], len(run)
    while end:
        _, start, is_name = best[end]
        names += [(start, end)] * is_name
        end = start
    return names


def _word_probability(word: str) -> float:
    if word in listed("zh", "chat_words"):
        return max(zh.frequency(word), _CHAT_WORD)
    if len(word) == 1:
        return max(zh.frequency(word), 1e-3 if word in _GRAMMAR else 2e-6)
    if _is_listed_name(word):
        return 0
    # The dictionary's rarest words are literary, and rarer still in a chat.
    return zh.frequency(word) * (0.2 if zh.frequency(word) < 3e-6 else 1)


def _is_listed_name(word: str) -> bool:
    """Tell whether the dictionary has this as a rare name, and its characters agree."""
    if len(word) not in (2, 3) or word not in zh.personal_names() or zh.frequency(word) > 3e-6:
        return False
    first, rest = word[0], word[1:]
    if len(word) == 2:
        opens = first in characters("zh", "given_characters") + characters("zh", "surnames")
        return opens and rest[0] in characters("zh", "given_characters")
    return first in _surnames() and all(character in _given_characters() for character in rest)


def _name_probability(run: str, start: int, end: int) -> float:
    name = run[start:end]
    if len(name) > 4 or name in listed("zh", "chat_words") or not _GRAMMAR.isdisjoint(name):
        return 0
    if _is_listed_name(name):
        return 1e-6
    cut = 2 if name[:2] in listed("zh", "double_names") else 1
    family = _surnames().get(name[:cut], 0)
    before, after = bool(_BEFORE_A_NAME.match(run, 0, start)), bool(_AFTER_A_NAME.match(run, end))
    titled = bool(_TITLE.match(run, end))
    if len(name) == cut:
        return family * (
            3 if (titled and name != "连") or run[start - 1 : start] == "姓" else 0.01 * (cut == 2)
        )
    probability = 0.01 * family * _given(name[cut:]) * (0.2 if len(name) == cut + 1 else 2)
    if name[cut] in "小大" and len(name) == cut + 2:
        probability += 0.002 * family * max(_given(name[-1]), 2e-4)
    if len(name) == 2:
        first, last = name[0], name[1]
        probability += 0.02 * _given(name) + 0.2 * _given(first) ** 2 * (first == last)
        probability += 0.003 * (_given(last) + _surnames().get(last, 0) + 2e-5) * (first in "小阿")
        probability += 0.0005 * _given(last) * (first == "大")
        probability += 0.0005 * _surnames().get(last, 0) * (first == "老")
        probability += 0.0002 * (_given(first) + _surnames().get(first, 0)) * (last in "哥姐姊仔宝胖")
    return probability * _NEIGHBOUR ** (
        max(before, (start == 0) / 2) + max(after or titled, (end == len(run)) / 4)
    )


def _given(name: str) -> float:
    """Return the probability of a given name of one or two characters. A sign such as ○ may mask the first."""
    if len(name) > 2:
        return 0
    probability = 1.0
    for character in name:
        probability *= 0.01 if character in "xo○〇*" else _given_characters().get(character, 2e-6)
    return probability


@cache
def _given_characters() -> dict[str, float]:
    rarer, common = (characters("zh", key) for key in ("rarer_given_characters", "given_characters"))
    return dict.fromkeys(rarer, 0.35 / len(rarer)) | dict.fromkeys(common, 0.65 / len(common))


@cache
def _surnames() -> dict[str, float]:
    rarer = [*characters("zh", "rarer_surnames"), *listed("zh", "double_names")]
    common = characters("zh", "surnames")
    return dict.fromkeys(rarer, 0.15 / len(rarer)) | dict.fromkeys(common, 0.85 / len(common))
