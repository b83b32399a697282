"""What the market's model makes of each column."""

import pandas as pd
import streamlit as st

from eddss_core.data.layout import Layout
from pages.widgets.data.findings import show_finding

_KINDS = {"number": "Number", "category": "Text", "date": "Date"}


def show_overview(layout: Layout) -> None:
    schema = layout.schema
    uses = dict.fromkeys(layout.features, "Fact") | dict.fromkeys(schema.ignore, "Ignored")
    uses |= dict.fromkeys(layout.left_out, "Left out by the checks")
    roles = [(schema.id, "Claim id"), (schema.date, "Claim date"), (schema.assessor, "Assessor")]
    for target in schema.targets:
        name = schema.name(target.column)
        roles += [
            (target.paid or target.column, f"Decision: {' < '.join(target.scale.labels)}"),
            (target.requested, f"{name}: request"),
            (target.amount, f"{name}: amount"),
            (target.final, f"{name}: after review"),
        ]
    with_role = {column: role for column, role in roles if column}
    rows = [
        (column, schema.name(column), _KINDS.get(layout.kinds.get(column, ""), ""), use)
        for column, use in (with_role | uses | with_role).items()
    ]
    for finding in layout.findings:
        show_finding(finding)
    st.dataframe(
        pd.DataFrame(rows, columns=["Column", "Shown as", "Read as", "Use"]),
        hide_index=True,
        height="content",
    )
