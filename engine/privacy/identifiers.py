"""Finds what else could lead to someone: links, accounts, schools, classes, birthdays and loose addresses.

`engine.text.contact` finds what is surely a contact detail. These patterns guess, since hiding too much costs less
than a leak.
"""

from collections.abc import Iterator, Sequence

import regex

from engine.phrases import N_
from engine.privacy.name_lists import is_english_word, is_noise
from engine.text import Span
from engine.text.cleaning import fold_aligned
from engine.text.contact import APPS
from engine.text.lang import vi

# Unless a pattern says otherwise, it is written against folded text: lower case and Simplified.
_LINK = (
    r"(?:(?:https?://|www\.)[!-~]*|(?<![a-z0-9@.-])[a-z0-9][a-z0-9.-]{0,60}\."
    r"(?:[a-z]{2,6}/(?<=[a-z]{3}\.[a-z]+/|\.co\.[a-z]+/|t\.me/|t\.co/|t\.cn/|x\.com/)[!-~]+|(?:com|net|org)(?:\.[a-z]{2})?\b))"
    r"(?<![.,!?)])"
)
# With nothing to end it, a Chinese name stops where speech seems to start.
_MENTION = regex.compile(
    r"(?<![a-z0-9])(?:@[!&]?|(?<![a-z0-9.]/)u/(?=[a-z0-9_-]{3}))\K(?!(?:all|everyone|here)\b|[我你他她]|全体|所有人)"
    r"(?:\p{Han}{2,4}?(?=[你他她]\w{3,60}+(?![: ]))|\w(?:[\w.-]{0,30}\w)?)"
)
# An IP address, a long number that is no date or round sum, or what reads like a handle or a number plate.
_IDENTIFIER = (
    r"(?<![a-z0-9_]|\d[.,])(?:\d{1,3}(?:\.\d{1,3}){3}"
    r"|(?!(?:19|20)\d\d[01]\d[0-3]\d(?!\d)|(\d)\1{5}|23{5})\d{6,}+(?<!000)"
    r"|[a-z]\d{5,20}[a-z]?|[a-z]{2,30}[_.@#]?\d{3,20}[a-z]{0,9}|[a-z]{2,30}(?:_[a-z0-9]{2,30}){1,3}"
    r"|[a-z]{3,20}-\d{4})(?![a-z0-9])"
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
    r"|(?:〒|邮便番号\K|郵便番号\K) ?\d{3}-?\d{4}|[\p{Katakana}ー]{0,16}\d{3,4}号室"
    r"|(?:ハイツ|マンション|メゾン|コーポ|団地)\w{0,8}?\d[\d号栋-]{2,9}"
    r"|\p{Han}{2,3}[县区镇乡村里]\p{Han}{0,8}\d{1,4}[号巷]|(?:\d{1,3}|[a-h])[栋幢座楼]\d{2,4}[楼室]?"
    r"|\b(?:(?:lives?|stays?) (?:at|in)|moved to|address is) \K"
    r"(?:(?:flat|unit|block|apt) )?\d{1,4}[a-z]?(?: [a-z]{3,20}){1,2}"
    r"|\b\d{1,4}[a-z]?(?:/\d{1,4}){0,3}(?: \p{Latin}{1,7}){2,4}(?:,? (?:phường|quận|[pq]\.?) ?\d{1,2}\b){1,2}"
)

# In Hong Kong and Singapore a phone number has eight digits and no area code.
_LOCAL_NUMBER = r"(?<![\d:/.-])(?!(?:19|20)\d\d[ -](?:19|20)\d\d)[2-9]\d{3}[ -]\d{4}(?![\d:/])"

