"""The export of final decisions for payment."""

import pandas as pd
import streamlit as st

from eddss_core.store.log_table import when
from eddss_core.store.payments import payments
from eddss_core.wording import count, money
from pages.widgets import session, show
from pages.widgets.oversight.acting import key
from pages.widgets.text import literal

_SHOWN = 1000


def show_payments() -> None:
    schema = session.state().schema
    heading, start = st.columns([3, 1], vertical_alignment="bottom")
    after = start.number_input(
        "After log entry",
        0,
        key=key("paid up to"),
        help="Enter the last entry of your previous export, which its file name gives. You then get only what "
        "is new, and for a corrected decision only the difference is due.",
    )
    with st.spinner("Reading the decisions"):
        table = payments(session.market(), after)
    if table.empty:
        heading.info("No decision has been recorded" + (f" after entry {after:,}." if after else " yet."))
        return
    due = f", with {literal(money(table['due'].sum(), schema.currency, 2))} due" if "due" in table else ""
    heading.subheader(f"{count(len(table), 'final decision')}{due}", anchor=False)
    if changed := table["changed_since"].sum():
        st.warning(f"{count(changed)} changed after the decision. Each is listed as it was decided.")
    shown = _readable(table.tail(_SHOWN).iloc[::-1])
    amounts = {
        column: st.column_config.NumberColumn(
            f"{title} ({schema.currency})".removesuffix(" ()"), format="%,.2f"
        )
        for column, title in {"payout": "Payout", "due": "Due"}.items()
    }
    st.dataframe(shown, height=min(35 * len(shown) + 38, 353), hide_index=True, column_config=amounts)
    label = "Export for payment" if "due" in table else "Export"
    show.download(table, f"decisions-up-to-entry-{table['entry'].max()}", label)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    schema = session.state().schema
    shown = {"Claim": table["claim"], "Entry": table["entry"], "When (UTC)": table["decided_at"].map(when)}
    shown["Who"] = table["decided_by"]
    for target in schema.targets:
        shown[schema.name(target.column)] = table[f"{target.column}_level"].map(target.scale.label)
    if table["changed_since"].any():
        shown["Changed since"] = table["changed_since"]
    return pd.DataFrame(shown | dict(table.filter(["payout", "due"]).items()))
