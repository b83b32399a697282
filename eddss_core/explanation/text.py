"""A snapshot in words that an assessor can read out."""

from dataclasses import dataclass

import numpy as np

from eddss_core import wording
from eddss_core.data.scale import Scale
from eddss_core.explanation.snapshot import Fact, Snapshot, TargetSnapshot

MOST_FACTS = 4
"""On each side of the decision logic."""
_NEGLIGIBLE = 0.01
"""The share of the scale below which an effect cannot be told from sampling error."""
_MINOR = 0.1
"""The share of the largest effect below which a fact is not worth reading out."""


@dataclass(frozen=True)
class Reason:
    """A fact, and how far it moves the claim from a typical one, in the scale's unit."""

    fact: Fact
    effect: float


@dataclass(frozen=True)
class DecisionLogic:
    """What was asked, what is prescribed, and the facts on each side, the weightiest first."""

    verdict: str
    notes: tuple[str, ...]
    """Whatever else decides the prescription, such as a guardrail."""
    raising_title: str
    raising: tuple[Reason, ...]
    lowering_title: str
    lowering: tuple[Reason, ...]


def reasons(snapshot: Snapshot, target: TargetSnapshot) -> list[Reason]:
    """Every fact with its effect, the weightiest first."""
    found = map(Reason, snapshot.facts, target.contributions)
    return sorted(found, key=lambda reason: -abs(reason.effect))


def plain_list(snapshot: Snapshot, target: TargetSnapshot) -> tuple[list[Reason], list[Reason]]:
    """The raising facts from the 85th percentile of effects up, and the lowering ones from the 15th down.

    Effects that would read as zero are left out.
    """
    low, high = np.quantile(target.contributions, [0.15, 0.85])
    ranked = [reason for reason in reasons(snapshot, target) if round(reason.effect, _digits(target.scale))]
    return (
        [reason for reason in ranked if reason.effect > 0 and reason.effect >= high],
        [reason for reason in ranked if reason.effect < 0 and reason.effect <= low],
    )


def decision_logic(snapshot: Snapshot, target: TargetSnapshot) -> DecisionLogic:
    """The prescription set against the request. The request is never cited as a reason for or against itself."""
    ranked = [reason for reason in reasons(snapshot, target) if reason.fact.column != target.request_column]
    largest = abs(ranked[0].effect) if ranked else 0
    floor = max(_NEGLIGIBLE * np.ptp(target.scale.values), _MINOR * largest)
    if target.requested == 0:
        ranked = []
    raising = tuple(reason for reason in ranked if reason.effect >= floor)[:MOST_FACTS]
    lowering = tuple(reason for reason in ranked if reason.effect <= -floor)[:MOST_FACTS]
    raising_title, lowering_title = side_titles(target)
    notes = tuple(_notes(target, bool(raising), bool(lowering)))
    return DecisionLogic(_verdict(target), notes, raising_title, raising, lowering_title, lowering)


def side_titles(target: TargetSnapshot) -> tuple[str, str]:
    """What to call the facts that raise the prescription, and those that lower it."""
    if target.requested is not None:
        return "Speaks for the request", "Speaks for less" if target.prescribed else "Speaks against it"
    if target.scale.is_percent:
        return "Speaks for more", "Speaks for less"
    # Whether a later level is "higher" or "better" is the user's knowledge, so the ends are named.
    return f"Points towards {target.label(-1)}", f"Points towards {target.label(0)}"


def split_warning(target: TargetSnapshot) -> str | None:
    """The first thing to say about a polarised claim."""
    return f"Experts split: {' or '.join(map(target.label, target.split))}." if target.split else None


def summary(snapshot: Snapshot, target: TargetSnapshot) -> str:
    """The decision logic as one paragraph."""
    logic = decision_logic(snapshot, target)
    sides = [
        f"{title} – {'; '.join(str(reason.fact) for reason in side)}."
        for title, side in ((logic.raising_title, logic.raising), (logic.lowering_title, logic.lowering))
        if side
    ]
    rules = [f"Guardrail – {guardrail}." for guardrail in snapshot.guardrails]
    return " ".join(filter(None, [split_warning(target), logic.verdict, *logic.notes, *rules, *sides]))


def effect_text(effect: float, scale: Scale) -> str:
    """An effect with its sign, to about a hundredth of the scale."""
    return wording.number(effect, _digits(scale), signed=True)


def position_text(value: float, scale: Scale) -> str:
    """A point on the scale that need not be a level, such as "47 %" or "about B"."""
    if scale.is_text:
        return f"about {scale.labels[round(value)]}"
    return wording.percent(value / 100) if scale.is_percent else wording.number(value, _digits(scale))


def _digits(scale: Scale) -> int:
    return max(0, int(np.ceil(np.log10(50 / np.ptp(scale.values)))))


def _verdict(target: TargetSnapshot) -> str:
    prescribed = target.label(target.prescribed)
    if target.requested is None:
        return f"The prescription is {prescribed}."
    if target.requested == 0:
        return f"The request allows no more than {prescribed}."
    asked = f"The request is for {target.label(target.requested)}"
    if target.prescribed == target.requested:
        return f"{asked}, and the prescription is to grant it."
    if target.prescribed == 0 and target.scale.is_percent:
        return f"{asked}; the prescription is to refuse it."
    return f"{asked}; the prescription is {prescribed}."


def _notes(target: TargetSnapshot, raising: bool, lowering: bool) -> list[str]:
    if target.prescribed != target.unguarded:
        return [f"A guardrail decides this. Without it, it would be {target.label(target.unguarded)}."]
    if target.requested == 0:
        return []
    notes, likeliest = [], int(np.argmax(target.proba))
    if likeliest != target.prescribed and not target.split:
        notes.append(
            f"Experts would most likely decide {target.label(likeliest)}, "
            f"but the strategy settles this doubtful claim at {target.label(target.prescribed)}."
        )
    if not raising and not lowering:
        notes.append("No fact sets this claim apart from a typical one.")
    elif not lowering and target.requested is not None and target.prescribed < target.requested:
        notes.append("No single fact speaks for less: typical claims are not granted in full either.")
    return notes
