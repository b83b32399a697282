"""What the user can do about a finding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from eddss_core.data import targets
from eddss_core.data.checks import flagged_rows
from eddss_core.data.findings import Finding, Source
from eddss_core.data.layout import Layout, conform
from eddss_core.data.limits import MAX_LEVELS
from eddss_core.data.schema import Schema
from eddss_core.data.spelling import as_text


@dataclass(frozen=True)
class Fix:
    """The schema to go on with, and the index of the claims to leave out."""

    label: str
    schema: Schema
    without: tuple[Any, ...] = ()


def fixes(finding: Finding, claims: pd.DataFrame, layout: Layout) -> Iterator[Fix]:
    """The fixes for a finding of `survey` or `check_later`, the likeliest first."""
    schema, column = layout.schema, finding.column or ""

    def leaving_out(label: str) -> Fix:
        masks = [
            mask for found, mask in flagged_rows(conform(claims, layout), schema) if _same(found, finding)
        ]
        return Fix(label, schema, tuple(claims.index[masks[0]]))

    match finding.topic:
        case "leak" | "useless":
            yield Fix("Put back", replace(schema, keep=[*schema.keep, column]))
        case "stray" if unread := Source.of(claims).unread.get(column):
            if left := tuple(claims.index.intersection(unread)):
                yield Fix("Leave these claims out", schema, left)
        case "stray" if column not in schema.role_kinds:
            yield Fix("Read as text", replace(schema, kinds={**schema.kinds, column: "category"}))
        case "duplicates":
            yield leaving_out("Keep the last row of each id")
            yield Fix("These are different claims", replace(schema, id=None, ignore=[*schema.ignore, column]))
        case "amounts" | "above_request":
            yield leaving_out("Leave these claims out")
        case "off_scale" if finding.blocking:
            yield from _for_off_scale(column, claims, layout)


def _for_off_scale(column: str, claims: pd.DataFrame, layout: Layout) -> Iterator[Fix]:
    schema = layout.schema
    target = next(each for each in schema.targets if column in (each.column, each.paid, each.final))
    table = conform(claims, layout)
    extra = table[column][targets.off_scale(table, target, final=column == target.final)].unique().tolist()
    if not target.scale.is_text and column != target.paid:
        yield Fix("Round to the nearest level", schema.with_target(target.column, off_scale="nearest"))
        levels = sorted([*target.scale.levels, *(int(level) if level % 1 == 0 else level for level in extra)])
        if len(levels) <= MAX_LEVELS:
            yield Fix("Add as levels", schema.with_target(target.column, levels=levels))
    elif column == target.column:
        words = [*(target.undecided or ()), *map(as_text, extra)]
        yield Fix("These claims are still open", schema.with_target(target.column, undecided=words))
    yield Fix("Do not learn from them", schema.with_target(target.column, off_scale="skip"))


def _same(one: Finding, other: Finding) -> bool:
    return (one.column, one.text) == (other.column, other.text)
