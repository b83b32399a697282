from dataclasses import replace

import pytest

from eddss_core import Strategy
from eddss_core.commands import main
from eddss_core.store import claims, deciding, disputes, log, models, queue, rollout, watching
from eddss_core.store.access import grant
from eddss_core.store.blind_checks import blind_checks
from eddss_core.store.cases import open_claim, reopen
from eddss_core.store.comparing import compare
from eddss_core.store.founding import create_market
from eddss_core.store.loading import load_claims
from eddss_core.store.market import ROLES, Forbidden, User, list_markets, roles, state
from eddss_core.store.payments import payments
from eddss_core.store.strategies import list_strategies, save_strategy
from eddss_core.store.submissions import standings, submit
from eddss_core.store.training import retrain
from eddss_core.store.verifying import verify
from tests.store.acts import both


def signed_in(market, name, *granted, where="North"):
    for role in granted:
        grant(market.workspace, User("Admin"), name, role, where)
    return replace(market, user=User(name, signed_in=True))


def test_each_role_is_refused_what_is_not_its_business(market, case, later, small_schema):
    anyone = [state, queue.queue, queue.counts, queue.next_claim, claims.open_claims, claims.decided_claims]
    anyone += [models.get_model, models.list_models, list_strategies, payments, watching.decisions_by_people]
    anyone += [lambda m: open_claim(m, case.id), lambda m: standings(m, [case.id])]
    overseers = [log.search_log, log.export_log, verify, blind_checks, compare, claims.fitted_claims]
    overseers += [watching.feedback, watching.market_drift, disputes.judged_history, lambda m: reopen(m, 1)]
    desk = [lambda m: deciding.decide(m, case, both(0), "No"), lambda m: deciding.park(m, case, "Later")]
    desk += [lambda m: deciding.give_feedback(m, case, {"trust": True})]
    specialists = [retrain, rollout.activate, rollout.roll_back, rollout.change_settings]
    specialists += [lambda m: rollout.set_stage(m, "shadow"), lambda m: save_strategy(m, "Mine", Strategy())]
    specialists += [lambda m: load_claims(m, later), lambda m: submit(m, later)]
    specialists += [lambda m: disputes.rule(m, ["GW-100001"], disputes.CONFIRMED)]
    everyone = [lambda m: create_market(m.workspace, m.user, "South", later, small_schema)]
    everyone += [lambda m: grant(m.workspace, m.user, m.user.name, "specialist")]
    refused = {
        signed_in(market, "stranger", *ROLES, where="West"): anyone + overseers + desk + specialists,
        signed_in(market, "assessor", "assessor"): overseers + specialists,
        signed_in(market, "auditor", "auditor"): desk + specialists,
        signed_in(market, "specialist", "specialist"): desk[:1],
    }
    head = state(market).head
    for handle, actions in refused.items():
        for action in actions + everyone:
            with pytest.raises(Forbidden):
                action(handle)
    assert state(market).head == head


def test_an_assessor_sees_no_colleagues_figures(market, case):
    eve, joe = signed_in(market, "eve", "assessor"), signed_in(market, "joe", "assessor")
    deciding.decide(eve, case, case.snapshot.prescribed)
    for figures in watching.decisions_by_people, payments:
        assert [len(figures(who)) for who in (eve, joe, signed_in(market, "ida", "auditor"))] == [1, 0, 1]
    assert "assessor" not in claims.decided_claims(joe)
    with pytest.raises(Forbidden):
        deciding.correct(joe, open_claim(joe, case.id), both(20), "Mine now")


def test_an_escalated_claim_takes_a_specialist_and_an_auditor_reserves_nothing(market, case):
    eve, sam = signed_in(market, "eve", "assessor"), signed_in(market, "sam", "specialist")
    open_claim(signed_in(market, "ida", "auditor"), case.id)
    assert open_claim(eve, case.id).reserved_by is None
    deciding.escalate(eve, case, "A key account")
    for action in (
        lambda: deciding.decide(eve, case, both(0), "No"),
        lambda: deciding.return_to_queue(eve, case),
    ):
        with pytest.raises(Forbidden):
            action()
    assert deciding.decide(sam, case, both(100), "Agreed with sales")


def test_the_command_grants_and_revokes_and_the_log_says_so(market, location, capsys):
    eve = replace(market, user=User("EVE@example.com", signed_in=True))
    command = ["grant", "Eve@Example.com", "assessor", "auditor", "--workspace", location]
    assert main(command) == 2
    assert main([*command, "--market", "*"]) == 0
    assert "eve@example.com" in capsys.readouterr().out
    assert (roles(eve), list_markets(market.workspace, eve.user)) == ({"assessor", "auditor"}, ["North"])
    assert main([*command, "--market", "North", "--revoke"]) == 2
    assert main([*command, "--market", "*", "--revoke"]) == 0
    assert list_markets(market.workspace, eve.user) == []
    assert [entry.body["granted"] for entry in log.search_log(market, "eve@")] == [False, False, True, True]
