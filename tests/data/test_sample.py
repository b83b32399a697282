from pathlib import Path

import numpy as np
import pytest

from eddss_core.commands import main
from eddss_core.data.sample import POLICY_CHANGE, SAMPLE_SCHEMA, sample_market

SHIPPED = Path(__file__).parents[2] / "sample_data"


@pytest.fixture(scope="module")
def market():
    return sample_market()


def test_the_shipped_files_are_the_generators_output(tmp_path):
    main(
        ["sample", "--out", str(tmp_path / "synthetic_claims.csv"), "--schema", str(tmp_path / "schema.toml")]
    )
    for name in ("synthetic_claims.csv", "schema.toml"):
        assert (tmp_path / name).read_text("utf-8") == (SHIPPED / name).read_text("utf-8")


@pytest.mark.parametrize("target", SAMPLE_SCHEMA.targets, ids=lambda target: target.column)
def test_decisions_follow_the_true_probabilities(market, target):
    decided = market.claims[:15_000]
    proba, ranks = market.proba[target.column][:15_000], (decided[target.column] // 10).astype(int)
    assert np.bincount(ranks, minlength=11) / 15_000 == pytest.approx(proba.mean(axis=0), abs=0.005)
    assert (proba.argmax(axis=1) == ranks).mean() == pytest.approx(0.9, abs=0.015)
    assert (decided[target.column] <= decided[target.requested]).all()


def test_the_old_policy_was_more_generous(market):
    old = market.claims["received"] < POLICY_CHANGE
    assert market.claims["parts_granted"][old].mean() > market.claims["parts_granted"][~old].mean() + 5


def test_the_new_kind_is_found_only_among_open_claims(market):
    electric = market.claims["fuel"] == "Electric"
    assert (electric == market.new_kind).all()
    assert electric.sum() == electric[15_000:].sum() == 8
