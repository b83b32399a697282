"""The model card: every section in one HTML file that loads nothing from outside."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from importlib.metadata import version

import pandas as pd

from eddss_core.card import drivers, explanations, fairness, provenance, quality, uncertainty
from eddss_core.card.section import Section, once
from eddss_core.data.exporting import to_csv
from eddss_core.errors import EddssError
from eddss_core.evaluation.peers import rivals
from eddss_core.evaluation.trial import Trial
from eddss_core.progress import Progress, silent
from eddss_core.reporting import render

_UP_CLOSE = 2
_GROUPINGS = 2
_CHAPTERS_A_TARGET = 5


@once
def model_card(
    trial: Trial, name: str, groups: tuple[str, ...] = (), full: bool = False, *, progress: Progress = silent
) -> str:
    """The card of the model called `name`, with the groups of the columns `groups`, or of the likeliest ones.

    A `full` one adds the comparisons with other methods and with Kernel SHAP.
    """
    for column in groups:
        if column not in trial.columns:
            raise EddssError(f"claims can be grouped by {', '.join(trial.columns)} only", column=column)
    groups = groups or tuple(fairness.group_columns(trial)[:_GROUPINGS])
    chapters: dict[str, list[Section]] = {}

    def report(share: float, doing: str) -> None:
        progress((len(chapters) + share) / (2 + _CHAPTERS_A_TARGET * len(trial.model.targets)), doing)

    chapters["The model"] = [provenance.data_used(trial), provenance.strategy_used(trial)]
    chapters["Which uncertainty to trust"] = list(_measures(trial, report))
    for column in trial.model.targets:
        for heading, sections in _about(trial, column, groups, full, report):
            chapters[f"{trial.model.schema.name(column)}: {heading}"] = sections
    return render(
        "model_card.html",
        name=name,
        headline=quality.headline(trial),
        chapters=chapters,
        link=_link,
        today=date.today(),
        version=version("eddss"),
    )


def _link(table: pd.DataFrame) -> str:
    return f"data:text/csv;base64,{b64encode(to_csv(table)).decode()}"


def _measures(trial: Trial, progress: Progress) -> Iterator[Section]:
    found = uncertainty.contests(trial, progress=progress)
    if not found:
        yield uncertainty.NOTHING_TO_FIND
        return
    yield uncertainty.ratios(trial, next(iter(found)))
    for goal, contest in found.items():
        for section in (
            uncertainty.curves(contest, goal, *uncertainty.extremes(contest)),
            uncertainty.rank_test(contest, goal),
            uncertainty.recommendation(contest, goal),
        ):
            yield replace(section, title=f"{uncertainty.GOALS[goal]}: {section.title.lower()}")


def _about(
    trial: Trial, column: str, groups: tuple[str, ...], full: bool, progress: Progress
) -> Iterator[tuple[str, list[Section]]]:
    sections = [quality.comparison(trial, column, rivals(trial, column, full), progress=progress)]
    sections += [part(trial, column) for part in (quality.confusion, quality.calibration, quality.over_time)]
    yield "quality", sections

    leading = drivers.effects(trial, column, progress=progress).importance.index[:_UP_CLOSE]
    sections = [drivers.importance(trial, column), drivers.directions(trial, column)]
    sections += [drivers.dependence(trial, column, feature) for feature in leading]
    yield "what drives it", [*sections, drivers.rules(trial, column), drivers.typical(trial, column)]

    yield "kinds of uncertainty", [uncertainty.parts(trial, column), uncertainty.forms(trial, column)]

    checks = [explanations.stability, explanations.faithfulness, *[explanations.kernel_agreement] * full]
    yield "explanations", [check(trial, column, progress=progress) for check in checks]

    sections = [fairness.groups(trial, column, by) for by in groups]
    yield "fairness and weak spots", [*sections, fairness.weakest(trial, column)]
