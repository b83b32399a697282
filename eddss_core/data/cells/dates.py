"""Dates as people write them: "2024-03-05", "5.3.24", "3/5/2024 2:30 PM", "5 March 2024", "Mar-2024"."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eddss_core.data.cells.numbers import matches

NAT = np.datetime64("NaT", "us")
_MONTHS = [
    "jan january januar",
    "feb february februar",
    "mar march mär märz mrz",
    "apr april",
    "may mai",
    "jun june juni",
    "jul july juli",
    "aug august",
    "sep sept september",
    "oct october okt oktober",
    "nov november",
    "dec december dez dezember",
]
_MONTH_OF = {name: month for month, names in enumerate(_MONTHS, 1) for name in names.split()}
_PART, _GAP = r"\d{1,4}|[a-zä]{3,9}", r"(?:st|nd|rd|th)?[-/., ]+"
_DATE = (
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<a>{_PART}){_GAP}(?P<b>{_PART})(?:{_GAP}(?P<c>\d{{1,4}}))?"
    r"(?:[ t,]+(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?$"
)


MAYBE_DATE = re.compile(rf"\d+\D+\d|(?:{'|'.join(_MONTH_OF)}|mon|tue|wed|thu|fri|sat|sun).*\d", re.IGNORECASE)


def read_dates(text: pa.Array) -> dict[bool, np.ndarray]:
    """The moments with the day first (True) and the month first (False), NaT where a cell is no date so.

    Times are kept as written, without their zone. Years outside 1800 to 2199 are typing errors or placeholders.
    """
    with suppress(pa.ArrowInvalid):
        return dict.fromkeys(
            (True, False), plausible(text.cast("timestamp[us]").to_numpy(zero_copy_only=False))
        )

    *parts, hour, minute, second, half = pc.extract_regex(pc.utf8_lower(text), _DATE).flatten()
    a, b, c = map(_value, parts)
    month_a, month_b = map(_month, parts[:2])
    long_a = matches(parts[0], r"^\d{4}$") & ~matches(text, r"^\d+[., ]+\d+$|^\d+[-/]\d$")
    last = np.where(np.isnan(c), b, c)
    digits = np.where(np.isnan(c), *(pc.utf8_length(part).fill_null(0).to_numpy() for part in parts[1:]))
    year = np.select([digits == 4, digits == 2], [last, last + np.where(last < 69, 2000, 1900)], np.nan)

    hours = np.where(matches(half, "m"), _value(hour) % 12 + 12 * matches(half, "p"), _value(hour))
    seconds = np.nan_to_num(3600 * hours + 60 * _value(minute)) + np.nan_to_num(_value(second))
    forms = [long_a, month_a > 0, month_b > 0]

    def moments(day: np.ndarray, month: np.ndarray) -> np.ndarray:
        return _compose(
            np.select(
                forms, [a, year, np.where(np.isnan(c), np.nan, year)], np.where(np.isnan(c), np.nan, year)
            ),
            np.select(forms, [np.fmin(b, month_b), month_a, month_b], month),
            np.select(forms, [np.nan_to_num(c, nan=1), np.where(np.isnan(c), 1, b), a], day),
            seconds,
        )

    return {True: moments(a, b), False: moments(b, a)}


def from_digits(values: np.ndarray) -> np.ndarray:
    """The dates that numbers such as 20240305 stand for; NaT for other numbers."""
    return _compose(values // 10_000, values // 100 % 100, values % 100, 0 * values)


def from_serials(values: np.ndarray) -> np.ndarray:
    """The dates that a spreadsheet's day numbers stand for, from 1954 to 2091; NaT for other numbers."""
    known = (values >= 20_000) & (values < 70_000)
    seconds = np.round(np.where(known, values, 0) * 86_400).astype("m8[s]")
    return np.where(known, np.datetime64("1899-12-30", "us") + seconds, NAT)


def plausible(moments: np.ndarray) -> np.ndarray:
    """The moments, with NaT for those outside 1800 to 2199."""
    return np.where((moments >= np.datetime64("1800")) & (moments < np.datetime64("2200")), moments, NAT)


def _compose(year: np.ndarray, month: np.ndarray, day: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    known = (year > 0) & (year < 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (seconds < 86_400)
    months = np.where(known, 12 * (year - 1970) + month - 1, 0).astype(int).astype("M8[M]")
    days = months + np.where(known, day - 1, 0).astype(int).astype("m8[D]")
    moments = days + np.round(np.where(known, seconds, 0) * 1e6).astype(int).astype("m8[us]")
    return plausible(np.where(known & (days.astype("M8[M]") == months), moments, NAT))


def _value(part: pa.Array) -> np.ndarray:
    return pc.if_else(matches(part, r"^\d"), part, None).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _month(part: pa.Array) -> np.ndarray:
    found = pc.index_in(part, pa.array(list(_MONTH_OF), part.type)).fill_null(-1).to_numpy()
    return np.array([*_MONTH_OF.values(), np.nan])[found]
