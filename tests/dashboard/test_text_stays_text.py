"""Whatever a file holds is shown as it is written, and makes the browser fetch nothing."""

import sys
from urllib.parse import urlsplit

import pytest

from benchmarks import browser as driver
from eddss_core import Schema, Target
from eddss_core.locations import DASHBOARD
from eddss_core.store.founding import create_market
from eddss_core.store.market import User
from eddss_core.store.workspace import Workspace

pytestmark = pytest.mark.browser

# Each QQ stands in markup. Where that is rendered, a QQ is left alone in an element.
MARKUP = ["<b>QQ</b>", "$QQ$", ":red[QQ]", "**QQ**", "`QQ`", "![](/bait)", "<img src=/bait>", "\"'&amp;\\"]
FAULTS = r"""() => {
  const made = "img[src*='/bait'], a[href*='/bait'], .katex, [data-testid=stException]";
  const faults = [...document.querySelectorAll(made)].map(element => element.parentElement.outerHTML);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const {data, parentElement} = texts.currentNode;
    const rendered = data.trim() === "QQ", escaped = /&lt;b|\\[<$*\[]/.test(data);
    if ((rendered || escaped) && !parentElement.closest("script, style"))
      faults.push(parentElement.parentElement.outerHTML);
  }
  return faults.map(html => html.replace(/ (class|style)="[^"]*"/g, "").slice(0, 300));
}"""
VIEWS = "[data-testid=stButtonGroup] button[aria-checked=false], [role=tab][aria-selected=false]"
NEXT_VIEW = """(views, seen) => {
  const open = views.filter(view => view.checkVisibility() && !view.disabled && !view.closest("[data-testid=stForm]"));
  const unseen = open.filter(view => !seen.includes(view.innerText));
  return views.indexOf(unseen.find(view => view.role !== "tab") ?? unseen[0]);
}"""


def marked(text, turn=0):
    """The text with all the markup. Charts shorten labels, so each piece takes its `turn` at the front."""
    turn %= len(MARKUP)
    return " ".join([MARKUP[turn], text, *MARKUP[turn + 1 :], *MARKUP[:turn]])


