"""What the model's decisions rest on."""

from functools import partial

import numpy as np
import pandas as pd

from eddss_core.card.section import Section, listed, on_scale, once
from eddss_core.charts.drivers import beeswarm, category_dependence, number_dependence
from eddss_core.charts.evidence import bar_chart
from eddss_core.data.features import describe, feature_name
from eddss_core.data.scale import Scale
from eddss_core.evaluation.cohorts import MOST_GROUPS, groups
from eddss_core.evaluation.trial import Trial
from eddss_core.evaluation.typical import typical_claims
from eddss_core.explanation.rules import global_rules
from eddss_core.explanation.shapley import Contributions, attribute
from eddss_core.model.remembering import remembered
from eddss_core.progress import Progress, silent
from eddss_core.wording import count, number, percent

_SHOWN = 12
_TYPICAL_FEATURES = 5


@once
def effects(trial: Trial, column: str, *, progress: Progress = silent) -> Contributions:
    """Shapley values of the expected decision, on a random sample of the tuning claims."""
    return attribute(trial.model, trial.sample(trial.explained), column, "expected", progress=progress)


@remembered
def importance(trial: Trial, column: str) -> Section:
    scale, weight = trial.held_out[column].scale, effects(trial, column).importance
    weight = weight.rename(partial(feature_name, trial.model.layout))
    leading = weight.head(3)
    verdict = (
        f"{listed(leading.index)} weigh{'s' * (len(leading) == 1)} most: "
        f"{percent(leading.sum() / weight.sum())} of the whole effect on {trial.model.schema.name(column)}."
        if weight.any()
        else "No feature has any effect: the model says the same about every claim."
    )
    return Section(
        "What matters most",
        verdict,
        f"The mean absolute Shapley value of the expected decision, on {count(len(effects(trial, column).values))} "
        "drawn at random from the held-out ones.",
        weight.rename_axis("feature").reset_index(name="mean_absolute_effect"),
        chart=bar_chart(weight.head(_SHOWN), f"Mean effect, up or down ({scale.unit})"),
    )


@remembered
def directions(trial: Trial, column: str) -> Section:
    found, layout = effects(trial, column), trial.model.layout
    effect = pd.DataFrame(found.values, columns=found.features)
    leading = list(effects(trial, column).importance.index[:_SHOWN])
    ways: dict[str, list[str]] = {"raises": [], "lowers": []}
    for feature in leading[:6]:
        if way := _way(found.fields[feature], effect[feature]):
            ways[way].append(feature_name(layout, feature))
    scale, says = trial.held_out[column].scale, {way: f"{way} the decision" for way in ways}
    if scale.is_text:
        says = {"raises": f"points towards {scale.labels[-1]}", "lowers": f"points towards {scale.labels[0]}"}
    sentences = [
        f"A higher value of {listed(names, 'or')} {says[way]}." for way, names in ways.items() if names
    ]
    words = pd.DataFrame({feature: _words(trial, found.fields[feature]) for feature in found.features})
    names = [feature_name(layout, feature) for feature in leading]
    return Section(
        "Which way each feature pushes",
        " ".join(sentences) or "None of the weightiest features is a number that pushes one way throughout.",
        "A beeswarm: each dot is one claim's Shapley value. A number counts as pushing one way where its "
        "rank correlation with its effect is 0.5 or more.",
        pd.DataFrame(
            {
                "feature": np.tile(found.features, len(effect)),
                "value": words.to_numpy().ravel(),
                "effect": found.values.ravel(),
            }
        ),
        chart=beeswarm(effect[leading], found.fields, words, names, _effect_unit(scale)),
    )


