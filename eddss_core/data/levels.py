"""Which levels a decision column has, and whether their order is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eddss_core.data.findings import listed
from eddss_core.data.limits import MAX_LEVELS
from eddss_core.data.scale import Level
from eddss_core.data.schema import Target
from eddss_core.data.spelling import as_text, folded
from eddss_core.errors import EddssError

_TENS = range(0, 101, 10)


def seen_levels(cells: pd.Series) -> list[Level]:
    """The decisions in a column, commonest first; text in its commonest spelling."""
    seen: dict[object, Level] = {}
    for value in cells.value_counts().loc[lambda counts: counts > 0].index.tolist():
        is_word = isinstance(value, str) and len(value) > 3
        seen.setdefault(folded(value) if is_word else value, value)
    return list(seen.values())


def natural_levels(cells: pd.Series) -> list[Level] | None:
    """The scale of numbers, yes and no, or an ordered categorical. None for other text, whose order is asked."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        levels = cells.dtype.categories
        return levels.tolist() if levels.dtype.kind in "iuf" else list(map(as_text, levels))
    counts = cells.value_counts().loc[lambda counts: counts > 0]
    if set(counts.index) == {"Yes", "No"}:
        return ["No", "Yes"]
    values = pd.to_numeric(counts.index.astype(object), errors="coerce").to_numpy(dtype=float)
    if len(values) < 2 or np.isnan(values).any():
        return None
    # Rare steps of a percentage scale may not have occurred yet, and a stray 33 % is no level of its own.
    on_tens = np.isin(values, _TENS)
    if {0, 100} <= set(values) and on_tens.sum() >= 6 and counts[on_tens].sum() >= 0.97 * counts.sum():
        return [*_TENS]
    if len(values) > MAX_LEVELS:
        return None
    return [int(value) if value.is_integer() else value for value in np.unique(values).tolist()]


def with_levels(claims: pd.DataFrame, target: Target) -> Target:
    """The target with its levels, or an error that says why they are not known."""
    if target.levels is not None:
        return target
    cells = claims[target.column]
    if levels := natural_levels(cells):
        return replace(target, levels=levels)
    seen = seen_levels(cells)
    if len(seen) < 2:
        held = f"every decision is {listed(seen)}" if seen else "there are no decisions"
        problem = f"{held}; a model needs claims decided on at least two levels"
    elif len(seen) > MAX_LEVELS:
        problem = (
            f"there are {len(seen):,} different values, and a scale has at most {MAX_LEVELS} levels; "
            "if this is money paid, derive a percentage from it and the amount claimed"
        )
    else:
        problem = (
            f"the order of its levels is not known: give {listed(seen, MAX_LEVELS)} from lowest to highest"
        )
    raise EddssError(problem, column=target.column)
