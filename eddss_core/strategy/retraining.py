"""Smoothing by retraining on soft labels: the slow way, against which the live one can be checked."""

from dataclasses import replace

from eddss_core.model.forecast import Forecast
from eddss_core.model.training import Training
from eddss_core.strategy.choosing import cheapest_ranks
from eddss_core.strategy.deciding import decide
from eddss_core.strategy.guardrails import guard
from eddss_core.strategy.outcomes import Outcome, judge
from eddss_core.strategy.smoothing import smoothing_matrix
from eddss_core.strategy.strategy import Strategy


def smoothed_training(training: Training, strategy: Strategy, held_out: Forecast) -> Training:
    """`training` with the strategy's smoothing applied to the labels, after any that it has already."""
    labels = {}
    for column, target in held_out.targets.items():
        matrix = smoothing_matrix(strategy.smoothing, strategy.smoothing_strength, target.prior)
        earlier = training.soft_labels.get(column)
        labels[column] = (matrix if earlier is None else earlier @ matrix).tolist()
    return replace(training, soft_labels=labels)


def retrained_outcome(plain: Forecast, smoothed: Forecast, strategy: Strategy) -> Outcome:
    """The outcome with a retrained model's forecast of the same claims in place of the live smoothing.

    Candidate levels, sets and routes still come from the `plain` forecast, as they do live.
    """
    live, ranks = decide(plain, strategy), {}
    for column, target in plain.targets.items():
        cheapest = cheapest_ranks(target, strategy, smoothed[column].proba)
        ranks[column] = guard(cheapest, target.cap, target.target, strategy.guardrails, live.fired)
    return judge(plain, replace(live, ranks=ranks), strategy.tolerance)
