"""The parts of the Automation page."""
