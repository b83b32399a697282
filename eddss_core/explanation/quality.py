"""Checks of the explanations themselves: are they stable, faithful, and in line with Kernel SHAP?

Each takes a feature table, such as some rows of `model.tuning.fields`.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.explanation.dependence import dependence
from eddss_core.explanation.shapley import Output, attribute, background, output
from eddss_core.model.model import Model
from eddss_core.progress import Progress, silent
from eddss_core.strategy.strategy import Strategy

TOPS = (2, 3, 5)
KERNEL_SAMPLES = 3000
_NUDGE = 0.02
"""Of the interquartile range: about the middle of the steps in Haas (2025)."""
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Stability:
    """What tiny changes to the numbers do. The shares are of the claims."""

    lipschitz: float
    """The mean ratio of the change in the explanation to the change in the claim, both normalised."""
    top_changed: Mapping[int, float]
    """For each of `TOPS`, how often other features are the weightiest."""
    order_changed: Mapping[int, float]
    """The same, also counting a change of order among them."""


@dataclass(frozen=True)
class Agreement:
    """Means over claims. Differences are in the scale's unit, and include Kernel SHAP's own sampling error."""

    worst_difference: float
    correlation: float
    seconds: float
    kernel_seconds: float


def stability(
    model: Model,
    fields: pd.DataFrame,
    target: str,
    strategy: Strategy | None = None,
    *,
    of: Output = "prescription",
    steps: Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Stability | None:
    """Explain each claim again with its numbers moved up or down by `steps`. None if no number can be nudged."""
    spreads = {c: float(np.ptp(np.quantile(v, [0.25, 0.75]))) for c, v in dependence(model).ordered.items()}
    steps = _nudges(model, spreads) if steps is None else steps
    moves = np.random.default_rng(0).choice([-1, 1], (len(fields), len(steps))) * list(steps.values())
    moves = np.where(fields[list(steps)].notna(), moves, 0)
    distance = np.linalg.norm(moves / [spreads[column] or 1 for column in steps], axis=1)
    if not distance.any():
        return None
    nudged = fields.copy()
    nudged[list(steps)] += moves
    both = attribute(model, pd.concat([fields, nudged]), target, of, strategy, progress).values
    shares = both / np.maximum(abs(both).sum(axis=1, keepdims=True), 1e-12)
    change = np.linalg.norm(np.subtract(*np.split(shares, 2)), axis=1)
    before, after = np.split(np.argsort(-abs(both), axis=1, kind="stable"), 2)
    return Stability(
        float((change[distance > 0] / distance[distance > 0]).mean()),
        {k: float((np.sort(before[:, :k]) != np.sort(after[:, :k])).any(axis=1).mean()) for k in TOPS},
        {k: float((before[:, :k] != after[:, :k]).any(axis=1).mean()) for k in TOPS},
    )


def deletion_curves(
    model: Model,
    fields: pd.DataFrame,
    target: str,
    strategy: Strategy | None = None,
    *,
    of: Output = "prescription",
    progress: Progress = silent,
) -> pd.DataFrame:
    """How far the output moves as features are replaced by background values (Petsiuk and others, 2018).

    One row for each count `removed`, up to 20. `explained` removes the weightiest first, `random` in any order.
    """
    weights = abs(attribute(model, fields, target, of, strategy, progress).values)
    others, rng = background(model)[1][::4], np.random.default_rng(0)
    removed = np.arange(min(fields.shape[1], 20) + 1)
    curves = {"explained": np.zeros(len(removed)), "random": np.zeros(len(removed))}
    for claim, weight in zip(model.encode(fields), weights, strict=True):
        orders = np.argsort(-weight, kind="stable")[None], rng.random(others.shape).argsort(axis=1)
        for curve, order in zip(curves.values(), orders, strict=True):
            rows = np.where(order.argsort(axis=1) < removed[:, None, None], others, claim)
            outputs = outputs_of(model, rows.reshape(-1, len(claim)), target, of, strategy)
            curve += abs(outputs - outputs[0]).reshape(len(removed), -1).mean(axis=1) / len(fields)
    return pd.DataFrame({"removed": removed, **curves})


def kernel_agreement(
    model: Model,
    fields: pd.DataFrame,
    target: str,
    strategy: Strategy | None = None,
    *,
    of: Output = "prescription",
    progress: Progress = silent,
) -> Agreement:
    """Both methods on the same claims. Kernel SHAP takes seconds for each."""
    import shap  # noqa: F401  Its import is not part of its time.

    start = time.perf_counter()
    ours = attribute(model, fields, target, of, strategy, keep=False).values
    middle = time.perf_counter()
    theirs = np.empty_like(ours)
    for row, claim in enumerate(model.encode(fields)):
        progress(row / len(fields), "Running Kernel SHAP")
        theirs[row] = kernel_shap(model, claim, target, of, strategy)
    seconds = (middle - start) / len(fields), (time.perf_counter() - middle) / len(fields)
    correlation = np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] if ours.std() and theirs.std() else np.nan
    return Agreement(float(abs(ours - theirs).max(axis=1).mean()), float(correlation), *seconds)


def kernel_shap(
    model: Model, claim: np.ndarray, target: str, of: Output, strategy: Strategy | None = None
) -> np.ndarray:
    """shap's Kernel SHAP values for one encoded claim, on the same background and the model's fastest path."""
    import shap

    explainer = shap.KernelExplainer(
        lambda rows: outputs_of(model, rows, target, of, strategy), background(model)[1]
    )
    return explainer.shap_values(claim, nsamples=KERNEL_SAMPLES, l1_reg=False, silent=True)


def outputs_of(
    model: Model, rows: np.ndarray, target: str, of: Output, strategy: Strategy | None
) -> np.ndarray:
    """What is explained, for encoded rows."""
    strategy, outputs = strategy or Strategy(), []
    for part in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1):
        fields = model.decode(part) if strategy.guardrails else pd.DataFrame(index=range(len(part)))
        outputs.append(output(model.estimate(target, part), fields, of, strategy))
    return np.concatenate(outputs)


def _nudges(model: Model, spreads: Mapping[str, float]) -> dict[str, float]:
    """A tiny step for each number. Whole numbers take whole steps, so small counts take none."""
    requests, ordered = {target.requested for target in model.schema.targets}, dependence(model).ordered
    steps = {c: _NUDGE * spread for c, spread in spreads.items() if c not in requests}
    steps = {c: step if (ordered[c] % 1).any() else round(step) for c, step in steps.items()}
    return {column: step for column, step in steps.items() if step}
