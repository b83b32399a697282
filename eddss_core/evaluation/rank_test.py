"""Whether methods differ over many data sets or folds (Demšar 2006; Benavoli, Corani and Mangili 2016)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from eddss_core.evaluation.intervals import RISK


@dataclass(frozen=True, eq=False)
class RankTest:
    ranks: pd.Series
    """Each method's mean rank, the best (lowest) first."""
    p_value: float
    """Friedman's test of "all methods are alike"."""
    pairs: pd.DataFrame
    """For each two methods, the Holm-adjusted p-value of Wilcoxon's signed-rank test."""

    def differ(self, one: str, other: str) -> bool:
        return self.p_value < RISK and self.pairs.loc[one, other] < RISK

    @property
    def leaders(self) -> list[str]:
        """The best method, and those that cannot be told from it."""
        return [name for name in self.ranks.index if not self.differ(self.ranks.index[0], name)]


def rank_test(scores: pd.DataFrame) -> RankTest:
    """Compare three or more columns of `scores`, higher being better. Rows with a gap are left out."""
    from scipy.stats import friedmanchisquare, wilcoxon

    # Measures that are the same by an identity must tie, whatever their rounding errors.
    scores = scores.dropna().round(9)
    ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    values = scores.to_numpy().T
    p_value = friedmanchisquare(*values).pvalue if np.ptp(values, axis=0).any() else 1.0
    differences = [one - other for one, other in combinations(values, 2)]
    pairs = np.ones((len(values), len(values)))
    above = np.triu_indices(len(values), 1)
    pairs[above] = pairs.T[above] = holm(
        np.array([wilcoxon(d).pvalue if d.any() else 1.0 for d in differences])
    )
    return RankTest(ranks, float(p_value), pd.DataFrame(pairs, scores.columns, scores.columns))


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p-values, raised so that a false finding among them all is as rare as with one alone."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
