"""How the synthetic assessors decide: a shared policy, personal habits and one pocket of disagreement."""

import numpy as np
import pandas as pd
from scipy.special import expit

from eddss_core.data.sample.fleet import defect_catalogue

LEVELS = np.arange(0, 101, 10)
# The merit at which a decision passes from one level to the next. Equal neighbours skip a level.
_FINE = np.array([-1.0, -0.97, -0.88, -0.44, -0.36, 0.36, 0.44, 0.88, 0.97, 1.0])
_ROUND = np.array([-0.98, -0.98, -0.98, -0.4, -0.4, 0.4, 0.4, 0.98, 0.98, 0.98])
_COARSE = np.array([-0.75] * 5 + [0.75] * 5)
# Assessor: (generosity, habit)
ASSESSORS = {
    "A01": (0.0, _FINE),
    "A02": (0.05, _FINE),
    "A03": (-0.05, _FINE),
    "A04": (0.15, _FINE),
    "A05": (-0.02, _FINE),
    "A06": (-0.15, _ROUND),
    "A07": (0.03, _ROUND),
    "A08": (0.0, _COARSE),
}
_WAVERING = 0.1
_SLIPS = 0.01
_SLIP_LEVELS = np.array([0.35, 0.01, 0.02, 0.06, 0.02, 0.15, 0.02, 0.06, 0.02, 0.01, 0.28])


def merit(claims: pd.DataFrame, target: str, old_policy: np.ndarray) -> np.ndarray:
    """How deserving each claim is on `target`, "parts" or "labor": below -1 earns nothing, above 1 all."""
    age, km = claims["vehicle_age_months"].to_numpy(), claims["odometer_km"].to_numpy()

    def has(column: str, *values: str) -> np.ndarray:
        return claims[column].isin(values).to_numpy()

    drivetrain = has("assembly", "Engine", "Transmission")
    return (
        np.array([3.4, 2.1, 0.8, -0.7, -2.2, -3.6])[np.digitize(age, [37, 49, 61, 73, 97])]
        + np.array([0.7, 0.0, -1.3, -2.6])[np.digitize(km, [50_000, 100_000, 150_000])]
        + claims["defect_code"].map(defect_catalogue()["merit"]).fillna(0).to_numpy()
        - has("regular_service", "No") * np.where(drivetrain, 2.8, 1.4)
        + has("goodwill_plan", "Extended") * np.where(age <= 72, 1.4, 0.7)
        + has("customer_type", "Key account") * 1.4
        - (has("customer_type", "Fleet") & (km >= 100_000)) * 0.7
        + (has("first_owner", "Yes") & has("regular_service", "Yes")) * 0.7
        - (has("assembly", "Brakes", "Suspension") & (km >= 50_000)) * 2.1
        - has("request_timing", "After repair") * (0.7 if target == "parts" else 1.4)
        - (claims["earlier_claims"].to_numpy() >= 2) * 0.7
        - np.clip(np.log(claims[f"{target}_cost"].to_numpy() / 1200), 0, None) * 0.5
        - (0.7 if target == "parts" else 1.3)
        # The policy change: cars over four years old used to be treated more generously.
        + (old_policy & (age > 48)) * 1.4
    )


def is_contested(claims: pd.DataFrame) -> np.ndarray:
    """The polarised pocket: a loyal owner's drivetrain failure after missed services earns all or nothing."""
    return (
        claims["assembly"].isin(["Engine", "Transmission"])
        & (claims["regular_service"] == "No")
        & (claims["first_owner"] == "Yes")
        & (claims["vehicle_age_months"] <= 72)
    ).to_numpy()


def cumulative_chances(claims: pd.DataFrame, target: str, merits: np.ndarray, assessor: str) -> np.ndarray:
    """The chance that `assessor` grants at most each level, shape (claims, levels)."""
    generosity, habit = ASSESSORS[assessor]
    below = expit((np.append(habit, np.inf) - (merits + generosity)[:, None]) / _WAVERING)
    below[is_contested(claims), :-1] = 0.5 - generosity
    below = (1 - _SLIPS) * below + _SLIPS * _SLIP_LEVELS.cumsum()
    return np.where(claims[f"{target}_requested"].to_numpy()[:, None] <= LEVELS, 1.0, below)
