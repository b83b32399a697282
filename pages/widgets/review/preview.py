"""Review under the draft: a specialist looks, and nothing is recorded."""

import pandas as pd
import streamlit as st

from eddss_core.store.claims import open_claims
from eddss_core.strategy.prescribing import prescribe
from pages.widgets import session


def ask() -> bool:
    """Whether the draft is being previewed. The banner shows only while this tab has a draft."""
    slot = st.container()
    if not session.has_draft():
        return False
    with slot.container(horizontal=True, vertical_alignment="center"):
        previewing = st.toggle("Preview my draft", key="preview", bind="query-params", width="content")
        if previewing:
            st.warning(
                "This is your draft, not the active strategy. Nothing is recorded.", icon=":material/science:"
            )
    return previewing


def requeue(rows: pd.DataFrame) -> pd.DataFrame:
    """The queue's rows with the draft's prescriptions. Hidden ones stay hidden."""
    claims = open_claims(session.market(), ids=rows["id"].tolist())
    if claims.empty:
        return rows
    drafted = prescribe(session.draft_model().predict(claims), session.draft().strategy, preview=True)
    levels = drafted[[f"{target.column}_prescribed" for target in session.state().schema.targets]]
    rows = rows.set_index("id")
    rows.update(levels.astype(object))
    return rows.reset_index()
