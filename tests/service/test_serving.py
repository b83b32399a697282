"""The service as it is started: real processes on loopback."""

import sys
import time

import httpx
import psutil
import pytest

from benchmarks.browser import PATIENCE
from benchmarks.load import bearer, load_with_a_kill, service
from eddss_core.commands import main
from eddss_core.store.submissions import submit
from eddss_core.store.tokens import market_of, unexplained


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.1)
    return holds()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_tokens_are_issued_listed_and_revoked_and_none_means_no_service(market, location, capsys):
    def eddss(*words):
        return main([*words, "--workspace", location]), capsys.readouterr()

    status, said = eddss("serve")
    assert status == 2 and "eddss token" in said.err
    token = eddss("token", "Portal")[1].out.strip()
    assert market_of(market.workspace, token).name == "North"
    assert eddss("token", "Portal")[0] == eddss("token", "Other", "--market", "South")[0] == 2
    listing = eddss("token")[1].out
    assert "Portal" in listing and token not in listing
    assert [eddss("token", "Portal", "--revoke")[0] for _ in range(2)] == [0, 2]
    assert market_of(market.workspace, token) is None


def test_claims_are_explained_unasked_even_those_left_by_an_earlier_server(
    market, location, token, later, arriving
):
    portal = market_of(market.workspace, token)
    submit(portal, later.iloc[:2])
    assert unexplained(portal) == list(later["claim_no"][:2])
    with service(location) as server:
        assert eventually(lambda: not unexplained(portal))
        httpx.post(
            f"{server.url}/claims", json=arriving[2], headers=bearer(token), timeout=PATIENCE
        ).raise_for_status()
        assert eventually(lambda: not unexplained(portal))
        process = psutil.Process(server.process.pid)
        assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
        children = process.children()
    assert children and eventually(lambda: all(map(has_ended, children)))


@pytest.mark.long
@pytest.mark.parametrize(("database", "servers"), [("sqlite", 1), ("postgresql", 2)])
def test_a_kill_under_load_loses_and_duplicates_nothing(market, location, token, arriving, servers):
    claims = [claim | {"claim_no": f"{claim['claim_no']}-{copy}"} for copy in range(2) for claim in arriving]
    ledger = load_with_a_kill(market, location, token, claims, servers)
    assert (ledger.acknowledged, ledger.lost, ledger.duplicated) == (400, 0, 0)
    assert ledger.interrupted and ledger.log_is_sound


def test_without_the_extra_the_command_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "eddss_core.service.app", None)
    assert main(["serve"]) == 2
    assert 'In a copy of the repository, run: pip install ".[service]"' in capsys.readouterr().err