@remembered
def dependence(trial: Trial, column: str, feature: str) -> Section:
    found, scale = effects(trial, column), trial.held_out[column].scale
    values, name = found.fields[feature], feature_name(trial.model.layout, feature)
    effect, words = pd.Series(found.values[:, found.features.index(feature)]), _words(trial, values)
    by = groups(values, partial(describe, trial.model.layout, feature))
    means = effect.groupby(by).mean()
    high, low = (
        f"{on_scale(means[end], scale, signed=True)} at “{end}”" for end in (means.idxmax(), means.idxmin())
    )
    verdict = f"The mean effect of {name}, in {_effect_unit(scale)}, runs from {low} to {high}."
    if len(means) == 1:
        verdict = f"{name} is “{means.index[0]}” on all of the claims that were explained."
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > MOST_GROUPS:
        chart = number_dependence(effect, values, words, name, _effect_unit(scale))
    else:
        chart = category_dependence(effect, by, words, _effect_unit(scale))
    method = "A dependence plot: each dot is one claim's Shapley value. Rare categories share a row."
    return Section(
        "One feature up close",
        verdict,
        method,
        pd.DataFrame({"value": values, "effect": effect}),
        chart=chart,
    )


@once
def rules(trial: Trial, column: str, *, progress: Progress = silent) -> Section:
    found, labels = global_rules(trial.model, column, trial.strategy), trial.held_out[column].scale.labels
    table = pd.DataFrame(
        {
            "When": " and ".join(rule.conditions(trial.model.schema)) or "Always",
            "Prescription": labels[rule.rank],
            "Claims": rule.covered,
            "Model does so": rule.precision,
            "Experts did so": rule.decided / rule.covered if rule.covered else np.nan,
        }
        for rule in found.rules
    )
    shares = {name: table[name].map(percent) for name in ("Model does so", "Experts did so")}
    return Section(
        "Rules of thumb",
        f"With {count(len(table), 'rule')}, {percent(found.coverage)} of claims are covered, and "
        f"{percent(found.fidelity)} of those get the model's prescription. The rules describe the model; "
        "it does not use them.",
        "Sequential covering. The rules are found on one half of the held-out claims, and their fidelity is "
        "measured on the other. Where several hold, the first counts.",
        table,
        table.assign(Claims=table["Claims"].map(number), **shares),
    )


@remembered
def typical(trial: Trial, column: str) -> Section:
    target, fields = trial.held_out[column], trial.held_out.fields
    agreed = trial.decisions.ranks[column] == target.actual
    eligible = agreed | ~np.isin(target.actual, target.actual[agreed])
    weight = effects(trial, column).importance
    chosen = typical_claims(fields, np.where(eligible, target.actual, -1), weight)
    rows = fields.iloc[list(chosen.values())]
    table = pd.DataFrame({feature: _words(trial, rows[feature]) for feature in weight.index})
    table = table.rename(columns=partial(feature_name, trial.model.layout))
    table.insert(0, "Decision", [target.scale.labels[rank] for rank in chosen], allow_duplicates=True)
    absent = [label for rank, label in enumerate(target.scale.labels) if rank not in chosen]
    verdict = "For each level, this is a past claim in the middle of those that experts decided so."
    return Section(
        "Typical claims",
        verdict + (f" No held-out claim got {listed(absent, 'or')}." if absent else ""),
        "The held-out claim closest to its level's medians and commonest categories, with features weighted by "
        "their importance. Claims on which the model agrees come first. The download has all features.",
        table,
        table.iloc[:, : 1 + _TYPICAL_FEATURES],
    )


def _effect_unit(scale: Scale) -> str:
    """Words have no up and down, so the unit of a signed effect says where a plus leads."""
    return f"{scale.unit} towards {scale.labels[-1]}" if scale.is_text else scale.unit


def _way(values: pd.Series, effect: pd.Series) -> str | None:
    known = values.notna()
    if not pd.api.types.is_numeric_dtype(values) or min(values.nunique(), effect[known].nunique()) < 2:
        return None
    correlation = values[known].rank().corr(effect[known].rank())
    return "raises" if correlation >= 0.5 else "lowers" if correlation <= -0.5 else None


def _words(trial: Trial, values: pd.Series) -> pd.Series:
    return pd.Series([describe(trial.model.layout, str(values.name), value) for value in values])
