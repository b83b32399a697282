"""Workspaces of synthetic claims that nothing was tuned on."""

from pathlib import Path

from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
from eddss_core.store.founding import create_market
from eddss_core.store.market import Market, User
from eddss_core.store.workspace import Workspace

SIZES = (500, 15_000, 150_000)
FRESH_SEED = 2027


def found_market(folder: Path, claims: int) -> Market:
    """A market with that many decided claims, and a tenth as many open ones (at least 100)."""
    table = sample_claims(claims, max(claims // 10, 100), FRESH_SEED)
    return create_market(Workspace(folder), User("Benchmark"), "Benchmark", table, SAMPLE_SCHEMA)
