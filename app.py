"""The dashboard: who is there, in which market, on which page. Start it with `eddss` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pages.widgets import door

PAGES = Path(__file__).resolve().parent / "pages"
ANYONE, OVERSEERS, SPECIALISTS = (
    {"assessor", "specialist", "auditor"},
    {"specialist", "auditor"},
    {"specialist"},
)
MENU = {
    "Review": ("fact_check", ANYONE),
    "Strategy": ("tune", SPECIALISTS),
    "Automation": ("conveyor_belt", SPECIALISTS),
    "Workshop": ("co_present", ANYONE),
    "Model": ("query_stats", OVERSEERS),
    "Oversight": ("policy", OVERSEERS),
    "Data": ("upload_file", SPECIALISTS),
}


def main() -> None:
    from pages.widgets import account, session, show

    st.set_page_config(page_title="EDDSS", page_icon=PAGES / "widgets" / "mark.svg", layout="wide")
    st.html(PAGES / "widgets" / "page.css")
    with show.errors():
        account.enter()
        menu = [
            st.Page(PAGES / f"{title.lower()}.py", title=title, icon=f":material/{icon}:")
            for title, (icon, roles) in MENU.items()
            if roles & session.roles() and (title, door.mode()) != ("Data", "demo")
        ]
        st.navigation(menu, position="top").run()


# Given a function, Streamlit ignores pages/, so that no deep link can run a page without `main`.
app = st.App(main, middleware=[Middleware(door.guard)])
door.check_address()
