"""Shows the settings for how the organisation works, and for the data that the workspace holds."""

from collections.abc import Callable, Sequence
from datetime import date

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.chips import table
from dashboard.components.download import offer_download
from dashboard.components.language import _, local_time
from dashboard.components.links import go_to
from dashboard.components.notices import notify, show_notices
from dashboard.components.own_jobs import show_progress
from dashboard.components.text import show_text
from dashboard.views.casework.case.assessment import CRITERION_NAMES, usual_checklist
from engine.casework import ratings, rescoring, retention, training_data
from engine.casework.case import stored_ids
from engine.phrases import N_
from engine.scoring.pipeline import model_version
from engine.workspace import accounts, database, jobs, labelling
from engine.workspace.backups import KeptCopy, remove_copy
from engine.workspace.models import inbox_folder
from engine.workspace.settings import Preferences, set_setting

_MOST_HOURS = 24 * 365
_MOST_DAYS = 365 * 100
# A few trained models take a backup past the limit for other uploads.
_MOST_BACKUP_MEGABYTES = 2000


def ask_urgent_steps(chosen: Preferences) -> None:
    """Ask whom to call and what to do in an urgent case."""

    def save() -> None:
        contacts, checklist = st.session_state["contacts"], st.session_state["checklist"]
        set_setting("contacts", contacts.strip())
        # The usual list is left unset, so that it keeps following the interface's language.
        set_setting("checklist", "" if checklist == usual_checklist() else checklist.strip())

    with st.form("urgent", border=False):
        hint = _("Your safeguarding lead, a helpline, the police: one a line.")
        st.text_area(_("Who to call"), chosen.contacts, placeholder=hint, key="contacts")
        steps = chosen.checklist or usual_checklist()
        st.text_area(_("What to do, one step a line"), steps, height=130, key="checklist")
        Action("save-urgent", save, on=None, then=_say_saved).submit_button(_("Save"))


def ask_deadlines(chosen: Preferences) -> None:
    """Ask how many hours urgent cases and others may wait."""
    labels = {
        "urgent_deadline_hours": _("Hours for urgent cases"),
        "deadline_hours": _("Hours for other cases"),
    }

    def save() -> None:
        for name in labels:
            set_setting(name, st.session_state[name])

    with st.form("deadlines", border=False):
        for column, (name, label) in zip(st.columns(2), labels.items(), strict=True):
            column.number_input(label, 1, _MOST_HOURS, getattr(chosen, name), key=name)
        Action("save-deadlines", save, on=None, then=_say_saved).submit_button(_("Save"))


def _say_saved(_result: None) -> None:
    st.toast(_("Saved."))


def ask_retention(chosen: Preferences) -> None:
    """Ask for the retention period, and say how many cases saving it would delete."""
    on = st.toggle(_("Delete finished cases after a time"), chosen.retention_days is not None, key="retain")
    days = None
    if on:
        days = st.number_input(
            _("Days since the last change"), 1, _MOST_DAYS, chosen.retention_days or 365, key="days"
        )
    if days == chosen.retention_days:
        return
    if count := retention.expiring(days):
        st.warning(_("Cases that saving this deletes at once, for good: {count}.").format(count=count))
    if sets := len(labelling.expired_sets(days)):
        st.warning(
            _("Labelling sets that saving this deletes at once, for good: {count}.").format(count=sets)
        )

    def save() -> None:
        set_setting("retention_days", days)
        if deleted := retention.apply_retention():
            notify("page", *deleted.phrases, style="info")

    # A click counts only for the number of deletions that the page had warned of.
    Action("save-retention", save, on=(count, sets), then=_say_saved).button_below_fields(_("Save"))


def offer_rescoring() -> None:
    """Name the inbox's model, and offer to score again the cases that another one scored."""
    show_text(_("The model in use is {model}.").format(model=model_version(inbox_folder())))
    count = len(rescoring.outdated_cases())
    if not count:
        st.caption(_("Every case has its scores from this model."))
        return
    st.caption(_("Cases scored by another model or an earlier version: {count}.").format(count=count))
    latest = next(iter(jobs.list_jobs(rescoring.KIND)), None)
    if latest and latest.active:
        show_progress(latest.id, _("Grading and saving. It goes on if you leave this page."))
        return
    if latest and latest.state == "failed":
        show_text(latest.note, "error")
    Action("rescore", rescoring.start_rescoring, on=None).button(_("Score them again"))


