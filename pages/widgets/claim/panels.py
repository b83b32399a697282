"""Panels that need the model. Each is computed only while it is open."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from eddss_core import wording
from eddss_core.explanation.capturing import facts
from eddss_core.explanation.certainty import doubt_drivers
from eddss_core.explanation.dependence import unfamiliar
from eddss_core.explanation.rules import local_rule
from eddss_core.explanation.shapley import attribute
from eddss_core.explanation.similar import Precedents
from eddss_core.explanation.snapshot import Snapshot
from eddss_core.model.forecast import OPEN, Forecast
from eddss_core.model.model import Model
from eddss_core.reporting import table_html
from eddss_core.strategy.strategy import Strategy
from pages.widgets.claim.changes import show_counterfactuals, show_what_if
from pages.widgets.claim.view import Panels, bullets, show_certainty
from pages.widgets.text import literal


def live_panels(
    snapshot: Snapshot,
    model: Callable[[], Model],
    claim: pd.DataFrame,
    strategy: Strategy,
    history: Callable[[], pd.DataFrame],
    *,
    preview: bool = False,
) -> Panels:
    """More panels for `show_details`. Only an open one asks for the `model` or for the decided claims."""

    def panel(draw: Callable[..., None], *more: object) -> Callable[[], None]:
        return lambda: draw(snapshot, fitted := model(), fitted.predict(claim), *more)

    return {
        "How sure": panel(_doubt),
        "Similar": panel(_similar, history),
        "What if": panel(show_what_if, strategy, preview),
        "Tipping points": panel(show_counterfactuals, strategy),
        "Rule": panel(_rule, strategy),
    }


def _doubt(snapshot: Snapshot, model: Model, claim: Forecast) -> None:
    if new := unfamiliar(model, claim.fields):
        st.markdown(bullets("Rarely or never seen in past claims", facts(model, new)))
    drivers = {}
    for target in snapshot.targets:
        effects = attribute(model, claim.fields, target.column, "uncertainty").values[0]
        drivers[target.column] = doubt_drivers(snapshot, target, effects)
    show_certainty(snapshot, drivers=drivers)


# The result holds both arguments, so their ids cannot be reused while it is cached.
@st.cache_resource(
    max_entries=2, hash_funcs={Model: id, pd.DataFrame: id}, show_spinner="Reading past claims"
)
def _precedents(model: Model, history: pd.DataFrame) -> Precedents:
    return Precedents(model, history)


def _similar(snapshot: Snapshot, model: Model, claim: Forecast, history: Callable[[], pd.DataFrame]) -> None:
    found = _precedents(model, history()).like(claim)
    if not found:
        st.markdown("No other claim has been decided yet.")
        return
    same = sum(all(past.ranks[t.column] == t.prescribed for t in snapshot.targets) for past in found)
    st.markdown(
        f"**{same} of the {wording.count(len(found), 'most similar past claim')}** ended as prescribed here.",
        help="Claims are compared on the facts that matter for this one. A reviewed decision replaces the first.",
    )
    own, rows = {fact.column: fact.value for fact in snapshot.facts}, []
    for past in found:
        granted = [
            wording.MISSING if (rank := past.ranks[t.column]) == OPEN else t.label(rank)
            for t in snapshot.targets
        ]
        differences = [f"{fact} (here {own[fact.column]})" for fact in facts(model, past.differences)]
        date = f"\n{past.date:%Y-%m-%d}" if past.date else ""
        rows.append([past.claim_id + date, *granted, "\n".join(differences) or "Hardly at all"])
    header = ["Claim", *(target.name for target in snapshot.targets), "How it differs"]
    st.html(table_html(pd.DataFrame(rows, columns=header)))


def _rule(snapshot: Snapshot, model: Model, claim: Forecast, strategy: Strategy) -> None:
    for target in snapshot.targets:
        rule = local_rule(model, claim, target.column, strategy)
        level = f"{target.name}: {target.label(rule.rank)}"
        if not rule.when or not rule.covered:
            st.markdown(f"**{literal(level)}.** No short rule sets such claims apart from the others.")
            continue
        how_often = "usually" if rule.precision >= 0.8 else "often" if rule.precision >= 0.5 else "sometimes"
        st.markdown(bullets(f"{level} is {how_often} prescribed when", rule.conditions(model.schema)))
        st.caption(
            f"Checked on {wording.count(rule.covered, 'past claim')} that the rule covers: "
            f"{wording.percent(rule.precision)} get this prescription, and experts decided so on "
            f"{wording.percent(rule.decided / rule.covered)}.",
            help="The rule's precision on held-out claims. It sums the model up; the model does not follow it.",
        )
