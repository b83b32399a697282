"""Finding columns that give the decision away.

Sort the decided claims by a column, and compare the decisions of neighbours. Where the column is a code for the
decision, a finer grade or a price that follows from it, neighbours hardly ever differ; under an honest feature,
however strong, they often do. An amount that is computed from the decision shows the same in its ratio to
another amount. All of it runs on a bounded sample, in array maths.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from eddss_core.data.scale import OPEN
from eddss_core.data.schema import Schema, Target
from eddss_core.data.spelling import words
from eddss_core.data.targets import uncapped_ranks

PAYMENT_WORDS = {
    "paid",
    "payout",
    "payment",
    "repaid",
    "granted",
    "settled",
    "refund",
    "refunded",
    "ausgezahlt",
}
_DECIDED_WORDS = {"granted", "approved", "final", "after", "gewährt"}
_EARLIER_WORDS = {"previous", "previously", "prior", "earlier", "last", "past", "before", "pre"}
_SAMPLE = 2000
_RATIOS = 150
# Agreement of neighbours beyond chance (Cohen's kappa) from which a column counts as a leak.
_CODE, _NUMBER = 0.9, 0.95
_SAME_RATIO = 1e-4


def find_leaks(
    claims: pd.DataFrame,
    schema: Schema,
    ranks: Mapping[str, np.ndarray],
    columns: Sequence[str],
    kept: Collection,
) -> dict[str, str]:
    """Why each leaking one of `columns` is a leak. Those in `kept` are never named."""
    leaks: dict[str, str] = {}
    amounts = list(dict.fromkeys(target.amount for target in schema.targets if target.amount))
    for target, rank in ranks.items():
        decided = np.flatnonzero(rank != OPEN)
        rows = np.random.default_rng(0).choice(decided, min(len(decided), _SAMPLE), replace=False)
        sample, level, name = (
            claims[list(dict.fromkeys([*columns, *amounts]))].iloc[rows],
            rank[rows],
            schema.name(target),
        )
        strength, labels = {}, schema.target(target).scale.labels
        for column in columns:
            strength[column], why = _alone(sample[column], level, labels)
            if why and column not in kept:
                leaks.setdefault(column, why.replace("{target}", name, 1))
        numbers = sample.select_dtypes(float).drop(columns=list(leaks), errors="ignore")
        for pair in _telling_ratios(numbers, level):
            suspects = [column for column in pair if column not in kept and column not in amounts]
            if suspects:
                computed = max(suspects, key=lambda column: _suspicion(sample[column], strength[column]))
                base = schema.name(pair[pair[0] == computed])
                leaks.setdefault(
                    computed, f"it is computed from the decision: its ratio to {base} tells {name}"
                )

    is_open = np.all([rank == OPEN for rank in ranks.values()], axis=0)
    paying = PAYMENT_WORDS.intersection(word for column in leaks for word in words(column)[:1])
    for column in columns:
        if column not in kept and column not in leaks:
            if _comes_later(claims[column], is_open):
                leaks[column] = "it is filled in only after the decision: open claims lack it"
            elif _is_decision(claims[column], schema, ranks):
                leaks[column] = "it records another decision on the same claim"
            elif paying.intersection(words(column)[:1]):
                leaks[column] = "it records payments, like other columns that give the decision away"
    return leaks


def _alone(cells: pd.Series, level: np.ndarray, labels: Sequence[str]) -> tuple[float, str]:
    """How far the column alone tells the level, 0..1, and why that makes it a leak, if it does."""
    is_code = cells.dtype == "str"
    keys = pd.factorize(cells)[0] if is_code else cells.to_numpy()
    order = np.argsort(keys, kind="stable")
    one, other = level[order[:-1]], level[order[1:]]
    if is_code:
        alike = np.diff(keys[order]) == 0
        if alike.mean() < 0.5:
            return 0.0, ""
        one, other = one[alike], other[alike]
    strength = _kappa(one, other, crossings=0 if is_code else len(np.unique(level)) - 1)
    if strength >= (_CODE if is_code else _NUMBER):
        return strength, "it gives the decision away: it alone tells {target} in nearly every claim"
    # A rare end of the scale may well have one honest cause.
    told = [
        cut
        for cut in range(len(labels) - 1)
        if 0.1 <= (level > cut).mean() <= 0.9 and _kappa(one > cut, other > cut) >= _NUMBER
    ]
    if told and (is_code or not _is_limit(cells, level > told[0], level > told[-1])):
        above = labels[told[0]]
        return strength, f'it gives the decision away: it alone tells whether {{target}} is above "{above}"'
    return strength, ""


def _is_limit(cells: pd.Series, above_first: np.ndarray, above_last: np.ndarray) -> bool:
    """Whether a number acts like a limit in a policy: it splits the scale in one place, and varies on both sides.

    A payment does not vary on one side: it is zero or blank wherever nothing was granted.
    """
    commonest = max(
        cells[side].value_counts(True, dropna=False).max() for side in (above_first, ~above_first)
    )
    return (above_first != above_last).mean() < 0.1 and commonest < 0.9


def _kappa(one: np.ndarray, other: np.ndarray, crossings: int = 0) -> float:
    """The neighbours' agreement beyond chance, with a margin so that a few pairs prove nothing.

    Sorted numbers cannot help `crossings` disagreements, one between each level and the next.
    """
    shares = np.bincount(np.concatenate([one, other])) / max(2 * len(one), 1)
    by_chance = len(one) * float(1 - shares @ shares)
    return 1 - (max(int((one != other).sum()) - crossings, 0) + 0.9) / max(by_chance, 0.9)


def _telling_ratios(numbers: pd.DataFrame, level: np.ndarray) -> Iterator[tuple[str, str]]:
    """The pairs of amounts whose ratio tells the level, among those that rise together most closely."""
    sizes = numbers.abs().loc[:, numbers.nunique() >= min(50, len(numbers) / 4)]
    if len(sizes.columns) < 2:
        return
    values = sizes.to_numpy().T
    logs = np.log(np.where(values > 0, values, np.nan))
    known = np.isfinite(logs)
    centred = np.where(known, logs - (np.nansum(logs, axis=1) / np.maximum(known.sum(axis=1), 1))[:, None], 0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    closeness = np.triu(unit @ unit.T, 1)
    for flat in np.argsort(-closeness, axis=None)[: min(_RATIOS, np.count_nonzero(closeness > 0.1))]:
        a, b = divmod(flat, len(values))
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.arctan(values[a] / values[b])
        rows = np.flatnonzero(~np.isnan(ratio))
        rows = rows[np.argsort(ratio[rows])]
        # Claims with the same two amounts say nothing about their ratio.
        apart = (np.diff(values[a, rows]) != 0) | (np.diff(values[b, rows]) != 0)
        one, other = level[rows[:-1]], level[rows[1:]]
        same = apart & (np.diff(ratio[rows]) <= _SAME_RATIO * np.sin(2 * ratio[rows[1:]]) / 2)
        by_order = apart.sum() >= 0.3 * len(level) and _kappa(one[apart], other[apart]) >= _NUMBER
        if by_order or (same.sum() >= 0.3 * len(level) and _kappa(one[same], other[same]) >= _CODE):
            yield sizes.columns[a], sizes.columns[b]


def _suspicion(cells: pd.Series, strength: float) -> tuple[bool, bool, float]:
    """Which of two amounts follows from the other: a payment, the one that tells more, the less round one."""
    return bool(PAYMENT_WORDS.intersection(words(cells.name))), strength > 0.15, (cells % 1 > 0).mean()


def _is_decision(cells: pd.Series, schema: Schema, ranks: Mapping[str, np.ndarray]) -> bool:
    """Whether the column is named like a decision, not an earlier one, and lies on a target's scale.

    "Labor granted" is one. "Years after warranty" or "Approved dealer" must also follow the target closely.
    """
    named = words(cells.name)
    if not _DECIDED_WORDS.intersection(named) or _EARLIER_WORDS.intersection(named):
        return False
    for target in schema.targets:
        own, rank = uncapped_ranks(cells.to_frame("own"), Target("own", target.levels)), ranks[target.column]
        both = (own != OPEN) & (rank != OPEN)
        follows = pd.DataFrame({"own": own, "rank": rank})[both].corr().at["own", "rank"] >= 0.5
        if (own != OPEN).sum() > 0.9 * cells.count() and (named[-1] in _DECIDED_WORDS or follows):
            return True
    return False


def _comes_later(cells: pd.Series, is_open: np.ndarray) -> bool:
    """Whether open claims lack what decided ones have, far beyond chance."""
    if not is_open.any():
        return False
    filled = (cells.notna() & (cells != 0)).to_numpy() if cells.dtype == float else cells.notna().to_numpy()
    decided = filled[~is_open].mean()
    return (
        filled[is_open].mean() <= 0.05 * decided
        and (1 - decided) ** is_open.sum() < 1e-6
        and is_open.sum() >= 10
    )
