"""Soft labels: a decision's probability, spread over the levels around it (Haas 2025, chapter 4.4)."""

import numpy as np


def geometric_labels(
    ranks: np.ndarray, alpha: np.ndarray, levels: int, down: np.ndarray | None = None
) -> np.ndarray:
    """Rows, shape (decisions, levels), that keep `1 - alpha` on the rank and spread the rest.

    The spread falls off as `alpha ** distance`. With `down`, that share of it goes to lower levels and the
    rest to higher ones; a share that has no side to go to goes to the other.
    """
    offset = np.arange(levels) - ranks[:, None]
    # Counting from the nearest neighbour keeps the weights defined where alpha is 0.
    weights = alpha[:, None] ** np.maximum(np.abs(offset) - 1, 0)

    def over(side: np.ndarray) -> np.ndarray:
        return weights * side / np.maximum((weights * side).sum(axis=1, keepdims=True), 1)

    if down is None:
        spread = over(offset != 0)
    else:
        share = np.select([ranks == 0, ranks == levels - 1], [0, 1], down)[:, None]
        spread = share * over(offset < 0) + (1 - share) * over(offset > 0)
    return np.where(offset == 0, 1 - alpha[:, None], alpha[:, None] * spread)
