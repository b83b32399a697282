from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eddss_core import Strategy, prescribe
from eddss_core.batch import scoring, writing
from eddss_core.plain import to_toml
from eddss_core.strategy.routing import Capacity


def test_the_output_is_the_decisions_table_under_the_strategy(score, model, claims, capsys):
    strategy = Strategy(costs="customer_friendly", routing=Capacity(0.5))
    Path("strategy.toml").write_text(to_toml(strategy))
    claims.tail(300).to_csv("claims.csv", index=False)
    assert score("claims.csv", "--strategy", "strategy.toml") == 0
    expected = prescribe(model.predict(claims.tail(300)), strategy).reset_index(drop=True)
    expected = expected.astype({name: str for name in expected if expected[name].dtype.kind not in "if"})
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), expected, check_dtype=False)
    assert "300 claims" in capsys.readouterr().out


def test_neither_chunks_nor_formats_change_a_byte(score, claims, monkeypatch):
    some = pd.concat([claims.tail(100)] * 3, ignore_index=True)
    some["claim_no"] = some["claim_no"].where(some.index % 50 == 0)
    some.to_csv("claims.csv", index=False)
    some.to_parquet("claims.parquet")
    assert score("claims.csv", out="whole.csv") == score("claims.csv", out="whole.parquet") == 0
    for file, rows in (("claims.csv", 37), ("claims.parquet", 299)):
        monkeypatch.setattr(scoring, "ROWS", rows)
        assert score(file) == score(file, out="out.parquet") == 0
        assert Path("out.csv").read_text().splitlines() == Path("whole.csv").read_text().splitlines()
        pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), pd.read_parquet("whole.parquet"))
    assert pd.read_csv("out.csv")["claim_no"][some["claim_no"].isna()].is_unique


def test_explained_effects_add_up_in_any_chunk(score, claims, model, monkeypatch):
    claims.tail(3).to_csv("claims.csv", index=False)
    monkeypatch.setattr(scoring, "EXPLAINED_ROWS", 2)
    assert score("claims.csv", "--explain") == 0
    table = pd.read_csv("out.csv")
    assert list(table["claim_no"]) == list(claims["claim_no"].tail(3))
    for target in model.targets:
        effects = table[[f"{target}_effect_{feature}" for feature in model.layout.features]]
        np.testing.assert_allclose(
            effects.sum(axis=1) + table[f"{target}_base"], table[f"{target}_prescribed"], atol=1e-7
        )
        assert table[f"{target}_explanation"].str.contains("request").all()


@pytest.mark.parametrize("options", [[], ["--explain"]])
def test_a_bad_last_row_is_named_and_leaves_the_old_output(score, claims, monkeypatch, capsys, options):
    monkeypatch.setattr(scoring, "ROWS", 50)
    Path("claims.csv").write_text(claims.tail(200).to_csv(index=False)[:-40])
    Path("out.csv").write_text("earlier")
    assert score("claims.csv", *options) == 2
    assert capsys.readouterr().err.startswith("claims.csv, row 201: the file is cut off")
    assert Path("out.csv").read_text() == "earlier"
    assert {path.name for path in Path().iterdir()} == {"claims.csv", "model.eddss", "out.csv"}


def test_a_claim_with_an_unreadable_fact_goes_to_review(score, claims, monkeypatch, capsys):
    monkeypatch.setattr(scoring, "ROWS", 10)
    Path("strategy.toml").write_text(to_toml(Strategy(routing=Capacity(1.0))))
    some = claims.head(21).astype({"odometer_km": object})
    some.loc[[3, 20], "odometer_km"] = "far"
    some.to_csv("claims.csv", index=False)
    assert score("claims.csv", "--strategy", "strategy.toml") == 0
    assert 'cannot be read as a number: "far"; left blank (row 5)' in capsys.readouterr().err
    table = pd.read_csv("out.csv")
    unread = table[table["reason"] == "Mileage (km) cannot be read."]
    assert unread["route"].to_dict() == {3: "review", 20: "review"}
    assert "automatic" in set(table["route"])


def test_the_claims_are_never_written_over(score, claims):
    Path("parts").mkdir()
    claims.tail(5).to_parquet("parts/0.parquet")
    claims.tail(5).to_csv("claims.csv", index=False)
    Path("link.csv").symlink_to("claims.csv")
    before = Path("claims.csv").read_bytes()
    for out in ("claims.csv", "link.csv", "model.eddss", "nowhere/out.csv"):
        assert score("claims.csv", out=out) == 2
    assert score("parts", out="parts/1.parquet") == 2
    assert Path("claims.csv").read_bytes() == before


def test_a_workbook_holds_the_same_decisions_up_to_its_limit(score, claims, monkeypatch, capsys):
    claims.tail(5).to_csv("claims.csv", index=False)
    monkeypatch.setattr(scoring, "ROWS", 2)
    monkeypatch.setattr(writing, "MAX_EXCEL_ROWS", 5)
    assert score("claims.csv") == score("claims.csv", out="out.xlsx") == 0
    pd.testing.assert_frame_equal(
        pd.read_excel("out.xlsx", engine="openpyxl"), pd.read_csv("out.csv"), check_dtype=False
    )
    monkeypatch.setattr(writing, "MAX_EXCEL_ROWS", 4)
    assert score("claims.csv", out="out.xlsx") == 2
    assert "at most 4 claims" in capsys.readouterr().err


def test_an_id_stays_text_and_oddities_are_pointed_out(score, claims, capsys):
    claims.tail(2).assign(claim_no="=1+1").to_csv("claims.csv", index=False)
    assert score("claims.csv") == 0
    assert list(pd.read_csv("out.csv")["claim_no"]) == ["'=1+1"] * 2
    assert "an id that a later row has too" in capsys.readouterr().err
