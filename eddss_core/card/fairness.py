"""Whether some claims are served worse than others."""

from functools import partial

import pandas as pd

from eddss_core.card.section import Section, listed, on_scale, with_interval
from eddss_core.charts.evidence import interval_chart
from eddss_core.data.features import describe
from eddss_core.data.scale import Scale
from eddss_core.evaluation import cohorts
from eddss_core.evaluation.trial import Trial
from eddss_core.evaluation.weak_spots import weak_spots
from eddss_core.explanation.rules import conditions, merged
from eddss_core.model.remembering import remembered
from eddss_core.wording import money, number, percent

_SHARES = {"agreement": "Agreement", "automation": "Could be automated", "coverage": "Set holds the decision"}
_FINDINGS = {
    "gap": {
        -1: "Next to the experts, the model leans further towards {lowest} for",
        1: "Next to the experts, the model leans further towards {highest} for",
    },
    "agreement": {-1: "It agrees less often on"},
    "coverage": {-1: "Its prediction sets hold the decision less often on"},
    "automation": {-1: "Fewer claims could be automated for"},
}
"""For each figure, what to say about groups that are clearly below (-1) or above (1) the others."""
_NAMED = 3
_LARGE = 30
"""Groups of fewer claims are not quoted as the lowest or highest, which they would often be by chance."""


@remembered
def group_columns(trial: Trial) -> list[str]:
    """The columns that claims can be grouped by. Categories that the model does not see come first."""
    table, layout = trial.columns, trial.model.layout

    def order(column: str) -> tuple[bool, ...]:
        groupable = 2 <= table[column].nunique() <= 2 * cohorts.MOST_GROUPS
        telling = column in [*layout.schema.outcomes, *layout.left_out]
        return telling, not groupable, column in layout.features, pd.api.types.is_numeric_dtype(table[column])

    return sorted(table, key=order)


@remembered
def groups(trial: Trial, column: str, by: str) -> Section:
    layout, scale, values = trial.model.layout, trial.held_out[column].scale, trial.columns[by]
    is_number = by in layout.features and pd.api.types.is_numeric_dtype(values)
    grouped = cohorts.groups(values, partial(describe, layout, by)) if is_number else cohorts.groups(values)
    figures = cohorts.by_claim(trial, column)
    table, name = cohorts.cohorts(figures, grouped), layout.schema.name(by)

    if "payout" in table:
        granted, experts, title = "payout", "expert_payout", "Mean payout"
        show = partial(money, currency=layout.schema.currency)
    else:
        granted, experts, title = "prescribed", "granted", "Mean prescription"
        title += f" ({scale.unit} from {scale.labels[0]})" * scale.is_text
        show = partial(on_scale, scale=scale)
    panels = {granted: title, "gap": f"Model minus experts ({scale.unit})", **_SHARES}
    stacked = partial(with_interval, table, gap="\n")
    shown = {
        "Group": table.index,
        "Claims": [number(claims) for claims in table["claims"]],
        title: stacked(granted, show),
        "By the experts": [show(mean) for mean in table[experts]],
        panels["gap"]: stacked("gap", partial(on_scale, scale=scale, signed=True)),
    } | {words: stacked(share) for share, words in _SHARES.items()}
    findings = _findings(figures, grouped, scale) or [
        "No group is served worse than the others by more than chance explains."
    ]
    if len(large := table[table["claims"] >= _LARGE].sort_values(granted)) > 1:
        low, high = (
            f"{show(row[granted])} for “{group}” (experts: {show(row[experts])})"
            for group, row in large.iloc[[0, -1]].iterrows()
        )
        findings.append(f"{title} runs from {low} to {high}.")
    return Section(
        f"Groups by {name}",
        " ".join(findings),
        "Intervals are 95 % (Wilson for shares, Student for means), and dotted lines mark all claims together. "
        "The verdict comes from permutation tests that allow for all groups and figures. The yardstick is the "
        "experts: a bias of theirs that the model has learned shows in what groups get, and not as a gap.",
        table.reset_index(names="group"),
        pd.DataFrame(shown),
        interval_chart(table, panels, figures.mean(), tuple(_SHARES)),
    )


def _findings(figures: pd.DataFrame, grouped: pd.Categorical, scale: Scale) -> list[str]:
    findings, means = [], figures.groupby(grouped).mean()
    for figure, openings in _FINDINGS.items():
        sides = cohorts.standing_out(figures[figure], grouped, len(_FINDINGS))
        show = percent if figure in _SHARES else lambda gap: f"{on_scale(gap, scale, True)} {scale.unit}"
        for side, opening in openings.items():
            named = [
                f"“{group}” ({show(mean)})"
                for group, mean in means.loc[sides.index[sides == side], figure].items()
            ]
            more = [f"{len(named) - _NAMED} more"] * (len(named) > _NAMED)
            words = opening.format(lowest=scale.labels[0], highest=scale.labels[-1])
            findings += [f"{words} {listed(named[:_NAMED] + more)}."] if named else []
    return findings


@remembered
def weakest(trial: Trial, column: str) -> Section:
    title, agrees = "Weak spots", trial.agrees(column)
    tests, passes = conditions(trial.held_out)
    table = weak_spots(passes, agrees)
    table = table[table["confirmed"] | (table["agreement"] < agrees.mean())]
    if table.empty:
        return Section(title, "The held-out claims show no segment with more misses than the rest.")
    schema = trial.model.schema
    table["conditions"] = [
        " and ".join(test.describe(schema) for test in merged([tests[t] for t in each]))
        for each in table["conditions"]
    ]
    worst, overall = table.iloc[0], percent(agrees.mean())
    verdict = f"No segment is confirmed to be worse than the average agreement of {overall}."
    if worst["confirmed"]:
        verdict = (
            f"The model is weakest where {worst['conditions']}. That is {percent(worst['share'], 1)} of claims, "
            f"and it agrees with the expert on {percent(worst['agreement'])} of them, against {overall} overall."
        )
    shown = {
        "Segment": table["conditions"],
        "Share of claims": [percent(share, 1) for share in table["share"]],
        "Agreement": with_interval(table, "agreement"),
        "Confirmed": table["confirmed"].map({True: "Yes", False: "No"}),
    }
    method = (
        "Segments of one or two conditions are searched for on half of the claims. Agreement is measured, and "
        "tested against the average, on the other half, so that the search cannot exaggerate it."
    )
    return Section(title, verdict, method, table, pd.DataFrame(shown))
