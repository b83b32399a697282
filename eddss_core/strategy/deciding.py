"""Routes: each claim's doubt against the threshold that the routing rule draws from held-out claims."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eddss_core.model.forecast import Forecast
from eddss_core.strategy.assessing import Assessment, assess
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.certificate import Certificate, Evidence, bound, certify
from eddss_core.strategy.doubt import decided, wrong
from eddss_core.strategy.routing import Capacity, Certified, Defer, Layered, ReviewCost, SetSize, Threshold
from eddss_core.strategy.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Decisions(Assessment):
    """An assessment with its routes."""

    threshold: float
    """The most doubt that an automatic claim may have; minus infinity where nothing is automatic."""
    certificate: Certificate | None
    """None unless the rule is `Certified`. In a preview it is an estimate, and certifies nothing."""
    causes: np.ndarray
    """(claims,): a `Cause`."""

    @property
    def automatic(self) -> np.ndarray:
        return self.causes == Cause.AUTOMATIC.value


def decide(forecast: Forecast, strategy: Strategy, *, preview: bool = False) -> Decisions:
    """The prescriptions, sets and routes that `strategy` gives, as arrays.

    A `preview` lets the tuning claims stand in for the calibration claims, so that a draft cannot be tuned to
    its certificate. Held-out claims, which carry none of their own, are always previewed on themselves.
    """
    tuning = forecast if forecast.tuning is None else forecast.tuning
    calibration = tuning if preview or forecast.calibration is None else forecast.calibration
    assessment = assess(forecast, strategy, tuning, calibration)
    certificate = None
    if isinstance(strategy.routing, Certified):
        certificate = certificate_for(tuning, calibration, strategy)
        threshold = -math.inf if certificate.threshold is None else certificate.threshold
    else:
        threshold = _threshold(tuning, strategy)

    too_doubtful = Cause.UNCERTIFIED if certificate and not certificate.holds else Cause.DOUBT
    holds = {**assessment.holds, too_doubtful: ~(assessment.doubt <= threshold)}
    causes = np.zeros(len(forecast), dtype=np.int8)
    for cause in sorted(holds):
        causes += (holds[cause] & (causes == 0)) * np.int8(cause)
    return Decisions(**vars(assessment), threshold=threshold, certificate=certificate, causes=causes)


@lru_cache(maxsize=16)
def certificate_for(tuning: Forecast, calibration: Forecast, strategy: Strategy) -> Certificate:
    """What can be promised about the error rate of the claims that `strategy` automates, under any rule."""
    rule, tested = strategy.routing, _evidence(calibration, strategy, tuning)
    if not isinstance(rule, Certified):
        return bound(tested, _threshold(tuning, strategy), Certified().confidence)
    tuned = tested if tuning is calibration else _evidence(tuning, strategy, tuning)
    return certify(tuned, tested, rule.max_error, rule.confidence)


def _evidence(half: Forecast, strategy: Strategy, tuning: Forecast) -> Evidence:
    assessment, rows = assess(half, strategy, tuning, half), decided(half)
    doubt = np.where(assessment.eligible, assessment.doubt, np.inf)
    return Evidence(doubt[rows], wrong(half, assessment.ranks, strategy.tolerance)[rows])


@lru_cache(maxsize=16)
def _threshold(tuning: Forecast, strategy: Strategy) -> float:
    match rule := strategy.routing:
        case Threshold():
            return rule.threshold
        case ReviewCost():
            return math.nextafter(rule.price, -math.inf)
        case SetSize() | Layered():
            return 1.0
    assessment = assess(tuning, strategy, tuning, tuning)
    doubts = np.sort(assessment.doubt[assessment.eligible])
    if isinstance(rule, Defer):
        # Claims that must be reviewed anyway use capacity up. None is spent where people do no better.
        automatic = math.ceil(round((1 - rule.capacity) * len(tuning), 6))
        return math.inf if automatic >= len(doubts) else max(doubts[automatic - 1] if automatic else 0.0, 0.0)
    assert isinstance(rule, Capacity)
    automatic = math.floor(round(rule.share * len(tuning), 6))
    if automatic >= len(doubts):
        return math.inf if automatic else -math.inf
    # Claims that tie with the first one over the share stay out with it.
    return float(doubts[doubts < doubts[automatic]].max(initial=-math.inf))
