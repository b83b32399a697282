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


def check_claims(claims: pd.DataFrame, schema: Schema, candidates: Sequence[str]) -> list[Finding]:
    """The findings on typed training claims. Topics "leak" and "useless" name the `candidates` to leave out."""
    ranks = {target.column: targets.uncapped_ranks(claims, target) for target in schema.targets}
    findings = list(_check_rows(claims, schema, fitting=True))
    if too_few := [found for target in schema.targets for found in _check_size(claims, target)]:
        return findings + too_few

    kept = {*schema.keep, *(target.requested for target in schema.targets)}
    suspects = [name for name in candidates if name not in kept]
    decided = np.flatnonzero(np.any([rank != OPEN for rank in ranks.values()], axis=0))
    useless = {name: why for name in suspects if (why := _useless(name, claims[name].iloc[decided]))}
    usable = [name for name in candidates if name not in useless]
    leaks = find_leaks(claims, schema, ranks, usable, kept)
    findings += [Finding("leak", f"left out, as {why}", name) for name, why in leaks.items()]
    findings += [Finding("useless", f"left out, as {why}", name) for name, why in useless.items()]
    if len(leaks) == len(usable):
        left_out = (
            f" ({listed([*leaks, *useless], 8)} left out; `keep` puts a column back)" if candidates else ""
        )
        findings.append(Finding("size", f"no column is left to learn from{left_out}", blocking=True))
    return findings


def check_later(claims: pd.DataFrame, layout: "Layout") -> list[Finding]:
    """The findings on conformed claims that are scored or added to a market."""
    return [*Source.of(claims).findings, *_check_rows(claims, layout.schema, fitting=False)]


def repeated_ids(claims: pd.DataFrame, column: str) -> np.ndarray:
    """Whether a later row has the same id."""
    return (claims[column].duplicated(keep="last") & claims[column].notna()).to_numpy()


def _check_rows(claims: pd.DataFrame, schema: Schema, fitting: bool) -> Iterator[Finding]:
    def report(
        topic: Topic, column: str, mask: np.ndarray, text: str, blocking: bool = False
    ) -> list[Finding]:
        if not mask.any():
            return []
        facts = {"claims": wording.count(int(mask.sum())), "values": listed(claims[column][mask].unique())}
        return [about_rows(topic, text.format(**facts), column, file_rows(claims, mask), blocking)]

    if schema.id:
        text = "{claims} with an id that a later row has too: {values}; each claim needs an id of its own"
        yield from report("duplicates", schema.id, repeated_ids(claims, schema.id), text, fitting)
    for target in schema.targets:
        recorded = target.paid or target.column
        refuse = fitting and target.off_scale == "refuse"
        remedy = (
            'add the level, or set `off_scale` to "nearest" or "skip"' if refuse else "taken as undecided"
        )
        for column, final in ((recorded, False), (target.final, True)):
            if column:
                text = f"{{claims}} decided off the scale: {{values}}; {remedy}"
                yield from report("off_scale", column, targets.off_scale(claims, target, final), text, refuse)
        ranks, amounts = targets.uncapped_ranks(claims, target), targets.amounts(claims, target)
        text = "{claims} decided above the request; taken as granted in full"
        yield from report("above_request", recorded, ranks > targets.caps(claims, target), text)
        if target.amount:
            text = "{claims} with an absurd amount: {values}; such claims always go to review"
            yield from report("amounts", target.amount, targets.absurd(amounts), text)
            text = "{claims} with a negative amount: {values}; such claims always go to review"
            yield from report("amounts", target.amount, amounts < 0, text)
        if target.paid:
            paid = claims[target.paid].to_numpy()
            text = "{claims} with a payment but no amount to take a share of; taken as undecided"
            yield from report("amounts", target.paid, ~np.isnan(paid) & ~(amounts > 0), text)
            text = "{claims} paid above the amount; taken as granted in full"
            yield from report("above_request", target.paid, (paid > amounts) & (amounts > 0), text)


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
