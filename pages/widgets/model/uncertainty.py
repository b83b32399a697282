"""The Model page's tab on which uncertainty to trust."""

import streamlit as st

from eddss_core.card import uncertainty
from eddss_core.evaluation.contest import CANDIDATES, Contest, ranked_by
from eddss_core.evaluation.trial import Trial
from eddss_core.store.market import SPECIALIST
from eddss_core.strategy.routing import DOUBTS, Ranked
from eddss_core.uncertainty.decomposition import FORMS
from eddss_core.uncertainty.measures import DEFAULT
from pages.widgets import session
from pages.widgets.model.section import show_section
from pages.widgets.model.work import in_background
from pages.widgets.text import literal


def show_uncertainty(trial: Trial, column: str) -> None:
    if found := in_background(uncertainty.contests, trial):
        _measures(trial, found)
    else:
        show_section(uncertainty.NOTHING_TO_FIND)
    left, right = st.columns(2, gap="large")
    with left:
        _claims(trial, column)
    with right:
        show_section(in_background(uncertainty.forms, trial, column))


def _measures(trial: Trial, found: dict[str, Contest]) -> None:
    goals = list(found)
    goal = st.radio(
        "What should review catch?", goals, format_func=uncertainty.GOALS.__getitem__, horizontal=True
    )
    with st.container(border=True):
        show_section(uncertainty.recommendation(found[goal], goal))
        if SPECIALIST in session.roles():
            _apply(found[goal])
    show_section(uncertainty.ratios(trial, goal))
    left, right = st.columns(2, gap="large")
    with left:
        heading = st.container()
        drawn = st.multiselect(
            "Curves to draw", CANDIDATES, uncertainty.extremes(found[goal]), format_func=DOUBTS.__getitem__
        )
        show_section(uncertainty.curves(found[goal], goal, *drawn), heading)
    with right:
        show_section(uncertainty.rank_test(found[goal], goal))


def _apply(found: Contest) -> None:
    draft, title = session.draft().strategy, DOUBTS[found.best]
    if isinstance(draft.routing, Ranked) and draft.routing.measure == found.best:
        whose = "Your draft" if session.has_draft() else "The active strategy"
        st.caption(f"{whose} ranks claims by “{title}”. The Automation page shows the effect.")
        return
    st.button(
        f"{'Rank by' if found.clearly_better else 'Still try'} “{title}” in the draft",
        type="primary" if found.clearly_better else "secondary",
        help=None
        if isinstance(draft.routing, Ranked)
        else "The draft's rule takes no measure, so it becomes the certified one.",
        on_click=lambda: session.set_draft(ranked_by(draft, found.best, session.draft_model().tuning)),
    )


def _claims(trial: Trial, column: str) -> None:
    """The scatter of claims. Picking one gives a link to it."""
    heading = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        forms = list(FORMS)
        form = st.selectbox(
            "Measured by", forms, forms.index(DEFAULT), lambda key: FORMS[key].title, width=240
        )
        picked = st.container()
    section = uncertainty.parts(trial, column, form)
    event = show_section(section, heading, on_select="rerun", selection_mode="points")
    if trial.source and event.selection.points:
        claim = trial.source.ids[trial.source.split.tuning[event.selection.points[0]["customdata"]]]
        picked.link_button(
            f"Open claim {literal(claim)} in Review", session.claim_link(claim), type="primary"
        )
    else:
        picked.caption("Click a dot to open its claim.")
