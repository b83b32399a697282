"""From a file of claims to a file of decisions, in bounded memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from eddss_core.batch.runners import cluster, local
from eddss_core.batch.writing import WRITERS, write_tables
from eddss_core.data.checks import check_later
from eddss_core.data.reading import read_chunks
from eddss_core.errors import EddssError, about_file
from eddss_core.files import replacing
from eddss_core.model.model import Model
from eddss_core.progress import Progress, silent
from eddss_core.strategy.strategy import Strategy

ROWS = 20_000
EXPLAINED_ROWS = 50
"""The claims in a chunk. Either kind takes seconds: worth sending to a worker, and cheap to lose with one."""


@dataclass
class Tally:
    """What a run has come across."""

    claims: int = 0
    automatic: int = 0
    remarks: dict[object, str] = field(default_factory=dict)
    """One for each kind of oddity in each column."""


def score_file(
    model: Model,
    file: Path,
    out: Path,
    strategy: Strategy,
    *,
    explain: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Tally:
    """Write a row to `out` for each claim in `file`, in order. If anything fails, `out` stays as it was.

    `options` are those of `read_chunks`. With the address of a Dask `scheduler`, its workers do the work.
    """
    if out.suffix.lower() not in WRITERS:
        raise EddssError("the name must end in .csv, .xlsx or .parquet", file=str(out))
    if out.resolve().is_relative_to(file.resolve()) or (
        out.exists() and file.exists() and out.samefile(file)
    ):
        raise EddssError("the decisions must go to another place than the claims", file=str(out))

    tally, runner = Tally(), cluster(model, scheduler) if scheduler else local(model)
    with replacing(out) as draft, runner as run, about_file(file):
        chunks = _checked(read_chunks(file, model.layout, ROWS, **options), model, tally)
        tables = _counted(run(chunks, strategy, False), tally, progress)
        if explain:
            # Scoring is cheap beside explaining, so a bad last row is found now and not after hours.
            total = sum(map(len, tables))
            pieces = _split(read_chunks(file, model.layout, ROWS, **options))
            tables = _reported(run(pieces, strategy, True), total, progress)
        write_tables(tables, draft)
    return tally


def _checked(chunks: Iterable[pd.DataFrame], model: Model, tally: Tally) -> Iterator[pd.DataFrame]:
    first: dict[object, str] = {}
    for chunk in chunks:
        for finding in check_later(chunk, model.layout):
            kind = finding.topic, finding.column
            tally.remarks[kind] = f"{first[kind]}; more such follow" if kind in first else str(finding)
            first.setdefault(kind, str(finding))
        yield chunk


def _counted(tables: Iterable[pd.DataFrame], tally: Tally, progress: Progress) -> Iterator[pd.DataFrame]:
    for table in tables:
        tally.claims += len(table)
        tally.automatic += int((table["route"] == "automatic").sum())
        progress(0, f"Scored {tally.claims:,} claims")
        yield table


def _split(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        yield from (chunk.iloc[row : row + EXPLAINED_ROWS] for row in range(0, len(chunk), EXPLAINED_ROWS))


def _reported(tables: Iterable[pd.DataFrame], total: int, progress: Progress) -> Iterator[pd.DataFrame]:
    done = 0
    for table in tables:
        done += len(table)
        progress(done / total, f"Explained {done:,} of {total:,} claims")
        yield table
