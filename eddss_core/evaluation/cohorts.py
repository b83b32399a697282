"""The same figures for each group of claims, with intervals."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core.data.spelling import as_text
from eddss_core.evaluation.intervals import RISK, mean_interval, share_interval
from eddss_core.evaluation.trial import Trial
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.doubt import pays
from eddss_core.strategy.outcomes import money

MOST_GROUPS = 12
OTHERS, NOT_GIVEN = "(all others)", "(not given)"
SHARES = ("agreement", "automation", "coverage")
_BANDS = 5
_BORROWED = 4
_SHUFFLES = 1000
_PERIODS = {"D": "%Y-%m-%d", "W": "Week of %Y-%m-%d", "M": "%Y-%m", "Q": "Quarter from %Y-%m", "Y": "%Y"}


def groups(values: pd.Series, describe: Callable[[object], str] = as_text) -> pd.Categorical:
    """Every value's group, in reading order: periods of dates, bands of numbers, the commonest categories."""
    values = values.reset_index(drop=True)
    if pd.api.types.is_datetime64_any_dtype(values):
        labels = _periods(values.dropna().dt.tz_localize(None))
    elif pd.api.types.is_any_real_numeric_dtype(values):
        labels = _bands(values.dropna(), describe)
    else:
        labels = _commonest(values.dropna().astype(object).map(as_text))
    names = [*labels.unique(), *[NOT_GIVEN] * values.hasnans]
    return pd.Categorical(
        labels.astype(object).reindex(values.index, fill_value=NOT_GIVEN), dict.fromkeys(names)
    )


def _periods(dates: pd.Series) -> pd.Series:
    unit = next((unit for unit in _PERIODS if dates.dt.to_period(unit).nunique() <= 2 * MOST_GROUPS), "Y")
    return dates.sort_values().dt.to_period(unit).dt.start_time.dt.strftime(_PERIODS[unit])


def _bands(numbers: pd.Series, describe: Callable[[object], str]) -> pd.Series:
    numbers = numbers.sort_values()
    few = numbers.nunique() <= MOST_GROUPS
    band = numbers if few else (numbers.rank(method="average") - 1) * _BANDS // len(numbers)
    ends = numbers.groupby(band).agg(["min", "max"])
    names = {key: " to ".join(dict.fromkeys(map(describe, row))) for key, row in ends.iterrows()}
    return band.map(names)


def _commonest(words: pd.Series) -> pd.Series:
    counts = words.value_counts()
    kept = counts.index if len(counts) <= MOST_GROUPS else counts.index[: MOST_GROUPS - 1]
    common = words.isin(kept)
    return pd.concat([words[common].sort_values(), pd.Series(OTHERS, words.index[~common])])


def by_claim(trial: Trial, column: str) -> pd.DataFrame:
    """Each tuning claim's part in one target's figures. Levels and their `gap` are in the scale's unit."""
    target, decisions = trial.held_out[column], trial.decisions
    prescribed, granted = target.scale.values[decisions.ranks[column]], target.scale.values[target.actual]
    figures = {
        "agreement": trial.agrees(column),
        "automation": decisions.automatic,
        "coverage": decisions.sets[column][np.arange(len(granted)), target.actual],
        "prescribed": prescribed,
        "granted": granted,
        "gap": prescribed - granted,
    }
    if pays(target):
        figures["payout"] = payouts(trial.held_out, column, decisions.ranks[column])
        figures["expert_payout"] = payouts(trial.held_out, column, target.actual)
    return pd.DataFrame(figures, dtype=float)


def payouts(claims: Forecast, column: str, ranks: np.ndarray) -> np.ndarray:
    """What `ranks` would pay on each claim, for one target that pays."""
    return money(replace(claims, targets={column: claims[column]}), {column: ranks})[0]


def cohorts(figures: pd.DataFrame, by: pd.Categorical) -> pd.DataFrame:
    """For each group: its `claims`, and each figure's mean with `<figure>_low` and `<figure>_high`."""
    grouped = figures.groupby(by)
    claims, means = grouped.size(), grouped.mean()
    # A few claims that happen to be alike prove little, so each group's spread is drawn towards the overall one.
    squares = grouped.var(ddof=0).mul(claims, axis=0) + _BORROWED * figures.var()
    errors = np.sqrt(squares.div(claims * (claims - 1 + _BORROWED), axis=0))
    table = {"claims": claims}
    for name, mean in means.items():
        low, high = (
            share_interval(mean, claims) if name in SHARES else mean_interval(mean, errors[name], claims)
        )
        if name not in SHARES:  # Student's interval for a few claims reaches far beyond anything seen.
            low, high = (end.clip(figures[name].min(), figures[name].max()) for end in (low, high))
        table |= {f"{name}": mean, f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame(table).set_axis(claims.index.astype(str))


def standing_out(values: pd.Series, by: pd.Categorical, tests: int = 1) -> pd.Series:
    """The groups whose mean is clearly below (-1) or above (1) the other claims', the clearest first.

    The chance that any is named falsely is `RISK`, over all groups and `tests` such calls. Prescriptions
    are mostly exact and now and then far off, so the test shuffles claims instead of assuming a bell curve.
    """
    sizes, centred = np.bincount(by.codes), (values - values.mean()).to_numpy()
    if len(sizes) < 2:
        return pd.Series(dtype=float)
    rng = np.random.default_rng(0)
    shuffled = np.array([np.bincount(by.codes, rng.permutation(centred)) for _ in range(_SHUFFLES)])
    spread = np.sqrt(sizes * (len(values) - sizes))
    seen, by_chance = np.bincount(by.codes, centred) / spread, np.abs(shuffled / spread).max(axis=1)
    clear = np.abs(seen) > np.quantile(by_chance, 1 - RISK / tests) + 1e-9
    return np.sign(pd.Series(seen, by.categories)[clear].sort_values(key=abs, ascending=False))
