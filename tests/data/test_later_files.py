"""A later file is read with the model's columns and types."""

import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from eddss_core import Schema
from eddss_core.data.checks import check_later
from eddss_core.data.features import claim_ids, feature_table
from eddss_core.data.fixes import fixes
from eddss_core.data.layout import MissingColumns, conform, learn_layout
from eddss_core.data.reading import read_chunks
from eddss_core.errors import EddssError
from tests.data.saving import as_csv, as_xlsx, read

HEADER = "received;repaired;part;Car Make;serviced;cost"
ONE = f"{HEADER}\n03/02/2024;01/02/2024;0042;O'Neil Motors;Yes;1.250\n"


@pytest.fixture(scope="module")
def layout():
    rng = np.random.default_rng(0)
    rows = [
        [
            f"{day % 20 + 8}/01/2024",
            f"{rng.integers(1, 8)}/01/2024",
            rng.choice(["0042", "0107", "A1"]),
            rng.choice(["O'Neil Motors", "Altura"]),
            rng.choice(["yes", "no"]),
            f"{rng.integers(900)},50",
            rng.integers(3),
        ]
        for day in range(90)
    ]
    claims = read(as_csv([[*HEADER.split(";"), "rating"], *rows], ";"))
    return learn_layout(claims, Schema.infer(claims))


def test_one_row_is_read_with_the_types_and_notation_of_the_training_file(layout):
    fields = feature_table(read(ONE, layout=layout), layout)
    assert fields.iloc[0].tolist() == [2, "0042", "O'Neil Motors", "Yes", 1250]


@pytest.mark.parametrize(
    "content",
    [
        "COST,extra, car_make ,Serviced,Part,Repaired,Received\n1250,x,o’neil  MOTORS,TRUE,42,2024-02-01,2024-02-03\n",
        as_xlsx(Claims=[HEADER.split(";"), ["3 Feb 2024", "1 Feb 2024", 42, "O'Neil Motors.", True, 1250]]),
    ],
    ids=["csv", "xlsx"],
)
def test_order_case_spacing_and_added_columns_change_nothing(layout, content):
    later, first = read(content, layout=layout), read(ONE, layout=layout)
    assert_frame_equal(later, first)
    assert claim_ids(later, layout) == claim_ids(first, layout)


def test_a_frame_from_elsewhere_is_conformed_alike(layout):
    frame = pd.DataFrame(
        [["2024-02-03", "2024-02-01", 42, "o'neil motors", True, 1250]], columns=HEADER.split(";")
    )
    assert_frame_equal(conform(frame, layout), read(ONE, layout=layout))


def test_another_program_is_not_assumed_to_share_the_notation(layout):
    with pytest.raises(EddssError, match="choose the"):
        read(ONE.replace(";", ","), layout=layout)


def test_missing_columns_are_named_and_can_be_mapped_or_left_blank(layout):
    content = ONE.replace("Car Make", "Brand").replace("serviced", "colour")
    with pytest.raises(MissingColumns, match='missing here: "Car Make", "serviced"') as raised:
        read(content, layout=layout)
    assert raised.value.spare == ("Brand", "colour")
    claims = read(content, layout=layout, columns={"Car Make": "Brand", "serviced": None})
    assert claims["Car Make"][0] == "O'Neil Motors"
    assert claims["serviced"].isna().all()


def test_a_column_of_another_kind_is_refused(layout):
    with pytest.raises(
        EddssError, match=r'column "cost": 1 cell cannot be read as a number: "high" \(row 2\)'
    ):
        read(ONE.replace("1.250", "high"), layout=layout)


def test_claims_with_a_stray_cell_can_be_left_out(layout):
    row = ONE.splitlines(keepends=True)[1]
    claims = read(ONE + row.replace("1.250", "high") + row, layout=layout)
    (finding,) = check_later(claims, layout)
    assert [fix.without for fix in fixes(finding, claims, layout)] == [(1,)]


def test_a_column_of_mostly_new_values_is_pointed_out(layout):
    claims = read(ONE + ONE.splitlines(keepends=True)[1].replace("O'Neil", "Other") * 30, layout=layout)
    assert [(finding.topic, finding.column) for finding in check_later(claims, layout)] == [
        ("unseen", "Car Make")
    ]


def test_chunks_give_the_claims_of_the_whole_file(layout):
    rows = "".join(f"0{day}/02/2024;;A1;Altura;no;{day},5\n" for day in range(1, 10))
    content = f"{HEADER}\n{rows}Total;;;;;49,5\n"
    chunks = list(read_chunks(io.BytesIO(content.encode()), layout, rows=4))
    assert list(map(len, chunks)) == [4, 4, 1]
    assert_frame_equal(pd.concat(chunks), read(content, layout=layout))
