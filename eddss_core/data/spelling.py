"""When two spellings mean the same header or the same value."""

import re
import unicodedata
from datetime import datetime
from functools import lru_cache

import numpy as np

YES_NO = {
    **dict.fromkeys(("yes", "true", "y", "ja", "wahr"), "Yes"),
    **dict.fromkeys(("no", "false", "n", "nein", "falsch"), "No"),
}
BLANK = ("", "-", "--", "–", "—", "n/a", "n.a.", "#n/a", "#nv", "null", "nan", "<na>", "\\n")
"""What stands for a missing value, in lower case."""
NO_VALUE = (*BLANK, "na", "none", "nat", "?", ".", "k.a.")
"""What does so among numbers and dates. Among words, NA is Namibia and None may be a level."""
_TYPED = str.maketrans("‘’“”–—", "''\"\"--")
_NUMERAL = re.compile(r"\d+(\.\d+)?")


def folded(text: str) -> str:
    """The text without case, spacing, typographic quotes and dashes, or a closing full stop."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_TYPED)
    return "".join(plain.split()).removesuffix(".")


@lru_cache(maxsize=4096, typed=True)
def header_key(header: object) -> str:
    """What "Claim No", "claim_no" and "CLAIM-NO" have in common."""
    return folded(str(header)).replace("_", "").replace("-", "")


def value_key(value: object) -> str:
    """What "Yes" and "TRUE" have in common, or "0042" and the 42 that a spreadsheet makes of it."""
    key = folded(as_text(value))
    if _NUMERAL.fullmatch(key):
        return (key.rstrip("0").rstrip(".") if "." in key else key).lstrip("0") or "0"
    return YES_NO.get(key, key)


def as_text(value: object) -> str:
    """A cell as people would type it: 42.0 is "42", and midnight is not written out."""
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    if isinstance(value, float | np.floating):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def words(header: str) -> list[str]:
    """The words of a header in lower case: "claimNo" and "Claim no." both give ["claim", "no"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())
