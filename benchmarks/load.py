"""A bounded load on services on loopback, one of which is killed midway. The tests use this too."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import httpx
import pandas as pd

from benchmarks.browser import Server, free_port, serving
from eddss_core.store import log
from eddss_core.store.market import Market, state
from eddss_core.store.records import records
from eddss_core.store.submissions import standings
from eddss_core.store.verifying import verify

CLIENTS = 20
_DEADLINE_SECONDS = 900


@dataclass(frozen=True)
class Ledger:
    """What the clients were told, against what the database holds."""

    acknowledged: int
    lost: int
    duplicated: int
    interrupted: int
    """The claims that had to be sent again."""
    log_is_sound: bool
    seconds: float


@contextmanager
def service(location: object, port: int = 0) -> Iterator[Server]:
    port = port or free_port()
    with serving(
        [sys.executable, "-m", "eddss_core", "serve", "--port", port, "--workspace", location], port
    ) as up:
        yield up


def load_with_a_kill(
    market: Market, location: object, token: str, claims: Sequence[dict[str, Any]], servers: int = 1
) -> Ledger:
    """Submit each claim on its own, and every tenth twice at once. An acknowledged one is never sent again."""
    sendings = [claim for position, claim in enumerate(claims) for _ in range(1 if position % 10 else 2)]
    before, ports, halfway = state(market), [free_port() for _ in range(servers)], threading.Event()
    ended = threading.Event()
    interrupted: set[int] = set()

    def send(position: int) -> str:
        while not ended.is_set() and time.monotonic() < start + _DEADLINE_SECONDS:
            try:
                answer = http.post(
                    f"http://127.0.0.1:{ports[position % servers]}/claims", json=sendings[position]
                )
            except httpx.TransportError:
                interrupted.add(position)
                time.sleep(0.2)
                continue
            if position >= len(sendings) // 2:
                halfway.set()
            return answer.raise_for_status().json()["id"]
        raise TimeoutError

    with ExitStack() as stack:
        victim, *_ = [stack.enter_context(service(location, port)) for port in ports]
        http = stack.enter_context(httpx.Client(headers=bearer(token), timeout=120, trust_env=False))
        clients, start = stack.enter_context(ThreadPoolExecutor(CLIENTS)), time.monotonic()
        stack.callback(ended.set)  # If the restart fails, the clients give up at once.
        answers = clients.map(send, range(len(sendings)))
        halfway.wait(_DEADLINE_SECONDS)
        victim.process.kill()
        victim.process.wait()
        with service(location, ports[0]):
            acknowledged = set(answers)
            seconds = time.monotonic() - start

    loads = log.search_log(market, kinds=[log.CLAIMS], limit=None)
    stored = Counter(entry.claim for entry in loads if entry.number > before.entries)
    kept = standings(market, sorted(acknowledged & set(stored)))
    twice = {each.id for each in kept if each.version > 1 or stored[each.id] > 1} | (
        set(stored) - acknowledged
    )
    sound = not verify(market).problems
    return Ledger(
        len(acknowledged), len(acknowledged) - len(kept), len(twice), len(interrupted), sound, seconds
    )


def as_sent(claims: pd.DataFrame) -> list[dict[str, Any]]:
    """Each claim as the body of a request."""
    return [dict.fromkeys(claims.columns) | record for record in records(claims)]


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
