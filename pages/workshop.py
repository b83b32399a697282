"""Workshop: six short scenes on synthetic claims, each made with one slider. It changes nothing that is stored."""

import streamlit as st

from eddss_core.wording import number
from pages.widgets.session import PAGES
from pages.widgets.workshop import doubts, stage, strategies

SCENES = {
    "Customer or cost": ("In doubt, for the customer or for the budget?", strategies.customer_or_cost),
    "Rounding habits": ("Experts round. Can we choose which way the model does?", strategies.rounding_habits),
    "Automation or risk": ("How much can go without a person?", strategies.automation_or_risk),
    "All or nothing": ("Why does entropy miss a 0-or-100 split?", doubts.all_or_nothing),
    "Two kinds of doubt": (
        "Do experts disagree, or has the model never seen it?",
        doubts.disagreed_or_unseen,
    ),
    "A set's promise": ("What does a set of plausible levels promise?", doubts.what_a_set_promises),
}


@st.fragment
def page() -> None:
    model = stage.sample_model()
    with st.container(key="workshop"):
        scene = st.segmented_control(
            "Scene",
            list(SCENES),
            default=next(iter(SCENES)),
            required=True,
            key="scene",
            label_visibility="collapsed",
            width="stretch",
            **stage.IN_LINK,
        )
        question, play = SCENES[scene]
        st.header(question, anchor=False)
        takeaway = st.container(key="takeaway")
        takeaway.markdown(play(model))
    st.caption(
        f"On {number(len(model.tuning))} synthetic car-repair goodwill claims that the model did not learn from. "
        "Nothing is stored, and this page's link opens the scene as it is now."
    )


st.html(PAGES / "widgets" / "workshop" / "workshop.css")
page()
