"""The controls with which a specialist steers what a model learns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import streamlit as st

from eddss_core.data.layout import Layout
from eddss_core.errors import EddssError
from eddss_core.model.training import Period, Training
from eddss_core.strategy.smoothing import smoothing_matrix

_SOFT_LABELS: dict[Any, str] = {
    "none": "As they were taken",
    "basic": "Spread to both sides",
    "cautious": "Spread downwards",
    "generous": "Spread upwards",
}
_AS_BEFORE = "before"
_EARLIEST = date(1900, 1, 1)


def ask_training(layout: Layout, before: Training, assessors: Sequence[str] = ()) -> Callable[[], Training]:
    """Draw the controls, set to `before`. The result reads them, and may refuse them. Works inside a form."""
    schema = layout.schema
    leaving, stressing = st.columns(2, gap="large")
    with leaving:
        requests = {target.requested for target in schema.targets}
        facts = [name for name in (*layout.features, *before.without_features) if name not in requests]
        features = st.multiselect("Leave out these facts", facts, before.without_features, schema.name)
        people = _ask_assessors(before, assessors) if schema.assessor else []
        first, last = _ask_period(before) if schema.date else (None, None)
        raising = _ask_one_way(layout, before, "raises", "More of these never lowers the decision")
        lowering = _ask_one_way(layout, before, "lowers", "More of these never raises the decision")
    with stressing:
        rare = st.slider(
            "Weight of rare decisions",
            *(0.0, 1.0, float(before.rare_level_weight), 0.1),
            help="At 0 every claim weighs the same; at 1 every level does.",
        )
        by_age = st.slider(
            "Doubt in old decisions",
            *(0.0, 0.9, float(before.age_smoothing), 0.1),
            disabled=not schema.date,
            help="Smoothing by age, for a policy that drifts: this share of the oldest decision is spread over "
            "the levels around it, and none of the newest.",
        )
        shapes = {_AS_BEFORE: "As the active model does"} if before.soft_labels else {}
        shapes |= _SOFT_LABELS
        shape = st.selectbox(
            "Learn decisions",
            list(shapes),
            format_func=shapes.__getitem__,
            help="Training on soft labels. The Strategy page gives nearly the same effect without a refit.",
        )
        strength = st.slider("Strength of that spread", 0.1, 1.0, 0.5, 0.1)

    def training() -> Training:
        for column in set(raising) & set(lowering):
            raise EddssError("a fact can push only one way", column=schema.name(column))
        ways: dict[str, Any] = dict.fromkeys(raising, "raises") | dict.fromkeys(lowering, "lowers")
        return replace(
            before,
            without_features=features,
            without_assessors=people,
            without_periods=[Period(first, last)] * bool(first or last) + list(before.without_periods[1:]),
            monotone={column: way for column, way in ways.items() if column not in features},
            rare_level_weight=rare,
            age_smoothing=by_age if schema.date else 0.0,
            soft_labels=before.soft_labels if shape == _AS_BEFORE else _soft_labels(layout, shape, strength),
        )

    return training


def _ask_assessors(before: Training, known: Sequence[str]) -> list[str]:
    names = sorted({*known, *before.without_assessors})
    return st.multiselect(
        "Leave out these assessors", names, before.without_assessors, accept_new_options=not known
    )


def _ask_period(before: Training) -> tuple[date | None, date | None]:
    period = next(iter(before.without_periods), Period())
    left, right = st.columns(2)
    return (
        left.date_input("Leave out claims from", period.first, _EARLIEST),
        right.date_input("up to", period.last, _EARLIEST),
    )


def _ask_one_way(layout: Layout, before: Training, way: str, label: str) -> list[str]:
    numbers = [name for name in layout.features if layout.kinds[name] == "number"]
    chosen = [name for name in numbers if before.monotone.get(name) == way]
    return st.multiselect(label, numbers, chosen, layout.schema.name)


def _soft_labels(layout: Layout, shape: Any, strength: float) -> dict[str, list[list[float]]]:
    return {
        target.column: smoothing_matrix(shape, strength, np.ones(len(target.scale))).tolist()
        for target in layout.schema.targets
        if shape != "none"
    }
