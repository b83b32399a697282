"""A claim as HTML: the card that opens it on a page, and the printable report around that card."""

from collections.abc import Mapping

from eddss_core.charts import claim as charts
from eddss_core.data.scale import Level
from eddss_core.explanation.certainty import certainty
from eddss_core.explanation.snapshot import Snapshot
from eddss_core.explanation.text import decision_logic, effect_text, split_warning
from eddss_core.reporting import render


def claim_card(snapshot: Snapshot, *, automation: bool = False) -> str:
    """The prescriptions, route and decision logic. `automation`: whether the market acts on the route."""
    return render("claim_card.html", **_values(snapshot, automation))


def claim_report(
    snapshot: Snapshot,
    decision: Mapping[str, Level] | None = None,
    record: Mapping[str, str] | None = None,
    *,
    automation: bool = False,
) -> str:
    """A self-contained page. `record` adds lines to the decision, such as who took it, when and why."""
    decided = [(target, target.rank(decision[target.column])) for target in snapshot.targets if decision]
    values = _values(snapshot, automation)
    return render("claim_report.html", decided=decided, record=record or {}, charts=charts, **values)


def _values(snapshot: Snapshot, automation: bool) -> dict[str, object]:
    automatic = "Automatic" if automation else "Could be automated"
    splits: dict[str, list[str]] = {}
    for target in snapshot.targets:
        if warning := split_warning(target):
            splits.setdefault(warning, []).append(target.name)
    return {
        "snapshot": snapshot,
        "route": automatic if snapshot.route == "automatic" else "Needs review",
        "parts": [(t, decision_logic(snapshot, t), certainty(snapshot, t)) for t in snapshot.targets],
        "effect_text": effect_text,
        "splits": splits,
    }
