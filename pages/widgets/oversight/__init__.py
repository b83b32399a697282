"""The parts of the Oversight page, one a tab."""
