"""The HTTP service on loopback: one prescription against the same work in Python, and a load with a kill."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import pandas as pd

from benchmarks.harness import Row, side_by_side
from benchmarks.load import CLIENTS, as_sent, bearer, load_with_a_kill, service
from benchmarks.markets import FRESH_SEED, SIZES, found_market
from eddss_core import prescribe
from eddss_core.data.sample import sample_claims
from eddss_core.store.market import Market, state
from eddss_core.store.models import get_model
from eddss_core.store.submissions import submit
from eddss_core.store.tokens import issue_token

REPEATS, SUBMISSIONS = 60, 5000


def run(data: Path) -> Iterator[Row]:
    claims = sample_claims(0, SUBMISSIONS + 2 * REPEATS, FRESH_SEED + 1)
    claims["claim_no"] = "N" + claims["claim_no"]
    with tempfile.TemporaryDirectory() as folder:
        market = found_market(Path(folder), SIZES[1])
        token = issue_token(market, "Benchmark")
        with service(folder) as server:
            yield from _one_by_one(market, server.url, token, claims[SUBMISSIONS:])
        yield from _under_load(market, folder, token, as_sent(claims[:SUBMISSIONS]))
        market.workspace.close()


def _one_by_one(market: Market, url: str, token: str, claims: pd.DataFrame) -> Iterator[Row]:
    """Every claim is new, so each submission is scored, logged and synced to disk."""
    model, strategy = get_model(market), state(market).strategy
    rows = [claims.iloc[[row]] for row in range(REPEATS)]
    to_predict, to_submit, to_send = iter(rows), iter(rows), iter(as_sent(claims[REPEATS:]))
    with httpx.Client(base_url=url, headers=bearer(token), timeout=120, trust_env=False) as http:
        sent, empty, submitted, predicted = side_by_side(
            lambda: http.post("/claims", json=next(to_send)).raise_for_status(),
            lambda: http.get("/health").raise_for_status(),
            lambda: submit(market, next(to_submit)),
            lambda: prescribe(model.predict(next(to_predict)), strategy),
            repeats=REPEATS,
        )
    for call, taken in {
        "`submit`": submitted,
        "`predict` and `prescribe`, storing nothing": predicted,
    }.items():
        yield Row(
            f"One new claim over HTTP, against Python's {call}",
            f"{1000 * sent:.1f} ms against {1000 * taken:.1f} ms; an empty request takes {1000 * empty:.1f} ms",
            "≤ 2× Python + empty",
            sent <= 2 * taken + empty,
        )


def _under_load(market: Market, folder: str, token: str, claims: list[dict[str, Any]]) -> Iterator[Row]:
    ledger = load_with_a_kill(market, folder, token, claims)
    yield Row(
        f"{len(claims):,} submissions by {CLIENTS} clients, with one server kill",
        f"{ledger.acknowledged:,} acknowledged, {ledger.lost} lost, {ledger.duplicated} duplicated, "
        f"{ledger.interrupted} sent again",
        "none lost or duplicated",
        (ledger.acknowledged, ledger.lost, ledger.duplicated, ledger.log_is_sound)
        == (len(claims), 0, 0, True),
    )
    yield Row("Claims a second in that run, restart included", f"{len(claims) / ledger.seconds:.0f}")
