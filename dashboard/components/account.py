"""Who is at the page, what they may do, and what they chose."""

from collections.abc import Collection, Mapping
from typing import Any

import streamlit as st

from engine.casework.decisions import usual_worker
from engine.errors import AccessError
from engine.phrases import N_
from engine.workspace import accounts, audit, settings
from engine.workspace.accounts import Account, Kind
from engine.workspace.audit import Action
from engine.workspace.settings import Preferences


def account_of(claims: Mapping[str, Any], *, grace_hours: float = 0) -> Account | None:
    """Return the account of a signed-in user, or None for someone who has yet to sign in."""
    team = accounts.team()
    return team.account(claims, grace_hours=grace_hours) if team else accounts.SOLE_USER


def current_account() -> Account | None:
    """Return the account of whoever is using the page, or None if they have yet to sign in."""
    return account_of(st.user.to_dict())


def is_a(kind: Kind) -> bool:
    """Tell whether the current account is of this kind."""
    account = current_account()
    return account is not None and kind in account.kinds


def require(*kinds: Kind) -> Account:
    """Refuse an account that is none of these kinds.

    Callbacks and dialogs run without the entry script, so they ask again.
    """
    return permitted(current_account(), kinds)


def permitted(account: Account | None, kinds: Collection[Kind]) -> Account:
    """Return the account if it is one of these kinds, and raise `AccessError` if not."""
    if account is None:
        raise AccessError(N_("Your sign-in has ended. Reload the page to sign in again."))
    if account.kinds.isdisjoint(kinds):
        raise AccessError(N_("Your account can't open this. Ask whoever runs Upstander for your team."))
    return account


def worker() -> str:
    """Return the name that goes in a case's log. What a worker was typing when their sign-in ran out is still saved."""
    return logged_name(permitted(account_of(st.user.to_dict(), grace_hours=accounts.GRACE_HOURS), ["worker"]))


def logged_name(account: Account) -> str:
    """Return the name for the log: the account's, or else the one in the sidebar, or else the usual worker's."""
    return account.name or st.session_state.get("preference-worker", "").strip() or usual_worker()


def preferences() -> Preferences:
    """Return the current account's preferences."""
    account = current_account()
    return settings.preferences(account.name if account else None)


def arrive_at(place: object) -> None:
    """Note which `place` is open. Views are logged anew whenever it changes."""
    if st.session_state.get("place") != place:
        st.session_state.update({"place": place, "views-logged": set()})


def log_view(case_ids: Collection[str], action: Action, *, daily: bool = False) -> None:
    """Log a view once for each visit to a page, however often it reruns, or if `daily` once a day."""
    logged = st.session_state["views-logged"]
    unlogged = [case_id for case_id in dict.fromkeys(case_ids) if (action, case_id) not in logged]
    log = audit.log_daily_access if daily else audit.log_access
    log(unlogged, action, who=logged_name(require("worker", "researcher")))
    logged.update((action, case_id) for case_id in unlogged)
