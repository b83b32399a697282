"""The routes. Each is a few calls to the store, which holds the rules."""

from importlib.metadata import version
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import Body, Depends, FastAPI, HTTPException
from fastapi.middleware import Middleware
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from sqlalchemy import text

from eddss_core.service import answers
from eddss_core.service.claims import MAX_BATCH, Claim, as_frame, claim_model
from eddss_core.service.explainer import ExplainLater
from eddss_core.service.refusals import HANDLERS, Refusal, limit_body
from eddss_core.store.cases import open_claim
from eddss_core.store.market import Conflict, Market, state
from eddss_core.store.models import get_model
from eddss_core.store.submissions import standings, submit
from eddss_core.store.tokens import market_of, served_markets
from eddss_core.store.workspace import Workspace

_ABOUT = """Submit claims, and fetch their prescriptions, explanations and decisions. A token opens one market.

A claim that is acknowledged is on disk. Submitting it again changes nothing, so repeat any request that fails."""
_SUBMITTING = 2
"""Submissions that run at once. A market's writers take turns, and more would only slow the one whose turn it is."""


def create_app(workspace: Workspace, explain_later: ExplainLater) -> FastAPI:
    """The service on `workspace`, with its models loaded."""
    app = FastAPIOffline(
        title="EDDSS",
        version=version("eddss"),
        description=_ABOUT,
        redoc_url=None,
        middleware=[Middleware(limit_body)],
        exception_handlers=HANDLERS,
        responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}},
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
    )
    submitting = CapacityLimiter(_SUBMITTING)
    for served in served_markets(workspace):
        get_model(served)

    def opened(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> Market:
        if market := market_of(workspace, bearer.credentials):
            return market
        raise HTTPException(401, "This token is unknown, or was revoked", {"WWW-Authenticate": "Bearer"})

    Opened = Annotated[Market, Depends(opened)]

    def take(market: Market, claims: list[dict[str, Any]], batch: bool) -> list[answers.Receipt]:
        layout = state(market).layout
        stored = submit(market, as_frame(claims, layout, batch=batch))
        explain_later(market, [standing.id for standing in stored])
        return [answers.receipt(standing, layout.schema) for standing in stored]

    @app.get("/health")
    def check_health() -> dict[str, str]:
        """Whether the service and its database answer. It needs no token."""
        with workspace.reading() as db:
            db.execute(text("SELECT 1"))
        return {"status": "ok"}

    @app.get("/market")
    def describe_market(market: Opened) -> answers.MarketInfo:
        """The market that the token opens, and the fields that its claims need."""
        now = state(market)
        targets = {target.column: list(target.scale.levels) for target in now.schema.targets}
        claim = claim_model(now.layout).model_json_schema()
        return answers.MarketInfo(name=market.name, stage=now.stage, targets=targets, claim=claim)

    @app.post("/claims")
    async def submit_claim(market: Opened, claim: Annotated[Claim, Body()]) -> answers.Receipt:
        """Store a claim and prescribe for it. Under a known id, other fields make a new version."""
        return (await to_thread.run_sync(take, market, [claim], False, limiter=submitting))[0]

    @app.post("/batches")
    async def submit_batch(
        market: Opened, claims: Annotated[list[Claim], Body(embed=True, min_length=1, max_length=MAX_BATCH)]
    ) -> answers.Receipts:
        """Store all of the claims, or none."""
        return answers.Receipts(
            claims=await to_thread.run_sync(take, market, claims, True, limiter=submitting)
        )

    @app.get("/claims/{id:path}/prescription")
    def get_prescription(market: Opened, id: str) -> answers.Receipt:
        """What submitting the claim again would answer."""
        return answers.receipt(standings(market, [id])[0], state(market).schema)

    @app.get("/claims/{id:path}/explanation")
    def get_explanation(market: Opened, id: str) -> answers.Explanation:
        """Why the claim got its prescription. While that is withheld, the status is 409."""
        case = open_claim(market, id, reserving=False)
        if case.snapshot is None:
            raise Conflict("An assessor decides this claim without seeing a prescription, so it is withheld.")
        return answers.explanation(case, case.snapshot, state(market).settings.cleared)

    @app.get("/claims/{id:path}/decision")
    def get_decision(market: Opened, id: str) -> answers.Progress:
        """What was granted, once the claim is decided."""
        return answers.Progress.of(standings(market, [id])[0])

    return app
