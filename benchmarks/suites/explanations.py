"""Explanations beside shap's Kernel SHAP, on a model of 15,000 synthetic claims that nothing was tuned on."""

import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, side_by_side
from benchmarks.markets import FRESH_SEED
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
from eddss_core.explanation.quality import kernel_shap, stability
from eddss_core.explanation.shapley import Output, background, explain, fields_of, output
from eddss_core.explanation.walk import mirrored_orders, plan_walk
from eddss_core.model.fitting import fit
from eddss_core.model.model import Model
from eddss_core.strategy.strategy import Strategy

TARGET = "parts_granted"
OUTPUTS: tuple[Output, ...] = ("prescription", "expected")
DECIDED, TIMED, CHECKED, PERTURBED = 15_000, 9, 60, 400
CONVERGED_ORDERS = 120
"""For each background claim. `explain` walks one."""
THESIS_STEPS = {
    "odometer_km": 100,
    "vehicle_age_months": 1,
    "labor_cost": 10,
    "parts_cost": 10,
    "time_units": 1,
}


def run(data: Path) -> Iterator[Row]:
    claims = sample_claims(DECIDED, PERTURBED, FRESH_SEED)
    model, fresh = fit(claims, SAMPLE_SCHEMA), claims.iloc[DECIDED:]
    explain(model, fresh.iloc[[-1]], TARGET)  # Imports shap, and builds the trees' tables for both methods.
    encoded, by_kernel = model.encode(fields_of(model, fresh)), list[np.ndarray]()

    # Each turn takes a new claim, as `explain` keeps the walks of recent ones.
    ours, theirs = iter([fresh.iloc[[row]] for row in range(TIMED)]), iter(encoded)
    seconds, kernel_seconds = side_by_side(
        lambda: explain(model, next(ours), TARGET),
        lambda: by_kernel.append(kernel_shap(model, next(theirs), TARGET, "prescription")),
        repeats=TIMED,
    )
    yield Row(
        "Explain one claim, against Kernel SHAP on the model's fastest path",
        f"{kernel_seconds / seconds:.0f}× ({1000 * seconds:.1f} ms against {kernel_seconds:.2f} s)",
        "≥ 100×",
        kernel_seconds >= 100 * seconds,
    )

    converged = np.array([_converged(model, claim) for claim in encoded[:CHECKED]]).swapaxes(0, 1)
    for of, truth in zip(OUTPUTS, converged, strict=True):
        error = _error(explain(model, fresh.iloc[:CHECKED], TARGET, of).values, truth)
        yield Row(
            f"Worst-feature error, `of={of!r}`, {CHECKED} claims", f"{error:.2f} points", "≤ 1", error <= 1
        )
    error = _error(np.array(by_kernel), converged[0, :TIMED])
    yield Row(f"Kernel SHAP's own error on the prescription, {TIMED} claims", f"{error:.2f} points")

    peak = _peak_megabytes(lambda: explain(model, fresh.iloc[[-2]], TARGET))
    kernel_peak = _peak_megabytes(lambda: kernel_shap(model, encoded[-2], TARGET, "prescription"))
    measured = f"{peak:.0f} MB (Kernel SHAP: {kernel_peak:.0f} MB)"
    yield Row("Memory allocated to explain one claim", measured, "< 300 MB", peak < 300)

    for of in OUTPUTS:
        found = stability(model, fields_of(model, fresh), TARGET, of=of, steps=THESIS_STEPS)
        assert found is not None
        yield Row(
            f"The top five change under the thesis's perturbations, `of={of!r}`, {PERTURBED} claims",
            f"{100 * found.top_changed[5]:.1f} % ({100 * found.order_changed[5]:.1f} % counting their order)",
            "≤ 10 %",
            found.top_changed[5] <= 0.1,
        )


def _converged(model: Model, claim: np.ndarray) -> np.ndarray:
    """(outputs, features): plain means over many orders, none of them shared with `explain`."""
    others = background(model)[1]
    walk = plan_walk(
        claim, others, mirrored_orders(len(others) * CONVERGED_ORDERS // 2, len(claim), FRESH_SEED)
    )
    forecast = model.estimate(TARGET, walk.rows(claim, others))
    fields = pd.DataFrame(index=range(len(walk.origin)))
    return np.array([walk.steps(output(forecast, fields, of, Strategy())).mean(axis=0) for of in OUTPUTS])


def _error(values: np.ndarray, truth: np.ndarray) -> float:
    return float(abs(values - truth).max(axis=1).mean())


def _peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20
