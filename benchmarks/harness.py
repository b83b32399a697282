"""What benchmarks share: the row that they report, and timing side by side."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One line of the results table. `met` is None where a figure has no target."""

    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[None if self.met is None else bool(self.met)]
        return f"| {self.work} | {self.measured} | {self.target} | {verdict} |"


def side_by_side(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median seconds that each work takes. They take turns, so that all meet the same load."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def speed_up(work: str, ours: float, theirs: float, target: int) -> Row:
    """The row for two timings in seconds, of which ours should be `target` times as quick."""
    measured = f"**{theirs / ours:.0f}×** ({duration(ours)} against {duration(theirs)})"
    return Row(work, measured, f"≥ {target}×", theirs >= target * ours)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
