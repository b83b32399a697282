"""Controls that show the draft and edit it. An impossible setting is refused, and the last good one stays."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from eddss_core.errors import EddssError
from eddss_core.model.hierarchical_layers import check_learnable
from eddss_core.model.remembering import remembered
from eddss_core.store.comparing import Pair, paired
from eddss_core.store.market import Market
from eddss_core.store.models import Candidate, model_history
from eddss_core.strategy.costs import cost_matrix
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.strategy import Strategy
from pages.widgets import session, show

judged = remembered(outcome)
"""A strategy's outcome, kept so that a slider move works out only the new one, and that once."""

_paired = remembered(lambda candidate, market, digest: paired(market, candidate))


@remembered
def _tuning_ids(model: object, market: Market, number: int) -> pd.Index:
    parts = model_history(market, number)["part"]
    return parts.index[parts == "tuning"]


def held_out(candidate: Candidate | None = None) -> Pair:
    """The tuning claims that figures come from, as the draft's model and the active model see them."""
    market, state = session.market(), session.state()
    if candidate := candidate or session.draft().candidate:
        return _paired(candidate, market, state.model_digest)
    model = session.model()
    return Pair(model.tuning, model.tuning, _tuning_ids(model, market, state.model_number))


def adopt(propose: Callable[[], Strategy]) -> None:
    """Make the proposed strategy the draft, if it is possible and fits the model. Else `show_refusal` says why."""
    try:
        strategy, claims = propose(), held_out().proposed
        judged(claims, strategy)
        if is_hierarchical(claims):
            for target in claims.schema.targets:
                check_learnable(cost_matrix(strategy.costs, target.scale))
    except EddssError as error:
        st.session_state["refusal"] = str(error)
    else:
        session.set_draft(strategy)


def edit(changes: Callable[[], dict[str, Any]]) -> None:
    """`adopt` the draft with some of its settings changed."""
    adopt(lambda: replace(session.draft().strategy, **changes()))


def refused() -> bool:
    return "refusal" in st.session_state


def show_refusal() -> None:
    slot = st.empty()
    if refusal := st.session_state.pop("refusal", None):
        with slot, show.errors():
            raise EddssError(f"That setting is not possible, so the draft is as it was. ({refusal})")


def control(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    changes: Callable[[Any], dict[str, Any]],
    **options: Any,
) -> None:
    """A widget that shows `value`. `changes` turns what the user sets it to into settings of the draft."""
    key = f"draft {label}"
    # Sent only when it differs, or a slow answer would pull back a slider that has moved on.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=lambda: edit(lambda: changes(st.session_state[key])), **options)


def slider(
    label: str,
    value: float,
    changes: Callable[[float], dict[str, Any]],
    stops: tuple[float, float, float],
    **options: Any,
) -> None:
    """A slider over `stops`: lowest, highest and step. It stretches to a value from a file that lies outside."""
    value, (low, high, step) = round(float(value), 6), map(float, stops)
    limits = {"min_value": min(low, value), "max_value": max(high, value), "step": step}
    control(
        st.slider, label, value, lambda new: changes(round(new, 6)), **limits, **{"format": "%g", **options}
    )


def share_slider(
    label: str,
    share: float,
    changes: Callable[[float], dict[str, Any]],
    stops: tuple[float, float, float] = (0, 100, 1),
    **options: Any,
) -> None:
    """A slider for a share of 0..1, which is shown, like its `stops`, in per cent."""
    slider(label, 100 * share, lambda new: changes(round(new / 100, 8)), stops, format="%g %%", **options)
