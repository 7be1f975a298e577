"""Shows what marks out the people of a role or a cluster, and lets a worker name either."""

import pandas as pd
import streamlit as st

from dashboard.components.account import preferences, worker
from dashboard.components.actions import Action, key_for
from dashboard.components.chips import section, table
from dashboard.components.language import LANGUAGES, _, translator
from dashboard.components.notices import notify, show_notices
from dashboard.components.screen import shown_labels
from dashboard.components.text import as_html, show_text
from dashboard.views.roles.drawing import role_label
from dashboard.views.roles.quotes import View, show_messages
from engine.assessments import role_name, shown_role
from engine.phrases import N_, Phrase
from engine.roles.analysis import differences, typical_messages
from engine.roles.clusters import Clustering
from engine.roles.definitions import ROLES, TARGET, role_description
from engine.roles.editing import name_cluster, rename_role
from engine.roles.figures import percent
from engine.roles.scenarios import reassign_cluster, recluster, restore_roles


def show_portraits(view: View) -> None:
    """Show the portrait of a chosen role or, in a crowd that was clustered, of a chosen cluster."""
    clustering = view.scenario.analysis.clustering
    kinds = {"role": _("By role"), "cluster": _("By group of similar people")}
    kind = clustering and st.radio(
        _("Portraits"),
        kinds,
        format_func=kinds.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=view.key("portraits"),
    )
    if clustering and kind == "cluster":
        _show_clusters(view, clustering)
    else:
        _show_roles(view)


def _show_roles(view: View) -> None:
    analysis = view.scenario.analysis
    roles = analysis.people.role.map({role: shown_role(role, in_chat=analysis.is_chat) for role in ROLES})
    sizes = roles.value_counts()
    about, messages = st.columns([2, 3], gap="large")
    with about:
        names = {role: f"{view.words.name(role)} ({sizes[role]:,})" for role in ROLES if role in sizes}
        role = _choose(view, _("Role"), "role", names)
        st.html(f'<h2 class="up-section"><span>{role_label(role, view.words)}</span></h2>')
        st.write(_(role_description(role, in_chat=analysis.is_chat)))
        _show_differences(view, roles == role, _("This role"))
        _offer_renaming(view, role)
    with messages:
        _show_typical(view, roles == role, role)


def _show_clusters(view: View, clustering: Clustering) -> None:
    people = view.scenario.analysis.people
    st.caption(_("People who behave alike were grouped, and each group took the nearest role."))
    sizes, shown = (
        people.member_of.value_counts(),
        shown_labels(one.name for one in clustering.clusters if one.name),
    )
    names = {
        str(number): shown(one.name) if one.name else _("Group {number}").format(number=number + 1)
        for number, one in enumerate(clustering.clusters)
        if number in sizes
    }
    about, messages = st.columns([2, 3], gap="large")
    if names:
        with about:
            labels = {number: f"{name} ({sizes[int(number)]:,})" for number, name in names.items()}
            cluster = int(_choose(view, _("Group"), "cluster", labels))
            members = people.member_of == cluster
            show_text(names[str(cluster)], "heading")
            _show_differences(view, members, _("This group"))
            mix = people.role[members].value_counts()
            rows = ((role_label(str(role), view.words), f"{count:,}") for role, count in mix.items())
            st.html(table([_("Role"), _("Participants")], rows))
            _offer_naming(view, clustering, cluster)
            _offer_reassigning(view, clustering, cluster)
        with messages:
            _show_typical(view, members, f"cluster-{cluster}")
    with about:
        _offer_reclustering(view, clustering)


def _choose(view: View, label: str, key: str, options: dict[str, str]) -> str:
    # The browser holds the choice by its label, so the box is made anew when a name or a size changes.
    chosen = st.session_state.get(view.key(key))
    chosen = st.session_state[view.key(key)] = st.selectbox(
        label,
        options,
        list(options).index(chosen) if chosen in options else 0,
        options.__getitem__,
        key=key_for(key, (view.scenario.name, options)),
    )
    return chosen


def _show_differences(view: View, members: pd.Series, heading: str) -> None:
    if found := differences(view.scenario.analysis, members):
        rows = ((as_html(_(one.name)), percent(one.inside), percent(one.outside)) for one in found)
        st.html(table([_("What sets it apart"), heading, _("Everyone else")], rows))


def _show_typical(view: View, members: pd.Series, key: str) -> None:
    st.html(section(_("Typical messages")))
    show_messages(view, typical_messages(view.scenario.analysis, members), f"typical-{key}")


def _is_hidden(name: str) -> bool:
    """Tell whether a typed name can't be put in a field, since it may name a child, and say so."""
    if hidden := bool(name and preferences().pseudonymise):
        st.caption(_("Switch off “Hide names” to rename."))
    return hidden


def _offer_renaming(view: View, role: str) -> None:
    name = view.words.renamed.get(role, "")
    if _is_hidden(name):
        return
    typed, usual = key_for("role-name", (role, name)), role_name(role, in_chat=view.words.in_chat)

    def rename() -> None:
        rename_role(role, st.session_state[typed], [translator(language) for language in LANGUAGES])

    with st.expander(_("Rename this role")), st.form(f"rename-{role}", border=False):
        st.text_input(_("Name, in every scenario"), name, placeholder=_(usual), key=typed)
        Action("rename-role", rename, on=role, errors="renaming").submit_button(_("Rename"))
        show_notices("renaming")


def _offer_naming(view: View, clustering: Clustering, cluster: int) -> None:
    scenario, own = view.scenario.name, clustering.clusters[cluster]
    if _is_hidden(own.name):
        return
    typed = key_for("cluster-name", (scenario, own))
    naming = Action(
        "name-cluster",
        lambda: name_cluster(scenario, own, st.session_state[typed]),
        on=(scenario, own),
        errors="naming",
    )
    with st.expander(_("Name this group")), st.form(f"name-cluster-{cluster}", border=False):
        st.text_input(_("Name, in this scenario"), own.name, key=typed)
        naming.submit_button(_("Rename"))
        show_notices("naming")


def _offer_reassigning(view: View, clustering: Clustering, cluster: int) -> None:
    scenario, own = view.scenario, clustering.clusters[cluster]
    with st.expander(_("Give a whole group another role")):
        st.caption(_("Those who plainly show another role, or have a confirmed one, keep theirs."))
        others = [other for other in ROLES if other not in (own.role, TARGET)]
        new_role = st.selectbox(_("New role"), others, format_func=view.words.name)
        reassigning = Action(
            "reassign",
            lambda: reassign_cluster(scenario, cluster, new_role, who=worker()),
            on=(scenario.name, own),
        )
        reassigning.button_below_fields(_("Reassign the group"))


def _offer_reclustering(view: View, clustering: Clustering) -> None:
    scenario = view.scenario

    def find_again() -> None:
        recluster(scenario.name)
        notify("page", Phrase(N_("The groups were found again.")))

    with st.expander(_("Find the groups again")):
        st.caption(
            _(
                "The groups are kept, and newcomers join the nearest. Finding them again may change anyone's "
                "suggested role, and drops the groups' names. Roles that a worker gave stay."
            )
        )
        reclustering = Action(
            "recluster", find_again, on=(scenario.name, clustering), busy=_("Finding roles…")
        )
        reclustering.button(_("Find them now"))
    if moved := [person for person, mark in scenario.marks.items() if not mark.confirmed]:
        undoing = Action(
            "undo-reassigning",
            lambda: restore_roles(scenario, moved, who=worker()),
            on=(scenario.name, moved),
        )
        undoing.button(_("Undo all group reassignments"))
