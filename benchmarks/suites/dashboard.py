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

import psutil
from playwright.sync_api import Browser, Page

from benchmarks import browser as driver
from benchmarks.harness import Row
from benchmarks.markets import SIZES, found_market
from eddss_core.locations import DASHBOARD

PAGES = ("Strategy", "Automation", "Workshop", "Model", "Oversight", "Data", "Review")
TURNS, MOVES = 7, 500
READING_SECONDS = 0.7
"""The pause before each act. No person is faster, and work in the background may use it."""


def run(data: Path) -> Iterator[Row]:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
            found_market(Path(folder), size).workspace.close()
            yield from measure(browser, Path(folder), f"{size:,} claims", memory=size == SIZES[1])


def measure(browser: Browser, folder: Path, size: str, memory: bool) -> Iterator[Row]:
    with _bare_server() as plain, driver.dashboard(folder) as server:
        bare, tab = (driver.visit(driver.new_tab(browser), each.url) for each in (plain, server))
        floor = _slider(bare)

        def beside_bare(work: str, act: Callable[[], float], limit: int) -> Row:
            return _row(f"{work}, {size}", [(_paused(act), _paused(floor)) for _ in range(TURNS)], limit)

        yield beside_bare("Decide a claim and open the next", partial(_next_claim, tab), 2)
        for page in PAGES[:3]:
            _switch(tab, page)
            yield beside_bare(f"Slider to chart on {page}", _slider(tab), 2)
        switches = {page: [] for page in PAGES}  # type: dict[str, list[tuple[float, float]]]
        for page in PAGES * 4:
            switches[page].append((_paused(partial(_switch, tab, page)), _paused(floor)))
        slowest = max(PAGES, key=lambda page: statistics.median(ours for ours, _ in switches[page][1:]))
        yield _row(f"Slowest page switch ({slowest}), {size}", switches[slowest][1:], 3)
        slowest = max(PAGES[3:], key=lambda page: switches[page][0])
        yield Row(
            f"Slowest first visit after a start ({slowest}), {size}", f"{switches[slowest][0][0]:.1f} s"
        )
        if memory:
            yield _memory(tab, psutil.Process(server.process.pid))
        bare.close()
        tab.close()
    starts = partial(driver.dashboard, folder), _bare_server
    turns = [(_start(browser, starts[0]), _start(browser, starts[1])) for _ in range(3)]
    yield _row(f"Warm start to the first claim, {size}", turns, 3)


def _bare_server() -> AbstractContextManager[driver.Server]:
    port = driver.free_port()
    command = [sys.executable, "-m", "streamlit", "run", DASHBOARD / "benchmarks" / "bare_app.py"]
    return driver.serving([*command, "--server.port", port], port, cwd=DASHBOARD)


def _row(work: str, turns: list[tuple[float, float]], limit: int) -> Row:
    ours, bare = map(statistics.median, zip(*turns, strict=True))
    measured = f"{ours / bare:.2f}× ({1000 * ours:,.0f} ms against {1000 * bare:,.0f} ms)"
    return Row(work, measured, f"≤ {limit}× bare", ours <= limit * bare)


def _paused(act: Callable[[], float]) -> float:
    time.sleep(READING_SECONDS)
    return act()


def _slider(tab: Page) -> Callable[[], float]:
    """Each call moves the page's first slider one step, sweeping eight steps to the right and back."""
    keys, slider = cycle(["ArrowRight"] * 8 + ["ArrowLeft"] * 8), tab.get_by_role("slider").first
    return lambda: driver.round_trip(tab, lambda: slider.press(next(keys)))


def _next_claim(tab: Page) -> float:
    accept = tab.get_by_role("button", name="Accept")
    while not accept.count():  # A blind check or a split claim takes a form.
        driver.click(tab.get_by_role("button", name="Next"))
        time.sleep(READING_SECONDS)
    return driver.round_trip(tab, accept.click)


def _switch(tab: Page, page: str) -> float:
    return driver.round_trip(tab, tab.get_by_test_id("stTopNavLink").filter(has_text=page).last.click)


def _start(browser: Browser, server: Callable[[], AbstractContextManager[driver.Server]]) -> float:
    tab, start = driver.new_tab(browser), time.perf_counter()
    with server() as running:
        driver.visit(tab, running.url)
        taken = time.perf_counter() - start
        tab.close()
    return taken


def _memory(tab: Page, server: psutil.Process) -> Row:
    _switch(tab, "Strategy")
    sliders, sizes = tab.get_by_role("slider"), []
    # Two sweeps whose lengths share no factor, so that settings keep differing and caches keep filling.
    sweeps = [cycle(["ArrowLeft"] * steps + ["ArrowRight"] * steps) for steps in (10, 9)]
    for move in range(MOVES + 50):
        driver.round_trip(tab, partial(sliders.nth(-(move % 2)).press, next(sweeps[move % 2])))
        sizes.append(server.memory_info().rss / 2**20)
    before, after = sizes[49], sizes[-1]
    measured = f"{before:,.0f} MB before, {after:,.0f} MB after"
    return Row(f"Server memory over {MOVES} slider moves", measured, "within 5 %", after <= 1.05 * before)
