from dataclasses import replace

import pandas as pd
from sqlalchemy import func

from eddss_core.store import cases, queue, rollout, snapshots, tables
from eddss_core.store.cases import open_claim
from eddss_core.store.claims import open_claims
from eddss_core.store.loading import load_claims
from eddss_core.store.market import User, state
from eddss_core.store.models import get_model
from eddss_core.store.queue import ORDERS, Query
from eddss_core.store.snapshots import prepare_later
from eddss_core.store.submissions import standings
from eddss_core.strategy.doubt import decomposed


def ids(market, **query):
    return list(queue.queue(market, Query(**query), limit=1000)["id"])


def test_the_orders_are_by_money_age_and_what_the_model_would_learn(market, loaded):
    waiting = loaded[900:].set_index("claim_no")
    requested = sum(waiting[f"{part}_cost"] * waiting[f"{part}_requested"] for part in ("parts", "labor"))
    assert ids(market, order="money") == list(requested.sort_values(ascending=False).index)
    assert ids(market, order="age") == list(waiting.index) == ids(market, order="newest")[::-1]

    shown = open_claims(market)
    doubt = sum(decomposed(target)[2] for target in get_model(market).predict(shown).targets.values())
    in_order = pd.Series(doubt, shown.index)[
        [id_ for id_ in ids(market, order="learning") if id_ in shown.index]
    ]
    assert in_order.round(9).is_monotonic_decreasing


def test_search_needs_every_word_in_any_case(market, loaded):
    waiting = loaded[900:]
    wanted = waiting[(waiting["assembly"] == "Electrics") & (waiting["regular_service"] == "Yes")]
    assert set(ids(market, text="ELECTRICS yes")) == set(wanted["claim_no"]) != set()
    assert ids(market, text="gw-100001", status=None) == ["GW-100001"]
    assert list(queue.queue(market, limit=5, offset=3)["id"]) == ids(market)[3:8]


def test_a_blind_check_shows_in_no_column_or_filter(market, blind):
    table = queue.queue(market).set_index("id")
    assert table.loc[blind.id].filter(regex="route|polarised|prescribed|uncertainty").isna().all()
    routed = ids(market, route="automatic") + ids(market, route="review")
    assert set(routed) == set(table.index[~table["hidden"]])
    assert blind.snapshot is None


def test_the_place_of_a_blind_check_does_not_depend_on_its_facts(market, blind, loaded):
    before = ids(market, order="learning")
    claim = loaded[loaded["claim_no"] == blind.id]
    load_claims(market, claim.assign(odometer_km=900_000, vehicle_age_months=1, assembly="Wings"))
    assert ids(market, order="learning") == before


def test_decide_first_and_shadow_hide_every_prescription_everywhere(market, case):
    for hide in (
        lambda: rollout.change_settings(market, decide_first=True),
        lambda: rollout.set_stage(market, "shadow"),
    ):
        rollout.change_settings(market, decide_first=False)
        hide()
        table = queue.queue(market)
        assert table["hidden"].all()
        assert table.filter(regex="route|polarised|prescribed|uncertainty").isna().all(axis=None)
        assert (
            ids(market, route="automatic") == ids(market, route="review") == ids(market, polarised=True) == []
        )
        assert set(ORDERS) - set(queue.orders(state(market))) == {"learning"}
        assert ids(market, order="learning") == ids(market, order="age")
        assert open_claim(market, case.id).snapshot is None
        assert standings(market, [case.id])[0].prescription is None
        assert open_claims(market).empty


def test_colleagues_get_different_claims_until_a_reservation_ends(market, colleague):
    first, second, third = ids(market)[:3]
    assert [queue.next_claim(who) for who in (market, colleague, market)] == [first, second, first]
    assert open_claim(colleague, first).reserved_by == "Ann"
    assert queue.queue(colleague)["reserved_by"].tolist()[:2] == ["Ann", None]

    open_claim(market, third)  # One person holds one claim.
    assert queue.next_claim(colleague) == first
    with market.workspace.writing() as db:
        db.execute(tables.claims.update().values(reserved_until=tables.now(-1)))
    assert queue.next_claim(replace(market, user=User("Cy")), skip=[first, second]) == third


def test_looking_ahead_explains_the_next_claims(market, later):
    load_claims(market, later[:6].assign(parts_cost=1e6))
    cases.look_ahead(market, Query())
    snapshots.prepare_later(market, []).result()
    with market.workspace.reading() as db:
        explained = db.scalars(func.distinct(tables.snapshots.c.claim).select()).all()
    assert set(explained) & set(later["claim_no"]) == set(ids(market)[: cases.AHEAD + 1])


def test_looking_ahead_ends_quietly_for_someone_who_has_lost_their_role(market, case, caplog):
    former = replace(market, user=User("eve@example.com", signed_in=True))
    prepare_later(former, [case.id]).result()
    assert caplog.records == []
