import io
import re
from base64 import b64decode
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from eddss_core import Schema, Strategy, Target, fit
from eddss_core.card.document import model_card
from eddss_core.evaluation.trial import Trial, source_of
from eddss_core.strategy.layers import hierarchical_engine

MARKUP = '<img src="http://127.0.0.1/x"></script>$x$'


class Card(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data if self.tags and self.tags[-1] not in ("script", "style") else ""


def card(claims, schema, full=False, **options):
    model = fit(claims, schema, **options)
    return Card(model_card(Trial(model, Strategy(), source_of(model, claims), explained=8), MARKUP, (), full))


def graded(rows, levels=("deny", "settle", "approve"), noise=0.6):
    rng = np.random.default_rng(0)
    size, kind = rng.normal(size=rows), rng.choice(["a", "b", "c"], rows)
    merit = pd.Series(size + (kind == "a") + rng.normal(0, noise, rows))
    claims = pd.DataFrame({"size": size, "kind": kind, "grade": pd.qcut(merit, len(levels), levels).tolist()})
    return claims, Schema(targets=[Target("grade", levels)])


def test_users_text_stays_text_and_nothing_is_loaded_from_outside():
    claims, _ = graded(400, ("deny", MARKUP, "approve"))
    claims = claims.rename(columns={"size": MARKUP}).replace({"kind": {"a": f"={MARKUP}"}})
    found = card(
        claims, Schema(targets=[Target("grade", ("deny", MARKUP, "approve"))], names={"grade": MARKUP})
    )
    assert "img" not in found.tags
    assert f"{MARKUP}: quality" in found.text
    assert all(link.startswith(("#", "data:text/csv")) for link in found.links)
    tables = [b64decode(link.partition(",")[2]) for link in found.links if link.startswith("data:")]
    cells = {cell for table in tables for cell in pd.read_csv(io.BytesIO(table), dtype=str).stack().dropna()}
    assert any(MARKUP in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def two_levels():
    return graded(200, (0, 1))


def barely_enough_claims():
    return graded(30)


def one_category_and_no_number():
    claims, schema = graded(200)
    return claims.drop(columns="size"), schema


def never_wrong():
    claims, _ = graded(300)
    claims["grade"] = np.where(claims["size"] > 0, "approve", "deny")
    claims["size"] += np.sign(claims["size"])
    return claims, Schema(targets=[Target("grade", ("deny", "settle", "approve"))], keep=["size"])


def nothing_to_learn():
    return graded(200, noise=1e6)


def gaps_dates_and_equal_names():
    claims, schema = graded(300)
    days = pd.date_range("2025-01-01", periods=300)
    claims = claims.assign(day=days, bought=days - pd.to_timedelta(np.arange(300) % 17, "D"))
    claims["early"] = claims["size"].where(claims.index < 150) ** 2
    claims.loc[::3, ["size", "kind"]] = None
    return claims, Schema(targets=schema.targets, date="day", names={"size": "Decision", "kind": "Decision"})


@pytest.mark.parametrize(
    "table",
    [
        two_levels,
        barely_enough_claims,
        one_category_and_no_number,
        never_wrong,
        nothing_to_learn,
        gaps_dates_and_equal_names,
    ],
)
@pytest.mark.parametrize("full", [False, pytest.param(True, marks=pytest.mark.long)])
def test_awkward_tables_get_a_whole_card_without_undefined_figures(table, full):
    found = card(*table(), full)
    assert "Weak spots" in found.text
    assert ("Frank–Hall splits" in found.text) == ("Against Kernel SHAP" in found.text) == full
    assert not re.findall(r"\b(?:nan|inf)\b|– %", found.text)


def test_the_hierarchical_engine_is_compared_with_the_default_one():
    found = card(*graded(300, range(5)), engine=hierarchical_engine())
    assert "“Two-stage ensemble”" in found.text
