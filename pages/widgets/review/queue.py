"""The queue: its count, its search and filters, and its table."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from eddss_core import wording
from eddss_core.data.scale import Scale
from eddss_core.store import queue, tables
from eddss_core.store.market import Market
from eddss_core.store.payments import payments
from eddss_core.store.queue import Query
from eddss_core.store.state import AUTOMATION
from pages.widgets import session, show
from pages.widgets.review import desk, preview

ROWS = 50
STATUSES = {
    tables.OPEN: "Open",
    tables.PARKED: "Parked",
    tables.ESCALATED: "Escalated",
    tables.DECIDED: "Decided here",
    tables.AUTOMATIC: "Decided automatically",
    tables.HISTORY: "Came decided",
    None: "All claims",
}


def show_heading() -> None:
    waiting = queue.counts(session.market(), [tables.OPEN])[tables.OPEN]
    with st.container(horizontal=True, vertical_alignment="center", height=38, border=False):
        st.header(wording.count(waiting, "open claim"), anchor=False)


def ask_query() -> Query:
    state = session.state()
    orders = queue.orders(state)
    automatic = "Automatic" if state.stage == AUTOMATION else "Could be automated"
    kinds: dict[str, dict[str, Any]] = {
        "Any": {},
        "Needs review": {"route": "review"},
        automatic: {"route": "automatic"},
        "Experts split": {"polarised": True},
    }
    kept: dict[str, Any] = {"on_change": desk.clear, "persist_state": "session"}
    with st.container(horizontal=True, wrap=False):
        text = st.text_input(
            "Search",
            key="search",
            type="search",
            placeholder="Id or any text",
            label_visibility="collapsed",
            max_chars=200,
            **kept,
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            oldest = list(orders).index("age")
            order = st.selectbox("Order", list(orders), oldest, orders.__getitem__, "order", **kept)
            status = st.selectbox("Status", list(STATUSES.values()), key="status", **kept)
            kind = "Any" if state.hides_all else st.selectbox("Kind", list(kinds), key="kind", **kept)
            show.download(partial(_decisions, session.market()), "decisions", "Export decisions")
    chosen = next(key for key, title in STATUSES.items() if title == status)
    return Query(text=text, status=chosen, order=order, **kinds[kind])


def show_queue(query: Query, claim_id: str | None, previewing: bool) -> None:
    rows = queue.queue(session.market(), query, ROWS)
    if len(rows):
        ids, currency = rows["id"].tolist(), session.state().schema.currency
        show.choose_row(
            _table(preview.requeue(rows) if previewing else rows),
            ids,
            claim_id,
            desk.take,
            key="queue",
            height=min(514, 30 * len(rows) + 34),
            row_height=30,
            placeholder="",
            column_config={
                "At risk": st.column_config.NumberColumn(
                    f"At risk ({currency})" if currency else None,
                    format="%,d",
                    help="The money that is requested.",
                )
            },
            alt="The queue of claims",
        )
        order = queue.orders(session.state())[query.order].lower()
        st.caption(
            f"{STATUSES[query.status]}, {order}" + (f": the first {ROWS}." if len(rows) == ROWS else ".")
        )


def show_empty(query: Query) -> None:
    if query != Query(order=query.order):
        st.info("No claim fits. Change the search, or the status under Filter.", icon=":material/search_off:")
    else:
        st.success("No open claim is waiting for you.", icon=":material/done_all:")
        st.caption("New claims arrive through the Data page. Parked claims are under Filter.")
        st.button("Look at decided claims", on_click=_show_history)


def _decisions(market: Market) -> pd.DataFrame:
    """What is due depends on the last export, which only Oversight asks for."""
    return payments(market).drop(columns="due", errors="ignore")


def _show_history() -> None:
    st.session_state["status"] = STATUSES[tables.HISTORY]
    desk.clear()


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    state = session.state()
    scales = {target.column: target.scale for target in state.schema.targets}
    table = {"Claim": rows["id"].tolist()}
    if "money" in queue.orders(state):
        table["At risk"] = rows["at_risk"].round().tolist()
    elif state.schema.date:
        table["Received"] = rows["received"].tolist()
    table["Prescription"] = [_prescription(row, scales) for row in rows.to_dict("records")]
    return pd.DataFrame(table)


def _prescription(row: dict, scales: dict[str, Scale]) -> str:
    def levels(part: str) -> str:
        given = ((scale, row[f"{column}_{part}"]) for column, scale in scales.items())
        return " / ".join(scale.label(level) for scale, level in given if level is not None)

    if decided := levels("decided"):
        return f"✓ {decided}"
    if row["reserved_by"]:
        return f"With {row['reserved_by']}"
    return (
        "You decide first" if row["hidden"] else "Experts split" if row["polarised"] else levels("prescribed")
    )
