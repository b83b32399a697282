"""A Dask cluster on loopback, started as an administrator starts one. The tests use this too."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from distributed import Client

from benchmarks.browser import PATIENCE, free_port, serving

_DASK = [sys.executable, "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask_cluster(workers: int = 2) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """The scheduler's address, and the workers' processes. Nothing restarts a worker that dies."""
    port, processes = free_port(), []
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(serving([*_DASK, "scheduler", "--port", port, *_LOOPBACK], port))
        for _ in range(workers):
            own = free_port()
            command = [
                *_DASK,
                "worker",
                address,
                "--worker-port",
                own,
                "--nthreads=1",
                "--no-nanny",
                *_LOOPBACK,
            ]
            processes.append(stack.enter_context(serving(command, own)).process)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, PATIENCE)
        yield address, processes
