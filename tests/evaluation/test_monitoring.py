import numpy as np
import pandas as pd

from eddss_core.data.layout import conform
from eddss_core.data.sample import sample_market
from eddss_core.data.sample.policy import is_contested
from eddss_core.evaluation import monitoring
from eddss_core.evaluation.disputed import IMPLAUSIBLE, plausibility, pockets


def decisions(who, count, agreeing, *, blind=False, route="review", switched=0, at="2024-03-04"):
    agrees = np.arange(count) < agreeing
    final = np.arange(count) < agreeing + switched
    table = {"at": pd.Timestamp(at), "who": who, "route": route, "first": agrees if blind else np.nan}
    return pd.DataFrame(table | {"final": final}).astype({"first": float, "final": float})


def test_assessors_are_compared_with_themselves_on_claims_of_the_same_route():
    table = [decisions(who, 100, 70, blind=True, switched=10) for who in ("led", "averse", "steady", "hard")]
    table += [decisions("led", 200, 196), decisions("averse", 200, 80), decisions("steady", 200, 144)]
    # Under automation, blind checks are mostly easy and shown claims are all hard.
    table += [decisions("hard", 900, 890, blind=True, route="automatic"), decisions("hard", 200, 140)]
    table += [decisions("yields", 100, 70, blind=True, switched=30), decisions("new", 5, 5)]
    found = monitoring.by_assessor(pd.concat(table)).set_index("who")
    assert found["sign"].to_dict() == {
        "led": monitoring.BIAS,
        "yields": monitoring.BIAS,
        "averse": monitoring.AVERSION,
        "steady": monitoring.NO_SIGN,
        "hard": monitoring.NO_SIGN,
        "new": monitoring.TOO_FEW,
    }
    assert found.loc["led", ["before", "after", "switched", "differed"]].tolist() == [0.7, 0.98, 1 / 3, 30]


def test_agreement_over_time_counts_a_blind_decision_as_it_was_first_entered():
    table = [decisions("a", 10, 5, blind=True, switched=5), decisions("a", 10, 9)]
    table += [decisions("a", 4, 1, at="2024-03-05")]
    found = monitoring.agreement_over_time(pd.concat(table, ignore_index=True))
    assert found[["view", "agreement", "claims"]].to_numpy().tolist() == [
        [monitoring.BEFORE, 0.5, 10],
        [monitoring.AFTER, 0.9, 10],
        [monitoring.AFTER, 0.25, 4],
    ]


def test_flipped_decisions_are_disputed_and_the_contested_pocket_is_found(model):
    market = sample_market(4000, 0, seed=5)
    claims = conform(market.claims, model.layout)
    flipped = np.flatnonzero(market.proba["parts_granted"][:, 0] > 0.97)[:20]
    claims.loc[flipped, "parts_granted"] = 100
    disputed = plausibility(claims, model.layout, market.proba)["chance"] < IMPLAUSIBLE
    assert disputed[flipped].all() and disputed.mean() < 0.05

    largest = pockets(model, claims, market.proba)[0]
    assert is_contested(claims.loc[largest.split]).mean() > 0.9
    assert len(largest.split) > is_contested(claims).sum() / 3
