from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eddss_core import Schema, Target, fit
from eddss_core.explanation.snapshot import Fact, Snapshot, TargetSnapshot


@pytest.fixture(scope="session")
def loans():
    """Synthetic loans on a text scale, with four features, a date feature among them."""
    rng = np.random.default_rng(0)
    n = 700
    income, secured = rng.integers(20, 120, n) * 1000.0, rng.choice(["Yes", "No"], n)
    applied = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(n), unit="D")
    merit = income / 30_000 + (secured == "Yes") + rng.normal(0, 0.2, n)
    return pd.DataFrame(
        {
            "applied": applied,
            "customer_since": applied - pd.to_timedelta(rng.integers(1, 900, n), unit="D"),
            "income": np.where(rng.random(n) < 0.05, np.nan, income),
            "secured": secured,
            "branch": rng.choice(["North", "South", "West"], n),
            "verdict": np.array(["Deny", "Settle", "Approve"])[np.digitize(merit, [2.2, 3.4])],
        }
    )


@pytest.fixture(scope="session")
def loan_model(loans):
    return fit(loans, Schema(date="applied", targets=[Target("verdict", ["Deny", "Settle", "Approve"])]))


@pytest.fixture
def made():
    """Gives a function that makes a snapshot: by default, 50 % of a request for 100 %."""

    def snapshot(effects=(20, 6, 0.2, -9, -22), claim=None, **changes):
        facts = [
            ("Age", "30"),
            ("Plan", "Extended"),
            ("Colour", "Red"),
            ("Service", "No"),
            ("Mileage", "90,000"),
        ]
        target = TargetSnapshot(
            column="parts",
            name="Parts",
            levels=(0, 50, 100),
            prescribed=1,
            unguarded=changes.get("prescribed", 1),
            requested=2,
            amount=840.5,
            proba=tuple(0.9 if rank == changes.get("prescribed", 1) else 0.05 for rank in range(3)),
            plausible=(1,),
            uncertainty=0.2,
            aleatoric=0.19,
            epistemic=0.01,
            base=50 - sum(effects),
            contributions=effects,
        )
        whole = Snapshot(
            claim_id="C-1",
            facts=tuple(Fact(name.lower(), name, value) for name, value in facts),
            targets=(replace(target, **changes),),
            route="review",
            reason="Too uncertain.",
            novel=False,
            set_coverage=0.9,
            currency="€",
        )
        return replace(whole, **(claim or {}))

    return snapshot
