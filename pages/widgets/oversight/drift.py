"""Whether claims or decisions have changed over time."""

import math
from datetime import date

import pandas as pd
import streamlit as st

from eddss_core.charts.oversight import shift_chart
from eddss_core.evaluation.drift import FEWEST, Drift, Shift
from eddss_core.store.watching import market_drift
from eddss_core.wording import percent
from pages.widgets import session, show
from pages.widgets.oversight.acting import key
from pages.widgets.text import literal


def show_drift() -> None:
    schema = session.state().schema
    heading, period = st.columns([4, 1], vertical_alignment="bottom")
    since = None
    if schema.date:
        since = period.date_input(
            "Only claims since",
            None,
            date(1970, 1, 1),
            key=key("drift since"),
            help="Start after a change that you know of, to look for later ones.",
        )
    found = _drift(session.market().name, session.state().model_digest, _size(), since)
    shifts = sorted([*found.decisions, *found.features], key=lambda shift: not shift.alarm)
    if not shifts:
        heading.info(f"It takes at least {2 * FEWEST} claims, from different days, to look for a change.")
        return
    heading.subheader(
        _verdict(found),
        anchor=False,
        help="Shares before and after a range of dates are compared by likelihood-ratio tests, corrected for "
        "their number. Where nothing has changed, at most 1 look in 20 raises an alarm.",
    )

    table = pd.DataFrame(
        {
            "What": [schema.name(shift.column) for shift in shifts],
            "Share that is": [shift.trait for shift in shifts],
            "Before": [percent(shift.before, 1) for shift in shifts],
            "After": [percent(shift.after, 1) for shift in shifts],
            "Alarm from": [_moment(found, shift) if shift.alarm else "" for shift in shifts],
        }
    )
    left, right = st.columns([8, 5], gap="medium")
    with left:
        chosen = st.dataframe(
            table,
            height=min(35 * len(table) + 38, 353),
            hide_index=True,
            column_config={
                title: st.column_config.TextColumn(width=width)
                for title, width in {
                    "Share that is": 225,
                    "Before": 65,
                    "After": 65,
                    "Alarm from": 95,
                }.items()
            },
            key=key("drift row", since, len(table)),
            on_select="rerun",
            selection_mode="single-row-required",
        )
        show.download(table.assign(p_value=[shift.p_value for shift in shifts]), "drift")
    with right:
        shift = shifts[next(iter(chosen.selection.rows), 0)]
        st.markdown(f"**{literal(schema.name(shift.column))}:** {literal(shift.trait)}")
        show.chart(shift_chart(shift, found.times), "drift chart")
        if shift.alarm:
            st.caption("If the change is meant to last, retrain without the period before it.")


def _verdict(found: Drift) -> str:
    policy = [shift for shift in found.decisions if shift.alarm]
    features = [shift for shift in found.features if shift.alarm]
    if policy:
        also = ", and the claims have changed too" if features else ""
        return f"Alarm: decisions changed from about {_moment(found, policy[0])}{also}"
    if features:
        return f"Alarm: the claims changed from about {_moment(found, features[0])}"
    return "No drift in claims or in decisions"


def _moment(found: Drift, shift: Shift) -> str:
    time = found.times.iloc[shift.position]
    return f"{time:%Y-%m-%d}" if isinstance(time, pd.Timestamp) else f"claim {time + 1:,}"


def _size() -> int:
    """A number that changes whenever the market has grown by a hundredth."""
    return round(100 * math.log(session.state().claims))


# In a busy market the log never stands still, and a look at all of its claims takes seconds.
@st.cache_resource(max_entries=4, ttl="15m", show_spinner="Looking for changes over time")
def _drift(market: str, model: str, size: int, since: date | None) -> Drift:
    return market_drift(session.market(), since)
