"""What is checked before a fit, and in each later file."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from eddss_core import wording
from eddss_core.data import targets
from eddss_core.data.findings import Finding, Source, Topic, about_rows, file_rows, listed
from eddss_core.data.leaks import find_leaks
from eddss_core.data.limits import MIN_DECIDED
from eddss_core.data.scale import OPEN
from eddss_core.data.schema import Schema, Target

if TYPE_CHECKING:
    from eddss_core.data.layout import Layout

_SAMPLE = 5000
_OFF_SCALE_REMEDY = "add the level, or say what to do with them (off_scale)"


def check_claims(claims: pd.DataFrame, schema: Schema, candidates: Sequence[str]) -> list[Finding]:
    """The findings on typed training claims. Topics "leak" and "useless" name the `candidates` to leave out."""
    ranks = {target.column: targets.uncapped_ranks(claims, target) for target in schema.targets}
    findings = [finding for finding, _ in flagged_rows(claims, schema, fitting=True)]
    if too_few := [each for target in schema.targets for each in _check_size(claims, target)]:
        return findings + too_few

    requests = {target.requested for target in schema.targets}
    suspects = [name for name in candidates if name not in requests and name not in schema.keep]
    decided = np.flatnonzero(targets.is_decided(claims, schema))
    useless = {name: why for name in suspects if (why := _useless(name, claims[name].iloc[decided]))}
    usable = [name for name in candidates if name not in useless]
    # A leak that was put back is still found, or its partner in a ratio would take the blame.
    found = find_leaks(claims, schema, ranks, usable, requests)
    leaks = {name: why for name, why in found.items() if name not in schema.keep}
    findings += [Finding("leak", f"left out, as {why}", name) for name, why in leaks.items()]
    findings += [Finding("useless", f"left out, as {why}", name) for name, why in useless.items()]
    if len(leaks) == len(usable):
        left_out = f" ({listed([*leaks, *useless], 8)} left out; put one back (keep))" if candidates else ""
        findings.append(Finding("size", f"no column is left to learn from{left_out}", blocking=True))
    return findings


def check_later(claims: pd.DataFrame, layout: "Layout") -> list[Finding]:
    """The findings on conformed claims that are scored or added to a market."""
    findings = [*Source.of(claims).findings, *(finding for finding, _ in flagged_rows(claims, layout.schema))]
    for column, known in layout.categories.items():
        unseen = (
            claims[column].notna() & ~claims[column].isin(known) if len(claims) >= 20 else pd.Series([False])
        )
        if unseen.mean() > 0.5:
            examples = listed(claims[column][unseen].unique()[:3])
            text = f"{wording.percent(unseen.mean())} of the values are new to the model: {examples}"
            findings.append(Finding("unseen", text, column, int(unseen.sum())))
    return findings


def flagged_rows(
    claims: pd.DataFrame, schema: Schema, fitting: bool = False
) -> Iterator[tuple[Finding, np.ndarray]]:
    """The findings that concern some of the claims, each with the mask of those claims."""
    for topic, column, mask, text, blocks_fit in _row_checks(claims, schema):
        if mask.any():
            blocking = fitting and blocks_fit
            remedy = _OFF_SCALE_REMEDY if blocking else "not learned from"
            values = listed(claims[column][mask].unique())
            text = f"{wording.count(int(mask.sum()))} {text.format(values=values, remedy=remedy)}"
            yield about_rows(topic, text, column, file_rows(claims, mask), blocking), mask


def _row_checks(claims: pd.DataFrame, schema: Schema) -> Iterator[tuple[Topic, str, np.ndarray, str, bool]]:
    if schema.id:
        repeated = (claims[schema.id].duplicated(keep="last") & claims[schema.id].notna()).to_numpy()
        text = "with an id that a later row has too: {values}; keep one row for each claim"
        yield "duplicates", schema.id, repeated, text, True
    for target in schema.targets:
        recorded, refuse = target.paid or target.column, target.off_scale == "refuse"
        for column, final in ((recorded, False), (target.final, True)):
            if column:
                off = targets.off_scale(claims, target, final)
                yield "off_scale", column, off, "decided off the scale: {values}; {remedy}", refuse
        above = targets.uncapped_ranks(claims, target) > targets.caps(claims, target)
        yield "above_request", recorded, above, "decided above the request; taken as granted in full", False
        amounts = targets.amounts(claims, target)
        if target.amount:
            odd = targets.absurd(amounts) | (amounts < 0)
            yield "amounts", target.amount, odd, "with an absurd amount: {values}; never automated", False
        if target.paid:
            paid = claims[target.paid].to_numpy()
            baseless, excess = ~np.isnan(paid) & ~(amounts > 0), (paid > amounts) & (amounts > 0)
            yield "amounts", target.paid, baseless, "closed without an amount claimed; {remedy}", False
            yield (
                "above_request",
                target.paid,
                excess,
                "paid above the amount; taken as granted in full",
                False,
            )


def _check_size(claims: pd.DataFrame, target: Target) -> Iterator[Finding]:
    ranks = targets.ranks(claims, target)
    decided = ranks[ranks != OPEN]
    if len(decided) < MIN_DECIDED:
        text = (
            f"there are decisions on {wording.count(len(decided))}, and a model needs at least {MIN_DECIDED}"
        )
        yield Finding("size", text, target.column, blocking=True)
    elif decided.min() == decided.max():
        level = target.scale.labels[decided[0]]
        text = f'every decision is "{level}"; a model needs claims decided on at least two levels'
        yield Finding("size", text, target.column, blocking=True)


def _useless(name: str, cells: pd.Series) -> str:
    """Why a column of decided claims has nothing to teach; empty if it may have."""
    sample = cells.iloc[:: len(cells) // _SAMPLE + 1]
    distinct = sample.nunique(dropna=False)
    if distinct == 1 and cells.nunique(dropna=False) == 1:
        return f"it is {'blank' if pd.isna(cells.iloc[0]) else 'the same'} in every decided claim"
    filled = sample.dropna()
    if len(filled) < 20 or distinct < 0.5 * len(filled):
        return ""
    if cells.dtype == "str":
        if filled.str.count(" ").mean() >= 4:
            return "it is free text"
        return "it differs in nearly every claim, like an id" if is_unique(cells) else ""
    if cells.dtype == float and distinct == len(sample) and not (filled % 1).any():
        steps = np.diff(np.sort(cells.to_numpy()))
        return "it numbers the claims, like an id" if steps.min() > 0 and np.median(steps) == 1 else ""
    return ""


def is_unique(cells: pd.Series) -> bool:
    """Whether nearly all filled cells differ."""
    return cells.nunique() >= 0.9 * max(cells.count(), 1)
