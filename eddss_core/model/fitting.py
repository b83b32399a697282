"""From decided claims to a model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eddss_core.data.features import claims_from, feature_table, fingerprints
from eddss_core.data.layout import Layout, conform, learn_layout
from eddss_core.data.scale import OPEN
from eddss_core.data.schema import Schema, Target
from eddss_core.data.targets import amounts, caps, ranks
from eddss_core.errors import EddssError
from eddss_core.model.coding import Coding
from eddss_core.model.engine import Engine, Examples
from eddss_core.model.forecast import Forecast, fold
from eddss_core.model.model import Model, TargetModel
from eddss_core.model.novelty import learn_novelty
from eddss_core.model.splitting import Split, ages, checked_mask, split
from eddss_core.model.steering import directions, labels, weights, without_features
from eddss_core.model.training import Training
from eddss_core.model.two_stage import learn_two_stage
from eddss_core.progress import Progress, silent

BACKGROUND_CLAIMS = 100
_NEARLY_ALL = 0.999
_UNSTEERED = Training()


@dataclass(frozen=True, eq=False)
class History:
    """What a fit found out about the claims that it was given. It is no part of the model."""

    split: Split
    proba: dict[str, np.ndarray]
    """For each target, (claims, levels): forecasts made without seeing the claim's own decision. They are
    out of fold for training claims, and NaN for claims that were neither trained on nor held out."""


def fit(
    claims: pd.DataFrame,
    schema: Schema,
    *,
    training: Training = _UNSTEERED,
    held_out_from: np.ndarray | None = None,
    disputed: np.ndarray | None = None,
    engine: Engine = learn_two_stage,
    progress: Progress = silent,
) -> Model:
    """A model of the decisions in `claims`. Rows with no decision are open claims, and are not learned from.

    `held_out_from` marks the claims that may be held out. `disputed` marks decisions not to learn from;
    such a claim is still held out like any other, so that dropping it cannot flatter the model.
    """
    return fit_with_history(
        claims,
        schema,
        training=training,
        held_out_from=held_out_from,
        disputed=disputed,
        engine=engine,
        progress=progress,
    )[0]


def fit_with_history(
    claims: pd.DataFrame,
    schema: Schema,
    *,
    training: Training = _UNSTEERED,
    held_out_from: np.ndarray | None = None,
    disputed: np.ndarray | None = None,
    engine: Engine = learn_two_stage,
    progress: Progress = silent,
) -> tuple[Model, History]:
    """The model that `fit` gives, and how plausible it finds each past decision."""
    progress(0, "Checking the claims")
    layout = learn_layout(claims, without_features(schema, training, claims))
    claims = conform(claims, layout)
    parts = split(claims, layout.schema, training, held_out_from)
    if disputed is not None:
        trusted = ~checked_mask(disputed, claims, "disputed")
        parts = replace(parts, training=parts.training[trusted[parts.training]])
    taught = claims.iloc[parts.training]
    fields = feature_table(taught, layout)
    coding = Coding.learn(fields)
    matrix = coding.encode(fields)

    targets, proba = {}, {}
    for done, target in enumerate(layout.schema.targets):

        def report(share: float, doing: str, done: int = done, column: str = target.column) -> None:
            overall = 0.1 + 0.8 * (done + share) / len(layout.schema.targets)
            progress(overall, f"{layout.schema.name(column)}: {doing}")

        decided = ranks(taught, target) != OPEN
        own = taught[decided]
        examples = _examples(own, matrix[decided], coding, layout, target, training)
        estimator, out_of_fold = engine(examples, report)
        prior = np.bincount(ranks(own, target), minlength=len(target.scale)) / len(own)
        highest = int(_highest(examples.cap)), _highest(amounts(own, target))
        targets[target.column] = TargetModel(estimator, prior, *highest)
        proba[target.column] = np.full((len(claims), len(target.scale)), np.nan)
        if out_of_fold is not None:
            proba[target.column][parts.training[decided]] = fold(out_of_fold, examples.cap)

    progress(0.9, "Trying the model on held-out claims")
    unseen = coding.encode(feature_table(claims.iloc[parts.tuning], layout))
    novelty = learn_novelty(matrix, coding.sizes, unseen, training.seed)
    background = _background(taught, layout, training.seed)
    seen = np.sort(fingerprints(claims, layout)[np.r_[parts.training, parts.calibration]])
    model = Model(layout, training, coding, targets, novelty, background, len(taught), seen, None, None)  # type: ignore[arg-type]
    halves = [_anonymous(model.predict(claims.iloc[rows])) for rows in (parts.tuning, parts.calibration)]
    for column in proba:
        proba[column][parts.tuning], proba[column][parts.calibration] = (
            half[column].proba for half in halves
        )
    progress(1, "Done")
    return replace(model, tuning=halves[0], calibration=halves[1]), History(parts, proba)


def split_claims(claims: pd.DataFrame, model: Model, held_out_from: np.ndarray | None = None) -> Split:
    """Where the training, tuning and calibration claims of `model` stand in the table that it was fitted on."""
    return split(conform(claims, model.layout), model.schema, model.training, held_out_from)


def _examples(
    claims: pd.DataFrame,
    matrix: np.ndarray,
    coding: Coding,
    layout: Layout,
    target: Target,
    training: Training,
) -> Examples:
    decisions, cap = ranks(claims, target), caps(claims, target)
    if len(np.unique(decisions)) < 2:
        raise EddssError(
            f"the {len(claims):,} claims left to learn from, once the newest are held out, "
            "need at least two different decisions",
            column=target.column,
        )
    soft = fold(labels(decisions, claims, layout.schema, target, training), cap)
    ways = directions(layout, coding, training)
    age = ages(claims, layout.schema) if layout.schema.date else None
    weighed = weights(decisions, training)
    return Examples(matrix, coding.sizes, target.scale, soft, cap, weighed, ways, training.seed, age)


def _highest(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.quantile(known, _NEARLY_ALL, method="higher")) if len(known) else 0.0


def _background(claims: pd.DataFrame, layout: Layout, seed: int) -> pd.DataFrame:
    """A sample of `claims`, spread evenly over the decisions, with only the columns that `predict` needs."""
    shuffled = np.random.default_rng(seed).permutation(len(claims))
    by_decision = shuffled[np.lexsort([ranks(claims, target)[shuffled] for target in layout.schema.targets])]
    count = min(BACKGROUND_CLAIMS, len(claims))
    rows = by_decision[((np.arange(count) + 0.5) * len(claims) / count).astype(int)]
    return claims_from(_standalone(feature_table(claims.iloc[rows], layout)), layout)


def _anonymous(forecast: Forecast) -> Forecast:
    return replace(forecast, ids=np.full(len(forecast), ""), fields=_standalone(forecast.fields))


def _standalone(table: pd.DataFrame) -> pd.DataFrame:
    """`table` without what it remembers of the larger one: its index, notes and unused categories."""
    table = table.reset_index(drop=True)
    table.attrs = {}
    for column in table.select_dtypes("category"):
        table[column] = table[column].cat.remove_unused_categories()
    return table
