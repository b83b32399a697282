import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from eddss_core.store import log, queue, rollout
from eddss_core.store.loading import load_claims
from eddss_core.store.market import User, writing
from eddss_core.store.submissions import submit
from eddss_core.store.verifying import verify
from tests.store import writer


@pytest.fixture(autouse=True)
def in_shadow(market):
    """There, each decision is two log entries and needs no explanation, so writers spend their time writing."""
    rollout.set_stage(market, "shadow")


def start(location, name):
    return subprocess.Popen(
        [sys.executable, writer.__file__, location, name], stdout=subprocess.PIPE, text=True
    )


def recorded(market):
    assert verify(market).problems == []
    entries = log.search_log(market, kinds=[log.DECISION], limit=None)
    firsts = log.search_log(market, kinds=[log.FIRST, log.BLIND_CHECK], limit=None)
    assert len(firsts) == len(entries) == queue.counts(market)["decided"]
    return sorted((entry.claim, entry.who) for entry in entries)


@pytest.mark.parametrize("kills", [1, pytest.param(6, marks=pytest.mark.long)])
def test_a_killed_process_loses_no_acknowledged_decision(market, location, later, kills):
    load_claims(market, later)
    acknowledged = []
    for kill in range(kills):
        with start(location, "Kim") as process:
            acknowledged += [process.stdout.readline().strip() for _ in range(5 + kill)]
            for _ in range(kill):  # The kill lands at another point of the next write each time.
                queue.counts(market)
            process.kill()
            acknowledged += process.stdout.read().split()
        stored = [claim_id for claim_id, _ in recorded(market)]
        assert set(acknowledged) <= set(stored)
        assert len(stored) == len(set(stored)) <= len(acknowledged) + kill + 1


def test_a_write_that_fails_midway_leaves_nothing(market):
    before = verify(market)
    with pytest.raises(KeyboardInterrupt), writing(market) as transaction:
        transaction.log(log.STAGE, {"stage": "automation"})
        transaction.flush()
        transaction.update(stage="automation")
        raise KeyboardInterrupt
    assert verify(market) == before


def test_eight_writers_lose_and_duplicate_nothing(market, location):
    waiting, acknowledged = sorted(queue.queue(market)["id"]), []

    def work(name):
        writer.work(location, name, lambda claim_id: acknowledged.append((claim_id, name)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, "ABCDEFGH"))
    assert recorded(market) == sorted(acknowledged)
    assert sorted(claim_id for claim_id, _ in acknowledged) == waiting


@pytest.mark.long
def test_eight_processes_lose_and_duplicate_nothing(market, location, later):
    load_claims(market, later)
    processes = {name: start(location, name) for name in "ABCDEFGH"}
    acknowledged = [
        (claim_id, name) for name, each in processes.items() for claim_id in each.communicate()[0].split()
    ]
    assert [process.returncode for process in processes.values()] == [0] * 8
    assert recorded(market) == sorted(acknowledged)
    assert len(dict(acknowledged)) == len(acknowledged) == 230


def test_eight_at_once_get_eight_claims_and_store_one_submission(market, later):
    def work(name):
        handle = replace(market, user=User(name))
        return submit(handle, later[:1])[0].version, queue.next_claim(handle)

    with ThreadPoolExecutor(8) as pool:
        versions, claims = zip(*pool.map(work, "ABCDEFGH"), strict=True)
    assert (set(versions), len(set(claims)), queue.counts(market)["open"]) == ({1}, 8, 31)
