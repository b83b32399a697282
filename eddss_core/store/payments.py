"""The standing decisions, as a payment system needs them."""

import pandas as pd
from sqlalchemy import select

from eddss_core.store import log, tables
from eddss_core.store.market import OVERSEERS, Market, current_state, held_roles, reading
from eddss_core.store.state import pays
from eddss_core.store.tables import claims


def payments(market: Market, after: int = 0) -> pd.DataFrame:
    """One row for each claim whose standing decision is a log entry later than `after`.

    Pass the highest `entry` of the last export, and nothing is paid twice: `due` is the `payout` less what
    stood at that entry, so a correction downwards is negative. Money is empty where a claim gives no amount.
    `changed_since` marks a claim that changed after its decision; it is paid as it was decided.
    An assessor gets only their own decisions.
    """
    with reading(market) as db:
        schema = current_state(db, market).schema
        entries = log.read_entries(db, market, tables.log.c.kind.in_(log.STANDING))
        recorded = claims.c.market == market.name, claims.c.status.in_(tables.RECORDED)
        versions = dict(db.execute(select(claims.c.id, claims.c.version).where(*recorded)).all())
        sees_all = held_roles(db, market) & set(OVERSEERS)
    earlier = {entry.claim: entry for entry in entries if entry.number <= after}
    newest = {entry.claim: entry for entry in entries if entry.number > after}.values()
    standing = [entry for entry in newest if sees_all or entry.who == market.user.name]

    def payouts(decisions: list[log.Entry | None]) -> pd.DataFrame:
        cells: list[dict[str, float]] = [entry.body["payouts"] if entry else {} for entry in decisions]
        return pd.DataFrame(
            cells, columns=[target.column for target in filter(pays, schema.targets)], dtype=float
        )

    table = pd.DataFrame(
        [(entry.claim, entry.number, entry.at, entry.who, entry.kind, entry.reason) for entry in standing],
        columns=["claim", "entry", "decided_at", "decided_by", "kind", "reason"],
    )
    for target in schema.targets:
        table[f"{target.column}_level"] = [entry.levels[target.column] for entry in standing]
    if any(map(pays, schema.targets)):
        paid = payouts(list(standing))
        table = table.join(paid.add_suffix("_payout"))
        table["payout"] = paid.sum(axis=1, min_count=1).round(2)
        before = payouts([earlier.get(entry.claim) for entry in standing]).sum(axis=1)
        table["due"] = (table["payout"] - before).round(2)
    table["changed_since"] = [entry.body["version"] != versions[entry.claim] for entry in standing]
    return table.sort_values("entry", ignore_index=True)