def offer_training_data() -> None:
    """Offer the rated and corrected cases as a download, and show how well their raters agree."""
    count = training_data.labelled_count()
    st.markdown(_("Cases with ratings or corrections: {count}.").format(count=count))
    offer_download(
        _("Export training data"),
        training_data.export_training_data,
        "upstander-training.jsonl",
        to=["worker"],
        log=("training_export", training_data.labelled_cases),
        disabled=not count,
    )
    agreement = ratings.agreement()
    if agreement.cases:
        names = {"bullying": N_("Is this bullying at all?"), **CRITERION_NAMES}
        alphas = ["–" if alpha is None else f"{alpha:.2f}" for alpha in agreement.alphas.values()]
        st.html(table([_(names[question]) for question in agreement.alphas], [alphas]))
        about = _("Raters' agreement (Krippendorff's alpha): 1 is perfect, 0 is chance. Cases: {count}.")
        st.caption(about.format(count=agreement.cases))


def offer_backup() -> None:
    """Offer to download or restore a backup, unless the workspace has sign-in."""
    if accounts.is_on():
        # A backup holds other accounts' uploads, and restoring one would undo everyone's work.
        st.markdown(
            _("With sign-in, whoever runs the server does this with `upstander backup` and `restore`.")
        )
        return
    show_text(_("The workspace is in {folder}").format(folder=database.folder()), "caption")
    name = f"upstander-{date.today()}.backup"
    offer_download(
        _("Download a backup"),
        retention.backup_bytes,
        name,
        to=["worker"],
        log=("backup", lambda: [*stored_ids(), *labelling.set_ids()]),
    )
    with st.expander(_("Restore a backup")):
        file = st.file_uploader(_("A backup file"), key="backup", max_upload_size=_MOST_BACKUP_MEGABYTES)

        def restore() -> None:
            if file:
                notify("page", *retention.restore_file(file, file.name, who=worker()))

        _restoring(restore, on=file and file.file_id, errors="restore").button(
            _("Replace this workspace with the backup"), disabled=file is None
        )
        show_notices("restore")


def list_kept_copies(copies: Sequence[KeptCopy]) -> None:
    """Show each copy that a restore kept, with the buttons that put it back or remove it."""
    for copy in copies:
        with st.container(border=True, key=f"copy-{copy.name}"):
            show_text(copy.name)
            if copy.contents.cases is None:
                st.caption(_("This workspace was damaged, so it may hold any case."))
            else:
                about = _("Kept on {time}. Cases: {count}.")
                st.caption(about.format(time=local_time(copy.made), count=len(copy.contents.cases)))
            if count := retention.deleted_cases_in(copy):
                st.warning(_("Deleted cases that are still in it: {count}.").format(count=count))
            if not accounts.is_on():
                _offer_copy_actions(copy)
    if accounts.is_on():
        st.markdown(_("With sign-in, whoever runs the server removes these with `upstander copies`."))


def _offer_copy_actions(copy: KeptCopy) -> None:
    def put_back() -> None:
        notify("page", *retention.restore(copy.path, who=worker()))

    def remove() -> None:
        notify("page", *remove_copy(copy.name, who=worker()))

    with st.container(horizontal=True):
        with st.popover(_("Put back"), key=f"put-back-{copy.name}", disabled=copy.contents.cases is None):
            st.caption(_("The workspace as it is now is kept as another copy."))
            _restoring(put_back, on=copy.name).button(_("Replace this workspace with the copy"))
        with st.popover(_("Remove"), key=f"remove-{copy.name}"):
            st.caption(_("Cases, notes and models that are only in this copy are lost."))
            Action("remove-copy", remove, on=copy.name).button(_("Remove this copy for good"))


def _restoring(do: Callable[[], None], *, on: object, errors: str = "page") -> Action:
    return Action(
        "restore", do, on=on, then=lambda _result: go_to("inbox"), errors=errors, busy=_("Restoring…")
    )
