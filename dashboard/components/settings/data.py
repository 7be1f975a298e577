"""What the workspace holds: its scores, people's labels, and backups of it all."""

from datetime import date

import streamlit as st

from dashboard.components.case.rubric import CRITERION_NAMES
from dashboard.components.chips import table
from dashboard.components.download import offer_download
from dashboard.components.language import _
from dashboard.components.links import go_to
from dashboard.components.notices import errors_at, notify, show_notices
from dashboard.components.own_jobs import show_progress
from dashboard.components.text import show_text
from engine.phrases import N_
from engine.services import care, jobs, rating, rescoring, sign_in, training_data
from engine.services.cases import stored_ids
from engine.services.own_models import inbox_folder
from engine.services.scoring import model_version


def offer_rescoring() -> None:
    show_text(_("The model in use is {model}.").format(model=model_version(inbox_folder())))
    count = len(rescoring.outdated_cases())
    if not count:
        st.caption(_("Every case has its scores from this model."))
        return
    st.caption(_("Cases that another model scored: {count}.").format(count=count))
    latest = next(iter(jobs.list_jobs(rescoring.KIND)), None)
    if latest and latest.active:
        show_progress(latest.id, _("Grading and saving. It goes on if you leave this page."))
        return
    if latest and latest.state == "failed":
        show_text(latest.note, "error")
    if st.button(_("Score them again"), key="rescore"):
        rescoring.start_rescoring()
        st.rerun()


def offer_training_data() -> None:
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
    agreement = rating.agreement()
    if agreement.cases:
        names = {"bullying": N_("Is this bullying at all?"), **CRITERION_NAMES}
        alphas = ["–" if alpha is None else f"{alpha:.2f}" for alpha in agreement.alphas.values()]
        st.html(table([_(names[question]) for question in agreement.alphas], [alphas]))
        about = _("Raters' agreement (Krippendorff's alpha): 1 is perfect, 0 is chance. Cases: {count}.")
        st.caption(about.format(count=agreement.cases))


def offer_backup() -> None:
    if sign_in.is_on():
        # A backup holds other accounts' uploads, and restoring one would roll back the access log.
        st.markdown(
            _("With sign-in, whoever runs the server does this with `upstander backup` and `restore`.")
        )
        return
    show_text(_("The workspace is in {folder}").format(folder=care.workspace_folder()), "caption")
    name = f"upstander-{date.today()}.backup"
    offer_download(_("Download a backup"), care.backup_bytes, name, to=["worker"], log=("backup", stored_ids))
    with st.expander(_("Restore a backup")):
        file = st.file_uploader(_("A backup file"), key="backup")
        if (
            st.button(_("Replace this workspace with the backup"), disabled=file is None, key="restore")
            and file
        ):
            with errors_at("restore"):
                notify("page", care.restore_bytes(file.getvalue(), file.name))
                go_to("inbox")
        show_notices("restore")
