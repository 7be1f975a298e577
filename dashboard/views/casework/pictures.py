"""Shows screenshots. They travel inside the page, so none has an address at which it could be fetched."""

from pathlib import Path

import streamlit as st

from dashboard.components.account import logged_name, require
from dashboard.components.actions import Action, key_for
from dashboard.components.language import _
from dashboard.components.notices import notify
from dashboard.components.text import as_html
from engine.casework import pictures
from engine.phrases import N_
from engine.readers.formats.screenshots import Picture
from engine.workspace.schema import SourceFile

REMINDER = N_(
    "Never store a sexual image of a child, even as evidence. If a screenshot shows one, leave it out, don't copy "
    "or forward it, and follow your safeguarding procedure."
)

# At this width nothing can be made out, so taking the blur off in the browser shows no more.
_BLURRED_WIDTH, _WIDTH = 12, 800
_LOOKED = "looked-at-picture"


def style_pictures() -> None:
    """Add the styles that `picture_html` needs to the page."""
    st.html(Path(__file__).with_suffix(".css"))


def picture_html(picture: Picture, *, blurred: bool = False) -> str:
    """Return a picture as HTML."""
    uri = picture.preview(_BLURRED_WIDTH if blurred else _WIDTH).uri
    image = f'<img src="{uri}" alt="{as_html(_("Screenshot"))}">'
    return f'<div class="up-screenshot{" up-unseen" * blurred}">{image}</div>'


def show_kept_picture(case_id: str, source: SourceFile) -> None:
    """Show a case's screenshot blurred until it is clicked, which is logged, and offer to erase it."""
    who, on = logged_name(require("worker")), (case_id, source.hash)
    # Streamlit drops a widget's state when it isn't drawn, so leaving the case blurs the picture again.
    blur_key = key_for("blur-picture", on)
    is_seen = blur_key in st.session_state and not st.session_state[blur_key]

    def look() -> None:
        pictures.note_look(case_id, who=who)
        st.session_state[_LOOKED] = on

    def erase() -> None:
        notify("page", *pictures.erase_picture(source.hash, who=who))

    style_pictures()
    is_seen |= st.session_state.pop(_LOOKED, None) == on
    with st.container(key=key_for("screenshot", on), width=360 if is_seen else 200, gap="xsmall"):
        st.html(_kept_html(source, is_seen))
        if is_seen:
            st.button(_("Blur it again"), key=blur_key)
        else:
            Action("see-picture", look, on=on).button(_("Show the picture"), width="stretch")
    with st.popover(_("Erase this picture"), icon=":material/delete:"):
        st.caption(
            _("This can't be undone. Its hash and the messages stay, and earlier backups still hold it.")
        )
        Action("erase-picture", erase, on=on).button(_("Erase it for good"), type="primary")


def _kept_html(source: SourceFile, is_seen: bool) -> str:
    """Return a kept picture's HTML. Every click draws the page again, so the blurred copy is made only once."""
    if is_seen:
        return picture_html(pictures.load_picture(source))
    blurred: dict[str, str] = st.session_state.setdefault("blurred-pictures", {})
    if source.hash not in blurred:
        blurred[source.hash] = picture_html(pictures.load_picture(source), blurred=True)
    return blurred[source.hash]
