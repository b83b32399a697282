"""Other ways to learn the same decisions, fitted on the same claims and judged under the same strategy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eddss_core.data.features import feature_table
from eddss_core.data.scale import OPEN
from eddss_core.data.targets import caps, ranks
from eddss_core.evaluation.trial import Source, Trial
from eddss_core.model.engine import Engine, Examples
from eddss_core.model.forecast import fold
from eddss_core.model.model import Model
from eddss_core.model.soft_labels import geometric_labels
from eddss_core.model.two_stage import learn_two_stage
from eddss_core.progress import Progress, silent
from eddss_core.strategy.choosing import prescribed_ranks
from eddss_core.strategy.layers import hierarchical_engine

SOFT_ALPHA = 0.1
_BOOSTING = {"lambda_l2": 1, "deterministic": True, "force_row_wise": True, "verbose": -1}


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model says about the tuning claims."""

    ranks: np.ndarray
    proba: np.ndarray | None
    """None where it gives decisions only."""


Peer = Callable[[Trial, str, Examples], Answers]


def most_common(trial: Trial, column: str) -> Answers:
    """The commonest past decision, up to the request, with each level's past share as its probability."""
    target = trial.held_out[column]
    proba = fold(np.broadcast_to(target.prior, target.proba.shape), target.cap)
    return Answers(np.minimum(target.prior.argmax(), target.cap), proba)


def multiclass(trial: Trial, column: str, examples: Examples) -> Answers:
    """One booster that takes no notice of the levels' order."""
    ranks, levels = examples.labels.argmax(axis=1), len(examples.scale)
    return _decided(trial, column, _boost(trial, examples, ranks, objective="multiclass", num_class=levels))


def frank_hall(trial: Trial, column: str, examples: Examples) -> Answers:
    """A booster for each cut of the scale (Frank and Hall 2001). Sorting keeps their answers consistent."""
    ranks, cuts = examples.labels.argmax(axis=1), range(len(examples.scale) - 1)
    at_most = np.sort([_boost(trial, examples, ranks <= cut, objective="binary") for cut in cuts], axis=0)
    return _decided(trial, column, np.diff(at_most.T, prepend=0, append=1))


def regression(trial: Trial, column: str, examples: Examples) -> Answers:
    """One booster for the rank as a number, rounded."""
    levels = len(examples.scale)
    rounded = _boost(trial, examples, examples.labels.argmax(axis=1), objective="l2").round()
    return Answers(
        _decided(trial, column, np.eye(levels)[rounded.clip(0, levels - 1).astype(int)]).ranks, None
    )


def soft_labels(trial: Trial, column: str, examples: Examples) -> Answers:
    """The default engine, taught that a tenth of each decision might have gone to the levels around it."""
    alpha = np.full(len(examples), SOFT_ALPHA)
    labels = fold(geometric_labels(examples.labels.argmax(axis=1), alpha, len(examples.scale)), examples.cap)
    return _by_engine(trial, column, replace(examples, labels=labels), learn_two_stage)


def hierarchical(trial: Trial, column: str, examples: Examples) -> Answers:
    """No, partial or full first, learned with the strategy's costs, and then how much."""
    return _by_engine(trial, column, examples, hierarchical_engine(trial.strategy.costs))


def _other_engine(trial: Trial, column: str) -> dict[str, Peer]:
    """The engine that the model does not use. The hierarchical one needs a scale with partial levels."""
    target = trial.held_out[column]
    if target.layers is not None:
        return {"Two-stage ensemble": partial(_by_engine, engine=learn_two_stage)}
    return {"Hierarchical model": hierarchical} if len(target.scale) > 2 else {}


_PEERS: dict[str, Peer] = {
    "Multiclass boosting": multiclass,
    "Frank–Hall splits": frank_hall,
    "Rounded regression": regression,
    "Trained on soft labels": soft_labels,
}


def rivals(trial: Trial, column: str, everyone: bool) -> tuple[str, ...]:
    """The name of the other engine, or those of `everyone`. None can be fitted without the trial's source."""
    return (*_other_engine(trial, column), *(_PEERS if everyone else ())) if trial.source else ()


def refit(trial: Trial, column: str, name: str, progress: Progress = silent) -> Answers:
    """The answers of one of the `rivals`, once it has learned from the model's training claims."""
    assert trial.source is not None
    peer = (_other_engine(trial, column) | _PEERS)[name]
    return peer(trial, column, _examples(trial.model, trial.source, column))


def _examples(model: Model, source: Source, column: str) -> Examples:
    """The training claims with their decisions as they were taken, whatever steered the model's own fit."""
    target, claims = model.schema.target(column), source.claims.iloc[source.split.training]
    claims = claims[ranks(claims, target) != OPEN]
    return Examples(
        matrix=model.encode(feature_table(claims, model.layout)),
        sizes=model.coding.sizes,
        scale=target.scale,
        labels=np.eye(len(target.scale))[ranks(claims, target)],
        cap=caps(claims, target),
        weights=np.ones(len(claims)),
        directions=np.zeros(len(model.layout.features), int),
        seed=model.training.seed,
    )


def _boost(trial: Trial, examples: Examples, label: np.ndarray, **objective: Any) -> np.ndarray:
    """LightGBM's outputs on the tuning claims, after as many rounds as did best on a fifth of `examples`."""
    import lightgbm

    settings = {**_BOOSTING, **objective, "seed": examples.seed}
    categories = np.flatnonzero(examples.sizes).tolist()
    data = lightgbm.Dataset(
        examples.matrix, label.astype(float), categorical_feature=categories, params=settings
    )
    aside = np.random.default_rng(examples.seed).permutation(len(label)) % 5 == 0
    fold = np.flatnonzero(~aside), np.flatnonzero(aside)
    losses: Any = lightgbm.cv(
        settings, data, 1000, [fold], callbacks=[lightgbm.early_stopping(20, verbose=False)]
    )
    booster = lightgbm.train(settings, data, len(next(iter(losses.values()))))
    return np.asarray(booster.predict(trial.model.encode(trial.held_out.fields)))


def _by_engine(trial: Trial, column: str, examples: Examples, engine: Engine) -> Answers:
    estimator, _ = engine(examples, silent)
    members, layers, _ = estimator.estimate(
        trial.model.encode(trial.held_out.fields), trial.held_out[column].cap
    )
    return _decided(trial, column, members.mean(axis=0), layers)


def _decided(trial: Trial, column: str, proba: np.ndarray, layers: Any = None) -> Answers:
    target = trial.held_out[column]
    proba = fold(proba, target.cap)
    forecast = replace(target, proba=proba, members=proba[None], layers=layers)
    return Answers(prescribed_ranks(forecast, trial.held_out.fields, trial.strategy), proba)
