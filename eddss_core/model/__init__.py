"""The slow half: how experts decide, learned from their decisions."""
