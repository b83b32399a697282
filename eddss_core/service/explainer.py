"""Explaining submitted claims in a process of its own, so that no request waits for the interpreter."""

import logging
import multiprocessing
import os
import queue
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from eddss_core.store.market import Market, User
from eddss_core.store.snapshots import prepare
from eddss_core.store.tokens import served_markets, unexplained
from eddss_core.store.workspace import Workspace

ExplainLater = Callable[[Market, list[str]], object]
_BACKLOG = 30_000


@contextmanager
def explaining(location: str | None) -> Iterator[ExplainLater]:
    """A function that hands claims over and returns at once.

    Whatever is left undone is explained when somebody asks for it, or else at the next start.
    """
    context = multiprocessing.get_context("spawn")
    jobs = context.Queue(_BACKLOG)
    jobs.cancel_join_thread()
    process = context.Process(target=_work, args=(location, jobs), daemon=True)
    process.start()

    def explain_later(market: Market, ids: list[str]) -> None:
        with suppress(queue.Full):
            jobs.put_nowait((market.name, market.user, ids))

    try:
        yield explain_later
    finally:
        process.terminate()


def _work(location: str | None, jobs: "multiprocessing.Queue[tuple[str, User, list[str]]]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        os.nice(5)
    workspace = Workspace(location)
    for market in served_markets(workspace):
        _explain(market, unexplained(market))
    while _is_wanted():
        with suppress(queue.Empty):
            name, user, ids = jobs.get(timeout=1)
            _explain(Market(workspace, name, user), ids)


def _explain(market: Market, ids: list[str]) -> None:
    for claim_id in ids:
        if not _is_wanted():
            return
        try:
            prepare(market, [claim_id])
        except Exception:
            logging.getLogger(__name__).exception("A claim could not be explained ahead of time")


def _is_wanted() -> bool:
    """A server that is killed cannot end this process."""
    server = multiprocessing.parent_process()
    return server is not None and server.is_alive()
