"""What Upstander is for, and where the children's words stay."""

from dashboard.components.language import _
from engine.workspace import accounts


def promise() -> str:
    """Return the sentences that say what Upstander does and where the data stays."""
    return f"{_('Upstander shows which chats and threads need you first, and why.')} {where_data_stays()}"


def where_data_stays() -> str:
    """Return the sentence that says whether data stays on this computer or on the team's server."""
    if accounts.is_on():
        return _("What you add stays on your organisation's server.")
    return _("Nothing leaves this computer.")
