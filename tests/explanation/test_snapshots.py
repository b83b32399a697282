import html
import json
import re

import numpy as np
import pytest

from eddss_core import Strategy, prescribe
from eddss_core.charts.claim import decision_plot, force_plot, probability_chart
from eddss_core.charts.claim_report import claim_card, claim_report
from eddss_core.explanation.capturing import snapshots
from eddss_core.explanation.snapshot import Fact, Snapshot
from eddss_core.model.model import Model
from eddss_core.plain import from_plain, to_plain
from eddss_core.strategy.guardrails import Condition, Guardrail

PARTS = "parts_granted"
MARKUP = '<img src="http://127.0.0.1:9/a.png"></script> $x$ %{y}'


def test_a_snapshot_shows_what_is_prescribed(model, forecast):
    strategy, some = Strategy(costs="cost_oriented"), forecast.take(slice(8))
    rows = prescribe(some, strategy).to_dict("records")
    for snapshot, row in zip(snapshots(model, some, strategy), rows, strict=True):
        parts = snapshot[PARTS]
        assert (snapshot.claim_id, snapshot.route, snapshot.reason) == (
            row["claim_no"],
            row["route"],
            row["reason"],
        )
        assert snapshot.prescribed[PARTS] == row[f"{PARTS}_prescribed"]
        assert parts.payout(parts.prescribed) == pytest.approx(row[f"{PARTS}_payout"])
        assert [parts.levels[rank] for rank in parts.plausible] == row[f"{PARTS}_set"]
        assert parts.base + sum(parts.contributions) == pytest.approx(snapshot.prescribed[PARTS], abs=1e-9)


def test_a_snapshot_with_blanks_survives_json(model, claims):
    blank = claims.iloc[[3000]].assign(parts_cost=np.nan, parts_requested=np.nan, assembly=None)
    (snapshot,) = snapshots(model, blank)
    assert (snapshot[PARTS].amount, snapshot[PARTS].requested) == (None, None)
    assert from_plain(Snapshot, json.loads(json.dumps(to_plain(snapshot), allow_nan=False))) == snapshot


def test_a_guardrail_appears_without_a_tree_being_run(model, forecast, monkeypatch):
    claim = forecast.take([forecast[PARTS].proba[:, -1].argmax()])
    assert snapshots(model, claim)[0].guardrails == ()
    monkeypatch.delattr(Model, "_forecast")
    strategy = Strategy(guardrails=[Guardrail([Condition("odometer_km", above=10)], at_most=30)])
    (snapshot,) = snapshots(model, claim, strategy)
    assert (snapshot[PARTS].prescribed, snapshot[PARTS].unguarded) == (3, 10)
    assert "If Mileage (km) is over 10: at most 30 %" in claim_card(snapshot)


def test_the_force_plots_bars_meet_at_the_prescription(made):
    snapshot = made()
    raising, lowering = force_plot(snapshot, snapshot["parts"]).data
    assert (raising.x, raising.base) == ((20, 6, 0.2), pytest.approx((30, 24, 23.8)))
    assert (lowering.x, lowering.base) == ((-22, -9), (72, 81))


def test_the_decision_plot_runs_from_the_typical_claim_to_the_prescription(model, forecast):
    (snapshot,) = snapshots(model, forecast.take([1]))
    plot = decision_plot(snapshot, snapshot[PARTS])
    assert plot.data[0].x[0] == snapshot[PARTS].base
    assert plot.data[0].x[-1] == pytest.approx(snapshot.prescribed[PARTS], abs=1e-9)
    assert "other facts" in plot.layout.yaxis.ticktext[-2]


def test_the_probability_chart_marks_the_set(made):
    plausible, unlikely = probability_chart(made(plausible=(0, 2), proba=(0.5, 0.1, 0.4))["parts"]).data
    assert (plausible.x, plausible.y, unlikely.x) == ((0, 2), (50, 40), (1,))


def test_the_card_says_a_split_first_and_automation_only_in_that_stage(made):
    snapshot = made(split=(0, 2), claim={"route": "automatic"})
    words = re.sub(r"<style>.*</style>|<[^>]*>", "", claim_card(snapshot), flags=re.DOTALL).strip()
    assert words.startswith("Experts split: 0 % or 100 %")
    assert "Could be automated" in words
    assert "Could be" not in claim_card(snapshot, automation=True)


def test_the_report_shows_the_decision_and_copes_without_any_effect(made):
    report = claim_report(made(effects=(0, 0, 0, 0, 0)), {"parts": 100}, {"Reason": "Loyal customer"})
    body = report.partition("<body>")[2]
    assert all(words in body for words in ("in place of the prescribed 50 %", "840.50 €", "Loyal customer"))
    assert body.count("Plotly.newPlot") == 3


def test_users_text_stays_text_in_the_report_and_its_charts(made):
    texts = {"claim_id": MARKUP, "reason": MARKUP, "guardrails": (MARKUP,), "currency": MARKUP}
    facts = (Fact("a", MARKUP, MARKUP),) * 5
    snapshot = made(
        (0.5, 0, 0, 0, -0.5), texts | {"facts": facts}, name=MARKUP, levels=(MARKUP, "<b>", "c"), base=1
    )
    body = claim_report(snapshot, snapshot.prescribed, {MARKUP: MARKUP}).partition("<body>")[2]
    assert MARKUP in html.unescape(body)
    assert "<img" not in body
    target = snapshot["parts"]
    for plot in (force_plot(snapshot, target), decision_plot(snapshot, target), probability_chart(target)):
        assert not re.search(r"<img|\$|%\{y", str(plot.to_dict()))
