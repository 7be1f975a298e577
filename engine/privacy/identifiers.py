"""What else could lead to someone. `engine.text.contact` finds what is surely a detail; these patterns guess."""

import regex

from engine.phrases import N_
from engine.text.contact import APPS

# All are written against folded text.
_LINK = (
    r"(?:(?:https?://|www\.)[!-~]*|(?<![a-z0-9@.-])[a-z0-9][a-z0-9.-]{0,60}\."
    r"(?:[a-z]{2,6}/(?<=[a-z]{3}\.[a-z]+/|\.co\.[a-z]+/|t\.me/|t\.co/|t\.cn/|x\.com/)[!-~]+|(?:com|net|org)(?:\.[a-z]{2})?\b))"
    r"(?<![.,!?)])"
)
# With nothing to end it, a Chinese name stops where speech seems to start.
MENTION = regex.compile(
    r"(?<![a-z0-9])(?:@[!&]?|(?<![a-z0-9.]/)u/(?=[a-z0-9_-]{3}))\K(?!(?:all|everyone|here)\b|[我你他她]|全体|所有人)"
    r"(?:\p{Han}{2,4}?(?=[你他她]\w{3,60}+(?![: ]))|\w(?:[\w.-]{0,30}\w)?)"
)
# An IP address, a long number that is no date or round sum, or what reads like a handle or a number plate.
_IDENTIFIER = (
    r"(?<![a-z0-9_]|\d[.,])(?:\d{1,3}(?:\.\d{1,3}){3}"
    r"|(?!(?:19|20)\d\d[01]\d[0-3]\d(?!\d)|(\d)\1{5}|23{5})\d{6,}+(?<!000)"
    r"|[a-z]\d{5,20}[a-z]?|[a-z]{2,30}[_.@#]?\d{3,20}[a-z]{0,9}|[a-z]{2,30}(?:_[a-z0-9]{2,30}){1,3}"
    r"|[a-z]{3}-\d{4})(?![a-z0-9])"
)
_SECRET = (
    r"(?:\b(?:password|passcode|pass|pin|code|mk|mật khẩu)\b|密码|帐号|账号|学号|パス|暗证番号)"
    r"\D{0,12}?(?<![!-9;-~])\K(?=[!-~]{0,20}\d)[!-9;-~]{4,40}"
)
# After an app's name: any word that is announced as the account, or else one with a dot or a digit in it.
_APP = rf"(?:(?<![a-z])(?:{APPS})(?=id|[^a-z])|微信|抖音|微博|快手|小红书|哀居|赖|インスタ|ライン)"
_HANDLE = r"(?!https?:|www\.)[a-z][a-z0-9_.]{1,30}[a-z0-9_]"
_ACCOUNT = (
    rf"{_APP}(?:(?:[ の]?(?:id|[帐账]?号)(?![a-z])[ :是は]{{0,3}}|(?<!line)(?: ?[:是]| là) ?)\K{_HANDLE}"
    rf"|(?: is)?[ は]?\K(?=[a-z]{{2,30}}(?:[._][a-z]|\d)){_HANDLE})"
    rf"|\b(?:her|his|my|their) {_APP} is \K(?!(?:private|public|still|always|cringe|\w+(?:ed|ing|ly))\b)[a-z]{{5,30}}"
)
# An e-mail address or a phone number in disguise, a postcode, and addresses that name no street.
_LOOSE_DETAIL = (
    r"(?<![a-z0-9._])[a-z0-9._]{2,40}(?: dot [a-z0-9]{1,20}){0,2}(?: ?@ ?| at | ?[(\[]at[)\]] ?)"
    r"(?:gmail|hotmail|outlook|yahoo|icloud|qq)\b(?:(?: dot | ?\. ?)(?:com|co|uk|tw|jp|vn)\b){0,2}"
    r"|[零〇0一1][零〇一二三四五六七八九\d]{9,10}(?<=\p{Han}\d{0,10})"
    r"|(?<![a-z0-9])[a-z]{1,2}\d[a-z\d]? \d(?!st|nd|rd|th|[ap]m|hr)[abd-hjlnp-uw-z]{2}(?![a-z0-9])"
    r"|〒 ?\d{3}-?\d{4}|[\p{Katakana}ー]{0,16}\d{3,4}号室"
    r"|(?:ハイツ|マンション|メゾン|コーポ|団地)\w{0,8}?\d[\d号栋-]{2,9}"
    r"|\p{Han}{2,3}[县区镇乡村里]\p{Han}{0,8}\d{1,4}[号巷]|(?:\d{1,3}|[a-h])[栋幢座楼]\d{2,4}[楼室]?"
    r"|\b(?:(?:lives?|stays?) (?:at|in)|moved to|address is) \K"
    r"(?:(?:flat|unit|block|apt) )?\d{1,4}[a-z]?(?: [a-z]{3,20}){1,2}"
    r"|\b\d{1,4}[a-z]?(?:/\d{1,4}){0,3}(?: \p{Latin}{1,7}){2,4}(?:,? (?:phường|quận|[pq]\.?) ?\d{1,2}\b){1,2}"
)

LEADS = [
    (regex.compile(_LINK), N_("link")),
    (regex.compile(_LOOSE_DETAIL), N_("contact details")),
    (MENTION, N_("name")),
    *((regex.compile(pattern), N_("account or number")) for pattern in (_IDENTIFIER, _SECRET, _ACCOUNT)),
]