# Where a place's name has nothing before it, it starts after one of these.
_SPEECH = (
    "的了是不我你他她们吗呢吧啊啦喔这那很在个没要就都也还又跟和说去有到把被给让对会想谁"
    "从读念住家转来间所全同于上过考"
)
_PLACE = rf"(?:[^\P{{Han}}{_SPEECH}]|和(?=平)|上(?=海)|(?<=大)同|(?<=[永中])和)"
_COUNT = r"[\d一二三四五六七八九十]"
_BUILDING = (
    rf"{_PLACE}{{2,8}}(?:[a-h]|{_COUNT}{{1,3}}号?)[栋幢座楼期](?: ?[\da-h]{{1,4}}(?:号?[楼室]|单元)?){{1,3}}"
    rf"|{_PLACE}{{1,6}}[邨村苑]\p{{Han}}{{1,4}}[楼阁](?: ?\d{{1,4}}[楼室]?){{0,2}}"
    rf"|{_PLACE}{{2,8}}[路街](?:{_COUNT}{{1,4}}[段巷弄号]院?){{1,4}}"
    rf"|{_PLACE}{{2,4}}(?<![上下]午|晚上|今天)(?:社区|小区|新村|大厦)|(?:\p{{Han}}{{2,3}}[省市县区镇乡]){{2,4}}"
    r"\p{Han}{1,4}[村里乡镇町](?:\d{1,4}号?)?"
    r"|[\p{Katakana}ー]{0,12}(?:ハイツ|ハイム|コート|パレス|ヒルズ|タワー|メゾン|コーポ|レジデンス|マンション)"
    r"[\p{Han}\p{Katakana}ー]{0,8}\d{3,4}(?:号室)?"
    r"|(?:\p{Hiragana}{2,4}(?=市))?\p{Han}[\p{Han}\p{Katakana}しがのヶ]{1,16}(?<=\p{Han})"
    r"(?:\d{1,2}条)?\d{1,2}(?:(?:-\d{1,3}){2}(?!\d)|丁目)"
    r"|\p{Han}{1,6}[市区]\p{Han}{1,8}町\d{1,4}"
    r"|\b(?:flat|apt|apartment|unit|blk|block) \d{1,4}[a-z]?\b|\b(?:toà|tòa) [a-z]{1,2}\d{1,2}\b"
    r"|\b(?:hẻm|ngõ|ngách|ấp|thôn|tổ dân phố|kiệt) \d{1,4}(?:/\d{1,4}){0,3}|\b(?:phường|quận) \d{1,2}\b"
)
_SCHOOL = (
    rf"{_PLACE}{{2,6}}"
    r"(?<!以前|今天|明天|昨天|其他|别的|反正|如果|因为|觉得|知道|然后|所以|已经|回|[下放离进出]|[离召]开)"
    r"(?:[国附女]中|国小|高[中商工职]|[中小]学校?|书院|学[园院]|高校|高等学校|补习班|外国语学校|实验学校|(?<![日曜週])塾"
    rf"|(?<![第成够]){_COUNT}{{1,2}}中(?![午间文奖心])|(?:[一二四五]|(?<=实验|第)三)小(?![时心]|\p{{Han}}*[块点口步段半])"
    r"|女子(?=受|高|中|の子)|ゼミナール|予备校|大附|一女中?)"
    rf"|(?<![\d一二三四五六七八九十周期初高])(?:[第市县]?[二三四五六七八九十]{{1,3}}|[第市县]一)中(?![午间文奖心])"
    rf"|(?<=[给去在读到]){_PLACE}{{2,4}}(?<![们个间的新]|特殊|隔壁|其他|其它)学校|外国语学校|[北中]一女|\p{{Han}}大附中?(?!近)"
    r"|[\p{Han}\p{Katakana}ヶー]{1,6}(?:[ヶがケ]丘|第[一二三四五]|[台丘原川木野山田沢島崎谷浜井])"
    r"(?:[小中](?![\p{Han}さ])|高(?![\p{Han}いかくさ]))"
    r"|(?<!\p{Han})\p{Han}{2}(?<![业業议議合験验備备天])中(?=の(?:人|子|やつ)|から来|出身)"
    r"|[建附雄竹]中(?=门口|的|毕业)|(?<!\p{Han})[东西南北][小中高](?=\p{Hiragana})"
    r"|\b(?:thcs|thpt) \p{Latin}{1,7} \p{Latin}{1,7}"
    r"|\b(?:st\.? [a-z]{3,15}'?s?"
    r"|(?!(?:the|my|our|your|his|her|in|to|at|for|from|since|of|and|a|an|old|new)\b)[a-z]{3,20})"
    r" (?:academy|(?:primary|grammar|high|middle|secondary|junior) school)\b"
)
_CLASS = (
    rf"(?:(?:[初高国][一二三]|{_COUNT}{{1,2}}年级?|[一二三四五六七八九](?=\())\(?(?:{_COUNT}{{1,2}}|[忠孝仁爱信义和平甲乙丙丁a-h])\)?"
    r"|(?<![\d])\d{1,3}[a-h]?|(?<![一-十上下])[二三四五六七八九十]{1,2})班(?:\d{1,2}号)?(?![车机])"
    r"|[\d一二三]年[\da-h一二三四五六]{1,2}组|(?<![\d-])[1-6][の-][1-9a-h](?=の|って|组)"
    r"|(?<![\w/])(?:[1-9]|1[0-2])[a-e]\d{1,2}(?!\w)|\blớp \K\d{1,2}(?:[a-z]\d{0,2}|[/.]\d{1,2})(?!\w)"
    r"|\b(?:in|of|from|class|form) \K(?:[7-9]|1[0-3])[a-fr](?![\w'])"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_BIRTHDAY = (
    r"(?:\b(?:birthday|b-?day|born|dob|sinh nhật|ngày sinh|sinh|turns \d\d? on)\b|生日|生年月日|出生)"
    r"\D{0,24}?\K"
    rf"(?:\d{{1,4}}(?:[/.-]\d{{1,4}}){{1,2}}|(?:(?:民国|平成)?\d{{2,4}}年)?{_COUNT}{{1,2}}月初?{_COUNT}{{1,3}}[日号]?"
    rf"|(?:{_DAY}(?: of)? {_MONTH}|\b{_MONTH} {_DAY})(?:,? \d{{4}})?|\d{{1,2}} tháng \d{{1,2}}(?: năm \d{{4}})?)"
)
# What an account is called. In Chinese and Japanese the name that follows may be any words.
_ACCOUNT_WORD = (
    rf"(?<![a-z])(?:{APPS}|id|dc|acc|account|nick|user(?:name)?|handle|gamertag|xbox|psn|steam|roblox|fortnite|twitch"
    r"|twitter|threads|youtube|locket|game|finsta|pinterest|vsco|bereal|switch|spotify|gmail)(?![a-z])"
    r"|微信|抖音|微博|快手|小红书|b站|哀居|(?<![我你他她的])(?<=\p{Han})名字|的名字|"
    r"小[帐账号]|[帐账]号|游戏名|网名|昵称|暱称|インスタ|ライン|ディスコ|アカウント|[里サブ本]垢|[ユーザ]ー名"
)
_HAS_ACCOUNT_WORD = regex.compile(_ACCOUNT_WORD)
_SPOKEN_ACCOUNT = (
    rf"(?:{_ACCOUNT_WORD})(?:[ の的]?(?:号|名字?|名前|id))? ?(?:叫做?|是|:(?= ?\P{{Latin}}\S)(?! \p{{Latin}})) ?"
    rf"\K(?![{_SPEECH}什哪用真假])[^\W\p{{Hiragana}}]{{2,10}}"
    rf"|(?:{_ACCOUNT_WORD})(?:の?(?:名前|id))?は「?\K\w{{2,12}}?(?=」|って(?:名前|いう|やつ)|だよ|です|$)"
    r"|[「『]\K[^」』]{2,16}(?=[」』](?:って|という)(?:名前|アカ|垢))"
)

# These are written against the text as it was typed, since capitals mark the name.
_NAME = r"(?!(?:The|A|My|Our|At|In|To|From|Is|I|She|He|And|But)\b)\p{Lu}[\p{Ll}\p{M}'’]{1,20}"
_TYPED_SCHOOL = (
    rf"\b(?:St\.? )?(?:{_NAME} ){{1,3}}(?:High|Primary|Secondary|Academy|Grammar|College"
    r"|Middle|Junior|Elementary|Prep|School)"
    rf"\b(?: (?i:school))?|\bSt\.? {_NAME}"
    rf"|\b(?:(?i:thcs|thpt|tiểu học|chuyên)|(?i:trường) \K(?:THCS |THPT )?{_NAME})(?: {_NAME}){{1,4}}"
    rf"|\blớp \K\d{{1,2}} {_NAME}(?: \d\b)?"
    r"|(?<![\w.:$£])(?:[3-9]|1[0-3])(?![AP]M|TH|[KGLXP]\b|(?<=[34])D|[GM]B)[A-Z]{1,2}\d?\b"
)
_TYPED_ADDRESS = (
    rf"\b(?:\d{{1,5}}[a-zA-Z]? )?(?:{_NAME} ){{1,3}}(?:Street|Road|Avenue|Lane|Drive"
    r"|Close|Crescent|Court|Way|Place|Terrace|Grove"
    r"|Trail|Loop|Ridge|Circle|Cottage|Quay|Gardens|Mews|Parade|Rise|Walk|Row|Square|Hill|House|Estate|Towers?)"
    r"\b(?: \d\b)?"
    rf"|(?:(?:^|\b(?i:ở|tới|đến|số|nhà|hẻm|ngõ|nó|là|chỉ) \K)\d{{1,4}}[a-zA-Z]?"
    rf"|\b\d{{1,4}}(?:/\d{{1,4}}){{1,3}})(?: {_NAME}){{2,4}}"
    rf"|\b(?i:chung cư|tập thể|xã|phường|thôn|ấp|huyện|quận)(?: {_NAME}){{1,3}}"
    r"(?:,? (?i:block|tòa|toà|lô|phòng|tầng|căn|nhà(?= \w?\d)) \w{1,5}){0,3}"
)
# A word that may be an account: it has a dot, a digit, an underscore or a capital inside, or is no known word.
_TOKEN = regex.compile(
    r"(?<![\p{Latin}\d_#.'’])\p{Latin}[\p{Latin}\p{M}\d_.-]{3,30}(?<![.-])(?![\p{Latin}\d_])"
)
_BUILT_LIKE_AN_ACCOUNT = regex.compile(r"\p{Ll}{2}\p{Lu}\p{Ll}{2}|\p{L}{3}_|\p{L}{4}\.?\d\d|\p{L}{3}2k\d")
_FILE_ENDING = regex.compile(r"_?(?:\.[a-z]{3,4})?")
_JOINED = regex.compile(r"\p{L}{2}([.-])\p{L}")

_FOLDED_PATTERNS = [
    (regex.compile(pattern), label)
    for label, patterns in (
        (N_("link"), [_LINK]),
        (N_("contact details"), [_LOOSE_DETAIL, _LOCAL_NUMBER, _BUILDING]),
        (N_("school or class"), [_SCHOOL, _CLASS]),
        (N_("date of birth"), [_BIRTHDAY]),
        (N_("account or number"), [_IDENTIFIER, _SECRET, _ACCOUNT, _SPOKEN_ACCOUNT]),
    )
    for pattern in patterns
]
_TYPED_PATTERNS = [
    (regex.compile(_TYPED_SCHOOL), N_("school or class")),
    (regex.compile(_TYPED_ADDRESS), N_("contact details")),
]


def find_identifiers(text: str, known: Sequence[Span]) -> Iterator[tuple[int, int, str]]:
    """Yield each identifier's span and the untranslated name of its kind. `known` are the spans of known names."""
    folded = fold_aligned(text, simplify=True)
    known_starts = {start for start, _ in known}
    for match in _MENTION.finditer(folded.text):
        start, end = folded.original(*match.span())
        # With no space after a known name, the rest of "@小明你好" is speech and not the name.
        if match[0].isascii() or not {start - 1, start} & known_starts:
            yield start, end, N_("name")
    for pattern, label in _FOLDED_PATTERNS:
        yield from ((*folded.original(*match.span()), label) for match in pattern.finditer(folded.text))
    for pattern, label in _TYPED_PATTERNS:
        yield from ((match.start(), match.end(), label) for match in pattern.finditer(text))
    named = {at for span in known for at in range(*span)}
    about_accounts = bool(_HAS_ACCOUNT_WORD.search(folded.text))
    for token in _TOKEN.finditer(text):
        rest = "".join(text[at] for at in range(*token.span()) if at not in named)
        if _is_account(token[0], about_accounts) and not _FILE_ENDING.fullmatch(rest):
            yield token.start(), token.end(), N_("account or number")


def _is_account(token: str, about_accounts: bool) -> bool:
    word = token.lower()
    if _BUILT_LIKE_AN_ACCOUNT.search(token):
        return not is_english_word(word)
    if joined := _JOINED.search(token):
        # A missing space after a full stop, or a hyphen, joins two ordinary words.
        ordinary = all(len(part) < 3 or _is_word(part) for part in regex.split("[.-]", word))
        return about_accounts + (joined[1] == ".") + (not ordinary) >= 2
    if len(word) < (5 if about_accounts else 14) or not word.isalpha():
        return False
    return not _is_word(word)


def _is_word(word: str) -> bool:
    return is_english_word(word) or is_noise(word) or vi.is_syllable(vi.strip_accents(vi.destretched(word)))
