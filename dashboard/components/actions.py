"""Runs each action that changes something exactly once, on the object that its button was drawn for.

Streamlit alone promises neither. Any click stops the running script wherever it is, so work can be left half
done or be done again, and a click that arrives late presses whichever button has that key by then. So:

- An action's key holds its object and a turn, and the first click ends the turn. A late click finds no button.
- The work runs in a thread, which no click stops, and the page waits for it before it draws.
- `actions.js` drops the second half of a double click, which could land on a button drawn in the meantime.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, wait
from copy import copy
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx

from dashboard.components.account import account_of, permitted
from dashboard.components.language import _
from dashboard.components.notices import notify
from engine.errors import UpstanderError
from engine.workspace.accounts import Kind

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_REFUSED = object()


@dataclass
class _Session:
    """Holds one window's actions. Unlike `st.session_state`, it can be used without the script being stopped."""

    turns: Counter[str] = field(default_factory=Counter)
    started: deque[tuple["Action", Future[Any]]] = field(default_factory=deque)
    lock: Lock = field(default_factory=Lock)


def _session() -> _Session:
    return st.session_state.setdefault("actions", _Session())


def key_for(name: str, on: object) -> str:
    """Return a widget key for one object. Keys show in the page's HTML, so the object is hashed."""
    return f"{name}-{sha256(repr(on).encode()).hexdigest()[:12]}"


class Action:
    """Offers one change to one object, through a button or a field.

    `on` identifies the object, and is None for the workspace as a whole. `do` makes the change; it may read and
    set session state and `notify`, but it draws nothing. `then` gets its result on the page, and may go to another.
    A refusal is shown by `show_notices(errors)`, and `busy` while the page waits. The account must still be one of
    the kinds `by`; an action that `saves_typing` also works for an hour after the sign-in has run out.
    """

    def __init__(
        self,
        name: str,
        do: Callable[[], Any],
        *,
        on: object,
        then: Callable[[Any], object] | None = None,
        errors: str = "page",
        busy: str | None = None,
        by: Sequence[Kind] = ("worker",),
        saves_typing: bool = False,
    ) -> None:
        self._do, self._by, self._errors, self._grace_hours = do, by, errors, int(saves_typing)
        self.then, self.busy = then, busy
        self._session, self._name = _session(), key_for(f"action-{name}", on)
        self._turn = self._session.turns[self._name]
        self.key = f"{self._name}-{self._turn}"

    def button(self, label: str, **options: Any) -> None:
        """Draw the action's button. `options` are those of `st.button`."""
        st.button(label, key=self.key, on_click=self.start, **options)

    def button_below_fields(self, label: str, **options: Any) -> None:
        """Draw a button whose work uses what the fields above it returned.

        A field may have changed just before the click, so the work starts only when the page has read them again.
        """
        if st.button(label, key=self.key, **options) and not options.get("disabled"):
            self.start()
            st.rerun()

    def submit_button(self, label: str, **options: Any) -> None:
        """Draw the button that submits the form around it. The work reads the form's fields from session state."""
        st.form_submit_button(label, key=self.key, on_click=self.start, **options)

    def start(self) -> None:
        """Start the work, unless an earlier click has. This is the callback for a field's `on_change`."""
        session, outcome = self._session, Future[Any]()
        with session.lock:
            if session.turns[self._name] != self._turn:
                return
            session.turns[self._name] += 1
            earlier = [future for _action, future in session.started]
            session.started.append((self, outcome))
        if context := copy(get_script_run_ctx()):
            # Through this, a second click would stop the work halfway, at its next use of session state.
            context.parallel_coordinator = None
        add_script_run_ctx(Thread(target=self._run, args=[earlier, outcome]), context).start()

    def _run(self, earlier: Collection[Future[Any]], outcome: Future[Any]) -> None:
        wait(earlier)
        try:
            permitted(account_of(st.user.to_dict(), grace_hours=self._grace_hours), self._by)
            outcome.set_result(self._do())
        except UpstanderError as error:
            notify(self._errors, error.phrase, style="error")
            outcome.set_result(_REFUSED)
        except BaseException as error:
            outcome.set_exception(error)


def finish_actions(place: str) -> bool:
    """Wait for the actions that were started, and return whether there were any.

    The entry script calls this before it draws the page. A dialog reruns without that script, so it calls this too,
    with a `place` of its own.
    """
    session = _session()
    # The container is always there, so that waiting doesn't shift and reset the widgets after it.
    waiting, any_started = st.container(key=f"notices_actions_{place}"), bool(session.started)
    for action, outcome in list(session.started):
        with waiting, st.spinner(action.busy or _("Saving…")):
            wait([outcome])
        # If there was another click meanwhile, this use of session state ends the run, and the next does the rest.
        _session().started.remove((action, outcome))
        if (result := outcome.result()) is not _REFUSED and action.then:
            action.then(result)
    return any_started


def drop_double_clicks() -> None:
    """Add the script that drops the second half of a double click on an action."""
    st.components.v2.component("actions", js=_SCRIPT)(key="listener-actions")
