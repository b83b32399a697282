"""Several people at one server."""

import signal
import sys

import pytest

from benchmarks import browser as driver
from tests.dashboard.assessor import clear_claim

pytestmark = [pytest.mark.browser, pytest.mark.long]

# The dashboard, which on a signal writes how many models it holds.
COUNTING = """import gc, signal, sys
from eddss_core.commands import main
signal.signal(signal.SIGUSR1, lambda *_: print(
    "models:", sum(type(each).__module__ == "eddss_core.model.model" and type(each).__name__ == "Model"
                   for each in gc.get_objects()), flush=True))
main(sys.argv[1:])"""


def test_ten_tabs_share_one_model_and_keep_their_own_drafts(browser, folder):
    port = driver.free_port()
    with driver.serving(
        [sys.executable, "-c", COUNTING, "--port", port, "--workspace", folder], port
    ) as server:
        tabs = [driver.visit(driver.new_tab(browser), f"{server.url}/strategy") for _ in range(10)]
        sliders = [tab.get_by_role("slider").first for tab in tabs]
        for position, (tab, slider) in enumerate(zip(tabs, sliders, strict=True)):
            with driver.rerun(tab):
                for _ in range(position + 1):
                    slider.press("ArrowLeft")
        set_to = [slider.get_attribute("aria-valuetext") for slider in sliders]
        for tab in tabs[::9]:
            for page in ("Review", "Strategy"):
                driver.click(tab.get_by_test_id("stTopNavLink").filter(has_text=page).last)
        assert [slider.get_attribute("aria-valuetext") for slider in sliders] == set_to
        assert len(set(set_to)) == 10

        server.process.send_signal(signal.SIGUSR1)
        for _ in range(driver.PATIENCE * 10):
            if "models:" not in server.log.read_text():
                tabs[0].wait_for_timeout(100)
        assert "models: 1\n" in server.log.read_text()
    for tab in tabs:
        tab.close()


def test_the_demo_shows_only_the_sample_and_stores_nothing(browser, tab, folder):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with driver.dashboard(folder, "--demo", env={"XDG_DATA_HOME": str(folder)}) as server:
        clear_claim(driver.visit(tab, server.url))
        assert not tab.get_by_role("link", name="Data").count()
        tab.get_by_role("button", name="Sample (synthetic) · Guest").click()
        with driver.rerun(tab):
            tab.get_by_label("Your name", exact=True).fill("Ann")
            tab.keyboard.press("Enter")

        other = driver.visit(driver.new_tab(browser), f"{server.url}/?market=North")
        assert "There is no market" in other.inner_text("body") and "· Guest" in other.inner_text("body")
        other.close()
        assert "Traceback" not in server.log.read_text()
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
