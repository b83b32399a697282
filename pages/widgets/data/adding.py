"""Adding a later file to the market, read with its model's columns and types."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from eddss_core import wording
from eddss_core.data import targets
from eddss_core.data.checks import check_later
from eddss_core.data.fixes import fixes
from eddss_core.data.layout import Layout, MissingColumns
from eddss_core.store.founding import SAMPLE
from eddss_core.store.loading import load_claims
from pages.widgets import session, show
from pages.widgets.data.findings import show_findings
from pages.widgets.data.upload import Upload, ask_file, bound, read, show_preview
from pages.widgets.text import literal

_BLANK = ""


def show_adding() -> None:
    market, layout = session.market(), session.state().layout
    if market.name == SAMPLE:
        st.info("The sample holds only synthetic claims. Start a new market for your own.")
        return
    if added := st.session_state.pop("added", None):
        st.success(added)
    upload = ask_file(f"more for {market.name}", "New or changed claims as CSV, Excel, ods or Parquet")
    if upload is None:
        st.caption(
            "Claims that are here already are not added twice, and no recorded decision is overwritten."
        )
        return
    try:
        claims = read(upload, layout)
    except MissingColumns as error:
        names = ", ".join(f"**{literal(name)}**" for name in error.missing)
        st.warning(f"The model needs columns that this file lacks: {names}. Say where each one is.")
        _ask_mapping(upload, layout, error.missing, error.spare)
        return
    spare = layout.unknown(claims.columns)
    blank = [name for name in layout.kinds if name not in layout.features and claims[name].isna().all()]
    _ask_mapping(upload, layout, blank if spare else [], spare)

    findings = check_later(claims, layout)
    show_findings(
        upload, findings, lambda found: [fix for fix in fixes(found, claims, layout) if fix.without]
    )
    if layout.schema.id is None:
        st.warning(
            "This market has no id column. A claim with the same facts as a stored one counts as that claim, "
            "and a changed claim counts as a new one."
        )
    waiting = int(targets.is_open(claims, layout.schema).sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        repeated = any(finding.topic == "duplicates" for finding in findings)
        adding = st.button("Add the claims", type="primary", disabled=repeated)
        st.markdown(f"{waiting:,} open and {len(claims) - waiting:,} decided")
    if adding:
        with show.progress("Adding the claims") as report:
            loaded = load_claims(market, claims, upload.name, report)
        upload.close()
        st.session_state["added"] = (
            f"Added {wording.count(loaded.new, 'new claim')}; {loaded.changed:,} changed, "
            f"and {loaded.unchanged:,} were here already."
        )
        st.rerun()
    show_preview(claims)


def _ask_mapping(upload: Upload, layout: Layout, absent: Sequence[str], spare: Sequence[str]) -> None:
    """For each column that is absent or was mapped before, which of the file's columns it is."""
    mapped = upload.options.columns

    def choose(column: str, header: str | None) -> None:
        others = {name: source for name, source in mapped.items() if name != column}
        upload.set(columns=others if header is None else {**others, column: header or None})

    asked = [column for column in layout.kinds if column in absent or column in mapped]
    grid = st.grid(3) if asked else st
    for column in asked:
        chosen = (mapped[column] or _BLANK) if column in mapped else None
        bound(
            grid.selectbox,
            f"{literal(column)} is called",
            f"{upload.key} header of {column}",
            chosen,
            partial(choose, column),
            options=list(dict.fromkeys([*filter(None, [chosen]), *spare, _BLANK])),
            format_func=lambda header: header or "Not in this file: leave it blank",
            index=None,
            placeholder="Choose a column",
        )
