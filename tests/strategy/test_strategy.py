import re
from pathlib import Path

import numpy as np
import pytest

from eddss_core import Certified, EddssError, Strategy
from eddss_core.plain import from_toml, to_toml
from eddss_core.strategy.costs import Asymmetric, Lean, Tilt
from eddss_core.strategy.guardrails import Condition, Guardrail
from eddss_core.strategy.routing import DOUBTS, Capacity, Defer, ReviewCost, SetSize, Threshold
from eddss_core.strategy.smoothing import Relation, Shape


def test_a_handwritten_file_is_read():
    text = b"""
    costs = "customer_friendly"
    smoothing = "generous"
    smoothing_strength = 1.0
    set_coverage = 0.9
    routing = { rule = "certified", max_error = 0.02, confidence = 0.9 }

    [[guardrails]]
    when = [{ column = "odometer_km", above = 200000 }]
    at_most = 50
    """
    guardrail = Guardrail([Condition("odometer_km", above=200_000)], at_most=50)
    expected = Strategy(costs="customer_friendly", smoothing="generous", guardrails=[guardrail])
    assert from_toml(Strategy, text) == expected


@pytest.mark.parametrize(
    "settings",
    [
        {},
        *(
            {"costs": costs}
            for costs in (Lean(-0.3), Lean(2).blocks, Tilt(0.1), Asymmetric(1, 2), 1 - np.eye(3))
        ),
        *({"smoothing": form} for form in ("none", "beta", Shape("basic", 0.2), Relation([0, 0.1], [0, 1]))),
        *({"routing": rule()} for rule in (Threshold, Capacity, ReviewCost, SetSize, Defer)),
        {"routing": Certified(0.05, 0.99, measure="learned"), "tolerance": 1, "set_by_level": True},
        {"guardrails": [Guardrail([Condition("a", one_of=["007", 7])], at_least="settle", review=True)]},
    ],
)
def test_a_strategy_survives_its_file(settings):
    strategy = Strategy(**settings)
    assert {from_toml(Strategy, to_toml(strategy).encode())} == {strategy}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("costs = [[0, 0], [0, 0]]", "every cost is zero"),
        ("costs = { too_low = 0, too_high = 0 }", "every cost is zero"),
        ("costs = [[0, -1], [1, 0]]", "row 1, column 2 must be a number from 0"),
        ("costs = [[0, nan], [1, 0]]", "row 1, column 2 must be a number"),
        ("costs = [[0, 1, 2], [1, 0, 1]]", "one row and one column for each level"),
        ("costs = [[1, 0], [0, 1]]", "must not cost more"),
        ("costs = [[1, 1], [2, 2]]", "no prescription is better"),
        ("costs = 'cheap'", "'cost_oriented'"),
        ("smoothing = { alpha = [0.1, 0.2], down = [1] }", "for each level"),
        ("smoothing = 'generous'\nsmoothing_strength = 3", "can be 2 at most"),
        ("set_coverage = 90", "set_coverage: .* less than 1"),
        ("routing = { rule = 'threshold', measure = 'luck' }", "'luck' is none of"),
        ("routing = { rule = 'capacity', max_error = 0.1 }", "max_error: no such setting"),
        ("routing = { rule = 'luck' }", "'certified'"),
        ("smothing = 'basic'", "smothing: no such setting"),
        ("guardrails = [{ when = [{ column = 'a', above = 1 }] }]", "needs `at_most`"),
        ("guardrails = [{ when = [{ column = 'a' }], review = true }]", "needs one test"),
        ("guardrails = [{ when = [{ column = 'a', above = 2, below = 1 }], review = true }]", "no number"),
    ],
)
def test_an_impossible_setting_says_what_is_wrong(line, message):
    with pytest.raises(EddssError, match=message):
        from_toml(Strategy, line.encode())


def test_python_meets_the_same_limits():
    with pytest.raises(EddssError, match="confidence"):
        Certified(0.02, 90)
    with pytest.raises(EddssError, match="costs"):
        Strategy(costs=-np.eye(2))


def test_the_guides_settings_are_read():
    guide = (Path(__file__).parents[2] / "docs" / "specialist.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(.*?)```", guide, re.DOTALL) + re.findall(
        r"^\| `(\w+ = .*?)`", guide, re.MULTILINE
    )
    strategies = [from_toml(Strategy, example.encode()) for example in examples]
    assert len({strategy.routing.rule for strategy in strategies}) == 7
    assert all(f"`{name}`" in guide for name in [*vars(Strategy()), *DOUBTS])
