"""One column's cells: which kind they are, and their values under each way of reading them."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eddss_core.data.cells import dates
from eddss_core.data.cells.numbers import MAYBE_NUMBER, matches, read_numbers
from eddss_core.data.schema import Kind
from eddss_core.data.spelling import BLANK, NO_VALUE, YES_NO, as_text, words

_BLANK, _NO_VALUE = pa.array(BLANK), pa.array(NO_VALUE)
_MINUS, _PLUS = pa.array(["-", "--"]), pa.array(["+", "++"])
_CODE_WORDS = {"code", "id", "zip", "zipcode", "postcode", "plz", "key"}
_NUMBER_WORDS = {"no", "nr", "number", "nummer"}
_DATE_WORDS = {"received", "submitted", "filed", "created", "opened", "closed", "decided"}
_MOST = 0.8
_PROBE = 64


@dataclass(frozen=True)
class Cells:
    """A column as its distinct cells. `codes` point into them; the last one stands for no cell at all."""

    codes: np.ndarray
    text: pa.Array
    stored: np.ndarray
    """The number that the file stores, where it stores one; NaN for text."""

    @staticmethod
    def of(column: pd.Series) -> "Cells":
        if column.dtype == "str":
            coded = pa.chunked_array(pa.array(column)).combine_chunks().dictionary_encode()
            text, codes = coded.dictionary.cast(pa.string()), coded.indices.fill_null(-1).to_numpy()
            stored = np.full(len(text) + 1, np.nan)
        else:
            codes, distinct = pd.factorize(column.map(_hashable) if column.dtype == object else column)
            values = distinct.tolist()
            text = pa.array(map(as_text, values), pa.string())
            stored = np.array([*map(_stored, values), np.nan])
        return Cells(codes, _tidy(pa.concat_arrays([text, pa.array([""])])), stored)

    def is_one_of(self, blanks: pa.Array) -> np.ndarray:
        return pc.is_in(pc.ascii_lower(self.text), blanks).to_numpy(zero_copy_only=False)


@dataclass(frozen=True)
class Column:
    """Distinct cells read as `kind`. `readings` hold their values under each decimal mark or date order."""

    cells: Cells
    kind: Kind
    readings: dict[Any, np.ndarray] = field(default_factory=dict)
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """How many rows hold each cell; 0 for the blank ones."""
    unit: str = ""

    @property
    def readable(self) -> np.ndarray:
        """Whether each cell has a value under some reading."""
        return ~np.all([pd.isna(values) for values in self.readings.values()], axis=0)

    @property
    def fits(self) -> bool:
        """Whether most rows are readable, or half of them while the others repeat a few words ("unknown")."""
        readable = self.readable[self.counts > 0]
        enough = 0.5 if readable.sum() >= 10 and readable.mean() >= _MOST else _MOST
        return self.counts[self.readable].sum() >= max(enough * self.counts.sum(), 1)


def read_as(cells: Cells, kind: Kind) -> Column:
    """The cells as numbers or dates, or as they are."""
    if kind == "category":
        return Column(cells, kind)
    blank = cells.is_one_of(_NO_VALUE)
    counts = np.bincount(cells.codes % len(blank), minlength=len(blank)) * ~blank
    is_text = np.isnan(cells.stored)
    text = pc.if_else(is_text & ~blank, cells.text, None)
    if kind == "number":
        found, unit = read_numbers(text)
        numbers = {mark: np.where(is_text, values, cells.stored) for mark, values in found.items()}
        if unit == "%":  # Among percentages, a bare 0.5 may mean a half or half a percent.
            plain = ~matches(cells.text, "%")
            numbers = {mark: np.where(plain & (v > 0) & (v <= 1), np.nan, v) for mark, v in numbers.items()}
        return Column(cells, kind, numbers, counts, unit)
    moments = dates.read_dates(text)
    if np.isnat(moments[True][~blank]).any():
        bare = pc.if_else(matches(cells.text, r"^(?:\d{8}|\d{5}(?:\.\d+)?)$"), cells.text, None)
        digits = bare.cast(pa.float64()).to_numpy(zero_copy_only=False)
        numeric = np.fmin(dates.from_digits(digits), dates.from_serials(digits))
        moments = {order: np.fmin(values, numeric) for order, values in moments.items()}
    return Column(cells, kind, moments, counts)


def guess(header: str, cells: Cells, numbers: bool = True) -> Column:
    """The cells read as the kind that most of them are. Without `numbers`, text is never read as a number."""
    probe = cells.text[:_PROBE].to_pylist()
    if any(map(MAYBE_NUMBER.match, probe)):
        column = read_as(cells, "number")
        if column.fits:
            if not numbers and np.isnan(cells.stored).all():
                return Column(cells, "category")
            kind = (
                "category"
                if _has_codes(column)
                else kind_of_numbers(header, np.fmax(*column.readings.values()))
            )
            return column if kind == "number" else read_as(cells, kind)
    if any(map(dates.MAYBE_DATE.match, probe)):
        column = read_as(cells, "date")
        # 1.2.10 is a version, not a day.
        if column.fits and not matches(cells.text, r"^\d\.\d\.\d\d$")[column.counts > 0].all():
            return column
    return Column(cells, "category")


def kind_of_numbers(header: str, values: np.ndarray) -> Kind:
    """Whether numbers are quantities, dates written as digits, or codes."""
    values = values[np.isfinite(values)]
    if not len(values) or values.min() < 0:
        return "number"
    low, high, named = values.min(), values.max(), words(header) or [""]
    is_event = named[0] in _DATE_WORDS and named[1:] in ([], ["on"], ["at"])
    if (is_event or {"date", "datum"} & {named[0], named[-1]}) and 20_000 <= low <= high < 70_000:
        return "date"
    if (values % 1).any():
        return "number"
    if 19e6 < low <= high < 21e6 and not np.isnat(dates.from_digits(values)).any():
        return "date"
    # Quantities this large differ in length or are round; codes are neither.
    long_and_even = low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}") and (values % 1000).any()
    named_so = named[-1] in _CODE_WORDS or (named[-1] in _NUMBER_WORDS and high >= 1000)
    return "category" if named_so or (long_and_even and (low >= 1e9 or high < 1.5 * low)) else "number"


def categories(cells: Cells, unify: bool) -> pa.Array:
    """The text of each row. With `unify`, a column of yes and no in any spelling reads "Yes" and "No"."""
    # Beside a "+", as on the scale from -- to ++, a minus is a mark and no blank.
    marks = cells.is_one_of(_MINUS) & cells.is_one_of(_PLUS).any()
    text = pc.if_else(cells.is_one_of(_BLANK) & ~marks, None, cells.text)
    if pc.all(pc.match_substring_regex(text, r"^\d+\.0$")).as_py():
        # Codes that another program took for numbers.
        text = pc.utf8_slice_codeunits(text, 0, -2)
    if unify and len(text) <= 4 * len(YES_NO):
        answers = [cell and YES_NO.get(cell.lower(), "") for cell in text.to_pylist()]
        text = text if "" in answers else pa.array(answers, pa.string())
    return text.take(cells.codes % len(text))


def _has_codes(column: Column) -> bool:
    """Whether numbers have leading zeros or too many digits, or stand among codes such as "A12"."""
    text, counts = column.cells.text, column.counts
    if matches(text, r"^(?:0\d+|\d{16,})$").any():
        return True
    if column.readable[counts > 0].all():
        return False
    lettered = counts[matches(text, r"^[\w+\-]*\d[\w+\-]*$") & ~column.readable].sum()
    return lettered >= max(3, 0.02 * counts.sum())


def _tidy(text: pa.Array) -> pa.Array:
    """Text without the spacing, the loose accents and the ="…" that saving leaves behind."""
    if not matches(text, r'[^!-~ ]|^ | $|  |^="').any():
        return text
    spaced = pc.replace_substring_regex(pc.utf8_normalize(text, "NFC"), r"[\s\pZ\x{200B}\x{FEFF}]+", " ")
    return pc.replace_substring_regex(pc.utf8_trim(spaced, " "), r'^="([^"]*)"$', r"\1")


def _stored(value: object) -> float:
    is_number = isinstance(value, int | float | Decimal | np.number) and not isinstance(value, bool)
    return float(value) if is_number and abs(value) < 1e300 else np.nan  # type: ignore[arg-type]


def _hashable(value: object) -> object:
    return str(value) if isinstance(value, list | dict | np.ndarray) else value
