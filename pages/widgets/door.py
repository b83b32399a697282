"""How people get in: as this machine's user, by signing in, or as guests of the demo."""

import os
import time
from functools import cache
from typing import Any, Literal

import streamlit as st
from starlette.types import ASGIApp

from eddss_core.errors import EddssError, about_file
from eddss_core.guarding import REFUSAL, LoopbackOnly, check_sign_in, is_loopback
from eddss_core.store.market import User
from eddss_core.store.workspace import DEMO
from pages.widgets.text import literal

SIGNED_IN_HOURS = 12
"""After this the provider is asked again, so that whoever it has locked out is out here too."""

# The provider sends everybody back to the first page, so the browser keeps the link that they came by.
_KEEP_LINK = "<script>sessionStorage.link = location.href</script>"
_FOLLOW_LINK = """<script>if (sessionStorage.link) {
  const link = sessionStorage.link; delete sessionStorage.link; if (link != location.href) location.replace(link);
}</script>"""


@cache
def mode() -> Literal["local", "sign-in", "demo"]:
    """It is settled once, so that losing the secrets file cannot turn visitors into owners."""
    if os.environ.get("EDDSS_WORKSPACE") == DEMO:
        return "demo"
    if not (st.secrets.load_if_toml_exists() and "auth" in st.secrets):
        return "local"
    with about_file("secrets.toml"):
        check_sign_in(st.secrets.to_dict())
    return "sign-in"


def check_address() -> None:
    """End a server that Streamlit was told to open to the network, unless that is safe."""
    try:
        if mode() == "local" and not is_loopback(st.get_option("server.address") or "localhost"):
            raise EddssError(REFUSAL)
    except EddssError as error:
        raise SystemExit(str(error)) from None


def guard(app: ASGIApp) -> ASGIApp:
    """The same rule for each request, as other servers and proxies do not tell Streamlit where they listen."""
    return LoopbackOnly(app) if mode() == "local" else app


def signed_in_user() -> User:
    """Whom the provider vouches for. Anybody else gets the sign-in page, and the run ends there."""
    identity: dict[str, Any] = st.user.to_dict()
    age = time.time() - float(identity.get("iat") or 0)
    if not identity.get("is_logged_in") or age > SIGNED_IN_HOURS * 3600:
        st.html(_KEEP_LINK, unsafe_allow_javascript=True)
        _stop("Sign in with your organisation's account to see claims.", "Sign in")
    if not identity.get("email") or str(identity.get("email_verified")).lower() == "false":
        _stop("Your account has no verified e-mail address, and roles are granted to those.", "Sign out")
    st.html(_FOLLOW_LINK, unsafe_allow_javascript=True)
    return User(str(identity["email"]).lower(), signed_in=True)


def turn_away(user: User) -> None:
    _stop(f"{user.name} has no role in any market yet. Ask your administrator for one.", "Sign out")


def _stop(message: str, way_on: str) -> None:
    with st.container(horizontal_alignment="center"):
        st.space(160)
        with st.container(border=True, width=420):
            st.header("EDDSS", anchor=False)
            st.markdown(literal(message))
            action = st.login if way_on == "Sign in" else st.logout
            st.button(way_on, type="primary", width="stretch", on_click=action)
    st.stop()
