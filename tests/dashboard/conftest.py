"""Pages are tested in two ways: quickly through `AppTest`, and as users see them, in Chromium."""

import os
import shutil

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks import browser as driver
from eddss_core.locations import DASHBOARD
from eddss_core.store.founding import create_market
from eddss_core.store.market import Market, User
from eddss_core.store.workspace import Workspace

MARKET = "North"


@pytest.fixture(scope="session")
def template(tmp_path_factory, claims, schema):
    folder = tmp_path_factory.mktemp("template")
    workspace = Workspace(folder)
    create_market(workspace, User("Founder"), MARKET, claims, schema, salt="pepper")
    workspace.close()
    return folder


@pytest.fixture
def folder(template, tmp_path):
    """A workspace of this test's own, with the `claims` fixture as its one market."""
    return shutil.copytree(template, tmp_path / "workspace")


@pytest.fixture
def market(folder):
    workspace = Workspace(folder)
    yield Market(workspace, MARKET, User("Tester"))
    workspace.close()


@pytest.fixture
def open_page(folder, monkeypatch):
    """Gives a function that opens a page of the whole app on `folder`, with query parameters."""
    monkeypatch.setenv("EDDSS_WORKSPACE", str(folder))

    def opened(page="review", **parameters):
        app = AppTest.from_string("import app; app.main()", default_timeout=driver.PATIENCE)
        app.session_state["user"] = "Tester"
        if page != "review":
            app.run().switch_page(str(DASHBOARD / "pages" / f"{page}.py"))
        app.query_params.update(parameters)
        app.run()
        assert not app.exception
        return app

    yield opened
    st.cache_resource.clear()
    st.cache_data.clear()


@pytest.fixture(scope="module")
def browser():
    if not driver.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with driver.chromium() as running:
        yield running


@pytest.fixture
def tab(browser):
    page = driver.new_tab(browser)
    yield page
    page.close()


@pytest.fixture
def server(browser, folder):
    """The dashboard on `folder`. The test fails if the server logs an exception."""
    with driver.dashboard(folder) as running:
        yield running
        assert "Traceback" not in running.log.read_text()
