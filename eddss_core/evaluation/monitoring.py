"""How people and the model get on: agreement over time, and each assessor before and after seeing it.

The functions take one row a decided claim: `at`, `who`, `route`, `first` (whether the decision entered before
seeing the prescription agrees with it; NaN where it was shown at once) and `final` (whether the final one does).
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from eddss_core.evaluation.martingale import FALSE_ALARM

BEFORE, AFTER = "Before seeing the model", "With the model shown"
BIAS, AVERSION = "Possible automation bias", "Possible algorithm aversion"
NO_SIGN, TOO_FEW = "No clear sign", "Too few to tell"
FEWEST = 20


def agreement_over_time(decisions: pd.DataFrame) -> pd.DataFrame:
    """The `agreement` and the number of `claims` for each `period` and each `view`, `BEFORE` or `AFTER`."""
    days = (decisions["at"].max() - decisions["at"].min()).days if len(decisions) else 0
    periods = decisions["at"].dt.to_period("D" if days <= 45 else "W" if days <= 365 else "M").dt.start_time
    views = np.where(decisions["first"].isna(), AFTER, BEFORE)
    agrees = pd.DataFrame(
        {"period": periods, "view": views, "agrees": decisions["first"].fillna(decisions["final"])}
    )
    return agrees.groupby(["view", "period"])["agrees"].agg(agreement="mean", claims="size").reset_index()


def by_assessor(decisions: pd.DataFrame) -> pd.DataFrame:
    """Each assessor's agreement `before` seeing the model and `after`, with counts, and a `sign`.

    `switched` is the share of the `differed` first decisions that they changed to the prescription.
    """
    groups, rows = decisions.groupby("who"), []
    for who, own in groups:
        blind, shown, differed = own[own["first"].notna()], own[own["first"].isna()], own[own["first"] == 0]
        row = {"who": who, "before": blind["first"].mean(), "claims_before": len(blind)}
        row |= {"after": shown["final"].mean(), "claims_after": len(shown)}
        row |= {"switched": differed["final"].mean(), "differed": len(differed)}
        rows.append(row | {"sign": _sign(blind, shown, differed["final"], FALSE_ALARM / len(groups))})
    columns = ["who", "before", "claims_before", "after", "claims_after", "switched", "differed", "sign"]
    return pd.DataFrame(rows, columns=columns)


def _sign(blind: pd.DataFrame, shown: pd.DataFrame, switched: pd.Series, level: float) -> str:
    comparable = min(len(blind), len(shown)) >= FEWEST
    if comparable and 2 * ndtr(-abs(gap := _gap(blind, shown))) <= level:
        return BIAS if gap > 0 else AVERSION
    if len(switched) >= FEWEST and not 0.05 < switched.mean() < 0.95:
        return BIAS if switched.mean() > 0.5 else AVERSION
    return NO_SIGN if comparable or len(switched) >= FEWEST else TOO_FEW


def _gap(blind: pd.DataFrame, shown: pd.DataFrame) -> float:
    """How much more often shown claims agree, as a z-score (Mantel and Haenszel 1959).

    It compares claims of the same route, since under automation only the hard ones are shown.
    """
    excess = variance = 0.0
    for route in set(blind["route"]) & set(shown["route"]):
        before, after = blind["first"][blind["route"] == route], shown["final"][shown["route"] == route]
        both = len(before) + len(after)
        share = (before.sum() + after.sum()) / both
        excess += after.sum() - share * len(after)
        variance += len(before) * len(after) * share * (1 - share) / (both - 1)
    return np.sign(excess) * max(abs(excess) - 0.5, 0) / np.sqrt(variance) if variance else 0.0
