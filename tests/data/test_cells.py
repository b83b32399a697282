"""Numbers, dates, codes and blanks as people write them."""

import pytest
from pandas import Timestamp

from eddss_core.data.cells.table import Ambiguous
from eddss_core.data.findings import Source
from tests.data.saving import as_csv, column, read, remarks


@pytest.mark.parametrize(
    "cells",
    [
        ("1149.82", "-20.5", "3"),
        ("1149,82", "-20,5", "3"),
        ("1.149,82 €", "-20,50 €", "3,00 €"),
        ("$1,149.82", "($20.50)", "$3"),
        ("EUR 1 149,82", "EUR −20,5", "EUR 3,-"),
        ("1'149.82", "20.5-", "+3"),
        ("1.14982E+03", " -20.5 ", "\uff13"),
    ],
)
def test_numbers(cells):
    assert column(*cells) == [1149.82, -20.5, 3]


def test_a_percentage_is_the_number_before_its_sign():
    assert column("50 %", "0%", "12,5 %") == [50, 0, 12.5]


def test_a_currency_is_noted_and_another_one_is_not_mixed_in():
    claims = read(as_csv([["name", "cost"], *(["a", f"{cost} €"] for cost in range(9)), ["b", "$7"]]))
    assert Source.of(claims).notation.currency == "€"
    assert remarks(claims) == ['column "cost": 1 cell cannot be read as a number: "$7"; left blank (row 11)']


def test_an_open_decimal_mark_is_asked_for():
    with pytest.raises(Ambiguous, match=r'column "value", row 3: in "1\.234"'):
        column("12", "1.234")
    assert column("12", "1.234", decimal=",") == [12, 1234]
    assert column("12", "1.234", decimal=".") == [12, 1.234]


def test_the_column_and_then_the_file_settle_the_decimal_mark():
    assert column("1.234", "5,5") == [1234, 5.5]
    assert read("name;km;cost\na;1.234;5,5\nb;12;7,25\n")["km"].tolist() == [1234, 12]


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-05", "2024-12-25"),
        ("2024/03/05", "2024/12/25"),
        ("05.03.2024", "25.12.2024"),
        ("5.3.24", "25.12.24"),
        ("05/03/2024", "25/12/2024"),
        ("3/5/2024", "12/25/2024"),
        ("5 March 2024", "25th Dec 2024"),
        ("Mar 5, 2024", "Wednesday, December 25, 2024"),
        ("5. März 2024", "25-DEZ-24"),
        ("20240305", "20241225"),
        ("45356", "45651"),
    ],
)
def test_dates(cells):
    assert column(*cells, header="date") == [Timestamp("2024-03-05"), Timestamp("2024-12-25")]


def test_times_are_kept_as_written():
    assert column("3/25/2024 2:30 PM", "2024-03-05T00:10:00+02:00") == [
        Timestamp("2024-03-25 14:30"),
        Timestamp("2024-03-05 00:10"),
    ]


def test_an_open_order_of_day_and_month_is_asked_for():
    with pytest.raises(Ambiguous, match='in "01/02/2024", the day or the month'):
        column("01/02/2024", "03/04/2024")
    assert column("01/02/2024", day_first=True) == [Timestamp("2024-02-01")]
    assert column("01/02/2024", day_first=False) == [Timestamp("2024-01-02")]
    assert column(*["01/02/2024"] * 500, "13/02/2024")[0] == Timestamp("2024-02-01")


def test_a_column_in_both_orders_is_not_guessed():
    with pytest.raises(Ambiguous):
        column("13/02/2024", "02/13/2024", "01/02/2024")


def test_yes_and_no_in_any_spelling():
    assert column("Yes", "yes", "TRUE", "no", "False", "") == ["Yes"] * 3 + ["No"] * 2 + [None]


def test_blanks_are_missing_but_namibia_and_none_are_values():
    assert column("1", "-", "n/a", "", "NA", "None", "2") == [1, None, None, None, None, None, 2]
    assert column("DE", "-", "n/a", "", "NA", "None") == ["DE", None, None, None, "NA", "None"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("value", ["00420", "1234", "0007"]),
        ("defect", ["1234567891", "9876543219", "5550001234"]),
        ("value", ["12345678901234567890", "12345678901234567891"]),
        ("dealer code", ["12", "345"]),
        ("value", ["1.2.10", "1.3.11"]),
    ],
)
def test_codes_stay_as_they_are_written(header, cells):
    assert column(*cells, header=header) == cells


def test_large_amounts_are_no_codes():
    assert column("25000000", "3100000000", "47123456") == [25e6, 31e8, 47123456]


def test_ids_that_were_saved_as_numbers_lose_their_point():
    assert column("7.0", "1200.0", header="id") == ["7", "1200"]


@pytest.mark.parametrize(("good", "kind"), [("{}.5", "number"), ("2024-01-{:02}", "date")])
@pytest.mark.parametrize("strays", [1, 12])
def test_stray_text_is_left_blank_with_its_rows_listed(good, kind, strays):
    cells = [good.format(day) for day in range(1, 21)] + ["unknown"] * strays
    claims = read(as_csv([["Title"], ["name", "value"], *(["a", cell] for cell in cells)]))
    (finding,) = Source.of(claims).findings
    assert claims["value"].isna().tolist() == [False] * 20 + [True] * strays
    assert (finding.column, finding.rows) == ("value", tuple(range(23, 23 + strays)))
    assert f'cannot be read as a {kind}: "unknown"' in finding.text


def test_a_bare_fraction_among_percentages_is_listed_and_not_guessed():
    claims = read(as_csv([["name", "value"], *(["a", cell] for cell in ["50 %"] * 9 + ["0", "70", "0.5"])]))
    assert claims["value"].fillna(-1).tolist()[-4:] == [50, 0, 70, -1]
    assert Source.of(claims).findings[0].rows == (13,)


def test_a_kind_can_be_demanded():
    assert column("1", "2", kinds={"VALUE": "category"}) == ["1", "2"]
    assert column("007", "010", kinds={"value": "number"}) == [7, 10]
