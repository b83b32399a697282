"""Each feature, once, through Python, the command line and HTTP, on a small, a usual and a large market."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.harness import Row, duration, side_by_side
from benchmarks.load import as_sent, bearer, service
from benchmarks.markets import FRESH_SEED, SIZES, found_market
from eddss_core import Schema, Strategy, explain, fit, load_model, prescribe, read_table
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
from eddss_core.store.tokens import issue_token

Timer = Callable[..., None]
TARGET = SAMPLE_SCHEMA.targets[0].column


def run(data: Path) -> Iterator[Row]:
    times: dict[str, list[str]] = {}

    def timed(work: str, act: Callable[[], object], repeats: int = 1) -> None:
        times.setdefault(work, []).append(duration(*side_by_side(act, repeats=repeats)))

    few = sample_claims(200, 0)
    explain(fit(few, SAMPLE_SCHEMA), few[:1], TARGET)  # Python's timings leave out the imports.
    for size in SIZES:
        with TemporaryDirectory() as name:
            folder = Path(name)
            sample_claims(size, 0, FRESH_SEED).to_csv(folder / "claims.csv", index=False)
            _commands(timed, folder)
            _python(timed, folder)
            _store_and_service(timed, folder, size)
    yield Row("Claims", " · ".join(f"{size:,}" for size in SIZES))
    for work, taken in times.items():
        yield Row(work, " · ".join(taken))


def _command(timed: Timer, folder: Path, line: str) -> None:
    words = line.split()
    command = [sys.executable, "-m", "eddss_core", *words]
    timed(f"`eddss {words[0]}`", lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))


def _commands(timed: Timer, folder: Path) -> None:
    _command(timed, folder, "--help")
    _command(timed, folder, "fit claims.csv --out model.eddss")
    _command(timed, folder, "score model.eddss claims.csv --out decisions.csv")
    _command(timed, folder, "evaluate model.eddss claims.csv")
    _command(timed, folder, "report model.eddss claims.csv --out card.html")


def _python(timed: Timer, folder: Path) -> None:
    claims, model = read_table(folder / "claims.csv"), load_model(folder / "model.eddss")
    forecast, rows = model.predict(claims), (claims.iloc[[row]] for row in range(10))
    timed("`read_table`", lambda: read_table(folder / "claims.csv"))
    timed("`Schema.infer`", lambda: Schema.infer(claims))
    timed("`fit`, two targets", lambda: fit(claims, model.schema))
    timed("`load_model`", lambda: load_model(folder / "model.eddss"))
    timed("`predict`, all claims", lambda: model.predict(claims))
    timed("`prescribe`, all claims, the first time", lambda: prescribe(forecast, Strategy()))
    timed("`predict` and `prescribe`, one claim", lambda: prescribe(model.predict(next(rows)), Strategy()), 5)
    timed("`explain`, one claim", lambda: explain(model, next(rows), TARGET), 5)


def _store_and_service(timed: Timer, folder: Path, size: int) -> None:
    market = found_market(folder / "workspace", size)
    token = issue_token(market, "Benchmark")
    market.workspace.close()
    _command(timed, folder, "verify --workspace workspace")
    _command(timed, folder, "backup backup.db --workspace workspace")
    _command(timed, folder, "restore backup.db --workspace restored")

    claims = as_sent(sample_claims(0, 1010, FRESH_SEED + 1).assign(claim_no=[f"N{n}" for n in range(1010)]))
    singles, ids = iter(claims[:10]), (claim["claim_no"] for claim in claims)
    with (
        service(folder / "workspace") as server,
        httpx.Client(base_url=server.url, headers=bearer(token), timeout=120, trust_env=False) as http,
    ):
        timed("`POST /claims`", lambda: http.post("/claims", json=next(singles)).raise_for_status(), 9)
        timed("`GET …/decision`", lambda: http.get("/claims/N0/decision").raise_for_status(), 9)
        # A blind check answers 409, which the median passes over.
        timed("`GET …/explanation`", lambda: http.get(f"/claims/{next(ids)}/explanation"), 9)
        batch = {"claims": claims[10:]}
        timed("`POST /batches`, 1,000 claims", lambda: http.post("/batches", json=batch).raise_for_status())
