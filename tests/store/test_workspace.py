import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from subprocess import run

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text
from sqlalchemy.exc import DatabaseError

from eddss_core import EddssError
from eddss_core.data import sample
from eddss_core.store import founding, queue, tables, workspace
from eddss_core.store.cases import open_claim
from eddss_core.store.deciding import decide
from eddss_core.store.loading import load_claims
from eddss_core.store.market import Conflict, User, list_markets
from eddss_core.store.models import get_model
from eddss_core.store.verifying import verify
from eddss_core.store.workspace import DEMO, FILE, Workspace


@pytest.fixture
def small_sample(monkeypatch):
    claims = sample.sample_claims(150, 10)
    monkeypatch.setattr(sample, "sample_claims", lambda: claims)
    return claims


def test_the_migrations_build_exactly_the_tables(empty):
    with closing(Workspace(empty)) as opened, opened.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []
    scripts = ScriptDirectory(str(Path(workspace.__file__).with_name("migrations")))
    assert scripts.get_current_head() == workspace.REVISION


def test_several_can_open_a_new_workspace_at_once(empty):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(Workspace, [empty] * 4))
    for each in opened:
        assert list_markets(each, User("Ann")) == []
        each.close()


def test_a_new_workspace_is_for_its_owner_only(tmp_path):
    with closing(Workspace(tmp_path / "new")):
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_a_workspace_from_a_newer_version_is_refused(market, location):
    with market.workspace.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(EddssError, match="newer EDDSS"):
        Workspace(location)


def test_places_that_hold_no_workspace_get_a_message(tmp_path):
    (tmp_path / FILE).write_text("not a database, " * 100)
    closed = f"postgresql://ann:secret@/db?host={tmp_path}"
    for place in tmp_path, tmp_path / FILE / "below", "mysql://x", closed:
        with pytest.raises(EddssError, match="workspace") as refusal:
            Workspace(place)
        assert "secret" not in str(refusal.value)
    with pytest.raises(EddssError, match="no workspace here"):
        Workspace(tmp_path / "typo", create=False)
    assert not (tmp_path / "typo").exists()


def test_the_database_refuses_to_change_the_record(market):
    for table in "log", "versions", "models", "strategies":
        for statement in f"DELETE FROM {table}", f"UPDATE {table} SET market = market":
            with pytest.raises(DatabaseError, match="append-only"), market.workspace.writing() as db:
                db.execute(text(statement))


def test_tabs_that_race_set_the_sample_up_once(empty, small_sample):
    with closing(Workspace(empty)) as opened, ThreadPoolExecutor(3) as pool:
        markets = list(pool.map(lambda name: founding.sample_market(opened, User(name)), "ABC"))
        assert sum(queue.counts(markets[0]).values()) == len(small_sample)
        assert verify(markets[1]).problems == []
        assert get_model(markets[0]) is get_model(markets[2])


def test_the_slower_of_two_founders_is_told(empty, loaded, small_schema):
    with closing(Workspace(empty)) as opened:

        def overtake(share, step):
            if step == "Storing the claims":
                founding.create_market(opened, User("Bob"), "West", loaded[:100], small_schema)

        with pytest.raises(Conflict, match="already"):
            founding.create_market(opened, User("Ann"), "West", loaded[:120], small_schema, progress=overtake)
        assert list_markets(opened, User("Ann")) == ["West"]


def test_the_demo_works_in_memory_and_takes_no_other_claims(
    small_sample, small_schema, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    demo = Workspace(DEMO)
    market = founding.sample_market(demo, User("Guest"))
    case = open_claim(market, queue.queue(market).query("not hidden")["id"].iloc[0])
    assert decide(market, case, case.snapshot.prescribed)
    with pytest.raises(EddssError, match="only synthetic claims"):
        load_claims(market, small_sample)
    with pytest.raises(EddssError, match="only the sample"):
        founding.create_market(demo, User("Guest"), "Mine", small_sample, small_schema)
    assert list_markets(Workspace(DEMO), User("Guest")) == []
    assert list(tmp_path.iterdir()) == []


def test_a_warm_start_opens_a_claim_without_a_model(founded):
    script = f"""
import sys
from eddss_core.store import cases, deciding, founding, market, queue, workspace
north = market.Market(workspace.Workspace({str(founded)!r}), "North", market.User("Ann"))
case = cases.open_claim(north, queue.queue(north).query("not hidden")["id"].iloc[0], reserving=False)
heavy = {{"lightgbm", "sklearn", "shap", "alembic", "scipy.stats", "eddss_core.model.saving"}}
print(len(case.snapshot.targets), heavy & set(sys.modules))
"""
    assert run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "2 set()\n"
