"""The service on the store tests' small market."""

import socket
import threading

import httpx
import pytest
import uvicorn

from benchmarks.load import as_sent, bearer
from eddss_core.service.app import create_app
from eddss_core.store.tokens import issue_token
from tests.store.conftest import *  # noqa: F403


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def token(market):
    return issue_token(market, "Dealer portal")


@pytest.fixture
def arriving(later):
    """200 open claims, as a dealer system would send them."""
    return as_sent(later)


@pytest.fixture
def http(market, token):
    """A client with the token, of a service in this process that explains nothing ahead of time."""
    app = create_app(market.workspace, lambda market, ids: None)
    running = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, headers=bearer(token), timeout=120, trust_env=False) as client:
            yield client
        running.should_exit = True
        thread.join()
