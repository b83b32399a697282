import hashlib
import io
import json
import stat

import numpy as np
import pandas as pd
import pytest

from eddss_core import Strategy, load_model, prescribe
from eddss_core.errors import EddssError
from eddss_core.model.saving import to_bytes


@pytest.fixture(scope="module")
def content(model):
    return to_bytes(model)


def test_a_saved_model_prescribes_the_same_and_only_its_owner_can_read_it(model, claims, tmp_path):
    model.save(tmp_path / "model.eddss")
    ours, loaded = (
        prescribe(each.predict(claims[-60:]), Strategy())
        for each in (model, load_model(tmp_path / "model.eddss"))
    )
    pd.testing.assert_frame_equal(ours, loaded, check_exact=True)
    assert stat.S_IMODE((tmp_path / "model.eddss").stat().st_mode) == 0o600


def test_a_model_holds_no_ids_and_no_assessors(model, content):
    assert b"GW-1" not in content
    for table in (model.background, model.tuning.fields, model.calibration.fields):
        assert not {"claim_no", "assessor"} & set(table)
    assert set(model.tuning.ids) == {""}


def foreign_class(_):
    archive = io.BytesIO()
    np.savez(
        archive, outline=np.frombuffer(json.dumps({"object": ["saving", "Path", {}]}).encode(), np.uint8)
    )
    body = archive.getvalue()
    return b"EDDSS model, format 1\n%s\n%s" % (hashlib.sha256(body).hexdigest().encode(), body)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not an EDDSS model"),
        (lambda data: data[:-100], "damaged or cut off"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "damaged or cut off"),
        (lambda data: data.replace(b"format 1", b"format 9", 1), "format 9.*update EDDSS"),
        (foreign_class, "damaged"),
    ],
)
def test_a_bad_file_is_refused_by_name(content, spoil, message, tmp_path):
    (tmp_path / "bad.eddss").write_bytes(spoil(content))
    with pytest.raises(EddssError, match=rf"bad\.eddss.*{message}"):
        load_model(tmp_path / "bad.eddss")


def test_printing_a_model_or_a_forecast_shows_no_claim(model, forecast):
    assert repr(model) == "<Model of parts_granted, labor_granted, learned from 2,100 claims>"
    assert repr(forecast) == "<Forecast of parts_granted, labor_granted for 60 claims>"
