"""Shows a case's title, and lets a worker rename the case and name its target."""

import streamlit as st

from dashboard.components import chips
from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.language import _, language_name, local_time
from dashboard.components.screen import Screen, shown_labels
from engine.casework.case import Case
from engine.casework.naming import LONGEST_NAME, name_target, rename_case, split_code_names
from engine.casework.platforms import platform_name
from engine.casework.typed_names import told_apart
from engine.workspace.schema import CaseSummary


def show_title(case: CaseSummary, screen: Screen) -> None:
    """Show a case's title, grade and status, and where it came from."""
    facts = chips.meta(
        platform_name(case.platform, screen.plain),
        case.group and shown_labels([case.group])(case.group),
        language_name(case.language) if case.language != "und" else None,
        _("Messages: {count}").format(count=f"{case.message_count:,}"),
        _("First seen {time}").format(time=local_time(case.first_seen)),
        _("Case {id}").format(id=case.id),
    )
    with st.container(horizontal=True, wrap=False):
        st.html(
            f'<h1 class="up-title" dir="auto" data-case="{case.id}">{screen.html(case.label)}</h1>'
            '<div class="up-row">'
            f"{chips.grade_chips(case)}{chips.status_chip(case)}{chips.demo_chip(case)}{facts}</div>"
        )
        _ask_title(case, screen)


def _ask_title(case: CaseSummary, screen: Screen) -> None:
    key = f"title-{case.id}-{case.revision}"

    def save() -> None:
        if st.session_state[key] != case.label:
            rename_case(case.id, st.session_state[key], who=worker())
        st.session_state["title-popover"] = False

    saving = Action("title", save, on=case.id)
    with st.popover(_("Rename"), size="small", key="title-popover", on_change="rerun"):
        if _may_show_names(screen):
            with st.form("title", border=False):
                hint = _("Leave it empty to use the chat's own name.")
                st.text_input(_("Title"), case.label, placeholder=hint, autocomplete="off", key=key)
                saving.submit_button(_("Save title"), type="primary")


def ask_target(case: Case, screen: Screen) -> None:
    """Offer to name the target, who may be someone that never writes, and their code names."""
    summary, named = case.summary, case.overrules.target
    person, codes = (f"{name}-{summary.id}-{summary.revision}" for name in ("target", "code-names"))

    def save(chosen: str | None, typed: str) -> None:
        name_target(summary.id, chosen, split_code_names(typed), who=worker(), seen=summary.revision)
        st.session_state["target-popover"] = False

    saving = Action(
        "target",
        lambda: save(st.session_state[person], st.session_state[codes]),
        on=summary.id,
        errors="target",
    )
    undoing = Action("model-target", lambda: save(None, ""), on=summary.id, errors="target")
    label = _("Target and code names") if summary.target else _("Name the target")
    popover = st.popover(label, size="small", key="target-popover", on_change="rerun")
    # A crowd has thousands of names, which are sent only when they are asked for.
    if not popover.open:
        return
    with popover:
        if not _may_show_names(screen):
            return
        names = dict(zip(case.names, told_apart(case.names.values()), strict=True))
        with st.form("target", border=False, width=380):
            st.selectbox(
                _("Who is attacked?"),
                names,
                index=list(names).index(summary.target) if summary.target in names else None,
                format_func=lambda author: names.get(author, author),
                accept_new_options=True,
                placeholder=_("Choose or type a name"),
                key=person,
            )
            st.caption(_("For someone who never writes here, type their name."))
            st.text_input(
                _("Code names, with commas between"),
                ", ".join(named.code_names if named else ()),
                max_chars=10 * LONGEST_NAME,
                autocomplete="off",
                key=codes,
            )
            st.caption(
                _(
                    "Words or emoji that others mock them by. A message with one counts as an attack on them, "
                    "unless it defends them or you correct it."
                )
            )
            with st.container(horizontal=True):
                saving.submit_button(_("Save target"), type="primary")
                if named:
                    undoing.submit_button(_("Back to the model's target"))


def _may_show_names(screen: Screen) -> bool:
    if screen.hides_names:
        st.caption(_("Names are hidden. Show them to change this."))
    return not screen.hides_names
