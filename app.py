"""The dashboard: who is there, in which market, on which page. Start it with `eddss` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from eddss_core.store.market import OVERSEERS, ROLES, SPECIALIST
from pages.widgets import account, door, session, show

PAGES = Path(__file__).resolve().parent / "pages"
MENU = {
    "Review": ("fact_check", ROLES),
    "Strategy": ("tune", (SPECIALIST,)),
    "Automation": ("conveyor_belt", (SPECIALIST,)),
    "Workshop": ("co_present", ROLES),
    "Model": ("query_stats", OVERSEERS),
    "Oversight": ("policy", OVERSEERS),
    "Data": ("upload_file", (SPECIALIST,)),
}


def main() -> None:
    st.set_page_config(page_title="EDDSS", page_icon=PAGES / "widgets" / "mark.svg", layout="wide")
    st.html(PAGES / "widgets" / "page.css")
    with show.errors():
        account.enter()
        menu = [
            st.Page(PAGES / f"{title.lower()}.py", title=title, icon=f":material/{icon}:")
            for title, (icon, roles) in MENU.items()
            if session.roles().intersection(roles) and (title, door.mode()) != ("Data", "demo")
        ]
        st.navigation(menu, position="top").run()


# Given a function, Streamlit ignores pages/, so that no deep link can run a page without `main`.
app = st.App(main, middleware=[Middleware(door.guard)])
door.check_address()
