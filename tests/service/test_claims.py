from urllib.parse import quote

import pytest

from eddss_core import prescribe
from eddss_core.store import log, queue, rollout
from eddss_core.store.cases import open_claim
from eddss_core.store.deciding import correct, decide
from eddss_core.store.market import state
from eddss_core.store.models import get_model
from eddss_core.store.state import AUTOMATION, SHADOW

TARGETS = ("parts_granted", "labor_granted")


def submit_all(http, claims):
    return http.post("/batches", json={"claims": claims}).raise_for_status().json()["claims"]


def first_shown(receipts):
    return next(receipt for receipt in receipts if receipt["prescription"])


def test_a_batch_gets_what_python_prescribes(http, market, arriving, later):
    receipts = submit_all(http, arriving)
    expected = prescribe(get_model(market).predict(later), state(market).strategy).to_dict("records")
    assert [receipt["id"] for receipt in receipts] == list(later["claim_no"])
    shown = [(r["prescription"], row) for r, row in zip(receipts, expected, strict=True) if r["prescription"]]
    assert len(shown) > 170
    for prescription, row in shown:
        assert (prescription["route"], prescription["reason"]) == (row["route"], row["reason"])
        for target in TARGETS:
            for part, value in prescription["targets"][target].items():
                assert value == pytest.approx(row[f"{target}_{part}"])


def test_a_claim_alone_gets_what_it_gets_in_a_batch_and_is_stored_once(http, market, arriving):
    alone = [http.post("/claims", json=claim).json() for claim in arriving[:3]]
    head = state(market).head
    assert submit_all(http, arriving[:3]) == alone
    assert state(market).head == head
    assert http.get(f"/claims/{alone[0]['id']}/prescription").json() == alone[0]
    assert list(queue.queue(market, queue.Query(text=alone[0]["id"]))["id"]) == [alone[0]["id"]]
    assert log.search_log(market, limit=1)[0].who == "Dealer portal (service)"


def test_other_fields_make_a_new_version_but_other_spellings_do_not(http, arriving):
    claim = arriving[0]
    respelled = {name.upper().replace("_", " "): value for name, value in claim.items() if name != "dealer"}
    respelled |= {"ASSEMBLY": claim["assembly"].upper(), "dealer": claim["dealer"]}
    sent = [claim, respelled, claim | {"odometer_km": 1}]
    assert [http.post("/claims", json=each).json()["version"] for each in sent] == [1, 1, 2]


@pytest.mark.parametrize("claim_id", ["2025/07/ä 1?", "x/decision", "007", 7])
def test_any_id_can_be_asked_for(http, arriving, claim_id):
    http.post("/claims", json=arriving[0] | {"claim_no": claim_id})
    assert http.get(f"/claims/{quote(str(claim_id), safe='')}/decision").json()["id"] == str(claim_id)


def test_the_decision_follows_the_assessor_and_a_correction(http, market, arriving):
    claim_id = first_shown(submit_all(http, arriving[:5]))["id"]
    url = f"/claims/{claim_id}"
    assert http.get(f"{url}/decision").json() == {
        "id": claim_id,
        "version": 1,
        "status": "open",
        "decision": None,
    }
    assert http.get(f"{url}/explanation").json()["dealer_text"] is None

    decide(market, open_claim(market, claim_id), dict.fromkeys(TARGETS, 0), "An internal remark")
    answer = http.get(f"{url}/decision")
    assert answer.json()["decision"]["levels"] == dict.fromkeys(TARGETS, 0)
    assert "internal" not in answer.text and "Ann" not in answer.text
    assert claim_id in http.get(f"{url}/explanation").json()["dealer_text"]

    correct(market, open_claim(market, claim_id), dict.fromkeys(TARGETS, 10), "A slip")
    decision = http.get(f"{url}/decision").json()["decision"]
    cost = next(claim["parts_cost"] for claim in arriving if claim["claim_no"] == claim_id)
    assert decision["corrected"] and not decision["automatic"]
    assert decision["payouts"]["parts_granted"] == pytest.approx(cost / 10, abs=0.01)


def test_the_effects_add_up_to_the_prescription(http, arriving):
    receipt = first_shown(submit_all(http, arriving[:5]))
    for target, why in http.get(f"/claims/{receipt['id']}/explanation").json()["targets"].items():
        total = why["base"] + sum(effect["effect"] for effect in why["effects"])
        assert total == pytest.approx(receipt["prescription"]["targets"][target]["prescribed"])


def test_only_the_automation_stage_decides(http, market, arriving):
    assert {receipt["status"] for receipt in submit_all(http, arriving[:50])} == {"open"}
    rollout.set_stage(market, AUTOMATION, "Trial")
    receipts = [receipt for receipt in submit_all(http, arriving[50:]) if receipt["prescription"]]
    assert {(r["prescription"]["route"], r["status"]) for r in receipts} == {
        ("automatic", "automatic"),
        ("review", "open"),
    }
    assert all(r["decision"]["automatic"] for r in receipts if r["status"] == "automatic")


def test_blind_checks_and_shadow_give_nothing_away(http, market, arriving):
    receipts = submit_all(http, arriving[:150])
    blind = [receipt["id"] for receipt in receipts if receipt["prescription"] is None]
    assert open_claim(market, blind[0], reserving=False).blind
    assert http.get(f"/claims/{blind[0]}/explanation").status_code == 409

    rollout.set_stage(market, SHADOW, "Pause")
    assert [receipt for receipt in submit_all(http, arriving) if receipt["prescription"]] == []
    assert http.get(f"/claims/{first_shown(receipts)['id']}/explanation").status_code == 409


def test_the_market_tells_which_fields_it_needs(http, market):
    needed = http.get("/market").json()["claim"]["required"]
    assert set(needed) == {"claim_no", *state(market).layout.features}
