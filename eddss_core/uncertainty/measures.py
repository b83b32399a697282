"""Fourteen ways to say how uncertain a distribution over ordered levels is (Haas 2025).

The formulas take probabilities with the levels first, shape (levels, claims), so that a sum over the
few levels is a few operations on long rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eddss_core.errors import EddssError

DEFAULT = "ordinal_variance"
_BLOCK = 4096  # claims at a time, so that a formula's intermediate arrays stay in the processor's cache
_TINY = np.finfo(float).tiny


@dataclass(frozen=True)
class Measure:
    """A formula, its largest value on a scale of K levels, and what to call it.

    An ordinal sum also has a `split`: the uncertainty, 0..1, of the question "at most this level?".
    """

    title: str
    help: str
    formula: Callable[[np.ndarray], np.ndarray]
    maximum: Callable[[int], float] = lambda _: 1.0
    split: Callable[[np.ndarray], np.ndarray] | None = None

    def scaled(self, proba: np.ndarray) -> np.ndarray:
        """The measure, 0..1, of probabilities of shape (..., levels)."""
        levels = proba.shape[-1]
        rows = proba.reshape(-1, levels)
        result = np.empty(len(rows))
        for start in range(0, len(rows), _BLOCK):
            result[start : start + _BLOCK] = self.formula(rows[start : start + _BLOCK].T)
        # Rounding makes ties of claims that differ only by floating-point noise.
        return (result / self.maximum(levels)).clip(0, 1).round(12).reshape(proba.shape[:-1]) + 0.0


def binary_entropy(p: np.ndarray) -> np.ndarray:
    """The entropy, in bits, of each yes/no question whose chance of yes is `p`."""
    return -p * _log2(p) - (1 - p) * _log2(1 - p)


def binary_variance(p: np.ndarray) -> np.ndarray:
    """The variance of each yes/no question whose chance of yes is `p`."""
    return p * (1 - p)


def _binary_margin(p: np.ndarray) -> np.ndarray:
    return 1 - np.abs(2 * p - 1)


def _log2(x: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(x, _TINY))


def _cumulative(p: np.ndarray) -> np.ndarray:
    return np.tri(len(p) - 1, len(p)) @ p


def _ranks(p: np.ndarray) -> np.ndarray:
    return np.arange(len(p), dtype=float)


def _margin(p: np.ndarray) -> np.ndarray:
    first, second = p[0], np.zeros_like(p[0])
    for level in p[1:]:
        first, second = np.maximum(first, level), np.maximum(second, np.minimum(first, level))
    return 1 - (first - second)


def _variance(p: np.ndarray) -> np.ndarray:
    return _ranks(p) ** 2 @ p - (_ranks(p) @ p) ** 2


def _tastle_wierman(p: np.ndarray) -> np.ndarray:
    distance = np.abs(_ranks(p)[:, None] - _ranks(p) @ p) / (len(p) - 1)
    return -(p * _log2(1 - distance)).sum(axis=0)


def _van_der_eijk(p: np.ndarray) -> np.ndarray:
    """Cuts the histogram into layers: the likeliest level, the two likeliest, and so on."""
    levels = len(p)
    order = np.argsort(-p, axis=0)
    heights = np.take_along_axis(p, order, axis=0)
    order = np.ascontiguousarray(order, dtype=np.int16)
    agreement, distances = heights[0] - heights[1], np.zeros(p.shape[1])
    for size in range(2, levels):
        distances += np.abs(order[: size - 1] - order[size - 1]).sum(axis=0)
        pairs = size * (size - 1) / 2
        triples = pairs * (levels - size)
        # The levels between each pair of the layer, less those that are in the layer themselves.
        gapped = distances - pairs - pairs * (size - 2) / 3
        unimodality = 1 - gapped / triples * (2 * levels - 3) / (levels - 2)
        mass = size * (heights[size - 1] - heights[size])
        agreement += mass * (levels - size) / (levels - 1) * unimodality
    return (1 - agreement) / 2


def _distance_from_unimodality(p: np.ndarray) -> np.ndarray:
    rises = np.diff(np.ascontiguousarray(p), axis=0)
    towards_peak = np.arange(len(rises))[:, None] < p.argmax(axis=0)
    return np.where(towards_peak, -rises, rises).max(axis=0, initial=0)


def _least_risk(p: np.ndarray, power: int) -> np.ndarray:
    return (np.abs(_ranks(p)[:, None] - _ranks(p)) ** power @ p).min(axis=0)


def _ordinal_sum(
    title: str, help: str, binary: Callable[[np.ndarray], np.ndarray], most: float = 1.0
) -> Measure:
    return Measure(
        title,
        help,
        formula=lambda p: binary(_cumulative(p)).sum(axis=0),
        maximum=lambda levels: most * (levels - 1),
        split=lambda p: binary(p) / most,
    )


MEASURES: dict[str, Measure] = {
    "confidence": Measure(
        "Confidence",
        "The chance that the likeliest level is not the expert's.",
        lambda p: 1 - np.ascontiguousarray(p).max(axis=0),
        lambda levels: 1 - 1 / levels,
    ),
    "margin": Measure("Margin", "How close the second likeliest level is to the likeliest.", _margin),
    "entropy": Measure(
        "Entropy",
        "How evenly the chances are spread over the levels, whatever their order.",
        lambda p: -(p * _log2(p)).sum(axis=0),
        np.log2,
    ),
    "variance": Measure(
        "Variance",
        "The mean squared distance from the expected level.",
        _variance,
        lambda levels: (levels - 1) ** 2 / 4,
    ),
    "leik": Measure(
        "Leik",
        "How close to even the odds are at each cut of the scale.",
        lambda p: 1 - np.abs(2 * _cumulative(p) - 1).mean(axis=0),
    ),
    "blair_lacy": Measure(
        "Blair–Lacy",
        "As Leik, with squared distances from even odds.",
        lambda p: 1 - ((2 * _cumulative(p) - 1) ** 2).mean(axis=0),
    ),
    "tastle_wierman": Measure(
        "Tastle–Wierman", "Dissent: entropy-like, but growing with distance from the mean.", _tastle_wierman
    ),
    "van_der_eijk": Measure(
        "Van der Eijk",
        "How many levels are likely, and whether gaps lie between them.",
        _van_der_eijk,
        lambda levels: 1.0 if levels > 2 else 0.5,
    ),
    "distance_from_unimodality": Measure(
        "Distance from unimodality",
        "The steepest rise to a second peak. It is 0 for any single peak, however wide.",
        _distance_from_unimodality,
        lambda _: 0.5,
    ),
    "ordinal_entropy": _ordinal_sum(
        "Ordinal entropy", "The entropy of 'above or below?', summed over the scale's cuts.", binary_entropy
    ),
    "ordinal_variance": _ordinal_sum(
        "Ordinal variance",
        "The variance of 'above or below?', summed over the scale's cuts.",
        binary_variance,
        most=0.25,
    ),
    "ordinal_margin": _ordinal_sum(
        "Ordinal margin", "The margin of 'above or below?', summed over the scale's cuts.", _binary_margin
    ),
    "absolute_risk": Measure(
        "Absolute risk",
        "The steps by which even the best decision is expected to miss the expert's.",
        lambda p: _least_risk(p, 1),
        lambda levels: (levels - 1) / 2,
    ),
    "squared_risk": Measure(
        "Squared risk",
        "As absolute risk, with the steps squared, so that far misses count most.",
        lambda p: _least_risk(p, 2),
        lambda levels: np.ceil((levels - 1) ** 2 / 2) / 2,
    ),
}


def uncertainty(
    proba: np.ndarray,
    measure: str = DEFAULT,
    *,
    weights: Sequence[float] | None = None,
    by_size: bool = False,
) -> np.ndarray:
    """How uncertain each claim is, 0..1, from probabilities of shape (..., levels).

    The three ordinal sums take `weights`, one for each cut of the scale from the lowest up. With
    `by_size` they go to each claim's cuts from the most uncertain to the least instead.
    """
    if measure not in MEASURES:
        raise EddssError(f'"{measure}" is no uncertainty measure; choose from {", ".join(MEASURES)}')
    proba = np.asarray(proba, dtype=float)
    chosen = MEASURES[measure] if weights is None else _weighted(measure, weights, by_size, proba.shape[-1])
    return chosen.scaled(proba)


def _weighted(name: str, weights: Sequence[float], by_size: bool, levels: int) -> Measure:
    measure, given = MEASURES[name], np.asarray(weights, dtype=float)
    if (split := measure.split) is None:
        raise EddssError(f'"{name}" takes no weights: only the ordinal sums do')
    if given.shape != (levels - 1,) or not (given >= 0).all() or not 0 < given.sum() < np.inf:
        raise EddssError(f"give {levels - 1} weights, one for each cut: none negative, and not all 0")

    def formula(p: np.ndarray) -> np.ndarray:
        cuts = split(_cumulative(p))
        return given @ (-np.sort(-cuts, axis=0) if by_size else cuts)

    return Measure(measure.title, measure.help, formula, lambda _: given.sum())


def poles(proba: np.ndarray) -> np.ndarray:
    """The ranks of each claim's two likeliest levels, the lower first, shape (claims, 2)."""
    return np.sort(np.argsort(-proba, axis=1, kind="stable")[:, :2], axis=1)


def polarised(proba: np.ndarray) -> np.ndarray:
    """Whether experts split into two camps on each claim. `poles` names the camps.

    The two likeliest levels lie more than half the scale apart, each has a chance of a fifth or more, and each
    is likelier than all the levels between them together. Half is not enough: where experts round to the
    middle, it is the next common level from either end, and ordinary doubt lies between the two.
    """
    ends, ranks = poles(proba), np.arange(proba.shape[1])
    low, high = ends[:, :1], ends[:, 1:]
    weaker = np.take_along_axis(proba, ends, axis=1).min(axis=1)
    between = (proba * ((low < ranks) & (ranks < high))).sum(axis=1)
    apart = (high - low)[:, 0] > max(1, (len(ranks) - 1) / 2)
    return apart & (weaker >= 0.2) & (between < weaker)
