import json

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from benchmarks.load import bearer
from eddss_core.store.backup import back_up
from eddss_core.store.market import state
from eddss_core.store.tokens import revoke_token

WRONG = [
    ("odometer_km", "1.234"),
    ("odometer_km", True),
    ("odometer_km", float("nan")),
    ("parts_cost", 10**400),
    ("assembly", ["Engine"]),
    ("assembly", "x" * 5001),
    ("assembly", "\ud800"),
    ("received", "03/04/2025"),
    ("received", "0001-01-01"),
    ("claim_no", None),
    ("claim_no", " "),
    ("claim_no", "x" * 201),
    ("parts_granted", 100),
    ("ODOMETER KM", 5),
    ("remark", "a\0b"),
]


def post(http, path, body):
    return http.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})


def places(answer):
    return answer.status_code, [fault["loc"] for fault in answer.json()["detail"]]


def test_a_wrong_field_is_named_and_nothing_is_stored(http, market, arriving):
    head, claim = state(market).head, arriving[0]
    for field, value in WRONG:
        assert places(post(http, "/claims", claim | {field: value})) == (422, [["body", field]]), value
    misspelt = {name.replace("odometer", "odometre"): value for name, value in claim.items()}
    answer = post(http, "/batches", {"claims": [*arriving[1:3], misspelt]})
    assert places(answer) == (422, [["body", "claims", 2, "odometer_km"]])
    assert places(post(http, "/batches", {"claims": [claim, claim]})) == (422, [["body", "claim_no"]])
    assert state(market).head == head


def test_what_is_too_large_or_not_there_is_refused(http, arriving):
    assert places(post(http, "/batches", {"claims": [{}] * 1001})) == (422, [["body", "claims"]])
    assert places(post(http, "/claims", {"remark": "x" * 6_000_000})) == (413, [["body"]])
    assert places(post(http, "/claims", {str(n): n for n in range(501)})) == (422, [["body"]])
    nested = http.post("/claims", content="[" * 100_000, headers={"Content-Type": "application/json"})
    assert places(nested) == (400, [["body"]])
    for part in ("prescription", "explanation", "decision"):
        assert places(http.get(f"/claims/none%00/{part}")) == (404, [["path", "id"]])


def test_all_but_the_health_check_needs_a_token_that_stands(http, market, token, tmp_path):
    operations = [
        (verb, path) for path, verbs in http.get("/openapi.json").json()["paths"].items() for verb in verbs
    ]

    def answered(headers):
        return [
            path for verb, path in operations if http.request(verb, path, headers=headers).status_code != 401
        ]

    assert len(answered({})) == len(operations) == 7
    assert answered({"Authorization": ""}) == answered(bearer(token[:-1])) == ["/health"]
    back_up(market.workspace, tmp_path / "backup")
    assert token.encode() not in (tmp_path / "backup").read_bytes()
    revoke_token(market, "Dealer portal")
    assert answered({}) == ["/health"]


def test_the_docs_load_nothing_from_elsewhere(http):
    page = http.get("/docs").text
    assert "swagger-ui-bundle.js" in page and "://" not in page


@pytest.mark.long
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("own_fields", [False, True])
def test_schemathesis_finds_no_server_error(http, token, own_fields):
    """With the market's own fields in the description, generated claims get as far as the model and the store."""
    description, statuses = http.get("/openapi.json").json(), set()
    if own_fields:
        body = description["paths"]["/claims"]["post"]["requestBody"]["content"]["application/json"]
        body["schema"] = http.get("/market").json()["claim"]
    api = schemathesis.openapi.from_dict(description)
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    operations = [api["/claims"]["POST"]] if own_fields else [each.ok() for each in api.get_all_operations()]

    for operation in operations:
        cases = operation.as_strategy()
        if operation.body:
            cases |= operation.as_strategy(schemathesis.GenerationMode.NEGATIVE)

        @settings(max_examples=150 if own_fields else 30, suppress_health_check=list(HealthCheck))
        @given(cases)
        def check(case):
            answer = case.call_and_validate(str(http.base_url), headers=bearer(token), checks=checks)
            statuses.add(answer.status_code)

        check()
    assert {200, 422} <= statuses
