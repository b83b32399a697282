import numpy as np
import pandas as pd
import pytest

from eddss_core.store.market import Market, state
from tests.dashboard.specialist import fit_upload
from tests.data.saving import as_xlsx

LEVELS = ["Deny", "Settle", "Approve"]


@pytest.fixture(scope="module")
def verdicts():
    """300 decided claims and 10 open ones on a text scale. `Paid` gives the decision away."""
    rng = np.random.default_rng(0)
    cost = rng.lognormal(5, 1, 310).round(2)
    rank = np.digitize(rng.normal(0, 0.7, 310) - np.log(cost), [-5.5, -4.5])
    claims = pd.DataFrame(
        {"Claim no": [f"C{row}" for row in range(310)], "Site": rng.choice(["Gate", "Belt"], 310)}
    )
    decided = pd.DataFrame({"Paid": (cost * rank / 2).round(2), "Verdict": np.array(LEVELS)[rank]})
    return claims.assign(Cost=cost).join(decided[:300])


def upload(app, content):
    content = content.to_csv(index=False).encode() if isinstance(content, pd.DataFrame) else content
    return run(app.file_uploader[0].set_value(("claims.csv", content, "text/csv")))


def run(element):
    app = element.run()
    assert not app.exception
    return app


def labelled(elements, start):
    (found,) = [element for element in elements if element.label.replace("\\", "").startswith(start)]
    return found


def press(app, label):
    return run(labelled(app.button, label).click())


def shown(app):
    elements = (*app.markdown, *app.error, *app.warning, *app.success, *app.info)
    return " ".join(element.value for element in elements).replace("\\", "").replace("**", "")


def can_fit(app):
    return not labelled(app.button, "Fit the model").disabled


@pytest.fixture
def adding(open_page):
    """Gives a function that uploads a later file. A test app does not remember its open tab by itself."""
    app = open_page("data")

    def act(change):
        app.session_state["data"] = "Add claims to this market"
        return change(app)

    return act(lambda app: run(app)) and act


def test_text_levels_are_asked_for_and_then_a_market_is_founded(open_page, verdicts, market):
    app = upload(open_page("data"), verdicts)
    assert "order of its levels is not known" in shown(app)
    assert not can_fit(app)
    run(labelled(app.multiselect, "Levels of Verdict").set_value(LEVELS))
    assert "Paid: left out, as it gives the decision away" in shown(app)
    assert "300 decided claims and 2 facts, and prescribe for 10 open claims" in shown(app)
    press(app, "Put back")
    assert "3 facts" in shown(app)
    press(app, "Undo")
    press(app, "Fit the model")
    layout = state(Market(market.workspace, "claims", market.user)).layout
    assert (layout.features, list(layout.schema.targets[0].levels)) == (("Site", "Cost"), LEVELS)


def test_claims_that_are_marked_as_pending_reach_review(open_page, verdicts):
    app = upload(open_page("data"), verdicts.fillna({"Verdict": "Pending"}))
    run(labelled(app.multiselect, "Levels of Verdict").set_value(LEVELS))
    assert not can_fit(app)
    assert 'claims marked "Pending" are open' in shown(press(app, "These claims are still open"))
    assert press(app, "Fit the model").header[0].value == "10 open claims"


def test_without_open_claims_a_decided_one_is_opened(open_page, verdicts):
    app = upload(open_page("data"), verdicts[:300])
    run(labelled(app.multiselect, "Levels of Verdict").set_value(LEVELS))
    assert "Claim C0" in [header.value for header in (*press(app, "Fit the model").header, *app.subheader)]


def test_a_percentage_is_derived_from_two_amounts(open_page, verdicts):
    app = upload(open_page("data"), verdicts)
    run(labelled(app.segmented_control, "The decision is").set_value("Paid ÷ claimed"))
    run(labelled(app.selectbox, "Paid").set_value("Paid"))
    run(labelled(app.selectbox, "Claimed").set_value("Cost"))
    assert "Verdict: left out, as it gives the decision away" in shown(app)
    assert can_fit(app)


def test_a_check_that_blocks_offers_its_fix_and_counts_what_is_dropped(open_page, claims):
    app = upload(open_page("data"), pd.concat([claims[:100], claims[:2]]))
    assert not can_fit(app)
    press(app, "Keep the last row of each id")
    assert "You left out 2 claims" in shown(app)
    assert can_fit(app)


def test_an_ambiguous_file_gets_a_control_that_settles_it(open_page):
    app = upload(open_page("data"), b"name,day,rating\na,01/02/2024,1\nb,03/04/2024,2\n")
    assert shown(app).endswith(
        'row 2: in "01/02/2024", the day or the month may come first: choose the order'
    )
    run(app.segmented_control(key="new market asked day_first").set_value(True))
    assert app.dataframe[0].value["day"].dt.month.tolist() == [2, 4]
    assert "a model needs at least 30" in shown(app)


def test_another_sheet_can_be_chosen(open_page):
    sheets = {"Long": [["name", "rating"], ["a", 1], ["b", 2]], "Short": [["key", "grade"], ["c", 3]]}
    app = upload(open_page("data"), as_xlsx(**sheets))
    run(labelled(app.selectbox, "Sheet").set_value("Short"))
    assert list(app.dataframe[0].value) == ["key", "grade"]


def test_a_wrong_kind_of_file_is_refused_and_another_can_be_chosen(open_page, market):
    before = state(market)
    app = upload(open_page("data"), b"%PDF-1.7\n")
    assert "claims.csv: this is no table" in shown(app)
    assert press(app, "Choose another file").file_uploader
    assert state(market) == before


def test_a_renamed_column_is_mapped_and_claims_are_added_once(adding, claims, market):
    later = claims.tail(5).assign(claim_no=list("ABCDE")).rename(columns={"odometer_km": "Mileage"})
    for said in ("Added 5 new claims", "5 were here already"):
        app = adding(lambda app: upload(app, later))
        assert "The model needs columns that this file lacks: odometer_km" in shown(app)
        adding(lambda app: run(labelled(app.selectbox, "odometer_km is called").set_value("Mileage")))
        assert app.dataframe[0].value["odometer_km"].tolist() == later["Mileage"].tolist()
        assert said in shown(adding(lambda app: press(app, "Add the claims")))
    assert state(market).claims == len(claims) + 5


def test_the_sample_takes_no_files(adding, market, monkeypatch):
    monkeypatch.setattr("pages.widgets.data.adding.SAMPLE", market.name)
    app = adding(run)
    assert "only synthetic claims" in shown(app)
    assert not app.file_uploader


def test_each_column_is_listed_with_its_use(open_page):
    app = open_page("data")
    app.session_state["data"] = "This market's columns"
    uses = run(app).dataframe[0].value.set_index("Column")["Use"]
    assert uses[["claim_no", "odometer_km", "parts_cost"]].tolist() == ["Claim id", "Fact", "Parts: amount"]


@pytest.mark.browser
def test_from_a_file_as_excel_saves_it_to_an_explained_claim(tab, server, verdicts, tmp_path):
    table = verdicts.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    (tmp_path / "Süd.csv").write_bytes(f"Schäden 2024\r\n\r\n{table}".encode("cp1252"))
    fit_upload(tab, server.url, tmp_path / "Süd.csv", "Verdict", LEVELS)
    tab.get_by_role("heading", name="10 open claims").wait_for()
    tab.get_by_text("Cost: ").first.wait_for()
