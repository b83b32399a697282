"""What the model sees of a claim, and how people read it."""

from typing import Any

import numpy as np
import pandas as pd

from eddss_core import wording
from eddss_core.data.layout import Layout
from eddss_core.data.spelling import as_text

EPOCH = pd.Timestamp("2000-01-01")
_DAY = pd.Timedelta(days=1)


def feature_table(claims: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The features of conformed claims, in the layout's order, as float64 or text.

    Dates become days before the claim's date, or days since 2000 where claims have no date.
    """
    table = claims[list(layout.features)]
    for column in layout.date_features:
        day = claims[column].dt.normalize()
        span = claims[layout.schema.date].dt.normalize() - day if layout.schema.date else day - EPOCH
        table[column] = span / _DAY
    return table


def claims_from(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Claims whose feature table is `table`, with a made-up claim date where one is needed."""
    claims = table.copy()
    for column in layout.date_features:
        days = pd.to_timedelta(table[column].round(), unit="D")
        claims[column] = EPOCH - days if layout.schema.date else EPOCH + days
    if layout.date_features and layout.schema.date:
        claims[layout.schema.date] = EPOCH
    return claims


def claim_ids(claims: pd.DataFrame, layout: Layout) -> np.ndarray:
    """Each conformed claim's id as text. Without one, a digest of its features and date stands in."""
    schema = layout.schema
    given = claims[schema.id] if schema.id else pd.Series(None, index=claims.index, dtype="str")
    ids, absent = given.to_numpy(dtype=object, copy=True), given.isna().to_numpy()
    if absent.any():
        ids[absent] = digest_ids(digests(claims[absent], layout))
    return ids


def digests(claims: pd.DataFrame, layout: Layout) -> np.ndarray:
    """A 64-bit digest of each conformed claim's features and date."""
    columns = sorted(filter(None, [*layout.features, layout.schema.date]))
    return pd.util.hash_pandas_object(claims[columns], index=False).to_numpy()


def fingerprints(claims: pd.DataFrame, layout: Layout) -> np.ndarray:
    """64 bits by which each conformed claim is known again. They cover its features too, so they give no id away."""
    return digests(claims, layout) ^ pd.util.hash_array(claim_ids(claims, layout))


def digest_ids(found: np.ndarray, earlier: np.ndarray | int = 0) -> list[str]:
    """Digests as ids. Identical claims are numbered, after the `earlier` ones with the same digest."""
    repeats = pd.Series(found).groupby(found).cumcount().to_numpy() + earlier
    return [
        f"{digest:016x}-{repeat + 1}" if repeat else f"{digest:016x}"
        for digest, repeat in zip(found.tolist(), repeats.tolist(), strict=True)
    ]


def feature_name(layout: Layout, column: str) -> str:
    """The feature's name as people read it."""
    return layout.schema.name(column)


def describe(layout: Layout, column: str, value: Any) -> str:
    """A value of the feature table as people read it, such as "84,200", "50 %" or "12 days earlier"."""
    if pd.isna(value):
        return "not given"
    if layout.kinds[column] == "category" or isinstance(value, str | pd.Timestamp):
        return as_text(value)
    schema = layout.schema
    if layout.kinds[column] == "date":
        days = round(value)
        if not schema.date:
            return as_text(EPOCH + days * _DAY)
        return (
            f"{wording.count(abs(days), 'day')} {'earlier' if days > 0 else 'later'}" if days else "same day"
        )
    if any(column == target.amount for target in schema.targets):
        return wording.money(value, schema.currency, digits=0 if value == round(value) else 2)
    if any(column == target.requested and target.scale.is_percent for target in schema.targets):
        return f"{value:g} %"
    if value == round(value):
        # Four digits may be a year, so they get no separator.
        return f"{value:.0f}" if 1000 <= value < 10_000 else wording.number(value)
    return f"{value:.3g}" if abs(value) < 1 else wording.number(value, 2).rstrip("0").rstrip(".")
