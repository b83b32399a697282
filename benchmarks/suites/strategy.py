"""A new strategy beside a refit, the curve beside a searched front, and the certificate beside MAPIE's."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor

from benchmarks.harness import Row, side_by_side
from benchmarks.markets import FRESH_SEED
from benchmarks.simulation import GUARDRAILS, calibrations, mapie_automation
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims, sample_market
from eddss_core.model.fitting import fit
from eddss_core.model.model import Model
from eddss_core.strategy.costs import Lean
from eddss_core.strategy.curve import automation_curve
from eddss_core.strategy.front import DRAWS, pareto_front
from eddss_core.strategy.layers import hierarchical_engine
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.prescribing import prescribe
from eddss_core.strategy.routing import Threshold
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import percent


def run(data: Path) -> Iterator[Row]:
    claims = sample_claims(15_000, 0)
    model = fit(claims, SAMPLE_SCHEMA)
    yield from _new_strategy(model, claims)
    yield from _curve_and_front(model, fit(claims, SAMPLE_SCHEMA, engine=hierarchical_engine()))
    yield from _certificate()


def _new_strategy(model: Model, claims: pd.DataFrame) -> Iterator[Row]:
    past, new = model.predict(claims), model.predict(sample_claims(100_000, 0, seed=1))
    seen, unseen = model.encode(past.fields), model.encode(new.fields)
    moves = count(1)

    def live() -> None:
        # Costs and coverage differ each time, so that no result of a strategy is met again.
        move = next(moves) / 100
        prescribe(new, Strategy(costs=Lean(move), smoothing="generous", set_coverage=0.8 + move))

    def refit() -> None:
        for target in past.targets.values():
            _hierarchical(seen, target.actual, unseen, Lean(1).blocks.table)

    (first,) = side_by_side(live, repeats=1)
    ours, theirs = side_by_side(live, refit)
    work = "A new strategy on 100,000 claims with two targets, against refitting on 15,000 and predicting"
    yield Row(
        work, f"{theirs / ours:.0f}× ({1000 * ours:.1f} ms, {theirs:.2f} s)", "≥ 200×", theirs >= 200 * ours
    )
    yield Row(
        "The first strategy on that forecast, which also measures its uncertainty", f"{1000 * first:.0f} ms"
    )


def _hierarchical(seen: np.ndarray, ranks: np.ndarray, unseen: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The two layers of Haas (2025) and no more: default LightGBM on features that are already encoded."""

    def pairs(claims: np.ndarray) -> np.ndarray:
        return np.c_[np.tile(claims, (2, 1)), np.repeat([0, 1], len(claims))]

    options: dict[str, Any] = {"n_jobs": 0, "verbose": -1}  # No jobs means the threads that OpenMP is given.
    block = np.digitize(ranks, [1, 10])
    weights = np.abs(np.diff(costs))[block].T.ravel()
    upper = LGBMClassifier(**options).fit(pairs(seen), np.r_[block > 0, block > 1], sample_weight=weights)
    lower = LGBMRegressor(**options).fit(seen[block == 1], ranks[block == 1])
    chosen = np.greater(upper.booster_.predict(pairs(unseen)), 0.5).reshape(2, -1).sum(axis=0)
    prescribed = 5 * chosen
    prescribed[chosen == 1] = np.asarray(lower.booster_.predict(unseen[chosen == 1])).round().clip(1, 9)
    return prescribed


def _curve_and_front(default: Model, hierarchical: Model) -> Iterator[Row]:
    """The front is searched on held-out claims. Then its settings and the curve meet the same fresh ones."""
    # The front draws its coverages freely. At this one, hardly a set is empty, so the curve reaches as far.
    strategy = Strategy(set_coverage=0.99, routing=Threshold())
    # All under today's policy, as the held-out claims are.
    fresh = sample_market(15_000, 0, FRESH_SEED, policy_change=False).claims
    ours, theirs = default.predict(fresh), hierarchical.predict(fresh)
    curve, leads = automation_curve(ours, strategy), []
    for rule in pareto_front(hierarchical.tuning, strategy)["rule"]:
        rival = outcome(theirs, replace(strategy, routing=rule))
        if rival.automation.value:
            as_many = curve["automation"].searchsorted(rival.automation.value)
            routing = Threshold(curve["threshold"].iloc[min(as_many, len(curve) - 1)])
            leads.append(
                outcome(ours, replace(strategy, routing=routing)).automatic_agreement
                - rival.automatic_agreement
            )
    below, points = sum(lead.value < -lead.margin for lead in leads), [100 * lead.value for lead in leads]
    yield Row(
        f"Agreement of the default curve against the hierarchical front ({DRAWS:,} draws), at the same "
        f"automation on {len(fresh):,} fresh claims",
        f"below it beyond sampling error at {below} of {len(leads)} points; "
        f"median {np.median(points):+.1f} points, worst {min(points):+.1f}",
        "at none",
        not below,
    )
    # Copies of the claims, so that nothing is remembered from one turn to the next.
    exact, searched = side_by_side(
        lambda: automation_curve(default.tuning.take(slice(None)), strategy),
        lambda: pareto_front(hierarchical.tuning.take(slice(None)), strategy),
    )
    measured = f"{searched / exact:.0f}× ({1000 * exact:.1f} ms, {searched:.2f} s)"
    yield Row(
        "Computing that curve, against that search without its refits",
        measured,
        "≥ 100×",
        searched >= 100 * exact,
    )


def _certificate() -> Iterator[Row]:
    strategy = Strategy(guardrails=GUARDRAILS)
    for size in (450, 2250, 6000):
        runs = calibrations(strategy, size)
        breaches, ours = (runs["error"] > runs["limit"]).sum(), runs["automation"].mean()
        same, both = (mapie_automation(strategy, size, halves=halves) for halves in (1, 2))
        work = f"200 calibrations on {size:,} claims (2 % errors, 90 % confidence)"
        yield Row(f"{work}: true error above the limit", f"{breaches} times", "≤ 30", breaches <= 30)
        yield Row(
            f"{work}: mean automation",
            f"{percent(ours, 1)}; MAPIE {percent(same, 1)}, or {percent(both, 1)} with the tuning claims too",
            "≥ MAPIE's",
            ours >= max(same, both),
        )
