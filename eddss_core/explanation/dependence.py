"""Which fields of a claim go together, learned from past claims, so that a changed claim stays possible."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eddss_core.explanation.shapley import background
from eddss_core.model.coding import UNSEEN
from eddss_core.model.model import Model
from eddss_core.model.remembering import remembered

Fields = Mapping[str, Any]
"""One claim's features, or some of them, by column."""

_IN_STEP, _RELATED = 0.9, 0.4
"""The rank correlations from which two numbers move together, and from which they limit each other."""
_LEAST_CLAIMS = 30


@dataclass(frozen=True, eq=False)
class Dependence:
    past: pd.DataFrame
    """The features of the claims that the model keeps."""
    ordered: Mapping[str, np.ndarray]
    """Each number's past values, rising."""
    lookups: Mapping[tuple[str, str], Mapping[Any, Any]]
    """For (a, b), where category a settles category b: the b of each a."""
    totals: Mapping[str, Mapping[str, float]]
    """For a number that is the sum of others: the weight of each part."""
    correlations: Mapping[str, Mapping[str, float]]
    """Each number's rank correlation with the numbers that it is related to."""

    @property
    def derived(self) -> set[str]:
        """The fields that others settle. Of two that settle each other, neither counts."""
        return {b for a, b in self.lookups if (b, a) not in self.lookups} | set(self.totals)

    def place(self, column: str, values: Any) -> Any:
        """Where numbers stand among the past ones, 0..1. Ties share their middle."""
        known = self.ordered[column]
        return (known.searchsorted(values) + known.searchsorted(values, "right")) / (2 * len(known))

    def step(self, column: str) -> float:
        """A round amount by which to vary a number: a small part of its spread, and no finer than its values."""
        values = np.unique(self.ordered.get(column, []))
        if len(values) < 2:
            return 1.0
        spread = np.ptp(np.quantile(values, [0.25, 0.75]))
        return 10.0 ** int(np.floor(np.log10(max(spread / 10, np.diff(values).min())) + 1e-9))

    def follow(self, claim: Fields, changes: Fields) -> dict[str, Any]:
        """The other fields that must change with `changes`, and their new values."""
        new = dict(changes)
        for (source, settled), lookup in self.lookups.items():
            if source in changes and changes[source] in lookup:
                new.setdefault(settled, lookup[changes[source]])
        for total in changes.keys() & self.totals.keys():
            if claim[total] and not np.isnan(factor := changes[total] / claim[total]):
                new = {part: claim[part] * factor for part in self.totals[total]} | new
        for column in [column for column in new if column in self.ordered and column not in self.totals]:
            new = self._in_step(claim, column, new[column]) | new
        for total, parts in self.totals.items():
            if moved := parts.keys() & new.keys():
                rise = sum(parts[part] * (new[part] - claim[part]) for part in moved)
                new.setdefault(total, round(claim[total] + rise, 6))
        return {c: value for c, value in new.items() if c not in changes and differ(value, claim[c])}

    def has_precedent(self, claims: pd.DataFrame, column: str) -> np.ndarray:
        """Whether each claim's value of `column` goes with its other numbers as it does in past claims."""
        if column not in self.ordered:
            return np.ones(len(claims), bool)
        now, past = (table[list(self.ordered)] for table in (claims, self.past))
        # A number that never exceeded another must not, as the months since a service and the vehicle's age.
        odd = [
            side(now, now[column], axis=0) & ~side(past, past[column], axis=0).any()
            for side in (pd.DataFrame.gt, pd.DataFrame.lt)
        ]
        if related := list(self.correlations[column]):
            tenth, past_tenth = (np.minimum(self.place(column, t[column]) * 10, 9) // 1 for t in (now, past))
            spans = past[related].groupby(past_tenth)
            low, high = (ends.reindex(tenth).to_numpy() for ends in (spans.min(), spans.max()))
            odd += [now[related] < low, now[related] > high]
        return np.logical_not(np.hstack(odd).any(axis=1))

    def _in_step(self, claim: Fields, column: str, value: float) -> dict[str, float]:
        moved = {}
        for other, correlation in self.correlations[column].items():
            if abs(correlation) >= _IN_STEP and not np.isnan([value, claim[column], claim[other]]).any():
                shift = np.sign(correlation) * (self.place(column, value) - self.place(column, claim[column]))
                known = self.ordered[other]
                position = int((self.place(other, claim[other]) + shift) * len(known))
                moved[other] = float(known[np.clip(position, 0, len(known) - 1)]) if shift else claim[other]
        return moved


def differ(one: Any, other: Any) -> bool:
    """Whether two field values differ. Blanks are alike."""
    return one != other and not (pd.isna(one) and pd.isna(other))


def unfamiliar(model: Model, fields: pd.DataFrame) -> dict[str, Any]:
    """One claim's categories that no training claim had, and its numbers beyond all the kept ones."""
    (claim,), ordered = fields.to_dict("records"), dependence(model).ordered
    return {
        column: value
        for (column, value), code in zip(claim.items(), model.encode(fields)[0], strict=True)
        if (
            value < ordered[column][0] or value > ordered[column][-1] if column in ordered else code == UNSEEN
        )
    }


@remembered
def dependence(model: Model) -> Dependence:
    """What the model's background and held-out claims show."""
    past = pd.concat([background(model)[0], model.tuning.fields, model.calibration.fields], ignore_index=True)
    return learn_dependence(past, {target.requested for target in model.schema.targets})


def learn_dependence(past: pd.DataFrame, free: set[str | None]) -> Dependence:
    """`free` names the columns that a claimant chooses, so that nothing moves with them."""
    numbers = past.select_dtypes("number").dropna(axis=1, how="all")
    ordered = {str(column): np.sort(values.dropna().to_numpy(float)) for column, values in numbers.items()}
    varied = numbers[[c for c in numbers if c not in free and ordered[c][0] < ordered[c][-1]]]
    totals = _totals(varied)
    matrix = varied.drop(columns=list(totals)).rank().corr(min_periods=_LEAST_CLAIMS)
    correlations = {column: dict[str, float]() for column in ordered} | {
        column: row[row.abs() >= _RELATED].drop(column, errors="ignore").to_dict()
        for column, row in matrix.items()
    }
    return Dependence(past, ordered, _lookups(past.select_dtypes(exclude="number")), totals, correlations)


def _lookups(categories: pd.DataFrame) -> dict[tuple[str, str], dict[Any, Any]]:
    codes = {str(column): pd.factorize(values) for column, values in categories.items()}
    found = {}
    for source, (keys, key_names) in codes.items():
        order = np.flatnonzero(keys >= 0)[np.argsort(keys[keys >= 0], kind="stable")]
        alike = keys[order[1:]] == keys[order[:-1]]
        first, second = order[:-1][alike], order[1:][alike]
        for settled, (values, names) in codes.items():
            # Of claims alike in the source, next to none differ here, though many would by chance.
            by_chance = len(first) * (1 - ((np.bincount(values + 1) / len(values)) ** 2).sum())
            if settled == source or by_chance < _LEAST_CLAIMS:
                continue
            if (values[first] != values[second]).sum() <= 0.02 * by_chance:
                usual = pd.DataFrame({"key": keys, "value": values})[keys >= 0].value_counts().index[::-1]
                found[source, settled] = {key_names[k]: names[v] if v >= 0 else np.nan for k, v in usual}
    return found


def _totals(numbers: pd.DataFrame) -> dict[str, dict[str, float]]:
    from scipy.optimize import nnls

    table = numbers.loc[:, numbers.notna().mean() > 0.9].dropna()
    # One absurd amount would make any column look like a copy of the total that holds it.
    table = table[(table.abs() <= table.abs().quantile(0.99, interpolation="higher")).all(axis=1)]
    table = table.loc[:, table.std() > 0]
    if table.shape[1] < 3 or len(table) < table.shape[1] + _LEAST_CLAIMS:
        return {}
    scaled = (table - table.mean()) / table.std()
    unexplained = 1 / np.diag(np.linalg.inv(np.corrcoef(scaled.T) + 1e-9 * np.eye(table.shape[1])))
    tied, found = list(table.columns[unexplained < 1e-5]), {}
    for total in tied if len(tied) > 2 else []:
        others = [column for column in tied if column != total]
        weights, error = nnls(scaled[others], scaled[total])
        weights = (pd.Series(weights, others) * table[total].std() / table[others].std())[weights > 1e-3]
        if len(weights) > 1 and error**2 < 1e-5 * len(table):
            found[total] = weights.round(4).to_dict()
    return found
