"""The database: markets, claims, models, strategies, decisions and the audit log.

A `Workspace` is a database, a `Market` is a handle that names one market and who is acting, and everything else
is a plain function on that handle.
"""
