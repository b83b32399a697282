import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from eddss_core import Schema, Strategy, load_model, prescribe
from eddss_core.commands import main
from eddss_core.data.sample import sample_claims
from eddss_core.plain import read_toml, to_toml


def run(*words):
    return main(list(map(str, words)))


@pytest.fixture
def verdicts(tmp_path, monkeypatch):
    """A small file with a text scale, and a column that is filled in after the decision."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    size = rng.normal(size=400).round(3)
    rank = np.digitize(size + rng.normal(0, 0.5, 400), [-0.5, 0.5])
    verdict, status = np.array(["deny", "settle", "approve"])[rank], np.array(["X1", "X2", "X3"])[rank]
    pd.DataFrame({"size": size, "status": status, "verdict": verdict}).to_csv("claims.csv", index=False)


@pytest.fixture
def completed(verdicts, capsys, tmp_path):
    assert run("fit", "claims.csv", "--out", "model.eddss", "--target", "verdict") == 2
    printed = capsys.readouterr().err.split("\n", 1)[1]
    assert printed.strip().startswith('[[targets]]\ncolumn = "verdict"\n# levels = [')
    (tmp_path / "schema.toml").write_text(printed + 'levels = ["deny", "settle", "approve"]')


def test_text_levels_stop_the_fit_until_the_printed_schema_is_completed(completed, tmp_path):
    assert not (tmp_path / "model.eddss").exists()
    assert run("fit", "claims.csv", "--out", "model.eddss", "--schema", "schema.toml") == 0
    assert load_model("model.eddss").schema.targets[0].levels == ("deny", "settle", "approve")


def test_a_column_that_gives_the_answer_away_is_named_and_can_be_put_back(completed, capsys):
    run("fit", "claims.csv", "--out", "model.eddss", "--schema", "schema.toml")
    assert 'column "status"' in capsys.readouterr().out
    assert load_model("model.eddss").layout.features == ("size",)
    run("fit", "claims.csv", "--out", "model.eddss", "--schema", "schema.toml", "--keep", "status")
    assert load_model("model.eddss").layout.features == ("size", "status")


def test_the_model_never_overwrites_its_input(completed, tmp_path):
    before = (tmp_path / "claims.csv").read_bytes()
    assert run("fit", "claims.csv", "--out", tmp_path / "claims.csv", "--schema", "schema.toml") == 2
    assert (tmp_path / "claims.csv").read_bytes() == before


def test_a_target_that_is_not_chosen_is_still_no_feature(tmp_path, schema, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample_claims(300, 0).to_csv("claims.csv", index=False)
    (tmp_path / "schema.toml").write_text(to_toml(schema), encoding="utf-8")
    run("fit", "claims.csv", "--out", "model.eddss", "--schema", "schema.toml", "--target", "labor_granted")
    model = load_model("model.eddss")
    assert list(model.targets) == ["labor_granted"]
    assert not {"parts_granted", "parts_after_review"} & set(model.layout.features)


def test_evaluate_reports_the_agreement_of_the_prescriptions(model, tmp_path, capsys):
    later = sample_claims(400, 0, seed=9)
    later.to_csv(tmp_path / "later.csv", index=False)
    model.save(tmp_path / "model.eddss")
    assert run("evaluate", tmp_path / "model.eddss", tmp_path / "later.csv", "--json") == 0
    decisions = prescribe(model.predict(later), Strategy())
    agree = np.all([decisions[f"{target}_prescribed"] == later[target] for target in model.targets], axis=0)
    assert json.loads(capsys.readouterr().out)["agreement"] == pytest.approx(agree.mean())


def test_evaluate_does_not_judge_a_model_on_what_it_learned_from(model, claims, tmp_path, capsys):
    pd.concat([sample_claims(25, 0, seed=9), claims[::-1]]).to_csv(tmp_path / "claims.csv", index=False)
    model.save(tmp_path / "model.eddss")
    run("evaluate", tmp_path / "model.eddss", tmp_path / "claims.csv", "--json")
    assert json.loads(capsys.readouterr().out)["claims"] == len(model.tuning) + 25


@pytest.mark.parametrize("command", [["score", "--out", "out.csv"], ["evaluate"]])
def test_a_damaged_model_or_strategy_is_refused(command, verdicts, model, tmp_path, capsys):
    model.save("model.eddss")
    (tmp_path / "cut.eddss").write_bytes((tmp_path / "model.eddss").read_bytes()[:-100])
    (tmp_path / "bad.toml").write_text("costs = neutral")
    assert run(*command, "cut.eddss", "claims.csv") == 2
    assert capsys.readouterr().err.startswith("cut.eddss: this model file is damaged or cut off")
    assert run(*command, "model.eddss", "claims.csv", "--strategy", "bad.toml") == 2
    assert capsys.readouterr().err.startswith("bad.toml: this is not valid TOML")
    assert not (tmp_path / "out.csv").exists()


def test_sample_writes_both_of_its_files_or_neither(tmp_path, schema):
    out = tmp_path / "claims.csv"
    assert run("sample", "--claims", 102, "--out", out, "--schema", tmp_path / "absent" / "schema.toml") == 2
    assert not out.exists()
    assert run("sample", "--claims", 102, "--out", out, "--schema", tmp_path / "schema.toml") == 0
    assert pd.read_csv(out)["parts_granted"].isna().tolist() == [False] * 100 + [True] * 2
    assert read_toml(Schema, tmp_path / "schema.toml") == schema


def test_bad_input_prints_its_message_alone(tmp_path, capsys):
    assert run("fit", tmp_path / "absent.csv", "--out", tmp_path / "model.eddss") == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err) == (
        "",
        f"{tmp_path / 'absent.csv'}: cannot be read: No such file or directory\n",
    )


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "eddss_core", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "lightgbm", "shap", "sklearn", "streamlit", "sqlalchemy"}


def test_the_file_is_read_as_its_schema_says_so_a_rare_worded_level_is_not_lost(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    marks = [*rng.choice(["1", "2"], 98), "top", "top"]
    pd.DataFrame({"size": rng.normal(size=100), "mark": marks}).to_csv("claims.csv", index=False)
    (tmp_path / "schema.toml").write_text('[[targets]]\ncolumn = "mark"\nlevels = ["1", "2", "top"]')
    assert run("fit", "claims.csv", "--out", "model.eddss", "--schema", "schema.toml") == 0
    assert load_model("model.eddss").trained_on == 70


def test_a_word_for_undecided_opens_claims_on_a_scale_of_numbers_too(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    claims = pd.DataFrame({"size": rng.normal(size=150), "mark": [*[1, 2, 3] * 20, *["pending"] * 90]})
    claims.to_csv("claims.csv", index=False)
    claims[60:].to_csv("open.csv", index=False)
    (tmp_path / "s.toml").write_text(
        '[[targets]]\ncolumn = "mark"\nlevels = [1, 2, 3]\nundecided = ["Pending"]'
    )
    assert run("fit", "claims.csv", "--out", "model.eddss", "--schema", "s.toml") == 0
    assert run("score", "model.eddss", "open.csv", "--out", "out.csv") == 0
    assert not capsys.readouterr().err
    assert (load_model("model.eddss").predict(claims)["mark"].actual == -1).sum() == 90
