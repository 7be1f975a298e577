"""What WhatsApp itself writes into an export, in English, Chinese, Japanese and Vietnamese."""

import re

from engine.threads import MarkerKind

_OMITTED = " ?(?:omitted|已略去|已省略|已忽略|は含まれていません|(?:đã )?bị bỏ qua)"
_FILE = r".{1,200}\.\w{2,5}"


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


PLACEHOLDERS: dict[MarkerKind, re.Pattern[str]] = {
    "sticker": _any(
        rf"(?:sticker|貼圖|贴图|贴纸|スタンプ|ステッカー|nhãn dán){_OMITTED}",
        r"STK-[\w-]+\.webp \([^()]+\)",
        r"<attached: [\w-]*STICKER[^<>]+>",
    ),
    "media": _any(
        r"<(?:Media|Video note|View once voice message) omitted>",
        r"<(?:省略影音内容|已?省略多媒體檔案|媒體已略去|忽略多媒體檔|メディアなし|メディアは含まれていません)>",
        r"<(?i:(?:đã )?bỏ qua (?:tệp |tập tin )?phương tiện)>",
        r"<(?:attached|附件|添付ファイル|đính kèm|đã đính kèm)[:：][^<>]+>",
        rf"(?:image|video|video note|audio|GIF|document|Contact card|hình ảnh|âm thanh|tài liệu){_OMITTED}",
        rf"(?:圖片|图片|图像|照片|影片|视频|音訊|音频|文件|文档|画像|ビデオ|動画|音声){_OMITTED}",
        rf"{_FILE} ?[(（](?:file attached|文件附件|附件檔案|已附加檔案|ファイル添付|tệp đính kèm)[)）]",
        rf"{_FILE}(?: • [\w ]{{1,20}})? document omitted",
    ),
    "unsent": _any(
        r"(?:This message was deleted(?: by admin .{1,40})?|You deleted this message(?: as admin)?)\.?",
        r"(?:[这此]条?(?:消息|信息)已被?删除|[你您]已?删除了?[这此]条?消息)。?",
        r"(?:(?:此|這則)訊息已被?刪除|[你您]已?刪除了?(?:此|這則)訊息)。?",
        r"このメッセージ(?:は削除され|を削除し)ました。?",
        r"(?:Tin nhắn này đã bị xóa|Bạn đã xóa tin nhắn này)\.?",
    ),
}

EDITED = re.compile(
    r" ?\u200e?<(?:This message was edited|[这此]条?消息已经?过?编辑|此訊息已經?編輯"
    r"|このメッセージは編集されました|Tin nhắn này đã được chỉnh sửa)>$"
)

ENCRYPTION = _any(
    r"Messages and calls are end-to-end encrypted(?:\.(?: (?:No one outside|Only people in|Tap ).*)?)?",
    r"Messages to this (?:group|chat and calls) are now secured with end-to-end encryption\..*",
    r"(?:消息和通话[已都]进行端到端加密|訊息[和與]通話[均都已]*[經受]端對端加密)(?:[。，].*)?",
    r"メッセージと通話はエンドツーエンドで?暗号化されています(?:。.*)?",
    r"(?:Các t|T)in nhắn và cuộc gọi được mã hóa đầu cuối(?:\..*)?",
)

# People say such things too, so these count only beside another sign that the app wrote the line.
EVENT = _any(
    r"(?P<subject>.{1,80}?) (?:left|joined(?: using .+| from .+)?|was added|(?:added|removed) (?P<object>.+)"
    r"|created (?:this |the )?group.*|changed (?:the|this|their|your|to) .+|deleted this group's icon"
    r"|turned (?:on|off) .+|pinned a message|is a (?:new )?contact|(?:un)?blocked this .+"
    r"|started a .*call|(?:is|are) (?:now|no longer) an admin|were added)\.?",
    r"You['’]re (?:now|no longer) an admin\.?",
    r"(?:Your security code with|Disappearing messages|Waiting for this message|This chat is with a).*",
    r"(?i:(?:missed |silenced )?(?:group )?(?:voice|video) call(?:[.,].*)?)",
    r".{1,80}(?:加入|新增|添加了|移除|退出|離開|离开|建立|创建了|更改|變更|安全碼|安全代码).*",
    r"(?:未接.{0,4}[通來来][話话電电]|(?:語音|语音|視訊|视频)通[話话]).*",
    r".{1,80}(?:追加|退出|退会|参加|作成|変更|削除)しました。?",
    r".{1,80} đã (?:thêm|xóa|rời|tham gia|tạo|đổi|thay đổi).*",
)

# A group's title may hold a colon, which then looks like the end of a sender's name.
TITLE_EVENT = re.compile(
    r" (?:created (?:this |the )?group|changed the (?:subject|group name|group description))\b"
    r'|(?:群組|群组|主旨|主题|グループ|件名| đã ).*["“「]'
)
