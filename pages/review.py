"""Review: the queue, and beside it one claim to decide."""

import streamlit as st

from pages.widgets import show
from pages.widgets.review import desk, preview
from pages.widgets.review.case import show_case
from pages.widgets.review.queue import ask_query, show_empty, show_heading, show_queue

previewing = preview.ask()
left, right = st.columns([4, 8], gap="medium")

with left:
    show_heading()
    query = ask_query()
    claim_id = desk.current_claim(query, reserving=not previewing)

with right, show.errors():
    desk.show_notice()
    if claim_id is None:
        show_empty(query)
    else:
        show_case(claim_id, previewing)

with left:
    desk.show_finished()
    show_queue(query, claim_id, previewing)

desk.look_ahead(query, claim_id)
