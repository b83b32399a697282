"""The parts of the Strategy page. Other pages that edit the draft share its controls."""
