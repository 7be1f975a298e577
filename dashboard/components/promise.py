"""What Upstander is for, and where the children's words stay."""

from dashboard.components.language import _
from engine.workspace import accounts


def promise() -> str:
    return f"{_('Upstander shows which chats and threads need you first, and why.')} {where_data_stays()}"


def where_data_stays() -> str:
    if accounts.is_on():
        return _("What you add stays on your organisation's server.")
    return _("Nothing leaves this computer.")
