"""Reading a table of claims from a file."""

from typing import Any

import pandas as pd

from eddss_core.data.layout import Layout, conform


def read_table(source: Any, *, name: str | None = None, layout: Layout | None = None) -> pd.DataFrame:
    """The claims in a CSV file."""
    claims = pd.read_csv(source)
    return conform(claims, layout) if layout else claims
