"""The dashboard in Chromium, turn by turn with a bare Streamlit page under the same server settings."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks import browser as driver
from benchmarks.harness import Row
from benchmarks.markets import SIZES, found_market
from eddss_core.locations import DASHBOARD

PAGES = ("Strategy", "Automation", "Workshop", "Model", "Oversight", "Data", "Review")
TURNS = 15
READING_SECONDS = 1
"""The pause on each claim. No assessor is faster, and the next explanation is computed meanwhile."""


def run(data: Path) -> Iterator[Row]:
    for size in SIZES[:-1]:
        yield from measure(size)


def measure(claims: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        found_market(Path(folder), claims).workspace.close()
        with _bare_server() as plain, driver.dashboard(folder) as server:
            bare, tab = (driver.visit(driver.new_tab(browser), each.url) for each in (plain, server))
            yield from _in_use(tab, _slider(bare), f"{claims:,} claims")
            bare.close()
            tab.close()
        ours = partial(driver.dashboard, folder)
        turns = [(_start(browser, ours), _start(browser, _bare_server)) for _ in range(3)]
        yield _row(f"Warm start to the first explained claim, {claims:,} claims", turns, 3)


def _in_use(tab: Page, floor: Callable[[], float], size: str) -> Iterator[Row]:
    turns = [(_next_claim(tab), _after_reading(floor)) for _ in range(TURNS)]
    yield _row(f"Decide a claim and open the next, {size}", turns, 2)

    first = {page: _switch(tab, page) for page in PAGES}
    slowest = max(first, key=first.__getitem__)
    yield Row(f"Slowest first visit after a start ({slowest}), {size}", f"{first[slowest]:.1f} s")
    rounds = [{page: (_switch(tab, page), floor()) for page in PAGES} for _ in range(5)]
    for page in PAGES:
        yield _row(f"Switch to {page}, {size}", [switches[page] for switches in rounds], 3)

    for page in PAGES[:3]:
        _switch(tab, page)
        move = _slider(tab)
        yield _row(f"Slider to chart on {page}, {size}", [(move(), floor()) for _ in range(TURNS)], 2)


def _bare_server() -> AbstractContextManager[driver.Server]:
    port = driver.free_port()
    command = [sys.executable, "-m", "streamlit", "run", DASHBOARD / "benchmarks" / "bare_app.py"]
    return driver.serving([*command, "--server.port", port], port, cwd=DASHBOARD)


def _row(work: str, turns: list[tuple[float, float]], limit: int) -> Row:
    ours, bare = map(statistics.median, zip(*turns, strict=True))
    measured = f"{ours / bare:.2f}× ({1000 * ours:,.0f} ms against {1000 * bare:,.0f} ms)"
    return Row(work, measured, f"≤ {limit}× bare", ours <= limit * bare)


def _after_reading(act: Callable[[], float]) -> float:
    time.sleep(READING_SECONDS)
    return act()


def _slider(tab: Page) -> Callable[[], float]:
    """Each call moves the page's first slider one step, sweeping eight steps to the right and back."""
    keys, slider = cycle(["ArrowRight"] * 8 + ["ArrowLeft"] * 8), tab.get_by_role("slider").first
    return lambda: driver.round_trip(tab, lambda: slider.press(next(keys)))


def _next_claim(tab: Page) -> float:
    time.sleep(READING_SECONDS)
    accept = tab.get_by_role("button", name="Accept")
    while not accept.count():  # A blind check or a split claim takes a form.
        driver.click(tab.get_by_role("button", name="Next"))
        time.sleep(READING_SECONDS)
    return driver.round_trip(tab, partial(tab.keyboard.press, "a"))


def _switch(tab: Page, page: str) -> float:
    return driver.round_trip(tab, tab.get_by_test_id("stTopNavLink").filter(has_text=page).last.click)


def _start(browser: Browser, server: Callable[[], AbstractContextManager[driver.Server]]) -> float:
    tab, start = driver.new_tab(browser), time.perf_counter()
    with server() as running:
        driver.visit(tab, running.url)
        taken = time.perf_counter() - start
        tab.close()
    return taken
