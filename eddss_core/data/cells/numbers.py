"""Numbers as people write them: "1.149,82 €", "$1,149.82", "50 %", "(12.50)"."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

CURRENCIES = {
    "€": "€",
    "EUR": "€",
    "$": "$",
    "US$": "$",
    "USD": "$",
    "£": "£",
    "GBP": "£",
    "¥": "¥",
    "CHF": "CHF",
}
_UNIT = r"(?:[€$£¥%]|US\$|EUR|USD|GBP|CHF|km|mi|miles|kg|kW)"
_DRESSED = (
    rf"^(?P<sign>[-−–+(]?) ?(?P<before>{_UNIT}?) ?(?P<inner>[-−–(]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)(?:\.|[.,]-+)?"
    rf" ?(?P<after>{_UNIT}?)(?P<closing>[-)]?)$"
)
_DIGITS = {
    ".": r"^(?:\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?(?:[eE][-+]?\d+)?$",
    ",": r"^(?:\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?(?:[eE][-+]?\d+)?$",
}
_POINT_ONLY = r"(?:^-?0|\d{4}|^-?)\.|\.(?:\d{1,2}|\d{4,})$"


MAYBE_NUMBER = re.compile(rf"\W*{_UNIT}?\W*\d")


def read_numbers(text: pa.Array) -> tuple[dict[str, np.ndarray], str]:
    """The values under each decimal mark, NaN where a cell is no number under it, and the cells' unit.

    Where cells differ in their unit, only those in the commonest one are numbers.
    """
    with suppress(pa.ArrowInvalid):
        plain = _floats(text)
        if not pc.any(pc.match_substring(text, ".")).as_py():
            return {".": plain, ",": plain}, ""
        if pc.any(pc.match_substring_regex(text[:256], _POINT_ONLY)).as_py():
            return {".": plain, ",": np.full(len(text), np.nan)}, ""

    sign, before, inner, digits, after, closing = pc.extract_regex(
        pc.utf8_normalize(text, "NFKC"), _DRESSED
    ).flatten()
    signs = pc.binary_join_element_wise(sign, inner, closing, pa.scalar("", text.type))
    factor = np.where(
        matches(signs, r"^\+?$"), 1.0, np.where(matches(signs, r"^(?:[-−–]|\(\))$"), -1, np.nan)
    )
    written = (
        pc.binary_join_element_wise(before, after, pa.scalar("", text.type)).fill_null("").dictionary_encode()
    )
    units = np.array([CURRENCIES.get(unit, unit) for unit in written.dictionary.to_pylist()])[written.indices]
    names, counts = np.unique(units[units != ""], return_counts=True)
    unit = str(names[counts.argmax()]) if len(names) else ""
    factor[(units != "") & (units != unit)] = np.nan
    return {mark: factor * _under(digits, mark) for mark in _DIGITS}, unit


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Whether each cell holds the regular expression."""
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def _under(digits: pa.Array, mark: str) -> np.ndarray:
    valid = pc.if_else(matches(digits, _DIGITS[mark]), digits, None)
    return _floats(
        pc.replace_substring(pc.replace_substring_regex(valid, rf"[^\deE+\-{mark}]", ""), ",", ".")
    )


def _floats(text: pa.Array) -> np.ndarray:
    values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values)
