"""A seeded, synthetic goodwill market whose true probabilities are known.

The generator is frozen: models are tuned to claims, never claims to models.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.data.sample import policy
from eddss_core.data.sample.fleet import draw_requests, electrify
from eddss_core.data.schema import Schema, Target

SAMPLE_SCHEMA = Schema(
    id="claim_no",
    date="received",
    assessor="assessor",
    currency="€",
    targets=[
        Target(
            f"{part}_granted",
            levels=range(0, 101, 10),
            requested=f"{part}_requested",
            amount=f"{part}_cost",
            final=f"{part}_after_review",
        )
        for part in ("parts", "labor")
    ],
    fixed=[
        *("defect_code", "assembly", "product_type", "series", "fuel"),
        *("engine", "gearbox", "order_country", "dealer", "region"),
    ],
    names={
        "parts_granted": "Parts",
        "labor_granted": "Labor",
        "odometer_km": "Mileage (km)",
        "vehicle_age_months": "Vehicle age (months)",
        "parts_cost": "Parts cost (€)",
        "labor_cost": "Labor cost (€)",
        "total_cost": "Total cost (€)",
        "parts_requested": "Parts requested (%)",
        "labor_requested": "Labor requested (%)",
    },
)
UNUSED_FEATURES = ("fuel", "engine", "gearbox", "order_country", "dealer", "region", "dealer_contributes")
"""Features that neither the policy uses, nor stand in for one that it uses."""

_FIRST_DAY, _DAYS, _OPEN_DAYS = pd.Timestamp("2023-12-01"), 1096, 21
POLICY_CHANGE = _FIRST_DAY + pd.Timedelta(days=_DAYS // 4)


@dataclass(frozen=True)
class SampleMarket:
    """Synthetic claims, oldest first and the open ones last, with the truth behind them."""

    claims: pd.DataFrame
    proba: dict[str, np.ndarray]
    """For each target, shape (claims, levels): the chance of each decision, whoever the assessor is."""
    new_kind: np.ndarray
    """Marks the open claims that are unlike any decided one."""


def sample_market(
    decided: int = 15_000, open_claims: int = 300, seed: int = 0, *, policy_change: bool = True
) -> SampleMarket:
    """Draw claims. Every seed draws from the same market, with the same policy."""
    rng = np.random.default_rng(seed)
    n = decided + open_claims
    is_open = np.arange(n) >= decided
    new_kind = is_open & (np.arange(n) % 40 == (decided + 7) % 40)
    requests = draw_requests(rng, n)
    requests.loc[new_kind] = electrify(requests.loc[new_kind], rng)

    days = np.sort(
        np.append(rng.integers(0, _DAYS, decided), _DAYS + rng.integers(0, _OPEN_DAYS, open_claims))
    )
    received = _FIRST_DAY + pd.to_timedelta(days, unit="D")
    assessor = rng.choice(list(policy.ASSESSORS), n)
    header = {
        "claim_no": "GW-" + pd.Series(np.arange(n) + 100_001).astype(str),
        "received": received,
        "assessor": pd.Series(assessor).mask(is_open),
    }

    # One mood and one review for both targets, so that their decisions go together.
    mood, reviewed, upheld = rng.random((n, 1)), rng.random(n) < 0.2, rng.random(n) < 0.5
    proba, first, final = {}, {}, {}
    for target in ("parts", "labor"):
        merits = policy.merit(requests, target, (received < POLICY_CHANGE) & policy_change)
        granted, mean = np.zeros(n), np.zeros((n, len(policy.LEVELS)))
        for name in policy.ASSESSORS:
            below = policy.cumulative_chances(requests, target, merits, name)
            granted = np.where(assessor == name, policy.LEVELS[(below < mood).sum(axis=1)], granted)
            mean += np.diff(below, prepend=0) / len(policy.ASSESSORS)
        # A review sides with the policy half of the time, but on contested claims the assessor knew better.
        after_review = np.where(
            upheld | policy.is_contested(requests), granted, policy.LEVELS[mean.argmax(axis=1)]
        )
        proba[f"{target}_granted"] = mean
        first[f"{target}_granted"] = np.where(is_open, np.nan, granted)
        final[f"{target}_after_review"] = np.where(is_open | ~reviewed, np.nan, after_review)

    return SampleMarket(
        pd.concat([pd.DataFrame(header), requests], axis=1).assign(**first, **final), proba, new_kind
    )


def sample_claims(decided: int = 15_000, open_claims: int = 300, seed: int = 0) -> pd.DataFrame:
    """Synthetic claims for `SAMPLE_SCHEMA`, oldest first and the open ones last."""
    return sample_market(decided, open_claims, seed).claims
