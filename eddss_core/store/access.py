"""Granting roles. It is for whoever owns the workspace: a signed-in user cannot grant any."""

import pandas as pd
from sqlalchemy import select

from eddss_core.errors import EddssError
from eddss_core.store import log
from eddss_core.store.market import EVERY_MARKET, ROLES, Forbidden, Market, User, checked_name, locked
from eddss_core.store.tables import grants, markets
from eddss_core.store.workspace import Workspace, take_turns


def grant(
    workspace: Workspace,
    by: User,
    person: str,
    role: str,
    market: str = EVERY_MARKET,
    *,
    revoke: bool = False,
) -> bool:
    """Give `person` a role, or take it away, and return whether that changed anything.

    `person` is the name that they sign in with, in any case. The market need not exist yet: its specialist can
    then create it. Each market that the change touches logs it.
    """
    require_owner(by)
    if role not in ROLES:
        raise EddssError(f"The roles are {', '.join(ROLES)}.")
    row = {
        "person": User(person).name.casefold(),
        "market": checked_name(market, "the market's name"),
        "role": role,
    }
    with workspace.writing() as db:
        take_turns(db)
        if (db.execute(select(grants).filter_by(**row)).first() is None) == revoke:
            return False
        db.execute(grants.delete().filter_by(**row) if revoke else grants.insert().values(row))
        for name in db.scalars(select(markets.c.name).order_by(markets.c.name)).all():
            if row["market"] in (name, EVERY_MARKET):
                with locked(db, Market(workspace, name, by)) as writer:
                    writer.log(log.ROLE, {**row, "granted": not revoke})
    return True


def list_grants(workspace: Workspace, by: User) -> pd.DataFrame:
    """Who has which role, with the columns `person`, `market` and `role`."""
    require_owner(by)
    with workspace.reading() as db:
        return pd.DataFrame(sorted(db.execute(select(grants))), columns=grants.columns.keys())


def require_owner(user: User) -> None:
    if user.signed_in:
        raise Forbidden("Roles are granted on the server, with `eddss grant`.")
