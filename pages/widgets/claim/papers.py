"""What leaves the desk: the printable report and the text for the claimant."""

import re
from collections.abc import Collection, Mapping

import streamlit as st

from eddss_core.charts.claim_report import claim_report
from eddss_core.data.scale import Level
from eddss_core.explanation.dealer import dealer_text
from eddss_core.explanation.snapshot import Snapshot


def show_papers(
    snapshot: Snapshot,
    decision: Mapping[str, Level] | None = None,
    cleared: Collection[str] = (),
    record: Mapping[str, str] | None = None,
    *,
    automation: bool = False,
) -> None:
    """`decision` is the recorded one, `cleared` the features that may be cited, `record` lines for the report."""
    name = re.sub(r"[^\w-]+", "_", f"claim-{snapshot.claim_id}")
    st.download_button(
        "Printable report",
        lambda: claim_report(snapshot, decision, record, automation=automation),
        f"{name}.html",
        "text/html",
        on_click="ignore",
        icon=":material/print:",
        help="For your files. It shows every fact and its effect, so do not send it to the claimant.",
    )
    if not decision:
        st.caption("A text for the claimant appears here once the decision is recorded.")
        return
    draft = dealer_text(snapshot, decision, cleared)
    # Keyed on the draft, so that an edit never outlives the decision that it was written for.
    text = st.text_area("Text for the claimant", draft, height="content", key=f"letter {draft}")
    if dict(decision) != snapshot.prescribed:
        st.caption("The decision differs from the prescription. Add your own grounds where it does.")
    elif not cleared:
        st.caption("The text gives no grounds, as a specialist has not yet cleared any fact for claimants.")
    st.download_button("Download text", text, f"{name}.txt", on_click="ignore", icon=":material/download:")
