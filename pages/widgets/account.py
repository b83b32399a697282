"""The corner of the navigation bar that says who is working, and in which market."""

import getpass

import streamlit as st

from eddss_core.store import market as markets
from eddss_core.store.founding import SAMPLE, sample_market
from eddss_core.store.market import MAX_NAME, Market, NotFound, User
from eddss_core.store.queue import release
from pages.widgets import door, session, show
from pages.widgets.text import literal


def enter() -> None:
    """Begin the run in the market that the link, or else this tab, names. A first start sets up the sample."""
    user = door.signed_in_user() if door.mode() == "sign-in" else _local_user()
    corner, workspace = st.container(key="account"), session.workspace()
    names = [name for name in markets.list_markets(workspace, user) if name != SAMPLE]
    if markets.roles(Market(workspace, SAMPLE, user)):
        names.append(SAMPLE)
    if not names:
        door.turn_away(user)
    wanted = st.query_params.get("market") or st.session_state.get("market") or names[0]
    st.session_state["market"] = name = wanted if wanted in names else names[0]

    with corner.popover(
        literal(f"{name} · {user.name}"), icon=":material/account_circle:", type="tertiary", wrap=False
    ):
        # A closed popover's widget misses values that are set for it, so each market gets a widget of its own.
        key = f"market from {name}"
        st.selectbox("Market", names, names.index(name), key=key, on_change=_switch_market, args=[key])
        if user.signed_in:
            st.button("Sign out", icon=":material/logout:", on_click=st.logout)
        else:
            logged = "The log names you with every decision and change."
            st.text_input(
                "Your name", user.name, MAX_NAME, key="user", required=True, help=logged, on_change=_hand_over
            )
        if workspace.is_demo:
            st.caption("This is a demo. Its visitors share the sample, and nothing outlasts the server.")
    if name != wanted:
        st.query_params.clear()
        raise NotFound(f'There is no market "{wanted}" that you may see. Choose one at the top right.')
    if st.query_params.get("market") != name:
        st.query_params["market"] = name

    market = Market(workspace, name, user)
    if name == SAMPLE and name not in markets.list_markets(workspace, user):
        with show.progress("Setting up the sample") as report:
            sample_market(workspace, user, report)
    session.begin(market)


def _switch_market(key: str) -> None:
    st.query_params.from_dict({"market": st.session_state[key]})


def _hand_over() -> None:
    """The open claim is reserved under the old name, and would seem to be with a colleague."""
    if "current" in st.session_state:
        release(session.market())


def _local_user() -> User:
    """Outside the demo, one person uses the dashboard, so a new tab starts with the name that was last entered."""
    last = ["Guest"] if door.mode() == "demo" else _last_name()
    if entered := "".join(filter(str.isprintable, st.session_state.get("user", ""))).strip():
        last[0] = entered
    return User(last[0])


@st.cache_resource(show_spinner=False)
def _last_name() -> list[str]:
    return [getpass.getuser()]
