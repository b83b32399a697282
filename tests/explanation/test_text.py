import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eddss_core import EddssError
from eddss_core.explanation.certainty import certainty, doubt_drivers
from eddss_core.explanation.dealer import dealer_text
from eddss_core.explanation.text import decision_logic, plain_list, summary

GRADES = {"levels": ("A", "B", "C"), "requested": None, "amount": None}
STEPS = (0.5, 0.2, 0.0, -0.1, -0.3)
EVERYTHING = ["age", "plan", "colour", "service", "mileage"]


def read_out(snapshot):
    return summary(snapshot, snapshot.targets[0])


def test_the_decision_logic_sets_the_weighty_facts_against_the_request(made):
    assert read_out(made()) == (
        "The request is for 100 %; the prescription is 50 %. "
        "Speaks for the request – Age: 30; Plan: Extended. Speaks for less – Mileage: 90,000; Service: No."
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"prescribed": 2}, "The request is for 100 %, and the prescription is to grant it."),
        (
            {"prescribed": 0},
            "to refuse it. Speaks for the request – Age: 30; Plan: Extended. Speaks against it",
        ),
        ({"requested": None}, "The prescription is 50 %. Speaks for more – Age"),
        (
            {**GRADES, "effects": STEPS},
            "The prescription is B. Points towards C – Age: 30; Plan: Extended.",
        ),
        ({**GRADES, "levels": (1, 2.5, 4), "effects": STEPS}, "Points towards 1 – Mileage"),
        ({"effects": (0, 0.3, 0, 0, -0.3)}, "No fact sets this claim apart"),
        ({"effects": (30, 0, 0, 0, 0)}, "No single fact speaks for less"),
        ({"proba": (0.1, 0.4, 0.5)}, "Experts would most likely decide 100 %"),
    ],
)
def test_the_words_fit_the_scale_and_the_request(made, changes, words):
    assert words in read_out(made(**changes))


def test_a_claim_for_nothing_gets_no_reasons(made):
    assert read_out(made(requested=0, prescribed=0)) == "The request allows no more than 0 %."


def test_the_request_is_no_reason_for_itself(made):
    assert "Age" not in read_out(made(request_column="age"))


def test_a_split_is_said_first(made):
    assert read_out(made(split=(0, 2), proba=(0.45, 0.1, 0.45))).startswith("Experts split: 0 % or 100 %.")


def test_a_guardrail_is_quoted_with_what_it_overruled(made):
    text = read_out(made(unguarded=2, claim={"guardrails": ("If Mileage is over 80,000: at most 50 %",)}))
    assert "Without it, it would be 100 %" in text
    assert "If Mileage is over 80,000: at most 50 %" in text


def test_the_plain_list_keeps_the_outer_percentiles(made):
    snapshot = made()
    assert [[r.fact.name for r in side] for side in plain_list(snapshot, snapshot["parts"])] == [
        ["Age"],
        ["Mileage"],
    ]
    snapshot = made(effects=(5, 4, 3, 2, -0.2))
    assert plain_list(snapshot, snapshot["parts"])[1] == []


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.tuples(*[st.floats(-60, 60)] * 5), st.integers(0, 2))
def test_each_fact_stands_on_its_own_side_and_something_is_always_said(made, effects, prescribed):
    snapshot = made(effects, prescribed=prescribed)
    logic = decision_logic(snapshot, snapshot["parts"])
    assert all(r.effect > 0 for r in logic.raising) and all(r.effect < 0 for r in logic.lowering)
    assert logic.raising or logic.lowering or logic.notes
    if max(map(abs, effects)) >= 1:
        assert max(abs(r.effect) for r in logic.raising + logic.lowering) == np.abs(effects).max()


@pytest.mark.parametrize(
    ("changes", "part", "words"),
    [
        ({"proba": (0.0, 1.0, 0.0)}, "agreement", "over 99 %"),
        ({"proba": (0.0, 1.0, 0.0)}, "word", "Very sure"),
        ({"proba": (0.0, 1.0, 0.0), "claim": {"novel": True}}, "word", "Unfamiliar"),
        ({"proba": (0.0, 0.0, 1.0), "unguarded": 2}, "word", "guardrail"),
        ({"proba": (0.3, 0.4, 0.3)}, "cause", "Experts disagree on claims like this."),
        ({"proba": (0.3, 0.4, 0.3), "epistemic": 0.2}, "cause", "too few"),
        ({"plausible": (0, 2)}, "plausible", "0 % or 100 %"),
        ({"plausible": (0, 1, 2)}, "plausible", "0 % to 100 %"),
        ({"plausible": ()}, "plausible", "No level"),
    ],
)
def test_certainty_in_words(made, changes, part, words):
    snapshot = made(**changes)
    assert words in getattr(certainty(snapshot, snapshot["parts"]), part)


def test_only_facts_that_add_doubt_are_blamed_for_it(made):
    def blamed(snapshot):
        return [fact.name for fact in doubt_drivers(snapshot, snapshot["parts"], [0.05, -0.3, 0.001, 0.2, 0])]

    assert blamed(made(proba=(0.2, 0.6, 0.2))) == ["Service", "Age"]
    assert blamed(made(proba=(0.2, 0.6, 0.2), request_column="service")) == ["Age"]
    assert blamed(made(proba=(0.05, 0.9, 0.05))) == []


def test_the_dealer_text_cites_only_cleared_facts(made):
    assert dealer_text(made(), {"parts": 50}, ["mileage", "colour"]) == (
        "We have assessed claim C-1.\n\n"
        "Parts: you requested 100 %. We grant 50 % (420.25 €).\nAgainst a higher grant:\n- Mileage: 90,000"
    )
    assert "Mileage" not in dealer_text(made(), {"parts": 50})


def test_the_dealer_text_follows_an_override_without_the_models_grounds(made):
    text = dealer_text(made(), {"parts": 100}, EVERYTHING)
    assert text.endswith("We grant 100 % (840.50 €).")


def test_a_refusal_cites_nothing_in_favour_and_no_guardrail(made):
    snapshot = made(prescribed=0, claim={"guardrails": ("If Mileage is over 80,000: at most 0 %",)})
    text = dealer_text(snapshot, {"parts": 0}, EVERYTHING)
    assert text.endswith("We are unable to grant this.\nThe main grounds:\n- Mileage: 90,000\n- Service: No")


def test_a_decision_off_the_scale_is_refused(made):
    with pytest.raises(EddssError, match="not a level"):
        dealer_text(made(), {"parts": 45})
