import pandas as pd
import pytest

from eddss_core.commands import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory, claims):
    folder = tmp_path_factory.mktemp("report")
    table = claims.loc[
        :399, ["received", "assessor", "vehicle_age_months", "regular_service", "parts_granted"]
    ]
    table.assign(note=["north", "south"] * 200).to_csv(folder / "claims.csv", index=False)
    (folder / "schema.toml").write_text(
        'date = "received"\nassessor = "assessor"\nignore = ["note"]\n'
        f'[[targets]]\ncolumn = "parts_granted"\nlevels = {list(range(0, 101, 10))}'
    )
    (folder / "strategy.toml").write_text('costs = "cost_oriented"')
    assert (
        main(["fit", f"{folder}/claims.csv", "--schema", f"{folder}/schema.toml", "--out", f"{folder}/model"])
        == 0
    )
    return folder


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_the_file_adds_dates_baselines_and_columns_that_the_model_ignores(folder):
    assert (
        main(
            [
                "report",
                "model",
                "claims.csv",
                "--out",
                "with.html",
                "--group",
                "note",
                "--strategy",
                "strategy.toml",
            ]
        )
        == 0
    )
    assert main(["report", "model", "--out", "without.html"]) == 0
    with_file, without = (
        (folder / name).read_text(encoding="utf-8") for name in ("with.html", "without.html")
    )
    for words in ("Groups by Note", "older half", "Hierarchical model", "Cost-oriented"):
        assert words in with_file
        assert words not in without
    assert "Strategy and certificate" in without


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("report model other.csv --out old.html", "other.csv: the model was fitted on other claims"),
        (
            "report model claims.csv --out old.html --group colour",
            'column "colour": claims can be grouped by',
        ),
        ("report model claims.csv --out claims.csv", "must end in .html"),
        ("report model --out nowhere/old.html", "cannot be written"),
    ],
)
def test_bad_input_is_refused_and_an_older_card_stays(folder, capsys, command, message):
    pd.read_csv("claims.csv")[50:].to_csv("other.csv", index=False)
    (folder / "old.html").write_text("older")
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert (folder / "old.html").read_text() == "older"
