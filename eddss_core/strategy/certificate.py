"""The certificate: a bound on automatic claims' error rate (Learn then Test, Angelopoulos et al. 2021)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc, bdtri

from eddss_core.model.splitting import HELD_OUT_SHARE, MOST_HELD_OUT
from eddss_core.wording import count, number, percent

_STEPS = 100
_MOST_CLAIMS = 1_000_000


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
    """What could be shown on `claims` held-out claims, of which `automatic` were and `errors` went wrong.

    Where nothing could be shown, the counts are for the most promising threshold on both halves of the
    held-out claims, and `claims_needed` is how many of those would suffice at that error rate, or None.
    """

    holds: bool
    max_error: float
    confidence: float
    claims: int
    automatic: int
    errors: int
    threshold: float | None = None
    """The most doubt that the `Certified` rule lets through."""
    claims_needed: int | None = None
    more_decided: int | None = None
    """The further decided claims with which that many would be held out: 0 if an even split would have passed."""

    @property
    def automation(self) -> float:
        """The share of claims that it lets through."""
        return self.automatic / self.claims if self.holds else 0.0

    @property
    def sentence(self) -> str:
        """The certificate, or the reason that there is none, for a manager."""
        limit, sure = (f"{100 * share:.6g} %" for share in (self.max_error, self.confidence))
        if self.holds:
            share = percent(self.automation, 1 if self.automation < 0.1 else 0)
            return (
                f"About {share} of claims can be decided automatically, and we are {sure} sure that at most "
                f"{limit} of those differ from an expert's decision, as long as new claims resemble the "
                f"{number(self.claims)} past ones that this was checked on."
            )
        if not self.automatic:
            return "No claim can be automated: the strategy sends every held-out claim to review."
        errors = number(self.errors) if self.errors else "none"
        finding = (
            f"No claim can be automated with at most {limit} errors at {sure} confidence: the expert decided "
            f"otherwise on {errors} of the {count(self.automatic, 'surest held-out claim')}"
        )
        if self.claims_needed is None or self.more_decided is None:
            rate = percent(self.errors / self.automatic, 1)
            if bdtrc(self.errors - 1, self.automatic, self.max_error) > 1 - self.confidence:
                return f"{finding} ({rate}), which does not tell whether more claims would help."
            return f"{finding} ({rate}), so more claims like these are unlikely to help."
        if not self.more_decided:
            return (
                f"{finding}. That is a near miss: proof must come from a random half of them, and that half "
                "fell short. More decided claims are likely to help."
            )
        if self.claims_needed > MOST_HELD_OUT:
            return (
                f"{finding}, and proof would take about {_roughly(self.claims_needed)} held-out claims, "
                f"more than the {number(MOST_HELD_OUT)} that a model holds out."
            )
        more = _roughly(self.more_decided)
        return f"{finding}, which is too little proof; it would take about {more} more decided claims."


def certify(tuning: Evidence, calibration: Evidence, max_error: float, confidence: float) -> Certificate:
    """The loosest threshold that passes, along with all before it, an exact binomial test on `calibration`.

    `tuning` alone fixes the thresholds and their order: from the one that passes best there, to the loosest.
    """
    doubts = np.sort(tuning.doubt[np.isfinite(tuning.doubt)])
    if not len(doubts):
        return Certificate(False, max_error, confidence, len(calibration.doubt), 0, 0)
    thresholds = np.unique(doubts[np.ceil(np.linspace(0, len(doubts), _STEPS + 1)[1:]).astype(int) - 1])
    tried, failed = tuning.tally(thresholds)
    promise = bdtr(failed, tried, max_error)
    # A threshold that lets fewer claims through than this could not pass even without an error.
    enough = math.log(1 - confidence) / math.log1p(-max_error)
    start = np.where(tried >= enough, promise, np.inf).argmin()

    automatic, errors = calibration.tally(thresholds)
    passing = bdtr(errors, automatic, max_error) <= 1 - confidence
    if passed := np.logical_and.accumulate(passing[start:]).sum():
        last = start + passed - 1
        counts = len(calibration.doubt), int(automatic[last]), int(errors[last])
        return Certificate(True, max_error, confidence, *counts, threshold=float(thresholds[last]))

    # A handful of claims that happen to be right are no ground for hope, or for despair.
    best = promise.argmin() if promise.min() < 0.5 or tried[-1] < enough else start
    both = np.array(
        [len(tuning.doubt) + len(calibration.doubt), (tried + automatic)[best], (failed + errors)[best]]
    )
    needed = _needed(both[0], both[1], both[2], max_error, confidence)
    if tuning is not calibration and bdtr(-(-both[2] // 2), both[1] // 2, max_error) <= 1 - confidence:
        needed = int(both[0])
    more = needed and math.ceil((needed - both[0]) / HELD_OUT_SHARE)
    # In a preview the one half plays both parts, and must not be reported twice.
    claims, surest, missed = (both // 2 if tuning is calibration else both).tolist()
    return Certificate(False, max_error, confidence, claims, surest, missed, None, needed, more)


def bound(calibration: Evidence, threshold: float, confidence: float) -> Certificate:
    """The Clopper-Pearson limit on the error rate within a threshold that was fixed beforehand."""
    automatic, errors = (int(counts[0]) for counts in calibration.tally(np.array([min(threshold, 1e300)])))
    limit = bdtri(errors, automatic, 1 - confidence) if errors < automatic else 1.0
    counts = len(calibration.doubt), automatic, errors
    return Certificate(automatic > 0, math.ceil(limit * 1000) / 1000, confidence, *counts)


def _needed(claims: int, automatic: int, errors: int, max_error: float, confidence: float) -> int | None:
    """The held-out claims with which these rates of automation and error would pass on one half of them."""
    sizes = np.unique(np.geomspace(automatic // 2 + 1, automatic + _MOST_CLAIMS, 2000).astype(int))
    passing = sizes[bdtr(-(-sizes * errors // automatic), sizes, max_error) <= 1 - confidence]
    if errors >= max_error * automatic or not len(passing):
        return None
    return math.ceil(2 * passing[0] * claims / automatic)


def _roughly(claims: float) -> str:
    return number(float(f"{claims:.2g}"))
