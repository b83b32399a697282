from dataclasses import replace

import pandas as pd
import pytest

from eddss_core import Schema, Target
from eddss_core.errors import EddssError
from eddss_core.plain import from_toml, to_toml


def test_the_roles_of_the_sample_are_proposed(claims, schema):
    assert Schema.infer(claims) == replace(schema, names={}, fixed=(), currency="")


def test_the_decision_is_told_from_columns_that_are_named_like_it():
    claims = pd.DataFrame({"Rating": ["A", "B"], "Rating agency": ["x", "y"], "Sector": ["u", "v"]})
    assert [target.column for target in Schema.infer(claims).targets] == ["Rating"]
    assert [target.column for target in Schema.infer(claims, ["SECTOR"]).targets] == ["Sector"]
    with pytest.raises(EddssError, match='column "grade": there is no such column; the columns are "Rating"'):
        Schema.infer(claims, ["grade"])


def test_a_schema_survives_toml(schema):
    assert from_toml(Schema, to_toml(schema).encode()) == schema


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"id = claim", "not valid TOML"),
        (b"\xff\xfe\x00", "not valid TOML"),
        (b"", "targets: Field required"),
        (b'ignored = ["a"]\n[[targets]]\ncolumn = "a"', "ignored: no such setting"),
        (b'[[targets]]\ncolumn = "a"\nlevels = [1, 1]', "2 to 30 different levels"),
        (b'[[targets]]\ncolumn = "a"\nlevels = [1, nan]', "cannot be a level"),
        (b'[[targets]]\ncolumn = "a"\npaid = "b"', "`paid` needs `amount`"),
    ],
)
def test_a_bad_toml_file_is_refused_with_its_fault(content, problem):
    with pytest.raises(EddssError, match=problem):
        from_toml(Schema, content)


def test_readable_names():
    schema = Schema(targets=[Target("a")], names={"km": "Mileage"})
    names = {"km": "Mileage", "debt_ratio": "Debt ratio", "debtRatio": "Debt ratio", "VIN": "VIN"}
    assert {column: schema.name(column) for column in names} == names


def test_one_name_may_stand_for_a_list():
    assert Schema(targets="grade", ignore="gender") == Schema(targets=[Target("grade")], ignore=["gender"])
    assert Schema.infer(pd.DataFrame({"mark": [1, 2], "km": [3, 4]}), "mark").targets[0].column == "mark"


def test_a_request_is_found_even_if_it_asks_for_levels_that_were_never_granted():
    claims = pd.DataFrame({"granted": [0, 40, 80, 40], "requested": [70, 100, 100, 50]})
    assert Schema.infer(claims).targets[0].requested == "requested"
    assert Schema.infer(claims.assign(requested=[700, 950, 120, 505])).targets[0].requested is None
