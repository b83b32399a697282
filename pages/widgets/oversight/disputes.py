"""Past decisions that are worth a second look, and the rulings on them."""

from typing import Any

import pandas as pd
import streamlit as st

from eddss_core.data.scale import OPEN
from eddss_core.evaluation.disputed import IMPLAUSIBLE, Pocket, plausibility, pockets
from eddss_core.store.disputes import CONFIRMED, CORRECTED, LEFT_OUT, judged_history, rule, verdicts
from eddss_core.store.market import MAX_NOTE
from eddss_core.wording import MISSING, count, percent
from pages.widgets import session, show
from pages.widgets.oversight.acting import done, key, read_only
from pages.widgets.text import literal

_SHOWN = 1000


def show_disputes() -> None:
    schema = session.state().schema
    judged, found = _disputed(session.market().name, session.state().model_digest)
    implausible = judged.index[judged["chance"] < IMPLAUSIBLE]
    st.subheader(
        f"The model finds {len(implausible):,} of {count(len(judged), 'past decision')} implausible",
        anchor=False,
    )
    lists = {f"Implausible decisions ({len(implausible):,})": implausible}
    for pocket in found:
        where = " and ".join(condition.describe(schema) for condition in pocket.conditions)
        lists[f"Experts split where {where} ({len(pocket.split):,} of {pocket.claims:,})"] = pocket.split
    title = st.selectbox(
        "Past decisions to look at",
        lists,
        key=key("disputed list"),
        help=f"Implausible: a model that had not seen the decision gives it, and all further out, under "
        f"{percent(IMPLAUSIBLE)}. Split: such claims got one of two far-apart decisions, which calls for a policy.",
    )
    claims = judged.loc[lists[title]].sort_values("chance", kind="stable").head(_SHOWN)
    if claims.empty:
        return

    table = pd.DataFrame({"Claim": claims.index, "Open": claims.index.map(session.claim_link)})
    for target in schema.targets:
        labels = dict(enumerate(target.scale.labels)) | {OPEN: MISSING}
        for part in "decided", "usual":
            table[f"{schema.name(target.column)}: {part}"] = (
                claims[f"{target.column}_{part}"].map(labels).array
            )
    table["Chance"] = [percent(chance, 2) for chance in claims["chance"]]
    ruled = verdicts(session.market())
    table["Ruling"] = [ruled.get(claim_id, "") for claim_id in claims.index]
    chosen = st.dataframe(
        table,
        height=248,
        hide_index=True,
        column_config={"Open": st.column_config.LinkColumn("", display_text="Open")},
        key=key("disputed", title, session.state().model_number, st.session_state.get("rulings")),
        on_select="rerun",
    )
    ids = list(claims.index[chosen.selection.rows])
    if ids and not read_only():
        _ask_ruling(ids)
    else:
        st.caption(
            "A specialist can tick decisions to confirm them, correct them or leave them out. That changes what "
            "the next model learns, but no payment, and no claim that a model is judged on."
        )
    show.download(table.drop(columns="Open"), "disputed")


def _ask_ruling(ids: list[str]) -> None:
    schema = session.state().schema
    form = st.form("ruling", border=False, enter_to_submit=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        reason = st.text_input("Reason", max_chars=MAX_NOTE, placeholder="Needed unless you confirm")
        pressed = {
            CONFIRMED: st.form_submit_button("Confirm"),
            LEFT_OUT: st.form_submit_button("Leave out"),
        }
        levels: dict[str, Any] = {
            target.column: st.selectbox(
                literal(schema.name(target.column)),
                target.scale.levels,
                None,
                target.scale.label,
                key=f"ruled {target.column}",
                placeholder="Choose",
                width=140,
            )
            for target in schema.targets
        }
        pressed[CORRECTED] = st.form_submit_button("Correct to this")
    for verdict in filter(pressed.get, pressed):
        rule(session.market(), ids, verdict, levels if verdict == CORRECTED else None, reason)
        st.session_state["rulings"] = st.session_state.get("rulings", 0) + 1  # This clears the ticks.
        done(f"{count(len(ids), 'decision')} {verdict}. Rulings take effect when you retrain.")


@st.cache_resource(max_entries=4, show_spinner="Looking through past decisions")
def _disputed(market: str, model: str) -> tuple[pd.DataFrame, list[Pocket]]:
    claims, proba = judged_history(session.market())
    return plausibility(claims, session.state().layout, proba), pockets(session.model(), claims, proba)
