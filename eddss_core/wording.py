"""Numbers as people read them, the same on every page and in every report."""

import math

MISSING = "–"


def percent(share: float, digits: int = 0, *, signed: bool = False) -> str:
    """0.125 as "12.5 %"."""
    return MISSING if math.isnan(share) else f"{number(100 * share, digits, signed=signed)} %"


def money(amount: float, currency: str = "", digits: int = 0, *, signed: bool = False) -> str:
    """1149.82 as "1,150 €"."""
    return MISSING if math.isnan(amount) else f"{number(amount, digits, signed=signed)} {currency}".rstrip()


def number(value: float, digits: int = 0, *, signed: bool = False) -> str:
    """A number with thousands separators, and no sign on what rounds to zero."""
    if math.isnan(value):
        return MISSING
    return f"{value:{'+' if signed and round(value, digits) else ''}z,.{digits}f}"


def count(n: int, noun: str = "claim") -> str:
    """ "1 claim", "2,400 claims"."""
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"
