from dataclasses import replace

import pytest

from eddss_core import Strategy
from eddss_core.strategy.costs import Lean, Tilt
from eddss_core.strategy.describing import describe
from eddss_core.strategy.routing import Layered, ReviewCost
from eddss_core.strategy.smoothing import Relation


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("costs", Lean(0).blocks, replace(Lean(0).blocks, band=4.5)),
        ("costs", [[0, 1], [2, 0]], [[0, 1], [3, 0]]),
        ("smoothing", Relation([0, 0.2], [0, 1]), Relation([0, 0.3], [0, 1])),
        ("routing", ReviewCost(25, 0), ReviewCost(25, 100)),
    ],
)
def test_strategies_that_differ_read_differently(schema, name, one, other):
    first, second, again = (describe(Strategy(**{name: value}), schema) for value in (one, other, one))
    assert again == first != second


@pytest.mark.parametrize(("slider", "preset"), [(Lean(0), "neutral"), (Tilt(0), "exact")])
def test_a_slider_at_rest_reads_as_its_preset(schema, slider, preset):
    assert describe(Strategy(costs=slider), schema) == describe(Strategy(costs=preset), schema)


def test_the_layered_rule_is_not_said_to_keep_the_set_coverage(schema):
    assert "90 %" in describe(Strategy(), schema)["Plausible levels"]
    assert "90 %" not in describe(Strategy(routing=Layered()), schema)["Plausible levels"]
