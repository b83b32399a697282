"""Where chunks are scored. A runner gives their tables in order, and reads only a little ahead."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from eddss_core.batch.chunk import score_chunk
from eddss_core.errors import EddssError, missing_extra
from eddss_core.model.model import Model
from eddss_core.model.saving import from_bytes, to_bytes
from eddss_core.strategy.strategy import Strategy

Runner = Callable[[Iterable[pd.DataFrame], Strategy, bool], Iterator[pd.DataFrame]]
"""Called with the chunks, the strategy and whether to explain."""


@contextmanager
def local(model: Model) -> Iterator[Runner]:
    yield lambda chunks, *how: (score_chunk(model, chunk, *how) for chunk in chunks)


@contextmanager
def cluster(model: Model, scheduler: str) -> Iterator[Runner]:
    """Runs on the workers of a Dask scheduler. They need EDDSS installed, but no access to any file."""
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None

    def run(chunks: Iterable[pd.DataFrame], *how: Any) -> Iterator[pd.DataFrame]:
        running: deque[Any] = deque()
        for position, chunk in enumerate(chunks):
            running.append(client.submit(score_chunk, shared, chunk, *how, pure=False, priority=-position))
            while len(running) > 2 * max(sum(client.nthreads().values()), 1):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EddssError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    # The model and the claims travel inside tasks: unlike scattered data, those outlive a worker.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        shared = client.submit(from_bytes, to_bytes(model), pure=False)
        try:
            yield run
        except KilledWorker:
            raise EddssError("workers keep dying on the same claims: give them more memory") from None
