"""Widgets that show one claim."""
