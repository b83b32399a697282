"""Who can reach the dashboard. Without sign-in every visitor has all roles, so it serves this machine alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from ipaddress import ip_address
from typing import Annotated

from pydantic import Field
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from eddss_core.errors import missing_extra
from eddss_core.plain import from_plain

REFUSAL = (
    "Without sign-in, EDDSS serves only the machine that it runs on. Start it with --sign-in FILE or --demo."
)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


@dataclass(frozen=True)
class _Auth:
    """What Streamlit's login needs. Whoever can guess the cookie secret can be anyone."""

    redirect_uri: Annotated[str, Field(pattern="^https?://.+/oauth2callback$")]
    cookie_secret: Annotated[str, Field(min_length=32)]
    client_id: str
    client_secret: str
    server_metadata_url: str


@dataclass(frozen=True)
class _Secrets:
    auth: _Auth


def check_sign_in(secrets: Mapping[str, object]) -> None:
    """Refuse Streamlit secrets with which nobody could sign in, or anybody could."""
    from_plain(_Secrets, secrets)
    if not find_spec("authlib"):
        raise missing_extra("Sign-in", "login")


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine."""
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class LoopbackOnly:
    """ASGI middleware that refuses all but this machine's own browsers, whatever the server listens on."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_local(scope):
            await self.app(scope, receive, send)
        else:
            refusal = PlainTextResponse(REFUSAL, 403) if scope["type"] == "http" else WebSocketClose(1008)
            await refusal(scope, receive, send)


def _is_local(scope: Scope) -> bool:
    """The Host header gives away a foreign site that points its name at 127.0.0.1, as other headers do a proxy."""
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    ends = [(scope.get(end) or [""])[0] for end in ("client", "server")]
    return all(map(is_loopback, [name, *ends])) and not any(header in headers for header in _PROXY_HEADERS)
