"""The product as it is installed and started."""

import os
import subprocess
import sys

import pytest

from benchmarks import browser as driver
from eddss_core.locations import DASHBOARD
from tests.dashboard.assessor import claim_on, press

pytestmark = pytest.mark.browser


def figures(tab):
    return tab.get_by_test_id("stMain").inner_text()


def test_a_first_start_opens_on_the_sample_and_a_slider_moves_the_figures(tab, tmp_path):
    port = driver.free_port()
    command = [sys.executable, "-m", "streamlit", "run", DASHBOARD / "app.py", "--server.port", port]
    with driver.serving(command, port, {"EDDSS_WORKSPACE": str(tmp_path)}, cwd=tmp_path) as server:
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        driver.visit(tab, server.url)
        tab.get_by_role("heading", name="300 open claims").wait_for()
        first = claim_on(tab)
        press(tab, "n")
        assert claim_on(tab) != first
        assert "Speaks" in figures(tab)

        driver.click(tab.get_by_role("link", name="Strategy"))
        before = tab.get_by_test_id("stMetricValue").all_inner_texts()
        with driver.rerun(tab):
            tab.get_by_role("slider").first.press("End")
        assert tab.get_by_test_id("stMetricValue").all_inner_texts() != before
        assert "Traceback" not in server.log.read_text()
    assert [url for url in requests if not url.startswith((server.url, "data:", "blob:"))] == []


@pytest.mark.long
def test_a_built_wheel_runs_outside_the_checkout(tab, folder, tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, DASHBOARD], check=True
    )
    options = {"env": {**os.environ, "PYTHONPATH": str(site)}, "cwd": tmp_path}
    where = "from eddss_core.locations import DASHBOARD; print(DASHBOARD)"
    assert subprocess.check_output([sys.executable, "-c", where], text=True, **options).startswith(str(site))

    port = driver.free_port()
    with driver.serving(
        [site / "bin" / "eddss", "--port", port, "--workspace", folder], port, **options
    ) as server:
        for page in ("", "strategy", "model", "oversight", "data"):
            driver.visit(tab, f"{server.url}/{page}")
            assert tab.get_by_role("heading").count()
        assert "Traceback" not in server.log.read_text()
