"""What a model was made from, and the strategy and certificate that go with it."""

import pandas as pd

from eddss_core.card.section import Section, listed
from eddss_core.evaluation.trial import Trial
from eddss_core.model.remembering import remembered
from eddss_core.model.training import Training
from eddss_core.strategy.deciding import certificate_for
from eddss_core.strategy.describing import describe
from eddss_core.strategy.layers import is_hierarchical
from eddss_core.wording import count, number, percent

_COMMONEST = 3


@remembered
def data_used(trial: Trial) -> Section:
    model, schema = trial.model, trial.model.schema
    facts = {
        "Engine": "Hierarchical model" if is_hierarchical(model.tuning) else "Two-stage ensemble",
        "Learned from": _claims(trial, model.trained_on, "training"),
        "Judged on": _claims(trial, len(model.tuning), "tuning"),
        "Certified on": _claims(trial, len(model.calibration), "calibration"),
    }
    for column, target in model.tuning.targets.items():
        shares = zip(target.scale.labels, target.prior, strict=True)
        common = sorted(shares, key=lambda level: -level[1])[:_COMMONEST]
        facts[f"{schema.name(column)}, most often"] = "\n".join(
            f"{label} in {percent(share)} of claims" for label, share in common if share
        )
    facts["Features"] = ", ".join(map(schema.name, model.layout.features))
    left_out = dict.fromkeys(schema.ignore, "by choice") | dict(model.layout.left_out)
    facts["Left out"] = (
        "; ".join(f"{schema.name(column)}: {why}" for column, why in left_out.items()) or "Nothing"
    )
    facts["Steered by"] = listed(_steering(trial, model.training) or ["Nothing"])
    which = "the newest" if schema.date else "drawn at random"
    return _facts(
        "Data used",
        f"The model learned from {count(model.trained_on)} with {count(len(model.layout.features), 'feature')}. "
        f"Another {number(len(model.tuning) + len(model.calibration))}, {which}, were held out to judge it.",
        facts,
    )


@remembered
def strategy_used(trial: Trial) -> Section:
    """The strategy, under its certificate."""
    certificate = certificate_for(trial.model.tuning, trial.model.calibration, trial.strategy)
    return _facts(
        "Strategy and certificate", certificate.sentence, describe(trial.strategy, trial.model.schema)
    )


def _facts(title: str, verdict: str, facts: dict[str, str]) -> Section:
    table = pd.DataFrame(facts.items(), columns=["Part", "Detail"])
    return Section(title, verdict, table=table, shown=table)


def _claims(trial: Trial, claims: int, part: str) -> str:
    if trial.source and trial.model.schema.date:
        dates = trial.source.claims[trial.model.schema.date].iloc[getattr(trial.source.split, part)].dropna()
        if len(dates):
            return f"{count(claims)}, dated {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
    return count(claims)


def _steering(trial: Trial, training: Training) -> list[str]:
    name = trial.model.schema.name
    return [
        *(
            f"no claims from {p.first or 'the start'} to {p.last or 'the end'}"
            for p in training.without_periods
        ),
        *(f"no decisions by {assessor}" for assessor in training.without_assessors),
        *[f"a weight of {training.rare_level_weight:g} for rare levels"] * bool(training.rare_level_weight),
        *(f"soft labels for {name(column)}" for column in training.soft_labels),
        *[f"smoothing by age of up to {training.age_smoothing:g}"] * bool(training.age_smoothing),
        *(f"more {name(column)} only {way} the decision" for column, way in training.monotone.items()),
    ]
