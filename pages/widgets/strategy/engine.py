"""The draft's engine. The hierarchical one learns with the costs, so it is refitted when they change."""

from dataclasses import replace

import streamlit as st

from eddss_core.model.model import Model
from eddss_core.store.models import Candidate
from eddss_core.store.training import retrain
from eddss_core.strategy.costs import Costs
from eddss_core.strategy.layers import fitted_with, hierarchical_engine, is_hierarchical
from eddss_core.strategy.routing import Certified, Layered
from eddss_core.strategy.strategy import Strategy
from pages.widgets import session, show

_KEPT_FITS = 4
_ENGINES = {
    False: ("Ensemble", "Learns how experts decide. Costs apply at once."),
    True: ("Hierarchical", "First: lowest, highest or in between? Second: which level? Costs refit it."),
}


def engine_choice() -> None:
    st.session_state["engine"] = is_hierarchical(session.draft_model().tuning)
    st.radio(
        "Engine",
        list(_ENGINES),
        format_func=lambda engine: _ENGINES[engine][0],
        captions=[caption for _, caption in _ENGINES.values()],
        key="engine",
        on_change=lambda: st.session_state.update({"wanted engine": st.session_state["engine"]}),
        help="The hierarchical engine is the conformal hierarchical model of Haas (2025).",
    )


def keep_fitted() -> None:
    """Give the draft a model of the chosen engine that suits its costs. Call it before reading the draft."""
    slot, strategy, model = st.empty(), session.draft().strategy, session.draft_model()
    was_hierarchical = is_hierarchical(model.tuning)
    hierarchical = st.session_state.pop("wanted engine", was_hierarchical)
    costs = strategy.costs if hierarchical else None
    if _suits(model, costs):
        return
    if hierarchical != was_hierarchical:
        strategy = _with_own_rule(strategy, hierarchical)
    with slot.container(), show.errors():
        session.set_draft(session.Draft(strategy, _candidate(model, costs)))


def _suits(model: Model, costs: Costs | None) -> bool:
    """Whether `model` is hierarchical and has learned with `costs`, or, given none, is an ensemble."""
    if costs is None:
        return not is_hierarchical(model.tuning)
    return all(fitted_with(target, costs) for target in model.tuning.targets.values())


def _with_own_rule(strategy: Strategy, hierarchical: bool) -> Strategy:
    active = session.state().strategy.routing
    if hierarchical:
        return replace(strategy, routing=active if isinstance(active, Layered) else Layered())
    if isinstance(strategy.routing, Layered):
        return replace(strategy, routing=Certified() if isinstance(active, Layered) else active)
    return strategy


def _candidate(like: Model, costs: Costs | None) -> Candidate | None:
    """A model that is steered `like` the given one and suits `costs`. None stands for the active model."""
    from eddss_core.model.two_stage import learn_two_stage

    head, fits = st.session_state.get("fits", (None, []))
    fits = fits if head == session.state().head else []
    for candidate in (None, *fits):
        model = candidate.model if candidate else session.model()
        if model.training == like.training and _suits(model, costs):
            return candidate
    engine = learn_two_stage if costs is None else hierarchical_engine(costs)
    with show.progress("Refitting the model") as report:
        candidate = retrain(session.market(), training=like.training, engine=engine, progress=report)
    st.session_state["fits"] = session.state().head, [candidate, *fits][:_KEPT_FITS]
    return candidate
