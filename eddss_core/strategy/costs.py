"""What a wrong prescription costs: presets, sliders and matrices, as `C[actual, prescribed]`."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Discriminator, Field, Tag

from eddss_core.data.scale import Scale
from eddss_core.errors import EddssError
from eddss_core.strategy.setting import MAX_COST, Cost, Setting

MAX_LEAN = 4.0
_ALL_ZERO = "every cost is zero, so no prescription is better than another"

Preset = Literal["neutral", "customer_friendly", "cost_oriented", "exact", "absolute", "quadratic"]
PRESET_LEANS = {"cost_oriented": -1.0, "neutral": 0.0, "customer_friendly": 1.0}


@dataclass(frozen=True)
class Blocks(Setting):
    """Costs between the lowest level (no), those in between (partial) and the highest (full).

    `no_as_full` is the cost of prescribing full where the expert grants nothing. `band` is the cost between
    the two partial levels that lie furthest apart.
    """

    no_as_partial: Cost
    no_as_full: Cost
    partial_as_no: Cost
    partial_as_full: Cost
    full_as_no: Cost
    full_as_partial: Cost
    band: Cost

    def check(self) -> None:
        if not any(vars(self).values()):
            raise EddssError(_ALL_ZERO)

    @property
    def table(self) -> np.ndarray:
        """The costs between no, partial and full, shape (3, 3)."""
        return np.array(
            [
                [0, self.no_as_partial, self.no_as_full],
                [self.partial_as_no, 0, self.partial_as_full],
                [self.full_as_no, self.full_as_partial, 0],
            ]
        )

    def matrix(self, scale: Scale) -> np.ndarray:
        block = np.array([0, *[1] * (len(scale) - 2), 2])
        matrix = self.table[np.ix_(block, block)]
        if len(scale) > 3:
            between = _excess(scale)[1:-1, 1:-1]
            matrix[1:-1, 1:-1] = self.band * np.abs(between) / between.max()
        return matrix


@dataclass(frozen=True)
class Asymmetric(Setting):
    """The distance between the levels, weighted by whether the prescription is too low or too high."""

    too_low: Cost
    too_high: Cost

    def check(self) -> None:
        if not (self.too_low or self.too_high):
            raise EddssError(_ALL_ZERO)

    def matrix(self, scale: Scale) -> np.ndarray:
        excess = _excess(scale)
        return np.abs(excess) * np.where(excess < 0, self.too_low, self.too_high)


@dataclass(frozen=True)
class Lean(Setting):
    """One slider through the presets: -1 is cost-oriented, 0 neutral and 1 customer-friendly."""

    lean: Annotated[float, Field(ge=-MAX_LEAN, le=MAX_LEAN)]

    @property
    def blocks(self) -> Blocks:
        """The costs on a percentage scale. Each moves geometrically, so it stays positive past the preset."""
        neutral = np.array([5, 10, 5, 5, 10, 5, 4])
        preset = np.array([5, 10, 10, 5, 30, 10, 5] if self.lean > 0 else [10, 30, 5, 10, 10, 5, 5])
        return Blocks(*(neutral * (preset / neutral) ** abs(self.lean)))

    @property
    def weights(self) -> Asymmetric:
        """The costs on any other scale. At a preset, one direction costs three times the other."""
        return Asymmetric(3 ** max(self.lean, 0), 3 ** max(-self.lean, 0))

    def matrix(self, scale: Scale) -> np.ndarray:
        return (self.blocks if scale.is_percent else self.weights).matrix(scale)


@dataclass(frozen=True)
class Tilt(Setting):
    """Every disagreement costs the same, less `tilt` times the part of the scale that it lies too high.

    This is the Lagrangian of "agree most, for a given mean level": -1 pays least, 0 is `exact`, 1 pays most.
    """

    tilt: Annotated[float, Field(ge=-1, le=1)]

    def matrix(self, scale: Scale) -> np.ndarray:
        excess = _excess(scale)
        return (excess != 0) - self.tilt * excess / excess.max()


def _usable(rows: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    if len(rows) < 2 or any(len(row) != len(rows) for row in rows):
        raise EddssError("it needs one row and one column for each level")
    matrix = np.array(rows)
    for row, column in np.argwhere(~((matrix >= 0) & (matrix <= MAX_COST))) + 1:
        raise EddssError(f"the cost in row {row}, column {column} must be a number from 0 to {MAX_COST:,}")
    if not matrix.any():
        raise EddssError(_ALL_ZERO)
    if (matrix.diagonal() > matrix.min(axis=1)).any():
        raise EddssError("agreeing with the expert (the diagonal) must not cost more than disagreeing")
    if (matrix == matrix[:, :1]).all():
        raise EddssError("each row has one cost throughout, so no prescription is better than another")
    return rows


def _form(costs: Any) -> str:
    keys = costs if isinstance(costs, dict) else vars(costs) if isinstance(costs, Setting) else None
    if keys is None:
        return "preset" if isinstance(costs, str) else "matrix"
    forms = {"lean": "slider", "tilt": "tilted", "too_low": "weights", "too_high": "weights"}
    return next((forms[key] for key in keys if key in forms), "blocks")


Costs = Annotated[
    Annotated[Preset, Tag("preset")]
    | Annotated[Lean, Tag("slider")]
    | Annotated[Tilt, Tag("tilted")]
    | Annotated[Blocks, Tag("blocks")]
    | Annotated[Asymmetric, Tag("weights")]
    | Annotated[tuple[tuple[float, ...], ...], AfterValidator(_usable), Tag("matrix")],
    Discriminator(_form),
]


def cost_matrix(costs: Costs, scale: Scale) -> np.ndarray:
    """`C[actual, prescribed]`, shape (levels, levels). Only the ratios between its cells matter."""
    if isinstance(costs, str):
        if costs in PRESET_LEANS:
            return Lean(PRESET_LEANS[costs]).matrix(scale)
        distance = np.abs(_excess(scale))
        return {"exact": np.sign(distance), "absolute": distance, "quadratic": distance**2}[costs]
    matrix = np.array(costs) if isinstance(costs, tuple) else costs.matrix(scale)
    if len(matrix) != len(scale):
        raise EddssError(f"the cost matrix is for {len(matrix)} levels, but the scale has {len(scale)}")
    if not matrix.any():
        raise EddssError(f"on this scale {_ALL_ZERO}")
    return matrix


def _excess(scale: Scale) -> np.ndarray:
    """Prescribed minus actual, in the scale's unit."""
    return scale.values[None, :] - scale.values[:, None]
