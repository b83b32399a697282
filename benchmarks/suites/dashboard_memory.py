"""Whether the dashboard's memory stays flat while a specialist moves sliders."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks import browser as driver
from benchmarks.harness import Row
from benchmarks.markets import SIZES, found_market

MOVES = 500


def run(data: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        found_market(Path(folder), SIZES[1]).workspace.close()
        with driver.dashboard(folder) as server:
            tab = driver.visit(driver.new_tab(browser), f"{server.url}/strategy")
            yield _memory(tab, psutil.Process(server.process.pid))


def _memory(tab: Page, server: psutil.Process) -> Row:
    sliders, sizes = tab.get_by_role("slider"), []
    # Two sweeps whose lengths share no factor, so that settings keep differing and caches keep filling.
    sweeps = [cycle(["ArrowRight"] * steps + ["ArrowLeft"] * steps) for steps in (10, 9)]
    for move in range(MOVES + 50):
        driver.round_trip(tab, partial(sliders.nth(-(move % 2)).press, next(sweeps[move % 2])))
        sizes.append(server.memory_info().rss / 2**20)
    before, after = sizes[49], sizes[-1]
    measured = f"{before:,.0f} MB before, {after:,.0f} MB after"
    return Row(f"Server memory over {MOVES} slider moves", measured, "within 5 %", after <= 1.05 * before)
