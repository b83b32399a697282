import gc
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eddss_core import Strategy, prescribe
from eddss_core.strategy.deciding import decide
from eddss_core.strategy.guardrails import Condition, Guardrail
from tests.strategy.forecasts import GRADES, calibrated, chances, forecast_of


def test_the_table_has_a_row_for_each_claim_in_order(model, claims):
    shuffled = claims.iloc[3000:].sample(frac=1, random_state=0)
    table = prescribe(model.predict(shuffled), Strategy(costs="customer_friendly", smoothing="generous"))
    suffixes = ["prescribed", "expected", "set", "uncertainty", "aleatoric", "epistemic", "payout"]
    by_target = [f"{part}_granted_{suffix}" for part in ("parts", "labor") for suffix in suffixes]
    assert table.columns.tolist() == ["claim_no", "route", "reason", "novelty", *by_target]
    assert (table["claim_no"] == shuffled["claim_no"]).all()
    assert (table["parts_granted_prescribed"] <= shuffled["parts_requested"]).all()
    paid = table["labor_granted_prescribed"] * shuffled["labor_cost"] / 100
    pd.testing.assert_series_equal(table["labor_granted_payout"], paid, check_names=False)


def test_a_text_scale_counts_steps_and_pays_nothing():
    row = prescribe(forecast_of([[0.1, 0.2, 0.7]], GRADES, amount=100)).iloc[0]
    assert (row["granted_prescribed"], row["granted_expected"]) == ("approve", pytest.approx(1.6))
    assert "granted_payout" not in row


def test_a_missing_or_negative_amount_has_no_payout():
    table = prescribe(forecast_of([chances({50: 1})] * 3, amount=[80, np.nan, -80]))
    assert table["granted_payout"].tolist() == pytest.approx([40, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("levels", [GRADES, range(16), range(30)])
def test_sets_are_lists_of_levels(levels):
    forecast = calibrated(200, levels, spread=0.5)
    sets = decide(forecast, Strategy()).sets["granted"]
    assert prescribe(forecast)["granted_set"].tolist() == [np.array(levels)[row].tolist() for row in sets]


def test_smoothing_and_costs_leave_uncertainty_and_sets_alone(forecast):
    plain, tipped = (
        prescribe(forecast),
        prescribe(forecast, Strategy(costs="cost_oriented", smoothing="cautious")),
    )
    assert plain.filter(regex="set|unc|alea|epi|expe|nov").equals(
        tipped.filter(regex="set|unc|alea|epi|expe|nov")
    )
    assert not plain.equals(tipped)


def test_many_guardrails_each_give_their_own_reason():
    guardrails = [Guardrail([Condition("n", one_of=[n])], review=True) for n in range(100)]
    table = prescribe(calibrated(100, n=range(100)), Strategy(guardrails=guardrails))
    assert table["reason"].tolist() == [f"If N is {n}: always review." for n in range(100)]


def test_no_claims_give_an_empty_table(forecast):
    assert prescribe(forecast.take([])).shape == (0, 18)


def test_writing_to_a_table_does_not_change_the_next_one(forecast):
    table = prescribe(forecast)
    before = table.copy()
    table.loc[
        :, ["novelty", "parts_granted_expected", "parts_granted_prescribed", "parts_granted_payout"]
    ] = 7
    assert prescribe(forecast).equals(before)


def test_what_is_remembered_goes_with_the_forecast(forecast):
    own = replace(forecast.take(slice(10)))
    prescribe(own)
    alive = weakref.ref(own), weakref.ref(own["parts_granted"])
    del own
    gc.collect()
    assert [reference() for reference in alive] == [None, None]
