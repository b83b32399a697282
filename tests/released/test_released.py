"""Workspaces as each release stored them, with synthetic claims. They must open whole, so never write them anew."""

import lzma
from contextlib import closing
from pathlib import Path

import pytest

from eddss_core import prescribe
from eddss_core.store import log, tables
from eddss_core.store.cases import open_claim, reopen
from eddss_core.store.market import Market, User, state
from eddss_core.store.models import get_model
from eddss_core.store.queue import queue
from eddss_core.store.submissions import standings
from eddss_core.store.verifying import verify
from eddss_core.store.workspace import FILE, Workspace


@pytest.mark.parametrize("engine", ["Ensemble", "Hierarchical"])
@pytest.mark.parametrize("revision", ["0001"])
def test_it_verifies_and_its_model_and_strategy_prescribe_what_they_did(revision, engine, tmp_path):
    stored = Path(__file__).with_name(f"workspace-{revision}.sqlite.xz")
    (tmp_path / FILE).write_bytes(lzma.decompress(stored.read_bytes()))
    with closing(Workspace(tmp_path)) as workspace:
        market = Market(workspace, engine, User("Auditor"))
        assert verify(market).problems == []
        (entry,) = (entry for entry in log.search_log(market) if entry.reason == "A gesture")
        assert reopen(market, entry.number)[1].claim_id == entry.claim

        waiting = standings(market, queue(market).query("not hidden")["id"].tolist())
        assert {each.status for each in waiting} == {tables.OPEN}
        for each in waiting:
            forecast = get_model(market).predict(open_claim(market, each.id).claim)
            now = prescribe(forecast, state(market).strategy).iloc[0]
            for column in ("route", "novelty", "parts_granted_prescribed", "parts_granted_expected"):
                assert now[column] == pytest.approx(each.prescription[column], abs=1e-3)