@pytest.fixture(scope="module")
def table(claims):
    """Claims with markup in every header, category, id and name, and their schema: a percentage and a text scale."""
    facts = ["odometer_km", "vehicle_age_months", "assembly", "regular_service", "goodwill_plan"]
    roles = [
        "claim_no",
        "received",
        "assessor",
        "parts_requested",
        "parts_cost",
        "parts_granted",
        "labor_granted",
    ]
    table = claims[facts + roles].iloc[2200:].copy()
    table["labor_granted"] = (table["labor_granted"] // 50).map({0: "low", 1: "middle", 2: "high"})
    for turn, column in enumerate(table.select_dtypes("str")):
        table[column] = table[column].map(lambda text, turn=turn: marked(text, turn), na_action="ignore")
    named = {column: marked(column, turn) for turn, column in enumerate(table)}
    levels = sorted(
        table["labor_granted"].dropna().unique(), key=lambda text: ("high" in text, "middle" in text)
    )
    terms = {"requested": named["parts_requested"], "amount": named["parts_cost"]}
    schema = Schema(
        targets=[
            Target(named["parts_granted"], range(0, 101, 10), **terms),
            Target(named["labor_granted"], levels),
        ],
        **{role: named[column] for role, column in zip(("id", "date", "assessor"), roles, strict=False)},
        currency="$QQ$",
    )
    return table.rename(columns=named), schema


@pytest.fixture(scope="module")
def site(browser, table, tmp_path_factory):
    workspace = Workspace(folder := tmp_path_factory.mktemp("marked"))
    create_market(
        workspace, User(marked("Founder")), marked("North"), *table, source=marked("claims.csv"), salt="fixed"
    )
    workspace.close()
    with driver.dashboard(folder) as server:
        yield server.url


@pytest.fixture
def requests(tab):
    """The paths that the tab asks for."""
    paths = []
    tab.on("request", lambda request: paths.append(urlsplit(request.url).path))
    return paths


def faults_in_report(tab, button, folder):
    with tab.expect_download() as download:
        button.click()
    download.value.save_as(folder / "report.html")
    report = driver.new_tab(tab.context.browser)
    fetched = []
    report.on("request", lambda request: fetched.append(request.url))
    report.goto((folder / "report.html").as_uri())
    report.wait_for_function(
        "[...document.querySelectorAll('.plotly-graph-div')].every(chart => chart.children.length)"
    )
    assert "<b>QQ</b>" in report.inner_text("body")
    faults = report.evaluate(FAULTS) + [url for url in fetched[1:] if not url.startswith(("data:", "blob:"))]
    report.close()
    return faults


def faults_in_every_view(tab, folder):
    """The faults in each tab, view and HTML report of a page, and the number of those reports."""
    faults, seen, reports = [], [], []
    while True:
        if (writing := tab.get_by_role("button", name="Write the model card")).is_visible():
            writing.click()
            tab.get_by_role("button", name="Download the model card").wait_for()
        tab.locator("details:not([open]) > summary").evaluate_all(
            "closed => closed.forEach(each => each.click())"
        )
        faults += tab.evaluate(FAULTS)
        for button in tab.get_by_test_id("stDownloadButton").locator("button:visible").all():
            if (label := button.inner_text()) not in reports and ("report" in label or "card" in label):
                reports.append(label)
                faults += faults_in_report(tab, button, folder)
        if (position := tab.locator(VIEWS).evaluate_all(NEXT_VIEW, seen)) < 0:
            return sorted(set(faults)), len(reports)
        view = tab.locator(VIEWS).nth(position)
        seen.append(view.inner_text())
        driver.click(view)


@pytest.mark.long
@pytest.mark.parametrize("page", ["", "strategy", "automation", "workshop", "model", "oversight", "data"])
def test_on_every_page_and_in_the_reports(tab, site, requests, page, tmp_path):
    driver.visit(tab, f"{site}/{page}")
    assert "QQ" in tab.inner_text("body")
    assert faults_in_every_view(tab, tmp_path) == ([], page in ("", "model"))
    assert [path for path in requests if path.endswith("/bait")] == []


def test_in_a_file_that_is_being_checked(tab, server, requests, table):
    claims = table[0].assign(**{marked("constant"): 1}).astype(object)
    claims.iloc[5, 0] = marked("stray")
    driver.visit(tab, f"{server.url}/data")
    file = {"name": "<b>QQ $QQ$ `QQ`.csv", "mimeType": "text/csv"}
    tab.locator("input[type=file]").set_input_files(file | {"buffer": claims.to_csv(index=False).encode()})
    tab.get_by_role("button", name="Fit the model").wait_for()
    assert "<b>QQ</b>" in tab.inner_text("body")
    assert tab.evaluate(FAULTS) == []
    assert [path for path in requests if path.endswith("/bait")] == []


LABELS = """
import streamlit as st
from pages.widgets.text import literal
for text in {!r}:
    st.markdown(literal(text))
st.markdown("**QQ**")
st.plotly_chart(dict(data=[dict(type="bar", x=["<b>QQ</b> label"], y=[1])]))
"""


def test_literal_is_literal_and_the_faults_are_found_without_it(tab, requests, tmp_path):
    port = driver.free_port()
    texts = [
        *MARKUP,
        f"http://127.0.0.1:{port}/bait",
        "www.x.invalid",
        "a@x.invalid",
        ":smile: :material/home:",
    ]
    texts += ["a -> b -- c <= d", "# 1. > - | ~~x~~ [a](b) _c_", "12:30"]
    (tmp_path / "labels.py").write_text(LABELS.format(texts))
    command = [sys.executable, "-m", "streamlit", "run", tmp_path / "labels.py", "--server.port", port]
    with driver.serving(
        [*command, "--server.address", "127.0.0.1"], port, {"PYTHONPATH": str(DASHBOARD)}, cwd=DASHBOARD
    ) as server:
        driver.visit(tab, server.url)
        shown = tab.get_by_test_id("stMarkdown")
        assert [text.replace("\u2060", "") for text in shown.all_inner_texts()] == [*texts, "QQ"]
        assert shown.locator("a").count() == 0
        assert {fault[:4] for fault in tab.evaluate(FAULTS)} == {"<p><", "<tex"}
    assert "/bait" not in requests
