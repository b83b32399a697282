"""Reading files beside pandas' own readers, and scoring them with `eddss score`."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness import Row, side_by_side
from benchmarks.markets import FRESH_SEED
from eddss_core import fit, read_table
from eddss_core.data.layout import survey
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims

USUAL, STREAMED, EXPLAINED = 15_000, 1_000_000, 100
_GERMAN = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y", "encoding": "cp1252"}
_read_csv = partial(pd.read_csv, parse_dates=["received"])
_read_excel = partial(pd.read_excel, engine="calamine")
FORMATS: dict[str, tuple[str, int, Callable[..., object], Callable[[Path], object]]] = {
    "CSV": ("csv", USUAL, pd.DataFrame.to_csv, _read_csv),
    "German CSV": ("csv", USUAL, partial(pd.DataFrame.to_csv, **_GERMAN), partial(_read_csv, **_GERMAN)),
    "Parquet": ("parquet", USUAL, pd.DataFrame.to_parquet, pd.read_parquet),
    "xlsx": ("xlsx", USUAL // 10, partial(pd.DataFrame.to_excel, engine="xlsxwriter"), _read_excel),
}
"""Each format's suffix, its usual number of claims, its writer, and pandas' reader, which is told the dialect."""


def run(data: Path) -> Iterator[Row]:
    claims = sample_claims(10 * USUAL, 0, FRESH_SEED)
    with TemporaryDirectory() as name:
        yield from _reading(claims, Path(name))
        tsa = data / "real" / "tsa_claims-2007-2009.xls"
        ours, peer = side_by_side(partial(read_table, tsa), partial(_read_excel, tsa), repeats=3)
        yield Row("Read the TSA file (xls, 47,912 claims)", f"{ours:.2f} s; pandas {peer:.2f} s")
        yield from _scoring(claims, Path(name))


def _reading(claims: pd.DataFrame, folder: Path) -> Iterator[Row]:
    for name, (suffix, size, write, read) in FORMATS.items():
        usual, large = folder / f"usual.{suffix}", folder / f"large.{suffix}"
        write(claims[: 10 * size : 10], usual, index=False)
        write(claims[: 10 * size], large, index=False)
        works = partial(read_table, usual), partial(read_table, large), partial(read, large)
        short, long, peer = side_by_side(*works, repeats=3)
        yield Row(f"Read {10 * size:,} claims, {name}", f"{long:.2f} s; pandas {peer:.2f} s")
        yield Row(
            f"The same, against {size:,} claims", f"{long / short:.1f}× the time", "≤ 12×", long <= 12 * short
        )
    (checking,) = side_by_side(partial(survey, claims, SAMPLE_SCHEMA), repeats=3)
    yield Row(f"Check {len(claims):,} claims before a fit", f"{checking:.2f} s")


def _scoring(claims: pd.DataFrame, folder: Path) -> Iterator[Row]:
    fit(claims[::10], SAMPLE_SCHEMA).save(folder / "model.eddss")
    header, *rows = claims.to_csv(index=False).splitlines(keepends=True)

    def score(count: int, *options: str) -> tuple[float, float]:
        with (folder / "claims.csv").open("w") as file:
            file.write(header)
            file.writelines(f"{row // len(rows)}{rows[row % len(rows)]}" for row in range(count))
        return _measured(["score", "model.eddss", "claims.csv", "--out", "out.csv", *options], folder)

    seconds, megabytes = score(STREAMED)
    yield Row(
        f"`eddss score`, {STREAMED:,} claims: peak memory", f"{megabytes:.0f} MB", "< 1 GB", megabytes < 1000
    )
    yield Row(
        "The same: CSV to CSV, two targets", f"{seconds:.0f} s, {STREAMED / seconds:,.0f} claims a second"
    )
    each = (score(EXPLAINED + 1, "--explain")[0] - score(1, "--explain")[0]) / EXPLAINED
    yield Row(
        "`eddss score --explain`, two targets",
        f"{1 / each:.1f} claims a second, so {1e7 * each / 3600:,.0f} core-hours for ten million",
    )


# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "eddss_core", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _measured(words: list[str], folder: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command, on Linux."""
    start = time.perf_counter()
    kibibytes = int(subprocess.check_output([sys.executable, "-c", _LAUNCHER, *words], cwd=folder))
    return time.perf_counter() - start, kibibytes * 1024 / 1e6
