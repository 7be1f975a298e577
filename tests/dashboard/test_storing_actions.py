from streamlit.testing.v1 import AppTest


def interrupted_page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from dashboard.components.actions import Action

    def save():
        page_run.parallel_coordinator.request_stop()
        st.session_state["saved"] = True

    page_run, action = get_script_run_ctx(), Action("save", save, on=None)
    action.start()
    ((_, outcome),) = action._session.started
    outcome.result()


def test_an_action_runs_to_its_end_when_the_page_that_started_it_is_stopped():
    assert "saved" in AppTest.from_function(interrupted_page, default_timeout=60).run().session_state
