"""The model's forecasts beside the baselines', on public data and on synthetic claims."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import datasets
from benchmarks.baselines import cached, catboost, histogram_booster, reference
from benchmarks.datasets import Dataset
from benchmarks.harness import Row
from eddss_core import OrdinalEnsemble, fit
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
from eddss_core.evaluation import metrics
from eddss_core.evaluation.novel import made_up
from eddss_core.evaluation.rejection import auc, rejection_ratio
from eddss_core.model.forecast import fold
from eddss_core.model.novelty import learn_novelty
from eddss_core.uncertainty.decomposition import decompose
from eddss_core.uncertainty.measures import uncertainty

BASELINES = {"reference": reference, "CatBoost": catboost, "histogram booster": histogram_booster}
AT_LEAST = {"accuracy": 0.65, "rejection ratio for errors": 0.46, "rejection ratio for MAE": 0.46}
AT_MOST = {"MAE": 0.445, "RPS": 0.315, "log loss": 0.85}
LOSSES = ["log loss", "RPS"]
FRESH_SEED = 11


def run(data: Path) -> Iterator[Row]:
    yield from ordinal_sets(data)
    yield from synthetic_claims()
    yield from real_decisions(data)


def ordinal_sets(data: Path) -> Iterator[Row]:
    tables = [_compared(dataset, novelty=True) for dataset in datasets.ordinal_sets(data)]
    means = pd.concat(tables).groupby(level=0, sort=False).mean()
    for measure, limit in (AT_LEAST | AT_MOST).items():
        ours, sign = means.loc["EDDSS", measure], "≥" if measure in AT_LEAST else "≤"
        met = ours >= limit if measure in AT_LEAST else ours <= limit
        yield Row(f"23 public sets, {measure}", _beside(means[measure]), f"{sign} {limit:.3f}", met)
    novelty, epistemic = means.loc["EDDSS", ["novelty", "epistemic"]]
    measured = f"**{novelty:.3f}**; epistemic uncertainty {epistemic:.3f}"
    yield Row(
        "23 public sets, AUC of novelty", measured, "≥ 0.92, and above it", novelty >= max(0.92, epistemic)
    )


def real_decisions(data: Path) -> Iterator[Row]:
    for load in (datasets.tsa_claims, datasets.loans, datasets.corporate_ratings):
        dataset = load(data)
        for measure, column in _compared(dataset)[LOSSES].items():
            met = column["reference"] > column["EDDSS"] <= column["CatBoost"]
            yield Row(f"{dataset.name}, {measure}", _beside(column), "below reference, CatBoost", met)


def synthetic_claims() -> Iterator[Row]:
    for policy_change, title in [
        (True, "Synthetic claims"),
        (False, "Synthetic claims with no policy change"),
    ]:
        dataset = datasets.synthetic_claims(FRESH_SEED, policy_change)
        (_, test), actual = dataset.folds[0], dataset.tested[0]
        # The reference, too, is spared any chance above the request.
        cap = dataset.features["parts_requested"].to_numpy(int)[test] // dataset.step
        theirs = _on_claims(actual, fold(cached(reference, dataset)[0].mean(axis=0), cap))
        best = _on_claims(actual, np.asarray(dataset.truth))
        ours = _on_claims(actual, _dated(dataset) if policy_change else next(_ensembles(dataset))[1])
        left = (ours - best) / (theirs - best)
        for measure in LOSSES:
            measured = f"**{left[measure]:.2f}** ({_three(ours, theirs, best, measure)})"
            work = f"{title}, excess {measure} as a share of the reference's"
            yield Row(work, measured, "≤ 0.33", left[measure] <= 1 / 3)
        measured = f"**{1 - left['automated']:.2f}** ({_three(ours, theirs, best, 'automated')})"
        work = f"{title}, share automated at 98 % agreement: way from the reference to the truth"
        yield Row(work, measured, "≥ 0.5", left["automated"] <= 0.5)


def _dated(dataset: Dataset) -> np.ndarray:
    """The forecast of `fit`, which knows the dates. It holds out two further claims, and so learns from all."""
    claims, target = sample_claims(15_000, 0, FRESH_SEED), SAMPLE_SCHEMA.targets[0].column
    claims = pd.concat([claims, sample_claims(2, 0).assign(claim_no=["a", "b"])], ignore_index=True)
    model = fit(claims, SAMPLE_SCHEMA, held_out_from=claims.index >= 15_000)
    return model.predict(dataset.features.iloc[dataset.folds[0][1]])[target].proba


def _ensembles(dataset: Dataset) -> Iterator[tuple[OrdinalEnsemble, np.ndarray]]:
    """For each fold, the estimator and its probabilities for the test rows."""
    for train, test in dataset.folds:
        model = OrdinalEnsemble(levels=np.arange(dataset.levels) * dataset.step, random_state=0)
        model.fit(dataset.features.iloc[train], dataset.ranks[train] * dataset.step)
        yield model, model.predict_proba(dataset.features.iloc[test])


def _compared(dataset: Dataset, novelty: bool = False) -> pd.DataFrame:
    """Each model's figures, as means over the folds."""
    ours = []
    for (model, proba), actual, folds in zip(_ensembles(dataset), dataset.tested, dataset.folds, strict=True):
        spotted = _spotting(model, replace(dataset, folds=[folds])) if novelty else {}
        ours.append(_figures(actual, proba) | spotted)
    rows = {"EDDSS": ours}
    for name, recipe in BASELINES.items():
        forecasts = (members.mean(axis=0) for members in cached(recipe, dataset))
        rows[name] = list(map(_figures, dataset.tested, forecasts))
    return pd.DataFrame({name: pd.DataFrame(folds).mean() for name, folds in rows.items()}).T


