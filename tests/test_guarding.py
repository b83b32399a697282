"""The rule that keeps a dashboard without sign-in on loopback. Nothing here listens on a socket."""

import asyncio
import os
import subprocess
import sys

import pytest

from eddss_core.commands import main
from eddss_core.guarding import REFUSAL, LoopbackOnly
from eddss_core.locations import DASHBOARD

AUTH = """[auth]
redirect_uri = "https://eddss.example/oauth2callback"
cookie_secret = "0123456789abcdef0123456789abcdef"
client_id = "eddss"
client_secret = "secret"
server_metadata_url = "https://login.example/.well-known/openid-configuration"
client_kwargs = { prompt = "login" }
"""


def gets_through(kind, host="localhost:8501", client="127.0.0.1", server="127.0.0.1", **headers):
    reached, sent = [], []

    async def app(*_):
        reached.append(True)

    async def send(message):
        sent.append(message)

    pairs = [(name.encode(), value.encode()) for name, value in {"host": host, **headers}.items()]
    scope = {"type": kind, "headers": pairs, "client": client and (client, 1), "server": (server, 8501)}
    asyncio.run(LoopbackOnly(app)(scope, None, send))
    assert bool(sent) != bool(reached)
    return bool(reached)


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_only_this_machines_browser_gets_through(kind):
    assert gets_through(kind)
    assert gets_through(kind, "[::1]:8501", "::1", "::1")
    assert gets_through(kind, "127.0.0.1", "::ffff:127.0.0.1", "::ffff:127.0.0.1")
    assert not gets_through(kind, client="192.0.2.7")
    assert not gets_through(kind, client=None)
    assert not gets_through(kind, server="192.0.2.1")
    assert not gets_through(kind, host="localhost.example:8501")
    assert not gets_through(kind, host="")
    assert not gets_through(kind, **{"x-forwarded-for": "127.0.0.1"})


@pytest.fixture
def launch(monkeypatch, tmp_path):
    """Gives the exit status of `eddss`, and the flags with which it would have started Streamlit."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EDDSS_WORKSPACE", str(tmp_path))

    def launched(*words):
        flags = []
        monkeypatch.setattr("streamlit.web.cli.main", lambda words, **_: flags.extend(words))
        return main(words), flags

    return launched


def test_the_launcher_opens_to_the_network_only_with_sign_in_or_as_a_demo(launch, tmp_path):
    (tmp_path / "auth.toml").write_text(AUTH)
    assert launch("--host", "0.0.0.0") == launch("--host", "") == (2, [])
    assert "--server.address=127.0.0.1" in launch()[1]
    assert "--server.address=0.0.0.0" in launch("--host", "0.0.0.0", "--sign-in", "auth.toml")[1]
    assert "--server.address=0.0.0.0" in launch("--host", "0.0.0.0", "--demo", "--workspace", "real")[1]
    assert os.environ["EDDSS_WORKSPACE"] == "demo:"


@pytest.mark.parametrize(
    ("content", "named"), [("", "auth"), (AUTH.replace("0123456789abcdef" * 2, "xxx"), "cookie_secret")]
)
def test_a_sign_in_that_would_not_protect_is_refused(launch, tmp_path, capsys, content, named):
    (tmp_path / "auth.toml").write_text(content)
    assert launch("--host", "0.0.0.0", "--sign-in", "auth.toml") == (2, [])
    assert named in capsys.readouterr().err


def run_python(code, tmp_path, **env):
    env = {**os.environ, "PYTHONPATH": str(DASHBOARD), "HOME": str(tmp_path), **env}
    return subprocess.run([sys.executable, "-c", code], env=env, cwd=tmp_path, capture_output=True, text=True)


def test_the_app_does_not_load_when_streamlit_is_told_another_address(tmp_path):
    code = "from streamlit import config; config.set_option('server.address', '0.0.0.0'); import app"
    ended = run_python(code, tmp_path)
    assert ended.returncode and REFUSAL in ended.stderr


def test_under_any_other_server_the_app_refuses_each_request_from_elsewhere(tmp_path):
    code = """import app, starlette.testclient as test
with test.TestClient(app.app, "http://127.0.0.1", client=("192.0.2.7", 1)) as client:
    print(client.get("/").text)"""
    assert REFUSAL in run_python(code, tmp_path).stdout
