"""Goal seek: the slider settings that change the payout by a given share, with the least disagreement."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eddss_core.errors import EddssError
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.choosing import prescribed_ranks
from eddss_core.strategy.costs import MAX_LEAN, Lean, Tilt
from eddss_core.strategy.doubt import decided, wrong
from eddss_core.strategy.outcomes import mean_level, money
from eddss_core.strategy.smoothing import ShapeName
from eddss_core.strategy.strategy import Strategy

LEAN_STEP = 0.05
TILT_STEP = 0.01
_STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0)
_LOWER_FLOORS = (0.05, 0.02, 0.01, 0.0)


@dataclass(frozen=True)
class Attempt:
    """A strategy, its `change` to the payout as a share, and its agreement with the experts."""

    strategy: Strategy
    change: float
    agreement: float
    reached: bool


def seek(held_out: Forecast, draft: Strategy, baseline: tuple[Forecast, Strategy], change: float) -> Attempt:
    """`draft` with the costs, smoothing and candidate floor that pay `1 + change` times what `baseline` pays.

    The baseline is a strategy with its own model's forecast of the same claims. Where no setting goes that
    far, the nearest is returned. Without money, the mean level stands for the payout.
    """
    if not -1 <= change <= 10 or not change:
        raise EddssError("the payout must change, by -100 % to +1,000 %")
    before = _figures(*baseline)[0]
    if not before > 0:
        raise EddssError("the strategy to compare with pays nothing, so no share of that can be aimed at")
    way = 1 if change > 0 else -1

    def attempt(costs: Lean | Tilt, strength: float, floor: float) -> Attempt:
        smoothing: ShapeName | None = None if not strength else "generous" if way > 0 else "cautious"
        strategy = replace(
            draft, costs=costs, smoothing=smoothing, smoothing_strength=strength or 1.0, candidate_floor=floor
        )
        paid, agreement = _figures(held_out, strategy)
        return Attempt(strategy, paid / before - 1, agreement, way * (paid / before - 1 - change) >= 0)

    def first_reaching(slider: Sequence[Lean | Tilt], strength: float, floor: float) -> Attempt:
        # The payout moves one way along a slider, so the first stop that reaches the goal overshoots least.
        stop = bisect_left(slider, True, key=lambda costs: attempt(costs, strength, floor).reached)
        return attempt(slider[min(stop, len(slider) - 1)], strength, floor)

    tilts = [Tilt(tilt) for tilt in _stops(1, TILT_STEP)[::way]]
    leans = [Lean(lean) for lean in _stops(MAX_LEAN, LEAN_STEP)[::way]]
    found = []
    for floor in (draft.candidate_floor, *(low for low in _LOWER_FLOORS if low < draft.candidate_floor)):
        found += [first_reaching(tilts, 0, floor)]
        found += [first_reaching(leans, strength, floor) for strength in _STRENGTHS]
        # A lower floor allows levels that hardly any expert grants: it is the last resort.
        if reached := [tried for tried in found if tried.reached]:
            return max(reached, key=lambda tried: tried.agreement)
    return max(found, key=lambda tried: way * tried.change)


def _stops(end: float, step: float) -> np.ndarray:
    return np.arange(-end, end + step / 2, step).round(2) + 0.0


def _figures(held_out: Forecast, strategy: Strategy) -> tuple[float, float]:
    """The payout and the agreement, without the routing that a whole outcome would work out."""
    rows, fields = decided(held_out), held_out.fields
    ranks = {
        column: prescribed_ranks(target, fields, strategy) for column, target in held_out.targets.items()
    }
    paid = money(held_out, ranks)
    total = paid[:, rows].sum() if len(paid) else mean_level(held_out, ranks)[rows].sum()
    return float(total), 1 - float(wrong(held_out, ranks, strategy.tolerance)[rows].mean())
