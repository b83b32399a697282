"""What takes a refit: checking the live smoothing against soft labels, and smoothing by age."""

from dataclasses import replace

import streamlit as st

from eddss_core.model.training import Training
from eddss_core.store.models import Candidate
from eddss_core.store.training import retrain
from eddss_core.strategy.changes import represcribed
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.retraining import retrained_outcome, smoothed_training
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import count, percent
from pages.widgets import session, show
from pages.widgets.strategy.comparison import comparison_table, show_table
from pages.widgets.strategy.drafting import held_out

_CONFIRM, _BY_AGE = "Confirm the draft's smoothing", "Smooth by age"


def retraining_controls(draft: Strategy) -> Training | None:
    """Asks what to train, and trains it on request. None where there is nothing to train."""
    model, own = session.model(), session.draft().candidate
    if own and (is_hierarchical(own.model.tuning) or is_hierarchical(model.tuning)):
        st.info(
            "A retrained model is compared with the active one. First activate or discard the draft's model."
        )
        return None
    captions = [
        "Trains on smoothed decisions, to check the live figures.",
        "Older decisions count as less exact.",
    ]
    if (
        st.radio("Train a second model to", [_CONFIRM, _BY_AGE], captions=captions, key="retrain to")
        == _BY_AGE
    ):
        if not model.schema.date:
            st.info("These claims have no date. Name its column on the Data page.")
            return None
        share = st.slider("Share of the oldest decision that is spread out", 5, 90, 30, 5, "%d %%")
        training = replace(model.training, age_smoothing=share / 100)
    elif draft.smoothing is None:
        st.info("The draft has no smoothing to confirm. Choose one under Smoothing.")
        return None
    else:
        training = smoothed_training(model.training, draft, model.tuning)
    if st.button("Retrain", type="primary", disabled=_retrained(training) is not None):
        with show.errors(), show.progress("Retraining") as report:
            candidate = retrain(session.market(), training=training, progress=report)
            st.session_state["retrained"] = session.state().model_digest, training, candidate
    return training


def show_retrained(draft: Strategy, training: Training | None) -> None:
    candidate = training and _retrained(training)
    if not candidate:
        st.info("The retrained model's figures appear here, beside the live ones. Nothing is stored.")
        return
    pair, by_age = held_out(candidate), st.session_state["retrain to"] == _BY_AGE
    live = outcome(pair.active, draft)
    retrained = (
        outcome(pair.proposed, draft) if by_age else retrained_outcome(pair.active, pair.proposed, draft)
    )
    differing = represcribed(retrained.decisions, live.decisions).mean()
    st.markdown(
        f"Retraining changes the prescription on **{percent(differing, 1)}** of {count(live.claims)}."
    )
    table = comparison_table(("Live", live), {"Retrained": retrained}, session.state().schema)
    show_table(table if by_age else table.iloc[:-2])
    if by_age:
        st.button(
            "Use this model in the draft",
            disabled=session.draft().candidate is candidate,
            on_click=session.set_draft,
            args=[session.Draft(draft, candidate)],
        )


def _retrained(training: Training) -> Candidate | None:
    digest, trained_as, candidate = st.session_state.get("retrained", (None, None, None))
    return candidate if (digest, trained_as) == (session.state().model_digest, training) else None
