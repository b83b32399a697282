"""The dashboard's timings with the largest market."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from benchmarks.markets import SIZES
from benchmarks.suites.dashboard import measure


def run(data: Path) -> Iterator[Row]:
    return measure(SIZES[-1])
