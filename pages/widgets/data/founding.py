"""From a file of past claims to a market of its own."""

from collections.abc import Callable
from pathlib import PurePath

import pandas as pd
import streamlit as st

from eddss_core import wording
from eddss_core.data.findings import Finding
from eddss_core.data.fixes import fixes
from eddss_core.data.layout import Layout, conform, survey
from eddss_core.data.schema import Schema
from eddss_core.data.targets import is_decided, is_open
from eddss_core.errors import EddssError
from eddss_core.model.training import Training
from eddss_core.plain import to_toml
from eddss_core.store.founding import create_market
from eddss_core.store.market import MAX_NAME
from eddss_core.store.queue import Query, queue
from eddss_core.store.state import SHADOW, SUPPORT
from eddss_core.store.tables import HISTORY
from pages.widgets import session, show
from pages.widgets.data import roles
from pages.widgets.data.findings import show_finding, show_findings
from pages.widgets.data.upload import Upload, ask_file, read, show_preview
from pages.widgets.training import ask_training


def show_founding() -> None:
    upload = ask_file("new market", "Past claims as CSV, Excel, ods or Parquet", offer_sample=True)
    if upload is None:
        st.caption(
            "One row for each claim, with the experts' decision in a column. Rows without a decision are open "
            "claims, and go to Review. Nothing is stored until you fit the model."
        )
        return
    claims = _read(upload)
    roles.propose(upload, claims)

    left, right = st.columns(2)
    with left.card("What was decided"):
        roles.ask_decision(upload, claims)
        roles.ask_roles(upload, claims)
    with right:
        launch = st.card("Fit a model")
        with st.card("Checks"):
            layout = _show_checks(upload, claims)
    show_preview(claims)
    with st.expander("Names and kinds of columns"):
        roles.ask_columns(upload, claims)
    training: Callable[[], Training] = Training
    if layout:
        with st.expander("Steer the training"):
            assessor = layout.schema.assessor
            known = conform(claims, layout)[assessor].dropna().unique().tolist() if assessor else []
            training = ask_training(layout, Training(), known)
    with launch:
        _show_launch(upload, claims, layout, training)


def _read(upload: Upload) -> pd.DataFrame:
    try:
        return read(upload)
    except EddssError:
        if upload.schema and upload.schema.kinds:
            st.button("Let the file decide the kinds of columns", on_click=roles.forget_kinds, args=(upload,))
        raise


def _show_checks(upload: Upload, claims: pd.DataFrame) -> Layout | None:
    """Show the findings. The layout comes back if none of them blocks a fit."""
    schema = upload.schema or Schema(targets=[])
    if not schema.targets:
        st.markdown("Choose what was decided.")
        return None
    inputs = schema, upload.options, upload.without
    try:
        layout = upload.remembered("layout", inputs, lambda: survey(claims, schema))
    except EddssError as error:
        show_finding(Finding("levels", error.problem, error.column, blocking=True))
        return None
    offered = upload.remembered(
        "fixes",
        inputs,
        lambda: {finding: list(fixes(finding, claims, layout)) for finding in layout.findings},
    )
    if not layout.findings:
        st.markdown(
            ":green[:material/check:] No column gives the decision away, and every row could be read."
        )
    show_findings(upload, layout.findings, offered.__getitem__)
    return None if any(finding.blocking for finding in layout.findings) else layout


def _show_launch(
    upload: Upload, claims: pd.DataFrame, layout: Layout | None, training: Callable[[], Training]
) -> None:
    if layout:
        table = conform(claims, layout)
        decided, waiting = (int(mask(table, layout.schema).sum()) for mask in (is_decided, is_open))
        then = (
            f", and prescribe for **{wording.count(waiting, 'open claim')}**"
            if waiting
            else ". No claim is open"
        )
        st.markdown(
            f"It will learn from **{wording.count(decided, 'decided claim')}** and "
            f"**{wording.count(len(layout.features), 'fact')}**{then}."
        )
    else:
        st.markdown("First settle the checks below.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the new market", PurePath(upload.name).stem[:MAX_NAME], MAX_NAME)
        fitting = st.button("Fit the model", type="primary", disabled=not layout)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        shadow = st.checkbox("Start in shadow", help="Assessors decide without seeing the prescriptions.")
        if layout:
            toml, note = to_toml(layout.schema), "For the command line: eddss fit --schema schema.toml"
            st.download_button(
                "Save the roles", toml, "schema.toml", help=note, on_click="ignore", type="tertiary"
            )
    if fitting and layout:
        here = session.market()
        with show.errors():
            with show.progress("Fitting the model") as report:
                market = create_market(
                    *(here.workspace, here.user, name, claims, layout.schema),
                    source=upload.name,
                    stage=SHADOW if shadow else SUPPORT,
                    training=training(),
                    progress=report,
                )
            upload.close()
            # With no open claim, a decided one shows what the model makes of it.
            example = {} if waiting else {"claim": queue(market, Query(status=HISTORY), 1)["id"].iloc[0]}
            session.go_to("review", market=market.name, **example)
