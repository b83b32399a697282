"""Random tables, written in random dialects, read back as the same values."""

import csv
from datetime import date, datetime

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from tests.data.saving import WORKBOOKS, as_csv, read

NUMBERS = ["{:.2f}", "{:,.2f}", "{:,.2f} €", "$ {:,.2f}"]
DATES = [
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%m-%d-%y",
    "%d %B %Y",
    "%b %d, %Y",
    "%Y-%m-%d %H:%M:%S",
]
ANSWERS = [("Yes", "No"), ("TRUE", "FALSE"), ("y", "n"), ("ja", "nein")]

words = st.text("abcxyzäöüéßµ½§™–,;\"'()%/ ", max_size=12).map(lambda text: " ".join(f"Wo{text}rd".split()))
VALUES = {
    "text": words,
    "amount": st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    "day": st.dates(date(1990, 1, 1), date(2040, 1, 1)).map(
        lambda day: datetime(day.year, day.month, day.day)
    ),
    "answer": st.sampled_from(["Yes", "No"]),
    "part": st.integers(0, 99_999).map("{:06}".format),
}
# One row leaves no doubt about the decimal mark, the order in dates and the kind of each column.
ANCHOR = {
    "text": "Zürich",
    "amount": 1149.82,
    "day": datetime(2024, 12, 25),
    "answer": "No",
    "part": "000042",
}


@st.composite
def tables(draw):
    rows = draw(
        st.lists(
            st.fixed_dictionaries({kind: st.none() | each for kind, each in VALUES.items()}), max_size=12
        )
    )
    rows.insert(draw(st.integers(0, len(rows))), ANCHOR)
    kinds = draw(st.permutations(list(VALUES)))
    header = ["name", *(f"{kind} {draw(words)}" for kind in kinds)]
    return header, ["text", *kinds], [[f"Row{at}x", *map(row.get, kinds)] for at, row in enumerate(rows)]


@st.composite
def spellings(draw):
    """A function that writes a value of some kind as text."""
    number, day, (yes, no) = (draw(st.sampled_from(forms)) for forms in (NUMBERS, DATES, ANSWERS))
    marks = str.maketrans(",.", draw(st.sampled_from([",.", ".,", " ,", "'."])))
    blank = draw(st.sampled_from(["", "-", "n/a", "N/A"]))
    forms = {
        "amount": lambda value: number.format(value).translate(marks),
        "day": lambda value: value.strftime(day),
        "answer": {"Yes": yes, "No": no}.get,
    }
    return lambda kind, value: blank if value is None else forms.get(kind, str)(value)


def cluttered(data, header, rows):
    rows = list(rows)
    for at in data.draw(st.lists(st.integers(0, len(rows)), max_size=2)):
        rows.insert(at, [])
    return [*data.draw(st.sampled_from([[], [["Claims of 2024"]], [["Export"], []]])), header, *rows]


def assert_same(claims, header, rows):
    assert_frame_equal(claims, pd.DataFrame(rows, columns=header))


@settings(max_examples=150)
@given(tables(), spellings(), st.data())
def test_text_files(table, spell, data):
    header, kinds, rows = table
    dialect = {
        "delimiter": [",", ";", "\t"],
        "encoding": ["utf-8", "utf-8-sig", "utf-16", "cp1252"],
        "line_end": ["\n", "\r\n", "\r"],
        "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
    }
    chosen = {name: data.draw(st.sampled_from(choices), label=name) for name, choices in dialect.items()}
    written = [list(map(spell, kinds, row)) for row in rows]
    assert_same(read(as_csv(cluttered(data, header, written), **chosen)), header, rows)


@settings(max_examples=60)
@given(tables(), spellings(), st.sampled_from(WORKBOOKS), st.data())
def test_workbooks_in_which_some_cells_were_typed_as_text(table, spell, save, data):
    header, kinds, rows = table
    typed = [ANCHOR["part"] in row or data.draw(st.booleans()) for row in rows]
    written = [
        list(map(spell, kinds, row)) if as_text else row for row, as_text in zip(rows, typed, strict=True)
    ]
    assert_same(read(save(Claims=cluttered(data, header, written))), header, rows)
