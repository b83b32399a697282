"""A process that decides claims as fast as it can, and prints each one once the store has acknowledged it."""

import sys

from eddss_core.store import queue
from eddss_core.store.cases import open_claim
from eddss_core.store.deciding import decide
from eddss_core.store.market import Conflict, Market, User
from eddss_core.store.workspace import Workspace


def work(location, name, acknowledge):
    """Every writer goes for the oldest open claim, reserved or not, so that they collide."""
    workspace = Workspace(location)
    market = Market(workspace, "North", User(name))
    while oldest := list(queue.queue(market, queue.Query(order="age"), limit=1)["id"]):
        try:
            decide(market, open_claim(market, oldest[0]), {"parts_granted": 0, "labor_granted": 0})
        except Conflict:
            continue
        acknowledge(oldest[0])
    workspace.close()


if __name__ == "__main__":
    work(*sys.argv[1:], lambda claim_id: print(claim_id, flush=True))
