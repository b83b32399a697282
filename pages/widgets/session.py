"""What a browser tab works on: its user, its market and its draft. Models are shared between tabs."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn
from urllib.parse import urlencode

import streamlit as st

from eddss_core.store import market as markets
from eddss_core.store.market import Market
from eddss_core.store.models import Candidate, get_model
from eddss_core.store.state import State
from eddss_core.store.workspace import Workspace
from eddss_core.strategy.strategy import Strategy

if TYPE_CHECKING:
    from eddss_core.model.model import Model

PAGES = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Draft:
    """What a specialist is trying out. Nothing is recorded under it."""

    strategy: Strategy
    candidate: Candidate | None = None
    """A refitted model that goes with the strategy; None for the active model."""


@st.cache_resource(show_spinner=False, on_release=Workspace.close)
def workspace() -> Workspace:
    return Workspace()


def begin(chosen: Market) -> None:
    """Make `chosen` the market of this run, and read what is in force there."""
    st.session_state["current"] = chosen, markets.state(chosen), markets.roles(chosen)


def market() -> Market:
    """The market, which knows the user."""
    return st.session_state["current"][0]


def state() -> State:
    """What was in force when this run began. Rerun the page after changing it."""
    return st.session_state["current"][1]


def roles() -> frozenset[str]:
    return st.session_state["current"][2]


def model() -> "Model":
    """The active model."""
    return get_model(market(), state().model_number)


def draft() -> Draft:
    """This tab's draft for this market. Until it is edited, it follows the active strategy."""
    return _drafts().get(market().name) or Draft(state().strategy)


def has_draft() -> bool:
    """Whether the draft differs from what is active."""
    return draft() != Draft(state().strategy)


def draft_model() -> "Model":
    candidate = draft().candidate
    return candidate.model if candidate else model()


def set_draft(new: Draft | Strategy | None) -> None:
    """Replace the draft, or only its strategy. None discards it."""
    if isinstance(new, Strategy):
        new = Draft(new, draft().candidate)
    _drafts()[market().name] = None if new == Draft(state().strategy) else new


def _drafts() -> dict[str, Draft | None]:
    return st.session_state.setdefault("drafts", {})


def claim_link(claim_id: str) -> str:
    """The claim's address, relative to any page. It opens in a new tab, which has no draft."""
    return "./?" + urlencode({"market": market().name, "claim": claim_id})


def go_to(page: str, **parameters: str) -> NoReturn:
    """Switch to a page, such as "review", in this tab. Review takes `claim=` and `preview="true"`."""
    st.switch_page(PAGES / f"{page}.py", query_params={"market": market().name, **parameters})
