import threading

import pytest

from benchmarks.browser import click, rerun, visit
from eddss_core.evaluation import peers
from eddss_core.evaluation.trial import Trial
from eddss_core.store.rollout import activate
from eddss_core.store.strategies import save_strategy
from eddss_core.strategy.routing import Certified
from eddss_core.strategy.strategy import Strategy

TABS = {
    "Quality": "Against other ways to decide",
    "What drives it": "Rules of thumb",
    "Uncertainty": "Spotting novel claims",
    "Explanations": "Do they hold still?",
    "Fairness and weak spots": "Groups by Assessor",
    "Model card": "Strategy and certificate",
}


@pytest.fixture(autouse=True)
def few_explained(monkeypatch):
    monkeypatch.setattr("pages.widgets.model.work.Trial", lambda *parts: Trial(*parts, explained=10))


def titles(app):
    assert not app.exception
    assert not app.error
    return [heading.value.replace("\\", "") for heading in app.subheader]


def test_each_tab_draws_its_own_sections_only(open_page):
    app = open_page("model")
    assert "of 450 claims" in app.header[0].value
    for tab, title in TABS.items():
        app.session_state["tab"] = tab
        assert set(titles(app.run())) & set(TABS.values()) == {title}


def test_one_click_puts_the_recommended_measure_into_the_draft(market, open_page):
    poor = Strategy(costs="absolute", routing=Certified(0.05, measure="distance_from_unimodality"))
    activate(market, strategy=save_strategy(market, "Poor", poor), reason="To be improved")
    app = open_page("model", tab="Uncertainty")
    next(button for button in app.button if "in the draft" in button.label).click()
    app.session_state["tab"] = "Uncertainty"
    draft = app.run().session_state["drafts"]["North"].strategy
    assert draft.routing.measure != poor.routing.measure
    assert (draft.costs, draft.routing.max_error) == ("absolute", 0.05)
    assert any("Your draft ranks claims by" in caption.value for caption in app.caption)


def test_a_rival_is_fitted_once_off_the_pages_thread_and_on_a_large_market_only_on_request(
    open_page, monkeypatch
):
    threads = []

    def watched(trial, column, examples):
        threads.append(threading.current_thread().name)
        return peers.most_common(trial, column)

    def compared(app):
        return any("Hierarchical model" in table.proto.body for table in app.get("html"))

    monkeypatch.setattr(peers, "hierarchical", watched)
    monkeypatch.setattr(peers, "_PEERS", {})
    with monkeypatch.context() as large:
        large.setattr("pages.widgets.model.tabs._FITTED_UNASKED", 100)
        app = open_page("model")
        assert not compared(app) and not threads
        assert compared(
            next(toggle for toggle in app.toggle if "methods" in toggle.label).set_value(True).run()
        )
    assert compared(open_page("model"))
    assert [name.startswith("eddss-evidence") for name in threads] == [True]


@pytest.mark.browser
@pytest.mark.long
def test_a_dot_opens_its_claim_and_the_card_opens_offline(server, tab, tmp_path):
    visit(tab, f"{server.url}/model?tab=Uncertainty")
    dot = tab.locator(".st-key-why-it-is-unsure .point").last
    dot.scroll_into_view_if_needed()
    with rerun(tab):
        dot.click(force=True)
    link = tab.get_by_role("link", name="in Review")
    claim = link.inner_text().split()[2]
    with tab.expect_popup() as review:
        link.click()
    review.value.get_by_text(claim).first.wait_for()

    click(tab.get_by_role("tab", name="Model card"))
    click(tab.get_by_role("button", name="Write the model card"))
    with tab.expect_download() as card:
        tab.get_by_role("button", name="Download the model card").click()
    card.value.save_as(tmp_path / "card.html")
    tab.goto("about:blank")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((tmp_path / "card.html").as_uri())
    tab.wait_for_function(
        "[...document.querySelectorAll('.plotly-graph-div')].every(c => c.querySelector('.main-svg'))"
    )
    assert tab.locator(".plotly-graph-div").count() > 20
    assert requests == [(tmp_path / "card.html").as_uri()]
