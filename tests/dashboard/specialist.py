"""A specialist at the pages that edit the draft, and a market with a text scale for them to work in."""

import json

import numpy as np
import pandas as pd

from benchmarks import browser as driver
from eddss_core import Schema, Target
from eddss_core.store.founding import create_market
from tests.dashboard.assessor import pass_blind_checks
from tests.dashboard.elements import labelled

GRADES = ["poor", "fair", "good", "prime"]
LEAN = "Cost-oriented ↔ customer-friendly"
LIMIT = "Most errors allowed (2 % is 98 % agreement)"


def loans(decided=900, waiting=10):
    """Synthetic loans, graded by income, debt and late payments. The last ones have no grade yet."""
    rng, size = np.random.default_rng(0), decided + waiting
    income, debt, late = rng.normal(size=size), rng.uniform(0, 60, size).round(1), rng.poisson(0.6, size)
    merit = income - (debt - 30) / 20 - 0.6 * late + rng.normal(0, 0.3, size)
    return pd.DataFrame(
        {
            "annual_income": np.exp(11 + 0.4 * income).round(),
            "debt_to_income": debt,
            "late_payments": late,
            "purpose": rng.choice(["home", "study", "travel"], size),
            "grade": [*np.take(GRADES, np.digitize(merit, [-1.5, -0.3, 0.9]))[:decided], *[None] * waiting],
        }
    )


def fit_upload(tab, url, path, target, levels):
    """Take a file with a text scale through the Data page, to its first explained claim."""
    driver.visit(tab, f"{url}/data")
    tab.locator("input[type=file]").set_input_files(path)
    tab.get_by_role("combobox", name=f"Levels of {target}").click()
    for level in levels:
        driver.click(tab.get_by_role("option", name=level))
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Fit the model").click()
    pass_blind_checks(tab)


def loans_market(market):
    """The market "Loans", beside `market`."""
    return create_market(
        market.workspace,
        market.user,
        "Loans",
        loans(),
        Schema(targets=[Target("grade", GRADES)]),
        salt="fixed",
    )


class Page:
    """A page in `AppTest`, used by its labels."""

    def __init__(self, app):
        self.app = app

    def widget(self, kind, label):
        return labelled(getattr(self.app, kind), label)

    def run(self):
        assert not self.app.run().exception
        return self

    def open(self, part):
        return self.set("segmented_control", "Part", part)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def press(self, label):
        self.widget("button", label).click()
        return self.run()

    def figure(self, label):
        return float("".join(c for c in self.widget("metric", label).value if c in "0123456789.-"))

    @property
    def charts(self):
        return [json.loads(chart.proto.spec) for chart in self.app.get("plotly_chart")]

    @property
    def text(self):
        kinds = "header", "markdown", "caption", "info", "success", "warning", "error"
        return "\n".join(part.value for kind in kinds for part in getattr(self.app, kind)).replace("\\", "")

    @property
    def draft(self):
        return next(iter(self.app.session_state["drafts"].values())).strategy

    def move_every_slider(self):
        """Move each slider by a step. Gives their labels."""
        labels = [slider.label for slider in self.app.slider if not slider.disabled]
        for label in labels:
            slider = self.widget("slider", label)
            goal = slider.value + (slider.step if slider.value + slider.step <= slider.max else -slider.step)
            assert not self.set("slider", label, goal).app.error
            assert np.isclose(self.widget("slider", label).value, goal), label
        return labels


def forbid_trees(monkeypatch):
    """From now on, learning or running a tree fails the test."""
    monkeypatch.setattr("eddss_core.model.trees.Trees.predict", None)
    monkeypatch.setattr("eddss_core.model.model.Model._forecast", None)
    monkeypatch.setattr("lightgbm.train", None)