def _figures(actual: np.ndarray, proba: np.ndarray) -> dict[str, float]:
    doubt, wrong = uncertainty(proba, "ordinal_variance"), metrics.likeliest(proba) != actual
    steps = metrics.steps(actual, metrics.median(proba))
    return {
        "accuracy": 1 - wrong.mean(),
        "MAE": steps.mean(),
        "RPS": metrics.rps(actual, proba),
        "log loss": metrics.log_loss(actual, proba),
        "rejection ratio for errors": rejection_ratio(doubt, wrong),
        "rejection ratio for MAE": rejection_ratio(doubt, steps),
    }


def _spotting(model: OrdinalEnsemble, dataset: Dataset) -> dict[str, float]:
    """How well the test rows are told from as many made-up ones."""
    train, test = (model.coding_.encode(dataset.features.iloc[rows]) for rows in dataset.folds[0])
    strange = made_up(train, model.coding_.sizes, np.random.default_rng(0))[: len(test)]
    both, is_strange = np.r_[test, strange], np.repeat([False, True], len(test))
    scores = {
        "novelty": learn_novelty(train, model.coding_.sizes, test, 0).score(both),
        "epistemic": decompose(model.estimator_.members(both), "ordinal_entropy").epistemic,
    }
    return {name: auc(score, is_strange) for name, score in scores.items()}


def _on_claims(actual: np.ndarray, proba: np.ndarray) -> pd.Series:
    agreed = (metrics.likeliest(proba) == actual)[np.argsort(-proba.max(axis=1), kind="stable")]
    taken = np.arange(1, len(actual) + 1)
    automated = taken[agreed.cumsum() >= 0.98 * taken].max(initial=0) / len(actual)
    return pd.Series(_figures(actual, proba) | {"automated": automated})


def _three(ours: pd.Series, theirs: pd.Series, best: pd.Series, measure: str) -> str:
    return f"{ours[measure]:.3f}; reference {theirs[measure]:.3f}, true probabilities {best[measure]:.3f}"


def _beside(figures: pd.Series) -> str:
    return f"**{figures['EDDSS']:.3f}**; " + ", ".join(f"{name} {figures[name]:.3f}" for name in BASELINES)
