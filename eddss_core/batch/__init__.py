"""Scoring a file of any size, a chunk at a time, on this machine or on a Dask cluster."""
