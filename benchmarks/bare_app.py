"""The least that Streamlit can do: one slider and one chart. The dashboard is timed against this."""

import plotly.graph_objects as go
import streamlit as st

value = st.slider("Value", 0, 100, 50)
st.plotly_chart(go.Figure(go.Bar(y=[value, 100 - value]), {"template": {}}), key="chart")
