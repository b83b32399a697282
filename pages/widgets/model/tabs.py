"""The Model page's tabs, but for the one on uncertainty."""

import streamlit as st

from eddss_core.card import drivers, explanations, fairness, provenance, quality
from eddss_core.card.document import model_card
from eddss_core.card.section import is_done
from eddss_core.evaluation.peers import rivals
from eddss_core.evaluation.trial import Trial
from pages.widgets import session
from pages.widgets.model.section import show_in_turn, show_section
from pages.widgets.model.work import in_background

_FITTED_UNASKED = 25_000
"""Up to so many training claims, the other engine is fitted for comparison as soon as the page opens."""


def show_quality(trial: Trial, column: str) -> None:
    comparison = st.container()
    asked = st.toggle(
        "Compare with more methods",
        help="Fits both engines, plain multiclass boosting, Frank–Hall binary splits, rounded regression and a "
        "model trained on soft labels. This takes a while.",
    )
    wanted = rivals(trial, column, asked) if asked or trial.model.trained_on <= _FITTED_UNASKED else ()
    show_in_turn(
        {
            "Confusion matrix": quality.confusion(trial, column),
            "Calibration": quality.calibration(trial, column),
            "Over time": quality.over_time(trial, column),
        }
    )
    with comparison:
        ready = not wanted or is_done(quality.comparison, trial, column, wanted)
        show_section(quality.comparison(trial, column, wanted if ready else ()))
        if not ready:
            in_background(quality.comparison, trial, column, wanted)
            st.rerun()


def show_drivers(trial: Trial, column: str) -> None:
    features = in_background(drivers.effects, trial, column).importance.index
    left, right = st.columns([2, 3], gap="large")
    with left:
        show_section(drivers.importance(trial, column))
    with right:
        show_section(drivers.directions(trial, column))
    heading = st.container()
    feature = st.selectbox("Feature", features, format_func=trial.model.schema.name, width=360)
    show_section(drivers.dependence(trial, column, feature), heading)
    show_section(in_background(drivers.rules, trial, column))
    show_section(drivers.typical(trial, column))


def show_explanations(trial: Trial, column: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show_section(in_background(explanations.faithfulness, trial, column))
    with right:
        show_section(in_background(explanations.stability, trial, column))
        if st.toggle("Check against the reference method", help="Runs shap's Kernel SHAP, which is slow."):
            show_section(in_background(explanations.kernel_agreement, trial, column))


def show_fairness(trial: Trial, column: str) -> None:
    columns = fairness.group_columns(trial)
    by = st.selectbox("Compare the groups of", columns, format_func=trial.model.schema.name, width=360)
    show_section(fairness.groups(trial, column, by), table_open=True)
    show_section(fairness.weakest(trial, column))


def show_card(trial: Trial, column: str) -> None:
    st.markdown("The model card holds all of this page, for every target, in one file that opens offline.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns, name = fairness.group_columns(trial), trial.model.schema.name
        groups = st.multiselect("With the groups of", columns, columns[:2], format_func=name, width=480)
        full = st.toggle("With the slow comparisons", help="More methods, and Kernel SHAP.")
    title = f"{session.market().name}, model {session.state().model_number}"
    order = trial, title, tuple(groups), full
    if st.button("Write the model card", type="primary", icon=":material/description:"):
        st.session_state["card ordered"] = order
    download = st.container()
    left, right = st.columns(2, gap="large")
    with left:
        show_section(provenance.data_used(trial))
    with right:
        show_section(provenance.strategy_used(trial))
    if st.session_state.get("card ordered") == order:
        with download:
            card = in_background(model_card, *order)
            st.download_button(
                "Download the model card",
                card,
                "model-card.html",
                "text/html",
                on_click="ignore",
                icon=":material/download:",
            )
