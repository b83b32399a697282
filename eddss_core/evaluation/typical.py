"""The claim that stands best for each level."""

import numpy as np
import pandas as pd


def typical_claims(fields: pd.DataFrame, ranks: np.ndarray, importance: pd.Series) -> dict[int, int]:
    """For each rank that occurs, the position of the claim closest to the middle of that rank's claims.

    Numbers count by their percentile, categories by how few of the claims share them, and each feature of
    `importance` by its weight there. Negative ranks mark claims to leave out.
    """
    distance = np.zeros(len(fields))
    for column, weight in importance.items():
        values = fields[column].reset_index(drop=True)
        if pd.api.types.is_numeric_dtype(values):
            place = values.rank(pct=True)
            apart = (place - place.groupby(ranks).transform("median")).abs().fillna(0.5)
        else:
            alike = values.groupby([ranks, pd.factorize(values)[0]]).transform("size")
            apart = 1 - alike / values.groupby(ranks).transform("size")
        distance += weight * apart.to_numpy(dtype=float)
    closest = pd.Series(distance).groupby(ranks).idxmin()
    return {int(rank): int(position) for rank, position in closest.items() if rank >= 0}
