"""Every test that takes `market` or `empty` runs on SQLite and on PostgreSQL."""

import shutil
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest

from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
from eddss_core.store import queue, rollout
from eddss_core.store.backup import restore
from eddss_core.store.cases import open_claim
from eddss_core.store.founding import create_market
from eddss_core.store.market import Market, User
from eddss_core.store.snapshots import prepare
from eddss_core.store.strategies import save_strategy
from eddss_core.store.workspace import FILE, Workspace
from eddss_core.strategy.routing import Capacity
from eddss_core.strategy.strategy import Strategy
from tests.store.postgres import cluster

DECIDED, WAITING = 900, 30
FEATURES = ["vehicle_age_months", "odometer_km", "regular_service", "assembly"]
FEATURES += ["parts_cost", "labor_cost", "parts_requested", "labor_requested"]


@pytest.fixture(scope="session")
def source():
    """Few columns, so that explanations are quick. `dealer` is stored, but is no feature."""
    return sample_claims(DECIDED, WAITING + 200, seed=2)[[*SAMPLE_SCHEMA.reserved, *FEATURES, "dealer"]]


@pytest.fixture(scope="session")
def small_schema():
    return replace(
        SAMPLE_SCHEMA, ignore=["dealer"], names={"parts_granted": "Parts", "labor_granted": "Labor"}
    )


@pytest.fixture
def loaded(source):
    """The claims that the market holds."""
    return source.iloc[: DECIDED + WAITING].copy()


@pytest.fixture
def later(source):
    """200 open claims that the market has not seen."""
    return source.iloc[DECIDED + WAITING :].copy()


@pytest.fixture(scope="session")
def founded(tmp_path_factory, source, small_schema):
    """A workspace folder with the market "North". Its strategy 2 is active, and automates half of the claims."""
    folder, claims = tmp_path_factory.mktemp("founded"), source.iloc[: DECIDED + WAITING]
    with closing(Workspace(folder)) as workspace:
        market = create_market(workspace, User("Ann"), "North", claims, small_schema, salt="pepper")
        rollout.activate(market, strategy=save_strategy(market, "Half", Strategy(routing=Capacity(0.5))))
        prepare(market, list(queue.queue(market)["id"]))
    return folder


@pytest.fixture(scope="session")
def server(founded):
    with cluster() as url, psycopg.connect(url("postgres"), autocommit=True) as server:
        server.execute("CREATE DATABASE founded")
        with closing(Workspace(url("founded"))) as workspace:
            restore(founded / FILE, workspace)
        yield server, url


@pytest.fixture
def new_database(server):
    """Gives the URL of a new PostgreSQL database: empty, or a copy of `founded`."""
    (connection, url), names = server, []

    def create(template="template0"):
        names.append(f"test{len(names)}")
        connection.execute(f"CREATE DATABASE {names[-1]} TEMPLATE {template}")
        return url(names[-1])

    yield create
    for name in names:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture
def empty(database, request, tmp_path):
    """The location of a workspace that does not exist yet."""
    return str(tmp_path / "empty") if database == "sqlite" else request.getfixturevalue("new_database")()


@pytest.fixture
def location(database, founded, request, tmp_path):
    if database == "sqlite":
        return str(shutil.copytree(founded, tmp_path / "workspace"))
    return request.getfixturevalue("new_database")("founded")


@pytest.fixture
def market(location):
    with closing(Workspace(location)) as workspace:
        yield Market(workspace, "North", User("Ann"))


@pytest.fixture
def colleague(market):
    return replace(market, user=User("Bob"))


@pytest.fixture
def case(market):
    """An open claim whose prescription is shown, and on which anything may be granted."""
    shown = queue.queue(market).query("not hidden")["id"]
    cases = (open_claim(market, claim_id, reserving=False) for claim_id in shown)
    return next(case for case in cases if set(case.caps.values()) == {10})


@pytest.fixture
def blind(market):
    return open_claim(market, queue.queue(market).query("hidden")["id"].iloc[0], reserving=False)
