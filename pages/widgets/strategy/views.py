"""What the draft does, in words and level by level."""

import numpy as np
import streamlit as st

from eddss_core.charts.strategy import confusion_chart, spread_chart
from eddss_core.data.schema import Schema
from eddss_core.store.comparing import Pair
from eddss_core.strategy.changes import changed_claims
from eddss_core.strategy.outcomes import Outcome
from eddss_core.wording import count, number, percent
from pages.widgets import session, show
from pages.widgets.strategy.frame import choice, target_choice
from pages.widgets.text import literal

_VIEWS = ("Confusion matrix", "Spread", "Changed claims")
_HEIGHT = 370


def headline(draft: Outcome, active: Outcome) -> str:
    """The page's answer. A draft's payout is set against the active strategy's, and that against the experts'."""
    drafting = session.has_draft()
    subject, before = ("draft", active.payout) if drafting else ("active strategy", active.expert_payout)
    agreement = percent(draft.agreement.value)
    if not before.value > 0:
        return f"The {subject} agrees with the experts on {agreement} of claims"
    change = draft.payout.value / before.value - 1
    pays = f"{percent(abs(change), 1)} {'more' if change > 0 else 'less'} than" if change else "the same as"
    if drafting:
        return f"The draft pays {pays} now, and agrees with the experts on {agreement} of claims"
    return f"The active strategy pays {pays} the experts, and agrees with them on {agreement} of claims"


def show_promise(draft: Outcome) -> None:
    estimate = draft.decisions.certificate
    if not session.has_draft():
        st.caption(f"**Certificate.** {literal(session.state().promise.sentence)}")
    elif estimate and not estimate.holds:
        st.caption(f"**Estimate.** {literal(estimate.sentence)}")
    else:
        st.caption(
            "**Certificate.** It is drawn on activation, from claims that these sliders have never seen."
        )


def show_sets(draft: Outcome) -> None:
    sizes = np.concatenate([sets.sum(axis=1) for sets in draft.decisions.sets.values()])
    st.caption(
        f"A set holds {number(sizes.mean(), 2)} levels on average. {percent((sizes == 1).mean())} of sets hold "
        f"just one, and {percent((sizes == 0).mean())} none."
    )


def show_views(pair: Pair, draft: Outcome, active: Outcome, schema: Schema) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = choice("View", _VIEWS)
        column = None if view == "Changed claims" else target_choice(schema)
    if column is None:
        _changes(pair, draft, active)
        return
    counts, scale = draft.confusion[column], schema.target(column).scale
    if view == "Confusion matrix":
        show.chart(confusion_chart(counts, scale, _HEIGHT), "confusion")
    else:
        strategies = {"Active": active.confusion[column].sum(axis=0), "Draft": counts.sum(axis=0)}
        show.chart(spread_chart(counts.sum(axis=1), strategies, scale, _HEIGHT), "spread")


def _changes(pair: Pair, draft: Outcome, active: Outcome) -> None:
    table = changed_claims(pair.proposed, draft.decisions, active.decisions)
    if table.empty:
        st.info(
            "The draft treats every claim as the active strategy does. Move a slider to see which ones change."
        )
        return
    table.insert(0, "Claim", pair.ids[table.index])
    st.caption(
        f"{number(len(table))} of {count(draft.claims)} change. Click one to see it in Review, under the draft."
    )
    st.dataframe(
        table,
        hide_index=True,
        height=_HEIGHT - 40,
        column_config={
            "Claim": st.column_config.ButtonColumn(type="tertiary", alignment="left", key="changed claim"),
            "Payout": st.column_config.NumberColumn("Change in payout", format="%+,.0f"),
        },
    )
    if clicked := st.session_state.get("changed claim"):
        session.go_to("review", claim=table["Claim"].iloc[clicked["row"]], preview="true")
