"""One finding, and what all findings share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from inspect import unwrap
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from eddss_core.data.scale import Scale
from eddss_core.model.remembering import remembered
from eddss_core.progress import Progress, silent
from eddss_core.wording import number, percent

Work = TypeVar("Work", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Section:
    """All texts are plain, and may quote the user's data."""

    title: str
    verdict: str
    method: str = ""
    table: pd.DataFrame | None = None
    """The figures, unrounded, to download."""
    shown: pd.DataFrame | None = None
    """The same as text, for people to read. None where there is a row for each claim."""
    chart: go.Figure | None = None

    @property
    def name(self) -> str:
        """The title, fit for a file."""
        return "-".join(re.findall(r"\w+", self.title.lower()))


@remembered
def _results(owner: object) -> dict[object, Any]:
    return {}


def once(work: Work) -> Work:
    """`work(owner, *settings, progress=)`, done once for as long as its owner, a trial or a model, lives."""

    @wraps(work)
    def recall(owner: object, *settings: object, progress: Progress = silent) -> Any:
        results, key = _results(owner), (unwrap(work), *settings)
        if key not in results:
            results[key] = work(owner, *settings, progress=progress)
        return results[key]

    return cast(Work, recall)


def is_done(work: Callable[..., Any], owner: object, *settings: object) -> bool:
    """Whether `work`, which is done `once`, has its result already."""
    return (unwrap(work), *settings) in _results(owner)


def with_interval(
    table: pd.DataFrame, column: str, show: Callable[[float], str] = percent, gap: str = " "
) -> list[str]:
    """Each row's figure, the `gap`, and its interval, such as "88 % (85 % to 91 %)"."""
    rows = table[[column, f"{column}_low", f"{column}_high"]].to_numpy(dtype=float)
    return [
        show(mid) if np.isnan(low) else f"{show(mid)}{gap}({show(low)} to {show(high)})"
        for mid, low, high in rows
    ]


def on_scale(value: float, scale: Scale, signed: bool = False) -> str:
    """A mean in the scale's unit, to about a thousandth of the scale."""
    return number(value, max(0, round(np.log10(1000 / np.ptp(scale.values)))), signed=signed)


def listed(words: Iterable[str], joint: str = "and") -> str:
    """ "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last
