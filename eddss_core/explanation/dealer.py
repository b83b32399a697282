"""The draft of a message to whoever made the claim."""

from collections.abc import Collection, Mapping

from eddss_core import wording
from eddss_core.data.scale import Level
from eddss_core.explanation.snapshot import Snapshot, TargetSnapshot
from eddss_core.explanation.text import decision_logic


def dealer_text(snapshot: Snapshot, decision: Mapping[str, Level], cleared: Collection[str] = ()) -> str:
    """The recorded `decision` in plain text, citing only facts whose columns are `cleared`.

    It holds no effect, chance, guardrail or counterfactual, any of which would show how to get more.
    """
    paragraphs = [f"We have assessed claim {snapshot.claim_id}."]
    for target in snapshot.targets:
        rank = target.rank(decision[target.column])
        lines = [_outcome(target, rank, snapshot.currency), *_grounds(snapshot, target, rank, cleared)]
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)


def _outcome(target: TargetSnapshot, rank: int, currency: str) -> str:
    payout = target.payout(rank)
    granted = target.label(rank) + (f" ({wording.money(payout, currency, 2)})" if payout else "")
    if target.requested is None:
        return f"{target.name}: our decision is {granted}."
    asked = f"{target.name}: you requested {target.label(target.requested)}"
    if rank == 0 and target.scale.is_percent:
        return f"{asked}. We are unable to grant this." if target.requested else f"{asked}."
    return f"{asked}. We grant {granted}."


def _grounds(snapshot: Snapshot, target: TargetSnapshot, rank: int, cleared: Collection[str]) -> list[str]:
    # The facts explain the prescription. They would misstate the grounds of a person who decided otherwise.
    if rank != target.prescribed:
        return []
    logic = decision_logic(snapshot, target)
    if target.requested is None and not target.scale.is_percent:
        raised = target.scale.values[rank] >= target.base
        sides = {"The main grounds:": logic.raising if raised else logic.lowering}
    else:
        against = "Against a higher grant:" if rank else "The main grounds:"
        sides = {
            "In favour:": logic.raising if rank > 0 else (),
            against: logic.lowering if rank < target.highest else (),
        }
    lines = []
    for title, side in sides.items():
        if facts := [f"- {reason.fact}" for reason in side if reason.fact.column in cleared]:
            lines += [title, *facts]
    return lines
