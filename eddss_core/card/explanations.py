"""Whether the explanations can be relied on."""

from dataclasses import asdict

import pandas as pd

from eddss_core.card.section import Section, on_scale, once
from eddss_core.charts.evidence import curve_chart
from eddss_core.evaluation.trial import Trial
from eddss_core.explanation import quality
from eddss_core.progress import Progress, silent
from eddss_core.wording import count, number, percent

_TELLING = 3
"""How many reasons a reader takes in."""


@once
def stability(trial: Trial, column: str, *, progress: Progress = silent) -> Section:
    title, fields = "Do they hold still?", trial.sample(trial.explained // 4)
    found = quality.stability(trial.model, fields, column, trial.strategy, progress=progress)
    if found is None:
        return Section(title, "These claims have no number that could change by a tiny amount.")
    table = pd.DataFrame({"other_facts": found.top_changed, "other_facts_or_order": found.order_changed})
    shown = table.map(percent).set_axis(["are other facts", "are other facts, or in another order"], axis=1)
    return Section(
        title,
        f"When a claim's numbers change by a tiny amount, its {_TELLING} weightiest facts stay the same in "
        f"{percent(1 - found.top_changed[_TELLING])} of {count(len(fields))} tried.",
        "Each number moves up or down by 2 % of its interquartile range, in whole steps if it is a count, "
        f"and the claim is explained again. The mean Lipschitz estimate is {number(found.lipschitz, 2)}.",
        table.assign(lipschitz=found.lipschitz).reset_index(names="top"),
        shown.rename(index="the top {}".format).reset_index(names="Claims on which"),
    )


@once
def faithfulness(trial: Trial, column: str, *, progress: Progress = silent) -> Section:
    fields, scale = trial.sample(trial.explained // 5), trial.held_out[column].scale
    table = quality.deletion_curves(trial.model, fields, column, trial.strategy, progress=progress)
    curves = table.set_index("removed")
    removed = min(_TELLING, max(curves.index[-1] // 2, 1))
    named, others = curves.loc[removed, ["explained", "random"]]
    return Section(
        "Do they name the facts that count?",
        f"{'Yes' if named > others else 'No'}: taking away the {count(removed, 'fact')} named first moves the "
        f"prescription by {on_scale(named, scale)} {scale.unit}, against {on_scale(others, scale)} for as many "
        "picked at random.",
        f"Deletion curves on {count(len(fields))}. A fact is taken away by giving it the values of typical claims.",
        table,
        chart=curve_chart(
            curves.set_axis(["Weightiest first", "In random order"], axis=1),
            "Facts taken away",
            f"Prescription moves by ({scale.unit})",
            guides=1,
            yaxis={"hoverformat": ".2f"},
        ),
    )


@once
def kernel_agreement(trial: Trial, column: str, *, progress: Progress = silent) -> Section:
    fields, scale = trial.sample(trial.explained // 50), trial.held_out[column].scale
    found = quality.kernel_agreement(trial.model, fields, column, trial.strategy, progress=progress)
    return Section(
        "Against Kernel SHAP",
        f"On {count(len(fields))}, the largest difference between the two methods in any one fact is "
        f"{on_scale(found.worst_difference, scale)} {scale.unit} on average. An explanation took "
        f"{number(found.seconds, 2)} s, and {number(found.kernel_seconds, 2)} s with Kernel SHAP.",
        f"The shap library's Kernel SHAP, with the same typical claims and {quality.KERNEL_SAMPLES:,} samples. "
        f"It is an estimate too. The correlation of all values is {number(found.correlation, 3)}.",
        pd.DataFrame([asdict(found)]),
    )
