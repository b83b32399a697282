"""An assessor at the keyboard."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from benchmarks.browser import PATIENCE, click, rerun
from pages.widgets.review.actions import DOUBLE_CLICK_SECONDS


def claim_on(tab):
    return parse_qs(urlsplit(tab.url).query)["claim"][0]


def press(tab, key):
    with rerun(tab):
        tab.keyboard.press(key)


def pass_blind_checks(tab):
    """Go on to an explained claim. A market that the Data page founds draws its blind checks at random."""
    tab.locator(".claim, dl.facts").first.wait_for()
    while not tab.locator(".claim").count():
        click(tab.get_by_role("button", name="Next"))


def enter_levels(tab, levels, reason=""):
    """Fill the form that has the focus, and record it."""
    fields = tab.locator(".st-key-decision input")
    for position, level in enumerate(levels):
        expect(fields.nth(position)).to_be_focused(timeout=PATIENCE * 1000)
        tab.keyboard.press("ControlOrMeta+a")
        tab.keyboard.type(level)
        expect(tab.get_by_role("option").first).to_have_text(level, timeout=PATIENCE * 1000)
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("option")).to_have_count(0, timeout=PATIENCE * 1000)
        tab.keyboard.press("Tab")
    tab.keyboard.type(reason)
    press(tab, "Enter")


def clear_claim(tab, refuse=False):
    """Accept the claim where that takes one key, and else refuse it. Returns its id."""
    claim = claim_on(tab)
    tab.locator(".st-key-decision button").first.wait_for()
    tab.wait_for_timeout(DOUBLE_CLICK_SECONDS * 1100)
    if tab.get_by_role("button", name="Accept").count():
        press(tab, "o" if refuse else "a")
    for _ in ("the first decision", "keeping it"):
        if claim_on(tab) == claim:
            enter_levels(tab, ["0 %", "0 %"], "Outside the policy")
    assert claim_on(tab) != claim
    return claim
