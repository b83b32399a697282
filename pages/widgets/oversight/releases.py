"""Retraining, and comparing, activating and rolling back models and strategies."""

import streamlit as st

from eddss_core.store import rollout
from eddss_core.store.comparing import Comparison, compare
from eddss_core.store.log_table import when
from eddss_core.store.market import MAX_NOTE
from eddss_core.store.models import add_model, list_models
from eddss_core.store.strategies import get_strategy, list_strategies
from eddss_core.store.training import retrain
from eddss_core.wording import count
from pages.widgets import session, show
from pages.widgets.oversight.acting import done, key, read_only
from pages.widgets.strategy.comparison import show_comparison
from pages.widgets.text import literal
from pages.widgets.training import ask_training


def show_releases() -> None:
    for show_part in _show_retraining, _show_activation, _show_rollback:
        with st.container(), show.errors():
            show_part()


def _show_retraining() -> None:
    st.subheader("Retrain", anchor=False)
    st.caption(
        "A new model learns from all that people have decided, and never from automatic decisions. It is judged "
        "only on blind checks and on decisions from before the model was shown. It is not active until you say so."
    )
    with st.form(key("retrain", session.state().model_number), border=False):
        steering, starting = st.columns([7, 1])
        with steering.expander("Steer what it learns"):
            training = ask_training(session.state().layout, session.model().training)
        retraining = starting.form_submit_button(
            "Retrain", icon=":material/model_training:", disabled=read_only()
        )
    if retraining:
        with show.progress("Retraining") as report:
            candidate = retrain(session.market(), training=training(), progress=report)
            learned = f"Retrained on {count(candidate.model.trained_on)}"
            number = add_model(session.market(), candidate, learned)
        st.session_state[key("model", session.state().active)] = number
        same = number == session.state().model_number
        done(
            "Nothing new was there to learn."
            if same
            else f"Model {number} is ready. Compare it, then activate it."
        )


def _show_activation() -> None:
    market, state = session.market(), session.state()
    models = {
        saved.number: f"{saved.number}: {saved.note}, {when(saved.at)[:10]}" for saved in list_models(market)
    }
    strategies = {state.strategy_number: state.strategy_name}
    strategies |= {saved.number: saved.name for saved in list_strategies(market)}
    st.session_state.setdefault(key("model", state.active), state.model_number)
    st.subheader("Compare and activate", anchor=False)
    first, second = st.columns([3, 2])
    model = first.selectbox("Model", models, format_func=models.__getitem__, key=key("model", state.active))
    strategy = second.selectbox(
        "Strategy",
        strategies,
        format_func=lambda n: f"{n}: {strategies[n]}",
        key=key("strategy", state.active),
    )
    if {"model": model, "strategy": strategy} == state.active:
        st.caption("These are active. Choose another model or saved strategy to see what would change.")
        return

    comparison = _compare(market.name, state.active, model, strategy)
    show_comparison(comparison.proposed, comparison.active, state.schema)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Reason, for the log", max_chars=MAX_NOTE, disabled=read_only())
        activating = st.button("Activate", type="primary", disabled=read_only())
    if activating:
        with show.progress("Activating") as report:
            promise = rollout.activate(market, model=model, strategy=strategy, reason=reason, progress=report)
        done(f"Model {model} with “{strategies[strategy]}” is active. {promise.sentence}")


def _show_rollback() -> None:
    market = session.market()
    if before := rollout.previous(market):
        pair = f"model {before['model']} with “{get_strategy(market, before['strategy']).name}”"
        # The key changes with what is active, so a double click goes back one step and not two.
        back = key("roll back", session.state().active)
        if st.button(literal(f"Roll back to {pair}"), back, icon=":material/undo:", disabled=read_only()):
            with show.progress("Rolling back") as report:
                rollout.roll_back(market, progress=report)
            done(f"Rolled back to {pair}.")


@st.cache_resource(max_entries=8, show_spinner="Comparing")
def _compare(market: str, active: dict[str, int], model: int, strategy: int) -> Comparison:
    return compare(session.market(), model=model, strategy=get_strategy(session.market(), strategy).strategy)
