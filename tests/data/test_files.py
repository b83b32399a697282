"""A file as people save it gives the same claims as a clean one."""

import csv
from datetime import datetime

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from eddss_core import read_table
from eddss_core.data.files import delimited
from eddss_core.data.layout import Layout
from eddss_core.data.schema import Schema
from eddss_core.errors import EddssError
from tests.data.saving import WORKBOOKS, Percent, as_csv, read, remarks

HEADER = ["claim", "received", "Stadt, Land (Süd)", "cost", "granted"]
ROWS = [
    ["A-1", datetime(2024, 1, 5), "München", 1149.82, 50],
    ["A-2", datetime(2024, 2, 17), 'Café "Zoë"; Paris, FR', 20.5, 0],
    ["A-3", datetime(2024, 3, 28), "Århus", 13000.0, 100],
    ["A-4", datetime(2024, 4, 2), "Köln – Ost", -7.25, 30],
]
CLEAN = pd.DataFrame(ROWS, columns=HEADER)
TITLES = [["Goodwill claims, first quarter"], ["Market:", "North"], []]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_delimiters_encodings_and_line_ends(delimiter, encoding, line_end):
    assert_frame_equal(read(as_csv([HEADER, *ROWS], delimiter, encoding, line_end)), CLEAN)


@pytest.mark.parametrize("text", ["a−b", "費用", "Нари", "→😀", "Ã©"])
def test_a_few_odd_characters_do_not_make_utf_8_another_encoding(text):
    assert read(as_csv([["name", "note"], ["x", text]]))["note"][0] == text


def test_the_encoding_may_show_only_far_down():
    claims = read(
        as_csv([["name", "city"], *[["plain", "Bonn"]] * 9000, ["last", "Köln"]], encoding="cp1252")
    )
    assert claims["city"].iloc[-1] == "Köln"


def test_quotes_everywhere_and_no_last_line_end():
    assert_frame_equal(read(as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL).rstrip()), CLEAN)


@pytest.mark.parametrize("save", [lambda Claims: as_csv(Claims), *WORKBOOKS])
def test_titles_and_empty_rows(save):
    claims = read(save(Claims=[*TITLES, HEADER, *ROWS[:2], [], [None] * 5, *ROWS[2:], []]))
    assert_frame_equal(claims, CLEAN)
    assert remarks(claims) == []


@pytest.mark.parametrize(
    ("at", "row", "what"),
    [
        (0, [None, None, None, "EUR", "%"], "of units"),
        (0, [None, "-", "-", "$", "-"], "of units"),
        (0, ["-----"] * 5, "of dashes"),
        (2, HEADER, "repeating the header"),
        (2, ["Subtotal", None, None, 1170.32, None], "of totals"),
        (4, ["Total", None, None, 14163.07, 180], "of totals"),
        (4, [None, None, None, 14163.07, None], "of totals"),
        (4, ["Exported by the dealer portal"], "of notes below the table"),
    ],
)
def test_rows_that_are_no_claims_are_left_out_and_counted(at, row, what):
    claims = read(as_csv([HEADER, *ROWS[:at], row, *ROWS[at:]]))
    assert_frame_equal(claims, CLEAN, check_dtype=False, check_index_type=False)
    assert remarks(claims) == [f"left out 1 row {what} (row {at + 2})"]


def test_a_company_called_total_is_a_claim():
    assert len(read(as_csv([HEADER, *ROWS, ["Total", datetime(2024, 5, 1), "Paris", 10.0, 0]]))) == 5


@pytest.mark.parametrize("save", WORKBOOKS)
def test_the_largest_sheet_is_read_unless_another_is_chosen(save):
    content = save(Notes=[["key", "note"], ["a", "b"]], Claims=[HEADER, *ROWS])
    assert_frame_equal(read(content), CLEAN)
    assert 'read the largest sheet, "Claims"' in remarks(read(content))[0]
    assert list(read(content, sheet="Notes")) == ["key", "note"]
    with pytest.raises(EddssError, match='the sheets are "Notes", "Claims"'):
        read(content, sheet="Other")


@pytest.mark.parametrize("save", WORKBOOKS)
def test_a_percentage_cell_is_read_as_it_is_shown(save):
    rows = [[*row[:-1], Percent(row[-1] / 100)] for row in ROWS]
    assert_frame_equal(read(save(Claims=[*TITLES, HEADER, *rows])), CLEAN)


def test_parquet_as_a_file_or_a_folder_under_any_name(tmp_path):
    CLEAN.set_axis([7, 3, 9, 1]).to_parquet(tmp_path / "claims.csv")
    (tmp_path / "parts").mkdir()
    CLEAN[:2].to_parquet(tmp_path / "parts" / "0.parquet")
    CLEAN[2:].to_parquet(tmp_path / "parts" / "1.parquet")
    assert_frame_equal(read_table(tmp_path / "claims.csv"), CLEAN)
    assert_frame_equal(read_table(tmp_path / "parts"), CLEAN)


def test_headers_in_any_script_and_blank_or_repeated_ones():
    header = ["номер", "費用 [円]", "", "cost", "cost", "", ""]
    claims = read(as_csv([header, ["a", 1, 2, 3, 4, "", ""], ["b", 5, 6, 7, 8, "", ""]]))
    assert list(claims) == ["номер", "費用 [円]", "Column 3", "cost", "cost (2)"]


def test_a_file_without_a_header_is_refused_and_a_header_can_be_named():
    with pytest.raises(EddssError, match="row 1: this looks like a claim"):
        read(as_csv(ROWS))
    assert list(read("name,2023,2024\na,1,2\n", header=1)) == ["name", "2023", "2024"]


def test_a_row_with_too_many_cells_is_named_and_short_ones_are_counted():
    with pytest.raises(EddssError, match="row 3: there are 5 cells under 4 headers"):
        read("a,b,c,d\nx,1,2,3\ny,1,5,2,3\nz,1,2,3\n")
    assert "1 row with fewer cells" in remarks(read("a,b,c,d\nx,1,2,3\ny,1,2\nz,1,2,3\n"))[0]


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_a_line_break_in_a_cell_may_fall_between_blocks(size, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", size)
    rows = [[f"r{row}", "two\nlines" if row % 3 else "one", "far" if row == 8 else row] for row in range(10)]
    claims = read(as_csv([["name", "note", "km"], *rows]))
    assert claims["note"].tolist() == [row[1].replace("\n", " ") for row in rows]
    assert remarks(claims)[0].endswith("(row 10)")


@pytest.mark.parametrize("label", ["Average", "Total", "Total loss"])
def test_a_category_that_sounds_like_a_total_is_kept_among_figures(label):
    rows = [["Good", 10, 1], [label, 25, 2], ["Poor", 30, 0], [label, 45, None], ["Sum", 110, 3]]
    claims = read(as_csv([["state", "km", "grade"], *rows]))
    assert claims["state"].tolist() == ["Good", label, "Poor", label]
    layout = Layout(
        Schema(targets="grade"), ("state",), {"state": "category"}, categories={"state": (label,)}
    )
    assert len(read(as_csv([["state", "km"], [label, 25]]), layout=layout)) == 1


def test_a_third_claim_is_no_sum_of_the_first_two():
    assert len(read(b"no,km,grade\n1,20,0\n2,35,1\n3,17,\n")) == 3


def test_minus_is_a_mark_beside_plus():
    claims = read(b"mark,note\n--,a\n-,b\no,-\n+,c\n++,--\n")
    assert claims["mark"].tolist() == ["--", "-", "o", "+", "++"]
    assert claims["note"].count() == 3
