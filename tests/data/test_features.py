from eddss_core import Schema
from eddss_core.data.features import describe
from eddss_core.data.layout import Layout


def test_whole_numbers_of_four_digits_are_all_written_like_years():
    layout = Layout(Schema(targets="grade"), ("km",), {"km": "number"})
    written = [describe(layout, "km", value) for value in (999.0, 2000.0, 7000.0, 84_200.0)]
    assert written == ["999", "2000", "7000", "84,200"]
