"""Fitting and predicting beside the reference recipe, and how a fit grows with the claims."""

import resource
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from benchmarks import datasets
from benchmarks.baselines import reference
from benchmarks.harness import Row, side_by_side, speed_up
from benchmarks.markets import FRESH_SEED
from eddss_core import OrdinalEnsemble, fit
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims


def run(data: Path) -> Iterator[Row]:
    _warm_up()
    yield from _beside_reference(datasets.synthetic_claims(FRESH_SEED))
    yield from _beside_reference(datasets.tsa_claims(data))
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        (small, _), (large, memory) = fresh.map(_fit_market, [24_000, 240_000])
    measured = f"{large / small:.1f}× ({large:.0f} s against {small:.1f} s)"
    yield Row("Fit 240,000 claims with two targets, against 24,000", measured, "≤ 12×", large <= 12 * small)
    yield Row("The same, peak memory with the claims", f"{memory:,.0f} MB", "under 2 GB", memory < 2000)


def _beside_reference(dataset: datasets.Dataset) -> Iterator[Row]:
    train, test = dataset.folds[0]
    features, ranks = dataset.features.iloc[train], dataset.ranks[train]
    model, predictors = OrdinalEnsemble(random_state=0), []
    (theirs,) = side_by_side(lambda: predictors.append(reference(features, ranks)), repeats=1)
    (ours,) = side_by_side(partial(model.fit, features, ranks * dataset.step), repeats=3)
    yield speed_up(f"{dataset.name}: fit {len(train):,}, against the reference", ours, theirs, 10)
    new: pd.DataFrame = dataset.features.iloc[test].sample(20_000, replace=len(test) < 20_000, random_state=0)
    times = side_by_side(partial(model.predict_proba, new), partial(predictors[0], new), repeats=3)
    yield speed_up(f"{dataset.name}: predict 20,000, against the reference", times[0], times[1], 20)


def _fit_market(claims: int) -> tuple[float, float]:
    """Seconds, and this process's peak in megabytes."""
    _warm_up()
    (seconds,) = side_by_side(partial(fit, sample_claims(claims, 0, FRESH_SEED), SAMPLE_SCHEMA), repeats=1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _warm_up() -> None:
    """Import the libraries that a fit needs, so that no timing includes them."""
    fit(sample_claims(200, 0), SAMPLE_SCHEMA)
