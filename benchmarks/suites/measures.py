"""The thesis's comparison of the 14 uncertainty measures, repeated on its 23 sets with the reference recipe."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import entropy

from benchmarks.baselines import cached, reference
from benchmarks.datasets import Dataset, ordinal_sets
from benchmarks.harness import Row, side_by_side
from eddss_core.evaluation import metrics
from eddss_core.evaluation.rank_test import RankTest, rank_test
from eddss_core.evaluation.rejection import rejection_ratio
from eddss_core.uncertainty.measures import MEASURES, uncertainty

NOMINAL, UNIMODALITY = ["confidence", "margin", "entropy"], "distance_from_unimodality"
DISPERSION = [name for name in MEASURES if name not in (*NOMINAL, UNIMODALITY)]


def run(data: Path) -> Iterator[Row]:
    ratios = pd.concat({dataset.name: _ratios(dataset) for dataset in ordinal_sets(data)}).swaplevel()
    tests = {loss: rank_test(ratios.loc[loss]) for loss in ("errors", "MAE", "MSE")}
    distance = rank_test(ratios.loc[["MAE", "MSE"]])
    for name in distance.ranks.index:
        cells = [
            f"{ratios.loc[loss][name].mean():.3f} ({test.ranks[name]:.1f})" for loss, test in tests.items()
        ]
        yield Row(f"{MEASURES[name].title}: ratio (mean rank) for errors, MAE, MSE", ", ".join(cells))
    yield from _findings(ratios, tests, distance)
    yield from _speed()


def _ratios(dataset: Dataset) -> pd.DataFrame:
    """Each measure's mean rejection ratio over the folds. Each loss is that of the decision that minimises it."""
    rows = []
    for members, actual in zip(cached(reference, dataset), dataset.tested, strict=True):
        proba = members.mean(axis=0)
        losses = {
            "errors": metrics.likeliest(proba) != actual,
            "MAE": metrics.steps(actual, metrics.median(proba)),
            "MSE": metrics.steps(actual, metrics.nearest_to_mean(proba)) ** 2,
        }
        doubts = {name: uncertainty(proba, name) for name in MEASURES}
        for loss, values in losses.items():
            rows.append(
                {"loss": loss} | {name: rejection_ratio(doubt, values) for name, doubt in doubts.items()}
            )
    return pd.DataFrame(rows).groupby("loss").mean()


def _findings(ratios: pd.DataFrame, tests: dict[str, RankTest], distance: RankTest) -> Iterator[Row]:
    wins = (ratios.round(9).rank(axis=1, ascending=False, method="min") == 1).sum()
    yield Row(
        "The most wins of any one measure",
        f"{wins.max()} of {len(ratios)} pairs of set and loss ({MEASURES[wins.idxmax()].title})",
        "published: no single winner",
    )
    pairs = [(one, other) for one in DISPERSION for other in NOMINAL]
    for title, test, published in [
        ("all three losses", rank_test(ratios), "significantly ahead"),
        ("errors", tests["errors"], "no significant difference"),
        ("MAE and MSE", distance, "ahead, and the others not competitive"),
    ]:
        ahead = [pair for pair in pairs if test.ranks[pair[0]] < test.ranks[pair[1]]]
        significant = [pair for pair in pairs if test.differ(*pair)]
        yield Row(
            f"Dispersion measures against confidence, margin and entropy, on {title}",
            f"ahead in {len(ahead)} of {len(pairs)} pairs, significantly in {len({*ahead} & {*significant})}; "
            f"significantly behind in {len({*significant} - {*ahead})}",
            f"published: {published}",
        )
    leaders = ", ".join(MEASURES[name].title for name in distance.leaders)
    yield Row("The leading group on MAE and MSE", leaders, "published: variance and squared risk")
    lasts = ", ".join(dict.fromkeys(MEASURES[test.ranks.index[-1]].title for test in tests.values()))
    yield Row("Last by mean rank, on each loss", lasts, "published: distance from unimodality")


def _speed() -> Iterator[Row]:
    proba = np.random.default_rng(0).dirichlet(np.full(11, 0.3), 100_000)
    peer, *ours = side_by_side(
        partial(entropy, proba, axis=1), *(partial(uncertainty, proba, m) for m in MEASURES)
    )
    seconds = dict(zip(MEASURES, ours, strict=True))
    yield Row("Entropy of 100,000 claims", f"{peer / seconds['entropy']:.1f}× as fast as scipy.stats.entropy")
    yield Row("One measure on 100,000 claims", f"{1000 * min(ours):.0f} to {1000 * max(ours):.0f} ms")
