"""Oversight: how far the model is trusted, whether that is deserved, and the record of what happened."""

import streamlit as st

from pages.widgets import show
from pages.widgets.oversight import audit, disputes, drift, monitoring, payments, releases, rollout

rollout.show_heading()

TABS = {
    "Rollout": rollout.show_rollout,
    "Monitoring": monitoring.show_monitoring,
    "Drift": drift.show_drift,
    "Audit log": audit.show_log,
    "Disputed history": disputes.show_disputes,
    "Retrain and activate": releases.show_releases,
    "Final decisions": payments.show_payments,
}
tabs = st.tabs(list(TABS), key="tab", on_change="rerun", bind="query-params")
for tab, show_tab in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, show.errors():
            show_tab()
