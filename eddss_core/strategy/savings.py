"""What automation saves in working hours and in money."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

PER_CLAIMS = 1000


@dataclass(frozen=True)
class Review:
    """What it takes for a person to decide one claim, and what a wrong decision costs beyond its payout."""

    minutes: float = 15.0
    price: float = 25.0
    error_cost: float = 0.0


def with_savings(curve: pd.DataFrame, review: Review) -> pd.DataFrame:
    """An `automation_curve` with figures for every `PER_CLAIMS` claims that arrive.

    They are the `errors`, the review `hours`, the money `spared` on reviews, the money `lost` by paying too
    much or too little and on errors, and what is `saved` after that.
    """
    known = dict(zip(curve.columns, curve.to_numpy().T, strict=True))
    automatic = PER_CLAIMS * known["automation"]
    errors, spared = automatic * (1 - known["agreement"]), automatic * review.price
    lost = np.nan_to_num(known["mispaid"]) * automatic / known["automatic"] + errors * review.error_cost
    hours = automatic * review.minutes / 60
    return pd.DataFrame(
        dict(known, errors=errors, hours=hours, spared=spared, lost=lost, saved=spared - lost)
    )


def point_at(curve: pd.DataFrame, threshold: float) -> pd.Series | None:
    """The curve's row for a routing threshold; None if that automates nothing."""
    within = curve["threshold"].searchsorted(threshold, side="right")
    return curve.iloc[within - 1] if within else None
