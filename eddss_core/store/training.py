"""Fitting a market's models. Automatic decisions teach nothing, and only unswayed decisions judge a model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eddss_core.data.features import claim_ids
from eddss_core.data.layout import conform
from eddss_core.data.schema import Schema
from eddss_core.errors import EddssError
from eddss_core.model.splitting import split
from eddss_core.model.training import Training
from eddss_core.progress import Progress, silent
from eddss_core.store.claims import read_decided, relabel
from eddss_core.store.disputes import CORRECTED, LEFT_OUT, read_rulings
from eddss_core.store.market import SPECIALIST, Market, current_state, reading
from eddss_core.store.models import Candidate, get_model
from eddss_core.strategy.layers import hierarchical_engine, is_hierarchical
from eddss_core.wording import count

if TYPE_CHECKING:
    from eddss_core.model.engine import Engine

ENOUGH_HELD_OUT = 500
"""A new model needs this many held-out claims, or as many as the active one has."""


def fit_candidate(claims: pd.DataFrame, schema: Schema, ids: Any = None, **options: Any) -> Candidate:
    """The model that `fit` gives with these options, and what it makes of each claim."""
    from eddss_core.model.fitting import fit_with_history

    model, history = fit_with_history(claims, schema, **options)
    ids = claim_ids(conform(claims, model.layout), model.layout) if ids is None else ids
    chances = {
        f"{column}:{rank}": chance.astype(np.float32)
        for column, proba in history.proba.items()
        for rank, chance in enumerate(proba.T)
    }
    table = pd.DataFrame(chances, index=pd.Index(ids, dtype=str))
    return Candidate(
        model, pd.concat(table.iloc[rows].assign(part=part) for part, rows in vars(history.split).items())
    )


def retrain(
    market: Market,
    *,
    training: Training | None = None,
    schema: Schema | None = None,
    engine: "Engine | None" = None,
    progress: Progress = silent,
) -> Candidate:
    """A model of all that people have decided in the market. Nothing is stored until `add_model`.

    It has the active model's columns, steering and engine, unless the arguments give others.
    """
    progress(0, "Collecting the decisions")
    with reading(market, SPECIALIST) as db:
        state = current_state(db, market)
        decided, rulings = read_decided(db, market, state.layout), read_rulings(db, market)
    active = get_model(market, state.model_number)
    training = training or active.training
    if engine is None and is_hierarchical(active.tuning):
        engine = hierarchical_engine(state.strategy.costs)
    claims, unswayed = decided.claims[~decided.automatic].copy(), decided.unswayed[~decided.automatic]
    if schema is None:
        steered_out = active.training.without_features
        claims = claims[[column for column in claims if column in (*state.layout.kinds, *steered_out)]]
        ignore = [column for column in state.schema.ignore if column in claims and column not in steered_out]
        keep = [column for column in state.layout.features if column not in training.without_features]
        fixed = [column for column in state.schema.fixed if column in claims]
        names = {
            column: name
            for column, name in state.schema.names.items()
            if column in claims or column in state.schema.outcomes
        }
        kinds = {
            column: kind for column, kind in state.layout.kinds.items() if column in state.layout.features
        }
        schema = replace(state.schema, ignore=ignore, keep=keep, fixed=fixed, names=names, kinds=kinds)

    parts = split(claims, state.schema, training, unswayed)
    held_out = set(claims.index[np.concatenate([parts.tuning, parts.calibration])])
    needed = min(ENOUGH_HELD_OUT, len(active.tuning) + len(active.calibration))
    if len(held_out) < needed:
        raise EddssError(
            f"Only {count(len(held_out))} could judge a new model, and it takes {needed:,}: blind checks, or "
            "decisions from before the model was shown. The active model and its certificate stay."
        )
    # Held-out claims keep the decision that was taken blind, whatever was revised or ruled afterwards.
    relabelled = {id_: levels for id_, levels in decided.blind.items() if id_ in held_out}
    for id_, ruling in rulings.items():
        if ruling.body["verdict"] == CORRECTED and id_ in claims.index and id_ not in held_out:
            relabelled[id_] = ruling.levels
    relabel(claims, state.schema, relabelled)
    disputed = claims.index.isin(
        [id_ for id_, ruling in rulings.items() if ruling.body["verdict"] == LEFT_OUT]
    )
    options = {"training": training, "held_out_from": unswayed, "disputed": disputed, "progress": progress}
    table = claims.reset_index(drop=True)
    return fit_candidate(table, schema, claims.index, **options, **({"engine": engine} if engine else {}))
