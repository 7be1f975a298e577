"""Vietnamese, with or without its accents. A word here is a syllable, as the spelling has it."""

import unicodedata
from collections.abc import Sequence

import regex

_OWN_LETTER = regex.compile("[ơưđăĩũ\u1ea0-\u1ef9]")
_SYLLABLE = regex.compile(
    r"(?:ngh?|[ckpt]h|nh|tr|g[hi]|qu|[bcdghklmnrstvx])?"
    r"(?:[ou]?(?:a[ioy]?|e[ou]?)|au|ieu?|u?y[ae]?u?|i[au]?|oi?|uo[iu]?|u[iu]?)"
    r"(?:ng|nh|ch|[cmnpt])?"
)
# Frequent without accents or in teencode, and no English word.
_COMMON = frozenset(
    """anh biet bon chua cho chi chu cung cua dang dau dc di dm dung duoc gi giup hoc hok khong ko lai lam luon
    minh mn moi mot muon nao nay ngu nguoi nha nhe nhi nhu nhung nua oi phai qua roi sao tao thang thi
    thoi toi trong vai vay vcl vl voi xau""".split()  # noqa: SIM905
)
# Common family and given names. Many are also words.
NAMES = frozenset(
    """an ân anh ánh bách bạch bảo bích bình bùi cẩm cao châu chi chí chiến chinh chính công cúc cường đại
    dân đan đặng đăng danh đào đạt diễm diệp diệu đinh định đỗ đoàn đông đức dung dũng dương duy duyên gia
    giang hà hạ hải hân hằng hạnh hào hảo hậu hiền hiển hiệp hiếu hồ hoa hoà hòa hoài hoàn hoàng hồng huệ
    hùng hưng hương hường hữu huy huyền huỳnh kha khải khang khanh khánh khoa khôi kiên kiệt kiều kim lam
    lâm lan lân lê lệ liên linh loan lộc lợi long luân lương lưu ly lý mai mạnh minh my mỹ nam nga ngân nghi
    nghĩa ngô ngọc nguyên nguyễn nguyệt nhàn nhân nhật nhi như nhung ninh oanh phạm phan phát phi phong phú
    phúc phùng phụng phước phương phượng quân quang quốc quý quyên quyền quỳnh sang sinh sơn tài tâm tân tấn
    thạch thái thắng thanh thành thảo thi thị thiên thiện thịnh thọ thơ thu thư thuận thục thương thúy thuý
    thùy thuỳ thủy thuỷ tiên tiến tín tình toàn trà trâm trần trân trang trí triệu trinh trịnh trọng trúc
    trung trương trường tú tuấn tùng tường tuyên tuyền tuyết uyên văn vân vi việt vinh vĩnh võ vũ vương vy
    xuân yên yến""".split()  # noqa: SIM905
)
_ACCENT = regex.compile("[\u0300-\u036f]")


def strip_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return unicodedata.normalize("NFC", _ACCENT.sub("", letters))


def is_syllable(bare: str) -> bool:
    """Whether standard spelling allows this lower-case word, given without its accents."""
    return bool(_SYLLABLE.fullmatch(bare))


def likeness(words: Sequence[str]) -> float:
    """The share of folded words that speak for Vietnamese, or 0 when many can't be its syllables."""
    plain = strip_accents(" ".join(words)).split(" ")
    possible = sum(len(word) <= 2 or word in _COMMON or bool(_SYLLABLE.fullmatch(word)) for word in plain)
    if possible < 0.66 * len(words):
        return 0.0
    pairs = zip(words, plain, strict=True)
    return sum(bare in _COMMON or bool(_OWN_LETTER.search(word)) for word, bare in pairs) / len(words)
