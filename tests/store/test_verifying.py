import hashlib
import json
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import select, text

from eddss_core.commands import main
from eddss_core.store import log, queue, tables
from eddss_core.store.access import grant
from eddss_core.store.cases import open_claim
from eddss_core.store.deciding import decide
from eddss_core.store.market import User, state
from eddss_core.store.verifying import verify
from eddss_core.store.workspace import Workspace
from tests.store.acts import both


@pytest.fixture
def alter(market, case, database):
    """Runs SQL as an administrator could, on a market whose newest entry, number 9, is a decision."""
    decide(market, case, both(30), "Loyal")

    def run(*statements):
        with market.workspace.writing() as db:
            for statement in statements:
                db.execute(text(statement))

    for table in "log", "versions", "models", "strategies":
        on = f"ON {table}" * (database == "postgresql")
        run(*(f"DROP TRIGGER {table}_no_{change} {on}" for change in ("update", "delete")))
    return run


def test_each_alteration_is_found_and_named(market, alter):
    for table, column, old, new, problem in [
        ("log", "who", "Ann", "Bob", "Entry 9 has been altered."),
        ("log", "body", "Loyal", "Royal", "Entry 9 has been altered."),
        ("log", "shown", "Parts", "Darts", "Entry 9 has been altered."),
        ("versions", "fields", "Engine", "Motors", "The claims that entry 3 loaded have been altered."),
        ("strategies", "content", "capacity", "paucity", "Strategy 2 has been altered."),
        ("claims", "status", "decided", "undone", "does not stand as the log says."),
        ("markets", "stage", "decision support", "automation", "account for the market's stage."),
    ]:
        assert verify(market).problems == []
        alter(f"UPDATE {table} SET {column} = replace({column}, '{old}', '{new}')")
        assert any(problem in found for found in verify(market).problems)
        alter(f"UPDATE {table} SET {column} = replace({column}, '{new}', '{old}')")
    alter("UPDATE models SET content = history")
    assert verify(market).problems == ["Model 1 has been altered."]
    alter("DELETE FROM log WHERE number IN (4, 9)")
    assert [problem[:20] for problem in verify(market).problems] == [
        "Entry 4 is missing.",
        "The log ends at entr",
    ]


def test_a_noted_digest_exposes_a_log_that_was_cut_back_neatly(market, location, alter, capsys):
    noted, command = state(market).head, ["verify", "--workspace", location]
    assert main([*command, "--expect", noted]) == 0
    assert f"9 entries are intact. Newest digest: {noted}" in capsys.readouterr().out
    alter(
        "DELETE FROM log WHERE number = 9",
        "UPDATE markets SET entries = 8, head = (SELECT digest FROM log WHERE number = 8)",
    )
    assert main(command) == 1
    alter("UPDATE claims SET decision = NULL, status = 'open' WHERE decision = 9")
    assert (main(command), main([*command, "--expect", noted])) == (0, 1)


def test_the_exported_log_can_be_checked_without_eddss(market, case):
    decide(market, case, both(30), "Für Treue")
    digest = ""
    for row in log.export_log(market).to_dict("records"):
        parts = [row[name] for name in ("market", "number", "at", "who", "kind", "claim", "body", "shown")]
        digest = hashlib.sha256(json.dumps([digest, *parts]).encode()).hexdigest()
    assert digest == state(market).head


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_backup_restores_every_row_to_either_database(market, location, case, target, tmp_path, request):
    decide(market, case, both(30), "Loyal")
    grant(market.workspace, User("Admin"), "eve", "auditor")
    with market.workspace.writing() as db:
        db.execute(
            tables.tokens.insert().values(market="North", name="Dealers", digest="0f", at=tables.now())
        )
    place = str(tmp_path / "new") if target == "sqlite" else request.getfixturevalue("new_database")()
    file = tmp_path / "north.backup"
    assert main(["backup", str(file), "--workspace", location]) == 0
    assert file.stat().st_mode & 0o077 == 0
    assert main(["restore", str(file), "--workspace", place]) == 0

    with closing(Workspace(place)) as restored:
        with market.workspace.reading() as old, restored.reading() as new:
            for table in tables.metadata.sorted_tables:
                assert set(new.execute(select(table))) == set(old.execute(select(table))) != set()
        moved = replace(market, workspace=restored)
        assert decide(
            moved, open_claim(moved, queue.queue(moved).query("not hidden")["id"].iloc[0]), both(0), "No"
        )
        assert verify(moved).problems == []


def test_backup_and_restore_overwrite_nothing_and_refuse_damaged_files(
    market, location, empty, tmp_path, capsys
):
    file, head = tmp_path / "north.backup", state(market).head
    main(["backup", str(file), "--workspace", location])
    whole = file.read_bytes()
    assert main(["backup", str(file), "--workspace", location]) == 2
    assert main(["restore", str(file), "--workspace", location]) == 2
    assert (file.read_bytes(), state(market).head) == (whole, head)
    for content in b"", b"claim_no,received\n" * 99, whole[: len(whole) // 2]:
        file.write_bytes(content)
        assert main(["restore", str(file), "--workspace", empty]) == 2
        assert "not a whole EDDSS backup" in capsys.readouterr().err
    file.write_bytes(whole)
    assert main(["restore", str(file), "--workspace", empty]) == 0
