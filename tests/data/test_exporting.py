import csv
import io

import openpyxl
import pandas as pd
import pytest

from eddss_core.data.exporting import to_csv, to_excel

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "-1+1", "{=1+1}"]


@pytest.fixture(params=["str", object, "category"])
def table(request):
    return pd.DataFrame({"=header": pd.Series(FORMULAS, dtype=request.param), "amount": -1.5})


def test_no_csv_cell_is_a_formula_and_negative_numbers_stay_numbers(table):
    header, *rows = csv.reader(io.StringIO(to_csv(table).decode()))
    assert header == ["'=header", "amount"]
    assert [text for text, _ in rows] == [*(f"'{text}" for text in FORMULAS[:-1]), FORMULAS[-1]]
    assert {amount for _, amount in rows} == {"-1.5"}


def test_no_excel_cell_is_a_formula_and_negative_numbers_stay_numbers(table):
    texts, amounts = openpyxl.load_workbook(io.BytesIO(to_excel(table))).active.columns
    assert [(cell.data_type, cell.value) for cell in texts] == [
        ("s", text) for text in ["=header", *FORMULAS]
    ]
    assert {(cell.data_type, cell.value) for cell in amounts[1:]} == {("n", -1.5)}


def test_a_line_break_or_a_separator_starts_no_new_cell():
    cells = ["a\r=1", "b\n=1", 'c",=1', "d;=1"]
    _, *rows = csv.reader(io.StringIO(to_csv(pd.DataFrame({"text": cells})).decode(), newline=""))
    assert rows == [[cell] for cell in cells]
