import numpy as np
import pytest

from eddss_core import EddssError
from eddss_core.data.scale import Scale
from eddss_core.strategy.costs import Asymmetric, Blocks, Lean, Tilt, cost_matrix
from tests.strategy.forecasts import GRADES, PERCENT


@pytest.mark.parametrize(
    ("preset", "table", "band"),
    [
        ("neutral", [[0, 100, 200], [100, 0, 100], [200, 100, 0]], 80),
        ("customer_friendly", [[0, 5, 10], [10, 0, 5], [30, 10, 0]], 5),
        ("cost_oriented", [[0, 10, 30], [5, 0, 10], [10, 5, 0]], 5),
    ],
)
def test_presets_have_the_published_costs(preset, table, band):
    matrix = cost_matrix(preset, Scale(PERCENT))
    matrix *= table[0][1] / matrix[0, 1]
    for partial in range(1, 10):
        assert matrix[np.ix_([0, partial, 10], [0, partial, 10])] == pytest.approx(np.array(table))
    assert matrix[1, 1:10] == pytest.approx(np.linspace(0, band, 9))
    assert matrix[5, 3] == matrix[3, 5] == pytest.approx(band / 4)


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ("exact", [[0, 1, 1], [1, 0, 1], [1, 1, 0]]),
        ("absolute", [[0, 1, 2], [1, 0, 1], [2, 1, 0]]),
        ("neutral", [[0, 1, 2], [1, 0, 1], [2, 1, 0]]),
        ("quadratic", [[0, 1, 4], [1, 0, 1], [4, 1, 0]]),
        ("customer_friendly", [[0, 1, 2], [3, 0, 1], [6, 3, 0]]),
        (Asymmetric(too_low=1, too_high=5), [[0, 5, 10], [1, 0, 5], [2, 1, 0]]),
        (Tilt(-0.5), [[0, 1.25, 1.5], [0.75, 0, 1.25], [0.5, 0.75, 0]]),
    ],
)
def test_costs_on_a_text_scale_count_steps(costs, expected):
    assert cost_matrix(costs, Scale(GRADES)).tolist() == expected


def test_uneven_levels_cost_their_distance():
    assert cost_matrix("absolute", Scale((1, 2, 10)))[0].tolist() == [0, 1, 9]


@pytest.mark.parametrize("levels", [(0, 100), (0, 50, 100), (0, 25, 50, 100)])
def test_the_slider_works_on_short_percentage_scales(levels):
    matrix = cost_matrix(Lean(1), Scale(levels))
    assert (matrix[0, -1], matrix[-1, 0]) == (10, 30)
    assert (matrix > 0).sum() == len(levels) * (len(levels) - 1)


def test_costs_that_vanish_on_this_scale_are_refused():
    with pytest.raises(EddssError, match="every cost is zero"):
        cost_matrix(Blocks(1, 0, 1, 1, 0, 1, 1), Scale((0, 100)))
