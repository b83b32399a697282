import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from benchmarks import browser as driver
from eddss_core import Schema, Target, fit
from eddss_core.model.model import Model

MARKUP = "![](http://127.0.0.1:9/a.png) <b>$x$</b>"
PANELS = {
    "Charts": "from a typical claim",
    "How sure": "Plausible",
    "All facts": "largest effects",
    "Similar": "most similar past claims",
    "What if": "Change a value",
    "Tipping points": "what would",
    "Rule": "Checked on",
}


def page(model, claim, history, decision):
    from eddss_core import Strategy
    from eddss_core.explanation.capturing import snapshots
    from pages.widgets.claim import panels, papers, view

    (snapshot,) = snapshots(model, claim)
    more = dict(panels.live_panels(snapshot, lambda: model, claim, Strategy(), lambda: history))
    more["Papers"] = lambda: papers.show_papers(snapshot, decision, ["vehicle_age_months"])
    view.show_claim(snapshot)
    view.show_details(snapshot, more)


def opened(model, claim, history, decision=None):
    return AppTest.from_function(
        page, args=(model, claim, history, decision), default_timeout=driver.PATIENCE
    ).run()


def choose(app, panel):
    app.pills[0].set_value(panel).run()
    assert not app.exception and not app.error
    return app


def words(app):
    return (
        " ".join(element.value for element in [*app.markdown, *app.caption])
        .replace("\\", "")
        .replace("\u2060", "")
    )


@pytest.fixture
def granted(claims, forecast):
    return claims.iloc[[3000 + forecast["parts_granted"].proba[:, -1].argmax()]]


def test_each_panel_opens_with_its_answer(model, claims, granted):
    app = opened(model, granted, claims)
    for panel, answer in PANELS.items():
        assert answer in words(choose(app, panel))


def test_nothing_but_the_words_is_computed_at_first(model, claims, granted, monkeypatch):
    app = opened(model, granted, None)
    monkeypatch.delattr(Model, "estimate")
    assert not app.run().exception
    assert len(app.get("html")) == 1
    assert not app.get("plotly_chart")


def test_what_if_shows_the_new_prescription(model, claims, granted):
    app = choose(opened(model, granted, claims), "What if")
    app.multiselect[0].set_value(["vehicle_age_months", "odometer_km", "parts_cost"]).run()
    for field, value in zip(app.number_input, (140, 240_000, 900), strict=True):
        field.set_value(float(value))
    assert "Parts would go from 100 % to 0 %" in words(app.run())
    assert "Total cost" in words(app)


def test_the_text_for_the_claimant_waits_for_a_decision_and_follows_it(model, claims, granted):
    assert not choose(opened(model, granted, claims), "Papers").text_area
    app = choose(opened(model, granted, claims, {"parts_granted": 30, "labor_granted": 0}), "Papers")
    assert "We grant 30 %" in app.text_area[0].value


def test_panels_cope_with_a_text_scale_blanks_and_markup():
    rng = np.random.default_rng(0)
    size, kind = rng.random(300), rng.choice([MARKUP, "plain"], 300)
    grades = np.array([MARKUP, "fair", "good"])[(size > 0.5).astype(int) + (kind == "plain")]
    claims = pd.DataFrame({f"size {MARKUP}": size, "kind": kind, "Fact": rng.random(300), "Claim": grades})
    model = fit(claims, Schema(targets=[Target("Claim", [MARKUP, "fair", "good"])]))
    app = opened(model, claims[claims.Claim == MARKUP].iloc[[0]].assign(Fact=np.nan), claims)
    for panel in PANELS:
        choose(app, panel)
        assert not any("![](" in element.value for element in [*app.markdown, *app.caption])
        assert not any("<b>$x$" in element.proto.body for element in app.get("html"))
    assert "%" not in words(choose(app, "Tipping points"))
    assert f"from {MARKUP} towards good" in words(app)
