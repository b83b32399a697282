"""Whether the promise holds, and how people and the model get on."""

import pandas as pd
import streamlit as st

from eddss_core.charts.oversight import agreement_chart, checks_chart
from eddss_core.evaluation.monitoring import agreement_over_time, by_assessor
from eddss_core.store.blind_checks import blind_checks
from eddss_core.store.watching import decisions_by_people, feedback
from eddss_core.wording import MISSING, count, percent
from pages.widgets import session, show


def show_monitoring() -> None:
    with st.spinner("Reading the decisions"):
        decisions = decisions_by_people(session.market())
    if decisions.empty:
        st.info(
            "Nobody has decided a claim here yet. Once they do on the Review page, this tab shows how often "
            "they agree with the model, and whether the blind checks bear the certificate out."
        )
        return
    left, right = st.columns(2, gap="large")
    with left:
        _show_checks()
    with right:
        st.subheader(f"People agree with {percent(decisions['final'].mean())} of prescriptions", anchor=False)
        st.caption(
            f"Final decisions on {count(len(decisions))}. Under automation, people see the harder ones."
        )
        show.chart(agreement_chart(agreement_over_time(decisions)), "agreement over time")
    _show_assessors(decisions)
    _show_feedback()


def _show_checks() -> None:
    checks, promised = blind_checks(session.market()), session.state().promise.max_error
    explained = (
        "A test martingale weighs the checks as they come. While the promise holds, the chance that it ever "
        "declares a breach is at most 5 %, however often you look. A breach ends automation."
    )
    if not len(checks.errors):
        st.subheader("The certificate has not been checked yet", anchor=False, help=explained)
        st.caption("No blind check that the active model and strategy would automate has been decided.")
        return
    verdict = "The certificate is breached" if checks.breached else "No breach of the certificate"
    st.subheader(verdict, anchor=False, help=explained)
    st.caption(
        f"{checks.errors.sum():,} of {count(len(checks.errors), 'blind check')} that could be automated "
        f"differ. The evidence is at {percent(1 if checks.breached else checks.evidence[-1])} of a breach."
    )
    show.chart(checks_chart(checks.errors, promised), "blind checks")


def _show_assessors(decisions: pd.DataFrame) -> None:
    st.subheader(
        "Each assessor’s agreement, before and after seeing the model",
        anchor=False,
        help="Automation bias: agreeing clearly more once the model is shown, or nearly always giving way to it. "
        "Algorithm aversion: the opposite. Good prescriptions also raise agreement, so a sign is a reason to talk, "
        "and no verdict.",
    )
    assessors = by_assessor(decisions)
    table = {
        "Assessor": assessors["who"],
        "Before seeing it": _shares(assessors["before"], assessors["claims_before"]),
        "With it shown": _shares(assessors["after"], assessors["claims_after"]),
        "Gave way after differing": _shares(assessors["switched"], assessors["differed"]),
        "Sign": assessors["sign"],
    }
    st.dataframe(table, hide_index=True)
    show.download(assessors, "assessors")


def _show_feedback() -> None:
    st.subheader("What assessors say about the explanations", anchor=False)
    answers = feedback(session.market())
    if not answers["answers"].any():
        st.caption("No feedback has been given yet. It is optional, beside each explanation.")
        return
    for column, row in zip(st.columns(len(answers)), answers.itertuples(), strict=True):
        column.metric(f"{row.question} ({count(row.answers, 'answer')})", percent(row.yes))


def _shares(shares: pd.Series, claims: pd.Series) -> list[str]:
    return [f"{percent(share)} of {n:,}" if n else MISSING for share, n in zip(shares, claims, strict=True)]
