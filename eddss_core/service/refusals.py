"""Every refusal has one shape, and names the field at fault."""

import json
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eddss_core.errors import EddssError
from eddss_core.store.market import Conflict, NotFound

MAX_BODY_MB = 5
_MOST_FAULTS = 100


class Fault(BaseModel):
    loc: list[str | int]
    msg: str


class Refusal(BaseModel):
    """Nothing was stored. `loc` is the way to the field, such as `["body", "claims", 3, "odometer_km"]`."""

    detail: list[Fault]


def limit_body(app: ASGIApp) -> ASGIApp:
    """Stops reading a body at its limit. Starlette's own limit would answer in another shape."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MAX_BODY_MB * 2**20:
                raise HTTPException(413, f"The body may have at most {MAX_BODY_MB} MB")
            return message

        await app(scope, counted, send)

    return limited


def _refuse(status: int, faults: list[tuple[Any, str]], headers: Any = None) -> Response:
    detail = [{"loc": list(loc), "msg": message} for loc, message in faults[:_MOST_FAULTS]]
    # Escaped to ASCII, as a field's name need not be valid Unicode.
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    return _refuse(422, [(f["loc"], f["msg"].removeprefix("Value error, ")) for f in error.errors()])


async def _refused(_: Request, error: EddssError) -> Response:
    if isinstance(error, NotFound | Conflict):
        return _refuse(404 if isinstance(error, NotFound) else 409, [(["path", "id"], error.problem)])
    return _refuse(422, [(["body", *filter(None, [error.column])], error.problem)])


async def _http(_: Request, error: HTTPException) -> Response:
    place = {400: ["body"], 401: ["header", "Authorization"], 413: ["body"]}.get(error.status_code, ["path"])
    return _refuse(error.status_code, [(place, error.detail)], error.headers)


async def _unavailable(_: Request, error: OperationalError) -> Response:
    return _refuse(503, [([], "The database does not answer. Send the request again.")], {"Retry-After": "5"})


HANDLERS: dict[Any, Any] = {
    RequestValidationError: _invalid,
    EddssError: _refused,
    HTTPException: _http,
    OperationalError: _unavailable,
}
