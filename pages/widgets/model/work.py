"""The trial of the active model, and slow work on it that goes on when the user clicks elsewhere."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st

from eddss_core.card.section import is_done
from eddss_core.evaluation.trial import Source, Trial
from eddss_core.store.claims import fitted_claims
from pages.widgets import session, show

Result = TypeVar("Result")

_workers = ThreadPoolExecutor(8, thread_name_prefix="eddss-evidence")
_running: dict[object, tuple[Future[Any], list[tuple[float, str]]]] = {}


def active_trial() -> Trial:
    """The same object for all tabs, for as long as the market's model and strategy stay."""
    state = session.state()
    return _trial(session.market().name, state.model_number, state.model_digest, state.strategy_number)


@st.cache_resource(max_entries=4, show_spinner="Reading the claims that the model was fitted on")
def _trial(market: str, model: int, digest: str, strategy: int) -> Trial:
    claims, split = fitted_claims(session.market(), model)
    return Trial(session.model(), session.state().strategy, Source(claims, claims.index.to_numpy(), split))


def in_background(work: Callable[..., Result], *arguments: object) -> Result:
    """The result of `work`, which keeps it (see `once`). A rerun, or another tab, joins the run under way."""
    if is_done(work, *arguments):
        return work(*arguments)
    key = work, *arguments
    if not (job := _running.get(key)):
        steps = [(0.0, "Working")]
        future = _workers.submit(work, *arguments, progress=lambda *step: steps.append(step))
        job = _running[key] = future, steps
        future.add_done_callback(lambda _: _running.pop(key, None))
    future, steps = job
    with show.progress(steps[-1][1]) as report:
        while wait([future], 0.25).not_done:
            report(*steps[-1])
    return future.result()
