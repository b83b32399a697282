"""The whole login in Chromium, against a mock OpenID provider on loopback."""

import sys
from contextlib import contextmanager

import pytest
import tomli_w

from app import MENU
from benchmarks import browser as driver
from eddss_core.commands import main
from eddss_core.locations import DASHBOARD
from eddss_core.store import log, queue
from eddss_core.store.access import grant
from tests.dashboard.assessor import claim_on, clear_claim
from tests.dashboard.provider import providing

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def provider():
    with providing() as running:
        yield running


@pytest.fixture
def start(provider, folder, tmp_path):
    """Starts a dashboard with sign-in: by `eddss`, or by Streamlit with the secrets in their usual place."""

    @contextmanager
    def started(launcher="eddss"):
        port, file = driver.free_port(), tmp_path / ".streamlit" / "secrets.toml"
        auth = {"redirect_uri": f"http://127.0.0.1:{port}/oauth2callback", "cookie_secret": "c" * 32}
        auth |= {"client_id": "eddss", "client_secret": "s"}
        auth["server_metadata_url"] = f"{provider.url}/.well-known/openid-configuration"
        file.parent.mkdir(exist_ok=True)
        file.write_text(tomli_w.dumps({"auth": auth}))
        words, cwd = ["eddss_core", "--sign-in", file, "--port", port], folder
        if launcher == "streamlit":
            words, cwd = ["streamlit", "run", DASHBOARD / "app.py", "--server.port", port], tmp_path
        with driver.serving(
            [sys.executable, "-m", *words], port, {"EDDSS_WORKSPACE": str(folder)}, cwd=cwd
        ) as server:
            yield server
            assert "Traceback" not in server.log.read_text()

    return started


@pytest.fixture
def received(tab):
    """All that the server's scripts send to the tab."""
    frames = []
    tab.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    return lambda: b"".join(frames)


def sign_in(tab, provider, **claims):
    provider.identity = claims
    tab.get_by_role("button", name="Sign in").click()


def sign_out(tab):
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_role("button", name="Sign in").wait_for()


def test_an_assessor_signs_in_reaches_the_linked_claim_and_is_named_in_the_log(
    start, provider, market, tab, received
):
    grant(market.workspace, market.user, "ann@example.com", "assessor", market.name)
    claim = queue.queue(market)["id"].iloc[-1]
    with start() as server:
        driver.visit(tab, f"{server.url}/?market=North&claim={claim}")
        assert claim.encode() not in received().replace(f"claim={claim}".encode(), b"")
        sign_in(tab, provider, email="Ann@Example.com", email_verified=True)
        tab.get_by_role("heading", name=claim).wait_for()
        assert claim_on(driver.visit(tab, tab.url)) == claim
        assert [text.split()[-1] for text in tab.get_by_test_id("stTopNavLink").all_inner_texts()] == [
            "Review",
            "Workshop",
        ]
        clear_claim(tab)
        assert {entry.who for entry in log.search_log(market, claim)} == {"ann@example.com"}

        grant(market.workspace, market.user, "ann@example.com", "assessor", market.name, revoke=True)
        driver.visit(tab, server.url).get_by_text("has no role in any market").wait_for()
        sign_out(tab)


@pytest.mark.long
def test_the_specialist_of_a_market_that_does_not_exist_yet_can_reach_the_data_page(
    start, provider, folder, tab, received
):
    assert (
        main(["grant", "sam@example.com", "specialist", "--market", "South", "--workspace", str(folder)]) == 0
    )
    with start() as server:
        driver.visit(tab, f"{server.url}/data")
        sign_in(tab, provider, email="sam@example.com")
        tab.get_by_test_id("stFileUploader").wait_for()
        assert b"North" not in received()


@pytest.mark.long
def test_an_address_that_the_provider_has_not_verified_gets_no_role(start, provider, market, tab, received):
    grant(market.workspace, market.user, "ann@example.com", "specialist")
    with start() as server:
        driver.visit(tab, server.url)
        sign_in(tab, provider, email="ann@example.com", email_verified=False)
        tab.get_by_text("no verified e-mail address").wait_for()
        assert b"North" not in received()


@pytest.mark.long
@pytest.mark.parametrize(("page", "launcher"), list(zip(MENU, ["streamlit", "eddss"] * 4, strict=False)))
def test_a_deep_link_to_a_cold_server_shows_nothing_before_sign_in(
    start, provider, market, tab, received, page, launcher
):
    grant(market.workspace, market.user, "ann@example.com", "specialist", market.name)
    path = "/" if page == "Review" else f"/{page.lower()}"
    with start(launcher) as server:
        driver.visit(tab, f"{server.url}/{page.lower()}")
        assert b"Sign in" in received()
        assert b"North" not in received() and b"GW-" not in received()
        assert not tab.get_by_role("dialog").count()
        sign_in(tab, provider, email="ann@example.com")
        tab.wait_for_url(f"{server.url}{path}?market=North*")
        assert b"North" in received()
