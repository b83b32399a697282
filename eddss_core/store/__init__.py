"""The database: markets, claims, models, strategies, decisions and the audit log."""
