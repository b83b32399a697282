"""Widgets and state that the pages are built from."""
