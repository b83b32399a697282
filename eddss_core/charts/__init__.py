"""Functions from tables to Plotly figures."""
