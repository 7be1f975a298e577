"""Scenarios' role mixes side by side."""

from functools import partial

import streamlit as st

from dashboard.components.account import is_a
from dashboard.components.chips import section, table
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.text import as_html, show_text
from dashboard.navigation import end_page
from dashboard.views.roles.choosing import open_with_progress, show_no_scenarios, visible_scenarios
from dashboard.views.roles.drawing import show_figure, show_too_small, use_styles, wording
from dashboard.views.roles.setup import show_tags
from dashboard.views.roles.stage import offer_downloads
from engine.roles.comparison import FACTORS, comparison, tag_name
from engine.roles.slides import comparison_deck, mixes_of

use_styles()
st.title(_("Compare scenarios"), anchor=False)
scenarios = visible_scenarios()
names = list(scenarios)
if not names:
    show_no_scenarios()
    end_page()

groupings = {"scenario": _("Each scenario on its own")} | {
    key: _(factor.name) for key, factor in FACTORS.items()
}
which, how = st.columns([2, 1])
chosen = which.multiselect(
    _("Scenarios"), names, default=names[:10], placeholder=_("Choose scenarios"), wrap=True
)
grouping = how.selectbox(_("Group by"), groupings, format_func=groupings.__getitem__)
if not chosen:
    st.info(_("Choose the scenarios to compare."))
    end_page()

compared = [open_with_progress(scenarios[name]) for name in chosen]
words = wording(in_chat=all(one.analysis.is_chat for one in compared))
factor = grouping if grouping in FACTORS else None
mixes = mixes_of(compared, words)
shared = comparison(mixes, factor, words, for_audience=True)
figure = comparison(mixes, factor, words, for_audience=False) if is_a("worker") else shared
if figure.segments:
    show_text(figure.headline, "heading")
    show_figure(figure, words, alt=figure.headline)
    show_text(figure.footnote, "caption")
if shared.segments:
    st.caption(
        _(
            "A few scenarios can hint at a cause, but not prove one. Downloads show small groups as “fewer than five”."
        )
    )
    offer_downloads(shared, words, partial(comparison_deck, mixes, words))
else:
    show_too_small()

st.html(section(_("Tags")))
rows = (
    [link(as_html(name), "scenario", name=name), *(as_html(_(tag_name(mix, key))) for key in FACTORS)]
    for name, mix in zip(chosen, mixes, strict=True)
)
headings = [_("Scenario"), *(_(factor.name) for factor in FACTORS.values())]
st.html(f'<div class="up-tags">{table(headings, rows)}</div>')
if is_a("worker"):
    with st.expander(_("Change a scenario's tags")):
        show_tags(scenarios[st.selectbox(_("Scenario"), chosen)])
