"""How sure a prescription is, in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from eddss_core import wording
from eddss_core.explanation.snapshot import Fact, Snapshot, TargetSnapshot

_WORDS = ((0.95, "Very sure"), (0.8, "Fairly sure"), (0.5, "Unsure"), (0.0, "Very unsure"))
_MODEL_DOUBT = 0.2
"""The epistemic share of uncertainty from which it is named. Members share most of their claims, so it is low."""


@dataclass(frozen=True)
class Certainty:
    word: str
    agreement: str
    """The chance that an expert decides as prescribed."""
    plausible: str
    """The prediction set."""
    promise: str
    """What such a set can be relied on for."""
    cause: str
    """Where the doubt comes from."""
    figures: str
    """The uncertainty and its two parts, as numbers."""


def certainty(snapshot: Snapshot, target: TargetSnapshot) -> Certainty:
    same = target.proba[target.prescribed]
    word = next(word for least, word in _WORDS if same >= least)
    if snapshot.novel:
        word = "Unfamiliar claim"
    elif target.prescribed != target.unguarded:
        word = "Set by a guardrail"
    return Certainty(
        word,
        f"{chance(same)} chance that an expert decides the same",
        _plausible(target),
        f"Such a shortlist holds the expert's decision for {snapshot.set_coverage * 100:g} % of claims.",
        _cause(target, snapshot.novel),
        f"Uncertainty is {target.uncertainty:.2f} on a scale from 0 to 1: {target.aleatoric:.2f} because experts "
        f"disagree, and {target.epistemic:.2f} because the model has seen few claims like it.",
    )


def doubt_drivers(snapshot: Snapshot, target: TargetSnapshot, effects: Iterable[float]) -> list[Fact]:
    """The facts that add most to the uncertainty, given their `effects` on it. None where experts agree.

    The request is left out: a high one only leaves more levels to choose from.
    """
    if max(target.proba) >= _WORDS[1][0]:
        return []
    pairs = zip(effects, snapshot.facts, strict=True)
    ranked = sorted(
        (pair for pair in pairs if pair[1].column != target.request_column), key=lambda pair: -pair[0]
    )
    return [fact for effect, fact in ranked[:3] if effect >= max(0.01, 0.1 * target.uncertainty)]


def chance(probability: float) -> str:
    """A probability that never rounds to certain or impossible."""
    if probability > 0.99:
        return "over 99 %"
    return "under 1 %" if probability < 0.01 else wording.percent(probability)


def _plausible(target: TargetSnapshot) -> str:
    if not target.plausible:
        return "No level is likely enough to stand out."
    return f"Plausible: {' or '.join(_runs(target))}."


def _runs(target: TargetSnapshot) -> list[str]:
    """The set's levels, with three or more neighbours as one range."""
    runs: list[list[int]] = []
    for rank in target.plausible:
        if runs and runs[-1][-1] == rank - 1:
            runs[-1].append(rank)
        else:
            runs.append([rank])
    return [
        (" to " if len(run) > 2 else " or ").join(map(target.label, sorted({run[0], run[-1]})))
        for run in runs
    ]


def _cause(target: TargetSnapshot, novel: bool) -> str:
    if novel:
        return "The model has seen few claims like this one, so its chances may be off."
    if max(target.proba) >= _WORDS[1][0]:
        return "Experts mostly agree on claims like this."
    if target.epistemic >= _MODEL_DOUBT * (target.aleatoric + target.epistemic):
        return "Experts disagree on claims like this, and the model has seen too few of them to tell how."
    return "Experts disagree on claims like this."
