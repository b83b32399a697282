"""The first tables. The database itself refuses to change or delete what an audit relies on."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "0001"
down_revision = None

APPEND_ONLY = ("log", "versions", "models", "strategies")


def _columns(kind: Any, names: str, **options: Any) -> list[Column[Any]]:
    return [Column(name, kind, **{"nullable": False, **options}) for name in names.split()]


def _keys(kind: Any, names: str) -> list[Column[Any]]:
    return _columns(kind, names, primary_key=True, autoincrement=False)


def _create_in_market(name: str, *columns: Column[Any]) -> None:
    op.create_table(name, Column("market", Text, ForeignKey("markets.name"), primary_key=True), *columns)


def upgrade() -> None:
    op.create_table(
        "markets",
        *_keys(Text, "name"),
        *_columns(Text, "stage settings salt promise"),
        *_columns(Integer, "model strategy"),
        Column("shown_at", Text),
        *_columns(Integer, "claims entries"),
        *_columns(Text, "head"),
    )
    op.create_table("grants", *_keys(Text, "person market role"))
    _create_in_market(
        "tokens", *_keys(Text, "name"), *_columns(Text, "digest", unique=True), *_columns(Text, "at")
    )
    _create_in_market(
        "models",
        *_keys(Integer, "number"),
        *_columns(Text, "at who note digest layout"),
        *_columns(LargeBinary, "history content"),
    )
    _create_in_market("strategies", *_keys(Integer, "number"), *_columns(Text, "at who name content"))
    _create_in_market(
        "claims",
        *_keys(Text, "id"),
        *_columns(Integer, "position version"),
        *_columns(Text, "status received note"),
        *_columns(Boolean, "blind before_model"),
        *_columns(Double, "at_risk learning"),
        *_columns(Text, "reserved_by reserved_until", nullable=True),
        *_columns(Integer, "first decision model strategy", nullable=True),
        Column("route", Text),
        Column("polarised", Boolean),
        *_columns(Text, "words terms"),
        Column("prescription", Text),
    )
    for order, column in {"age": "received", "money": "at_risk", "learning": "learning"}.items():
        op.create_index(f"claims_by_{order}", "claims", ["market", "status", column, "position"])
    op.create_index("claims_by_reservation", "claims", ["market", "reserved_by"])
    _create_in_market(
        "versions",
        *_keys(Text, "claim"),
        *_keys(Integer, "version"),
        *_columns(Integer, "entry"),
        *_columns(Text, "fields"),
    )
    _create_in_market(
        "snapshots",
        *_keys(Text, "claim"),
        *_keys(Integer, "version model strategy"),
        *_columns(Text, "content"),
    )
    _create_in_market(
        "log", *_keys(Integer, "number"), *_columns(Text, "at who kind claim digest body shown")
    )
    op.create_index("log_by_kind", "log", ["market", "kind", "number"])
    op.create_index("log_by_claim", "log", ["market", "claim", "number"])
    _refuse_changes()


def _refuse_changes() -> None:
    if op.get_bind().dialect.name == "sqlite":
        refusal = "BEGIN SELECT RAISE(ABORT, 'this table is append-only'); END"
    else:
        op.execute(
            "CREATE FUNCTION eddss_refuse() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE EXCEPTION 'this table is append-only'; END $$"
        )
        refusal = "EXECUTE FUNCTION eddss_refuse()"
    for table in APPEND_ONLY:
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} FOR EACH ROW {refusal}"
            )
