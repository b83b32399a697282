"""Servers on loopback, and Chromium to drive them. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

PATIENCE = int(os.environ.get("EDDSS_PATIENCE", 180))
"""Seconds to wait for anything: long enough for a fit on a busy machine."""

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

# Counts finished script runs as the server reports them, for a short run never shows in the page's state.
# A message is a protocol buffer: a hash (tag 10), metadata (18), then `script_finished` (48; 2 is an interruption).
_WATCH_RUNS = """
window.runs = 0;
for (const act of ["keydown", "mousedown"]) addEventListener(act, event => window.actedAt = event.timeStamp, true);
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({data}) => {
      let bytes = new Uint8Array(data);
      while ([10, 18].includes(bytes[0]))
        bytes = bytes.subarray(bytes[1] < 128 ? 2 + bytes[1] : 3 + bytes[1] - 128 + 128 * bytes[2]);
      if (bytes[0] === 48 && bytes[1] !== 2) requestAnimationFrame(() => setTimeout(() => window.runs++));
    });
  }
};
"""
_SETTLED = """runs => window.runs > runs
  && document.querySelector('[data-test-script-state=notRunning]')
  && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
  && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
       .every(chart => !chart.checkVisibility() || chart.querySelector('.main-svg'))"""


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    log: Path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(
    command: Sequence[object], port: int, env: Mapping[str, str] = {}, **options: Any
) -> Iterator[Server]:
    """Run `command` for the block, which starts once it listens on `port`."""
    environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **env}
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, env=environment, **options
        )
        try:
            deadline = time.monotonic() + PATIENCE
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        finally:
            process.kill()
            process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def dashboard(workspace: Path | str, *arguments: str, env: Mapping[str, str] = {}) -> Iterator[Server]:
    """The dashboard on `workspace`, started as a user starts it."""
    port = free_port()
    command = [sys.executable, "-m", "eddss_core", "--port", port, "--workspace", workspace, *arguments]
    with serving(command, port, env) as server:
        yield server


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)


def new_tab(browser: Browser, **options: Any) -> Page:
    """A tab of 1280×800 with cookies of its own. `color_scheme="dark"` gives the dark theme."""
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}, **options})
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(_WATCH_RUNS)
    return page


def visit(page: Page, url: str) -> Page:
    """Load `url`, and wait until the page is drawn."""
    page.goto(url)
    page.wait_for_function(_SETTLED, arg=0)
    return page


@contextmanager
def rerun(page: Page) -> Iterator[None]:
    """Wait, after the block, until the script run that it caused is drawn."""
    runs = page.evaluate("window.runs")
    yield
    page.wait_for_function(_SETTLED, arg=runs)


def click(target: Locator) -> None:
    """Click something that reruns the page, and wait until it is drawn."""
    with rerun(target.page):
        target.click()


def nudge(page: Page, slider: str, key: str = "ArrowRight") -> None:
    """Move the slider of that label by keyboard, and wait until the page is drawn."""
    with rerun(page):
        page.get_by_role("slider", name=slider).first.press(key)


def round_trip(page: Page, act: Callable[[], object]) -> float:
    """Seconds by the browser's clock from the key or click in `act` until the page is painted again."""
    with rerun(page):
        act()
    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() - actedAt))))"
    return page.evaluate(painted) / 1000
