"""The certificate: a bound on the error rate of automatic claims, by Learn then Test (Angelopoulos et al. 2021)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from eddss_core.wording import count, number, percent

_STEPS = 100
_MOST_CLAIMS = 1_000_000

ASSUMPTION = "This holds as long as new claims resemble the past claims that it was checked on."


class Evidence(NamedTuple):
    """Decided claims, each with its doubt (infinite where it must go to review) and whether it is wrong."""

    doubt: np.ndarray
    wrong: np.ndarray

    def tally(self, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many claims are automatic at each threshold, and how many of those are wrong."""
        automatic = np.searchsorted(np.sort(self.doubt), thresholds, side="right")
        return automatic, np.searchsorted(np.sort(self.doubt[self.wrong]), thresholds, side="right")


@dataclass(frozen=True)
class Certificate:
    """What could be shown on `claims` held-out claims. `threshold` is None where that is nothing.

    `automatic` and `errors` count the claims within the threshold or, without one, within the most promising.
    `claims_needed` is how many held-out claims like these would suffice; None where no number would.
    """

    max_error: float
    confidence: float
    claims: int
    automatic: int
    errors: int
    threshold: float | None = None
    claims_needed: int | None = None

    @property
    def holds(self) -> bool:
        return self.threshold is not None

    @property
    def automation(self) -> float:
        """The share of claims that it lets through."""
        return self.automatic / self.claims if self.holds else 0.0

    @property
    def sentence(self) -> str:
        """The certificate, or the reason that there is none, for a manager."""
        limit, sure = (f"{100 * share:.6g} %" for share in (self.max_error, self.confidence))
        if self.holds:
            return (
                f"About {percent(self.automation)} of claims can be decided automatically, and we are {sure} "
                f"sure that at most {limit} of those differ from an expert's decision, as long as new claims "
                f"resemble the {number(self.claims)} past ones that this was checked on."
            )
        opening = f"No claim can be automated with at most {limit} errors at {sure} confidence"
        if not self.automatic:
            return f"{opening}: no held-out claim passes the guardrails and the other checks."
        seen = (
            f"{self.errors:,} of the {count(self.automatic, 'surest held-out claim')} went against the expert"
        )
        if self.claims_needed is None:
            rate = percent(self.errors / self.automatic, 1)
            return f"{opening}: {seen} ({rate}), so more claims like these would not help."
        return (
            f"{opening}: {seen}, which is too little evidence; it would take about "
            f"{count(self.claims_needed - self.claims, 'more claim')} like the {number(self.claims)} "
            "that were set aside for this check."
        )


def certify(tuning: Evidence, calibration: Evidence, max_error: float, confidence: float) -> Certificate:
    """The loosest threshold that passes, along with all before it, an exact binomial test on `calibration`.

    `tuning` alone fixes the thresholds and their order: from the one that passes best there, to the loosest.
    """
    claims = len(calibration.doubt)
    thresholds = _sequence(tuning, max_error, confidence)
    if not len(thresholds):
        return Certificate(max_error, confidence, claims, 0, 0)
    automatic, errors = calibration.tally(thresholds)
    passed = np.logical_and.accumulate(bdtr(errors, automatic, max_error) <= 1 - confidence).sum()
    last = max(passed - 1, 0)
    counts = claims, int(automatic[last]), int(errors[last])
    if passed:
        return Certificate(max_error, confidence, *counts, threshold=float(thresholds[last]))
    return Certificate(max_error, confidence, *counts, claims_needed=_needed(*counts, max_error, confidence))


def _sequence(tuning: Evidence, max_error: float, confidence: float) -> np.ndarray:
    doubts = np.sort(tuning.doubt[np.isfinite(tuning.doubt)])
    if not len(doubts):
        return doubts
    thresholds = np.unique(doubts[np.ceil(np.linspace(0, len(doubts), _STEPS + 1)[1:]).astype(int) - 1])
    automatic, errors = tuning.tally(thresholds)
    # A threshold that lets fewer claims through than this could not pass even without an error.
    enough = min(math.log(1 - confidence) / math.log1p(-max_error), automatic[-1])
    tails = np.where(automatic >= enough, bdtr(errors, automatic, max_error), np.inf)
    return thresholds[tails.argmin() :]


def _needed(claims: int, automatic: int, errors: int, max_error: float, confidence: float) -> int | None:
    """The held-out claims with which these rates of automation and error would pass."""
    if not automatic:
        return None
    sizes = np.unique(np.geomspace(automatic + 1, automatic + _MOST_CLAIMS, 2000).astype(int))
    passing = sizes[bdtr(-(-sizes * errors // automatic), sizes, max_error) <= 1 - confidence]
    if errors >= max_error * automatic or not len(passing):
        return None
    return math.ceil(passing[0] * claims / automatic)
