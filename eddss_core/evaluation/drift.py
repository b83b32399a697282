"""Drift: whether claims, or the decisions on them, changed at some point in time.

Each column becomes a few yes-or-no traits. A likelihood-ratio test compares each trait's share before and after
each of some cuts in time, and Bonferroni's correction keeps the chance of any false alarm under `FALSE_ALARM`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from eddss_core.data.features import describe, feature_table
from eddss_core.data.layout import Layout
from eddss_core.data.scale import OPEN
from eddss_core.data.targets import ranks
from eddss_core.evaluation.martingale import FALSE_ALARM
from eddss_core.evaluation.metrics import median

FEWEST = 50
"""The claims that it takes on each side of a cut."""
_COMMON_VALUES = 8
_CUTS = 24


@dataclass(frozen=True, eq=False)
class Shift:
    """The trait of one column that changed most clearly, and where."""

    column: str
    trait: str
    values: np.ndarray
    """(claims,): 1 where a claim has the trait, 0 where not, NaN where that is not known."""
    position: int
    """The first claim after the change."""
    before: float
    after: float
    p_value: float
    """Corrected for all the columns, traits and cuts that were tried."""

    @property
    def alarm(self) -> bool:
        return self.p_value <= FALSE_ALARM


@dataclass(frozen=True, eq=False)
class Drift:
    """One `Shift` for each column that could be tested, the clearest first."""

    times: pd.Series
    """Each claim's date, rising; its place in the order of arrival where claims have no date."""
    decisions: list[Shift]
    features: list[Shift]

    @property
    def alarms(self) -> list[Shift]:
        return [shift for shift in (*self.decisions, *self.features) if shift.alarm]


def drift(claims: pd.DataFrame, layout: Layout, proba: Mapping[str, np.ndarray]) -> Drift:
    """The drift in conformed `claims`, open ones included. Where they have a date, those without one are left out.

    `proba` has for each target the chances, shape (claims, levels), that were forecast without the claim's own
    decision; NaN leaves a claim out of that comparison. They tell a change of policy from a change of claims.
    """
    date = layout.schema.date
    times = (claims[date].dt.normalize() if date else pd.Series(range(len(claims)))).reset_index(drop=True)
    times = times.dropna().sort_values(kind="stable")
    order = times.index.to_numpy()
    claims, times = claims.iloc[order], times.reset_index(drop=True)
    # Within one day, the order of claims means nothing.
    starts = np.flatnonzero(times.ne(times.shift()))

    decisions = {}
    for target in layout.schema.targets:
        actual, chances = ranks(claims, target), proba[target.column][order]
        known = np.where(actual == OPEN, np.nan, 1)
        judged, usual = np.where(np.isnan(chances[:, 0]), np.nan, known), median(chances)
        decisions[target.column] = {
            "higher than usual for such a claim": (actual > usual) * judged,
            "lower than usual for such a claim": (actual < usual) * judged,
            f"at {target.scale.labels[0]}": (actual == 0) * known,
            f"at {target.scale.labels[-1]}": (actual == len(target.scale) - 1) * known,
        }
    features = {column: _traits(layout, cells) for column, cells in feature_table(claims, layout).items()}
    return Drift(times, _shifts(decisions, starts), _shifts(features, starts))


def _traits(layout: Layout, cells: pd.Series) -> dict[str, np.ndarray]:
    def words(value: object) -> str:
        return describe(layout, str(cells.name), value)

    traits = {"not given": cells.isna()}
    if cells.dtype == float:
        steps = cells.quantile([0.1, 0.5, 0.9], interpolation="lower").dropna()
        traits |= {f"over {words(step)}": cells > step for step in steps}
    else:
        common = cells.value_counts().index[:_COMMON_VALUES]
        traits |= {f"“{words(value)}”": cells == value for value in common}
        traits["one of its rarer values"] = cells.notna() & ~cells.isin(common)
    return {trait: has.to_numpy(float) for trait, has in traits.items() if has.nunique() == 2}


def _shifts(columns: Mapping[str, Mapping[str, np.ndarray]], starts: np.ndarray) -> list[Shift]:
    shifts = []
    for column, traits in columns.items():
        # Decisions and features each get half of the false alarms.
        tried = 2 * len(columns) * len(traits)
        tested = [_shift(column, trait, values, starts, tried) for trait, values in traits.items()]
        shifts += sorted(filter(None, tested), key=_clearest)[:1]
    return sorted(shifts, key=_clearest)


def _clearest(shift: Shift) -> tuple[float, float]:
    return shift.p_value, -abs(shift.after - shift.before)


def _shift(column: str, trait: str, values: np.ndarray, starts: np.ndarray, tried: int) -> Shift | None:
    seen, hits = np.append(0, np.cumsum(~np.isnan(values))), np.append(0, np.nancumsum(values))
    cuts = starts[(seen[starts] >= FEWEST) & (seen[-1] - seen[starts] >= FEWEST)]
    if not len(cuts):
        return None
    early, late = (hits[cuts], seen[cuts]), (hits[-1] - hits[cuts], seen[-1] - seen[cuts])
    gain = 2 * (_log_likelihood(*early) + _log_likelihood(*late) - _log_likelihood(hits[-1], seen[-1]))
    # The cuts crowd towards both ends, so that a recent change is found while it is still recent.
    from_end = np.geomspace(FEWEST, seen[-1] / 2, _CUTS // 2)
    tested = np.unique(
        np.searchsorted(seen[cuts], [*from_end, *(seen[-1] - from_end)]).clip(max=len(cuts) - 1)
    )
    p_value = min(1.0, chdtrc(1, max(gain[tested].max(), 0)) * len(tested) * tried)
    best = gain.argmax()
    before, after = (float(side[0][best] / side[1][best]) for side in (early, late))
    return Shift(column, trait, values, int(cuts[best]), before, after, p_value)


def _log_likelihood(hits: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return xlogy(hits, hits / seen) + xlogy(seen - hits, 1 - hits / seen)
