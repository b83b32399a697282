"""What is caught before a fit, and the fixes that are offered."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eddss_core import Schema, Target
from eddss_core.data import targets
from eddss_core.data.fixes import fixes
from eddss_core.data.layout import conform, learn_layout, survey
from eddss_core.data.sample import SAMPLE_SCHEMA
from eddss_core.errors import EddssError

SCHEMA = Schema(id="claim", targets=[Target("granted", range(0, 101, 25), requested="asked", amount="cost")])
DECIDED, OPEN = 1000, 40


@pytest.fixture
def table():
    """Claims with an honest feature, `merit`, that alone gets four decisions in five right."""
    rng, n = np.random.default_rng(0), DECIDED + OPEN
    merit = rng.uniform(0, 5, n)
    score = np.clip(merit + rng.normal(0, 0.3, n), 0, 4.999)
    claims = pd.DataFrame(
        {
            "claim": [f"C{row}" for row in range(n)],
            "merit": merit,
            "band": [f"band {int(value)}" for value in merit],
            "cost": rng.lognormal(6, 1, n).round(2),
            "asked": 100.0,
            "granted": np.floor(score) * 25,
        }
    )
    claims.loc[DECIDED:, "granted"] = np.nan
    return claims


def noise(table, size=1.0):
    return np.random.default_rng(1).uniform(0, size, len(table))


def only(table, topic, schema=SCHEMA):
    """The one finding on the topic, with its fixes by label."""
    layout = survey(table, schema)
    (finding,) = [finding for finding in layout.findings if finding.topic == topic]
    return finding, {fix.label: fix for fix in fixes(finding, table, layout)}


def test_strong_honest_features_stay(table):
    layout = learn_layout(table, SCHEMA)
    assert (layout.features, layout.findings) == (("merit", "band", "cost", "asked"), ())


def test_nothing_of_the_sample_is_left_out(claims):
    assert len(learn_layout(claims, SAMPLE_SCHEMA).features) == 26


LEAKS = {
    "a code": lambda t: t["granted"].map({0: "X", 25: "K", 50: "B", 75: "Q", 100: "A"}),
    "a code with slips": lambda t: t["granted"].astype(str).mask(noise(t) < 0.01, "0.0"),
    "a coarser code": lambda t: np.where(t["granted"] > 0, "paid", "closed"),
    "a finer grade": lambda t: t["granted"].astype(str) + (noise(t, 5) // 1).astype(str),
    "a price by grade": lambda t: 30 - t["granted"] / 5 + noise(t, 4),
    "a share of the amount": lambda t: (t["cost"] * t["granted"] / 100).round(2),
    "the rest of the amount": lambda t: (t["cost"] * (1 - t["granted"] / 100)).round(2),
    "an instalment": lambda t: (t["cost"] * (0.03 + t["granted"] / 5000)).round(2),
    "filled in afterwards": lambda t: pd.Series(noise(t)).where(t["granted"].notna()),
}


@pytest.mark.parametrize("form", LEAKS)
def test_a_column_that_gives_the_answer_away_is_left_out_and_can_be_put_back(table, form):
    table["extra"] = LEAKS[form](table)
    table = table if form == "filled in afterwards" else table[:DECIDED]
    finding, offered = only(table, "leak")
    assert finding.column == "extra"
    assert learn_layout(table, SCHEMA).features == ("merit", "band", "cost", "asked")
    assert learn_layout(table, offered["Put back"].schema).left_out == {}


def test_putting_a_leak_back_does_not_shift_the_blame_to_its_amount(table):
    table["paid"] = LEAKS["a share of the amount"](table)
    assert (
        learn_layout(
            table, Schema(id="claim", keep=["paid"], ignore=["asked"], targets=[Target("granted")])
        ).left_out
        == {}
    )


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (lambda row: f"VIN{row * 7919}", "like an id"),
        (lambda row: 5000 + row, "like an id"),
        (lambda row: "North", "the same"),
        (lambda row: np.nan, "blank"),
        (lambda row: f"the customer called {row} times about the noise", "free text"),
    ],
)
def test_ids_constants_and_free_text_are_no_features(table, cells, why):
    table["extra"] = list(map(cells, range(len(table))))
    assert why in learn_layout(table, SCHEMA).left_out["extra"]


def test_duplicate_ids_block_the_fit_until_they_are_settled(table):
    table.loc[9, "claim"] = "C3"
    with pytest.raises(EddssError, match=r'column "claim": 1 claim with an id .* "C3"; keep .* \(row 5\)'):
        learn_layout(table, SCHEMA)
    _, offered = only(table, "duplicates")
    assert offered["Keep the last row of each id"].without == (3,)
    assert "claim" not in learn_layout(table, offered["These are different claims"].schema).features


def test_absurd_and_negative_amounts_are_listed(table):
    table.loc[[4, 6], "cost"] = 3e12, -5
    finding, offered = only(table, "amounts")
    assert (finding.rows, offered["Leave these claims out"].without) == ((6, 8), (4, 6))


def test_a_decision_off_the_scale_blocks_the_fit_and_has_three_ways_out(table):
    table.loc[0, "granted"] = 30
    finding, offered = only(table, "off_scale")
    assert (finding.blocking, finding.rows) == (True, (2,))

    def first_level(label):
        layout = learn_layout(table, offered[label].schema)
        (target,) = layout.schema.targets
        return [*target.levels, None][targets.ranks(conform(table, layout), target)[0]]

    assert {label: first_level(label) for label in offered} == {
        "Round to the nearest level": 25,
        "Add as levels": 30,
        "Do not learn from them": None,
    }


def test_a_word_for_undecided_opens_claims_and_a_skipped_decision_does_not(table):
    table["granted"] = (
        (table["granted"] > 40).map({False: "Deny", True: "Grant"}).mask(table["granted"].isna(), "Pending")
    )
    table.loc[DECIDED, "granted"] = "PENDING"
    _, offered = only(table, "off_scale", Schema(id="claim", targets=[Target("granted", ["Deny", "Grant"])]))

    def waiting(label):
        layout = learn_layout(table, offered[label].schema)
        return targets.is_open(conform(table, layout), layout.schema).sum()

    assert {label: waiting(label) for label in offered} == {
        "These claims are still open": OPEN,
        "Do not learn from them": 0,
    }


def test_a_decision_above_the_request_is_counted_and_capped(table):
    table.loc[0, ["asked", "granted"]] = 50, 100
    assert only(table, "above_request")[0].rows == (2,)
    assert targets.ranks(table, SCHEMA.targets[0])[0] == 2


def test_a_percentage_is_derived_from_two_amounts():
    claims = pd.DataFrame({"paid": [0, 54, 55, 250, np.nan, 10], "cost": [80, 100, 100, 200, 50, 0]})
    assert targets.ranks(claims, Target("granted", paid="paid", amount="cost")).tolist() == [
        0,
        5,
        6,
        10,
        -1,
        -1,
    ]


def test_text_levels_are_never_put_in_order_by_guessing(table):
    table["granted"] = table["granted"].map({0: "A", 25: "B", 50: "C", 75: "D", 100: "E"})
    schema = Schema.infer(table)
    assert schema.targets[0].levels is None
    with pytest.raises(EddssError, match="order of its levels is not known"):
        learn_layout(table, schema)


@pytest.mark.parametrize(
    ("change", "needed"),
    [
        (lambda t: t[:29], "decisions on 29 claims, and a model needs at least 30"),
        (lambda t: t.assign(granted=50), 'every decision is "50 %"; a model needs .* two levels'),
    ],
)
def test_too_little_to_learn_from_says_what_is_needed(table, change, needed):
    with pytest.raises(EddssError, match=needed):
        learn_layout(change(table), SCHEMA)


def test_a_table_of_nothing_but_leaks_is_refused(table):
    claims = table[["granted"]].assign(copy=table["granted"])
    with pytest.raises(EddssError, match="no column is left to learn from"):
        learn_layout(claims, Schema(targets=[Target("granted")]))


def test_a_column_has_only_one_role(table):
    with pytest.raises(EddssError, match='column "claim": a column can have only one role'):
        learn_layout(table, replace(SCHEMA, assessor="claim"))


def test_a_limit_in_the_policy_is_no_leak_but_a_flat_zero_is(table):
    table["mileage"] = np.where(table["granted"] == 0, 200_000, 0) + noise(table, 200_000)
    table["hours"] = np.where(table["granted"] == 0, 0, 1 + noise(table))
    assert list(learn_layout(table, SCHEMA).left_out) == ["hours"]


def test_a_fact_that_is_only_named_like_a_decision_stays(table):
    table["years_after_warranty"] = table["labor_granted"] = 25 * (noise(table, 5) // 1)
    table["after_appeal"] = table["granted"].mask(noise(table) < 0.2, 100)
    assert list(learn_layout(table, SCHEMA).left_out) == ["labor_granted", "after_appeal"]


def test_a_misspelled_column_to_ignore_is_reported(table):
    (finding,) = learn_layout(table, replace(SCHEMA, ignore=["Band", "merrit"])).findings
    assert str(finding) == 'column "merrit": `ignore` names it, but there is no such column'


def test_the_types_of_a_data_frame_are_understood(table):
    words = pd.cut(table["granted"], [-1, 0, 75, 100], labels=["none", "some", "all"])
    table = table.assign(granted=words, wait=pd.to_timedelta(noise(table, 48), "h"))
    layout = learn_layout(table, Schema(id="claim", targets=[Target("granted")]))
    assert layout.schema.targets[0].levels == ("none", "some", "all")
    assert np.allclose(conform(table, layout)["wait"], noise(table, 2))
    table["granted"] = noise(table) < 0.5
    layout = learn_layout(table, Schema(targets=[Target("granted", [False, True])]))
    assert (targets.ranks(conform(table, layout), layout.schema.targets[0]) == table["granted"]).all()


def test_what_is_no_table_is_refused(table):
    layout = learn_layout(table, SCHEMA)
    for act in (Schema.infer, lambda given: survey(given, SCHEMA), lambda given: conform(given, layout)):
        for given in ("claims.csv", table.iloc[0]):
            with pytest.raises(EddssError, match="must be a DataFrame"):
                act(given)


def test_an_id_cannot_take_the_place_of_a_column_of_decisions(table):
    with pytest.raises(EddssError, match=r'column "route": .* rename the id'):
        survey(table.rename(columns={"claim": "route"}), replace(SCHEMA, id="route"))
